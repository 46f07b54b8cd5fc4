package macos

import (
	"errors"
	"image"
	"os"
	"slices"
	"testing"

	"github.com/oa/oa/desktop/screen"
)

var (
	french = keymap{{
		{Code: 0x00, Plain: 'q', Command: 'q'}, {Code: 0x0c, Plain: 'a', Command: 'a'},
		{Code: 0x12, Plain: '&', Shift: '1', Command: '&'}, {Code: 0x17, Plain: '(', Option: '{', ShiftOption: '['},
	}}
	russian      = keymap{{{Code: 0x08, Plain: 'с', Command: 'c'}, {Code: 0x01, Plain: 'ы', Option: 'c'}}, {{Code: 0x08, Plain: 'c', Command: 'c'}}}
	dvorakQwerty = keymap{{{Code: 0x22, Plain: 'c', Command: 'i'}, {Code: 0x08, Plain: 'j', Command: 'c'}}}
)

func TestChordsFollowTheLayout(t *testing.T) {
	for _, c := range []struct {
		layout keymap
		chord  string
		want   []keyCode
	}{
		{french, "cmd+a", []keyCode{keyCommand, 0x0c}},
		{french, "cmd+q", []keyCode{keyCommand, 0x00}},
		{french, "cmd+shift+1", []keyCode{keyCommand, keyShift, 0x12}},
		{french, "[", []keyCode{keyShift, keyOption, 0x17}},
		{french, "cmd+z", nil},
		{french, "f21", nil},
		{russian, "cmd+c", []keyCode{keyCommand, 0x08}},
		{russian, "ctrl+c", []keyCode{keyControl, 0x08}},
		{dvorakQwerty, "cmd+c", []keyCode{keyCommand, 0x08}},
		{dvorakQwerty, "ctrl+c", []keyCode{keyControl, 0x22}},
		{nil, "alt+f5", []keyCode{keyOption, 0x60}},
		{nil, "cmd+a", nil},
	} {
		chords, err := screen.ParseChords(c.chord)
		if err != nil {
			t.Fatal(err)
		}
		got, err := keysOf(chords[0], func() (keymap, error) {
			if c.layout == nil {
				return nil, os.ErrNotExist
			}
			return c.layout, nil
		})
		if !slices.Equal(got, c.want) || (err != nil) != (c.want == nil) {
			t.Errorf("%s: got %x, %v; want %x", c.chord, got, err, c.want)
		}
	}
}

func TestCropCountsFromItsMonitor(t *testing.T) {
	left := screen.Monitor{Bounds: rect{-1512, -200.2, 1512, 982}.whole(), Scale: 2}
	source, pixels := crop(left, image.Rect(-1000, -100, -699, 100))
	if source != (rect{512, 100, 301, 200}) || pixels != image.Pt(602, 400) {
		t.Errorf("got %v and %v", source, pixels)
	}
}

func TestOpaque(t *testing.T) {
	img := image.NewRGBA(image.Rect(0, 0, 2, 1))
	if opaque(img) || !img.Opaque() || opaque(img) {
		t.Errorf("black gives %v, or counts as lit", img.Pix)
	}
	if img.Pix[6] = 1; !opaque(img) {
		t.Error("a blue pixel is missed")
	}
}

func TestOwner(t *testing.T) {
	o := owner{stop: []keyCode{keyControl, keyOption, 0x35}}
	both := flagControl | flagOption
	for i, step := range []struct{ got, want error }{
		{o.saw(event{kind: mouseMoved, at: at(500, 500)}, true), nil},
		{o.saw(event{kind: mouseMoved, at: at(503, 500)}, false), nil},
		{o.saw(event{kind: leftDragged, at: at(506, 500)}, false), screen.ErrMoved},
		{o.saw(event{kind: flagsChanged, key: keyOption, flags: both}, false), nil},
		{o.saw(event{kind: keyDown, key: 0x35, flags: flagControl}, false), nil},
		{o.saw(event{kind: keyDown, key: keyTab, flags: both}, false), nil},
		{o.saw(event{kind: keyDown, key: 0x35, flags: both}, true), nil},
		{o.saw(event{kind: keyDown, key: 0x35, flags: both | flagCommand}, false), screen.ErrStopKey},
	} {
		if !errors.Is(step.got, step.want) {
			t.Errorf("step %d: got %v, want %v", i, step.got, step.want)
		}
	}
}

func TestWindowsOf(t *testing.T) {
	small, whole := image.Rect(-300, 0, -100, 90), twoDisplays[0].Bounds
	all := []surface{
		{number: 1, pid: 9, layer: layerCursor, bounds: small, alpha: 1, onScreen: true},
		{number: 2, pid: 5, layer: layerMenu, bounds: small, alpha: 1, onScreen: true},
		{number: 3, pid: 9, layer: 24, bounds: small, alpha: 1, onScreen: true},
		{number: 4, pid: 8, layer: layerDock, bounds: whole, alpha: 1, onScreen: true},
		{number: 5, pid: 7, bounds: small, onScreen: true},
		{number: 6, pid: 5, layer: layerModal, bounds: small, alpha: 1, onScreen: true},
		{number: 7, pid: 5, owner: "TextEdit", title: "Notes", bounds: whole, alpha: 1, onScreen: true},
		{number: 8, pid: 6, bounds: small, alpha: 1, onScreen: true},
		{number: 9, pid: 6, title: "Minimised", bounds: small},
		{number: 10, pid: 6, bounds: small, alpha: 1},
	}
	for front, focused := range map[focus]string{{}: "6", {pid: 6}: "8", {pid: 5, window: 7}: "7", {pid: 99}: ""} {
		want := []screen.Window{
			{ID: "2", PID: 5, Bounds: small, Popup: true},
			{ID: "3", PID: 9, Bounds: small, Panel: true},
			{ID: "6", PID: 5, Bounds: small, Parent: "7", Modal: true},
			{ID: "7", PID: 5, Bounds: whole, App: "textedit", Title: "Notes"},
			{ID: "8", PID: 6, Bounds: small},
			{ID: "9", PID: 6, Bounds: small, Title: "Minimised", Hidden: true},
		}
		for i, w := range want {
			want[i].Frame, want[i].Focused = w.Bounds, w.ID == focused
		}
		if got := windowsOf(all, twoDisplays, front); !slices.Equal(got, want) {
			t.Errorf("with %+v in front:\n got %+v\nwant %+v", front, got, want)
		}
	}
}
