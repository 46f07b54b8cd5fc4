package layout

import (
	"math"
	"slices"
)

// mostPhrases is more than a line of prose falls into. Each gap is weighed against its whole line, so a longer one is only cells.
const mostPhrases = 2 * mostColumns

// cellsOf returns each line as its cells. A gap that is only a stretched space, or follows a list's marker, parts none.
func cellsOf(lines []line) [][]*phrase {
	cells := make([][]*phrase, len(lines))
	for i, l := range lines {
		cell := phraseOf(l.phrases[0].words...)
		for j := 1; j < len(l.phrases); j++ {
			if parts(lines, i, j) {
				cells[i], cell = append(cells[i], cell), new(phrase)
			}
			for _, w := range l.phrases[j].words {
				cell.add(w)
			}
		}
		cells[i] = append(cells[i], cell)
	}
	return cells
}

// gap is the space before a line's phrase j.
func (l line) gap(j int) Box { return Box{Left: l.phrases[j-1].Right, Right: l.phrases[j].Left} }

// parts reports whether the gap before phrase j of line i lies between two cells.
func parts(lines []line, i, j int) bool {
	l := lines[i]
	gap, size := l.gap(j), l.height()
	switch {
	case j == 1 && len(l.phrases[0].words) == 1 && isMarker(l.firstWord().Text) && gap.width() < 3*size:
		return false
	case gap.width() > 2.5*size, len(l.phrases) > mostPhrases:
		return true
	case l.isStretched(gap.width()):
		return false
	}
	support := sameGaps(lines, i, -1, gap) + sameGaps(lines, i, 1, gap)
	before := l.phrases[j-1].words
	afterSentence := endsSentence(before[len(before)-1].Text) && l.wordCount() > 5
	return support >= 1 && (gap.width() > 1.3*size || isNumeric(l.phrases[j].words[0].Text) && !afterSentence) || support >= 2 && !afterSentence
}

// sameGaps counts the lines, up or down from line i, that have a gap in the same place, until prose runs across it.
func sameGaps(lines []line, i, step int, gap Box) (count int) {
	const reach = 12
	for at := i + step; at >= 0 && at < len(lines) && (at-i)*step <= reach && count < 2; at += step {
		other := lines[at]
		if slices.ContainsFunc(other.phrases, func(ph *phrase) bool { return len(ph.words) > 2 && ph.shareX(gap) > gap.width()-0.3*lines[i].height() }) {
			break
		}
		for k := 1; k < len(other.phrases); k++ {
			if o := other.gap(k); o.shareX(gap) > 0 && !other.isStretched(o.width()) {
				count++
				break
			}
		}
	}
	return count
}

// isStretched is true of a justified line of prose whose spaces are about as wide as gap.
func (l line) isStretched(gap float64) bool {
	const mostWords = 300
	gaps := l.wordCount() - 1
	if gaps >= mostWords {
		return false
	}
	alike, lower, before := 0, 0, (*Word)(nil)
	for _, ph := range l.phrases {
		for i := range ph.words {
			w := &ph.words[i]
			if before != nil && math.Abs(w.Left-before.Right-gap) < 0.45*gap {
				alike++
			}
			if before != nil && startsLower(w.Text) {
				lower++
			}
			before = w
		}
	}
	return gaps >= 2 && 3*alike >= 2*gaps && 2*lower >= gaps
}
