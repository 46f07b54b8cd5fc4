package aim

import (
	"image"
	"slices"
	"strings"
)

// named returns the elements that have the name and role of a reading. A label stands for its control.
func (s *search) named(r *reading, asAnchor bool) (pool []candidate) {
	for _, f := range s.fits(r.name) {
		index := f.element
		if s.elements[index].Role == Text && r.kind != &textKind && (f.part.Empty() || f.score == partly) {
			if owner := s.labels.owner(index); owner != nobody {
				index, f.part = owner, image.Rectangle{}
			}
		}
		e := &s.elements[index]
		cost, ok := r.kind.admits(e)
		if !ok && index != f.element && e.Seen && slices.Contains(toggles, e.Role) {
			// What looked like a check box may be an icon.
			index, e = f.element, &s.elements[f.element]
			cost, ok = r.kind.admits(e)
		}
		if !ok || !f.suffices(r, e, cost, asAnchor) {
			continue
		}
		c := candidate{Match: Match{Index: index, Box: e.Box, Score: f.score - cost - r.cost}, reading: r}
		c.Exact = (f.score >= wrapped || f.score == partly) && r.cost < intentCost
		if f.source == fromValue || f.source == fromHint && !unnamed(e) {
			c.Score -= secondary
		}
		if e.Seen {
			c.guessed = cost
		}
		if !f.part.Empty() {
			c.Box = f.part
		}
		if r.kind == nil && !asAnchor && f.source == fromName {
			c.Match = s.labels.safest(c.Match)
		}
		pool = append(pool, c)
	}
	return s.withoutDoubles(merge(pool))
}

// suffices holds back the fits that need more than the name: a role, or a place in another's description.
func (f fit) suffices(r *reading, e *Element, roleCost float64, asAnchor bool) bool {
	switch {
	case (asAnchor || e.Role == Item) && f.approximate(r, e):
		// Names of people and files are data, of which the next may differ in one letter.
		return false
	case r.acts && e.Role == Text && strings.HasSuffix(e.Name, ":"):
		return false
	case f.source == fromValue:
		return e.Role == DropDown || e.Seen && unnamed(e) || r.kind != nil && roleCost == 0 || asAnchor
	case f.score != partly:
		return true
	case r.ordinal.nth != 0 && r.ordinal.doubtful:
		return false
	case asAnchor || !f.loose:
		return true
	case commands.holds(r.name) || r.cost >= intentCost:
		return false
	case r.kind == nil || r.kind.is == nil:
		return slices.Contains(captions, e.Role)
	case e.Role == Text && e.Seen:
		// A link stands within a sentence, and the text of a check box can be clicked.
		return r.kind == &textKind || r.kind.is[0] == Link || r.kind.is[0] == CheckBox
	}
	// "The account button" is not "Delete account", but "the newsletter box" is "Subscribe to our newsletter".
	return roleCost == 0 && e.Role != Button && e.Role != MenuItem && e.Role != Menu
}

// approximate reports whether a name fits only by a slip or by its meaning, or a file's only as a plural.
func (f fit) approximate(r *reading, e *Element) bool {
	slip := f.score > reworded && f.score <= slipped && (!e.Seen || shape(nameOf(r.name).key) != shape(f.coreKey) && f.part.Empty())
	return slip || f.score == meant || f.score == inflected && strings.Contains(strings.Trim(f.text, "."), ".")
}

// withoutDoubles makes one of a control and another of the same name inside it, such as a cell and its link.
func (s *search) withoutDoubles(pool []candidate) []candidate {
	passive := func(e *Element) bool { return e.Role == Text || e.Role == Image }
	doubled := make([]bool, len(pool))
	order := make([]int, len(pool))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return pool[a].Box.Min.Y - pool[b].Box.Min.Y })
	for n, i := range order {
		for _, j := range order[n+1:] {
			if pool[j].Box.Min.Y >= pool[i].Box.Max.Y {
				break
			}
			outer, inner := i, j
			if area(pool[j].Box) > area(pool[i].Box) {
				outer, inner = j, i
			}
			a, b := &s.elements[pool[outer].Index], &s.elements[pool[inner].Index]
			if !encloses(pool[outer].Box, pool[inner].Box) || !sameWindow(a, b) || visible(a) != visible(b) || max(pool[i].Score-pool[j].Score, pool[j].Score-pool[i].Score) > equal {
				continue
			}
			if passive(b) && !passive(a) || pool[outer].Box == pool[inner].Box && !passive(a) || a.Role == DropDown {
				doubled[inner] = true
			} else {
				doubled[outer] = true
			}
		}
	}
	kept := pool[:0]
	for i, c := range pool {
		if !doubled[i] {
			kept = append(kept, c)
		}
	}
	return kept
}

// ofKind is for a reading with no name. There a guessed role is all that there is to go by.
func (s *search) ofKind(r *reading) (pool []candidate) {
	// "Add a text box" and "view image" speak of something that is not there yet.
	if r.cost >= intentCost {
		return nil
	}
	unplaced := r.acts && r.clauses == nil && r.ordinal.nth == 0
	for i := range s.elements {
		e := &s.elements[i]
		if unplaced && e.Seen {
			continue
		}
		if slices.Contains(r.kind.is, e.Role) || r.kind.is == nil && (e.Role != Text || r.state == focused) {
			pool = append(pool, candidate{Match: Match{Index: i, Box: e.Box, Score: roleOnly - r.cost, Exact: true}, reading: r})
		}
	}
	if r.kind != &rowKind {
		return pool
	}
	var firsts []candidate
	for _, row := range rowsOf(s.keep(pool, func(e *Element) bool { return !hidden(e) })) {
		firsts = append(firsts, row[0])
	}
	return firsts
}

// largest keeps the fields that are several lines high, unless one is far larger than the rest.
func (s *search) largest(pool []candidate) []candidate {
	if shown := s.keep(pool, visible); len(shown) > 0 {
		pool = shown
	}
	most, line := 0, 0
	for _, c := range pool {
		most = max(most, area(c.Box))
	}
	for i := range s.elements {
		if height := s.elements[i].Box.Dy(); height > 0 && (line == 0 || height < line) {
			line = height
		}
	}
	return slices.DeleteFunc(pool, func(c candidate) bool {
		return area(c.Box)*3 < most || c.Box.Dy() < line*2 && c.Box.Dx() > c.Box.Dy()*6
	})
}
