//go:build linux

package wayland

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"net"
	"os"
	"time"

	"github.com/oa/oa/desktop/screen"
	"github.com/oa/oa/desktop/wayland/wire"
)

var errNoWindow = errors.New("that window is gone; list the windows again")

func (d *display) windows(ctx context.Context) (screen.Windows, error) {
	return d.windowRoute.get(ctx, func() (screen.Windows, error) {
		if s, ok := d.findSway(ctx); ok {
			return s, nil
		}
		if h, ok := d.findHyprland(ctx); ok {
			return h, nil
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if d.conn.Version(foreignToplevels) > 0 {
			return d.followToplevels(), nil
		}
		if k, ok := d.findKWin(ctx); ok {
			return k, nil
		}
		return nil, unsupportedError("this Wayland desktop lets no program list or arrange the windows of another; switch between them with alt+tab")
	})
}

func (d *display) Windows(ctx context.Context) ([]screen.Window, error) {
	route, err := d.windows(ctx)
	if err != nil {
		return nil, err
	}
	return route.Windows(ctx)
}

func (d *display) arrange(ctx context.Context, change func(screen.Windows) error) error {
	route, err := d.windows(ctx)
	if err == nil {
		err = d.unlocked(ctx)
	}
	if err != nil {
		return err
	}
	return change(route)
}

func (d *display) Focus(ctx context.Context, id string) error {
	return d.arrange(ctx, func(w screen.Windows) error { return w.Focus(ctx, id) })
}

func (d *display) Place(ctx context.Context, id string, frame image.Rectangle) error {
	if frame.Empty() {
		return fmt.Errorf("a window cannot be %d×%d", frame.Dx(), frame.Dy())
	}
	return d.arrange(ctx, func(w screen.Windows) error { return w.Place(ctx, id, frame) })
}

func (d *display) Dismiss(ctx context.Context, id string) error {
	return d.arrange(ctx, func(w screen.Windows) error { return w.Dismiss(ctx, id) })
}

// A controlSocket is the path of a compositor's own socket for commands.
type controlSocket string

func (s controlSocket) dial(ctx context.Context) (*net.UnixConn, error) {
	conn, err := (&net.Dialer{Timeout: wire.Patience}).DialContext(ctx, "unix", string(s))
	if err != nil {
		return nil, s.explain(ctx, err)
	}
	return conn.(*net.UnixConn), nil
}

// serves reports whether it belongs to d's compositor. A variable may be left over from another, or from the one around a nested one.
func (s controlSocket) serves(ctx context.Context, d *display) bool {
	conn, err := s.dial(ctx)
	if err != nil {
		return false
	}
	defer conn.Close()
	return peer(conn) == d.compositor
}

// exchange sends a request on a connection of its own.
func (s controlSocket) exchange(ctx context.Context, request []byte, read func(io.Reader) ([]byte, error)) (reply []byte, err error) {
	conn, err := s.dial(ctx)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	_ = conn.SetDeadline(time.Now().Add(wire.Patience))
	if _, err = conn.Write(request); err == nil {
		reply, err = read(conn)
	}
	return reply, s.explain(ctx, err)
}

func (controlSocket) explain(ctx context.Context, err error) error {
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case os.IsTimeout(err):
		return wire.ErrSilent
	}
	return fmt.Errorf("%w (%w)", screen.ErrGone, err)
}

// A box is a rectangle as compositors write it in JSON.
type box struct {
	X      int `json:"x"`
	Y      int `json:"y"`
	Width  int `json:"width"`
	Height int `json:"height"`
}

func (b box) rectangle() image.Rectangle { return image.Rect(b.X, b.Y, b.X+b.Width, b.Y+b.Height) }
