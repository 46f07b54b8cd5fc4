package hands

import (
	"context"
	"slices"

	"github.com/oa/oa/desktop/atspi"
	"github.com/oa/oa/desktop/scene"
	"github.com/oa/oa/desktop/screen"
	"github.com/oa/oa/internal/aim"
)

// closeMenus closes those that a program has open, and reports whether there were any. A popup with no entries is no menu.
func (h *Hands) closeMenus(ctx context.Context, s *scene.Scene, program string) (closed bool, err error) {
	const deepest = 4
	for range deepest {
		menu, front := s.Menu(), s.Focused()
		if menu == nil || menu.Program != program || front == nil || front.Program != program {
			break
		}
		s.Walk(ctx, s.Family(front)...)
		// Chromium has popups that are no menus, such as the address of a link.
		if (front.Toolkit() == atspi.Chromium || s.HasTree(menu)) && !slices.ContainsFunc(scene.Items(s.Family(front)...), func(i *scene.Item) bool {
			return i.Floats && (i.Role == aim.MenuItem || i.Role == aim.Item || i.Role == aim.Menu)
		}) {
			break
		}
		if err := h.chords(ctx, screen.Chord{screen.Escape}); err != nil {
			return closed, err
		}
		closed = true
		if !h.until(ctx, reaction, func(now *scene.Scene) bool { s = now; return now.Window(menu.ID) == nil }) {
			// It is no menu, and another escape might close the window under it.
			return false, nil
		}
	}
	return closed, nil
}

// CloseMenus closes what a program has open, as a run that was cut off may have left it.
func (h *Hands) CloseMenus(ctx context.Context, program string) error {
	s, err := h.look(ctx)
	if err != nil || s.Menu() == nil || s.Menu().Program != program || s.Focused() == nil {
		return err
	}
	// The owner cannot have answered a question without closing the menu.
	if asked, err := h.Permit(inputTo(s.Focused(), nil)); asked || err != nil {
		return err
	}
	_, err = h.closeMenus(ctx, s, program)
	return err
}
