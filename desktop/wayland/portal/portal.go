//go:build linux

// Package portal is a client of the desktop portals, through which GNOME and KDE give pictures, input and the clipboard.
package portal

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/godbus/dbus/v5"

	"github.com/oa/oa/desktop/screen"
)

const (
	service = "org.freedesktop.portal.Desktop"
	root    = "/org/freedesktop/portal/desktop"
	prefix  = "org.freedesktop.portal."

	// callPatience bounds a call that asks the owner nothing.
	callPatience = 8 * time.Second
	// dialogLife is how long a question stays on the screen.
	dialogLife = 3 * time.Minute

	install = "install xdg-desktop-portal with your desktop's back end (xdg-desktop-portal-gnome or -kde) and log in again"
)

// The errors that callers tell apart.
var (
	ErrRefused    = errors.New("the desktop refused")
	ErrUnanswered = errors.New("the desktop has not answered")
	errFailed     = errors.New("the portal's back end failed")
)

// The codes of a response. Any other is a failure.
const succeeded, cancelled = 0, 1

type options = map[string]dbus.Variant

// A Client is a connection to the portals.
type Client struct {
	// Patience is how long a caller waits for the owner's answer to a dialog. An answer that comes later still counts for the next call.
	Patience time.Duration

	bus *dbus.Conn

	mu        sync.Mutex
	listeners map[*listener]struct{}
}

type listener func(*dbus.Signal)

// New takes over bus, which must deliver signals in order.
func New(ctx context.Context, bus *dbus.Conn) (*Client, error) {
	ctx, cancel := context.WithTimeout(ctx, callPatience)
	defer cancel()
	if err := errors.Join(
		bus.AddMatchSignalContext(ctx, dbus.WithMatchSender(service), dbus.WithMatchPathNamespace(root)),
		bus.AddMatchSignalContext(ctx, dbus.WithMatchSender("org.freedesktop.DBus"), dbus.WithMatchMember("NameOwnerChanged"), dbus.WithMatchArg(0, service)),
	); err != nil {
		return nil, fmt.Errorf("listen to the desktop portal: %w", err)
	}
	c := &Client{Patience: 15 * time.Second, bus: bus, listeners: map[*listener]struct{}{}}
	signals := make(chan *dbus.Signal)
	bus.Signal(signals)
	go func() {
		for signal := range signals {
			c.mu.Lock()
			listeners := slices.Collect(maps.Keys(c.listeners))
			c.mu.Unlock()
			for _, on := range listeners {
				(*on)(signal)
			}
		}
	}()
	return c, nil
}

// listen calls on, which must not wait, with every signal until stop is called.
func (c *Client) listen(on listener) (stop func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.listeners[&on] = struct{}{}
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.listeners, &on)
	}
}

// quit reports whether a signal says that the portal's process has ended.
func quit(s *dbus.Signal) bool {
	var name, before, after string
	return s.Name == "org.freedesktop.DBus.NameOwnerChanged" && dbus.Store(s.Body, &name, &before, &after) == nil && name == service && before != ""
}

// call makes one that asks the owner nothing.
func (c *Client) call(ctx context.Context, method string, args ...any) *dbus.Call {
	return c.callAt(ctx, root, prefix+method, args...)
}

func (c *Client) callAt(ctx context.Context, path dbus.ObjectPath, method string, args ...any) *dbus.Call {
	bounded, cancel := context.WithTimeout(ctx, callPatience)
	defer cancel()
	call := c.bus.Object(service, path).CallWithContext(bounded, method, 0, args...)
	switch {
	case call.Err == nil:
	case !c.bus.Connected():
		call.Err = fmt.Errorf("%w (the session bus hung up)", screen.ErrGone)
	case ctx.Err() != nil:
		call.Err = ctx.Err()
	case bounded.Err() != nil:
		call.Err = fmt.Errorf("%w: its portal hangs; run `systemctl --user restart xdg-desktop-portal`", ErrUnanswered)
	}
	return call
}

// version starts the portal if need be. The error wraps errors.ErrUnsupported if it lacks the interface.
func (c *Client) version(ctx context.Context, iface string) (version uint32, err error) {
	err = c.callAt(ctx, root, "org.freedesktop.DBus.Properties.Get", prefix+iface, "version").Store(&version)
	if _, answered := errors.AsType[dbus.Error](err); answered {
		return 0, missingError(iface)
	}
	return version, err
}

type missingError string

func (e missingError) Error() string {
	return "this Wayland desktop has no " + string(e) + " portal; " + install
}
func (missingError) Unwrap() error { return errors.ErrUnsupported }

// path returns where the portal will put a request or a session.
func (c *Client) path(kind, token string) dbus.ObjectPath {
	sender := strings.ReplaceAll(strings.TrimPrefix(c.bus.Names()[0], ":"), ".", "_")
	return dbus.ObjectPath(root + "/" + kind + "/" + sender + "/" + token)
}

func newToken() string { return "oa" + rand.Text() }

// request calls a method whose last argument is opts and whose result is a Response signal, which may wait for the owner.
func (c *Client) request(method string, opts options, args ...any) (options, error) {
	ctx, cancel := context.WithTimeout(c.bus.Context(), dialogLife)
	defer cancel()
	token := newToken()
	path, answers := c.path("request", token), make(chan *dbus.Signal, 1)
	defer c.listen(func(s *dbus.Signal) {
		if (quit(s) || s.Path == path && s.Name == prefix+"Request.Response") && len(answers) == 0 {
			answers <- s
		}
	})()
	opts["handle_token"] = dbus.MakeVariant(token)
	if err := c.call(ctx, method, append(args, opts)...).Err; err != nil {
		return nil, fmt.Errorf("the portal's %s failed: %w", method, err)
	}
	select {
	case answer := <-answers:
		var code uint32
		var results options
		if quit(answer) {
			return nil, fmt.Errorf("the portal ended during %s; try again, and see `journalctl --user -u xdg-desktop-portal`", method)
		}
		switch err := dbus.Store(answer.Body, &code, &results); {
		case err == nil && code == succeeded:
			return results, nil
		case err == nil && code == cancelled:
			return nil, ErrRefused
		}
		return nil, fmt.Errorf("%w in %s; %s", errFailed, method, install)
	case <-ctx.Done():
		if !c.bus.Connected() {
			return nil, fmt.Errorf("%w (the session bus hung up)", screen.ErrGone)
		}
		c.callAt(c.bus.Context(), path, prefix+"Request.Close")
		return nil, fmt.Errorf("%w; try again, and allow it in the dialog", ErrUnanswered)
	}
}

// result returns the zero value for one that is missing or of another type.
func result[T any](results options, name string) (value T) {
	if boxed, ok := results[name]; ok {
		_ = boxed.Store(&value)
	}
	return value
}

// A pending result may need the owner, and so outlasts the caller that began it.
type pending[T any] struct {
	done  chan struct{}
	value T
	err   error
}

func begin[T any](work func() (T, error)) *pending[T] {
	p := &pending[T]{done: make(chan struct{})}
	go func() {
		defer close(p.done)
		p.value, p.err = work()
	}()
	return p
}

func (p *pending[T]) finished() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

func (p *pending[T]) wait(ctx context.Context, patience time.Duration, what string) (none T, err error) {
	select {
	case <-p.done:
		return p.value, p.err
	case <-ctx.Done():
		return none, ctx.Err()
	case <-time.After(patience):
		return none, fmt.Errorf("%w the request for %s; allow it in the dialog on the screen and try again, or if there is none, run `systemctl --user restart xdg-desktop-portal`", ErrUnanswered, what)
	}
}
