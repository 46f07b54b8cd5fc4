//go:build linux

package wayland

import (
	"context"
	_ "embed"
	"errors"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"

	"github.com/oa/oa/desktop/screen"
	"github.com/oa/oa/desktop/wayland/swaytest"
)

//go:embed testdata/allow.py
var allowScript string

const (
	portalProgram = "/usr/libexec/xdg-desktop-portal"
	portalName    = "org.freedesktop.portal.Desktop"
)

// needOtherDesktops keeps these tests out of an ordinary run: whole desktops take long to start, and their dialogs vary by version.
func needOtherDesktops(t *testing.T, programs ...string) {
	t.Helper()
	if os.Getenv("OA_TEST_DESKTOPS") == "" {
		t.Skip("set OA_TEST_DESKTOPS=1 to start " + programs[0])
	}
	swaytest.Need(t, programs...)
	needGTK(t)
}

// startPortal runs the real one with a back end, and with screenshots allowed as oa's message tells the owner to.
func startPortal(t *testing.T, s *swaytest.Session, backEnd string) {
	t.Helper()
	const store = "org.freedesktop.impl.portal.PermissionStore"
	s.Serve(store, "/usr/libexec/xdg-permission-store")
	check(t, s.Bus.Own().Object(store, "/org/freedesktop/impl/portal/PermissionStore").
		Call(store+".SetPermission", 0, "screenshot", true, "screenshot", "", []string{"yes"}).Err)
	s.Serve("org.freedesktop.impl.portal.desktop."+backEnd, portalProgram+"-"+backEnd)
	s.Serve(portalName, portalProgram)
}

func TestF18DesktopOfGNOME(t *testing.T) {
	needOtherDesktops(t, "gnome-shell", "pipewire", "wl-copy", portalProgram+"-gnome")
	s := swaytest.NewSession(t)
	s.Setenv("XDG_CURRENT_DESKTOP=GNOME", "GSK_RENDERER=cairo")
	s.Run("pipewire")
	s.StartAccessibility()
	s.Serve("org.gnome.Shell.Screenshot", "gnome-shell", "--headless", "--wayland", "--no-x11", "--virtual-monitor", "1024x768")
	s.Setenv("WAYLAND_DISPLAY=wayland-0")
	startPortal(t, s, "gnome")
	d, ctx := open(t, s.Environ()), t.Context()
	check(t, d.Wake(ctx))
	if _, err := d.Windows(ctx); !errors.Is(err, errors.ErrUnsupported) {
		t.Error(err)
	}
	allow := func(d *display) {
		owner := s.Run(python, "-c", allowScript)
		swaytest.Until(t, "remote control", func() bool { _, err := d.control(ctx); return err == nil })
		owner.Await("allowed")
	}
	allow(d)
	press(t, d, "shift")
	check(t, d.Move(ctx, screen.Point{X: 1000, Y: 700}))
	check(t, s.Bus.Own().Object("org.gnome.Shell", "/org/gnome/Shell").SetProperty("org.gnome.Shell.OverviewActive", dbus.MakeVariant(false)))
	p := &probe{Program: s.Run(python, "-c", probeScript, "one"), t: t, d: d}
	p.Await("focused")
	swaytest.Until(t, "the red patch", func() bool {
		found, _ := p.findPatch(image.Rect(0, 0, 1024, 768))
		before := p.origin
		p.origin = found.Min.Sub(patch.Min)
		return found.Size() == patch.Size() && p.origin == before
	})

	var moved atomic.Bool
	watching, stop := context.WithCancel(ctx)
	defer stop()
	check(t, d.Watch(watching, stopChord, func(error) { moved.Store(true) }))
	p.testPointer()
	check(t, d.Type(ctx, "Plain ASCII, {typed}!"))
	wantText(t, d, p.Program, "Plain ASCII, {typed}!")
	if strings.Contains(p.Output(), "pasting") {
		t.Error("what the layout has was pasted")
	}
	check(t, d.Copy(ctx, "earlier"))
	check(t, d.Type(ctx, "\n"+sentence))
	wantText(t, d, p.Program, "Plain ASCII, {typed}!\n"+sentence)
	if text, err := d.Pasted(ctx); text != "earlier" || err != nil {
		t.Errorf("the clipboard holds %q, %v", text, err)
	}
	time.Sleep(2 * stroke)
	if moved.Load() {
		t.Error("oa took its own input for the owner's")
	}

	// Another client is the owner's hand, and then an oa that dies with the button down.
	other := open(t, s.Environ())
	allow(other)
	time.Sleep(time.Second)
	done := make(chan error)
	path := []screen.Point{p.at(100, 200), p.at(300, 250)}
	go func() { done <- other.Drag(ctx, slices.Repeat(path, 5000), screen.Left) }()
	p.Await("press 1 100 200")
	swaytest.Until(t, "the mouse", moved.Load)
	services, err := other.dbus(ctx)
	check(t, err)
	check(t, services.bus.Close())
	p.Await("release 1")
	if err := <-done; err == nil {
		t.Error("input without a session was reported as done")
	}
	if left, _ := filepath.Glob(filepath.Join(s.Home, "*.png")); left != nil {
		t.Errorf("screenshots were left behind: %q", left)
	}
}

func TestDesktopWindowsOfKWin(t *testing.T) {
	needOtherDesktops(t, "kwin_wayland")
	s := swaytest.NewSession(t)
	s.Setenv("XDG_CURRENT_DESKTOP=KDE", "KWIN_COMPOSE=Q", "NO_AT_BRIDGE=1")
	if err := s.Command("kwin_wayland", "--version").Run(); errors.Is(err, os.ErrPermission) {
		t.Skipf("KWin may not run here: %v", err)
	}
	s.Serve(kwinName, "kwin_wayland", "--virtual", "--no-lockscreen", "--width", "1024", "--height", "768", "--socket", "wayland-0")
	s.Setenv("WAYLAND_DISPLAY=wayland-0")
	d, ctx := open(t, s.Environ()), t.Context()
	check(t, d.Wake(ctx))
	one := s.Run(python, "-c", probeScript, "one")
	w := awaitWindow(t, d, "one", focused)
	if w.PID != one.PID || w.App != "probe" || w.Bounds.Size() != image.Pt(400, 300) || !w.Bounds.In(w.Frame) {
		t.Errorf("%+v", w)
	}
	s.Run(python, "-c", probeScript, "two")
	awaitWindow(t, d, "two", focused)
	for _, title := range []string{"one", "two"} {
		check(t, d.Focus(ctx, awaitWindow(t, d, title, func(screen.Window) bool { return true }).ID))
		if all, err := d.Windows(ctx); err != nil || all[0].Title != title || !all[0].Focused {
			t.Errorf("%+v, %v", all, err)
		}
	}
	frame := image.Rect(30, 40, 630, 540)
	check(t, d.Place(ctx, w.ID, frame))
	awaitWindow(t, d, "one", func(w screen.Window) bool { return w.Frame == frame })
	check(t, d.Dismiss(ctx, w.ID))
	one.Await("closed")
	if err := d.Focus(ctx, `"); workspace.quit("`); !errors.Is(err, errNoWindow) {
		t.Error(err)
	}
	check(t, d.Copy(ctx, "über"))
	if text, err := d.Pasted(ctx); text != "über" || err != nil {
		t.Errorf("the clipboard holds %q, %v", text, err)
	}
	check(t, d.Watch(ctx, stopChord, func(error) {}))
}

func TestDesktopThroughThePortalOfWlroots(t *testing.T) {
	needOtherDesktops(t, portalProgram+"-wlr", "pipewire", "grim")
	s, d, p := startSway(t, swaytest.Options{Outputs: []swaytest.Output{{Scale: 2}, {Position: image.Pt(-1280, -100)}}})
	s.Run("pipewire")
	swaytest.Until(t, "PipeWire", func() bool { _, err := os.Stat(s.Bus.Dir + "/pipewire-0"); return err == nil })
	startPortal(t, s.Session, "wlr")
	layout, err := d.Monitors(t.Context())
	check(t, err)
	picture, err := d.captureByPortal(t.Context(), layout, patch.Add(p.origin).Inset(-4))
	check(t, err)
	if picture.Rect.Dx() != 56 || picture.RGBAAt(10, 10) != red || picture.RGBAAt(5, 5) != blue {
		t.Errorf("the patch is not in the middle of %v", picture.Rect)
	}
	_, err = d.control(t.Context())
	mustFail(t, err, "install xdg-desktop-portal")
}
