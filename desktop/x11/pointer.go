package x11

import (
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"slices"
	"time"

	"github.com/jezek/xgb/xproto"

	"github.com/oa/oa/desktop/screen"
)

// The pointer's buttons, as programs see them.
const (
	leftButton byte = iota + 1
	middleButton
	rightButton
	wheelUp
	wheelDown
	wheelLeft
	wheelRight
)

const (
	// pressPause, in milliseconds, gives each press a time of its own. Chromium takes two with the same for one.
	pressPause = 2
	// A drag rests at both ends, for programs to start it and to agree on the drop.
	dragRest = 60 * time.Millisecond
	dragTick = 8 * time.Millisecond
	// dragStride is the pixels of a tick, within the bounds on the ticks of a leg.
	dragStride, fewestTicks, mostTicks = 12, 4, 40
)

var buttons = [...]screen.Button{screen.Left, screen.Middle, screen.Right}

func buttonNumber(b screen.Button) (byte, error) {
	if i := slices.Index(buttons[:], b); i >= 0 {
		return leftButton + byte(i), nil
	}
	return 0, fmt.Errorf("there is no button %q; use left, right or middle", b)
}

// Move implements screen.Input.
func (d *Display) Move(ctx context.Context, to screen.Point) error {
	return d.act(ctx, func(ctx context.Context) error {
		if err := d.refuseOutside(to); err != nil {
			return err
		}
		return d.send(ctx, d.motion(to))
	})
}

// Click implements screen.Input.
func (d *Display) Click(ctx context.Context, at screen.Point, b screen.Button, count int) error {
	button, err := buttonNumber(b)
	if err != nil {
		return err
	}
	return d.act(ctx, func(ctx context.Context) error { return d.click(ctx, at, button, max(count, 1)) })
}

// Scroll implements screen.Input.
func (d *Display) Scroll(ctx context.Context, at screen.Point, dx, dy int) error {
	return d.act(ctx, func(ctx context.Context) error {
		for i, notches := range []int{-dy, dy, -dx, dx} {
			if notches > 0 {
				if err := d.click(ctx, at, wheelUp+byte(i), notches); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func (d *Display) click(ctx context.Context, at screen.Point, button byte, count int) error {
	button, err := d.reach(ctx, button, at)
	for ; err == nil && count > 0; count-- {
		// Each press brings its own motion, lest the owner have nudged the mouse.
		b := d.motion(at)
		release := d.hold(&b, xproto.ButtonPress, button, 0)
		b.events = append(b.events, release...)
		if err = d.send(ctx, b); err == nil {
			time.Sleep(pressPause * time.Millisecond)
		}
	}
	return err
}

// Drag implements screen.Input.
func (d *Display) Drag(ctx context.Context, path []screen.Point, b screen.Button) error {
	button, err := buttonNumber(b)
	if err != nil {
		return err
	}
	if len(path) < 2 {
		return errors.New("a drag needs a point to start from and one to end at")
	}
	return d.act(ctx, func(ctx context.Context) error {
		button, err := d.reach(ctx, button, path...)
		if err != nil {
			return err
		}
		start := d.motion(path[0])
		release := d.hold(&start, xproto.ButtonPress, button, 0)
		if err = d.send(ctx, start); err != nil {
			return err
		}
		if err = d.travel(ctx, path); err != nil {
			// What is dropped half-way may land in any folder. Where it came from, nothing happens.
			back := d.motion(path[0]).events
			_ = d.hands.wire.run(back)
			time.Sleep(dragRest)
			// The owner's hand may have moved the pointer again.
			release = slices.Concat(back, release)
		}
		return errors.Join(err, d.hands.wire.run(release))
	})
}

func (d *Display) travel(ctx context.Context, path []screen.Point) error {
	err := sleep(ctx, dragRest)
	for i, to := range path[1:] {
		from := path[i]
		ticks := min(max(math.Ceil(math.Hypot(to.X-from.X, to.Y-from.Y)/dragStride), fewestTicks), mostTicks)
		for left := ticks - 1; left >= 0 && err == nil; left-- {
			share := left / ticks
			if err = d.send(ctx, d.motion(screen.Point{X: to.X + (from.X-to.X)*share, Y: to.Y + (from.Y-to.Y)*share})); err == nil {
				err = sleep(ctx, dragTick)
			}
		}
	}
	if err != nil {
		return err
	}
	return sleep(ctx, dragRest)
}

func (d *Display) motion(to screen.Point) batch {
	return batch{events: d.fake(xproto.MotionNotify, 0, 0, to.Floor())}
}

// refuseOutside keeps the server from moving a point to the nearest edge, where something else is.
func (d *Display) refuseOutside(points ...screen.Point) error {
	layout, err := d.monitors()
	if err != nil {
		return err
	}
	for _, p := range points {
		if _, ok := layout.At(p); !ok || math.IsNaN(p.X+p.Y) {
			return fmt.Errorf("(%g, %g) is on no monitor; together they span %v", p.X, p.Y, layout.Bounds())
		}
	}
	return nil
}

// reach gets ready to press a button at the points, and returns the physical one that stands for it: a left-handed owner has them swapped.
func (d *Display) reach(ctx context.Context, button byte, points ...screen.Point) (byte, error) {
	asked := xproto.GetPointerMapping(d.conn)
	if err := d.refuseOutside(points...); err != nil {
		return 0, err
	}
	state, err := d.keyboardState()
	if err == nil && state.held != 0 {
		err = d.lift(ctx, state.down)
	}
	if err != nil {
		return 0, err
	}
	mapping, err := asked.Reply()
	if err != nil {
		return 0, err
	}
	physical := slices.Index(mapping.Map, button)
	if physical < 0 {
		return 0, fmt.Errorf("button %d is switched off; `xmodmap -e 'pointer = default'` brings it back", button)
	}
	return byte(physical + 1), nil
}

// pointerAt returns where the pointer is, and the child of the root there.
func (d *Display) pointerAt() (image.Point, xproto.Window, error) {
	reply, err := xproto.QueryPointer(d.conn, d.root).Reply()
	if err != nil {
		return image.Point{}, 0, err
	}
	return image.Pt(int(reply.RootX), int(reply.RootY)), reply.Child, nil
}
