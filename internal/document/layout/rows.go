package layout

import (
	"math"
	"slices"
	"strings"
	"unicode"
)

// tallestRow, in lines, is more than a page holds.
const tallestRow = 100

// tallestCell is how many lines are searched for the rest of a row whose cells are set at its foot or its middle.
const tallestCell = 12

// rows joins the lines of each row. texts has those of the lines by column.
func (p *page) rows(lines []line, cells [][]*phrase, texts [][]string) (rows [][]string) {
	byCell, spacing := isDrawnByCell(cells), rowSpacing(lines, cells)
	belongs := func(row []string, start, i int) bool {
		own, below := slices.Concat(cells[start:i]...), slices.Concat(cells[i+1:min(i+tallestCell, len(cells))]...)
		amid := byCell && drawnBefore(cells[i], own)
		gap := gapBetween(lines[i-1], lines[i])
		if isTopOfRow(row) && (byCell && gap < 0.7 && drawnBefore(below, own) || wrapsInto(row, texts[i], gap, spacing)) {
			return true
		}
		// A line that was drawn after the next row had begun is the top of that.
		if byCell && !amid && gap >= -0.3 && !drawnBefore(below, own) && drawnBefore(below, cells[i]) {
			return false
		}
		return goesOn(row, texts[i], lines[i-1], lines[i], amid)
	}
	for i, start := 0, 0; i < len(lines); i++ {
		if i == 0 || i-start >= tallestRow || !belongs(rows[len(rows)-1], start, i) {
			rows, start = append(rows, slices.Clone(texts[i])), i
			continue
		}
		for j, row := 0, rows[len(rows)-1]; j < len(row); j++ {
			if row[j] == "" || texts[i][j] == "" {
				row[j] += texts[i][j]
			} else {
				row[j] = p.join(row[j], texts[i][j])
			}
		}
	}
	return rows
}

// gapBetween is in heights of the lower line.
func gapBetween(above, l line) float64 { return (l.Top - above.Bottom) / l.height() }

// rowSpacing returns the usual gap between two lines of several cells, or -Inf.
func rowSpacing(lines []line, cells [][]*phrase) float64 {
	var gaps []float64
	for i := 1; i < len(lines); i++ {
		if len(cells[i-1]) > 1 && len(cells[i]) > 1 {
			gaps = append(gaps, gapBetween(lines[i-1], lines[i]))
		}
	}
	if gaps == nil {
		return math.Inf(-1)
	}
	return quantile(gaps, 0.4)
}

// isTopOfRow is true of what may be only the first lines of the tallest cells: words, in at most half of the columns.
func isTopOfRow(row []string) bool {
	return 2*countEmpty(row) >= len(row) && !slices.ContainsFunc(row, isNumeric)
}

// wrapsInto reports whether each cell of top goes on in a line: closer than rows are, or in the midst of a phrase.
// The title of a section is neither.
func wrapsInto(top, texts []string, gap, spacing float64) bool {
	for i, text := range top {
		phrased := strings.Count(text, " ") >= 2 && !endsSentence(text) && unicode.IsLower(firstRune(texts[i]))
		if text != "" && (texts[i] == "" || !phrased && gap > spacing-0.25) {
			return false
		}
	}
	return gap < 0.45
}

// isDrawnByCell is false of a table that was drawn column by column, whose order says nothing of its rows.
func isDrawnByCell(cells [][]*phrase) bool {
	last := cells[len(cells)-1]
	return len(cells) <= 2 || !drawnBefore(last, cells[0])
}

// goesOn reports whether a line holds the rest of the row above it. amid is set if it was drawn before that was finished.
func goesOn(row, texts []string, above, l line, amid bool) bool {
	gap := gapBetween(above, l)
	present, filled := len(texts)-countEmpty(texts), len(row)-countEmpty(row)
	added, lower, unfinished := 0, 0, 0
	for i, text := range texts {
		if text == "" || row[i] == "" {
			continue
		}
		if isNumeric(text) && isNumeric(row[i]) && !strings.HasSuffix(row[i], "-") && (!amid || present == filled) {
			return false
		}
		if added++; startsLower(text) {
			lower++
		}
		if strings.Count(row[i], " ") >= 4 && !endsSentence(row[i]) || strings.HasSuffix(row[i], "-") && len(row[i]) > 1 {
			unfinished++
		}
	}
	switch {
	case gap < -0.3 && added == 0:
		return true
	case amid:
		return gap < 0.7 && (added > 0 || gap < 0)
	}
	switch {
	case gap >= 0.45, added == 0, added < present:
		return false
	case unfinished == added && (lower > 0 || present < filled && len(row) > 2):
		return true
	}
	return present < filled && (lower == added || present == 1 && texts[0] == "" && !isNumeric(strings.Join(texts, "")))
}

func countEmpty(texts []string) (count int) {
	for _, text := range texts {
		if text == "" {
			count++
		}
	}
	return count
}
