package macos

import (
	"context"
	"errors"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/oa/oa/desktop/screen"
)

// A recorder is a window server that notes its events.
type recorder struct {
	events  []event
	at      screen.Point
	refusal error
	// deaf drops events, as without the permission.
	deaf   bool
	down   held
	onPost func(event) error
}

var twoDisplays = screen.Layout{{Bounds: image.Rect(0, 0, 1440, 900), Scale: 2}, {Bounds: image.Rect(-1920, -200, 0, 880), Scale: 1}}

func (r *recorder) ready(context.Context) error                   { return r.refusal }
func (*recorder) Monitors(context.Context) (screen.Layout, error) { return twoDisplays, nil }
func (*recorder) keymap(context.Context) (keymap, error)          { return french, nil }
func (r *recorder) pointer() screen.Point                         { return r.at }
func (r *recorder) buttonDown(b button) bool                      { return slices.Contains(r.down.Buttons, b) }
func (r *recorder) keyDown(k keyCode) bool                        { return slices.Contains(r.down.Keys, k) }

func (r *recorder) post(e event) error {
	r.events = append(r.events, e)
	if !r.deaf && e.at != (screen.Point{}) {
		r.at = e.at
	}
	if r.onPost != nil {
		return r.onPost(e)
	}
	return nil
}

// String has each event's type, and then its place and click count, or its key, text and flags.
func (r *recorder) String() string {
	var words []string
	for _, e := range r.events {
		switch e.kind {
		case keyDown, keyUp, flagsChanged:
			words = append(words, fmt.Sprintf("%d:%x%s/%x", e.kind, e.key, e.text, e.flags>>16))
		case scrollWheel:
			words = append(words, fmt.Sprintf("%d%v", e.kind, e.by))
		default:
			words = append(words, fmt.Sprintf("%d%v%d", e.kind, e.at, e.clicks))
		}
	}
	return strings.Join(words, " ")
}

func recorded(t *testing.T) (*hands, *recorder) {
	r := new(recorder)
	return newHands(r, heldNote(filepath.Join(t.TempDir(), "held"))), r
}

func at(x, y float64) screen.Point { return screen.Point{X: x, Y: y} }

func TestGestures(t *testing.T) {
	ctx := t.Context()
	for want, gesture := range map[string]func(screen.Input) error{
		"5{-7.5 -9}0": func(in screen.Input) error { return in.Move(ctx, at(-7.5, -9)) },
		"5{7 9}0 1{7 9}1 2{7 9}1 1{7 9}2 2{7 9}2":            func(in screen.Input) error { return in.Click(ctx, at(7, 9), screen.Left, 2) },
		"5{7 9}0 25{7 9}1 26{7 9}1":                          func(in screen.Input) error { return in.Click(ctx, at(7, 9), screen.Middle, 1) },
		"5{7 9}0 22{3 -3} 22{0 -3}":                          func(in screen.Input) error { return in.Scroll(ctx, at(7, 9), -1, 2) },
		"12:37/10 12:38/12 10:c/12 11:c/12 12:38/10 12:37/0": func(in screen.Input) error { return in.Press(ctx, screen.Chord{screen.Super, screen.Shift, 'a'}) },
		"12:3b/4 10:7b/a4 11:7b/a4 12:3b/0":                  func(in screen.Input) error { return in.Press(ctx, screen.Chord{screen.Ctrl, screen.LeftKey}) },
		"10:0ж/0 11:0ж/0":                                    func(in screen.Input) error { return in.Press(ctx, screen.Chord{screen.KeyOf('ж')}) },
		"10:0😀/0 11:0😀/0 10:24/0 11:24/0 10:30/0 11:30/0":    func(in screen.Input) error { return in.Type(ctx, "😀\r\n\t") },
		"5{1 1}0 3{1 1}1 7{2 1}1 7{3 1}1 7{4 1}1 7{5 1}1 4{5 1}1": func(in screen.Input) error {
			return in.Drag(ctx, []screen.Point{at(1, 1), at(5, 1)}, screen.Right)
		},
	} {
		h, r := recorded(t)
		if err := gesture(h); err != nil || r.String() != want {
			t.Errorf("got %q, %v; want %q", r, err, want)
		}
		if _, err := os.Stat(string(h.note)); err == nil {
			t.Errorf("%q leaves its note", want)
		}
	}
}

func TestNoButtonGoesDownInDoubt(t *testing.T) {
	for want, spoil := range map[string]func(*hands, *recorder, *screen.Point){
		"locked":        func(_ *hands, r *recorder, _ *screen.Point) { r.refusal = screen.ErrLocked },
		"Accessibility": func(_ *hands, r *recorder, _ *screen.Point) { r.deaf = true },
		"no monitor":    func(_ *hands, _ *recorder, p *screen.Point) { *p = at(10, -10) },
		"was lost":      func(h *hands, _ *recorder, _ *screen.Point) { h.rest() },
	} {
		h, r := recorded(t)
		p := at(50, 50)
		spoil(h, r, &p)
		err := h.Click(t.Context(), p, screen.Left, 1)
		if err == nil || !strings.Contains(err.Error(), want) || slices.ContainsFunc(r.events, func(e event) bool { return e.kind == leftDown }) {
			t.Errorf("%s: got %v after %q", want, err, r)
		}
	}
}

func TestACancelledDragDropsWhereItBegan(t *testing.T) {
	h, r := recorded(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	r.onPost = func(e event) error {
		if e.kind == leftDragged {
			cancel()
		}
		return nil
	}
	err := h.Drag(ctx, []screen.Point{at(1, 1), at(9, 1)}, screen.Left)
	if want := "5{1 1}0 1{1 1}1 6{3 1}1 6{1 1}1 2{1 1}1"; !errors.Is(err, context.Canceled) || r.String() != want {
		t.Errorf("got %q, %v; want %q", r, err, want)
	}
}

func TestAFailedModifierIsReleasedAndItsKeyNotPressed(t *testing.T) {
	h, r := recorded(t)
	r.onPost = func(event) error { return os.ErrInvalid }
	err := h.Press(t.Context(), screen.Chord{screen.Super, 'a'})
	if want := "12:37/10 11:c/10 12:37/0"; !errors.Is(err, os.ErrInvalid) || r.String() != want {
		t.Errorf("got %q, %v; want %q", r, err, want)
	}
}

func TestTypingStopsAtTheLock(t *testing.T) {
	h, r := recorded(t)
	r.onPost = func(event) error { r.refusal = screen.ErrLocked; return nil }
	if err := h.Type(t.Context(), "xy"); !errors.Is(err, screen.ErrLocked) || r.String() != "10:0x/0 11:0x/0" {
		t.Errorf("got %q, %v", r, err)
	}
}

func TestWhatAKilledGestureHeldIsReleased(t *testing.T) {
	for name, c := range map[string]struct {
		gesture func(*hands) error
		down    held
		want    string
	}{
		"drag":          {func(h *hands) error { return h.Drag(t.Context(), []screen.Point{at(1, 1), at(5, 1)}, screen.Right) }, held{Buttons: []button{0, 1}}, "4{0 0}1"},
		"chord":         {func(h *hands) error { return h.Press(t.Context(), screen.Chord{screen.Super, 'a'}) }, held{Keys: []keyCode{keyCommand, keyShift}}, "12:37/0"},
		"clicked since": {func(h *hands) error { return h.Click(t.Context(), at(1, 1), screen.Right, 1) }, held{}, ""},
	} {
		first, during := recorded(t)
		next := &recorder{down: c.down}
		second := newHands(next, first.note)
		var left []byte
		during.onPost = func(event) error {
			second.mend()
			left, _ = os.ReadFile(string(first.note))
			return nil
		}
		if err := c.gesture(first); err != nil || len(left) == 0 || next.events != nil {
			t.Fatalf("%s: %v; with the note %q, a living gesture was ended by %q", name, err, left, next)
		}
		// A kill leaves the note, but not its lock.
		if err := os.WriteFile(string(first.note), left, 0o600); err != nil {
			t.Fatal(err)
		}
		second.mend()
		second.mend()
		if next.String() != c.want {
			t.Errorf("%s: got %q, want %q", name, next, c.want)
		}
	}
}
