// Package cells lays styled text out in a terminal's columns.
// Whatever it is given, what it wraps or cuts holds no control character and parts no character from its accents.
package cells

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"github.com/oa/oa/internal/display"
	"github.com/oa/oa/internal/tui/theme"
)

// A Span is text in one ink.
type Span struct {
	Ink  theme.Ink
	Text string
}

// A Line is styled text, before or after wrapping.
type Line []Span

// Text returns a line in one ink.
func Text(ink theme.Ink, text string) Line { return Line{{ink, text}} }

// Blank returns so many spaces.
func Blank(width int) Line { return Text(theme.Plain, strings.Repeat(" ", max(width, 0))) }

// Add returns the line with more text. As with append, the old line is not to be added to again.
func (l Line) Add(ink theme.Ink, text string) Line {
	if text == "" {
		return l
	}
	return append(l, Span{ink, text})
}

// String returns the text without its inks.
func (l Line) String() string {
	var text strings.Builder
	for _, span := range l {
		text.WriteString(span.Text)
	}
	return text.String()
}

// Width returns the columns that the widest row of l takes, if nothing is wrapped.
func (l Line) Width() (widest int) {
	column := 0
	for _, c := range l.cells() {
		if column += c.width; c.text == "\n" {
			column = 0
		}
		widest = max(widest, column)
	}
	return widest
}

// Paint returns a row with its escape codes, cut at width if even its margins are too wide for that.
func (l Line) Paint(t *theme.Theme, width int) string {
	var out strings.Builder
	for _, span := range l {
		out.WriteString(t.Paint(span.Ink, span.Text))
	}
	return ansi.Truncate(out.String(), width, "")
}

// Hang puts first before the first row, and rest before the others.
func Hang(first, rest Line, rows []Line) []Line {
	for i, row := range rows {
		rows[i], first = slices.Concat(first, row), rest
	}
	return rows
}

// A cell is one character as the reader sees it.
type cell struct {
	text  string
	width int
	ink   theme.Ink
}

const tabStop = 4

func (l Line) cells() []cell {
	size, column := 0, 0
	for _, span := range l {
		size += len(span.Text)
	}
	all := make([]cell, 0, size)
	for _, span := range l {
		for text := display.Clean(span.Text); text != ""; {
			c, size := cell{text[:1], 1, span.Ink}, 1
			switch {
			case c.text == "\n":
				c.width, column = 0, 0
			case c.text == "\t":
				for c.text = " "; (column+1)%tabStop != 0; column++ {
					all = append(all, c)
				}
			case text[0] >= utf8.RuneSelf, len(text) > 1 && text[1] >= utf8.RuneSelf:
				cluster, _ := ansi.FirstGraphemeCluster(text, ansi.GraphemeWidth)
				c.text, size = standing(cluster), len(cluster)
				// Terminals measure either whole characters or their parts, and a row has to fit in both kinds.
				c.width = max(ansi.StringWidth(c.text), ansi.StringWidthWc(c.text))
			}
			all, text, column = append(all, c), text[size:], column+c.width
		}
	}
	return all
}

// standing gives an accent with no letter one to stand on. It would otherwise join, and perhaps widen, whatever is before it.
func standing(cluster string) string {
	if first, _ := ansi.FirstGraphemeCluster(" "+cluster, ansi.GraphemeWidth); len(first) > 1 {
		return "◌" + cluster
	}
	return cluster
}

func join(all []cell) (line Line) {
	var text strings.Builder
	for i, c := range all {
		text.WriteString(c.text)
		if i+1 == len(all) || all[i+1].ink != c.ink {
			line = append(line, Span{c.ink, text.String()})
			text.Reset()
		}
	}
	return line
}
