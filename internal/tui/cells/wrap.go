package cells

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/oa/oa/internal/tui/theme"
)

// Wrap breaks prose between words, and inside one that is wider than a row. It returns at least one row.
func (l Line) Wrap(width int) []Line { return l.wrap(width, true) }

// Break fills each row to the edge, and so keeps every space. It returns at least one row.
func (l Line) Break(width int) []Line { return l.wrap(width, false) }

// Continued is the margin of the second and later rows of a line of code.
func Continued() Line { return Text(theme.Border, "↪ ") }

// Continue is Break with that margin.
func (l Line) Continue(width int) []Line {
	all := l.cells()
	end := fitting(all, width)
	if end == len(all) || end == 0 || all[end].text == "\n" {
		return l.Break(width)
	}
	return append([]Line{join(all[:end])}, Hang(Continued(), Continued(), join(all[end:]).Break(width-Continued().Width()))...)
}

func (l Line) wrap(width int, words bool) (rows []Line) {
	width = max(width, 1)
	for rest := l.cells(); len(rest) > 0 || len(rows) == 0; {
		end := fitting(rest, width)
		next := end
		switch {
		case end == len(rest):
		case rest[end].text == "\n":
			next++
		case end == 0:
			rest[0].text, rest[0].width = "…", 1
			continue
		case words:
			end = lastGap(rest, end)
			for next = end; next < len(rest) && rest[next].text == " "; {
				next++
			}
			if next < len(rest) && rest[next].text == "\n" {
				next++
			}
		}
		rows, rest = append(rows, join(rest[:end])), rest[next:]
	}
	return rows
}

// fitting counts the cells that fit on a row.
func fitting(all []cell, width int) int {
	for i, c := range all {
		if width -= c.width; width < 0 || c.text == "\n" {
			return i
		}
	}
	return len(all)
}

// lastGap returns the last place up to end where a row may stop: at a space, or beside a character of a script without spaces.
func lastGap(all []cell, end int) int {
	indent := slices.IndexFunc(all, func(c cell) bool { return c.text != " " })
	for i := end; i > max(indent, 0); i-- {
		if all[i-1].text != " " && (all[i].text == " " || all[i-1].width == 2 && !strings.ContainsAny(all[i].text, "、。，．！？：；）」』")) {
			return i
		}
	}
	return end
}

// Cut returns the first row of l, with an ellipsis if there is more.
func (l Line) Cut(width int) Line {
	all := l.cells()
	if fitting(all, width) == len(all) {
		return join(all)
	}
	return join(all[:fitting(all, width-1)]).Add(theme.Faint, "…")
}

// LongestWord returns the width below which Wrap would break a word.
func (l Line) LongestWord() (longest int) {
	word := 0
	for _, c := range l.cells() {
		if c.text == " " || c.text == "\n" {
			word = 0
			continue
		}
		word += c.width
		if longest = max(longest, word); c.width == 2 {
			word = 0
		}
	}
	return longest
}

// LongestLine is the most bytes that are laid out in one go, so that no frame waits for a line of megabytes.
const LongestLine = 4096

// Head returns a line, or of a very long one as much as is laid out in one go.
func Head(line string) string {
	if len(line) <= LongestLine {
		return line
	}
	if space := strings.LastIndexByte(line[:LongestLine], ' '); space > LongestLine/2 {
		return line[:space+1]
	}
	end := LongestLine
	for end > LongestLine-utf8.UTFMax && !utf8.RuneStart(line[end]) {
		end--
	}
	return line[:end]
}

// Split returns the lines of text, with very long ones in pieces.
func Split(text string) (lines []string) {
	for line := range strings.Lines(text) {
		for line = strings.TrimSuffix(line, "\n"); len(line) > LongestLine; {
			head := Head(line)
			lines, line = append(lines, head), line[len(head):]
		}
		lines = append(lines, line)
	}
	return lines
}
