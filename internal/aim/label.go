package aim

import (
	"image"
	"slices"
	"strings"
)

const nobody = -1

// Labelled returns a copy in which each control with no name has that of its label: the text in it,
// to its left or above it, or to the right of a check box.
func Labelled(elements []Element) []Element {
	l := newLabels(elements)
	named := slices.Clone(elements)
	for i := range named {
		if unnamed(&named[i]) && named[i].Role != Text {
			if label := l.of(i); label != nobody {
				named[i].Name = strings.TrimRight(elements[label].Name, ":：* ")
			}
		}
	}
	return named
}

func unnamed(e *Element) bool { return strings.TrimSpace(e.Name) == "" }

// labels ties texts to controls by their places. It works on demand, since a search touches few.
type labels struct {
	elements        []Element
	texts, controls bands
	// ties holds the label of a control, and the control of a text, once worked out.
	ties map[int]int
}

func newLabels(elements []Element) *labels {
	l := &labels{elements: elements, texts: bands{}, controls: bands{}, ties: map[int]int{}}
	for i := range elements {
		switch e := &elements[i]; {
		case hidden(e) || e.Box.Empty():
		case e.Role != Text:
			l.controls.add(i, e.Box)
		case strings.ContainsFunc(e.Name, alphanumeric):
			l.texts.add(i, e.Box)
		}
	}
	return l
}

// bands lists elements by the horizontal strips that they touch, so that a long page is not searched whole for each label.
type bands map[int][]int

const (
	bandShift = 6
	// tallest bounds the work on a box that a program has made up.
	tallest = 1 << 13
)

func (b bands) add(index int, box image.Rectangle) {
	for band := box.Min.Y >> bandShift; band <= min(box.Max.Y, box.Min.Y+tallest)>>bandShift; band++ {
		b[band] = append(b[band], index)
	}
}

// around returns all that are near enough to be tied to the box, and some more.
func (b bands) around(box image.Rectangle) (indexes []int) {
	height := min(box.Dy(), tallest)
	for band := (box.Min.Y - 2*height) >> bandShift; band <= (box.Min.Y+3*height)>>bandShift; band++ {
		indexes = append(indexes, b[band]...)
	}
	return indexes
}

// of returns the text that captions a control.
func (l *labels) of(control int) int {
	label, done := l.ties[control]
	if done {
		return label
	}
	c := &l.elements[control]
	label = nobody
	least := 0
	for _, i := range l.texts.around(c.Box) {
		if d, ok := captionDistance(&l.elements[i], c); ok && (label == nobody || d < least) && !hidden(c) {
			label, least = i, d
		}
	}
	if label != nobody && l.taken(label, control, least) {
		label = nobody
	}
	l.ties[control] = label
	return label
}

// taken reports whether another control has a better claim to the text.
func (l *labels) taken(text, control, distance int) bool {
	t := &l.elements[text]
	return slices.ContainsFunc(l.controls.around(t.Box), func(other int) bool {
		d, ok := captionDistance(t, &l.elements[other])
		return ok && other != control && d < distance
	})
}

// owner returns the control that a text captions or is part of.
func (l *labels) owner(text int) int {
	owner, done := l.ties[text]
	if done {
		return owner
	}
	t := &l.elements[text]
	owner = nobody
	least := 0
	for _, i := range l.controls.around(t.Box) {
		if d, ok := captionDistance(t, &l.elements[i]); ok && (owner == nobody || d < least) && !hidden(t) {
			owner, least = i, d
		}
	}
	if owner != nobody && l.of(owner) != text {
		owner = nobody
	}
	l.ties[text] = owner
	return owner
}

// safest is for a phrase that gives no role. In pixels, an icon passes for a check box, and any frame near a title for
// its field. So it keeps to the words, unless they stand as labels do in a form.
func (l *labels) safest(m Match) Match {
	c := &l.elements[m.Index]
	if !c.Seen || !slices.Contains(captions, c.Role) {
		return m
	}
	switch label := l.of(m.Index); {
	case label == nobody:
		m.Score -= secondary * m.Score
	case c.Role == CheckBox || c.Role == Radio:
		m.Box = l.elements[label].Box
	case !l.inForm(label, m.Index):
		m.Index, m.Box = label, l.elements[label].Box
	}
	return m
}

func (l *labels) inForm(label, control int) bool {
	t, c := l.elements[label].Box, l.elements[control].Box
	x, y := gaps(t, c)
	line := t.Dy()
	flush := func(a, b int) bool { return max(a-b, b-a) <= line }
	switch {
	case strings.HasSuffix(l.elements[label].Name, ":"):
		return true
	case !sameRow(t, c):
		return y <= line*5/4 && c.Dx() >= line*8 && (flush(t.Min.X, c.Min.X) || flush(centre(t).X, centre(c).X))
	case x <= line*4:
		return true
	}
	// The longest label of a form leaves a wide gap after the others.
	return slices.ContainsFunc(l.controls.around(c.Inset(-c.Dy())), func(other int) bool {
		o := &l.elements[other]
		return other != control && slices.Contains(captions, o.Role) && flush(o.Box.Min.X, c.Min.X) && l.of(other) != nobody
	})
}

// The ranks of a label's places, best first. Each outweighs any distance.
const (
	placeNamed = iota << 20
	placeUsual
	placeOther
	placeAbove
)

// captionDistance says how ill t is placed to be the label of c, if it can be that at all.
func captionDistance(t, c *Element) (distance int, ok bool) {
	x, y := gaps(t.Box, c.Box)
	line := min(t.Box.Dy(), c.Box.Dy())
	if y > line*3/2 || x > line*40 || !sameWindow(t, c) {
		return 0, false
	}
	if !slices.Contains(captions, c.Role) {
		if !encloses(c.Box, t.Box) || c.Role == Terminal || c.Role == Image || !unnamed(c) && !sameCaption(t, c) {
			return 0, false
		}
		return min(area(c.Box)>>6, placeUsual/2) + (t.Box.Min.X-c.Box.Min.X)/8, true
	}
	place, ok := placeOf(t.Box, c)
	switch {
	case !ok:
		return 0, false
	case sameCaption(t, c):
		place = placeNamed
	case unnamed(c):
	case slices.Contains(toggles, c.Role), place == placeAbove && c.Role != DropDown && !strings.HasSuffix(t.Name, ":"):
		// This is a heading, or the question that the control answers.
		return 0, false
	}
	return place + max(x, 0) + max(y, 0), true
}

func sameCaption(t, c *Element) bool {
	const trimmed = ":：*…. "
	return strings.EqualFold(strings.Trim(t.Name, trimmed), strings.Trim(c.Name, trimmed))
}

func placeOf(text image.Rectangle, c *Element) (place int, ok bool) {
	x, y := gaps(text, c.Box)
	line := min(text.Dy(), c.Box.Dy())
	mark := c.Role == CheckBox || c.Role == Radio
	switch row := sameRow(text, c.Box); {
	case encloses(c.Box, text):
		// What stands in a field is its content.
		return placeUsual, slices.Contains(toggles, c.Role) || c.Role == DropDown && unnamed(c) && c.Value == ""
	case row && centre(text).X < c.Box.Min.X && mark:
		return placeOther, true
	case row && centre(text).X < c.Box.Min.X:
		return placeUsual, true
	case row && mark:
		return placeUsual, x <= line*2
	case row:
		return placeOther, c.Role == Switch && x <= line*2
	}
	return placeAbove, !mark && y >= -line/2 && centre(text).Y < c.Box.Min.Y && x < 0
}
