package macos

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/oa/oa/desktop/screen"
)

// A server is the window server as the hands need it.
type server interface {
	// ready says why events would be dropped.
	ready(context.Context) error
	Monitors(context.Context) (screen.Layout, error)
	keymap(context.Context) (keymap, error)
	post(event) error
	pointer() screen.Point
	buttonDown(button) bool
	keyDown(keyCode) bool
}

const (
	// Posting does not wait, and events that come too close together are lost or handled out of order.
	eventTime = 4 * time.Millisecond
	stepTime  = 10 * time.Millisecond
	gripTime  = 80 * time.Millisecond
	// answerTime is how long the system or a program may take to show that it has obeyed.
	answerTime = time.Second

	linesPerNotch = 3
)

const (
	// Permissions belong to the program that started oa, and to the exact binary if there is none.
	settingsRepair = " in System Settings > Privacy & Security, for the terminal that starts oa (or for oa itself, again after each update), " +
		"then run `oa shutdown` and restart that terminal"
	accessibilityRepair = "switch on Accessibility" + settingsRepair
)

// hands is screen.Input, one gesture at a time.
type hands struct {
	server server
	note   heldNote
	busy   chan struct{}
	life   context.Context
	end    context.CancelFunc
}

func newHands(s server, note heldNote) *hands {
	h := &hands{server: s, note: note, busy: make(chan struct{}, 1)}
	h.life, h.end = context.WithCancel(context.Background())
	return h
}

// rest returns once nothing is held, and refuses later gestures.
func (h *hands) rest() {
	h.end()
	h.busy <- struct{}{}
	<-h.busy
}

// within returns a context that also ends at rest.
func (h *hands) within(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	forget := context.AfterFunc(h.life, cancel)
	return ctx, func() { forget(); cancel() }
}

func (h *hands) act(ctx context.Context, gesture func(context.Context) error) error {
	ctx, cancel := h.within(ctx)
	defer cancel()
	select {
	case h.busy <- struct{}{}:
		defer func() { <-h.busy }()
	case <-ctx.Done():
	}
	if h.life.Err() != nil {
		return screen.ErrGone
	}
	if err := cmp.Or(ctx.Err(), h.server.ready(ctx)); err != nil {
		return err
	}
	h.mend()
	return gesture(ctx)
}

// send cannot be cancelled, and goes on after a failure, so that every release is made.
func (h *hands) send(events ...event) (first error) {
	for _, e := range events {
		// Without its modifier, a key would mean something else.
		if first != nil && e.kind == keyDown {
			continue
		}
		first = cmp.Or(first, h.server.post(e))
		time.Sleep(eventTime)
	}
	return first
}

// mend lets go of what a killed oa held, unless the owner has pressed it since.
func (h *hands) mend() {
	h.note.inherit(func(left held) {
		for _, b := range left.Buttons {
			if b <= 2 && h.server.buttonDown(b) {
				_ = h.send(b.up(h.server.pointer(), 1))
			}
		}
		for _, up := range stroke(left.Keys)[len(left.Keys):] {
			if h.server.keyDown(up.key) {
				_ = h.send(up)
			}
		}
	})
}

func (h *hands) shown(ctx context.Context, p screen.Point) error {
	layout, err := h.server.Monitors(ctx)
	if _, found := layout.At(p); err == nil && !found {
		return fmt.Errorf("no monitor shows %v; look at the screen again", p.Floor())
	}
	return err
}

// reach moves the pointer and sees it arrive, which is the only sign that events are taken.
func (h *hands) reach(ctx context.Context, to screen.Point) error {
	if err := h.shown(ctx, to); err != nil {
		return err
	}
	if err := h.send(event{kind: mouseMoved, at: to, by: distance(h.server.pointer(), to)}); err != nil {
		return err
	}
	arrived := func() bool { off := distance(h.server.pointer(), to); return math.Hypot(off.X, off.Y) < 1.5 }
	if !eventually(ctx, answerTime, arrived) {
		return cmp.Or(ctx.Err(), errors.New("the pointer did not move as told; let go of the mouse, or "+accessibilityRepair))
	}
	return pause(ctx, stepTime)
}

func (h *hands) Move(ctx context.Context, to screen.Point) error {
	return h.act(ctx, func(ctx context.Context) error { return h.reach(ctx, to) })
}

func (h *hands) Click(ctx context.Context, at screen.Point, b screen.Button, count int) error {
	pressed, err := buttonOf(b)
	if err != nil {
		return err
	}
	return h.act(ctx, func(ctx context.Context) error {
		if err := h.reach(ctx, at); err != nil {
			return err
		}
		defer h.note.write(held{Buttons: []button{pressed}})()
		for click := 1; click <= max(count, 1); click++ {
			if err := cmp.Or(h.send(pressed.down(at, click), pressed.up(at, click)), ctx.Err()); err != nil {
				return err
			}
		}
		return nil
	})
}

func (h *hands) Drag(ctx context.Context, path []screen.Point, b screen.Button) error {
	pressed, err := buttonOf(b)
	if err != nil {
		return err
	}
	if len(path) < 2 {
		return errors.New("a drag needs a start and an end")
	}
	start, end := path[0], path[len(path)-1]
	return h.act(ctx, func(ctx context.Context) error {
		if err := h.shown(ctx, end); err != nil {
			return err
		}
		if err := h.reach(ctx, start); err != nil {
			return err
		}
		defer h.note.write(held{Buttons: []button{pressed}})()
		if err := h.carry(ctx, path, pressed); err != nil {
			// What is dropped half-way may land in any folder. Where it came from, nothing happens.
			_ = h.send(pressed.dragged(h.server.pointer(), start))
			time.Sleep(gripTime)
			_ = h.send(pressed.up(start, 1))
			return err
		}
		return h.send(pressed.up(end, 1))
	})
}

func (h *hands) carry(ctx context.Context, path []screen.Point, b button) error {
	at := path[0]
	if err := cmp.Or(h.send(b.down(at, 1)), pause(ctx, gripTime)); err != nil {
		return err
	}
	for _, stop := range glide(path) {
		if err := cmp.Or(h.send(b.dragged(at, stop)), pause(ctx, stepTime)); err != nil {
			return err
		}
		at = stop
	}
	return pause(ctx, gripTime)
}

func (h *hands) Scroll(ctx context.Context, at screen.Point, dx, dy int) error {
	return h.act(ctx, func(ctx context.Context) error {
		err := h.reach(ctx, at)
		for err == nil && (dx != 0 || dy != 0) {
			x, y := cmp.Compare(dx, 0), cmp.Compare(dy, 0)
			dx, dy = dx-x, dy-y
			lines := screen.Point{X: float64(-x * linesPerNotch), Y: float64(-y * linesPerNotch)}
			err = cmp.Or(h.send(event{kind: scrollWheel, at: at, by: lines}), ctx.Err())
		}
		return err
	})
}

func (h *hands) Press(ctx context.Context, chord screen.Chord) error {
	return h.act(ctx, func(ctx context.Context) error {
		keys, err := keysOf(chord, func() (keymap, error) { return h.server.keymap(ctx) })
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil && len(chord) == 1 {
			if r, writes := chord[0].Rune(); writes {
				return h.send(character(r)...)
			}
		}
		if err != nil {
			return err
		}
		defer h.note.write(held{Keys: keys})()
		return h.send(stroke(keys)...)
	})
}

func (h *hands) Type(ctx context.Context, text string) error {
	return h.act(ctx, func(ctx context.Context) error {
		defer h.note.write(held{Keys: []keyCode{0, keySpace, keyTab, keyReturn}})()
		for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
			// Were the screen locked meanwhile, the rest would go into its password field.
			if err := cmp.Or(ctx.Err(), h.server.ready(ctx)); err != nil {
				return err
			}
			if err := h.send(character(r)...); err != nil {
				return err
			}
		}
		return nil
	})
}

func pause(ctx context.Context, length time.Duration) error {
	select {
	case <-time.After(length):
	case <-ctx.Done():
	}
	return ctx.Err()
}

// eventually reports whether done comes true within patience.
func eventually(ctx context.Context, patience time.Duration, done func() bool) bool {
	for end := time.Now().Add(patience); !done(); {
		if time.Now().After(end) || pause(ctx, stepTime) != nil {
			return false
		}
	}
	return true
}
