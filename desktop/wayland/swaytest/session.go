//go:build linux

package swaytest

import (
	"os"
	"os/exec"
	"slices"
	"testing"
	"time"

	"github.com/oa/oa/desktop/session/bustest"
)

// patience is long, because it only ends a test that has failed.
const patience = time.Minute

// A Session is a home, a runtime folder and a bus, with no compositor yet. Its bus stands in for the system's too.
type Session struct {
	Home    string
	Bus     *bustest.Bus
	t       testing.TB
	environ []string
}

// NewSession lasts until the test ends.
func NewSession(t testing.TB) *Session {
	t.Helper()
	s := &Session{Home: t.TempDir(), Bus: bustest.Start(t), t: t}
	s.Setenv("PATH="+os.Getenv("PATH"), "HOME="+s.Home, "LANG=C.UTF-8", "XDG_RUNTIME_DIR="+s.Bus.Dir, "XDG_SESSION_TYPE=wayland",
		"DBUS_SESSION_BUS_ADDRESS="+s.Bus.Address, "DBUS_SYSTEM_BUS_ADDRESS="+s.Bus.Address,
		"GSETTINGS_BACKEND=memory", "GIO_USE_VFS=local", "QT_QPA_PLATFORM=wayland", "QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1")
	return s
}

// Setenv adds NAME=value entries for what is started afterwards.
func (s *Session) Setenv(entries ...string) { s.environ = append(s.environ, entries...) }

// Environ is all that a program of the session gets.
func (s *Session) Environ() []string { return slices.Clone(s.environ) }

// Need skips the test unless the programs are installed.
func Need(t testing.TB, programs ...string) {
	t.Helper()
	for _, name := range programs {
		if _, err := exec.LookPath(name); err != nil {
			t.Skipf("%s is not installed", name)
		}
	}
}

// Until fails the test if done does not come true.
func Until(t testing.TB, what string, done func() bool) {
	t.Helper()
	for end := time.Now().Add(patience); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(end) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// Serve runs a program, and returns once it holds a name on the bus.
func (s *Session) Serve(busName, name string, args ...string) *Program {
	s.t.Helper()
	p, bus := s.Run(name, args...), s.Bus.Own()
	defer bus.Close()
	Until(s.t, busName, func() (owned bool) {
		p.mustLive()
		_ = bus.BusObject().Call("org.freedesktop.DBus.NameHasOwner", 0, busName).Store(&owned)
		return owned
	})
	return p
}

// StartAccessibility starts the AT-SPI bus, or skips the test.
func (s *Session) StartAccessibility() {
	s.t.Helper()
	for _, path := range []string{"/usr/libexec/at-spi-bus-launcher", "/usr/lib/at-spi-bus-launcher"} {
		if _, err := os.Stat(path); err == nil {
			s.Serve("org.a11y.Bus", path, "--launch-immediately", "--a11y=1")
			return
		}
	}
	s.t.Skip("at-spi2-core is not installed")
}
