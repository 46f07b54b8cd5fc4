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
		func(e *Element) bool { return e.Role != Text && e.Role != Image },
		visible,
		func(e *Element) bool { return e.Obstacle == "" },
	} {
		if kept := s.keep(top, prefer); len(kept) > 0 {
			top = kept
		}
	}
	return s.withoutHeadings(top)
}

// withoutHeadings drops the larger of equal texts that were read from pixels: a page repeats in its heading the entry that opens it.
func (s *search) withoutHeadings(equals []candidate) []candidate {
	if slices.ContainsFunc(equals, func(c candidate) bool { return s.elements[c.Index].Role != Text || !s.elements[c.Index].Seen }) {
		return equals
	}
	least := slices.MinFunc(equals, func(a, b candidate) int { return a.Box.Dx() - b.Box.Dx() }).Box
	return slices.DeleteFunc(equals, func(c candidate) bool { return c.Box.Dx()*3 > least.Dx()*4 && c.Box.Dy()*3 > least.Dy()*4 })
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
