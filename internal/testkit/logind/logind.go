// Package logind stands in for logind's inhibitors on a test's own bus.
package logind

import (
	"io"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"
)

// Name is the one to own on the bus.
const Name = "org.freedesktop.login1"

// A Manager hands out one end of a pipe, as logind does, and sees the release when every copy of it is closed.
type Manager struct {
	t       testing.TB
	granted string

	mu sync.Mutex
	// kept and given are the ends of the newest inhibitor.
	kept, given *os.File
}

// Serve grants one kind of inhibitor, such as "sleep", and refuses the others.
func Serve(t testing.TB, conn *dbus.Conn, granted string) *Manager {
	t.Helper()
	m := &Manager{t: t, granted: granted}
	if err := conn.ExportMethodTable(map[string]any{"Inhibit": m.inhibit}, "/org/freedesktop/login1", Name+".Manager"); err != nil {
		t.Fatal(err)
	}
	return m
}

func (m *Manager) inhibit(what, _, _, mode string) (dbus.UnixFD, *dbus.Error) {
	if what != m.granted || mode != "block" {
		return 0, dbus.NewError("org.freedesktop.DBus.Error.AccessDenied", []any{"Access denied"})
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	var err error
	if m.kept, m.given, err = os.Pipe(); err != nil {
		return 0, dbus.MakeFailedError(err)
	}
	return dbus.UnixFD(m.given.Fd()), nil
}

// Held reports whether the newest inhibitor is still open. Its taker must have had the answer by now.
func (m *Manager) Held() bool { return m.heldAfter(20 * time.Millisecond) }

// AwaitRelease fails the test unless the newest inhibitor is closed.
func (m *Manager) AwaitRelease() {
	if m.t.Helper(); m.heldAfter(time.Minute) {
		m.t.Fatal("the inhibitor is still held")
	}
}

func (m *Manager) heldAfter(wait time.Duration) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.kept == nil {
		return false
	}
	_ = m.given.Close()
	_ = m.kept.SetReadDeadline(time.Now().Add(wait))
	_, err := m.kept.Read(make([]byte, 1))
	return err != io.EOF
}
