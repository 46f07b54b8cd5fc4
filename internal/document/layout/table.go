package layout

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// mostColumns bounds the empty cells that scattered words, as on a map, would make.
const mostColumns = 60

// tableEnd returns the end of the table that begins at line start, which has several cells.
func tableEnd(lines []line, cells [][]*phrase, start int) int {
	end, model, latest, widestGap := start+1, cells[start], cells[start], 0.0
	for i := start + 1; i < len(lines); i++ {
		size, gap := lines[i].height(), lines[i].Top-lines[i-1].Bottom
		crossed := 0
		for _, cell := range cells[i] {
			crossed += max(overlaps(cell.Box, model)-1, 0)
		}
		if len(cells[i]) > 1 {
			apart := gap > 0.9*size && i > start+1 && gap > widestGap+0.6*size
			if gap > 4*size || apart && (crossed > 0 || len(cells[i]) > len(model)+1 || gap > 2*size) || gap > 1.2*size && crossed > 1 {
				break
			}
			latest, widestGap = cells[i], max(widestGap, gap)
			if end = i + 1; len(cells[i]) >= len(model) {
				model = cells[i]
			}
			continue
		}
		if crossed > 0 || gap > 2*size || i-end >= tallestCell || end == start+1 && i-end >= 2 && len(model) < 3 {
			break
		}
		if end == i && gap < 0.5*size && (lines[i].Left > model[0].Right || drawnBefore(cells[i], latest) || startsLower(lines[i].firstWord().Text)) {
			end = i + 1
		}
	}
	return end
}

// tableStart goes back over the first lines of cells that are taller than the rest of their row, but not before floor.
func tableStart(lines []line, cells [][]*phrase, start, floor int) int {
	model := cells[start]
	for ; start > floor && overlaps(lines[start-1].Box, model) <= 1; start-- {
		gap := gapBetween(lines[start-1], lines[start])
		if gap >= 0 && (gap >= 0.45 || lines[start-1].Left <= model[0].Right || !drawnBefore(model, cells[start-1])) {
			break
		}
	}
	return start
}

func overlaps(b Box, cells []*phrase) (count int) {
	for _, cell := range cells {
		if cell.shareX(b) > 0 {
			count++
		}
	}
	return count
}

// drawnBefore is true if one of some cells was drawn before one of the others.
func drawnBefore(some, others []*phrase) bool {
	last := 0
	for _, o := range others {
		last = max(last, o.order())
	}
	return slices.ContainsFunc(some, func(ph *phrase) bool { return ph.order() > 0 && ph.order() < last })
}

// A column is a stretch of x, with the lines that have a cell in it.
type column struct {
	Box
	lines map[int]bool
	// numbers counts the numeric ones among those.
	numbers int
}

func (c *column) absorb(other column) {
	c.Left, c.Right, c.numbers = min(c.Left, other.Left), max(c.Right, other.Right), c.numbers+other.numbers
	maps.Copy(c.lines, other.lines)
}

func (c *column) avoids(other column) bool {
	for line := range c.lines {
		if other.lines[line] {
			return false
		}
	}
	return true
}

// columnsOf lets the narrow cells of full rows decide, so that one which spans several columns does not fuse them.
func (p *page) columnsOf(cells [][]*phrase) (columns []column) {
	type placed struct {
		Box
		line, rank, numbers int
	}
	var all []placed
	fullest := len(slices.MaxFunc(cells, func(a, b []*phrase) int { return len(a) - len(b) }))
	for i, row := range cells {
		for _, cell := range row {
			all = append(all, placed{cell.Box, i, min(len(row), 2) + min(2*len(row)/(fullest+1), 1), 0})
			if isNumeric(p.spell(cell.words)) {
				all[len(all)-1].numbers = 1
			}
		}
	}
	slices.SortStableFunc(all, func(a, b placed) int { return cmp.Or(b.rank-a.rank, cmp.Compare(a.width(), b.width())) })
	for _, cell := range all {
		first, last := spanOf(columns, cell.Box)
		// Short cells that are set differently are of one column if a long one covers them and no line has both.
		for ; first < last && columns[first].avoids(columns[first+1]); last-- {
			columns[first].absorb(columns[first+1])
			columns = slices.Delete(columns, first+1, first+2)
		}
		if own := (column{cell.Box, map[int]bool{cell.line: true}, cell.numbers}); first > last {
			columns = slices.Insert(columns, first, own)
		} else if first == last {
			columns[first].absorb(own)
		}
	}
	return withoutStrays(columns)
}

// withoutStrays merges the columns that only an indent has made, or a heading set left over numbers set right.
func withoutStrays(columns []column) []column {
	for i := 0; i < len(columns); i++ {
		into, distance := -1, 0.0
		for _, j := range []int{i + 1, i - 1} {
			if j >= 0 && j < len(columns) && columns[i].strayFrom(columns[j]) && (into < 0 || -columns[i].shareX(columns[j].Box) < distance) {
				into, distance = j, -columns[i].shareX(columns[j].Box)
			}
		}
		if into >= 0 {
			columns[into].absorb(columns[i])
			columns = slices.Delete(columns, i, i+1)
			i--
		}
	}
	return columns
}

// strayFrom never holds between two columns of numbers: debits and credits share no line either.
func (c *column) strayFrom(other column) bool {
	if !c.avoids(other) {
		return false
	}
	worded, otherWorded := 2*c.numbers < len(c.lines), 2*other.numbers < len(other.lines)
	lone, heading := len(c.lines) == 1, c.lines[0] || c.lines[1]
	return lone && (worded || otherWorded || heading) || worded && otherWorded && len(c.lines) <= len(other.lines)
}

// spanOf returns the first and last column that b reaches. If there is none, first is where one would go.
func spanOf(columns []column, b Box) (first, last int) {
	first, _ = slices.BinarySearchFunc(columns, b.Left, func(c column, x float64) int { return cmp.Compare(c.Right, x) })
	for last = first - 1; last+1 < len(columns) && columns[last+1].Left <= b.Right; {
		last++
	}
	return first, last
}

// place returns a line's text by column. It parts a cell where a wider gap than a space lies between two columns.
func (p *page) place(cells []*phrase, columns []column) []string {
	words := make([][]Word, len(columns))
	for _, cell := range cells {
		at, _ := spanOf(columns, cell.Box)
		at = min(at, len(columns)-1)
		for i, w := range cell.words {
			if first, _ := spanOf(columns, w.Box); i > 0 && first > at && first < len(columns) && columns[first].Left <= cell.Right {
				_, reached := spanOf(columns, cell.words[i-1].Box)
				if gap := w.Left - cell.words[i-1].Right; reached < first && gap > 1.4*p.space*w.height() && !startsLower(w.Text) {
					at = first
				}
			}
			words[at] = append(words[at], w)
		}
	}
	texts := make([]string, len(columns))
	for i := range words {
		texts[i] = strings.ReplaceAll(p.spell(words[i]), "|", `\|`)
	}
	return texts
}

// table writes one that has a number of lines above it in its region.
func (p *page) table(lines []line, cells [][]*phrase, above int) string {
	columns, continues := p.withColumnsBefore(p.columnsOf(cells), cells, above)
	if len(lines) == 1 && !continues || len(columns) > mostColumns {
		rows := make([]string, len(cells))
		for i, row := range cells {
			texts := make([]string, len(row))
			for j, cell := range row {
				texts[j] = p.spell(cell.words)
			}
			rows[i] = strings.Join(texts, " | ")
		}
		return strings.Join(rows, "\n")
	}
	texts := make([][]string, len(lines))
	for i := range lines {
		texts[i] = p.place(cells[i], columns)
	}
	rows := p.rows(lines, cells, texts)
	if len(rows) == 1 && len(lines) > 2 && !continues {
		return sideBySide(texts)
	}
	written := make([]string, len(rows))
	for i, row := range rows {
		written[i] = strings.ReplaceAll("| "+strings.Join(row, " | ")+" |", "  ", " ")
	}
	return strings.Join(written, "\n")
}

// sideBySide writes blocks that stand beside each other, such as two addresses, one after the other.
func sideBySide(texts [][]string) string {
	var blocks []string
	for column := range texts[0] {
		var lines []string
		for _, row := range texts {
			if row[column] != "" {
				lines = append(lines, row[column])
			}
		}
		blocks = append(blocks, strings.Join(lines, "\n"))
	}
	return strings.Join(blocks, "\n\n")
}
