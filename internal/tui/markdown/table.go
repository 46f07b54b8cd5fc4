package markdown

import (
	"slices"
	"strings"

	gfm "github.com/yuin/goldmark/extension/ast"

	"github.com/oa/oa/internal/tui/cells"
	"github.com/oa/oa/internal/tui/theme"
)

const divider, dividerWidth = " │ ", 3

// A grid is a table's cells by row. The first row is its head.
type grid [][]cells.Line

func (r renderer) table(table *gfm.Table, width int) (rows []cells.Line) {
	var g grid
	for row, ink := table.FirstChild(), theme.Bold; row != nil; row, ink = row.NextSibling(), theme.Plain {
		texts := make([]cells.Line, len(table.Alignments))
		for cell, i := row.FirstChild(), 0; cell != nil && i < len(texts); cell, i = cell.NextSibling(), i+1 {
			texts[i] = r.inlines(nil, cell, ink)
		}
		g = append(g, texts)
	}
	widths, wraps := g.fit(width)
	if widths == nil {
		return g.records(width)
	}
	var dashes []string
	for _, w := range widths {
		dashes = append(dashes, strings.Repeat("─", w))
	}
	for i, texts := range g {
		// Rows of several lines need rules to tell them apart.
		if rows = append(rows, sideBySide(texts, widths, table.Alignments)...); i == 0 || wraps && i < len(g)-1 {
			rows = append(rows, cells.Text(theme.Border, strings.Join(dashes, "─┼─")))
		}
	}
	return rows
}

// fit narrows the widest columns until the table fits. It returns nil if that would break ordinary words.
func (g grid) fit(width int) (widths []int, wraps bool) {
	const longWord = 20
	widths = slices.Repeat([]int{1}, len(g[0]))
	least := slices.Clone(widths)
	for _, texts := range g {
		for i, text := range texts {
			widths[i], least[i] = max(widths[i], min(text.Width(), width+1)), max(least[i], min(text.LongestWord(), longWord))
		}
	}
	excess := dividerWidth*(len(widths)-1) - width
	for _, w := range widths {
		excess += w
	}
	for wraps = excess > 0; excess > 0; excess-- {
		widest := -1
		for i, w := range widths {
			if w > least[i] && (widest < 0 || w > widths[widest]) {
				widest = i
			}
		}
		if widest < 0 {
			return nil, false
		}
		widths[widest]--
	}
	return widths, wraps
}

func sideBySide(texts []cells.Line, widths []int, alignments []gfm.Alignment) []cells.Line {
	columns, height := make([][]cells.Line, len(texts)), 0
	for i, text := range texts {
		columns[i] = text.Wrap(widths[i])
		height = max(height, len(columns[i]))
	}
	rows := make([]cells.Line, height)
	for y := range rows {
		for i, column := range columns {
			var text cells.Line
			if y < len(column) {
				text = column[y]
			}
			spare, left := widths[i]-text.Width(), 0
			switch alignments[i] {
			case gfm.AlignRight:
				left = spare
			case gfm.AlignCenter:
				left = spare / 2
			}
			if rows[y] = slices.Concat(rows[y], cells.Blank(left), text); i < len(columns)-1 {
				rows[y] = append(rows[y], cells.Blank(spare-left)...).Add(theme.Border, divider)
			}
		}
	}
	return rows
}

// records lists each row's cells under one another, for a table with too many columns.
func (g grid) records(width int) (rows []cells.Line) {
	body := g[1:]
	if len(body) == 0 {
		body = grid{make([]cells.Line, len(g[0]))}
	}
	for y, texts := range body {
		if y > 0 {
			rows = append(rows, cells.Text(theme.Border, strings.Repeat("─", max(width/2, 0))))
		}
		for i, text := range texts {
			field := slices.Concat(g[0][i], cells.Text(theme.Faint, ": "), text)
			rows = append(rows, cells.Hang(nil, cells.Blank(2), field.Wrap(width-2))...)
		}
	}
	return rows
}
