//go:build linux

package wayland

import (
	"cmp"
	"context"
	"time"

	"github.com/oa/oa/desktop/screen"
	"github.com/oa/oa/desktop/wayland/portal"
)

// releasePatience bounds a release that is sent after its action was cancelled.
const releasePatience = time.Second

// control returns the RemoteDesktop session, which may ask the owner.
func (d *display) control(ctx context.Context) (*portal.Control, error) {
	s, err := d.dbus(ctx)
	if err != nil {
		return nil, err
	}
	return s.remote.Control(ctx)
}

// held has something down while during runs, and lets go whatever happens: a press that was cancelled may have arrived.
func held(ctx context.Context, set func(ctx context.Context, down bool) error, during func() error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	err := set(ctx, true)
	if err == nil {
		err = during()
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), releasePatience)
	defer cancel()
	return cmp.Or(err, set(ctx, false))
}

type portalPointer struct {
	d       *display
	control *portal.Control
}

func (p *portalPointer) prepare(ctx context.Context) (err error) {
	p.control, err = p.d.control(ctx)
	return err
}

func (p *portalPointer) move(ctx context.Context, layout screen.Layout, m screen.Monitor, to screen.Point) error {
	// Mutter makes the device with its first event.
	return p.d.plugIn(ctx, hasPointer, func() error { return p.control.Move(ctx, layout, m, to) })
}

func (p *portalPointer) click(ctx context.Context, button uint32) error {
	return p.hold(ctx, button, func() error { return nil })
}

func (p *portalPointer) hold(ctx context.Context, button uint32, during func() error) error {
	return held(ctx, func(ctx context.Context, down bool) error { return p.control.Button(ctx, button, down) }, during)
}

func (p *portalPointer) notch(ctx context.Context, axis uint32, direction int) error {
	return p.control.Wheel(ctx, axis, direction)
}
