package ocr

import (
	"cmp"
	"image"
	"slices"
	"strings"
	"unicode/utf8"
)

// A Line mirrors that of package sight, which would bring most of oa into oa-senses.
type Line struct {
	Text       string          `json:"text"`
	Box        image.Rectangle `json:"box"`
	Words      []Word          `json:"words"`
	Confidence float64         `json:"confidence"`
}

// A Word is one as an engine has read it.
type Word struct {
	Text       string          `json:"text"`
	Box        image.Rectangle `json:"box"`
	Confidence float64         `json:"-"`
}

// Lines makes lines of the words of one row. A gap that is too wide for a space, as in a menu bar, begins a new one.
func Lines(words []Word) (lines []Line) {
	var width, letters, height int
	for _, w := range words {
		width, letters, height = width+w.Box.Dx(), letters+utf8.RuneCountInString(w.Text), max(height, w.Box.Dy())
	}
	start := 0
	for i := range words {
		if i+1 < len(words) {
			// In a fixed-width font a space is as wide as a letter, and more beside a narrow one.
			if gap := words[i+1].Box.Min.X - words[i].Box.Max.X; 10*gap*letters < 17*width || 10*gap < 7*height {
				continue
			}
		}
		lines, start = append(lines, lineOf(words[start:i+1])), i+1
	}
	return lines
}

func lineOf(words []Word) (line Line) {
	var texts []string
	letters := 0
	for _, w := range words {
		n := utf8.RuneCountInString(w.Text)
		texts, letters = append(texts, w.Text), letters+n
		line.Words, line.Box, line.Confidence = append(line.Words, w), line.Box.Union(w.Box), line.Confidence+w.Confidence*float64(n)
	}
	line.Text, line.Confidence = strings.Join(texts, " "), line.Confidence/float64(letters)
	return line
}

// Order sorts lines into rows from the top, and each row from the left.
func Order(lines []Line) {
	middle := func(b image.Rectangle) int { return b.Min.Y + b.Max.Y }
	slices.SortFunc(lines, func(a, b Line) int { return cmp.Or(middle(a.Box)-middle(b.Box), a.Box.Min.X-b.Box.Min.X) })
	for rest := lines; len(rest) > 0; {
		first, n := rest[0].Box, 1
		for n < len(rest) && middle(rest[n].Box)-middle(first) <= min(first.Dy(), rest[n].Box.Dy()) {
			n++
		}
		slices.SortStableFunc(rest[:n], func(a, b Line) int { return a.Box.Min.X - b.Box.Min.X })
		rest = rest[n:]
	}
}
