//go:build linux

package x11

import (
	"context"
	"encoding/json"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jezek/xgb/xproto"

	"github.com/oa/oa/desktop/desktoptest"
	"github.com/oa/oa/desktop/screen"
	"github.com/oa/oa/internal/proc"
)

func TestMain(m *testing.M) {
	proc.Main()
	if len(os.Args) == 3 && os.Args[1] == victimFlag {
		beVictim(os.Args[2])
	}
	m.Run()
}

// A rig is a private desktop with a Display on it.
type rig struct {
	*Display
	t    testing.TB
	ctx  context.Context
	desk *desktoptest.Desktop
}

func newRig(t testing.TB, o desktoptest.Options, programs ...string) *rig {
	t.Helper()
	o.NoBus = true
	r := &rig{t: t, ctx: t.Context(), desk: desktoptest.New(t, o, programs...)}
	r.Display = r.open()
	return r
}

func (r *rig) open() *Display {
	r.t.Helper()
	children, err := proc.Open("")
	r.ok(err)
	d, err := Open(r.ctx, r.desk.Environ(), children)
	r.ok(err)
	r.t.Cleanup(func() { _ = d.Close() })
	return d
}

func (r *rig) ok(err error) {
	r.t.Helper()
	desktoptest.Check(r.t, err)
}

// sh runs a command line of plain words.
func (r *rig) sh(line string) string {
	r.t.Helper()
	words := strings.Fields(line)
	return r.desk.MustOutput(r.t, words[0], words[1:]...)
}

func (r *rig) eventually(what string, holds func() bool) {
	r.t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.t.Fatalf("it never happened that %s", what)
		}
	}
}

func (r *rig) list() []screen.Window {
	r.t.Helper()
	windows, err := r.Windows(r.ctx)
	r.ok(err)
	return windows
}

func (r *rig) window(what string, is func(screen.Window) bool) (found screen.Window) {
	r.t.Helper()
	r.eventually("a window is "+what, func() bool {
		windows := r.list()
		i := slices.IndexFunc(windows, is)
		if i >= 0 {
			found = windows[i]
		}
		return i >= 0
	})
	return found
}

func (r *rig) titled(title string) screen.Window {
	r.t.Helper()
	return r.window(title, func(w screen.Window) bool { return w.Title == title && !w.Hidden })
}

func (r *rig) press(chords string) {
	r.t.Helper()
	parsed, err := screen.ParseChords(chords)
	r.ok(err)
	for _, chord := range parsed {
		r.ok(r.Press(r.ctx, chord))
	}
}

// A probe is one of the programs in testdata.
type probe struct {
	*desktoptest.Program
	screen.Window
	r *rig
}

var toolkitModules = map[string]string{"gtk": "gi", "tk": "tkinter", "qt": "PyQt5.QtWidgets"}

func (r *rig) launch(toolkit, title string) *desktoptest.Program {
	r.t.Helper()
	r.ok(desktoptest.MissingModules(toolkitModules[toolkit]))
	script, err := filepath.Abs(filepath.Join("testdata", toolkit+".py"))
	r.ok(err)
	return r.desk.MustRun(r.t, desktoptest.Python, script, title)
}

// probe returns once the program takes keys.
func (r *rig) probe(toolkit, title string) *probe {
	r.t.Helper()
	p := &probe{Program: r.launch(toolkit, title), Window: r.titled(title), r: r}
	r.ok(r.Focus(r.ctx, p.ID))
	for range 2 {
		r.ok(r.ping(r.ctx, r.focusedClient(), 0))
	}
	p.Window = r.titled(title)
	return p
}

// text returns what the probe holds, and clears it.
func (p *probe) text() (text string) {
	p.r.t.Helper()
	p.r.press("f12")
	p.r.ok(json.Unmarshal([]byte(p.MustAwait(p.r.t, "text ")), &text))
	return text
}

func (p *probe) types(text string) {
	p.r.t.Helper()
	p.r.ok(p.r.Type(p.r.ctx, text))
	if got := p.text(); got != text {
		p.r.t.Errorf("typed %q\n  got %q", text, got)
	}
}

func (p *probe) expect(prefix string, lines ...string) {
	p.r.t.Helper()
	for _, want := range lines {
		if got := p.MustAwait(p.r.t, prefix+" "); got != want {
			p.r.t.Fatalf("the program got %s %q, not %q", prefix, got, want)
		}
	}
}

func (r *rig) place(p *probe, frame image.Rectangle) {
	r.t.Helper()
	r.ok(r.Place(r.ctx, p.ID, frame))
	p.Window = r.window("placed", func(w screen.Window) bool { return w.ID == p.ID && w.Frame == frame })
	r.ok(r.ping(r.ctx, xid(p.ID), 0))
}

func xid(id string) xproto.Window {
	n, _ := strconv.ParseUint(id, 0, 32)
	return xproto.Window(n)
}

func (r *rig) keyboard() keyboardState {
	r.t.Helper()
	state, err := r.keyboardState()
	r.ok(err)
	return state
}

func (r *rig) buttonsDown() bool {
	r.t.Helper()
	reply, err := xproto.QueryPointer(r.conn, r.root).Reply()
	r.ok(err)
	return reply.Mask&(xproto.ButtonMask1|xproto.ButtonMask2|xproto.ButtonMask3) != 0
}

// Xvfb's own keyboard, and the keycodes that tests press on it.
const (
	realKeyboard                           = 7
	escapeCode, ctrlCode, shiftCode        = 9, 37, 50
	altCode, spaceCode, capsCode, altGrKey = 64, 65, 66, 108
)

// physical plays keys on the server's own keyboard, which is not XTEST's. A negative code is a release.
func (r *rig) physical(codes ...int) {
	r.t.Helper()
	w, hangUp, err := r.openWire(r.ctx)
	r.ok(err)
	defer hangUp()
	for _, code := range codes {
		event := r.fakeOn(realKeyboard, xproto.KeyPress, byte(code))
		if code < 0 {
			event = r.fakeOn(realKeyboard, xproto.KeyRelease, byte(-code))
		}
		r.ok(w.run(event))
	}
}

// taps is each key's press and release.
func taps(codes ...int) (events []int) {
	for _, code := range codes {
		events = append(events, code, -code)
	}
	return events
}
