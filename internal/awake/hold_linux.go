package awake

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"syscall"
	"time"

	"github.com/godbus/dbus/v5"
)

// take asks logind for an inhibitor, which lasts for as long as its descriptor is open.
func take(ctx context.Context) (hold, error) {
	const patience = 5 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	bus, err := dbus.Connect(cmp.Or(os.Getenv("DBUS_SYSTEM_BUS_ADDRESS"), "unix:path=/var/run/dbus/system_bus_socket"), dbus.WithContext(ctx))
	if err != nil {
		return hold{}, fmt.Errorf("logind cannot be reached: %w", err)
	}
	defer bus.Close()
	var fd dbus.UnixFD
	inhibit := func(what string) error {
		return bus.Object("org.freedesktop.login1", "/org/freedesktop/login1").
			CallWithContext(ctx, "org.freedesktop.login1.Manager.Inhibit", 0, what, "oa", "Telegram or unattended work is on", "block").Store(&fd)
	}
	var caveat string
	if err := inhibit("sleep"); err != nil {
		// By default polkit grants only this one to a user who is not logged in at the machine.
		if inhibit("idle") != nil {
			return hold{}, fmt.Errorf("logind does not hold off sleep: %w", err)
		}
		caveat = "logind holds off only its own idle action, so a desktop or login screen may still suspend: " + err.Error()
	}
	// A program that outlives the daemon must not inherit it.
	syscall.CloseOnExec(int(fd))
	return hold{release: func() { _ = syscall.Close(int(fd)) }, caveat: caveat}, nil
}
