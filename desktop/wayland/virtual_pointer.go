//go:build linux

package wayland

import (
	"cmp"
	"context"
	"math"

	"golang.org/x/sys/unix"

	"github.com/oa/oa/desktop/screen"
	"github.com/oa/oa/desktop/wayland/wire"
)

const (
	virtualPointers = "zwlr_virtual_pointer_manager_v1"

	createPointer                                                      = 0
	motionAbsolute, pointerButton, pointerFrame, axisSource, axisNotch = 1, 2, 4, 5, 7

	// subunits is how finely a position is given: as finely as programs are told it.
	subunits = 256
	// notchDistance is what libinput reports for a common wheel.
	notchDistance = 15
	wheelSource   = 0

	released, pressed wire.Uint = 0, 1
)

// now is the time of an input event, on the clock of the real devices.
func now() wire.Uint {
	var t unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &t)
	return wire.Uint(t.Nano() / 1e6)
}

// A virtualPointer stays plugged in until the display is closed, so that programs need not adopt it again.
type virtualPointer struct {
	d  *display
	id wire.ID
}

func (p *virtualPointer) prepare(ctx context.Context) error {
	if p.id != 0 {
		return nil
	}
	return p.d.plugIn(ctx, hasPointer, func() error {
		p.id = p.d.conn.Create(p.d.manager(virtualPointers, 1).Do(createPointer, p.d.seat, wire.New{}), nil)
		return nil
	})
}

func (p *virtualPointer) send(ctx context.Context, requests ...wire.Request) error {
	p.d.conn.Send(requests...)
	return p.d.conn.Sync(ctx)
}

// move gives a fraction of the rectangle around all monitors.
func (p *virtualPointer) move(ctx context.Context, layout screen.Layout, _ screen.Monitor, to screen.Point) error {
	all := layout.Bounds()
	// The compositor divides and multiplies again, and a hair less than a whole unit is the pixel before.
	const hair = 1.0 / 4
	fine := func(x float64) wire.Uint { return wire.Uint((math.Floor(x*subunits) + hair) / hair) }
	extent := func(size int) wire.Uint { return wire.Uint(float64(size) * subunits / hair) }
	return p.send(ctx,
		p.id.Do(motionAbsolute, now(), fine(to.X-float64(all.Min.X)), fine(to.Y-float64(all.Min.Y)), extent(all.Dx()), extent(all.Dy())),
		p.id.Do(pointerFrame))
}

func (p *virtualPointer) button(code uint32, state wire.Uint) []wire.Request {
	return []wire.Request{p.id.Do(pointerButton, now(), wire.Uint(code), state), p.id.Do(pointerFrame)}
}

func (p *virtualPointer) click(ctx context.Context, button uint32) error {
	return p.send(ctx, append(p.button(button, pressed), p.button(button, released)...)...)
}

// hold leaves a will, because wlroots keeps the buttons of a pointer that is gone pressed.
func (p *virtualPointer) hold(ctx context.Context, button uint32, during func() error) error {
	will, err := leaveWill(p.d.conn.Socket, wire.Encode(p.button(button, released)...))
	if err != nil {
		return err
	}
	if err = p.send(ctx, p.button(button, pressed)...); err == nil {
		err = during()
	}
	unconfirmed := p.send(ctx, p.button(button, released)...)
	if unconfirmed == nil || tidy(ctx, p.d.conn.Sync) == nil {
		will.revoke()
	} else {
		will.execute()
	}
	return cmp.Or(err, unconfirmed)
}

func (p *virtualPointer) notch(ctx context.Context, axis uint32, direction int) error {
	return p.send(ctx,
		p.id.Do(axisNotch, now(), wire.Uint(axis), wire.Fixed(direction*notchDistance), wire.Int(direction)),
		p.id.Do(axisSource, wire.Uint(wheelSource)), p.id.Do(pointerFrame))
}
