package session

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/godbus/dbus/v5"

	"github.com/oa/oa/internal/envlist"
)

const (
	systemBus  = "unix:path=/var/run/dbus/system_bus_socket"
	logind     = "org.freedesktop.login1"
	gnomeSaver = "org.gnome.ScreenSaver"
)

// savers each serve an interface of their own name, at the path that it spells.
var savers = []string{"org.freedesktop.ScreenSaver", gnomeSaver, "org.cinnamon.ScreenSaver", "org.mate.ScreenSaver", "org.xfce.ScreenSaver"}

// Locked reports whether logind or a screen saver says that the session of environ is locked. It starts no service.
// A saver that covers the screen counts as a lock unless something says that it is none: keys must never reach a password prompt.
// So does one that runs and does not answer. Each source has its own time, lest one that hangs silence the others.
// Lockers that tell nobody, such as i3lock and swaylock, are left to the back ends.
func Locked(ctx context.Context, environ []string) bool {
	hint, hinted := lockedHint(ctx, environ)
	if hint {
		return true
	}
	bus, err := Bus(ctx, environ)
	if err != nil {
		return false
	}
	defer bus.Close()
	running, err := ask[[]string](ctx, bus.BusObject(), "org.freedesktop.DBus.ListNames")
	if err != nil {
		return false
	}
	// GNOME Shell's saver is active on a blanked screen too, but the shell keeps the hint true.
	onlyBlank := hinted && slices.Contains(running, "org.gnome.Shell")
	return slices.ContainsFunc(savers, func(name string) bool {
		if !slices.Contains(running, name) || name == gnomeSaver && onlyBlank {
			return false
		}
		saver := bus.Object(name, dbus.ObjectPath("/"+strings.ReplaceAll(name, ".", "/")))
		// Any other error is an answer: some hold the name only to let programs inhibit idling.
		active, err := ask[bool](ctx, saver, name+".GetActive")
		return active || errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil
	})
}

func ask[T any](ctx context.Context, object dbus.BusObject, method string) (answer T, err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	err = object.CallWithContext(ctx, method, dbus.FlagNoAutoStart).Store(&answer)
	return answer, err
}

func graphical(sessionType string) bool { return sessionType == "x11" || sessionType == "wayland" }

// lockedHint asks logind about the graphical session that environ names.
func lockedHint(ctx context.Context, environ []string) (locked, known bool) {
	getenv := envlist.Getter(environ)
	id, onDesktop := getenv("XDG_SESSION_ID"), graphical(getenv("XDG_SESSION_TYPE"))
	if id == "" && !onDesktop {
		return false, false
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	bus, err := Dial(ctx, cmp.Or(getenv("DBUS_SYSTEM_BUS_ADDRESS"), systemBus))
	if err != nil {
		return false, false
	}
	defer bus.Close()
	var path dbus.ObjectPath
	if id != "" && bus.Object(logind, "/org/freedesktop/login1").
		CallWithContext(ctx, logind+".Manager.GetSession", dbus.FlagNoAutoStart, id).Store(&path) == nil {
		locked, known = hintOf(ctx, bus.Object(logind, path), getenv("DISPLAY"))
	}
	if known || !onDesktop {
		return locked, known
	}
	// A program that the user's manager started, as GNOME's terminal is, belongs to no session.
	primary, err := Property[struct {
		ID   string
		Path dbus.ObjectPath
	}](ctx, bus.Object(logind, "/org/freedesktop/login1/user/self"), logind+".User", "Display")
	if err != nil || primary.ID == "" {
		return false, false
	}
	return hintOf(ctx, bus.Object(logind, primary.Path), getenv("DISPLAY"))
}

// hintOf knows nothing of a session that is not graphical, or that shows another X display.
func hintOf(ctx context.Context, session dbus.BusObject, display string) (locked, known bool) {
	const iface = logind + ".Session"
	if kind, err := Property[string](ctx, session, iface, "Type"); err != nil || !graphical(kind) {
		return false, false
	}
	if its, _ := Property[string](ctx, session, iface, "Display"); its != "" && display != "" && !strings.HasPrefix(display+".", its+".") {
		return false, false
	}
	locked, err := Property[bool](ctx, session, iface, "LockedHint")
	return locked, err == nil
}
