package hands

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/oa/oa/desktop/atspi"
	"github.com/oa/oa/desktop/scene"
	"github.com/oa/oa/desktop/screen"
	"github.com/oa/oa/internal/suggest"
)

// planChoice opens a drop-down and picks an entry.
func (h *Hands) planChoice(p plan, entry string) (plan, error) {
	t := p.Target
	switch p.Did = fmt.Sprintf("Chose %s in %s.", scene.Quote(entry), p.Place()); {
	case sameEntry(t.Value, entry):
		return p, nil
	case strings.TrimSpace(entry) == "":
		return plan{}, fmt.Errorf("%s shows %s and cannot be left blank; name an entry", t.Label(), scene.Quote(t.Value))
	}
	if !t.Unplaced {
		// One that can be typed in opens only by its arrow.
		t.At.X = float64(t.Free.Max.X) - float64(min(t.Free.Dy(), t.Free.Dx()))/2.5
	}
	p.do = func(ctx context.Context, _ *Deed) error {
		if err := h.click(ctx, t, screen.Left, false); err != nil {
			return err
		}
		pick := h.pick
		if t.In.Toolkit() == atspi.GTK3 && t.Via == scene.Accessibility {
			pick = h.activate
		}
		if err := pick(ctx, t, entry); err != nil {
			if h.until(ctx, 0, func(s *scene.Scene) bool { return s.Menu() != nil }) {
				err = errors.Join(err, h.chords(ctx, screen.Chord{screen.Escape}))
			}
			return err
		}
		return h.checkChoice(ctx, t, entry)
	}
	return p, nil
}

// activate is pick for GTK 3, whose long lists scroll under arrows that the tree does not tell of.
func (h *Hands) activate(ctx context.Context, dropDown scene.Target, entry string) error {
	list, err := await(ctx, h, 3*reaction, func(ctx context.Context, s *scene.Scene) (openList, error) { return h.listOf(ctx, s, dropDown) })
	if err != nil {
		return err
	}
	entries := list.Entries(ctx, dropDown.Item)
	if found := entryNamed(entries, entry); found != nil {
		return h.Tree.Activate(ctx, found.Control)
	}
	var names []string
	for _, item := range entries {
		names = append(names, item.Name)
	}
	return noEntry(dropDown, entry, names)
}

func noEntry(dropDown scene.Target, entry string, names []string) error {
	const most = 30
	listed := strings.Join(names[:min(len(names), most)], ", ")
	if len(names) > most {
		nearest, _ := suggest.Nearest(entry, names)
		listed += fmt.Sprintf(" and %d more, of which %s is the nearest", len(names)-most, nearest)
	}
	return fmt.Errorf("%s has no entry %s; it has %s", dropDown.Label(), scene.Quote(entry), listed)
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
	return noEntry(dropDown, entry, seen)
}

type openList struct {
	*scene.Scene
	entries []*scene.Item
}

// listOf returns the entries in view, once the list has stopped moving.
func (h *Hands) listOf(ctx context.Context, s *scene.Scene, dropDown scene.Target) (openList, error) {
	unopened := &scene.Missing{Why: dropDown.Label() + " was clicked and showed no list; open it with desktop_click, and look at it with desktop_describe"}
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

// entryNamed takes no near name, since the entries of a list often differ in one letter or sign.
func entryNamed(entries []*scene.Item, name string) *scene.Item {
	for _, fits := range []func(*scene.Item) bool{
		func(i *scene.Item) bool { return i.Name == name },
		func(i *scene.Item) bool { return sameEntry(i.Name, name) },
		func(i *scene.Item) bool { return i.Via == scene.OCR && shapes(i.Name) == shapes(name) },
	} {
		if found := slices.DeleteFunc(slices.Clone(entries), func(i *scene.Item) bool { return !fits(i) }); len(found) == 1 {
			return found[0]
		}
	}
	return nil
}

func sameEntry(a, b string) bool {
	plain := func(name string) string { return strings.ReplaceAll(nfc(strings.TrimSpace(name)), "’", "'") }
	return strings.EqualFold(plain(a), plain(b))
}

// shapes merges the letters that look the same.
func shapes(name string) string {
	return strings.ToLower(strings.NewReplacer(" ", "", "I", "l", "1", "l", "|", "l", "0", "o", "rn", "m").Replace(name))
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
		return at < 0 || showing == "" && dropDown.Value == "" || sameEntry(showing, entry)
	})
	if !chosen {
		return fmt.Errorf("%s was clicked, but %s shows %s", scene.Quote(entry), dropDown.Label(), scene.Quote(showing))
	}
	return nil
}

// planValue sets a slider to a number.
func (h *Hands) planValue(p plan, text string) (plan, error) {
	value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil {
		return plan{}, fmt.Errorf("%s takes a number, and is at %s", p.Target.Label(), p.Target.Value)
	}
	p.Did = fmt.Sprintf("Set %s to %g.", p.Place(), value)
	p.do = func(ctx context.Context, _ *Deed) error {
		taken, err := h.Tree.SetValue(ctx, p.Target.Control, value)
		if err == nil && taken != value {
			err = fmt.Errorf("%s did not take %g, and is at %g", p.Target.Label(), value, taken)
		}
		return err
	}
	return p, nil
}
