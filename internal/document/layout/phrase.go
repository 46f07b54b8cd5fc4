package layout

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// touching is the widest gap within a word, as a share of its height.
const touching = 0.1

// mostOpen bounds the work for words that are piled on each other.
const mostOpen = 32

// A phrase is words with no more than a space between them. It is as high as most of them.
type phrase struct {
	Box
	words []Word
	// lead is by how much the words of its height outweigh the others.
	lead float64
}

func phraseOf(words ...Word) *phrase {
	ph := new(phrase)
	for _, w := range words {
		ph.add(w)
	}
	return ph
}

func (ph *phrase) add(w Word) {
	if len(ph.words) == 0 {
		ph.Box = w.Box
	}
	if weight := min(w.width(), 2.5*w.height()); math.Abs(w.height()-ph.height()) < 0.02*ph.height() {
		ph.lead += weight
	} else if ph.lead -= weight; ph.lead < 0 {
		ph.Top, ph.Bottom, ph.lead = w.Top, w.Bottom, -ph.lead
	}
	ph.Right, ph.words = max(ph.Right, w.Right), append(ph.words, w)
}

func (ph *phrase) order() int {
	for _, w := range ph.words {
		if w.Order > 0 {
			return w.Order
		}
	}
	return 0
}

func (p *page) phrases(words []Word) (all []*phrase) {
	slices.SortStableFunc(words, func(a, b Word) int { return cmp.Compare(a.Left, b.Left) })
	// The phrases that may still grow, by the stripe of the page in which they began.
	open := map[int][]*phrase{}
	for _, w := range words {
		var best *phrase
		stripe := int(w.middle() / (2 * p.size))
		for near := stripe - 1; near <= stripe+1; near++ {
			open[near] = slices.DeleteFunc(open[near], func(ph *phrase) bool { return w.Left-ph.Right > 2*ph.height() })
			for _, ph := range open[near][max(len(open[near])-mostOpen, 0):] {
				if p.follows(ph, w) && (best == nil || math.Abs(ph.middle()-w.middle()) < math.Abs(best.middle()-w.middle())) {
					best = ph
				}
			}
		}
		if best == nil {
			best = new(phrase)
			all, open[stripe] = append(all, best), append(open[stripe], best)
		}
		best.add(w)
	}
	return all
}

func (p *page) follows(ph *phrase, w Word) bool {
	low, high := min(ph.height(), w.height()), max(ph.height(), w.height())
	gap, last := w.Left-ph.Right, ph.words[len(ph.words)-1]
	if ph.shareY(w.Box) < 0.45*low || high > 3.2*low || gap < -0.5*low {
		return false
	}
	// In a fixed-width font a space is as wide as a letter.
	if pitch := letterWidth(w); math.Abs(pitch-letterWidth(last)) < 0.02*pitch && math.Abs(gap-pitch) < 0.05*pitch {
		return true
	}
	return gap <= max(0.38, 1.45*p.space)*min(high, 1.5*low)
}

func letterWidth(w Word) float64 { return w.width() / float64(utf8.RuneCountInString(w.Text)) }

// A line is phrases side by side, from the left. It is as high as the widest.
type line struct {
	Box
	phrases []*phrase
}

func linesOf(phrases []*phrase) (lines []line) {
	rest := slices.SortedStableFunc(slices.Values(phrases), func(a, b *phrase) int { return cmp.Compare(a.middle(), b.middle()) })
	for len(rest) > 0 {
		widest, n := rest[0], 1
		for ; n < len(rest) && rest[n].middle()-widest.middle() < 0.45*min(widest.height(), rest[n].height()); n++ {
			if rest[n].width() > widest.width() {
				widest = rest[n]
			}
		}
		l := line{widest.Box, rest[:n:n]}
		slices.SortStableFunc(l.phrases, func(a, b *phrase) int { return cmp.Compare(a.Left, b.Left) })
		l.Left, l.Right = l.phrases[0].Left, max(l.Right, l.phrases[n-1].Right)
		lines, rest = append(lines, l), rest[n:]
	}
	return lines
}

func (l line) firstWord() Word { return l.phrases[0].words[0] }

func (l line) words() (words []Word) {
	for _, ph := range l.phrases {
		words = append(words, ph.words...)
	}
	return words
}

func (l line) wordCount() (count int) {
	for _, ph := range l.phrases {
		count += len(ph.words)
	}
	return count
}

// leader stands for the row of dots that leads to a page's number.
const leader = "…"

// isEntry is true of a line of an index or a table of contents.
func (p *page) isEntry(l line) bool {
	text := p.spell(l.words())
	return unicode.IsDigit(lastRune(text)) && strings.Contains(text, leader)
}

// spell writes words that stand in a row. A ^ keeps a footnote's number or a power from passing for a further digit.
func (p *page) spell(words []Word) string {
	body := phraseOf(words...).Box
	var spelt []string
	wasRaised := false
	for i, w := range words {
		text := w.Text
		if before, after, found := strings.Cut(text, "....."); found {
			text = before + leader + strings.TrimLeft(after, ".")
		}
		raised := w.height() < 0.85*body.height() && w.Bottom < body.Bottom-0.25*body.height() && (isNumeric(text) || isPower(text))
		if raised && !wasRaised {
			text = "^" + text
		}
		switch {
		case text == "." && i > 0 && words[i-1].Text == "." && (strings.HasSuffix(spelt[len(spelt)-1], leader) || i+2 < len(words) && words[i+1].Text+words[i+2].Text == ".."):
			spelt[len(spelt)-1] = strings.TrimRight(spelt[len(spelt)-1], "."+leader) + leader
		case i == 0 || w.Left-words[i-1].Right > touching*min(w.height(), words[i-1].height()) || wasRaised && isNumeric(text) && !raised:
			spelt = append(spelt, text)
		case (direction(text) < 0) != p.mirrored && direction(text) != 0:
			spelt[len(spelt)-1] = text + spelt[len(spelt)-1]
		default:
			spelt[len(spelt)-1] += text
		}
		wasRaised = raised
	}
	p.turnContraryRuns(spelt)
	return strings.Join(spelt, " ")
}

// isPower is true of a raised letter that is no ordinal's ending, as those of 2e and 2o are.
func isPower(text string) bool {
	return len(text) == 1 && startsLower(text) && !strings.ContainsAny(text, "aeo")
}

// turnContraryRuns reverses the words that are written against the page's direction, with the numbers and signs between them.
func (p *page) turnContraryRuns(words []string) {
	start, end := 0, 0
	for i, word := range words {
		switch way := direction(word); {
		case way == 0:
		case (way < 0) == p.mirrored:
			slices.Reverse(words[start:end])
			start, end = 0, 0
		case end == 0:
			start, end = i, i+1
		default:
			end = i + 1
		}
	}
	slices.Reverse(words[start:end])
}
