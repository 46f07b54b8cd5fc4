//go:build linux

package x11

import (
	"fmt"
	"image"
	"image/color"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/jezek/xgb/shape"
	"github.com/jezek/xgb/xproto"

	"github.com/oa/oa/desktop/desktoptest"
	"github.com/oa/oa/desktop/screen"
)

func (r *rig) expectTitles(want ...string) {
	r.t.Helper()
	r.eventually(fmt.Sprint("the windows are ", want), func() bool {
		return slices.Equal(each(r.list(), func(w screen.Window) string { return w.Title }), want)
	})
}

func TestDesktopArrangesWindows(t *testing.T) {
	for _, manager := range []string{"openbox", "twm", "none"} {
		t.Run(manager, func(t *testing.T) {
			r := newRig(t, desktoptest.Options{NoWindowManager: manager != "openbox"})
			if manager == "twm" {
				r.startTWM()
			}
			first, second := r.probe("gtk", "première 日"), r.probe("tk", "second")
			r.expectTitles("second", "première 日")
			if first.App != "gtk.py" || first.PID != first.Pid() || second.App != "tk" || second.PID != second.Pid() {
				t.Errorf("they are %+v and %+v", first.Window, second.Window)
			}
			r.ok(r.Focus(r.ctx, first.ID))
			r.expectTitles("première 日", "second")
			if list := r.list(); !list[0].Focused || list[1].Focused {
				t.Errorf("the focus is wrong in %+v", list)
			}
			r.ok(r.Place(r.ctx, first.ID, probeFrame))
			first.Window = r.window("placed", func(w screen.Window) bool {
				// twm leaves its border out of the position.
				return w.Frame == probeFrame || manager == "twm" && w.Frame == probeFrame.Sub(image.Pt(2, 2))
			})
			if framed := first.Bounds != first.Frame; !first.Bounds.In(first.Frame) || framed != (manager != "none") {
				t.Errorf("%v has the frame %v", first.Bounds, first.Frame)
			}
			first.types("here")
			r.ok(r.Dismiss(r.ctx, first.ID))
			r.ok(first.Wait())
			r.expectTitles("second")
			if r.Focus(r.ctx, first.ID) == nil {
				t.Error("a closed window took the focus")
			}
		})
	}
}

// startTWM starts a window manager that is older than EWMH.
func (r *rig) startTWM() {
	r.t.Helper()
	const config = "RandomPlacement\nNoIconManagers\nNoGrabServer\nNoTitleFocus\n" +
		`TitleFont "fixed"` + "\n" + `MenuFont "fixed"` + "\n" + `IconFont "fixed"` + "\n" + `ResizeFont "fixed"` + "\n" + `IconManagerFont "fixed"` + "\n"
	r.ok(os.WriteFile(filepath.Join(r.desk.Home, ".twmrc"), []byte(config), 0o600))
	cmd := r.desk.Command("twm")
	cmd.Env = append(cmd.Env, "LANG=C")
	_, err := r.desk.RunCommand(cmd)
	r.ok(err)
	r.eventually("twm manages", func() bool {
		root, err := xproto.GetWindowAttributes(r.conn, r.root).Reply()
		return err == nil && root.AllEventMasks&xproto.EventMaskSubstructureRedirect != 0
	})
}

func TestDesktopHiddenWindowsComeBack(t *testing.T) {
	r := newRig(t, desktoptest.Options{}, "xdotool")
	p := r.probe("gtk", "editor")
	for _, hide := range []string{"windowminimize " + p.ID, "set_desktop_for_window " + p.ID + " 2"} {
		r.sh("xdotool " + hide)
		r.window("hidden", func(w screen.Window) bool { return w.ID == p.ID && w.Hidden && !w.Focused })
		r.ok(r.Focus(r.ctx, p.ID))
		if w := r.titled("editor"); !w.Focused {
			t.Errorf("after %s it is %+v", hide, w)
		}
	}
	for _, enlarge := range []string{"f5", "f8"} {
		r.press(enlarge)
		r.window("large", func(w screen.Window) bool { return w.Bounds.Dx() == 1280 })
		r.ok(r.Wake(r.ctx))
		r.place(p, probeFrame)
	}
}

func TestDesktopTellsKindsOfWindows(t *testing.T) {
	r := newRig(t, desktoptest.Options{})
	p := r.probe("gtk", "tip")
	r.ok(r.Move(r.ctx, screen.Centre(p.Bounds)))
	r.ok(r.Move(r.ctx, screen.Centre(p.Bounds.Add(image.Pt(3, 3)))))
	r.window("a tooltip", func(w screen.Window) bool { return w.Tooltip && w.Popup })

	r.press("f9")
	menu := r.window("a menu", func(w screen.Window) bool { return w.Popup && !w.Tooltip })
	if r.list()[0].ID != menu.ID || menu.App != "gtk.py" || menu.PID != p.PID {
		t.Errorf("the windows are %+v", r.list())
	}
	r.ok(r.Wake(r.ctx))
	r.ok(r.Click(r.ctx, screen.Centre(menu.Bounds), screen.Left, 1))
	p.MustAwait(t, "chosen")

	r.press("f7")
	if dialog := r.titled("question"); !dialog.Modal || dialog.Parent != p.ID {
		t.Errorf("the dialog is %+v", dialog)
	}
	r.ok(r.Focus(r.ctx, p.ID))

	r.launch("gtk", "dock")
	if dock := r.titled("dock"); !dock.Panel || dock.Popup {
		t.Errorf("the dock is %+v", dock)
	}
	glass := r.overlay(image.Rect(0, 0, 1280, 800), color.RGBA{})
	if top := r.list()[0]; top.ID != windowID(glass) || !top.Popup {
		t.Errorf("the topmost is %+v", top)
	}
	r.ok(shape.RectanglesChecked(r.conn, shape.SoSet, shape.SkInput, 0, glass, 0, 0, nil).Check())
	r.expectTitles("dock", "question", "tip")
}

func TestDesktopUnderACompositor(t *testing.T) {
	r := newRig(t, desktoptest.Options{}, "picom")
	r.desk.MustRun(t, "picom", "--backend", "xrender", "--config", "/dev/null")
	selection, err := xproto.InternAtom(r.conn, false, 13, "_NET_WM_CM_S0").Reply()
	r.ok(err)
	r.eventually("picom composites", func() bool {
		holder, err := xproto.GetSelectionOwner(r.conn, selection.Atom).Reply()
		return err == nil && holder.Owner != 0
	})
	p := r.probe("gtk", "shadowed")
	r.expectTitles("shadowed")
	r.eventually("the window is drawn", func() bool {
		picture, err := r.Capture(r.ctx, screen.Monitor{}, p.Frame)
		return err == nil && picture.RGBAAt(200, 200) == color.RGBA{255, 255, 255, 255}
	})
	// openbox does not offer shadows, so GTK draws none.
	shadow := screen.Margins{Left: 10, Right: 20, Top: 5, Bottom: 30}
	r.put(xid(p.ID), r.atoms.shadowExtents, xproto.AtomCardinal, 32, u32[uint32](10, 20, 5, 30))
	r.place(p, probeFrame)
	if p.Shadow != shadow || p.Bounds != image.Rect(90, 95, 720, 530) {
		t.Errorf("it is %+v", p.Window)
	}
}

func BenchmarkDesktopTenWindows(b *testing.B) {
	r := newRig(b, desktoptest.Options{})
	for range 10 {
		r.desk.MustRun(b, "xterm")
	}
	r.eventually("all are open", func() bool { return len(r.list()) == 10 })
	for b.Loop() {
		r.list()
	}
}
