// Package layout turns the words of a page into text in reading order. Columns follow one another, a table's row stays
// one line with | between its cells, and a paragraph's lines are joined. It needs only the words' boxes, so it serves
// a text layer and OCR alike.
package layout

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// A Box is a rectangle, with y growing downwards.
type Box struct{ Left, Top, Right, Bottom float64 }

func (b Box) width() float64  { return b.Right - b.Left }
func (b Box) height() float64 { return b.Bottom - b.Top }
func (b Box) middle() float64 { return (b.Top + b.Bottom) / 2 }

// shareX is the width that two boxes have in common, and negative for the gap between them.
func (b Box) shareX(o Box) float64 { return min(b.Right, o.Right) - max(b.Left, o.Left) }
func (b Box) shareY(o Box) float64 { return min(b.Bottom, o.Bottom) - max(b.Top, o.Top) }

// A Word is text with no space in it. Its box is as high as its font, whatever its letters.
type Word struct {
	Text string
	Box
	// Turns counts the clockwise quarter turns of its writing.
	Turns int
	// Order is its place in the sequence in which the page was drawn, from 1. It is 0 where that is unknown.
	Order int
}

// Text returns a page's words in reading order. Writing that runs another way than most follows the rest.
func Text(words []Word) string {
	text, _ := Continued(words, nil)
	return text
}

// Continued is Text for one of several pages. If it begins with the rest of a table, before is asked for the Grid of the page before.
func Continued(words []Word, before func() Grid) (text string, last Grid) {
	var ways [4][]Word
	for _, w := range words {
		for range w.Turns % 4 {
			w.Box = Box{w.Top, -w.Right, w.Bottom, -w.Left}
		}
		if w.height() == 0 && w.Text != "" {
			// Some fonts give no height.
			w.Top -= max(2*letterWidth(w), 1)
		}
		if w.Text != "" && w.height() > 0 && w.width() >= 0 && !math.IsInf(w.width()+w.height(), 0) {
			ways[w.Turns%4] = append(ways[w.Turns%4], w)
		}
	}
	slices.SortStableFunc(ways[:], func(a, b []Word) int { return len(b) - len(a) })
	var parts []string
	for i, way := range ways {
		if len(way) == 0 {
			continue
		}
		p := newPage(way)
		if i == 0 {
			p.before = before
		}
		body, stamps := p.withoutStamps(way)
		var blocks []block
		for _, region := range p.regions(p.phrases(p.withInitials(body)), 0) {
			blocks = p.continued(blocks, p.blocks(linesOf(region)))
		}
		if i == 0 {
			last = p.last
		}
		for _, b := range blocks {
			parts = append(parts, b.text)
		}
		if stamps != "" {
			parts = append(parts, stamps)
		}
	}
	return strings.Join(parts, "\n\n"), last
}

// A page holds what is usual for the words that run one way.
type page struct {
	// size is the height of body text, and space the gap between its words as a share of that.
	size, space float64
	// mirrored is set where the writing runs from the right. The boxes are then flipped, so that all else need not know.
	mirrored bool
	// spelt holds its words in lower case, to settle hyphens.
	spelt map[string]bool
	// effort counts the phrases that the search for columns has looked at.
	effort int
	sequel
}

// newPage flips the words if it has to.
func newPage(words []Word) *page {
	p := &page{spelt: map[string]bool{}, space: 0.25}
	var heights, gaps []float64
	balance := 0
	for i, w := range words {
		heights, balance = append(heights, w.height()), balance+direction(w.Text)
		p.spelt[bare(w.Text)] = true
		if i > 0 && w.shareY(words[i-1].Box) > w.height()/2 {
			if gap := -w.shareX(words[i-1].Box) / w.height(); gap > touching && gap < 0.85 {
				gaps = append(gaps, gap)
			}
		}
	}
	p.size = quantile(heights, 0.5)
	if len(gaps) >= 5 {
		p.space = quantile(gaps, 0.3)
	}
	if p.mirrored = balance < 0; p.mirrored {
		for i, w := range words {
			words[i].Left, words[i].Right = -w.Right, -w.Left
		}
	}
	return p
}

// withoutStamps takes out large writing that lies across other text, as a watermark does.
func (p *page) withoutStamps(words []Word) (body []Word, stamps string) {
	const mostLarge = 200
	var large, across []Word
	for _, w := range words {
		if w.height() > 3*p.size && len(large) < mostLarge {
			large = append(large, w)
		} else {
			body = append(body, w)
		}
	}
	small := slices.Clip(body)
	for _, w := range large {
		covered := 0
		for _, o := range small {
			if w.shareX(o.Box) > min(o.width(), w.width())/2 && w.shareY(o.Box) > 0.9*o.height() {
				covered++
			}
		}
		// A drop cap's box may reach over the lines around it, but begins where they do.
		if covered > 0 && p.initialOf(w, small) < 0 {
			across = append(across, w)
		} else {
			body = append(body, w)
		}
	}
	slices.SortStableFunc(across, func(a, b Word) int { return cmp.Compare(a.Left, b.Left) })
	for i, w := range across {
		if i > 0 && w.shareX(across[i-1].Box) < -0.15*w.height() {
			stamps += " "
		}
		stamps += w.Text
	}
	return body, stamps
}

// withInitials joins each drop cap to the word that it begins.
func (p *page) withInitials(words []Word) []Word {
	const mostTries = 50
	tries := 0
	for i, w := range words {
		if w.height() < 2*p.size || tries == mostTries {
			continue
		}
		tries++
		if j := p.initialOf(w, words); j >= 0 {
			words[j].Text, words[j].Left, words[i].Text = w.Text+words[j].Text, w.Left, ""
		}
	}
	return slices.DeleteFunc(words, func(w Word) bool { return w.Text == "" })
}

// initialOf returns the index of the word that w is the drop cap of, or -1.
func (p *page) initialOf(w Word, words []Word) int {
	if !isCapital(w.Text) {
		return -1
	}
	first, beside := -1, 0
	for i, o := range words {
		if o.Left < w.Left && o.Right > w.Left && math.Abs(o.middle()-w.middle()) < w.height()/6 {
			return -1
		}
		if gap := o.Left - w.Right; o.height() < 1.5*p.size && gap > -0.2*p.size && gap < 0.8*p.size && w.shareY(o.Box) > o.height()/2 {
			if beside++; first < 0 || o.Top < words[first].Top {
				first = i
			}
		}
	}
	if beside < 2 || !startsLower(words[first].Text) {
		return -1
	}
	return first
}

// quantile sorts values, of which there is at least one.
func quantile(values []float64, share float64) float64 {
	slices.Sort(values)
	return values[int(share*float64(len(values)))]
}
