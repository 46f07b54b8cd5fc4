//go:build linux

package wayland

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/oa/oa/desktop/screen"
)

const (
	// A drag moves dragStride units every dragTick, in dragSteps at least and mostDragSteps at most between two points.
	dragStride, dragSteps, mostDragSteps = 12, 6, 60
	dragTick                             = 10 * time.Millisecond
	// dragRest lets a program notice that a drag has begun, and accept its drop.
	dragRest = 80 * time.Millisecond
	// tidyTime is short enough for a stopped drag to go back and let go while Close waits.
	tidyTime = 300 * time.Millisecond
	// notchGap keeps notches from being merged.
	notchGap = 5 * time.Millisecond
	// passage is how many characters are typed between looks at the lock and at the owner's hand.
	passage = 200
	// adoption is how long programs get to pick up the first pointer or keyboard of a seat. Until then, events go to nobody.
	adoption = 300 * time.Millisecond

	verticalAxis, horizontalAxis = 0, 1
	// wl_seat's capabilities.
	hasPointer, hasKeyboard = 1, 2
)

// A pointer and a keyboard are used by one action at a time. Each action begins with prepare.
type (
	pointer interface {
		prepare(ctx context.Context) error
		move(ctx context.Context, layout screen.Layout, m screen.Monitor, to screen.Point) error
		click(ctx context.Context, button uint32) error
		// hold has the button down while during runs.
		hold(ctx context.Context, button uint32, during func() error) error
		notch(ctx context.Context, axis uint32, direction int) error
	}
	keyboard interface {
		prepare(ctx context.Context) error
		press(ctx context.Context, chord screen.Chord) error
		write(ctx context.Context, text []rune) error
	}
)

func buttonCode(b screen.Button) (uint32, error) {
	const left = 0x110
	if i := slices.Index([]screen.Button{screen.Left, screen.Right, screen.Middle}, b); i >= 0 {
		return left + uint32(i), nil
	}
	return 0, fmt.Errorf("there is no %q button; use left, right or middle", b)
}

// act runs one action on an unlocked screen, and ends it when the display is closed.
func (d *display) act(ctx context.Context, prepare, action func(context.Context) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(d.open, cancel)()
	select {
	case d.hands <- struct{}{}:
		defer func() { <-d.hands }()
	case <-ctx.Done():
		return ctx.Err()
	}
	for _, step := range []func(context.Context) error{d.conn.Sync, d.unlocked, prepare} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	defer d.watchers.acting()()
	return action(ctx)
}

// plugIn runs attach, which makes a device, and waits for programs if the seat had none of its kind.
func (d *display) plugIn(ctx context.Context, capability uint32, attach func() error) error {
	had := d.capabilities.Load()&capability != 0
	if err := attach(); err != nil {
		return err
	}
	if err := d.conn.Sync(ctx); err != nil || had {
		return err
	}
	return pause(ctx, adoption)
}

// A hand is the pointer for the length of an action.
type hand struct {
	pointer
	layout screen.Layout
}

// point checks that monitors show the path, moves to its start, and runs then.
func (d *display) point(ctx context.Context, path []screen.Point, then func(context.Context, hand) error) error {
	layout, err := d.Monitors(ctx)
	if err != nil {
		return err
	}
	for _, p := range path {
		if _, ok := layout.At(p); !ok {
			return fmt.Errorf("no monitor shows (%g, %g); take a new look at the screen", p.X, p.Y)
		}
	}
	return d.act(ctx, d.pointer.prepare, func(ctx context.Context) error {
		h := hand{d.pointer, layout}
		// Entering a surface is no motion, and menus and hover effects wait for one.
		for _, p := range []screen.Point{{X: path[0].X + 1, Y: path[0].Y}, path[0]} {
			if err := h.pass(ctx, p); err != nil {
				return err
			}
		}
		return then(ctx, h)
	})
}

// pass skips a point between the monitors.
func (h hand) pass(ctx context.Context, p screen.Point) error {
	if m, ok := h.layout.At(p); ok && ctx.Err() == nil {
		return h.move(ctx, h.layout, m, p)
	}
	return ctx.Err()
}

func (h hand) glide(ctx context.Context, from, to screen.Point) error {
	steps := min(max(int(math.Hypot(to.X-from.X, to.Y-from.Y)/dragStride), dragSteps), mostDragSteps)
	for left := steps - 1; left >= 0; left-- {
		back := float64(left) / float64(steps)
		if err := h.pass(ctx, screen.Point{X: to.X - (to.X-from.X)*back, Y: to.Y - (to.Y-from.Y)*back}); err != nil {
			return err
		}
		_ = pause(ctx, dragTick)
	}
	return ctx.Err()
}

func (d *display) Move(ctx context.Context, to screen.Point) error {
	return d.point(ctx, []screen.Point{to}, func(context.Context, hand) error { return nil })
}

func (d *display) Click(ctx context.Context, at screen.Point, b screen.Button, count int) error {
	code, err := buttonCode(b)
	if err != nil {
		return err
	}
	return d.point(ctx, []screen.Point{at}, func(ctx context.Context, h hand) (err error) {
		for i := 0; i < max(count, 1) && err == nil; i++ {
			if err = ctx.Err(); err == nil {
				err = h.click(ctx, code)
			}
		}
		return err
	})
}

func (d *display) Drag(ctx context.Context, path []screen.Point, b screen.Button) error {
	code, err := buttonCode(b)
	if err != nil {
		return err
	}
	if len(path) < 2 {
		return errors.New("a drag needs a start and an end")
	}
	return d.point(ctx, path, func(ctx context.Context, h hand) error {
		return h.hold(ctx, code, func() error {
			err := h.carry(ctx, path)
			if err != nil {
				// What is dropped half-way may land in any folder. Where it came from, nothing happens.
				_ = tidy(ctx, func(ctx context.Context) error { return h.pass(ctx, path[0]) })
				time.Sleep(dragRest)
			}
			return err
		})
	})
}

func (h hand) carry(ctx context.Context, path []screen.Point) error {
	_ = pause(ctx, dragRest)
	for i, to := range path[1:] {
		if err := h.glide(ctx, path[i], to); err != nil {
			return err
		}
	}
	return pause(ctx, dragRest)
}

// tidy runs a step that has to follow even an action that was cancelled.
func tidy(ctx context.Context, step func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), tidyTime)
	defer cancel()
	return step(ctx)
}

func (d *display) Scroll(ctx context.Context, at screen.Point, dx, dy int) error {
	return d.point(ctx, []screen.Point{at}, func(ctx context.Context, h hand) error {
		for axis, notches := range [...]int{verticalAxis: dy, horizontalAxis: dx} {
			for range max(notches, -notches) {
				if err := pause(ctx, notchGap); err != nil {
					return err
				}
				if err := h.notch(ctx, uint32(axis), min(max(notches, -1), 1)); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func (d *display) Press(ctx context.Context, chord screen.Chord) error {
	return d.act(ctx, d.keyboard.prepare, func(ctx context.Context) error {
		defer d.watchers.pressing(chord)()
		return d.keyboard.press(ctx, chord)
	})
}

func (d *display) Type(ctx context.Context, text string) error {
	runes := []rune(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text))
	if i := slices.IndexFunc(runes, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }); i >= 0 {
		return fmt.Errorf("the text holds the control character %U, which no key writes; press keys with desktop_key", runes[i])
	}
	for part := range slices.Chunk(runes, passage) {
		var due bool
		if err := d.act(ctx, d.keyboard.prepare, func(ctx context.Context) error {
			d.unheard += len(part)
			due, d.unheard = d.unheard >= passage, d.unheard%passage
			return d.keyboard.write(ctx, part)
		}); err != nil {
			return err
		}
		if due {
			d.watchers.listen(ctx)
		}
	}
	return nil
}
