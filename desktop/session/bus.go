// Package session asks a client's login session, over D-Bus, where its display is and whether that is locked.
// Everything starts from the client's variables: the daemon's own environment is clean.
package session

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/godbus/dbus/v5"

	"github.com/oa/oa/internal/envlist"
)

// patience bounds the wait for a bus or a service that hangs.
const patience = 2 * time.Second

// ErrNoBus means that the variables lead to no session bus.
var ErrNoBus = errors.New("there is no session bus, since neither DBUS_SESSION_BUS_ADDRESS nor XDG_RUNTIME_DIR is set; run oa from inside the desktop session")

// Bus connects to the session bus that environ leads to, and never starts one.
// The connection outlives ctx, and the caller closes it.
func Bus(ctx context.Context, environ []string) (*dbus.Conn, error) {
	address := busAddress(environ)
	if address == "" {
		return nil, ErrNoBus
	}
	conn, err := Dial(ctx, address)
	if err != nil {
		return nil, fmt.Errorf("the session bus at %s cannot be reached (%w); run oa from inside the desktop session", address, err)
	}
	return conn, nil
}

func busAddress(environ []string) string {
	if address := envlist.Get(environ, "DBUS_SESSION_BUS_ADDRESS"); address != "" && !strings.HasPrefix(address, "autolaunch:") {
		return address
	}
	if dir := envlist.Get(environ, "XDG_RUNTIME_DIR"); dir != "" {
		return "unix:path=" + dbus.EscapeBusAddressValue(filepath.Join(dir, "bus"))
	}
	return ""
}

// Dial connects to the bus at an address, and gives up when ctx ends or the bus stays silent.
// The connection outlives ctx, and delivers signals in order.
func Dial(ctx context.Context, address string) (*dbus.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	conn, err := dbus.Dial(address, dbus.WithSignalHandler(dbus.NewSequentialSignalHandler()))
	if err != nil {
		return nil, err
	}
	// The handshake takes no context, but ends with the connection.
	stop := context.AfterFunc(ctx, func() { _ = conn.Close() })
	if err = conn.Auth(nil); err == nil {
		err = conn.Hello()
	}
	if !stop() {
		err = ctx.Err()
	}
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
}

// Property reads one from a service that is running, and starts none.
func Property[T any](ctx context.Context, object dbus.BusObject, iface, name string) (value T, err error) {
	var boxed dbus.Variant
	if err = object.CallWithContext(ctx, "org.freedesktop.DBus.Properties.Get", dbus.FlagNoAutoStart, iface, name).Store(&boxed); err == nil {
		err = boxed.Store(&value)
	}
	return value, err
}
