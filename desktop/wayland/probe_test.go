//go:build linux

package wayland

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/oa/oa/desktop/screen"
	"github.com/oa/oa/desktop/wayland/swaytest"
)

// python is the system's, which has the toolkits.
const python = "/usr/bin/python3"

//go:embed testdata/probe.py
var probeScript string

var (
	red, blue = color.RGBA{R: 255, A: 255}, color.RGBA{B: 255, A: 255}
	// patch is the red part of a probe.
	patch = image.Rect(40, 120, 60, 140)
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func mustFail(t *testing.T, err error, saying string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), saying) {
		t.Errorf("the error does not say %q: %v", saying, err)
	}
}

func open(t *testing.T, environ []string) *display {
	t.Helper()
	d, err := Open(t.Context(), environ, t.TempDir())
	check(t, err)
	t.Cleanup(func() { _ = d.Close() })
	return d.(*display)
}

func needPython(t *testing.T, code, missing string) {
	t.Helper()
	if exec.Command(python, "-c", code).Run() != nil {
		t.Skipf("%s is not installed", missing)
	}
}

func needGTK(t *testing.T) {
	t.Helper()
	needPython(t, "import gi; gi.require_version('Gtk', '3.0')", "python3-gi with gir1.2-gtk-3.0")
}

func press(t *testing.T, d screen.Display, keys string) {
	t.Helper()
	chords, err := screen.ParseChords(keys)
	check(t, err)
	for _, chord := range chords {
		check(t, d.Press(t.Context(), chord))
	}
}

// awaitWindow returns the one with that title once it is as wanted.
func awaitWindow(t *testing.T, d screen.Windows, title string, wanted func(screen.Window) bool) (w screen.Window) {
	t.Helper()
	swaytest.Until(t, "the window "+title, func() bool {
		all, err := d.Windows(t.Context())
		check(t, err)
		i := slices.IndexFunc(all, func(w screen.Window) bool { return w.Title == title && wanted(w) })
		if i >= 0 {
			w = all[i]
		}
		return i >= 0
	})
	return w
}

func focused(w screen.Window) bool { return w.Focused }

// A probe is the GTK program of testdata/probe.py.
type probe struct {
	*swaytest.Program
	t     *testing.T
	d     *display
	title string
	// origin is the corner of its content.
	origin image.Point
}

func startProbe(t *testing.T, d *display, run func(string, ...string) *swaytest.Program, title string) *probe {
	t.Helper()
	needGTK(t)
	p := &probe{Program: run(python, "-c", probeScript, title), t: t, d: d, title: title}
	p.locate()
	return p
}

// locate waits until the list of windows and a picture agree on where the probe is.
func (p *probe) locate() {
	p.t.Helper()
	swaytest.Until(p.t, "the red patch", func() bool {
		p.origin = awaitWindow(p.t, p.d, p.title, focused).Bounds.Min
		want := patch.Add(p.origin)
		found, scale := p.findPatch(want.Inset(-15))
		near := func(a, b image.Point) bool { gap := a.Sub(b); return gap.X*gap.X+gap.Y*gap.Y <= 2 }
		return found == want || scale != float64(int(scale)) && near(found.Min, want.Min) && near(found.Max, want.Max)
	})
}

// findPatch returns what is red in an area, and the scale there.
func (p *probe) findPatch(area image.Rectangle) (found image.Rectangle, scale float64) {
	p.t.Helper()
	layout, err := p.d.Monitors(p.t.Context())
	check(p.t, err)
	m, _ := layout.At(screen.Centre(area))
	shot, err := screen.Take(p.t.Context(), p.d, layout, area)
	check(p.t, err)
	for y := range shot.Size.Y {
		for x := range shot.Size.X {
			if shot.Image.RGBAAt(x, y) == red {
				found = found.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	return shot.Units(found), m.Scale
}

func (p *probe) at(x, y int) screen.Point {
	return screen.Point{X: float64(p.origin.X + x), Y: float64(p.origin.Y + y)}
}

// next fails unless the next lines of a kind are those given.
func (p *probe) next(kind string, lines ...string) {
	p.t.Helper()
	for _, want := range lines {
		if got := p.Await(kind + " "); got != want {
			p.t.Errorf("%s %s, not %s", kind, got, want)
		}
	}
}

func wantText(t *testing.T, d screen.Display, p *swaytest.Program, want string) {
	t.Helper()
	press(t, d, "f5")
	var got string
	check(t, json.Unmarshal([]byte(p.Await("text ")), &got))
	if got != want {
		t.Errorf("the editor holds\n%q, not\n%q", got, want)
	}
}

func (p *probe) testPointer() {
	p.t.Helper()
	t, ctx := p.t, p.t.Context()
	for i, b := range []screen.Button{screen.Left, screen.Middle, screen.Right} {
		check(t, p.d.Click(ctx, p.at(101+30*i, 173), b, 1))
		p.next("press", fmt.Sprint(i+1, 101+30*i, 173))
		p.next("release", fmt.Sprint(i+1, 101+30*i, 173))
	}
	check(t, p.d.Click(ctx, p.at(250, 90), screen.Left, 2))
	p.next("double", "1 250 90")
	check(t, p.d.Drag(ctx, []screen.Point{p.at(90, 200), p.at(150, 230), p.at(280, 210)}, screen.Left))
	p.Await("press 1 90 200")
	p.Await("dragged 150 230")
	p.next("release", "1 280 210")
	check(t, p.d.Scroll(ctx, p.at(200, 200), -1, 2))
	check(t, p.d.Scroll(ctx, p.at(200, 200), 1, -1))
	p.next("scroll", "down", "down", "left", "up", "right")
}

const sentence = "Déjà vu: \"Ærø\" costs 5€ & <more>\n\tПривет, 世界 🙂 ~`"

func (p *probe) testKeyboardAndClipboard() {
	p.t.Helper()
	t, ctx := p.t, p.t.Context()
	check(t, p.d.Type(ctx, sentence))
	wantText(t, p.d, p.Program, sentence)
	press(t, p.d, "ctrl+shift+k ctrl+a ctrl+c")
	p.Await("key <Primary><Shift>k 45")
	swaytest.Until(t, "the copied text", func() bool {
		text, err := p.d.Pasted(ctx)
		check(t, err)
		return text == sentence
	})
	check(t, p.d.Copy(ctx, "naïve ✓"))
	if text, err := p.d.Pasted(ctx); text != "naïve ✓" || err != nil {
		t.Errorf("oa reads its own copy as %q, %v", text, err)
	}
	// GTK has to hear that it owns the clipboard no more.
	wantText(t, p.d, p.Program, sentence)
	press(t, p.d, "ctrl+a ctrl+v")
	p.Await("pasted")
	wantText(t, p.d, p.Program, "naïve ✓")
}
