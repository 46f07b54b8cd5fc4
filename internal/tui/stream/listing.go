package stream

import (
	"fmt"
	"slices"

	"github.com/oa/oa/internal/tui/cells"
	"github.com/oa/oa/internal/tui/highlight"
	"github.com/oa/oa/internal/tui/theme"
)

// A listing is a run of items, any of which can be laid out without the others.
type listing interface {
	Len() int
	Rows(index, width int) []cells.Line
}

// items is a listing made of a function.
type items struct {
	count int
	rows  func(index, width int) []cells.Line
}

func (l items) Len() int                           { return l.count }
func (l items) Rows(index, width int) []cells.Line { return l.rows(index, width) }

// A stack is listings one under another.
type stack []listing

func (s stack) Len() (count int) {
	for _, l := range s {
		count += l.Len()
	}
	return count
}

func (s stack) Rows(index, width int) []cells.Line {
	for _, l := range s {
		if index < l.Len() {
			return l.Rows(index, width)
		}
		index -= l.Len()
	}
	return nil
}

// oneRow is a line that is cut at the edge.
func oneRow(line cells.Line) listing {
	return items{1, func(_, width int) []cells.Line { return []cells.Line{line.Cut(width)} }}
}

// prose wraps lines between words.
func prose(ink theme.Ink, lines []string) listing {
	return items{len(lines), func(i, width int) []cells.Line { return cells.Text(ink, lines[i]).Wrap(width) }}
}

// code highlights lines, and keeps every space.
func code(lexer highlight.Lexer, lines []string) listing {
	lexers := make([]highlight.Lexer, len(lines))
	for i, line := range lines {
		lexers[i], lexer = lexer, lexer.After(line)
	}
	return items{len(lines), func(i, width int) []cells.Line { return lexers[i].Line(lines[i]).Continue(width) }}
}

// marked puts a mark before a listing's first row, and indents the others.
func marked(ink theme.Ink, mark string, l listing) listing {
	first := cells.Text(ink, mark)
	return behind(first, cells.Blank(first.Width()), l)
}

// barred sets a listing off as belonging to the row above.
func barred(l listing) listing {
	bar := cells.Text(theme.Border, "  │ ")
	return behind(bar, bar, l)
}

func behind(first, rest cells.Line, l listing) listing {
	return items{l.Len(), func(i, width int) []cells.Line {
		rows := l.Rows(i, width-rest.Width())
		if i > 0 {
			return cells.Hang(rest, rest, rows)
		}
		return cells.Hang(first, rest, rows)
	}}
}

// head keeps the first items and counts the rest, unless that count would take the place of just one.
func head(l listing, most int) listing {
	if l.Len() <= most+1 {
		return l
	}
	return stack{items{most, l.Rows}, hidden(l.Len()-most, "more")}
}

// tail keeps the last items.
func tail(l listing, most int) listing {
	skipped := l.Len() - most
	if skipped <= 1 {
		return l
	}
	return stack{hidden(skipped, "earlier"), items{most, func(i, width int) []cells.Line { return l.Rows(skipped+i, width) }}}
}

func hidden(count int, where string) listing {
	return oneRow(cells.Text(theme.Faint|theme.Italic, fmt.Sprintf("… %d %s lines · Ctrl+O", count, where)))
}

// shortened gives no item more than so many rows.
func shortened(l listing, most int) listing {
	return items{l.Len(), func(i, width int) []cells.Line {
		rows := l.Rows(i, width)
		if len(rows) <= most {
			return rows
		}
		return append(rows[:most-1], slices.Concat(rows[most-1], cells.Text(theme.Plain, "\n")).Cut(width))
	}}
}
