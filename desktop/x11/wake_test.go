//go:build linux

package x11

import (
	"errors"
	"image"
	"image/color"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jezek/xgb/screensaver"
	"github.com/jezek/xgb/xproto"

	"github.com/oa/oa/desktop/desktoptest"
	"github.com/oa/oa/desktop/screen"
)

func (r *rig) locked() bool { return errors.Is(r.Wake(r.ctx), screen.ErrLocked) }

var lockers = [][]string{{"i3lock", "--nofork"}, {"xsecurelock"}}

func (r *rig) lock(locker []string) *desktoptest.Program {
	r.t.Helper()
	lock := r.desk.MustRun(r.t, locker[0], locker[1:]...)
	r.eventually("it is locked", func() bool {
		select {
		case <-lock.Done():
			r.t.Skipf("%s cannot lock for this user: %s", locker[0], lock.Errors())
		default:
		}
		return r.locked()
	})
	return lock
}

func TestDesktopWakesABlankedScreen(t *testing.T) {
	r := newRig(t, desktoptest.Options{NoWindowManager: true}, "xset")
	white := color.RGBA{255, 255, 255, 255}
	r.overlay(probeFrame, white)
	r.sh("xset s noblank s activate")
	if saver, err := screensaver.QueryInfo(r.conn, xproto.Drawable(r.root)).Reply(); err != nil || saver.State != screensaver.StateOn {
		t.Fatalf("the saver is %+v, %v", saver, err)
	}
	r.ok(r.Wake(r.ctx))
	if picture, err := r.Capture(r.ctx, screen.Monitor{}, probeFrame); err != nil || picture.RGBAAt(5, 5) != white {
		t.Errorf("the screen is still blank: %v", err)
	}
}

func TestDesktopLockedGetsNothing(t *testing.T) {
	for _, locker := range lockers {
		t.Run(locker[0], func(t *testing.T) {
			r := newRig(t, desktoptest.Options{}, locker[0])
			p := r.probe("gtk", "editor")
			lock := r.lock(locker)
			_, captureErr := r.Capture(r.ctx, screen.Monitor{}, probeFrame)
			for i, err := range []error{captureErr, r.Type(r.ctx, "guess\n"), r.Click(r.ctx, pt(5, 5), screen.Left, 1), r.Focus(r.ctx, p.ID)} {
				if !errors.Is(err, screen.ErrLocked) {
					t.Errorf("call %d gives %v", i, err)
				}
			}
			lock.Kill()
			r.eventually("it is unlocked", func() bool { return !r.locked() })
		})
	}
}

func TestDesktopXScreenSaverThatOnlyBlanksIsWoken(t *testing.T) {
	r := newRig(t, desktoptest.Options{}, "xscreensaver", "xscreensaver-command")
	r.ok(os.WriteFile(filepath.Join(r.desk.Home, ".xscreensaver"), []byte("mode: blank\nfade: False\nunfade: False\nlock: False\n"), 0o600))
	saver := r.desk.MustRun(t, "xscreensaver", "--no-splash")
	r.eventually("it blanks", func() bool {
		select {
		case <-saver.Done():
			t.Skipf("xscreensaver does not run for this user: %s", saver.Errors())
		default:
		}
		out, _ := r.desk.Output("xscreensaver-command", "--activate")
		return strings.Contains(out, "blank")
	})
	r.eventually("it covers the screen", func() bool { return r.refuseLocked() != nil })
	r.ok(r.Wake(r.ctx))
	r.ok(r.refuseLocked())
}

func TestDesktopMenuOverAFullScreenIsNoLock(t *testing.T) {
	r := newRig(t, desktoptest.Options{})
	p := r.probe("gtk", "editor")
	r.press("f8")
	r.window("full-screen", func(w screen.Window) bool { return w.Bounds.Dy() == 800 })
	r.overlay(image.Rect(0, 0, 1280, 800), color.RGBA{})
	p.text()
	for range 5 {
		r.ok(r.Wake(r.ctx))
	}
	r.press("f12")
	if line, err := p.Line(r.ctx); line != `text ""` {
		t.Errorf("the look for a lock made the program say %q, %v", line, err)
	}
	r.press("f9")
	r.window("a menu", func(w screen.Window) bool { return w.Popup && w.PID == p.PID })
	r.ok(r.Wake(r.ctx))
}
