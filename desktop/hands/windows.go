package hands

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/desktop/scene"
)

// onWindow acts on the one window of a name. Arranging a terminal runs no command.
func (h *Hands) onWindow(ctx context.Context, a Aim, do func(ctx context.Context, w *scene.Window) (string, error)) (Deed, error) {
	return h.act(ctx, a.Patience, func(_ context.Context, s *scene.Scene) (plan, error) {
		w, err := OneWindow(s, a)
		if err != nil {
			return plan{}, err
		}
		return plan{Deed: Deed{Window: w, Before: s}, access: tool.Access{Program: w.Program}, do: func(ctx context.Context, d *Deed) (err error) {
			d.Did, err = do(ctx, w)
			return err
		}}, nil
	})
}

// OneWindow returns the window of an Aim, or the focused one if it names none.
func OneWindow(s *scene.Scene, a Aim) (*scene.Window, error) {
	switch {
	case !a.scoped() && s.Focused() == nil:
		return nil, errors.New("no window has the focus; name one\n" + s.List())
	case !a.scoped() && s.Focused().Private:
		return nil, private(s.Focused())
	case !a.scoped():
		return s.Focused(), nil
	}
	named, err := a.Windows(s)
	switch {
	case err != nil:
		return nil, err
	case len(named) == 1, a.Program != "":
		return named[0], nil
	}
	return s.One(a.Window)
}

// Focus brings a window to the front.
func (h *Hands) Focus(ctx context.Context, a Aim) (Deed, error) {
	return h.onWindow(ctx, a, func(ctx context.Context, w *scene.Window) (string, error) {
		if err := h.Display.Focus(ctx, w.ID); err != nil {
			return "", err
		}
		if !h.awaitFocus(ctx, w.ID) {
			return "", fmt.Errorf("the window manager did not give %s the focus; click in it instead", w)
		}
		return fmt.Sprintf("Focused %s.", w), nil
	})
}

// Raise focuses the window of an Aim, unless it has none or that has the focus.
func (h *Hands) Raise(ctx context.Context, a Aim) error {
	if !a.scoped() {
		return nil
	}
	inFront, err := await(ctx, h, a.Patience, func(_ context.Context, s *scene.Scene) (bool, error) {
		named, err := a.Windows(s)
		front := s.Focused()
		return front != nil && slices.ContainsFunc(named, func(w *scene.Window) bool { return w == front || w.ID == front.Parent || w.Panel }), err
	})
	if err != nil || inFront {
		return err
	}
	quiet := *h
	quiet.Committing = nil
	_, err = quiet.Focus(ctx, a)
	return err
}

// A Placing is an order to move or resize a window. What is nil stays as it is.
type Placing struct {
	Aim
	X, Y, Width, Height *int
}

// Place moves a window, and says where it ended up.
func (h *Hands) Place(ctx context.Context, o Placing) (Deed, error) {
	or := func(given *int, old int) int {
		if given != nil {
			return *given
		}
		return old
	}
	return h.onWindow(ctx, o.Aim, func(ctx context.Context, w *scene.Window) (string, error) {
		corner, size := image.Pt(or(o.X, w.Frame.Min.X), or(o.Y, w.Frame.Min.Y)), image.Pt(or(o.Width, w.Frame.Dx()), or(o.Height, w.Frame.Dy()))
		wanted, got := image.Rectangle{Min: corner, Max: corner.Add(size)}, w.Frame
		layout, err := h.Display.Monitors(ctx)
		switch {
		case err != nil:
			return "", err
		case size.X < 1 || size.Y < 1 || size.X > 4*layout.Bounds().Dx() || size.Y > 4*layout.Bounds().Dy() || !wanted.Overlaps(layout.Bounds()):
			all := layout.Bounds()
			return "", fmt.Errorf("%d×%d at %d,%d does not fit the screen, which is %d×%d at %d,%d", size.X, size.Y, corner.X, corner.Y, all.Dx(), all.Dy(), all.Min.X, all.Min.Y)
		}
		if err := h.Display.Place(ctx, w.ID, wanted); err != nil {
			return "", err
		}
		h.until(ctx, reaction, func(s *scene.Scene) bool {
			if now := s.Window(w.ID); now != nil {
				got = now.Frame
			}
			return got == wanted
		})
		if got == w.Frame && got != wanted {
			return "", fmt.Errorf("the window manager left %s where it was", w)
		}
		return fmt.Sprintf("%s is now %d×%d at %d,%d.", w, got.Dx(), got.Dy(), got.Min.X, got.Min.Y), nil
	})
}

// Dismiss asks a window to close, which may bring up a question instead.
func (h *Hands) Dismiss(ctx context.Context, a Aim) (Deed, error) {
	return h.act(ctx, a.Patience, func(_ context.Context, s *scene.Scene) (plan, error) {
		w, err := OneWindow(s, a)
		if err != nil {
			return plan{}, err
		}
		return plan{
			Deed: Deed{Did: fmt.Sprintf("Asked %s to close.", w), Window: w, Before: s}, access: inputTo(w, nil), patience: 3 * reaction,
			do: func(ctx context.Context, _ *Deed) error { return h.Display.Dismiss(ctx, w.ID) },
		}, nil
	})
}
