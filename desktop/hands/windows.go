package hands

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"time"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/desktop/scene"
	"github.com/oa/oa/desktop/screen"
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
	case a.Window == "" && s.Focused() == nil:
		return nil, errors.New("no window has the focus; name one\n" + s.List())
	case a.Window == "" && s.Focused().Private:
		return nil, private(s.Focused())
	case a.Window == "":
		return s.Focused(), nil
	}
	named, err := a.Windows(s)
	switch {
	case err != nil:
		return nil, err
	case len(named) == 1, a.Focused:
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
	if a.Window == "" {
		return nil
	}
	inFront, err := await(ctx, h, a.Patience, func(_ context.Context, s *scene.Scene) (bool, error) {
		named, err := a.Windows(s)
		front := s.Focused()
		return front != nil && slices.ContainsFunc(named, func(w *scene.Window) bool { return w == front || w.ID == front.Parent }), err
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

// A Launch is an order to open a program.
type Launch struct {
	Name   string
	Access tool.Access
	// Start returns a channel that tells if the program fails.
	Start func() (failed <-chan error, err error)
}

// launchTime is how long a program gets to show its first window.
const launchTime = 20 * time.Second

// Launch opens a program and waits for its window.
func (h *Hands) Launch(ctx context.Context, o Launch) (Deed, error) {
	if err := h.Ready(ctx); err != nil {
		return Deed{}, err
	}
	if _, err := h.Permit(o.Access); err != nil {
		return Deed{}, err
	}
	held, release := h.holding(ctx)
	defer release()
	before, err := h.look(held)
	if err != nil {
		return Deed{}, explain(held, err)
	}
	exited, err := o.Start()
	if err != nil {
		return Deed{}, err
	}
	deed := Deed{Before: before, Did: fmt.Sprintf("Started %s, but no window of it has appeared.", o.Name)}
	deadline := time.Now().Add(launchTime)
	h.until(held, launchTime, func(s *scene.Scene) bool {
		select {
		case err = <-exited:
			// One that was running already hands over to that, which may only raise its window.
			deadline = time.Now().Add(5 * reaction)
		default:
		}
		change := scene.Compare(before, s)
		if at := slices.IndexFunc(change.Opened, (*scene.Window).Ordinary); at >= 0 {
			deed.Window = change.Opened[at]
		} else if w := s.Focused(); w != nil && w.Program == o.Access.Program && (change.Focus != nil || change.Retitled != nil) {
			deed.Window = w
		}
		return deed.Window != nil || err != nil || time.Now().After(deadline)
	})
	if deed.Window == nil {
		return deed, err
	}
	h.awaitFocus(held, deed.Window.ID)
	deed.Did = fmt.Sprintf("Started %s.", o.Name)
	deed.Change, deed.Compared = h.settle(held, plan{Deed: deed, patience: reaction}, screen.Shot{}), true
	return deed, nil
}

// Await waits until a target or a window is there, or with gone set until it is not.
func (h *Hands) Await(ctx context.Context, a Aim, gone bool) (Deed, error) {
	return await(ctx, h, a.Patience, func(ctx context.Context, s *scene.Scene) (Deed, error) {
		h.Memory.SawFocus(s)
		deed, err := h.present(ctx, s, a)
		switch {
		case !gone || err != nil && !isMissing(err):
			return deed, err
		case err == nil:
			return deed, &scene.Missing{Why: "it is still there. " + deed.Did}
		}
		return Deed{Before: s, Did: "It is gone."}, nil
	})
}

func (h *Hands) present(ctx context.Context, s *scene.Scene, a Aim) (Deed, error) {
	window := func(named []*scene.Window) (Deed, error) {
		return Deed{Before: s, Window: named[0], Did: fmt.Sprintf("Found the window %s.", named[0])}, nil
	}
	if a.Target == "" {
		named, err := a.Windows(s)
		if err != nil {
			return Deed{}, err
		}
		return window(named)
	}
	if named, err := s.Named(a.Target); err == nil && a.Window == "" && named[0].Showing() && !a.Strict {
		return window(named)
	}
	t, err := h.resolve(ctx, s, a)
	if several, ok := errors.AsType[*scene.Ambiguous](err); ok {
		t, err = several.Matches[0], nil
	}
	if err != nil {
		return Deed{}, err
	}
	deed := deedAt(s, t)
	deed.Did = "Found " + deed.Place() + "."
	return deed, nil
}
