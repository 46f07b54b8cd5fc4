package layout

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// A block is a paragraph or a table.
type block struct {
	text  string
	table bool
	size  float64
}

// withAsidesLast moves a line to the end that stands beside a sentence, as a picture's caption does.
func withAsidesLast(lines []line) []line {
	var main, asides []line
	for i, l := range lines {
		if i > 0 && i+1 < len(lines) && len(l.phrases) <= 3 && l.shareX(lines[i-1].Box) < 0 && !isNumeric(l.firstWord().Text) &&
			l.height() < 0.9*lines[i-1].height() && lines[i+1].Top-lines[i-1].Bottom < l.height() && flows(lines[i-1], lines[i+1]) {
			asides = append(asides, l)
		} else {
			main = append(main, l)
		}
	}
	return append(main, asides...)
}

func (p *page) blocks(lines []line) (blocks []block) {
	lines = withAsidesLast(lines)
	defer func() { p.lines += len(lines) }()
	cells := cellsOf(lines)
	if hasLineNumbers(cells) {
		texts := make([]string, len(lines))
		for i, l := range lines {
			texts[i] = p.spell(l.words())
		}
		return []block{{text: strings.Join(texts, "\n"), table: true}}
	}
	done := 0
	for i := 0; i < len(lines); i++ {
		if len(cells[i]) < 2 {
			continue
		}
		start, end := tableStart(lines, cells, i, done), tableEnd(lines, cells, i)
		blocks = append(blocks, p.paragraphs(lines[done:start])...)
		blocks = append(blocks, block{text: p.table(lines[start:end], cells[start:end], start), table: true})
		done, i = end, end-1
	}
	return append(blocks, p.paragraphs(lines[done:])...)
}

// hasLineNumbers is true of a transcript or a bill, whose numbered lines are no table.
func hasLineNumbers(cells [][]*phrase) bool {
	counted, plain, last := 0, 0, 0
	for _, row := range cells {
		if n, err := strconv.Atoi(row[0].words[0].Text); err == nil {
			if n == last+1 {
				if counted++; len(row) == 1 || len(row) == 2 && !isNumeric(row[1].words[0].Text) {
					plain++
				}
			}
			last = n
		}
	}
	return counted >= 15 && 4*counted >= 3*len(cells) && 3*plain >= 2*counted
}

// continued adds a region's blocks, and mends a sentence that runs on from the column before, past a footnote or a caption.
func (p *page) continued(blocks, next []block) []block {
	n := len(blocks) - 1
	for n > 0 && len(next) > 0 && blocks[n].size < 0.85*next[0].size {
		n--
	}
	if n >= 0 && len(next) > 0 && !blocks[n].table && !next[0].table && alike(blocks[n].size, next[0].size) &&
		!endsSentence(blocks[n].text) && startsLower(next[0].text) {
		blocks[n].text, next = p.join(blocks[n].text, next[0].text), next[1:]
	}
	return append(blocks, next...)
}

func alike(a, b float64) bool { return math.Abs(a-b) < 0.2*max(a, b) }

func (p *page) paragraphs(lines []line) (blocks []block) {
	if len(lines) == 0 {
		return nil
	}
	pitches := []float64{math.Inf(1)}
	for i := 1; i < len(lines); i++ {
		pitches = append(pitches, (lines[i].middle()-lines[i-1].middle())/lines[i].height())
	}
	// Double spacing is as wide as a paragraph's lines get.
	usual := min(max(quantile(slices.Clone(pitches), 0.25), 1), 2.2)
	if len(lines) < 4 {
		usual = min(usual, 1.3)
	}
	var text strings.Builder
	current := p.spell(lines[0].words())
	for i := 1; i < len(lines); i++ {
		next := p.spell(lines[i].words())
		switch apart := pitches[i] > 1.3*usual; {
		case startsLower(next) && isBroken(current) && pitches[i] < 2.5, !apart && !p.isEntry(lines[i-1]) && wraps(lines, i, current, next):
			// Only the last two words matter, and the rest is not copied again.
			cut := strings.LastIndexByte(current[:max(strings.LastIndexByte(current, ' '), 0)], ' ') + 1
			text.WriteString(current[:cut])
			current = p.join(current[cut:], next)
		case apart:
			blocks, current = append(blocks, block{text: text.String() + current, size: lines[i-1].height()}), next
			text.Reset()
		default:
			text.WriteString(current + "\n")
			current = indent(lines, i) + next
		}
	}
	return append(blocks, block{text: text.String() + current, size: lines[len(lines)-1].height()})
}

// fixedPitch returns the width of a line's letters if they are all alike, as in a listing, and else 0.
func (l line) fixedPitch() float64 {
	words := l.words()
	pitch := letterWidth(words[0])
	if slices.ContainsFunc(words, func(w Word) bool { return math.Abs(letterWidth(w)-pitch) > 0.01*pitch }) || isUnspaced(firstRune(words[0].Text)) {
		return 0
	}
	return pitch
}

// indent returns the spaces before a line of a listing.
func indent(lines []line, i int) string {
	const reach, deepest = 40, 40
	pitch, left := lines[i].fixedPitch(), lines[i].Left
	for j := i - 1; pitch > 0 && j >= max(i-reach, 0) && math.Abs(lines[j].fixedPitch()-pitch) < 0.01*pitch; j-- {
		left = min(left, lines[j].Left)
	}
	if left == lines[i].Left {
		return ""
	}
	return strings.Repeat(" ", int(min(math.Round((lines[i].Left-left)/pitch), deepest)))
}

// wraps reports whether line i began only because the one above was full.
func wraps(lines []line, i int, text, next string) bool {
	above, l := lines[i-1], lines[i]
	size, first := l.height(), l.firstWord()
	if !alike(above.height(), size) || isMarker(first.Text) || strings.HasPrefix(next, "^") || above.width() < 7*size {
		return false
	}
	margin, full := 0.0, 0
	near := lines[max(i-4, 0):min(i+3, len(lines))]
	for j, other := range near {
		if j == 0 || other.Right > margin {
			margin = other.Right
		}
	}
	for _, other := range near {
		if margin-other.Right < 3*size {
			full++
		}
	}
	if above.Right+min(first.width(), 8*size)+size < margin {
		return false
	}
	if startsLower(next) {
		if above.fixedPitch() > 0 {
			return above.width() > 20*size && 2*full > len(near) && l.Left <= above.Left
		}
		return above.width() > 14*size || full > 1
	}
	// The longest line of a list or an address is as full as any.
	return 2*full > len(near) && above.width() > 12*size && l.Left < above.Left+0.5*size && !endsSentence(text) && flowing(near) > 0
}
