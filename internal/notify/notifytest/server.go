// Package notifytest is a notification server for a test's own bus.
package notifytest

import (
	"slices"
	"sync"
	"testing"

	"github.com/godbus/dbus/v5"
)

const (
	// Name is the one that the connection given to Serve must hold.
	Name                 = "org.freedesktop.Notifications"
	path dbus.ObjectPath = "/org/freedesktop/Notifications"
)

// A Bubble is a notification as it came.
type Bubble struct {
	ID            uint32
	Summary, Body string
	// Actions has each button's key and then its label.
	Actions []string
	Urgency byte
	Timeout int32
}

// A Server keeps what it is sent.
type Server struct {
	t    testing.TB
	conn *dbus.Conn

	mu      sync.Mutex
	bubbles []Bubble
}

// Serve answers on conn, with capabilities such as "actions" and "body-markup".
func Serve(t testing.TB, conn *dbus.Conn, capabilities ...string) *Server {
	t.Helper()
	s := &Server{t: t, conn: conn}
	methods := map[string]any{"Notify": s.notify, "GetCapabilities": func() ([]string, *dbus.Error) { return capabilities, nil }}
	if err := conn.ExportMethodTable(methods, path, Name); err != nil {
		t.Fatal(err)
	}
	return s
}

func (s *Server) notify(_ string, _ uint32, _, summary, body string, actions []string, hints map[string]dbus.Variant, timeout int32) (uint32, *dbus.Error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	urgency, _ := hints["urgency"].Value().(byte)
	id := uint32(len(s.bubbles) + 1) //nolint:gosec // A test sends few.
	s.bubbles = append(s.bubbles, Bubble{ID: id, Summary: summary, Body: body, Actions: actions, Urgency: urgency, Timeout: timeout})
	return id, nil
}

// Bubbles returns all so far.
func (s *Server) Bubbles() []Bubble {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.bubbles)
}

// Press presses the button with a label.
func (s *Server) Press(b Bubble, label string) {
	s.t.Helper()
	at := slices.Index(b.Actions, label)
	if at < 1 {
		s.t.Fatalf("no button %q among %q", label, b.Actions)
	}
	if err := s.conn.Emit(path, Name+".ActionInvoked", b.ID, b.Actions[at-1]); err != nil {
		s.t.Fatal(err)
	}
}

// Dismiss closes a bubble as its user would.
func (s *Server) Dismiss(b Bubble) {
	s.t.Helper()
	const byUser = uint32(2)
	if err := s.conn.Emit(path, Name+".NotificationClosed", b.ID, byUser); err != nil {
		s.t.Fatal(err)
	}
}
