//go:build linux

package e2e

import (
	"image"
	"testing"

	"github.com/oa/oa/desktop"
	"github.com/oa/oa/desktop/desktoptest"
	"github.com/oa/oa/desktop/specimen"
	"github.com/oa/oa/desktop/wayland/swaytest"
)

func TestF17F18DesktopUnderSwayOnAScaledMonitorLeftOfTheOrigin(t *testing.T) {
	for name, config := range map[string]string{"tiled": "", "floating": `for_window [app_id=".*"] floating enable`} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			desktoptest.Check(t, desktoptest.MissingModules("gi"))
			sway := swaytest.Start(t, swaytest.Options{Config: config, Outputs: []swaytest.Output{
				{Pixels: image.Pt(1920, 1200), Scale: 1.5, Position: image.Pt(-1280, -100)}, {},
			}})
			sway.StartAccessibility()
			sway.Msg("focus", "output", "HEADLESS-1")
			// As on real Wayland desktops, DISPLAY is set too.
			w.join(append(sway.Environ(), "DISPLAY=:none"))
			script, err := specimen.Script(specimen.GTK, w.root)
			w.must(err)
			gtk := sway.Run(desktoptest.Python, script)
			w.does("desktop_wait", `{"target":"Cancel","timeout":60}`)

			if shot := decode[struct{ Data desktop.Pictured }](w, w.oa("tool", "--json", "screenshot")).Data; shot.X != -1280 || shot.Scale != 1.5 {
				t.Errorf("%+v", shot)
			}
			if at := w.click("the second Delete button").Data; at.X == nil || *at.X >= 0 {
				t.Errorf("clicked at %+v", at)
			}
			gtk.Await("hit Delete Toner")
			w.holds(w.does("desktop_type", `{"target":"Email","text":%q}`, accented).Output, `it holds "`+accented)
			w.click("Reports")
			w.click("Balance")
			gtk.Await("hit Balance")
			w.does("desktop_type", `{"target":"Currency","text":"Pound"}`)
			gtk.Await("chose Pound")
		})
	}
}
