package markup

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
)

const (
	// phoneWidth is how many fixed-width characters a phone shows before it wraps a line.
	phoneWidth = 34
	gutter     = "  "
	// gridRows of that width fit one message. A longer table is several grids, so that each message has the header, and a late row
	// does not move the columns of a message that was sent.
	gridRows = 100
)

// A row holds each cell as a page of its own.
type row []*page

func (l *layout) table(n *gfm.Table, s style) {
	header := l.row(n.FirstChild(), s.with(newTag(italic)), s.with(newTag(italic)))
	var rows []row
	for r := n.FirstChild().NextSibling(); r != nil; r = r.NextSibling() {
		rows = append(rows, l.row(r, s.with(newTag(bold)), s))
	}
	for first := true; first || len(rows) > 0; first = false {
		some := rows[:min(gridRows, len(rows))]
		text, ok := grid(header, some, n.Alignments)
		if !ok {
			l.records(header, rows, s)
			return
		}
		l.preformatted(text, "", s)
		rows = rows[len(some):]
	}
}

func (l *layout) row(n ast.Node, first, rest style) (cells row) {
	whole, s := l.page, first
	l.inCell = true
	for cell := range children(n) {
		l.page = new(page)
		l.inlines(cell, s)
		cells, s = append(cells, l.page), rest
	}
	l.page, l.inCell = whole, false
	return cells
}

// grid aligns a table, unless it is too wide for a phone or has what a code block cannot show.
func grid(header row, rows []row, alignments []gfm.Alignment) (string, bool) {
	rows = append([]row{header}, rows...)
	widths, total := make([]int, len(header)), len(gutter)*(len(header)-1)
	for _, r := range rows {
		for i, cell := range r {
			text := string(cell.text)
			if more := ansi.StringWidth(text) - widths[i]; more > 0 {
				widths[i], total = widths[i]+more, total+more
			}
			if total > phoneWidth || strings.ContainsAny(text, "\n\t") ||
				slices.ContainsFunc(cell.runs, func(r run) bool { return r.style.has(link, strike) }) {
				return "", false
			}
		}
	}
	var lines []string
	for _, r := range rows {
		var cells []string
		for i, cell := range r {
			cells = append(cells, pad(string(cell.text), widths[i], alignments[i]))
		}
		lines = append(lines, strings.TrimRight(strings.Join(cells, gutter), " "))
	}
	return strings.Join(slices.Insert(lines, 1, strings.Repeat("─", total)), "\n"), true
}

func pad(text string, width int, alignment gfm.Alignment) string {
	room, left := width-ansi.StringWidth(text), 0
	switch alignment {
	case gfm.AlignRight:
		left = room
	case gfm.AlignCenter:
		left = room / 2
	}
	return strings.Repeat(" ", left) + text + strings.Repeat(" ", room-left)
}

// records shows a wide table as text that wraps: the header, then each row under its first cell, with a labelled line for each
// further one. With two columns a row is one line, and needs no label.
func (l *layout) records(header row, rows []row, s style) {
	l.joined(header, " · ", s)
	for _, r := range rows {
		if len(r) <= 2 {
			l.gap(1)
			l.write("• ", s)
			l.joined(r, " — ", s)
			continue
		}
		l.gap(2)
		l.paste(r[0])
		for i := 1; i < len(r); i++ {
			if len(r[i].text) == 0 {
				continue
			}
			l.gap(1)
			if label := header[i].text; len(label) > 0 && l.afford(len(label)) {
				l.write(strings.ReplaceAll(string(label), "\n", " ")+": ", s)
			}
			l.paste(r[i])
		}
	}
}

// joined writes the cells that are not empty on one line.
func (l *layout) joined(r row, separator string, s style) {
	between := ""
	for _, cell := range r {
		if len(cell.text) > 0 {
			l.write(between, s)
			l.paste(cell)
			between = separator
		}
	}
}

func (l *layout) paste(cell *page) {
	for _, r := range cell.runs {
		l.write(string(cell.text[r.start:r.end]), r.style)
	}
}
