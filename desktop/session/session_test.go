package session

import (
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/godbus/dbus/v5"

	"github.com/oa/oa/desktop/session/bustest"
	"github.com/oa/oa/internal/envlist"
)

func TestBusComesFromTheClientsVariablesOnly(t *testing.T) {
	bus := bustest.Start(t)
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", bus.Address)
	for _, environ := range [][]string{nil, {"DBUS_SESSION_BUS_ADDRESS=autolaunch:"}} {
		if _, err := Bus(t.Context(), environ); !errors.Is(err, ErrNoBus) {
			t.Errorf("%q: %v", environ, err)
		}
	}
	for _, entry := range []string{"DBUS_SESSION_BUS_ADDRESS=" + bus.Address, "XDG_RUNTIME_DIR=" + bus.Dir} {
		ctx, cancel := context.WithCancel(t.Context())
		conn, err := Bus(ctx, []string{entry})
		cancel()
		if err != nil {
			t.Fatal(err)
		}
		if err := conn.BusObject().Call("org.freedesktop.DBus.GetId", 0).Err; err != nil {
			t.Errorf("%s, after its context ended: %v", entry, err)
		}
		_ = conn.Close()
	}
}

func TestSilentBusIsLeftWhenTheContextEnds(t *testing.T) {
	path := filepath.Join(bustest.Start(t).Dir, "silent")
	listener, err := net.Listen("unix", path)
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		if conn, err := listener.Accept(); err == nil {
			cancel()
			<-t.Context().Done()
			_ = conn.Close()
		}
	}()
	if _, err := Dial(ctx, "unix:path="+path); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

func TestCompleteTakesOnlyTheDisplayFromTheManager(t *testing.T) {
	bus := bustest.Start(t)
	ssh := []string{"XDG_RUNTIME_DIR=" + bus.Dir, "XDG_SESSION_TYPE=tty", "PATH=/mine"}
	if got := Complete(t.Context(), ssh); !slices.Equal(got, ssh) {
		t.Errorf("with no manager: %q", got)
	}
	published := []string{"WAYLAND_DISPLAY=wayland-1", "XDG_SESSION_TYPE=wayland", "PATH=/theirs", "TOKEN=secret"}
	bustest.Properties{"Environment": dbus.MakeVariant(published)}.Serve(t, bus.Own("org.freedesktop.systemd1"), "/org/freedesktop/systemd1")
	got := Complete(t.Context(), ssh)
	for name, want := range map[string]string{"WAYLAND_DISPLAY": "wayland-1", "XDG_SESSION_TYPE": "wayland", "PATH": "/mine", "TOKEN": ""} {
		if envlist.Get(got, name) != want {
			t.Errorf("%s is not %q in %q", name, want, got)
		}
	}
	forwarded := append(slices.Clone(ssh), "DISPLAY=localhost:10")
	if got := Complete(t.Context(), forwarded); !slices.Equal(got, forwarded) {
		t.Errorf("with a display of its own: %q", got)
	}
}

// serveLogind has the user's desktop as session 2 on :0, and an ssh login as session 7.
func serveLogind(t *testing.T, bus *bustest.Bus, locked bool) {
	conn := bus.Own(logind)
	get := func(id string) (dbus.ObjectPath, *dbus.Error) { return dbus.ObjectPath("/s" + id), nil }
	if err := conn.ExportMethodTable(map[string]any{"GetSession": get}, "/org/freedesktop/login1", logind+".Manager"); err != nil {
		t.Fatal(err)
	}
	v := dbus.MakeVariant
	bustest.Properties{"Type": v("x11"), "Display": v(":0"), "LockedHint": v(locked)}.Serve(t, conn, "/s2")
	bustest.Properties{"Type": v("tty"), "Display": v(""), "LockedHint": v(false)}.Serve(t, conn, "/s7")
	bustest.Properties{"Display": v(struct {
		ID   string
		Path dbus.ObjectPath
	}{"2", "/s2"})}.Serve(t, conn, "/org/freedesktop/login1/user/self")
}

func TestLocked(t *testing.T) {
	for _, c := range []struct {
		name, variables, activeSaver string
		hint, shell, want            bool
	}{
		{name: "in use", variables: "XDG_SESSION_ID=2 DISPLAY=:0"},
		{name: "hint", variables: "XDG_SESSION_ID=2 DISPLAY=:0.0", hint: true, want: true},
		{name: "no session id", variables: "XDG_SESSION_TYPE=x11 DISPLAY=:0", hint: true, want: true},
		{name: "ssh, completed", variables: "XDG_SESSION_ID=7 XDG_SESSION_TYPE=x11 DISPLAY=:0", hint: true, want: true},
		{name: "ssh, forwarded", variables: "XDG_SESSION_ID=7 XDG_SESSION_TYPE=tty DISPLAY=localhost:10", hint: true},
		{name: "another display", variables: "XDG_SESSION_ID=2 XDG_SESSION_TYPE=x11 DISPLAY=:99", hint: true},
		{name: "KDE", variables: "XDG_SESSION_ID=2", activeSaver: "org.freedesktop.ScreenSaver", want: true},
		{name: "GNOME, blanked", variables: "XDG_SESSION_ID=2", activeSaver: gnomeSaver, shell: true},
		{name: "GNOME, no hint", activeSaver: gnomeSaver, shell: true, want: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			bus := bustest.Start(t)
			serveLogind(t, bus, c.hint)
			if c.shell {
				bus.Own("org.gnome.Shell")
			}
			for _, name := range savers[:2] {
				active := func() (bool, *dbus.Error) { return name == c.activeSaver, nil }
				path := dbus.ObjectPath("/" + strings.ReplaceAll(name, ".", "/"))
				if err := bus.Own(name).ExportMethodTable(map[string]any{"GetActive": active}, path, name); err != nil {
					t.Fatal(err)
				}
			}
			environ := append(strings.Fields(c.variables), "DBUS_SESSION_BUS_ADDRESS="+bus.Address, "DBUS_SYSTEM_BUS_ADDRESS="+bus.Address)
			if got := Locked(t.Context(), environ); got != c.want {
				t.Errorf("locked = %v", got)
			}
		})
	}
}

func TestLockedWhenASourceHangs(t *testing.T) {
	for _, c := range []struct {
		name, hangs  string
		active, want bool
	}{
		{"logind, locked", logind, true, true},
		{"logind, in use", logind, false, false},
		{"the saver", gnomeSaver, false, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			bus := bustest.Start(t)
			answer := func(name string) (bool, *dbus.Error) {
				if name == c.hangs {
					<-t.Context().Done()
				}
				return c.active, nil
			}
			session := map[string]any{"GetSession": func(string) (bool, *dbus.Error) { return answer(logind) }}
			saver := map[string]any{"GetActive": func() (bool, *dbus.Error) { return answer(gnomeSaver) }}
			if err := errors.Join(
				bus.Own(logind).ExportMethodTable(session, "/org/freedesktop/login1", logind+".Manager"),
				bus.Own(gnomeSaver, savers[0]).ExportMethodTable(saver, "/org/gnome/ScreenSaver", gnomeSaver),
			); err != nil {
				t.Fatal(err)
			}
			environ := []string{"XDG_SESSION_ID=2", "DBUS_SESSION_BUS_ADDRESS=" + bus.Address, "DBUS_SYSTEM_BUS_ADDRESS=" + bus.Address}
			if got := Locked(t.Context(), environ); got != c.want {
				t.Errorf("locked = %v", got)
			}
		})
	}
}

func TestNoServiceIsStarted(t *testing.T) {
	bus := bustest.Start(t)
	mark := filepath.Join(bus.Dir, "started")
	for _, name := range append([]string{logind, "org.freedesktop.systemd1"}, savers...) {
		service := "[D-BUS Service]\nName=" + name + "\nExec=/bin/sh -c 'touch " + mark + "; exit 1'\n"
		if err := os.WriteFile(filepath.Join(bus.Dir, name+".service"), []byte(service), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	conn := bus.Own()
	if err := conn.BusObject().Call("org.freedesktop.DBus.ReloadConfig", 0).Err; err != nil {
		t.Fatal(err)
	}
	environ := []string{"XDG_RUNTIME_DIR=" + bus.Dir, "DBUS_SYSTEM_BUS_ADDRESS=" + bus.Address, "XDG_SESSION_ID=2", "XDG_SESSION_TYPE=x11"}
	Locked(t.Context(), Complete(t.Context(), environ))
	if _, err := os.Stat(mark); err == nil {
		t.Fatal("a service was started")
	}
	conn.Object(gnomeSaver, "/").Call(gnomeSaver+".GetActive", 0)
	if _, err := os.Stat(mark); err != nil {
		t.Errorf("a plain call starts none either: %v", err)
	}
}

func BenchmarkLocked(b *testing.B) {
	bus := bustest.Start(b)
	environ := []string{"XDG_RUNTIME_DIR=" + bus.Dir, "DBUS_SYSTEM_BUS_ADDRESS=" + bus.Address, "XDG_SESSION_ID=2"}
	for b.Loop() {
		Locked(b.Context(), environ)
	}
}
