package aim

import (
	"cmp"
	"fmt"
	"image"
	"slices"
)

// countable keeps those that fit best, and leaves out what is hidden.
func (s *search) countable(pool []candidate) []candidate {
	if shown := s.keep(pool, func(e *Element) bool { return !hidden(e) }); len(shown) > 0 {
		pool = shown
	}
	most := 0.0
	for _, c := range pool {
		most = max(most, c.Score+c.guessed)
	}
	met := map[int]bool{}
	pool = slices.DeleteFunc(slices.Clone(pool), func(c candidate) bool {
		again := met[c.Index]
		met[c.Index] = true
		return again || c.Score+c.guessed < most-equal
	})
	if controls := s.keep(pool, func(e *Element) bool { return e.Role != Text || e.Seen }); len(controls) > 0 && pool[0].reading.kind != &textKind {
		pool = controls
	}
	return pool
}

// pick counts what can be seen.
func (s *search) pick(pool []candidate, r *reading) (picked []candidate, why string) {
	pool = s.countable(pool)
	// "Last name" is not the only field that is called "Name".
	if len(pool) == 1 && r.ordinal.doubtful && len(r.name) > 0 && (r.kind == nil || s.elements[pool[0].Index].Role != Button) {
		return nil, ""
	}
	shown := s.keep(pool, visible)
	if picked = r.nth(shown); picked != nil {
		return picked, ""
	}
	if picked = r.nth(pool); picked != nil && !visible(&s.elements[picked[0].Index]) {
		return picked, ""
	}
	s.settled = true
	if len(shown) == 1 {
		return nil, "there is only one"
	}
	return nil, fmt.Sprintf("there are only %d", cmp.Or(len(shown), len(pool)))
}

// nth returns more than one if they are as near to the side that is counted from.
func (r *reading) nth(pool []candidate) []candidate {
	o := r.ordinal
	i, ok := o.among(len(pool))
	if !ok {
		return nil
	}
	sortForReading(pool)
	if o.side == (image.Point{}) {
		// "The second button below X" counts away from X, but a row is counted from its start.
		if slices.ContainsFunc(r.clauses, func(c clause) bool { return c.relation >= beside }) {
			slices.SortStableFunc(pool, func(a, b candidate) int { return a.distance - b.distance })
		}
		return pool[i : i+1]
	}
	depth := func(c candidate) int { return -centre(c.Box).X*o.side.X - centre(c.Box).Y*o.side.Y }
	slices.SortStableFunc(pool, func(a, b candidate) int { return depth(a) - depth(b) })
	chosen := pool[i]
	return slices.DeleteFunc(slices.Clone(pool), func(c candidate) bool {
		return max(depth(c)-depth(chosen), depth(chosen)-depth(c))*3 > min(c.Box.Dy(), chosen.Box.Dy())
	})
}

func (o ordinal) among(count int) (index int, ok bool) {
	if index = o.nth - 1; o.nth < 0 {
		index = count + o.nth
	}
	return index, index >= 0 && index < count
}
