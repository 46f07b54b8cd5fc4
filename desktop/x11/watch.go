package x11

import (
	"context"
	"image"
	"slices"

	"github.com/jezek/xgb/xproto"

	"github.com/oa/oa/desktop/screen"
)

// jitter is how many pixels a mouse may stray when its desk is knocked.
const jitter = 6

// A watcher follows the owner's hands.
type watcher struct {
	stop   screen.Chord
	keymap *keymap
	// down is the keys that the owner holds, whatever oa has released for them.
	down keySet
	// drift adds up the owner's share of the pointer's way, so that it shows also while oa drags.
	at, drift image.Point
}

// Watch implements screen.Display. It grabs nothing, so the chord also reaches the focused program.
func (d *Display) Watch(ctx context.Context, stop screen.Chord, taken func(why error)) error {
	if err := d.need("noticing the owner's mouse and stop key", extRecord, extKeyboard); err != nil {
		return err
	}
	return d.begin(ctx, func(ctx context.Context) (func(), error) {
		w := &watcher{stop: stop}
		t, err := d.openTap(ctx)
		if err == nil {
			w.at, _, err = d.pointerAt()
		}
		if err == nil {
			w.down, err = d.ownersKeys()
		}
		if err != nil {
			return nil, err
		}
		return func() {
			t.each(func(e input) {
				if e.kind == xproto.KeyPress && !e.own {
					w.keymap, _ = call(ctx, d, func(context.Context) (*keymap, error) { return d.keymap() })
				}
				if why := w.see(e); why != nil && ctx.Err() == nil {
					taken(why)
				}
			})
		}, nil
	})
}

// begin sets up something that then runs in the background. Its context ends with ctx, with the connection, or with a failed start.
func (d *Display) begin(ctx context.Context, setUp func(context.Context) (run func(), err error)) error {
	lasting, cancel := d.within(ctx)
	run, err := call(ctx, d, func(context.Context) (func(), error) { return setUp(lasting) })
	if err != nil {
		cancel()
		return err
	}
	go func() {
		defer cancel()
		run()
	}()
	return nil
}

func (w *watcher) see(e input) error {
	switch {
	case e.kind == xproto.MotionNotify:
		if !e.own {
			w.drift = w.drift.Add(e.at.Sub(w.at))
		}
		if w.at = e.at; w.drift.X*w.drift.X+w.drift.Y*w.drift.Y > jitter*jitter {
			w.drift = image.Point{}
			return screen.ErrMoved
		}
	case e.own:
	case e.kind == xproto.KeyRelease:
		w.down.remove(e.detail)
	case e.kind == xproto.KeyPress:
		if w.down.add(e.detail); w.completesStop(e.detail, groupOf(e.state)) {
			return screen.ErrStopKey
		}
	}
	return nil
}

func groupOf(state uint16) int { return int(state >> 13 & 3) }

// completesStop reports whether a key is part of the chord, and all of that is down. Further keys do not spoil it.
func (w *watcher) completesStop(pressed byte, group int) bool {
	if w.keymap == nil {
		return false
	}
	is := func(code byte, sym screen.Key) bool {
		return w.keymap.role(code) == sym || w.keymap.shortcut(code, group) == sym ||
			w.keymap.symbol(code, group, 0) == sym || w.keymap.symbol(code, group, xproto.ModMaskShift) == sym
	}
	missing := slices.Clone(w.stop)
	for code := range 256 {
		if w.down.has(byte(code)) {
			missing = slices.DeleteFunc(missing, func(sym screen.Key) bool { return is(byte(code), sym) })
		}
	}
	return len(missing) == 0 && slices.ContainsFunc(w.stop, func(sym screen.Key) bool { return is(pressed, sym) })
}

func (d *Display) ownersKeys() (keySet, error) {
	if d.hands.lifted.Load() && d.has(extInput) {
		return d.physicallyDown(), nil
	}
	state, err := d.keyboardState()
	return state.down, err
}
