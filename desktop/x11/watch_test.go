//go:build linux

package x11

import (
	"context"
	"errors"
	"image"
	"testing"
	"time"

	"github.com/jezek/xgb/xproto"

	"github.com/oa/oa/desktop/desktoptest"
	"github.com/oa/oa/desktop/screen"
)

var stopChord = screen.Chord{screen.Ctrl, screen.Alt, screen.Escape}

// watch returns a function that waits for the next alarm.
func (r *rig) watch(ctx context.Context, stop screen.Chord) (expect func(error)) {
	r.t.Helper()
	alarms := make(chan error, 1000)
	r.ok(r.Watch(ctx, stop, func(why error) { alarms <- why }))
	return func(want error) {
		r.t.Helper()
		select {
		case got := <-alarms:
			if !errors.Is(got, want) {
				r.t.Fatalf("the alarm is %q, not %q", got, want)
			}
		case <-time.After(time.Minute):
			r.t.Fatalf("no alarm that %v", want)
		}
	}
}

// Alarms come in order, so each expected one also shows that nothing before it raised the other kind.
func TestDesktopWatchTellsTheOwnerFromOa(t *testing.T) {
	r := newRig(t, desktoptest.Options{}, "xdotool", "setxkbmap")
	p := r.probe("gtk", "editor")
	r.place(p, probeFrame)
	expect := r.watch(r.ctx, stopChord)
	r.ok(r.Click(r.ctx, pt(200, 200), screen.Left, 2))
	r.ok(r.Drag(r.ctx, []screen.Point{pt(200, 200), pt(600, 400)}, screen.Left))
	r.ok(r.Scroll(r.ctx, pt(300, 300), 0, 3))
	r.sh("xdotool mousemove_relative 2 2 mousemove_relative -- -3 -2 mousemove_relative 3 1")
	r.sh("xdotool key ctrl+alt+Escape")
	expect(screen.ErrStopKey)

	r.ok(r.Press(r.ctx, stopChord))
	r.ok(r.Type(r.ctx, "Aé"))
	r.sh("xdotool key Escape ctrl+Escape ctrl+alt+q")
	r.sh("xdotool mousemove 500 400")
	expect(screen.ErrMoved)
	r.sh("xdotool mousemove_relative 4 0 mousemove_relative 4 0")
	expect(screen.ErrMoved)

	r.sh("setxkbmap ru")
	expect = r.watch(r.ctx, screen.Chord{screen.Ctrl, 'q'})
	r.physical(105, 24, -24, -105)
	expect(screen.ErrStopKey)
}

// A real mouse is no client, so no reply to one pushes the server's buffers out.
func TestDesktopWatchHearsOnASilentServer(t *testing.T) {
	r := newRig(t, desktoptest.Options{NoWindowManager: true})
	mouse, hangUp, err := r.openWire(r.ctx)
	r.ok(err)
	defer hangUp()
	expect := r.watch(r.ctx, stopChord)
	for i := range 3 {
		_, err = mouse.Write(r.fake(xproto.MotionNotify, 0, 50, image.Pt(50*i, 50)))
		r.ok(err)
		expect(screen.ErrMoved)
	}
}

func TestDesktopStopKeyWorksWhileOaTypes(t *testing.T) {
	r := newRig(t, desktoptest.Options{NoWindowManager: true})
	expect := r.watch(r.ctx, stopChord)
	r.physical(ctrlCode, altCode)
	r.ok(r.Type(r.ctx, "this lifts them"))
	later := r.watch(r.ctx, stopChord)
	r.physical(escapeCode)
	expect(screen.ErrStopKey)
	later(screen.ErrStopKey)
}

func TestDesktopWatchDisturbsNothing(t *testing.T) {
	r := newRig(t, desktoptest.Options{}, "xdotool")
	p := r.probe("gtk", "editor")
	r.press("f9")
	menu := r.window("a menu", func(w screen.Window) bool { return w.Popup })
	// A server has room for no more than 256 connections.
	for range 300 {
		ctx, cancel := context.WithCancel(r.ctx)
		r.watch(ctx, stopChord)
		cancel()
	}
	expect := r.watch(r.ctx, stopChord)
	r.sh("xdotool mousemove 20 20")
	expect(screen.ErrMoved)
	r.ok(r.Click(r.ctx, screen.Centre(menu.Bounds), screen.Left, 1))
	p.MustAwait(t, "chosen")
}

func BenchmarkDesktopWatchedClick(b *testing.B) {
	r := newRig(b, desktoptest.Options{NoWindowManager: true})
	for b.Loop() {
		ctx, cancel := context.WithCancel(r.ctx)
		r.ok(r.Watch(ctx, stopChord, func(why error) { b.Error(why) }))
		r.ok(r.Click(ctx, pt(50, 50), screen.Left, 1))
		cancel()
	}
}
