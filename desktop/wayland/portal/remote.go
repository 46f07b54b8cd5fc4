//go:build linux

package portal

import (
	"context"
	"errors"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"sync"

	"github.com/godbus/dbus/v5"

	"github.com/oa/oa/desktop/screen"
	"github.com/oa/oa/internal/atomicfile"
)

const (
	keyboardAndPointer  uint32 = 1 | 2
	monitors            uint32 = 1
	persistUntilRevoked uint32 = 2

	allowControl = "try again, and in the dialog allow remote interaction and share every monitor"
)

// ErrClosed means that the desktop has ended oa's control of it.
var ErrClosed = errors.New("the desktop ended remote control, so the input did not arrive; try again to be asked anew")

// A Remote gets control of the desktop when it is first needed, and again after it was taken away.
type Remote struct {
	client    *Client
	tokenFile string

	mu    sync.Mutex
	start *pending[*Control]
}

// Remote keeps the owner's permission in tokenFile.
func (c *Client) Remote(tokenFile string) *Remote { return &Remote{client: c, tokenFile: tokenFile} }

// Control returns the running session, or starts one, which may ask the owner.
func (r *Remote) Control(ctx context.Context) (*Control, error) {
	r.mu.Lock()
	if r.start == nil || r.start.finished() && (r.start.err != nil || r.start.value.alive.Err() != nil) {
		r.start = begin(r.open)
	}
	start := r.start
	r.mu.Unlock()
	return start.wait(ctx, r.client.Patience, "remote control")
}

func (r *Remote) open() (*Control, error) {
	version, err := r.client.version(r.client.bus.Context(), "RemoteDesktop")
	if err != nil {
		return nil, err
	}
	c := &Control{remote: r}
	if c.session, err = r.client.createSession("RemoteDesktop", c.onSelection); err == nil {
		if err = c.negotiate(version); err != nil {
			c.close()
		}
	}
	if errors.Is(err, ErrRefused) {
		err = fmt.Errorf("%w control of the pointer and keyboard; %s", err, allowControl)
	}
	return c, err
}

// forget makes the next session ask the owner.
func (r *Remote) forget() { _ = os.Remove(r.tokenFile) }

func (r *Remote) remember(token string) error {
	if token == "" {
		return nil
	}
	err := os.MkdirAll(filepath.Dir(r.tokenFile), 0o700)
	if err == nil {
		err = atomicfile.Write(r.tokenFile, []byte(token), 0o600)
	}
	if err != nil {
		return fmt.Errorf("save the desktop's permission: %w", err)
	}
	return nil
}

// A Control is a RemoteDesktop session. The desktop releases what it holds when it ends, also if oa is killed.
type Control struct {
	*session
	remote  *Remote
	streams []stream
	selection
}

type stream struct {
	Node       uint32
	Properties options
}

func (c *Control) negotiate(version uint32) error {
	devices := options{"types": dbus.MakeVariant(keyboardAndPointer)}
	if version >= 2 {
		devices["persist_mode"] = dbus.MakeVariant(persistUntilRevoked)
		if token, _ := os.ReadFile(c.remote.tokenFile); len(token) > 0 {
			devices["restore_token"] = dbus.MakeVariant(string(token))
		}
		// A token works once, and one that is damaged must not fail every later start too.
		c.remote.forget()
	}
	if _, err := c.client.request("RemoteDesktop.SelectDevices", devices, c.path); err != nil {
		return err
	}
	// No frame is read from the streams. They only give absolute motion its coordinates.
	sources := options{"types": dbus.MakeVariant(monitors), "multiple": dbus.MakeVariant(true)}
	if _, err := c.client.request("ScreenCast.SelectSources", sources, c.path); err != nil {
		return err
	}
	// Older portals have no clipboard, and Start says whether this one has.
	c.client.call(c.alive, "Clipboard.RequestClipboard", c.path, options{})
	results, err := c.client.request("RemoteDesktop.Start", options{}, c.path, "")
	if err != nil {
		return err
	}
	if result[uint32](results, "devices")&keyboardAndPointer != keyboardAndPointer {
		return ErrRefused
	}
	c.streams, c.shared = result[[]stream](results, "streams"), result[bool](results, "clipboard_enabled")
	return c.remote.remember(result[string](results, "restore_token"))
}

func (c *Control) notify(ctx context.Context, what string, args ...any) error {
	if c.alive.Err() != nil {
		return ErrClosed
	}
	err := c.client.call(ctx, "RemoteDesktop.Notify"+what, append([]any{c.path, options{}}, args...)...).Err
	if _, answered := errors.AsType[dbus.Error](err); answered {
		c.close()
		return fmt.Errorf("%w (%w)", ErrClosed, err)
	}
	return err
}

// Move puts the pointer at a point of m, one of the layout's monitors.
func (c *Control) Move(ctx context.Context, layout screen.Layout, m screen.Monitor, to screen.Point) error {
	for _, s := range c.streams {
		size := result[image.Point](s.Properties, "size")
		_, placed := s.Properties["position"]
		if placed && result[image.Point](s.Properties, "position") != m.Bounds.Min || !placed && !onlyOfSize(layout, m, size) {
			continue
		}
		if size == (image.Point{}) {
			size = m.Bounds.Size()
		}
		x := (to.X - float64(m.Bounds.Min.X)) * float64(size.X) / float64(m.Bounds.Dx())
		y := (to.Y - float64(m.Bounds.Min.Y)) * float64(size.Y) / float64(m.Bounds.Dy())
		return c.notify(ctx, "PointerMotionAbsolute", s.Node, x, y)
	}
	// The streams of a session are fixed, and its token would bring the same ones back.
	c.remote.forget()
	c.close()
	return fmt.Errorf("monitor %s is not shared with oa, or has moved since; %s", m.Name, allowControl)
}

// onlyOfSize reports whether a stream that gives no position can only be m.
func onlyOfSize(layout screen.Layout, m screen.Monitor, size image.Point) bool {
	for _, other := range layout {
		if len(layout) > 1 && (other.Bounds.Size() == size) != (other == m) {
			return false
		}
	}
	return true
}

func state(down bool) uint32 {
	if down {
		return 1
	}
	return 0
}

// Button presses or releases one, by its Linux event code.
func (c *Control) Button(ctx context.Context, code uint32, down bool) error {
	return c.notify(ctx, "PointerButton", int32(code), state(down))
}

// Wheel turns axis 0 down, or axis 1 right.
func (c *Control) Wheel(ctx context.Context, axis uint32, notches int) error {
	return c.notify(ctx, "PointerAxisDiscrete", axis, int32(notches))
}

// Keysym presses or releases the key that has a symbol. The desktop silently drops one that its layout lacks.
func (c *Control) Keysym(ctx context.Context, key screen.Key, down bool) error {
	return c.notify(ctx, "KeyboardKeysym", int32(key), state(down))
}

// Keycode presses or releases a key by its Linux event code.
func (c *Control) Keycode(ctx context.Context, code uint32, down bool) error {
	return c.notify(ctx, "KeyboardKeycode", int32(code), state(down))
}
