//go:build linux

package x11

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jezek/xgb/xproto"

	"github.com/oa/oa/desktop/desktoptest"
	"github.com/oa/oa/desktop/screen"
)

func describe(g screen.Gesture) string {
	switch {
	case g.Button != "":
		return fmt.Sprint(g.Button, g.At)
	case g.Wheel != 0:
		return fmt.Sprint("wheel", g.Wheel, g.At)
	case g.Text != "":
		return g.Text
	}
	return "<" + g.Chord.String() + ">"
}

// record returns a function that waits for the next gestures.
func (r *rig) record(ctx context.Context, also func(screen.Gesture)) (expect func(...string)) {
	r.t.Helper()
	gestures := make(chan string, 1000)
	r.ok(r.Record(ctx, func(g screen.Gesture) {
		gestures <- describe(g)
		also(g)
	}))
	return func(all ...string) {
		r.t.Helper()
		for _, want := range all {
			select {
			case got := <-gestures:
				if got != want {
					r.t.Fatalf("it recorded %q, not %q", got, want)
				}
			case <-time.After(time.Minute):
				r.t.Fatalf("it did not record %q", want)
			}
		}
	}
}

func TestDesktopRecordsTheOwnersPointer(t *testing.T) {
	r := newRig(t, desktoptest.Options{}, "xdotool")
	p := r.probe("gtk", "editor")
	r.place(p, probeFrame)
	expect := r.record(r.ctx, func(screen.Gesture) {})
	r.ok(r.Click(r.ctx, pt(600, 400), screen.Middle, 1))
	r.ok(r.Type(r.ctx, "own"))
	r.sh("xdotool mousemove 200 250 click --repeat 2 --delay 20 1 click 3 click 5 click 4")
	expect("left{200 250}", "left{200 250}", "right{200 250}", "wheel1 {200 250}", "wheel-1 {200 250}")
	p.MustAwait(t, "pointer button-press 2 600 400")
	p.MustAwait(t, "pointer 2button-press 1 200 250")

	r.press("f9")
	at := screen.Centre(r.window("a menu", func(w screen.Window) bool { return w.Popup }).Bounds).Floor()
	r.sh(fmt.Sprintf("xdotool mousemove %d %d click 1", at.X, at.Y))
	expect(fmt.Sprintf("left{%d %d}", at.X, at.Y))
	p.MustAwait(t, "chosen")
}

func TestDesktopRecordHoldsAClickButNeverForGood(t *testing.T) {
	r := newRig(t, desktoptest.Options{}, "xdotool")
	p := r.probe("gtk", "editor")
	r.place(p, probeFrame)
	// As a window manager does, to move windows.
	r.ok(xproto.GrabButtonChecked(r.conn, false, r.root, 0, xproto.GrabModeAsync, xproto.GrabModeAsync, 0, 0, leftButton, xproto.ModMask4).Check())
	r.sh("xdotool key Caps_Lock")
	ctx, cancel := context.WithCancel(r.ctx)
	defer cancel()
	stuck := make(chan struct{})
	expect := r.record(ctx, func(g screen.Gesture) {
		if g.Button != "" {
			<-stuck
		}
	})
	start := time.Now()
	r.sh("xdotool mousemove 200 250 click 1 key 38 50+56")
	expect("left{200 250}")
	p.MustAwait(t, "pointer button-press 1 200 250")
	if held := time.Since(start); held < holdTime {
		t.Errorf("the click came after %v, while the callback ran", held)
	}
	stuck <- struct{}{}
	expect("A", "b")
	if got := p.text(); got != "Ab" {
		t.Errorf("the keys behind the click wrote %q", got)
	}

	r.sh("xdotool mousemove 300 250 click 1")
	expect("left{300 250}")
	cancel()
	p.MustAwait(t, "pointer button-press 1 300 250")
	close(stuck)
}

func TestDesktopRecordsWhatTheProgramReads(t *testing.T) {
	r := newRig(t, desktoptest.Options{}, "setxkbmap")
	p := r.probe("gtk", "editor")
	expect := r.record(r.ctx, func(screen.Gesture) {})
	with := func(modifier int, codes ...int) []int {
		return slices.Concat([]int{modifier}, taps(codes...), []int{-modifier})
	}
	const a, e, q, s, acute, circumflex, one, numLockCode, keypad1, backspace = 38, 26, 24, 39, 21, 49, 10, 77, 87, 22
	for _, c := range []struct {
		layout string
		keys   []int
		text   string
	}{
		{"us", slices.Concat(with(shiftCode, a, one), taps(spaceCode, capsCode, a, one, capsCode, numLockCode, keypad1, numLockCode)), "A! A11"},
		{"de", slices.Concat(taps(acute, e, circumflex, spaceCode, circumflex), with(shiftCode, a), with(altGrKey, q, e), taps(acute, backspace, 29)), "é^Â@€z"},
		{"us,ru -option grp:caps_toggle", slices.Concat(taps(s, capsCode, s), with(shiftCode, q)), "sыЙ"},
	} {
		r.sh("setxkbmap " + c.layout)
		r.physical(c.keys...)
		expect(strings.Split(c.text, "")...)
		if got := p.text(); got != c.text {
			t.Errorf("under %s the program read %q, not %q", c.layout, got, c.text)
		}
	}
	r.physical(slices.Concat(with(ctrlCode, s), with(shiftCode, 23), taps(36, 104, keypad1, 133))...)
	expect("<ctrl+s>", "<shift+tab>", "<enter>", "<enter>", "<end>", "<super>")
}

func TestDesktopRecordsNothingWhileLocked(t *testing.T) {
	for _, locker := range lockers {
		t.Run(locker[0], func(t *testing.T) {
			r := newRig(t, desktoptest.Options{}, locker[0])
			r.probe("gtk", "editor")
			expect := r.record(r.ctx, func(screen.Gesture) {})
			const a, b, c = 38, 56, 54
			r.physical(taps(a)...)
			expect("a")
			lock := r.lock(locker)
			r.physical(taps(b, b)...)
			// Nothing shows that a key has been dropped.
			time.Sleep(time.Second)
			lock.Kill()
			r.eventually("it is unlocked", func() bool { return !r.locked() })
			r.physical(taps(c)...)
			expect("c")
		})
	}
}
