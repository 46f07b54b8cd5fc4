// Package bustest gives a test a message bus of its own.
package bustest

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/godbus/dbus/v5"
)

const config = `<busconfig>
  <listen>%s</listen>
  <servicedir>%s</servicedir>
  <policy context="default"><allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy>
</busconfig>`

// A Bus knows none of the machine's services.
type Bus struct {
	// Dir holds the socket, named "bus", and is where the bus looks for .service files.
	Dir     string
	Address string
	t       testing.TB
}

// Start runs one until the test ends, or skips the test.
func Start(t testing.TB) *Bus {
	t.Helper()
	if _, err := exec.LookPath("dbus-daemon"); err != nil {
		t.Skip("dbus-daemon is not installed")
	}
	// The test's own folder may be too long a name for a socket.
	dir, err := os.MkdirTemp("", "bus")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	b := &Bus{Dir: dir, Address: "unix:path=" + dbus.EscapeBusAddressValue(filepath.Join(dir, "bus")), t: t}
	file := filepath.Join(dir, "bus.conf")
	if err := os.WriteFile(file, fmt.Appendf(nil, config, b.Address, dir), 0o600); err != nil {
		t.Fatal(err)
	}
	daemon := exec.CommandContext(t.Context(), "dbus-daemon", "--nofork", "--print-address", "--config-file="+file)
	out, err := daemon.StdoutPipe()
	if err == nil {
		err = daemon.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = daemon.Wait() })
	if _, err := bufio.NewReader(out).ReadString('\n'); err != nil {
		t.Fatalf("dbus-daemon did not start: %v", err)
	}
	return b
}

// Own returns a new connection that holds the names.
func (b *Bus) Own(names ...string) *dbus.Conn {
	b.t.Helper()
	conn, err := dbus.Connect(b.Address)
	if err != nil {
		b.t.Fatal(err)
	}
	b.t.Cleanup(func() { _ = conn.Close() })
	for _, name := range names {
		if _, err := conn.RequestName(name, dbus.NameFlagDoNotQueue); err != nil {
			b.t.Fatal(err)
		}
	}
	return conn
}

// Properties answers org.freedesktop.DBus.Properties.Get by the property's name.
type Properties map[string]dbus.Variant

// Get is the exported method.
func (p Properties) Get(_, name string) (dbus.Variant, *dbus.Error) {
	if value, ok := p[name]; ok {
		return value, nil
	}
	return dbus.Variant{}, dbus.NewError("org.freedesktop.DBus.Error.UnknownProperty", nil)
}

// Serve offers the properties at a path.
func (p Properties) Serve(t testing.TB, conn *dbus.Conn, path dbus.ObjectPath) {
	t.Helper()
	if err := conn.Export(p, path, "org.freedesktop.DBus.Properties"); err != nil {
		t.Fatal(err)
	}
}
