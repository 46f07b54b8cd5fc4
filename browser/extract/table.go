package extract

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const (
	// maxCell is more text than a cell of data has.
	maxCell = 1500
	// maxRepeated is the longest text that is said again in each cell that it spans.
	maxRepeated = 60
	maxSpan     = 100
)

func (r *renderer) table(n *html.Node) {
	rows := rowsOf(n)
	if r.isLayout(n, rows) {
		r.children(n)
		return
	}
	if caption := first(n, is(atom.Caption)); caption != nil {
		r.node(caption)
	}
	grid := r.grid(rows)
	if len(grid) == 0 {
		return
	}
	width := len(slices.MaxFunc(grid, func(a, b []string) int { return len(a) - len(b) }))
	// Only the heading must have every column.
	grid[0] = append(grid[0], make([]string, width-len(grid[0]))...)
	for i, row := range grid {
		r.lineBreak(1)
		r.write("| " + strings.Join(row, " | ") + " |")
		if i == 0 {
			r.lineBreak(1)
			r.write(strings.Repeat("|---", width) + "|")
		}
	}
}

func rowsOf(table *html.Node) (rows [][]*html.Node) {
	for n := range table.ChildNodes() {
		if n.DataAtom == atom.Tr {
			rows = append(rows, slices.DeleteFunc(slices.Collect(n.ChildNodes()), func(n *html.Node) bool { return !is(atom.Td, atom.Th)(n) }))
		} else if is(atom.Thead, atom.Tbody, atom.Tfoot)(n) {
			rows = append(rows, rowsOf(n)...)
		}
	}
	return rows
}

// isLayout reports whether a table only arranges the page, or holds what would be spoilt on one line.
func (r *renderer) isLayout(table *html.Node, rows [][]*html.Node) bool {
	if own := r.sizes[table]; own.tables || len(rows) < 2 || oneOf(attr(table, "role"), "presentation", "none") {
		return true
	}
	headed := first(table, is(atom.Th)) != nil
	columns := 0
	for _, row := range rows {
		columns = max(columns, len(row))
		if !headed && slices.ContainsFunc(row, func(cell *html.Node) bool { return r.sizes[cell].code || r.sizes[cell].text > maxCell }) {
			return true
		}
	}
	return columns < 2
}

// grid puts each cell's text in the columns that it stands in, and leaves out empty rows.
func (r *renderer) grid(rows [][]*html.Node) (grid [][]string) {
	type spanning struct {
		text string
		rows int
	}
	above := map[int]spanning{}
	budget := maxMarkdown
	for _, cells := range rows {
		var row []string
		fillFromAbove := func() {
			for s := above[len(row)]; s.rows > 0; s = above[len(row)] {
				above[len(row)] = spanning{s.text, s.rows - 1}
				row = append(row, s.text)
			}
		}
		for _, cell := range cells {
			fillFromAbove()
			text := r.cell(cell)
			again := text
			if len(text) > maxRepeated {
				again = "″"
			}
			for i := range span(cell, "colspan") {
				above[len(row)] = spanning{again, span(cell, "rowspan") - 1}
				if i > 0 {
					text = again
				}
				row = append(row, text)
				// A cell that has the row to itself is a subheading.
				if len(cells) == 1 || len(row) > 10*maxSpan {
					break
				}
			}
		}
		fillFromAbove()
		text := strings.Join(row, "")
		if budget -= len(text) + 16*len(row); budget < 0 {
			break
		}
		if text != "" {
			grid = append(grid, row)
		}
	}
	return grid
}

func span(cell *html.Node, name string) int {
	count, _ := strconv.Atoi(strings.TrimSpace(attr(cell, name)))
	return min(max(count, 1), maxSpan)
}

func (r *renderer) cell(n *html.Node) string {
	outer := r.writer
	r.writer, r.inCell = &writer{flat: 1}, true
	r.children(n)
	text := r.String()
	r.writer, r.inCell = outer, false
	return strings.ReplaceAll(text, "|", `\|`)
}
