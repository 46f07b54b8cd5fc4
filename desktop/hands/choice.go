package hands

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/oa/oa/desktop/scene"
	"github.com/oa/oa/desktop/screen"
	"github.com/oa/oa/internal/aim"
)

// planChoice opens a drop-down and picks an entry.
func (h *Hands) planChoice(p plan, entry string) plan {
	t := p.Target
	if p.Did = fmt.Sprintf("Chose %s in %s.", scene.Quote(entry), p.Place()); shows(t.Item, entry) && t.Via == scene.Accessibility {
		return p
	}
	if entry == "" {
		p.Did = fmt.Sprintf("Left %s as it was.", p.Place())
		return p
	}
	if !t.Unplaced {
		// One that can be typed in opens only by its arrow.
		t.At.X = float64(t.Free.Max.X) - float64(min(t.Free.Dy(), t.Free.Dx()))/2.5
	}
	p.do = func(ctx context.Context, _ *Deed) error {
		if err := h.click(ctx, t, screen.Left, false); err != nil {
			return err
		}
		if err := h.pick(ctx, t, entry); err != nil {
			if h.until(ctx, 0, func(s *scene.Scene) bool { return s.Menu() != nil }) {
				err = errors.Join(err, h.chords(ctx, screen.Chord{screen.Escape}))
			}
			return err
		}
		return h.checkChoice(ctx, t, entry)
	}
	return p
}

func shows(dropDown *scene.Item, entry string) bool {
	return strings.EqualFold(strings.TrimSpace(dropDown.Value), strings.TrimSpace(entry)) || dropDown.Via == scene.OCR && alike(dropDown.Value, entry)
}

// pick clicks the entry in the open list, turning the wheel to its ends if it is not in view.
func (h *Hands) pick(ctx context.Context, dropDown scene.Target, entry string) error {
	const mostTurns, notches = 60, 3
	var seen []string
	last, direction := "", -1
	for range mostTurns {
		list, err := await(ctx, h, 3*reaction, func(ctx context.Context, s *scene.Scene) (openList, error) { return h.listOf(ctx, s, dropDown) })
		if err != nil {
			return err
		}
		var names []string
		for _, item := range list.entries {
			if names = append(names, item.Name); !slices.Contains(seen, item.Name) {
				seen = append(seen, item.Name)
			}
		}
		if found := entryNamed(list.entries, entry); found != nil {
			t, err := list.TargetOf(ctx, found)
			if err != nil {
				return err
			}
			return h.click(ctx, t, screen.Left, false)
		}
		if now := strings.Join(names, "\n"); now != last {
			last = now
		} else if direction += 2; direction > 1 {
			break
		}
		if list.Menu() == nil || list.Menu().Frame.Empty() {
			break
		}
		if err := h.Display.Scroll(ctx, screen.Centre(list.Menu().Frame), 0, direction*notches); err != nil {
			return err
		}
	}
	return fmt.Errorf("%s has no entry %s; it has %s", dropDown.Label(), scene.Quote(entry), strings.Join(seen[:min(len(seen), 30)], ", "))
}

type openList struct {
	*scene.Scene
	entries []*scene.Item
}

// listOf returns the entries in view, once the list has stopped moving.
func (h *Hands) listOf(ctx context.Context, s *scene.Scene, dropDown scene.Target) (openList, error) {
	unopened := &scene.Missing{Why: dropDown.Label() + " was clicked and showed no list"}
	w := s.Window(dropDown.In.ID)
	if w == nil || s.Menu() == nil && !dropDown.Unplaced && s.Display.Name() == "X11" {
		return openList{}, unopened
	}
	// GTK ignores a click that follows the opening one at once.
	sleep(ctx, stillness)
	s, err := h.Look(ctx)
	if err != nil || s.Window(w.ID) == nil {
		return openList{}, errors.Join(unopened, err)
	}
	family := s.Family(s.Window(w.ID))
	s.Walk(ctx, family...)
	if menu := s.Menu(); menu != nil {
		s.Survey(ctx, menu)
	}
	entries := slices.DeleteFunc(scene.Items(family...), func(i *scene.Item) bool { return !i.Floats || i.Obstacle != "" || i.Name == "" })
	if len(entries) == 0 {
		return openList{}, unopened
	}
	return openList{s, entries}, nil
}

// entryNamed takes a misread name only if no other comes as near.
func entryNamed(entries []*scene.Item, name string) *scene.Item {
	for _, fits := range []func(*scene.Item) bool{
		func(i *scene.Item) bool { return i.Name == name },
		func(i *scene.Item) bool { return essence(i.Name) == essence(name) },
		func(i *scene.Item) bool {
			return i.Via == scene.OCR && alike(i.Name, name) && !strings.ContainsAny(name, "0123456789")
		},
	} {
		if found := slices.DeleteFunc(slices.Clone(entries), func(i *scene.Item) bool { return !fits(i) }); len(found) == 1 {
			return found[0]
		}
	}
	return nil
}

func (h *Hands) checkChoice(ctx context.Context, dropDown scene.Target, entry string) error {
	showing := dropDown.Value
	chosen := h.until(ctx, 3*reaction, func(s *scene.Scene) bool {
		w := s.Window(dropDown.In.ID)
		if w == nil || s.Menu() != nil {
			return w == nil
		}
		if dropDown.Via != scene.Accessibility {
			return true
		}
		s.Walk(ctx, w)
		items := scene.Items(w)
		at := slices.IndexFunc(items, dropDown.Same)
		if at >= 0 {
			showing = items[at].Value
		}
		// Some tell nothing of what they show.
		return at < 0 || showing == "" && dropDown.Value == "" || essence(showing) == essence(entry)
	})
	if !chosen {
		return fmt.Errorf("%s was clicked, but %s shows %s", scene.Quote(entry), dropDown.Label(), scene.Quote(showing))
	}
	return nil
}

// closeMenus closes those that a program has open, and reports whether there were any. A popup with no entries is no menu.
func (h *Hands) closeMenus(ctx context.Context, s *scene.Scene, program string) (closed bool, err error) {
	const deepest = 4
	for range deepest {
		menu, front := s.Menu(), s.Focused()
		if menu == nil || menu.Program != program || front == nil || front.Program != program {
			break
		}
		s.Walk(ctx, s.Family(front)...)
		if s.HasTree(front) && !slices.ContainsFunc(scene.Items(s.Family(front)...), func(i *scene.Item) bool {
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
