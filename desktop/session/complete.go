package session

import (
	"context"
	"slices"

	"github.com/oa/oa/internal/envlist"
)

// displayVariables are what a desktop publishes about itself.
var displayVariables = []string{
	"DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "SWAYSOCK", "HYPRLAND_INSTANCE_SIGNATURE",
	"XDG_CURRENT_DESKTOP", "XDG_SESSION_TYPE", "XDG_SESSION_ID", "XDG_RUNTIME_DIR", "AT_SPI_BUS_ADDRESS",
}

func namesDisplay(environ []string) bool {
	return envlist.Get(environ, "DISPLAY") != "" || envlist.Get(environ, "WAYLAND_DISPLAY") != ""
}

// Complete gives a client that names no display, as over ssh or in a service, the one that the desktop has published
// to the user's systemd manager. In every other case it returns environ as it is.
func Complete(ctx context.Context, environ []string) []string {
	if namesDisplay(environ) {
		return environ
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	bus, err := Bus(ctx, environ)
	if err != nil {
		return environ
	}
	defer bus.Close()
	manager := bus.Object("org.freedesktop.systemd1", "/org/freedesktop/systemd1")
	published, err := Property[[]string](ctx, manager, "org.freedesktop.systemd1.Manager", "Environment")
	if err != nil || !namesDisplay(published) {
		return environ
	}
	// The desktop's values come last, and so replace those that describe the ssh login.
	completed := slices.Clone(environ)
	for _, name := range displayVariables {
		if value := envlist.Get(published, name); value != "" {
			completed = append(completed, name+"="+value)
		}
	}
	return completed
}
