package macos

import (
	"context"
	"slices"

	"github.com/oa/oa/desktop/screen"
)

const allWindows, onScreenOnly = 0, 1

func (d *display) Windows(ctx context.Context) ([]screen.Window, error) {
	if err := visible(ctx); err != nil {
		return nil, err
	}
	layout, err := d.Monitors(ctx)
	if err != nil {
		return nil, err
	}
	front, err := aside(ctx, func() (focus, error) { return inFront(), nil })
	if err != nil {
		return nil, err
	}
	// Only the first list is in the order of stacking.
	shown := surfaces(onScreenOnly)
	rest := slices.DeleteFunc(surfaces(allWindows), func(s surface) bool {
		return s.onScreen || slices.ContainsFunc(shown, func(other surface) bool { return other.number == s.number })
	})
	return windowsOf(append(shown, rest...), layout, front), nil
}

func surfaces(which uint32) (all []surface) {
	list := cg.windowList(which, 0)
	defer list.release()
	for _, entry := range list.items() {
		bounds := entry.field("kCGWindowBounds")
		all = append(all, surface{
			number:   uint32(entry.field("kCGWindowNumber").number()),
			pid:      int(entry.field("kCGWindowOwnerPID").number()),
			layer:    int(entry.field("kCGWindowLayer").number()),
			owner:    entry.field("kCGWindowOwnerName").text(),
			title:    entry.field("kCGWindowName").text(),
			alpha:    entry.field("kCGWindowAlpha").number(),
			onScreen: entry.field("kCGWindowIsOnscreen").truth(),
			bounds:   rect{bounds.field("X").number(), bounds.field("Y").number(), bounds.field("Width").number(), bounds.field("Height").number()}.whole(),
		})
	}
	return all
}

// inFront does not ask NSWorkspace, which learns of a change only through the main run loop.
func inFront() focus {
	system := systemElement()
	defer system.release()
	app := system.attribute("AXFocusedApplication")
	defer app.release()
	var pid int32
	if app == 0 || ax.pid(app, &pid) != 0 {
		return focus{}
	}
	window := app.attribute("AXFocusedWindow")
	defer window.release()
	return focus{int(pid), window.windowNumber()}
}
