//go:build linux

package wayland

import (
	"context"
	"errors"
	"fmt"
	"net"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/godbus/dbus/v5"
	"golang.org/x/sys/unix"

	"github.com/oa/oa/desktop/screen"
	"github.com/oa/oa/desktop/session"
	"github.com/oa/oa/desktop/wayland/portal"
	"github.com/oa/oa/desktop/wayland/wire"
	"github.com/oa/oa/internal/envlist"
)

// tokenFile, in the state folder, holds the owner's permission for remote control.
const tokenFile = "portal-token"

type display struct {
	environ  []string
	stateDir string
	// socket is the path of conn, and compositor the process behind it.
	socket     string
	compositor unix.Ucred
	conn       *wire.Conn

	// open ends when Close begins.
	open context.Context
	stop context.CancelFunc

	seat         wire.ID
	capabilities atomic.Uint32
	outputs      outputs

	windowRoute lazy[screen.Windows]
	clipRoute   lazy[clipboard]
	services    lazy[*services]
	stopKey     lazy[*portal.Shortcut]

	// hands is held for the length of an action, and guards the two devices and unheard.
	hands    chan struct{}
	pointer  pointer
	keyboard keyboard
	// unheard counts the characters since typing last paused for the owner's hand. A long text comes in many calls.
	unheard int

	watchers watchers
	binding  swayBindings

	mu       sync.Mutex
	managers map[string]wire.ID
}

// services are what the session bus offers.
type services struct {
	bus    *dbus.Conn
	portal *portal.Client
	remote *portal.Remote
}

// Open connects to the compositor that environ names. It asks the owner nothing: a portal is first called by the method that needs it.
func Open(ctx context.Context, environ []string, stateDir string) (screen.Display, error) {
	path, err := socketPath(environ)
	if err != nil {
		return nil, err
	}
	conn, err := wire.Dial(ctx, path)
	if err != nil {
		return nil, fmt.Errorf("the Wayland display %s cannot be reached (%w); run oa from inside the desktop session, or correct WAYLAND_DISPLAY", path, err)
	}
	d := &display{
		environ: environ, stateDir: stateDir, socket: path, compositor: peer(conn.Socket), conn: conn,
		hands: make(chan struct{}, 1), managers: map[string]wire.ID{},
	}
	d.open, d.stop = context.WithCancel(context.Background())
	d.seat = conn.Bind("wl_seat", 3, func(e *wire.Event) {
		const capabilities = 0
		if e.Opcode == capabilities {
			d.capabilities.Store(e.Uint())
		}
	})
	d.pointer, d.keyboard = &portalPointer{d: d}, &portalKeyboard{d: d}
	if d.seat != 0 && conn.Version(virtualPointers) > 0 {
		d.pointer = &virtualPointer{d: d}
	}
	if d.seat != 0 && conn.Version(virtualKeyboards) > 0 {
		d.keyboard = &virtualKeyboard{d: d}
	}
	return d, nil
}

func socketPath(environ []string) (string, error) {
	name, dir := envlist.Get(environ, "WAYLAND_DISPLAY"), envlist.Get(environ, "XDG_RUNTIME_DIR")
	if name == "" && envlist.Get(environ, "XDG_SESSION_TYPE") == "wayland" {
		name = "wayland-0"
	}
	switch {
	case name == "":
		return "", errors.New("WAYLAND_DISPLAY is not set; run oa from inside the desktop session")
	case filepath.IsAbs(name):
		return name, nil
	case dir == "":
		return "", errors.New("WAYLAND_DISPLAY is set but XDG_RUNTIME_DIR, which holds it, is not; run oa from inside the desktop session")
	}
	return filepath.Join(dir, name), nil
}

// peer returns who listens at the other end. Its Pid is 0 when that is in another namespace.
func peer(socket *net.UnixConn) (who unix.Ucred) {
	if raw, err := socket.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			if credentials, err := unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED); err == nil {
				who = *credentials
			}
		})
	}
	return who
}

func (d *display) Name() string { return "Wayland" }

// Close ends the action that is under way, which lets go of what it holds, and then the connections.
func (d *display) Close() error {
	d.stop()
	select {
	case d.hands <- struct{}{}:
		defer func() { <-d.hands }()
	case <-time.After(time.Second):
	}
	d.conn.Close()
	return nil
}

// manager binds a global that has no events, once. It returns 0 if there is none.
func (d *display) manager(iface string, newest uint32) wire.ID {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.managers[iface] == 0 {
		d.managers[iface] = d.conn.Bind(iface, newest, nil)
	}
	return d.managers[iface]
}

// dbus connects to the session bus for as long as the compositor is there.
func (d *display) dbus(ctx context.Context) (*services, error) {
	return d.services.get(ctx, func() (*services, error) {
		bus, err := session.Bus(ctx, d.environ)
		if err != nil {
			return nil, fmt.Errorf("this Wayland compositor allows that only through the desktop portal, but %w", err)
		}
		client, err := portal.New(ctx, bus)
		if err != nil {
			return nil, errors.Join(err, bus.Close())
		}
		context.AfterFunc(d.conn.Context(), func() { _ = bus.Close() })
		return &services{bus, client, client.Remote(filepath.Join(d.stateDir, tokenFile))}, nil
	})
}

// ask calls a service that is running, and starts none.
func (s *services) ask(ctx context.Context, name string, path dbus.ObjectPath, method string, args ...any) *dbus.Call {
	ctx, cancel := context.WithTimeout(ctx, wire.Patience)
	defer cancel()
	return s.bus.Object(name, path).CallWithContext(ctx, method, dbus.FlagNoAutoStart, args...)
}

// lazy is a value that is made on first use, and again after a failure.
type lazy[T any] struct {
	once  sync.Once
	turn  chan struct{}
	made  bool
	value T
}

func (l *lazy[T]) get(ctx context.Context, build func() (T, error)) (value T, err error) {
	l.once.Do(func() { l.turn = make(chan struct{}, 1) })
	select {
	case l.turn <- struct{}{}:
		defer func() { <-l.turn }()
	case <-ctx.Done():
		return value, ctx.Err()
	}
	if !l.made {
		l.value, err = build()
		l.made = err == nil
	}
	return l.value, err
}

// An unsupportedError is errors.ErrUnsupported in the owner's words.
type unsupportedError string

func (e unsupportedError) Error() string { return string(e) }
func (unsupportedError) Unwrap() error   { return errors.ErrUnsupported }

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err()
}
