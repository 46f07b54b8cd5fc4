package aim

import (
	"fmt"
	"image"
	"slices"
)

const (
	windowNouns wordList = "window app application program"
	dialogNouns wordList = "dialog dialogue dialog-box popup pop-up modal prompt alert"
	groupNouns  wordList = `section group frame panel pane area box form tab page menu submenu list table tree column card
		toolbar tool-bar menubar menu-bar sidebar side-bar statusbar status-bar header footer screen`
)

// Scope returns the window or program that a phrase names, as it is written there, or "".
// With no word such as "window" it is a guess: the X of "in X" may as well be a group.
func Scope(phrase string) string {
	var guess []word
	for _, r := range readings(splitPhrase(phrase)) {
		for _, c := range r.clauses {
			p := placeIn(c.object)
			switch {
			case c.relation != inside && c.relation != belonging || len(p.name) == 0 || p.name[0].text == "new" && !p.name[0].quoted:
			case slices.ContainsFunc(p.name[1:], func(w word) bool { return relationWords[inside].holds([]word{w}) }):
			case p.noun == nil && len(p.name) == len(c.object) && kindOf(p.name) != nil && !wordList("terminal console editor").holds(p.name):
			case p.window || p.dialog:
				return phrase[p.name[0].from:p.name[len(p.name)-1].to]
			case guess == nil && c.relation == inside && p.noun == nil && !slices.ContainsFunc(p.name, func(w word) bool { return w.text == "row" }):
				guess = p.name
			}
		}
	}
	if guess == nil {
		return ""
	}
	return phrase[guess[0].from:guess[len(guess)-1].to]
}

// A place is the object of "in": a name, a noun such as "window", or both.
type place struct {
	all, name, noun []word
	window, dialog  bool
}

func placeIn(object []word) place {
	if n := wordList("the this that my current the-current the-active the-open").prefix(object); n < len(object) {
		object = object[n:]
	}
	p := place{all: object, name: object}
	for _, nouns := range []wordList{dialogNouns, windowNouns, groupNouns} {
		if n := nouns.suffix(object); n > 0 {
			p.name, p.noun = object[:len(object)-n], object[len(object)-n:]
		} else if n := nouns.prefix(object); n > 0 && (object[n].quoted || namers.prefix(object[n:len(object)-1]) > 0) {
			p.name, p.noun = object[n+namers.prefix(object[n:len(object)-1]):], object[:n]
		} else {
			continue
		}
		p.window, p.dialog = nouns == windowNouns, nouns == dialogNouns
		break
	}
	return p
}

// narrow keeps those of the pool of which the clause is true. With all set, it does not choose the nearest.
func (s *search) narrow(pool []candidate, c clause, all bool) (kept []candidate, why string) {
	p := placeIn(c.object)
	switch c.relation {
	case inside:
		return s.inside(pool, p, all)
	case belonging, below:
		if kept, _ = s.related(pool, c, all); len(kept) > 0 && kept[0].distance < 0 {
			return kept, ""
		}
		if grouped := s.called(pool, p); len(grouped) > 0 {
			return grouped, ""
		}
	}
	return s.related(pool, c, all)
}

func (s *search) inside(pool []candidate, p place, all bool) (kept []candidate, why string) {
	if kept = s.called(pool, p); len(kept) > 0 {
		return kept, ""
	}
	if s.exists(p) {
		return nil, fmt.Sprintf("there is none in %q", s.wording(p.all))
	}
	if len(p.name) == 0 {
		return s.insideUnnamed(pool, p)
	}
	if p.window || p.dialog {
		// A bare picture has no windows, but shows their titles.
		if untitled := s.keep(pool, func(e *Element) bool { return e.Window == "" && e.App == "" }); len(untitled) > 0 && len(s.anchors(p.name)) > 0 {
			return untitled, ""
		}
		return nil, fmt.Sprintf("no window is called %q", s.wording(p.name))
	}
	if row := rowIn(p.all); row != nil {
		return s.insideRow(pool, p.all, row, all)
	}
	// Where no group is known, a heading stands for it.
	if headings := s.anchors(p.name); len(headings) > 0 {
		if e := &s.elements[headings[0].index]; e.Role == Text || e.Role == Header || e.Seen {
			return s.related(pool, clause{below, p.name}, all || pool[0].reading.name == nil)
		}
	}
	if wordList("row line").holds(p.name) {
		// Another reading has the rest of "in the row of Bob".
		return nil, ""
	}
	return nil, fmt.Sprintf("no window or group is called %q", s.wording(p.name))
}

// insideRow is for "in row 12", "in Bob's row" and "in the third row".
func (s *search) insideRow(pool []candidate, whole, name []word, all bool) (kept []candidate, why string) {
	if len(s.anchors(whole)) > 0 {
		return s.related(pool, clause{inRow, whole}, all)
	}
	o, n := ordinalAt(name)
	if n < len(name) || o.side != (image.Point{}) {
		return s.related(pool, clause{inRow, name}, all)
	}
	// With no table to count in, the rows are those that have such an element.
	rows := rowsOf(s.keep(s.countable(pool), visible))
	if i, ok := o.among(len(rows)); ok {
		return rows[i], ""
	}
	return nil, fmt.Sprintf("it is in only %d of the rows", len(rows))
}

// rowIn returns the Bob of "Bob's row" and "row Bob".
func rowIn(words []word) []word {
	const rows wordList = "row line"
	switch last := len(words) - 1; {
	case last > 0 && rows.holds(words[last:]):
		return words[:last]
	case last > 0 && rows.holds(words[:1]):
		return words[1:]
	}
	return nil
}

// insideUnnamed is for "in the dialog" and the like when no group says that it is one.
func (s *search) insideUnnamed(pool []candidate, p place) (kept []candidate, why string) {
	kept = s.keep(pool, func(e *Element) bool {
		if p.dialog {
			return s.inDialog(e)
		}
		// Programs mark their toolbars, but seldom a sidebar or a form.
		return e.Seen || glue(p.noun, textOf) != "toolbar"
	})
	if len(kept) == 0 {
		why = "there is none in a " + s.wording(p.noun)
	}
	return kept, why
}

// inDialog takes any window for a dialog but the largest of several.
func (s *search) inDialog(e *Element) bool {
	if s.extents == nil {
		s.extents = map[[2]string]image.Rectangle{}
		for i := range s.elements {
			if each := &s.elements[i]; !hidden(each) {
				id := [2]string{each.App, each.Window}
				s.extents[id] = s.extents[id].Union(each.Box)
			}
		}
	}
	own := area(s.extents[[2]string{e.App, e.Window}])
	for id, extent := range s.extents {
		if id[0] == e.App && area(extent) > own {
			return true
		}
	}
	return len(s.extents) == 1
}

// called keeps those that lie in the window or group whose name fits best.
func (s *search) called(pool []candidate, p place) []candidate {
	best := s.bestPlace(p)
	return s.keep(pool, func(e *Element) bool { return best > 0 && s.placeFit(e, p) == best })
}

func (s *search) exists(p place) bool { return s.bestPlace(p) > 0 }

func (s *search) bestPlace(p place) int {
	id := spaced(p.all)
	best, done := s.placed[id]
	for i := 0; !done && i < len(s.elements); i++ {
		e := &s.elements[i]
		if i == 0 || !sameWindow(e, &s.elements[i-1]) || !slices.Equal(e.Groups, s.elements[i-1].Groups) {
			best = max(best, s.placeFit(e, p))
		}
	}
	s.placed[id] = best
	return best
}

// placeFit is 2 if e lies in something of just that name, 1 if the name is part of a title, and otherwise 0.
func (s *search) placeFit(e *Element, p place) (best int) {
	if p.noun == nil || len(p.name) > 0 {
		best = max(s.titleFit(e.Window, p), s.titleFit(e.App, p))
		if p.noun != nil && !p.window && !p.dialog {
			// "The Billing section" is rather a group, but "the Settings page" may be a window.
			best = min(best, 1)
		}
	}
	for _, group := range e.Groups {
		if !p.window {
			best = max(best, s.titleFit(group, p))
		}
	}
	return best
}

func (s *search) titleFit(title string, p place) int {
	if title == "" {
		return 0
	}
	id := titleQuery{title, p.all[0].from, p.all[len(p.all)-1].to}
	best, done := s.titled[id]
	if done {
		return best
	}
	have := readName(title, false)
	for _, words := range [][]word{p.all, p.name} {
		if len(words) == 0 {
			continue
		}
		want := s.wanted(words)
		switch {
		case want.key == have.key || want.key == have.coreKey:
			best = 2
		case want.slips(have.core, false) || synonyms().together(want.key, have.coreKey) || want.runsIn(have.words):
			best = max(best, 1)
		case len(want.key) >= 6 && len(have.key) == len(want.key) && have.key[1:] == want.key[1:] && (have.key[0] == 'g' || have.key[0] == 'k'):
			// GNOME and KDE programs are named so: galculator.
			best = max(best, 1)
		}
	}
	if len(p.name) == 0 && (best > 0 || p.dialog && dialogNouns.suffix(have.words) > 0) {
		best = 2
	}
	s.titled[id] = best
	return best
}

// A titleQuery is a title and the bytes of the phrase that it is compared with.
type titleQuery struct {
	title    string
	from, to int
}

func (w *wanted) runsIn(have []word) bool {
	for from := range have {
		for to := from + 1; to <= min(len(have), from+len(w.words)+1); to++ {
			if w.slips(have[from:to], false) || glue(have[from:to], stemOf) == w.key {
				return true
			}
		}
	}
	return false
}
