package aim

import (
	"fmt"
	"image"
	"slices"
)

// A relation is how a target lies to what a clause names.
type relation int

const (
	inside relation = iota
	// belonging is "for Email": by its label, its group or its row.
	belonging
	inRow
	beside
	leftOf
	rightOf
	above
	below
	after
	before
)

var relationWords = [...]wordList{
	inside:    "in inside within on at from",
	belonging: "for of belonging-to",
	inRow: `in-the-row-of in-the-row-for in-the-row-with in-row-of on-the-row-of in-the-line-of on-the-line-of in-the-same-row-as on-the-same-row-as
		on-the-same-line-as in-the-row-containing`,
	beside:  "next-to beside besides near by adjacent-to alongside close-to",
	leftOf:  "left-of to-the-left-of on-the-left-of",
	rightOf: "right-of to-the-right-of on-the-right-of",
	above:   "above over on-top-of just-above directly-above right-above",
	below:   "below under beneath underneath just-below directly-below right-below just-under right-under",
	after:   "after following right-after",
	before:  "before preceding right-before",
}

// relationAt returns the relation that the words begin with, and how many it takes.
func relationAt(words []word) (r relation, length int) {
	that := wordList("that-is thats which-is located").prefix(words)
	for i, list := range relationWords {
		if n := list.prefix(words[that:]); n > 0 && that+n > length {
			r, length = relation(i), that+n
		}
	}
	return r, length
}

// An anchor is an element that a clause names, with its label.
type anchor struct {
	index int
	// boxes has the label's first, if there is one.
	boxes []image.Rectangle
	// byRole is set when the clause names the control itself, as "the Email field" does, and not perhaps its label.
	byRole bool
}

func (s *search) anchors(object []word) []anchor {
	id := spaced(object)
	if anchors, done := s.anchored[id]; done {
		return anchors
	}
	var all []candidate
	for _, start := range openings(reading{name: object}) {
		for _, r := range heads(start) {
			found, _ := s.candidates(&r, true)
			all = append(all, found...)
		}
	}
	if shown := s.keep(all, func(e *Element) bool { return !hidden(e) }); len(shown) > 0 {
		all = shown
	}
	var anchors []anchor
	for _, c := range leaders(merge(all)) {
		a := anchor{index: c.Index, byRole: c.reading.kind != nil}
		if s.elements[c.Index].Role != Text {
			if label := s.labels.of(c.Index); label != nobody && !a.byRole {
				a.boxes = append(a.boxes, s.elements[label].Box)
			}
		}
		a.boxes = append(a.boxes, c.Box)
		anchors = append(anchors, a)
	}
	s.anchored[id] = anchors
	return anchors
}

// related returns those of the pool that lie so to an anchor: the nearest to each, or with all set every one, nearest first.
func (s *search) related(pool []candidate, c clause, all bool) (kept []candidate, why string) {
	anchors := s.anchors(c.object)
	if len(anchors) == 0 {
		return nil, fmt.Sprintf("nothing is called %q", s.wording(c.object))
	}
	for _, a := range anchors {
		var near []candidate
		for _, each := range pool {
			if d, ok := s.distance(each, a, c.relation); ok {
				each.distance = d
				near = append(near, each)
			}
		}
		sortForReading(near)
		slices.SortStableFunc(near, func(a, b candidate) int { return a.distance - b.distance })
		if !all {
			near = s.closest(near, a, c.relation)
		}
		kept = append(kept, near...)
	}
	if len(kept) == 0 {
		why = fmt.Sprintf("there is none in that place relative to %q", s.wording(c.object))
	}
	return kept, why
}

// closest keeps the first, and those that the eye cannot tell to be further. In a row, none is nearer than another.
func (s *search) closest(near []candidate, a anchor, r relation) []candidate {
	if shown := s.keep(near, func(e *Element) bool { return !hidden(e) }); len(shown) > 0 {
		near = shown
	}
	if len(near) == 0 || near[0].distance < 0 {
		return near[:min(1, len(near))]
	}
	if r == inRow || r == belonging {
		return near
	}
	slack := min(a.boxes[0].Dy(), near[0].Box.Dy()) / 3
	return slices.DeleteFunc(near, func(c candidate) bool { return c.distance > near[0].distance+slack })
}

// distance is negative for the control that the anchor is the label of.
func (s *search) distance(c candidate, a anchor, r relation) (least int, ok bool) {
	e, boxes := &s.elements[c.Index], a.boxes
	if !sameWindow(e, &s.elements[a.index]) || hidden(e) != hidden(&s.elements[a.index]) {
		return 0, false
	}
	if c.Index == a.index && c.Box == boxes[len(boxes)-1] {
		if a.byRole || !slices.Contains(captions, e.Role) && r != belonging {
			return 0, false
		}
		// The tree may give a field its label's name and leave the label out.
		boxes = boxes[:len(boxes)-1]
		if r == beside || r == belonging || r == inRow || len(boxes) == 0 && (r == after || r == rightOf && !slices.Contains(toggles, e.Role)) {
			return -1, true
		}
	}
	for _, box := range boxes {
		if d, placed := r.distance(box, c.Box); placed && (!ok || d < least) {
			least, ok = d, true
		}
	}
	return least, ok
}

func (r relation) distance(from, to image.Rectangle) (distance int, ok bool) {
	x, y := gaps(from, to)
	x, y = max(x, 0), max(y, 0)
	row, offset := sameRow(from, to), centre(to).Sub(centre(from))
	// Rows come before columns in reading order.
	const rowWeight = 1 << 12
	switch r {
	case leftOf:
		return x, row && offset.X < 0
	case rightOf:
		return x, row && offset.X > 0
	case above:
		return y + 2*x, !row && offset.Y < 0
	case below:
		return y + 2*x, !row && offset.Y > 0
	case after, before:
		if r == before {
			offset = offset.Mul(-1)
		}
		if row {
			return x, offset.X > 0
		}
		return (1+y/max(from.Dy()/2, 1))*rowWeight + offset.X, offset.Y > 0
	}
	return x, row
}
