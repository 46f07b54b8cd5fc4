package aim

import (
	"image"
	"slices"
	"strings"
)

// withinLine fits the wanted words to a run of those in a line that OCR has read.
func (w *wanted) withinLine(c *caption, e *Element) (best fit) {
	for from := 0; from+len(w.words) <= len(c.words); from++ {
		to := from + len(w.words)
		if !w.slips(c.words[from:to], true) {
			continue
		}
		f := fit{caption: c, score: shortened - 0.02}
		if glue(c.words[from:to], stemOf) != w.key {
			f.score = slipped - 0.02
		}
		if !breaks(c, e, from) || !breaks(c, e, to) {
			f = w.within(c)
		}
		if f.score > best.score {
			best = f
			best.part = boxOf(e, c.words[from].from, c.words[to-1].to)
		}
	}
	if best.score == 0 {
		return w.within(c)
	}
	return best
}

// breaks reports whether one caption may end, and another begin, before the ith word of a line.
func breaks(c *caption, e *Element, i int) bool {
	if i == 0 || i == len(c.words) {
		return true
	}
	before, after := c.words[i-1], c.words[i]
	if before.aside || after.aside || strings.ContainsAny(e.Name[before.to:after.from], "|·•") {
		return true
	}
	titles := 0
	for _, w := range c.words {
		if w.capital && menuTitles.has(w.text) {
			titles++
		}
	}
	if titles >= 2 && titles*2 >= len(c.words) && before.capital && after.capital && (titles >= 3 || c.words[0].text == "file") {
		return true
	}
	// A light word between them fills the gap.
	if strings.ContainsFunc(e.Name[before.to:after.from], alphanumeric) {
		return false
	}
	left, right := boxOf(e, before.from, before.to), boxOf(e, after.from, after.to)
	return (right.Min.X-left.Max.X)*4 >= max(left.Dy(), right.Dy())*3 && !left.Empty() && !right.Empty()
}

// boxOf returns the box of the Words that hold those bytes of the name.
func boxOf(e *Element, from, to int) (box image.Rectangle) {
	at := 0
	for _, w := range e.Words {
		i := strings.Index(e.Name[at:], w.Text)
		if i < 0 {
			continue
		}
		start := at + i
		if at = start + len(w.Text); start < to && at > from {
			box = box.Union(w.Box)
		}
	}
	return box
}

// A piece is a run of wanted words in one line.
type piece struct {
	*caption
	box image.Rectangle
	// end is the index of the next wanted word.
	end int
}

// acrossLines fits a name that is wrapped under an icon, or that OCR has read in pieces.
func (s *search) acrossLines(w *wanted) (fits []fit) {
	const longest, mostPieces = 8, 50
	if len(w.words) < 2 || len(w.words) > longest {
		return nil
	}
	starting := make([][]piece, len(w.words))
	for i := range s.captions {
		c := &s.captions[i]
		e := &s.elements[c.element]
		for at := 0; e.Seen && e.Role == Text && c.source == fromName && at < len(c.words); at++ {
			for start := range w.words {
				n := 0
				for start+n < len(w.words) && at+n < len(c.words) && w.alike(start+n, &c.words[at+n], true) {
					n++
				}
				if n > 0 && n < len(w.words) && len(starting[start]) < mostPieces && !nextToQualifier(c.words, at+n) {
					if box := boxOf(e, c.words[at].from, c.words[at+n-1].to); !box.Empty() {
						starting[start] = append(starting[start], piece{c, box, start + n})
					}
				}
			}
		}
	}
	var completes func(p piece) bool
	completes = func(p piece) bool {
		return p.end == len(w.words) || slices.ContainsFunc(starting[p.end], func(next piece) bool {
			return next.caption != p.caption && continues(p.box, next.box) && completes(next)
		})
	}
	for _, p := range starting[0] {
		if completes(p) {
			fits = append(fits, fit{caption: p.caption, score: wrapped, part: p.box})
		}
	}
	return fits
}

func nextToQualifier(words []word, i int) bool {
	return i < len(words) && qualifiers.has(words[i].text)
}

// continues reports whether b follows a as closely as the words of one caption do. The entries of a list stand further apart.
func continues(a, b image.Rectangle) bool {
	x, _ := gaps(a, b)
	line, offset := max(a.Dy(), b.Dy()), centre(b).Sub(centre(a))
	if sameRow(a, b) {
		return offset.X > 0 && x <= line
	}
	return x < 0 && offset.Y > 0 && offset.Y*4 <= line*7
}
