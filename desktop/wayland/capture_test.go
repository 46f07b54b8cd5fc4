//go:build linux

package wayland

import (
	"context"
	"encoding/binary"
	"errors"
	"image"
	"image/color"
	"net"
	"path/filepath"
	"testing"

	"github.com/oa/oa/desktop/screen"
	"github.com/oa/oa/desktop/session/bustest"
)

var (
	byWlr = []string{screencopy}
	byExt = []string{imageCopy, outputSources}
)

func fourCC(name string) uint32 { return binary.LittleEndian.Uint32([]byte(name)) }

// captureAll takes the first monitor.
func captureAll(t *testing.T, d screen.Display) (*image.RGBA, error) {
	t.Helper()
	layout, err := d.Monitors(t.Context())
	check(t, err)
	return d.Capture(t.Context(), layout[0], layout[0].Bounds)
}

func TestFormatsAndRowOrders(t *testing.T) {
	// Each is a column of two pixels, orange above black.
	orange, column, row := color.RGBA{0xff, 0x80, 0x00, 0xff}, image.Pt(1, 2), image.Pt(2, 1)
	for name, c := range map[string]struct {
		globals []string
		shown   frame
	}{
		"ARGB, transparent": {byWlr, frame{format: 0, size: column, stride: 4, data: []byte{0, 0x80, 0xff, 0, 0, 0, 0, 0}}},
		"XBGR, padded":      {byWlr, frame{format: fourCC("XB24"), size: column, stride: 8, data: []byte{0xff, 0x80, 0, 0, 9, 9, 9, 9, 0, 0, 0, 0}}},
		"inverted":          {byWlr, frame{format: 1, size: column, stride: 4, inverted: true, data: []byte{0, 0, 0, 0, 0, 0x80, 0xff, 0}}},
		"ten bits":          {byWlr, frame{format: fourCC("XR30"), size: column, stride: 4, data: binary.LittleEndian.AppendUint32(nil, 0x3ff<<20|0x200<<10)}},
		"three bytes":       {byWlr, frame{format: fourCC("BG24"), size: column, stride: 3, data: []byte{0xff, 0x80, 0, 0, 0, 0}}},
		"ext":               {byExt, frame{format: 1, size: column, data: []byte{0, 0x80, 0xff, 0, 0, 0, 0, 0}}},
		"ext, turned":       {byExt, frame{format: 1, size: row, transform: 3, data: []byte{0, 0, 0, 0, 0, 0x80, 0xff, 0}}},
	} {
		t.Run(name, func(t *testing.T) {
			picture, err := captureAll(t, open(t, (&compositor{globals: c.globals, shown: c.shown}).start(t)))
			check(t, err)
			if picture.Rect.Max != column || picture.RGBAAt(0, 0) != orange || picture.RGBAAt(0, 1) != (color.RGBA{A: 0xff}) {
				t.Errorf("%v: % x", picture.Rect, picture.Pix)
			}
		})
	}
}

func TestF18BadFramesAreErrors(t *testing.T) {
	one := image.Pt(1, 1)
	for saying, shown := range map[string]frame{
		"a picture of 0×0": {format: 1},
		"gave no picture":  {format: 1, size: one, stride: 4},
		"cannot read":      {format: fourCC("NV12"), size: one, stride: 4},
	} {
		for _, globals := range [][]string{byWlr, byExt} {
			_, err := captureAll(t, open(t, (&compositor{globals: globals, shown: shown, monitors: []image.Rectangle{{Max: one}}}).start(t)))
			mustFail(t, err, saying)
		}
	}
}

func TestF18BlankedMonitorIsWoken(t *testing.T) {
	for _, protocol := range powerProtocols {
		c := &compositor{globals: []string{screencopy, protocol.manager}, off: true, shown: frame{size: image.Pt(1, 1), stride: 4, data: []byte{1}}}
		d := open(t, c.start(t))
		_, err := captureAll(t, d)
		mustFail(t, err, "switch it on")
		check(t, d.Wake(t.Context()))
		_, err = captureAll(t, d)
		check(t, err)
	}
}

func TestF18WithNoRouteSaysWhatIsMissing(t *testing.T) {
	d, ctx := open(t, (&compositor{monitors: []image.Rectangle{image.Rect(0, 0, 80, 60)}}).start(t)), t.Context()
	_, captureErr := captureAll(t, d)
	_, windowsErr := d.Windows(ctx)
	for _, c := range []struct {
		err    error
		saying string
	}{
		{captureErr, "no Screenshot portal; install xdg-desktop-portal"},
		{d.Click(ctx, screen.Point{X: 1, Y: 1}, screen.Left, 1), "no RemoteDesktop portal"},
		{d.Type(ctx, "a"), "no RemoteDesktop portal"},
		{d.Copy(ctx, "a"), "install the package wl-clipboard"},
		{windowsErr, "alt+tab"},
		{d.Watch(ctx, stopChord, func(error) {}), "neither the mouse nor a stop key"},
	} {
		mustFail(t, c.err, c.saying)
		if !errors.Is(c.err, errors.ErrUnsupported) {
			t.Errorf("not ErrUnsupported: %v", c.err)
		}
	}
	_, err := open(t, (&compositor{}).start(t)).Monitors(ctx)
	mustFail(t, err, "has no monitor")
}

func TestF18OpenNamesTheRepair(t *testing.T) {
	dir := bustest.Start(t).Dir
	for saying, environ := range map[string][]string{
		"WAYLAND_DISPLAY is not set": nil,
		"XDG_RUNTIME_DIR":            {"WAYLAND_DISPLAY=wayland-0"},
		"correct WAYLAND_DISPLAY":    {"WAYLAND_DISPLAY=wayland-0", "XDG_RUNTIME_DIR=" + dir},
	} {
		_, err := Open(t.Context(), environ, dir)
		mustFail(t, err, saying)
	}
	frozen, err := net.Listen("unix", filepath.Join(dir, "frozen"))
	check(t, err)
	defer frozen.Close()
	ctx, cancel := context.WithTimeout(t.Context(), lull)
	defer cancel()
	if _, err := Open(ctx, []string{"WAYLAND_DISPLAY=" + frozen.Addr().String()}, dir); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a frozen compositor: %v", err)
	}
}
