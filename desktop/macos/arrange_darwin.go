package macos

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
)

// A target is a window of a program, which is an accessibility element.
type target struct {
	app ref
	focus
}

func (d *display) arrange(ctx context.Context, id string, change func(context.Context, target) error) error {
	if ax.windowNumber == nil {
		return fmt.Errorf("this macOS does not let oa arrange windows; update oa, or use the pointer: %w", errors.ErrUnsupported)
	}
	return d.act(ctx, func(ctx context.Context) error {
		all := surfaces(allWindows)
		i := slices.IndexFunc(all, func(s surface) bool { return windowID(s.number) == id })
		if i < 0 {
			return fmt.Errorf("there is no window %s; list the windows again", id)
		}
		_, err := aside(ctx, func() (struct{}, error) {
			systemElement().release()
			t := target{ax.application(int32(all[i].pid)), focus{all[i].pid, all[i].number}}
			defer t.app.release()
			return struct{}{}, change(ctx, t)
		})
		return err
	})
}

// element is 0 for a window in another Space. The caller releases it.
func (t target) element() ref {
	list := t.app.attribute("AXWindows")
	defer list.release()
	for _, w := range list.items() {
		if w.windowNumber() == t.window {
			return cf.retain(w)
		}
	}
	return 0
}

var errUnlisted = errors.New("the window's program does not offer it: it is a sheet or a panel, is in another Space, or the program is busy; switch to it, or use the pointer")

func (d *display) Focus(ctx context.Context, id string) error {
	return d.arrange(ctx, id, func(ctx context.Context, t target) error {
		// Bringing the program forward first also goes to its Space.
		t.app.set("AXHidden", cf.no)
		if err := t.app.set("AXFrontmost", cf.yes).explain("focused"); err != nil {
			return err
		}
		var w ref
		if !eventually(ctx, 2*answerTime, func() bool { w = t.element(); return w != 0 || t.inFront() }) {
			return cmp.Or(ctx.Err(), errUnlisted)
		}
		defer w.release()
		if w != 0 && ctx.Err() == nil {
			// Not every window takes each of these, so the outcome is what counts.
			w.set("AXMinimized", cf.no)
			w.set("AXMain", cf.yes)
			w.perform("AXRaise")
		}
		if !eventually(ctx, 2*answerTime, t.inFront) {
			return cmp.Or(ctx.Err(), errors.New("the window did not come to the front; answer any dialog of its program, or click it"))
		}
		return nil
	})
}

// inFront asks the program itself, since the system does not always name the one in front.
func (t target) inFront() bool {
	front, key, main := t.app.attribute("AXFrontmost"), t.app.attribute("AXFocusedWindow"), t.app.attribute("AXMainWindow")
	defer func() { front.release(); key.release(); main.release() }()
	return front.truth() && (key.windowNumber() == t.window || main.windowNumber() == t.window)
}

// withElement runs change unless ctx has ended while the window was looked for.
func (d *display) withElement(ctx context.Context, id string, change func(window ref) error) error {
	return d.arrange(ctx, id, func(ctx context.Context, t target) error {
		w := t.element()
		defer w.release()
		if w == 0 || ctx.Err() != nil {
			return cmp.Or(ctx.Err(), errUnlisted)
		}
		return change(w)
	})
}

func (d *display) Place(ctx context.Context, id string, frame image.Rectangle) error {
	const asPoint, asSize = 1, 2
	if frame.Empty() {
		return fmt.Errorf("the frame %v is empty; give it a width and a height", frame)
	}
	return d.withElement(ctx, id, func(w ref) error {
		w.set("AXMinimized", cf.no)
		// A size is cut to the room that there is at the time, so it is set on both sides of the move. A program may insist on its own.
		w.setPair("AXSize", asSize, frame.Dx(), frame.Dy())
		moved := w.setPair("AXPosition", asPoint, frame.Min.X, frame.Min.Y)
		w.setPair("AXSize", asSize, frame.Dx(), frame.Dy())
		return moved.explain("moved")
	})
}

func (d *display) Dismiss(ctx context.Context, id string) error {
	return d.withElement(ctx, id, func(w ref) error {
		closer := w.attribute("AXCloseButton")
		defer closer.release()
		if closer == 0 {
			return errors.New("the window has no close button; click one of its own, or press escape")
		}
		return closer.perform("AXPress").explain("closed")
	})
}
