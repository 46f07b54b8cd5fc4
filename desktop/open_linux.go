package desktop

import (
	"context"
	"fmt"
	"slices"

	"github.com/oa/oa/desktop/screen"
	"github.com/oa/oa/desktop/wayland"
	"github.com/oa/oa/desktop/x11"
	"github.com/oa/oa/internal/envlist"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/proc"
	"github.com/oa/oa/internal/trusted"
)

const hasTree = true

// openDisplay never falls back from Wayland to the DISPLAY beside it, which shows only old programs and captures black.
func openDisplay(ctx context.Context, c *feature.Caller, environ []string, children *proc.Manager) (screen.Display, error) {
	getenv, chosen := envlist.Getter(environ), backend.Get(c.Settings)
	switch {
	case chosen == "wayland", chosen == "auto" && (getenv("WAYLAND_DISPLAY") != "" || getenv("XDG_SESSION_TYPE") == "wayland"):
		// It may run wl-copy, outside the sandbox.
		return wayland.Open(ctx, append(slices.Clip(environ), "PATH="+trusted.Path(c)), c.Home.Dir)
	case getenv("DISPLAY") == "":
		return nil, fmt.Errorf("%w: neither DISPLAY nor WAYLAND_DISPLAY is set; run oa in a terminal of your desktop, or set one, as in DISPLAY=:0", errNoDisplay)
	}
	display, err := x11.Open(ctx, environ, children)
	if err != nil {
		return nil, err
	}
	return display, nil
}
