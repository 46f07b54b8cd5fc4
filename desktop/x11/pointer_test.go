//go:build linux

package x11

import (
	"context"
	"errors"
	"image"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/jezek/xgb/xproto"

	"github.com/oa/oa/desktop/desktoptest"
	"github.com/oa/oa/desktop/screen"
	"github.com/oa/oa/internal/proc"
)

var probeFrame = image.Rect(100, 100, 700, 500)

func pt(x, y float64) screen.Point { return screen.Point{X: x, Y: y} }

// longDrag takes minutes.
func longDrag() []screen.Point { return slices.Repeat([]screen.Point{pt(200, 200), pt(600, 400)}, 500) }

func TestDesktopClicksScrollsAndDrags(t *testing.T) {
	r := newRig(t, desktoptest.Options{}, "xmodmap")
	p := r.probe("gtk", "editor")
	r.place(p, probeFrame)
	r.ok(r.Click(r.ctx, pt(200.9, 210.5), screen.Right, 1))
	p.expect("pointer", "button-press 3 200 210 0", "button-release 3 200 210 0")
	r.physical(ctrlCode)
	r.ok(r.Click(r.ctx, pt(300, 300), screen.Middle, 1))
	r.physical(-ctrlCode)
	p.expect("pointer", "button-press 2 300 300 0", "button-release 2 300 300 0")
	r.ok(r.Click(r.ctx, pt(400, 300), screen.Left, 2))
	p.MustAwait(t, "pointer 2button-press 1 400 300")
	p.expect("pointer", "button-release 1 400 300 0")
	r.ok(r.Scroll(r.ctx, pt(400, 300), -1, 2))
	r.ok(r.Scroll(r.ctx, pt(400, 300), 1, -1))
	p.expect("pointer", "down", "down", "left", "up", "right")

	r.desk.MustOutput(t, "xmodmap", "-e", "pointer = 3 2 1")
	r.ok(r.Drag(r.ctx, []screen.Point{pt(150, 200), pt(300, 400), pt(333, 222)}, screen.Left))
	p.expect("pointer", "button-press 1 150 200 0", "button-release 1 333 222 0")

	for _, outside := range []screen.Point{pt(-0.5, 3), pt(1280, 3), pt(65536+200, 200), pt(math.NaN(), 3)} {
		if err := r.Click(r.ctx, outside, screen.Left, 1); err == nil {
			t.Errorf("it clicked at %v", outside)
		}
	}
}

func TestDesktopStoppedDragLetsGo(t *testing.T) {
	r := newRig(t, desktoptest.Options{NoWindowManager: true})
	for _, stop := range []func(cancel func()){func(cancel func()) { cancel() }, func(func()) { _ = r.Close() }} {
		witness := &rig{Display: r.open(), t: t}
		ctx, cancel := context.WithCancel(r.ctx)
		defer cancel()
		done := make(chan error)
		go func() { done <- r.Drag(ctx, longDrag(), screen.Left) }()
		r.eventually("the button is down", witness.buttonsDown)
		stop(cancel)
		if err := <-done; !errors.Is(err, context.Canceled) && !errors.Is(err, screen.ErrGone) {
			t.Errorf("the drag ends with %v", err)
		}
		r.eventually("the button is up", func() bool { return !witness.buttonsDown() })
	}
}

const victimFlag = "-be-killed-during"

// beVictim is an oa that is about to be killed.
func beVictim(action string) {
	ctx := context.Background()
	children, _ := proc.Open("")
	d, err := Open(ctx, os.Environ(), children)
	if err != nil {
		panic(err)
	}
	if action == "drag" {
		panic(d.Drag(ctx, longDrag(), screen.Left))
	}
	// A chord is one write, so the server is told to stop in the middle of it.
	panic(d.atKeyboard(ctx, false, func(ctx context.Context, t *typist) error {
		code, err := t.borrowOne(ctx, screen.KeyOf('日'))
		if err != nil {
			return err
		}
		var b batch
		t.hold(&b, xproto.KeyPress, ctrlCode, 0)
		t.hold(&b, xproto.KeyPress, code, 600_000)
		return t.play(ctx, b)
	}))
}

func TestDesktopKilledOaLeavesNothingDown(t *testing.T) {
	r := newRig(t, desktoptest.Options{}, "xmodmap", "xdotool")
	self, err := os.Executable()
	r.ok(err)
	kill := func(action string, begun func() bool) {
		// Under a keeper, its guardian would be ended with it.
		victim := r.desk.Command(self, victimFlag, action)
		victim.Stderr = os.Stderr
		r.ok(victim.Start())
		defer func() { _, _ = victim.Process.Kill(), victim.Wait() }()
		r.eventually("the "+action+" has begun", begun)
	}
	kill("drag", r.buttonsDown)
	r.eventually("the button is up", func() bool { return !r.buttonsDown() })

	r.sh("xdotool key Caps_Lock")
	layout, state := r.sh("xmodmap -pke"), r.keyboard()
	kill("chord", func() bool {
		now := r.keyboard()
		return now.held == xproto.ModMaskControl && now.locked == 0 && strings.Contains(r.sh("xmodmap -pke"), "U65E5")
	})
	r.eventually("the keyboard is as before", func() bool { return r.keyboard() == state && r.sh("xmodmap -pke") == layout })
}

func TestDesktopStoppedDragDropsWhereItBegan(t *testing.T) {
	r := newRig(t, desktoptest.Options{})
	p := r.probe("gtk", "editor")
	r.place(p, probeFrame)
	ctx, cancel := context.WithCancel(r.ctx)
	defer cancel()
	done := make(chan error)
	go func() { done <- r.Drag(ctx, append([]screen.Point{pt(150, 450)}, longDrag()...), screen.Left) }()
	r.eventually("it is under way", func() bool { at, _, _ := r.pointerAt(); return r.buttonsDown() && at.X > 200 && at.Y < 400 })
	cancel()
	<-done
	p.expect("pointer", "button-press 1 150 450 0", "button-release 1 150 450 0")
}
