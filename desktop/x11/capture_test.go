//go:build linux

package x11

import (
	"fmt"
	"image"
	"image/color"
	"slices"
	"testing"

	"github.com/jezek/xgb/xproto"

	"github.com/oa/oa/desktop/desktoptest"
	"github.com/oa/oa/desktop/screen"
)

// overlay shows an unmanaged window of one colour.
func (r *rig) overlay(area image.Rectangle, c color.RGBA) xproto.Window {
	r.t.Helper()
	ink, err := xproto.AllocColor(r.conn, r.setup.Roots[0].DefaultColormap, uint16(c.R)*257, uint16(c.G)*257, uint16(c.B)*257).Reply()
	r.ok(err)
	w, err := xproto.NewWindowId(r.conn)
	r.ok(err)
	xproto.CreateWindow(r.conn, 0, w, r.root, int16(area.Min.X), int16(area.Min.Y), uint16(area.Dx()), uint16(area.Dy()), 0,
		xproto.WindowClassInputOutput, 0, xproto.CwBackPixel|xproto.CwOverrideRedirect, []uint32{ink.Pixel, 1})
	r.ok(xproto.MapWindowChecked(r.conn, w).Check())
	return w
}

func TestDesktopCapturesEveryDepth(t *testing.T) {
	for _, o := range []desktoptest.Options{{Depth: 24}, {Depth: 30}, {Depth: 16}, {Depth: 15}, {ServerArgs: []string{"-extension", extShared}}} {
		t.Run(fmt.Sprint(o.Depth, o.ServerArgs), func(t *testing.T) {
			o.NoWindowManager = true
			r := newRig(t, o)
			patch, orange := image.Rect(110, 55, 133, 70), color.RGBA{255, 132, 33, 255}
			r.overlay(patch, orange)
			r.ok(r.Move(r.ctx, screen.Centre(patch)))
			for _, area := range []image.Rectangle{image.Rect(100, 50, 133, 81), image.Rect(0, 0, 1280, 800), image.Rect(110, 55, 111, 56)} {
				picture, err := r.Capture(r.ctx, screen.Monitor{}, area)
				r.ok(err)
				if picture.Rect != area.Sub(area.Min) {
					t.Fatalf("%v gives %v", area, picture.Rect)
				}
				for i := range area.Dx() * area.Dy() {
					at, want := image.Pt(i%area.Dx(), i/area.Dx()), color.RGBA{A: 255}
					if at.Add(area.Min).In(patch) {
						want = orange
					}
					if got := picture.RGBAAt(at.X, at.Y); got.R != want.R || got.A != 255 || got.G-want.G+2 > 4 || got.B != want.B {
						t.Fatalf("%v of %v is %v, not %v", at, area, got, want)
					}
				}
			}
			r.ok(r.camera.turn.take(r.ctx))
			if r.camera.unshared {
				t.Error("the server did not take the shared memory")
			}
			r.camera.turn.yield()
			if _, err := r.Capture(r.ctx, screen.Monitor{}, image.Rect(1200, 0, 1300, 10)); err == nil {
				t.Error("it captured beyond the screen")
			}
		})
	}
}

func TestDesktopMonitors(t *testing.T) {
	check := func(r *rig, want ...screen.Monitor) {
		t.Helper()
		if got, err := r.Monitors(r.ctx); err != nil || !slices.Equal(got, want) {
			t.Errorf("the monitors are %v, %v; want %v", got, err, want)
		}
	}
	r := newRig(t, desktoptest.Options{NoWindowManager: true}, "xrandr")
	r.sh("xrandr --setmonitor left 800/200x800/200+0+0 screen")
	r.sh("xrandr --setmonitor *right 480/100x600/150+800+100 none")
	r.sh("xrandr --setmonitor mirror 480/100x600/150+800+100 none")
	check(r, screen.Monitor{Name: "right", Bounds: image.Rect(800, 100, 1280, 700), Scale: 1}, screen.Monitor{Name: "left", Bounds: image.Rect(0, 0, 800, 800), Scale: 1})
	r.ok(r.Move(r.ctx, pt(900, 150)))
	if at, _, _ := r.pointerAt(); at != image.Pt(900, 150) {
		t.Errorf("the pointer is at %v", at)
	}
	if r.Move(r.ctx, pt(900, 50)) == nil {
		t.Error("it moved to where no monitor is")
	}
	r = newRig(t, desktoptest.Options{NoWindowManager: true, ServerArgs: []string{"-extension", extRandR}})
	check(r, screen.Monitor{Name: "screen", Bounds: image.Rect(0, 0, 1280, 800), Scale: 1})
}

func BenchmarkDesktopCapture(b *testing.B) {
	for _, size := range []image.Point{{1920, 1080}, {3840, 2160}} {
		b.Run(size.String(), func(b *testing.B) {
			r := newRig(b, desktoptest.Options{Width: size.X, Height: size.Y})
			for b.Loop() {
				_, err := r.Capture(r.ctx, screen.Monitor{}, image.Rectangle{Max: size})
				r.ok(err)
			}
		})
	}
}
