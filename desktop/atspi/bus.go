// Package atspi reads the accessibility tree of Linux programs. It never asks for the text of a password field.
//
// A program may hang at any call, so each walk has a deadline and a cap, and returns what it had by then.
package atspi

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/godbus/dbus/v5"

	"github.com/oa/oa/desktop/session"
	"github.com/oa/oa/internal/envlist"
)

const (
	prefix     = "org.a11y.atspi."
	rootPath   = "/org/a11y/atspi/accessible/root"
	nullPath   = "/org/a11y/atspi/null"
	properties = "org.freedesktop.DBus.Properties."
	// wakeTime is how long running programs get to join a bus that has just been switched on.
	wakeTime = 400 * time.Millisecond
)

// A Bus is a connection to the accessibility bus. It is safe for concurrent use.
type Bus struct {
	conn *dbus.Conn

	mu   sync.Mutex
	apps map[string]*app
}

// A Ref names a node.
type Ref struct {
	Owner string
	Path  dbus.ObjectPath
}

func (r Ref) null() bool { return r.Path == "" || r.Path == nullPath }

// Open connects, and tells the session's toolkits that their trees are wanted.
func Open(ctx context.Context, environ []string) (*Bus, error) {
	address, woken, err := find(ctx, environ)
	if err != nil {
		return nil, fmt.Errorf("the accessibility bus cannot be found (%w); install at-spi2-core, and run oa inside the desktop's session", err)
	}
	conn, err := dial(ctx, address, (*dbus.Conn).Hello)
	if err != nil {
		return nil, fmt.Errorf("the accessibility bus does not answer (%w); log out and in again", err)
	}
	if woken {
		select {
		case <-time.After(wakeTime):
		case <-ctx.Done():
		}
	}
	return &Bus{conn: conn, apps: map[string]*app{}}, nil
}

func find(ctx context.Context, environ []string) (address string, woken bool, err error) {
	if address = envlist.Get(environ, "AT_SPI_BUS_ADDRESS"); address != "" {
		return address, false, nil
	}
	bus, err := session.Bus(ctx, environ)
	if err != nil {
		return "", false, err
	}
	defer bus.Close()
	launcher := bus.Object("org.a11y.Bus", "/org/a11y/bus")
	if err := launcher.CallWithContext(ctx, "org.a11y.Bus.GetAddress", 0).Store(&address); err != nil {
		return "", false, err
	}
	// Qt and Chromium offer no tree without this. ScreenReaderEnabled is left alone, since it would start one.
	var enabled bool
	if launcher.CallWithContext(ctx, properties+"Get", 0, "org.a11y.Status", "IsEnabled").Store(&enabled) == nil && !enabled {
		woken = launcher.CallWithContext(ctx, properties+"Set", 0, "org.a11y.Status", "IsEnabled", dbus.MakeVariant(true)).Err == nil
	}
	return address, woken, nil
}

// dial takes only local sockets, since a program names the address.
func dial(ctx context.Context, address string, greet func(*dbus.Conn) error) (*dbus.Conn, error) {
	if !strings.HasPrefix(address, "unix:") || strings.Contains(address, ";") {
		return nil, fmt.Errorf("%q is no local address", address)
	}
	conn, err := dbus.Dial(address)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	if err = conn.Auth(nil); err == nil {
		err = greet(conn)
	}
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
}

// Alive reports whether the connection still stands.
func (b *Bus) Alive() bool { return b.conn.Connected() }

// Close ends every connection.
func (b *Bus) Close() {
	b.keepApps(nil)
	_ = b.conn.Close()
}

// A question is a call on its way, so that several can share one wait.
type question struct {
	ctx  context.Context
	call *dbus.Call
}

func (b *Bus) ask(ctx context.Context, r Ref, method string, args ...any) question {
	return question{ctx, b.route(r).Object(r.Owner, r.Path).Go(method, dbus.FlagNoAutoStart, make(chan *dbus.Call, 1), args...)}
}

func (b *Bus) askProperty(ctx context.Context, r Ref, iface, name string) question {
	return b.ask(ctx, r, properties+"Get", prefix+iface, name)
}

func answer[T any](q question) (value T, err error) {
	select {
	case <-q.call.Done:
		err = q.call.Store(&value)
	case <-q.ctx.Done():
		err = q.ctx.Err()
	}
	return value, err
}

// answerOrZero is for what a node may well not have.
func answerOrZero[T any](q question) T {
	value, _ := answer[T](q)
	return value
}
