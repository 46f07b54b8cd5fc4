package macro

import (
	"slices"

	"github.com/oa/oa/desktop/scene"
	"github.com/oa/oa/desktop/screen"
	"github.com/oa/oa/internal/aim"
)

// pick takes a gesture that goes to an open list. What was chosen is read from the
// drop-down afterwards, since the list is gone before it can be looked at, and keys choose as well as clicks.
func (w *watcher) pick(seen sighting) {
	last := screen.Key(0)
	if len(seen.Chord) > 0 {
		last = seen.Chord[len(seen.Chord)-1]
	}
	w.picking = seen.Button == "" && last != screen.Enter && last != screen.Escape && last != screen.Tab
}

func (w *watcher) learnChoice(s *scene.Scene) {
	if s.Menu() != nil {
		return
	}
	items := scene.Items(s.Windows...)
	arrow := func(e *entry) bool { return e.Keys == "down" || e.Keys == "up" }
	if at := slices.IndexFunc(items, func(i *scene.Item) bool { return i.Focused && i.Role == aim.DropDown }); at >= 0 && arrow(w.last()) && items[at].Value != "" {
		// The arrows would choose another entry in each row.
		for arrow(w.last()) {
			w.drop()
		}
		w.open = nil
		w.add(Step{Do: Type, Text: items[at].Value}, s, items[at].In, items[at])
	}
	e := w.choice
	if e == nil {
		return
	}
	at := slices.IndexFunc(items, e.item.Same)
	// A list that is held open by the button picks as that is let go, with no second click.
	if at < 0 || items[at].Value == "" || w.picking && items[at].Value == e.item.Value {
		return
	}
	e.Step = Step{Do: Type, Program: e.Program, Window: e.Window, Target: e.Target, Text: literal(items[at].Value), Replace: true}
	if w.picking = false; items[at].Value != e.item.Value || w.last() != e {
		w.choice = nil
	}
}
