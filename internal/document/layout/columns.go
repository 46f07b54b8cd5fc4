package layout

import (
	"cmp"
	"math"
	"slices"
)

// These bound the work for a page that is made to be slow.
const deepestSplit, mostGutters, mostLines, mostEffort = 8, 48, 1000, 200_000

// A split is two sides of a gutter.
type split struct{ left, right []*phrase }

// regions cuts phrases into parts that are each read from top to bottom, and returns those in order.
func (p *page) regions(phrases []*phrase, depth int) [][]*phrase {
	var best split
	if depth < deepestSplit && p.effort < mostEffort {
		lines := linesOf(phrases)
		for _, x := range p.gutters(phrases) {
			for _, run := range runsAlong(lines, x) {
				if len(run) > len(best.left)+len(best.right) && p.effort < mostEffort {
					p.effort += len(run)
					if s := p.columnsIn(run, x, 0); len(s.left)+len(s.right) > len(best.left)+len(best.right) {
						best = s
					}
				}
			}
		}
	}
	if best.left == nil {
		return [][]*phrase{phrases}
	}
	taken, top := map[*phrase]bool{}, math.Inf(1)
	for _, ph := range slices.Concat(best.left, best.right) {
		taken[ph], top = true, min(top, ph.middle())
	}
	var above, below []*phrase
	for _, ph := range phrases {
		if !taken[ph] && ph.middle() <= top {
			above = append(above, ph)
		} else if !taken[ph] {
			below = append(below, ph)
		}
	}
	var regions [][]*phrase
	for _, part := range [][]*phrase{above, best.left, best.right, below} {
		if len(part) > 0 {
			regions = append(regions, p.regions(part, depth+1)...)
		}
	}
	return regions
}

// gutters returns places just left of where several phrases begin, from the left.
func (p *page) gutters(phrases []*phrase) (places []float64) {
	type edge struct {
		x     float64
		count int
	}
	var edges []edge
	for _, ph := range slices.SortedFunc(slices.Values(phrases), func(a, b *phrase) int { return cmp.Compare(a.Left, b.Left) }) {
		if n := len(edges) - 1; n >= 0 && ph.Left-edges[n].x < 0.3*p.size {
			edges[n].count++
		} else {
			edges = append(edges, edge{ph.Left, 1})
		}
	}
	slices.SortStableFunc(edges, func(a, b edge) int { return b.count - a.count })
	for _, e := range edges[:min(len(edges), mostGutters)] {
		if e.count >= 2 {
			places = append(places, e.x-0.25*p.size)
		}
	}
	slices.Sort(places)
	return places
}

// runsAlong returns the stretches of the page in which nothing crosses x.
func runsAlong(lines []line, x float64) (runs [][]*phrase) {
	var run []*phrase
	for _, l := range lines {
		if slices.ContainsFunc(l.phrases, func(ph *phrase) bool { return ph.Left < x && ph.Right > x }) {
			runs, run = append(runs, run), nil
		} else {
			run = append(run, l.phrases...)
		}
	}
	return append(runs, run)
}

func splitAt(phrases []*phrase, x float64) (s split) {
	for _, ph := range phrases {
		if ph.Left < x {
			s.left = append(s.left, ph)
		} else {
			s.right = append(s.right, ph)
		}
	}
	return s
}

// columnsIn returns the part of a run that is columns of text, and not of a table. cuts counts how often it was halved.
func (p *page) columnsIn(run []*phrase, x float64, cuts int) split {
	s := splitAt(run, x)
	if len(s.left) == 0 || len(s.right) == 0 {
		return split{}
	}
	lines := linesOf(run)
	if len(lines) > mostLines {
		return split{}
	}
	if s.crossings() != 1 {
		lines = p.trimmed(s.withoutSequel(lines), x)
		s = splitAt(phrasesOf(lines), x)
	}
	if p.areColumns(s, cuts > 0) {
		return s
	}
	// A table above or below the columns may happen to have a gap where they do.
	at, widest := 0, 1.4*p.size
	for i := 1; i < len(lines); i++ {
		if gap := lines[i].Top - lines[i-1].Bottom; gap > widest {
			at, widest = i, gap
		}
	}
	if at == 0 || cuts == 2 {
		return split{}
	}
	upper, lower := p.columnsIn(phrasesOf(lines[:at]), x, cuts+1), p.columnsIn(phrasesOf(lines[at:]), x, cuts+1)
	if len(upper.left) >= len(lower.left) {
		return upper
	}
	return lower
}

func phrasesOf(lines []line) (phrases []*phrase) {
	for _, l := range lines {
		phrases = append(phrases, l.phrases...)
	}
	return phrases
}

// withoutSequel leaves out the last lines if they stand on the left alone and were drawn after both sides, as a narrow table below columns is.
func (s split) withoutSequel(lines []line) []line {
	if s.crossings() != 2 || !drawnBefore(s.left, s.right) {
		return lines
	}
	last := slices.MaxFunc(s.right, func(a, b *phrase) int { return a.order() - b.order() })
	end := len(lines)
	for end > 1 && !slices.ContainsFunc(lines[end-1].phrases, func(ph *phrase) bool { return ph.order() <= last.order() }) {
		end--
	}
	return lines[:end]
}

// trimmed leaves out what stands apart at the top or the bottom: a running head, a page number, a table, the next heading.
func (p *page) trimmed(lines []line, x float64) []line {
	gapAbove := func(i int) float64 { return (lines[i].Top - lines[i-1].Bottom) / p.size }
	hasFigure := func(l line) bool {
		return len(l.phrases) > 1 && slices.ContainsFunc(l.phrases, func(ph *phrase) bool {
			return len(ph.words) == 1 && len(ph.words[0].Text) > 2 && isNumeric(ph.words[0].Text)
		})
	}
	tableBeside := func(table, text []line) bool {
		return len(table) > 1 && len(text) >= 8 && share(table, hasFigure) >= 0.4 && share(text, hasFigure) < 0.1
	}
	for i := 1; i < len(lines); i++ {
		if gapAbove(i) > 0.7 && tableBeside(lines[i:], lines[:i]) && slices.ContainsFunc(lines[i:i+2], hasFigure) {
			lines = lines[:i]
		} else if gapAbove(i) > 0.7 && tableBeside(lines[:i], lines[i:]) && slices.ContainsFunc(lines[i-2:i], hasFigure) {
			lines, i = lines[i:], 0
		}
	}
	for i := 1; i < len(lines) && flowing(lines[:i]) == 0; i++ {
		if gapAbove(i) > 1.4 && flowing(lines[i:]) > 0 {
			lines, i = lines[i:], 0
		}
	}
	for i := len(lines) - 1; i > 0 && flowing(lines[i:]) == 0; i-- {
		heading := i == len(lines)-1 && lines[i].Right < x && !startsLower(lines[i].firstWord().Text) && gapAbove(i) > 0.6
		if (heading || gapAbove(i) > 1.4) && flowing(lines[:i]) > 0 {
			lines = lines[:i]
		}
	}
	return lines
}

// crossings counts how often the drawing of the page changed sides. It is -1 where the order is unknown.
func (s split) crossings() (count int) {
	var orders []int
	for side, phrases := range [][]*phrase{s.left, s.right} {
		for _, ph := range phrases {
			if order := ph.order(); order > 0 {
				orders = append(orders, 2*order+side)
			}
		}
	}
	if 2*len(orders) < len(s.left)+len(s.right) {
		return -1
	}
	slices.Sort(orders)
	for i := 1; i < len(orders); i++ {
		count += (orders[i] ^ orders[i-1]) & 1
	}
	return count
}

// areColumns tells columns from a table. Most programs draw one column after the other and a table row by row, but
// forms and some reports do not, and a scan has no order. So the look of the text counts as well.
func (p *page) areColumns(s split, strict bool) bool {
	if len(s.left) == 0 || len(s.right) == 0 {
		return false
	}
	left, right := linesOf(s.left), linesOf(s.right)
	crossings, fewer := s.crossings(), min(len(left), len(right))
	drawnApart := crossings >= 0 && crossings <= 1+fewer/8
	drawnByCell := crossings > 0 && !drawnApart && crossings < 3*fewer/2
	if share(left, p.isEntry) >= 0.4 && share(right, p.isEntry) >= 0.4 && !drawnByCell {
		return true
	}
	if isProse(left) && isProse(right) {
		return drawnApart && (!strict || fewer >= 5) || !drawnByCell && fewer >= 3 && !p.breakTogether(left, right)
	}
	if isProse(right) || !isProse(left) && len(right) > len(left) {
		left, right = right, left
	}
	// From here left is the main text, and right what stands beside it.
	level, amid := beside(left, right)
	numeric := func(l line) bool { return isNumeric(p.spell(l.words())) }
	switch {
	case strict, share(right, numeric) > 0.5, share(left, numeric) > 0.5:
		return false
	case isProse(left) && drawnApart:
		return len(left) >= 4
	case isProse(left):
		return crossings < 0 && len(left) >= 6 && amid > 0.6 && !p.breakTogether(left, right)
	case !drawnApart || fewer < 3:
		return false
	}
	labelled := func(l line) bool { return lastRune(p.spell(l.words())) == ':' || isNumeric(l.firstWord().Text) }
	return level < 0.5 || fewer >= 15 && share(left, labelled) < 0.3 && share(right, labelled) < 0.3
}

func share(lines []line, is func(line) bool) float64 {
	count := 0
	for _, l := range lines {
		if is(l) {
			count++
		}
	}
	return float64(count) / float64(len(lines))
}

// beside returns the shares of others that are level with one of lines, and that stand in the midst of a sentence there.
func beside(lines, others []line) (level, amid float64) {
	i := 0
	for _, o := range others {
		for i+1 < len(lines) && math.Abs(lines[i+1].middle()-o.middle()) <= math.Abs(lines[i].middle()-o.middle()) {
			i++
		}
		if math.Abs(lines[i].middle()-o.middle()) < 0.25*o.height() {
			level++
		}
		if i > 0 && flows(lines[i-1], lines[i]) {
			amid++
		}
	}
	return level / float64(len(others)), amid / float64(len(others))
}

// breakTogether is true where the blocks of both sides begin at the same heights, as the cells of a table's rows do.
func (p *page) breakTogether(left, right []line) bool {
	from, to := max(left[0].Bottom, right[0].Bottom), min(left[len(left)-1].Bottom, right[len(right)-1].Bottom)
	starts := func(lines []line) (tops []float64) {
		pitches := make([]float64, len(lines)-1)
		for i := range pitches {
			pitches[i] = lines[i+1].Top - lines[i].Top
		}
		usual := quantile(append(pitches, math.Inf(1)), 0.3)
		for i := 1; i < len(lines); i++ {
			if lines[i].Top > from && lines[i].Top < to && lines[i].Top-lines[i-1].Top > usual+0.35*p.size {
				tops = append(tops, lines[i].Top)
			}
		}
		return tops
	}
	a, b, shared := starts(left), starts(right), 0
	for _, top := range a {
		if slices.ContainsFunc(b, func(other float64) bool { return math.Abs(other-top) < 0.3*p.size }) {
			shared++
		}
	}
	return shared >= 2 && 4*shared >= 3*max(len(a), len(b)) && 8*shared >= min(len(left), len(right))
}

func isProse(lines []line) bool {
	count := flowing(lines)
	return count > 0 && 10*count >= 3*len(lines)
}

func flowing(lines []line) (count int) {
	for i := 1; i < len(lines); i++ {
		if flows(lines[i-1], lines[i]) {
			count++
		}
	}
	return count
}

// flows is true where a line seems to go on with a sentence of the one above.
func flows(above, l line) bool {
	if !startsLower(l.firstWord().Text) || l.Top-above.Bottom > 1.5*l.height() {
		return false
	}
	right := above.phrases[0].Right
	for _, ph := range above.phrases[1:] {
		if ph.Left-right < 1.5*above.height() {
			right = ph.Right
		}
	}
	return right-above.Left >= 7*above.height()
}
