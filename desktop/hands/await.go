package hands

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/oa/oa/desktop/scene"
)

// Await waits until a target or a window is there, or with gone set until it is not.
func (h *Hands) Await(ctx context.Context, a Aim, gone bool) (Deed, error) {
	return await(ctx, h, a.Patience, func(ctx context.Context, s *scene.Scene) (Deed, error) {
		h.Memory.SawFocus(s)
		deed, err := h.present(ctx, s, a)
		missing, _ := errors.AsType[*scene.Missing](err)
		switch {
		case !gone || err != nil && missing == nil:
			return deed, err
		case err != nil && missing.There:
			return deed, &scene.Missing{Why: "it is still there: " + missing.Why}
		case err == nil:
			return deed, &scene.Missing{Why: "it is still there. " + deed.Did}
		}
		why, _, _ := strings.Cut(missing.Why, "\n")
		return Deed{Before: s, Did: "It is not there: " + why}, nil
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
	if named, err := s.Named(a.Target); err == nil && !a.scoped() && named[0].Showing() && !a.Strict {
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
