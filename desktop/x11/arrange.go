package x11

import (
	"context"
	"fmt"
	"image"
	"math"
	"slices"
	"time"

	"github.com/jezek/xgb/xproto"
)

const (
	// byPager marks a request as the owner's own wish, which a window manager does not second-guess.
	byPager = 2
	// managerTime is how long a window manager gets to give the focus, and placingTime to move a window that may refuse.
	managerTime = 5 * time.Second
	placingTime = time.Second
	managerPoll = 3 * time.Millisecond
)

func (d *Display) find(id string) (window, []window, error) {
	all, err := d.windows()
	if err != nil {
		return window{}, nil, err
	}
	if i := slices.IndexFunc(all, func(w window) bool { return w.ID == id }); i >= 0 {
		return all[i], all, nil
	}
	return window{}, nil, fmt.Errorf("there is no window %s; it may have closed, so list the windows again", id)
}

// managerTakes reports whether a window manager runs and takes such requests. One that has died leaves its list behind.
func (d *Display) managerTakes(kind xproto.Atom) bool {
	supported := d.property(d.root, d.atoms.supported)
	check, _ := d.property(d.root, d.atoms.managerCheck).number()
	echo, _ := d.property(xproto.Window(check), d.atoms.managerCheck).number()
	return check != 0 && echo == check && slices.Contains(supported.atoms(), kind)
}

// await looks at a window until it is as wanted, or the time is over.
func (d *Display) await(ctx context.Context, id string, limit time.Duration, wanted func(w window, all []window) bool) (window, bool, error) {
	for deadline, pause := time.Now().Add(limit), managerPoll; ; pause = min(pause*3/2, 10*managerPoll) {
		w, all, err := d.find(id)
		if err != nil {
			return w, false, err
		}
		if reached := wanted(w, all); reached || time.Now().After(deadline) {
			return w, reached, nil
		}
		if err := sleep(ctx, pause); err != nil {
			return w, false, err
		}
	}
}

// arrange runs a change to a window.
func (d *Display) arrange(ctx context.Context, id string, change func(context.Context, window, xproto.Timestamp) error) error {
	return d.do(ctx, func(ctx context.Context) error {
		if err := d.refuseLocked(); err != nil {
			return err
		}
		w, _, err := d.find(id)
		if err != nil {
			return err
		}
		now, err := d.serverTime(ctx)
		if err != nil || ctx.Err() != nil {
			return context.Cause(ctx)
		}
		return change(ctx, w, now)
	})
}

// Focus implements screen.Windows. It returns once the window, or a dialog of it, has the focus.
func (d *Display) Focus(ctx context.Context, id string) error {
	return d.arrange(ctx, id, func(ctx context.Context, w window, now xproto.Timestamp) (err error) {
		if !w.Popup && d.managerTakes(d.atoms.activeWindow) {
			if current, ok := d.property(d.root, d.atoms.currentDesktop).number(); ok && w.desktop != everyDesktop && w.desktop != current {
				_ = d.message(d.root, d.root, d.atoms.currentDesktop, w.desktop, uint32(now))
			}
			err = d.message(d.root, w.id, d.atoms.activeWindow, byPager, uint32(now))
		} else {
			xproto.MapWindow(d.conn, w.id)
			xproto.ConfigureWindow(d.conn, w.id, xproto.ConfigWindowStackMode, []uint32{xproto.StackModeAbove})
			if _, _, err = d.await(ctx, id, managerTime, func(w window, _ []window) bool { return !w.Hidden }); err == nil {
				xproto.SetInputFocus(d.conn, xproto.InputFocusPointerRoot, w.id, xproto.TimeCurrentTime)
			}
		}
		if err != nil {
			return err
		}
		_, focused, err := d.await(ctx, id, managerTime, holdsFocus)
		if err == nil && !focused {
			return fmt.Errorf("the window manager did not give %q the focus; close any open menu, or click the window", w.Title)
		}
		return err
	})
}

func holdsFocus(w window, all []window) bool {
	if w.Focused || w.Hidden {
		return w.Focused
	}
	// The bound is for dialogs that name each other as parents.
	i := slices.IndexFunc(all, func(other window) bool { return other.Focused && other.Modal })
	for range all {
		if i < 0 {
			break
		}
		parent := all[i].Parent
		if parent == w.ID || parent == "" && all[i].Modal && all[i].PID == w.PID {
			return true
		}
		i = slices.IndexFunc(all, func(other window) bool { return other.ID == parent })
	}
	return false
}

// Place implements screen.Windows. A program may keep to sizes of its own, so the caller reads the outcome back.
func (d *Display) Place(ctx context.Context, id string, frame image.Rectangle) error {
	if frame.Empty() || !frame.In(image.Rect(math.MinInt16, math.MinInt16, math.MaxInt16, math.MaxInt16)) {
		return fmt.Errorf("a window cannot have the frame %v", frame)
	}
	return d.arrange(ctx, id, func(ctx context.Context, w window, _ xproto.Timestamp) error {
		w, err := d.loosen(ctx, w)
		if err != nil {
			return err
		}
		// Under north-west gravity the position is the frame's, and the size the program's.
		at := frame.Min.Sub(image.Pt(w.Shadow.Left, w.Shadow.Top))
		size := frame.Size().Add(w.Bounds.Size()).Sub(w.Frame.Size())
		values := []uint32{uint32(at.X), uint32(at.Y), uint32(max(size.X, 1)), uint32(max(size.Y, 1))}
		const allFour = xproto.ConfigWindowX | xproto.ConfigWindowY | xproto.ConfigWindowWidth | xproto.ConfigWindowHeight
		if !w.Popup && d.managerTakes(d.atoms.moveResize) {
			err = d.message(d.root, w.id, d.atoms.moveResize, append([]uint32{xproto.GravityNorthWest | allFour<<8 | byPager<<12}, values...)...)
		} else {
			err = xproto.ConfigureWindowChecked(d.conn, w.id, allFour, values).Check()
		}
		if err != nil {
			return err
		}
		_, _, err = d.await(ctx, id, placingTime, func(now window, _ []window) bool { return now.Frame == frame })
		return err
	})
}

// loosen ends the states in which a window manager ignores a request to move.
func (d *Display) loosen(ctx context.Context, w window) (window, error) {
	const remove = 0
	a := &d.atoms
	if !hasAny(w.states, a.fullScreen, a.fullWidth, a.fullHeight) || !d.managerTakes(a.state) {
		return w, nil
	}
	_ = d.message(d.root, w.id, a.state, remove, uint32(a.fullScreen), 0, byPager)
	_ = d.message(d.root, w.id, a.state, remove, uint32(a.fullWidth), uint32(a.fullHeight), byPager)
	_, _, err := d.await(ctx, w.ID, placingTime, func(now window, _ []window) bool {
		return !hasAny(now.states, a.fullScreen, a.fullWidth, a.fullHeight) && now.Frame != w.Frame
	})
	if err != nil {
		return w, err
	}
	// The program changes its shadow in turn.
	waiting, cancel := context.WithTimeout(ctx, placingTime)
	defer cancel()
	_ = d.ping(waiting, w.id, pacingTime)
	w, _, err = d.find(w.ID)
	return w, err
}

// Dismiss implements screen.Windows.
func (d *Display) Dismiss(ctx context.Context, id string) error {
	return d.arrange(ctx, id, func(_ context.Context, w window, now xproto.Timestamp) error {
		// A window manager would kill the program of a window that takes no such request.
		if !slices.Contains(d.property(w.id, d.atoms.protocols).atoms(), d.atoms.deleteWindow) {
			return fmt.Errorf("%q cannot be asked to close; use its own way to quit", w.Title)
		}
		return d.message(w.id, w.id, d.atoms.protocols, uint32(d.atoms.deleteWindow), uint32(now))
	})
}
