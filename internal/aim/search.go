package aim

import (
	"cmp"
	"image"
	"slices"
)

// A scene is elements made ready for any number of searches.
type scene struct {
	elements []Element
	captions []caption
	labels   *labels
	// extents has the box around the elements of each program's window, once it is needed.
	extents map[[2]string]image.Rectangle
}

func newScene(elements []Element) *scene {
	s := &scene{elements: elements, labels: newLabels(elements), captions: make([]caption, 0, len(elements))}
	for i := range elements {
		e := &elements[i]
		for from, text := range [...]string{fromName: e.Name, fromHint: e.Hint, fromValue: e.Value} {
			if text == "" || source(from) == fromValue && (e.Role == Password || len(text) > longestName) {
				continue
			}
			if n := readName(text, e.Seen); len(n.all) > 0 {
				s.captions = append(s.captions, caption{n, text, i, source(from)})
			}
		}
	}
	return s
}

// A search is one phrase in a scene. Its readings share much, so it remembers what it has worked out.
type search struct {
	*scene
	phrase   string
	words    []word
	readings []reading
	// sense is nil until the Embedder has been asked.
	sense map[string][]float32
	// settled is set when the name was found, but not so many times or not in that window.
	settled bool
	// misplaced are those that had the name, and failed the rest of the phrase.
	misplaced []candidate

	fitted   map[string][]fit
	anchored map[string][]anchor
	shown    map[string]bool
	placed   map[string]int
	titled   map[titleQuery]int
}

func newSearch(sc *scene, phrase string) *search {
	words := splitPhrase(phrase)
	return &search{
		scene: sc, phrase: phrase, words: words, readings: readings(words),
		fitted: map[string][]fit{}, anchored: map[string][]anchor{}, shown: map[string]bool{}, placed: map[string]int{}, titled: map[titleQuery]int{},
	}
}

// A candidate is a Match under one reading.
type candidate struct {
	Match
	reading *reading
	// guessed is the part of its lost score that is due to a role made out from pixels.
	guessed float64
	// distance is from what a relation names.
	distance int
}

const (
	// equal is the difference within which two scores are the same.
	equal = 0.004
	// unseenLead is how much better a hidden element has to fit than one that can be clicked.
	unseenLead  = 0.06
	secondary   = 0.05
	roleOnly    = 0.9
	mostNearest = 8
)

func (s *search) judge() (found Finding) {
	var all []candidate
	for i := range s.readings {
		some, why := s.candidates(&s.readings[i], false)
		all = append(all, some...)
		found.Why = cmp.Or(found.Why, why)
	}
	all = merge(all)
	if len(all) == 0 || all[0].Score < leastSure {
		return found
	}
	best := s.best(all)
	sortForReading(best)
	found = Finding{Verdict: Sure, Equals: len(best)}
	if s.elements[best[0].Index].Obstacle != "" {
		found.Verdict, found.Equals = Blocked, 1
	} else if len(best) > 1 {
		found.Verdict = Several
	}
	for _, c := range best {
		found.Matches = append(found.Matches, c.Match)
	}
	for _, c := range all {
		if len(found.Matches) < mostNearest && !slices.Contains(found.Matches, c.Match) {
			found.Matches = append(found.Matches, c.Match)
		}
	}
	return found
}

// best returns the equals at the top: controls before plain text, and what can be clicked before what cannot.
func (s *search) best(all []candidate) []candidate {
	top := leaders(all)
	if !slices.ContainsFunc(top, func(c candidate) bool { return !hidden(&s.elements[c.Index]) }) {
		// A closed menu mostly repeats the toolbar, in slightly other words.
		near := slices.DeleteFunc(slices.Clone(all), func(c candidate) bool {
			e := &s.elements[c.Index]
			return e.Obstacle != "" || e.Role == Text || c.reading != top[0].reading || c.Score < top[0].Score-unseenLead
		})
		if len(near) > 0 {
			top = leaders(near)
		}
	}
	for _, prefer := range []func(*Element) bool{
		func(e *Element) bool { return !hidden(e) },
		visible,
		func(e *Element) bool { return e.Role != Text && e.Role != Image },
		func(e *Element) bool { return e.Obstacle == "" },
	} {
		if kept := s.keep(top, prefer); len(kept) > 0 {
			top = kept
		}
	}
	return top
}

// merge keeps each element once, with its best score, and puts the best first.
func merge(all []candidate) []candidate {
	slices.SortStableFunc(all, func(a, b candidate) int { return cmp.Compare(b.Score, a.Score) })
	met := make(map[int]bool, len(all))
	return slices.DeleteFunc(all, func(c candidate) bool {
		again := met[c.Index]
		met[c.Index] = true
		return again
	})
}

// leaders returns those that equal the first.
func leaders(sorted []candidate) []candidate {
	n := 0
	for n < len(sorted) && sorted[n].Score >= sorted[0].Score-equal {
		n++
	}
	return slices.Clone(sorted[:n])
}

func (s *search) keep(pool []candidate, wanted func(*Element) bool) (kept []candidate) {
	for _, c := range pool {
		if wanted(&s.elements[c.Index]) {
			kept = append(kept, c)
		}
	}
	return kept
}

// wording returns the words as the phrase has them.
func (s *search) wording(words []word) string {
	if len(words) > 1 && articles.holds(words[:1]) {
		words = words[1:]
	}
	return s.phrase[words[0].from:words[len(words)-1].to]
}

// candidates returns what a reading may mean, or why there is nothing although the name is there.
func (s *search) candidates(r *reading, asAnchor bool) (pool []candidate, why string) {
	if len(r.name) > 0 {
		pool = s.named(r, asAnchor)
	} else {
		pool = s.ofKind(r)
	}
	if r.state != anyState {
		pool = s.keep(pool, func(e *Element) bool {
			return r.state == focused && e.Focused || r.state != focused && e.Checked == (r.state == checked)
		})
	}
	if len(pool) == 0 {
		return nil, ""
	}
	named := pool
	// Scopes come first, so that the nearest is chosen among what they leave.
	for _, scopes := range []bool{true, false} {
		for _, c := range r.clauses {
			if (c.relation == inside) == scopes && len(pool) > 0 {
				pool, why = s.narrow(pool, c, r.ordinal.nth != 0)
				s.settled = s.settled || len(pool) == 0 && len(r.name) > 0 && placeIn(c.object).window
			}
		}
	}
	if len(pool) > 0 && r.ordinal.nth != 0 {
		pool, why = s.pick(pool, r)
	} else if len(r.name) == 0 && r.kind.large {
		pool = s.largest(pool)
	}
	if len(pool) == 0 && !asAnchor && len(r.name) > 0 {
		s.misplaced = append(s.misplaced, named...)
	}
	return pool, why
}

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
		if !ok && index != f.element && s.elements[f.element].Seen {
			index, e = f.element, &s.elements[f.element]
			cost, ok = r.kind.admits(e)
		}
		if !ok || !f.suffices(r, e, cost, asAnchor) {
			continue
		}
		c := candidate{Match: Match{Index: index, Box: e.Box, Score: f.score - cost - r.cost}, reading: r}
		c.Exact = (f.score > slipped || f.score == partly) && r.cost < intentCost
		if f.source == fromValue || f.source == fromHint && !unnamed(e) {
			c.Score -= secondary
		}
		if e.Seen {
			c.guessed = cost
		}
		if !f.part.Empty() {
			c.Box = f.part
		}
		pool = append(pool, c)
	}
	return s.withoutDoubles(merge(pool))
}

// suffices holds back the fits that need more than the name: a role, or a place in another's description.
func (f fit) suffices(r *reading, e *Element, roleCost float64, asAnchor bool) bool {
	if f.source == fromValue {
		return e.Role == DropDown || e.Seen || r.kind != nil || asAnchor
	}
	if f.score != partly {
		return true
	}
	if r.ordinal.nth != 0 && r.ordinal.doubtful {
		return false
	}
	if asAnchor {
		return true
	}
	// "Delete" is not "Delete account", but "the newsletter box" is "Subscribe to our newsletter".
	command := e.Role == Button || e.Role == MenuItem || e.Role == Menu || e.Role == Text
	if r.kind != nil && roleCost == 0 && r.kind == &textKind {
		return true
	}
	if r.kind != nil && r.kind.is != nil && roleCost <= guessedRole && !slices.Contains(r.kind.is, Button) && !slices.Contains(r.kind.is, MenuItem) && r.kind.is[0] != Menu {
		return !command || len(r.name) > 1 || !commands.holds(r.name)
	}
	return !f.loose || !command && slices.Contains(captions, e.Role) && !commands.holds(r.name)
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
	for i := range s.elements {
		e := &s.elements[i]
		if slices.Contains(r.kind.is, e.Role) || r.kind.is == nil && (e.Role != Text || r.state == focused) {
			pool = append(pool, candidate{Match: Match{Index: i, Box: e.Box, Score: roleOnly - r.cost, Exact: true}, reading: r})
		}
	}
	return pool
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
