// Package diff draws changes to files: numbered lines, with the words that changed picked out.
package diff

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	udiff "github.com/aymanbagabas/go-udiff"

	"github.com/oa/oa/internal/tui/cells"
	"github.com/oa/oa/internal/tui/theme"
)

// A Diff is a list of lines, any of which can be drawn by itself.
type Diff struct {
	Added, Removed int
	lines          []line
	// digits is the width of the largest line number, or 0 if the lines have none.
	digits int
}

type line struct {
	sign   byte
	number int
	text   string
	// other is the line that this one replaces, or is replaced by.
	other string
}

// Beside the signs of a unified diff, a line may name a file or be a remark.
const file, remark = 'f', 'r'

// Parse reads a unified diff. A file is named unless it is the only one and its name is known.
func Parse(unified, known string) *Diff {
	d := new(Diff)
	var name string
	var before, after side
	for text := range strings.Lines(unified) {
		text = strings.TrimSuffix(text, "\n")
		switch inHunk := before.left > 0 || after.left > 0; {
		case strings.HasPrefix(text, `\`):
			d.add(remark, 0, strings.TrimPrefix(text, `\ `))
		case inHunk && strings.HasPrefix(text, "-"):
			d.add('-', before.take(), text[1:])
		case inHunk && strings.HasPrefix(text, "+"):
			d.add('+', after.take(), text[1:])
		case inHunk:
			before.take()
			d.add(' ', after.take(), strings.TrimPrefix(text, " "))
		case strings.HasPrefix(text, "--- "):
			name = strings.TrimPrefix(text[4:], "a/")
		case text == "+++ /dev/null":
			d.add(file, 0, name+" (deleted)")
		case strings.HasPrefix(text, "+++ "):
			d.add(file, 0, strings.TrimPrefix(text[4:], "b/"))
		case strings.HasPrefix(text, "@@ -"):
			if len(d.lines) > 0 && d.lines[len(d.lines)-1].sign != file {
				d.add(remark, 0, "⋮")
			}
			from, to, _ := strings.Cut(text[4:], " +")
			before, after = sideOf(from), sideOf(to)
		default:
			d.add(remark, 0, text)
		}
	}
	isFile := func(l line) bool { return l.sign == file }
	if len(d.lines) > 0 && isFile(d.lines[0]) && strings.HasSuffix(known, d.lines[0].text) && !slices.ContainsFunc(d.lines[1:], isFile) {
		d.lines = d.lines[1:]
	}
	d.pair()
	return d
}

// Between returns every line of two texts as a change from one to the other, without line numbers.
func Between(before, after string) *Diff {
	d := new(Diff)
	addAll := func(sign byte, text string) {
		for l := range strings.Lines(text) {
			d.add(sign, 0, strings.TrimSuffix(l, "\n"))
		}
	}
	// Both texts are fragments, so a last line with no end is the same line as one with.
	if before != "" && after != "" {
		before, after = before+"\n", after+"\n"
	}
	if strings.HasSuffix(before, "\n\n") && strings.HasSuffix(after, "\n\n") {
		before, after = before[:len(before)-1], after[:len(after)-1]
	}
	done := 0
	for _, edit := range udiff.Lines(before, after) {
		addAll(' ', before[done:edit.Start])
		addAll('-', before[edit.Start:edit.End])
		addAll('+', edit.New)
		done = edit.End
	}
	addAll(' ', before[done:])
	d.pair()
	return d
}

// A side is the old or the new file's place in a hunk.
type side struct{ number, left int }

func sideOf(span string) side {
	s := side{left: 1}
	_, _ = fmt.Sscanf(span, "%d,%d", &s.number, &s.left) // A count of 1 is left out.
	return s
}

func (s *side) take() int {
	s.number, s.left = s.number+1, s.left-1
	return s.number - 1
}

func (d *Diff) add(sign byte, number int, text string) {
	switch sign {
	case '+':
		d.Added++
	case '-':
		d.Removed++
	}
	if number > 0 {
		d.digits = max(d.digits, len(strconv.Itoa(number)))
	}
	for _, piece := range cells.Split(text + "\n") {
		d.lines, number = append(d.lines, line{sign: sign, number: number, text: piece}), 0
	}
}

// pair matches each run of removed lines with the added lines after it, if they are as many.
func (d *Diff) pair() {
	run := func(from int, sign byte) int {
		for from < len(d.lines) && d.lines[from].sign == sign {
			from++
		}
		return from
	}
	for start := 0; start < len(d.lines); {
		middle := run(start, '-')
		end := run(middle, '+')
		for i, j := start, middle; end-middle == middle-start && j < end; i, j = i+1, j+1 {
			d.lines[i].other, d.lines[j].other = d.lines[j].text, d.lines[i].text
		}
		start = max(end, start+1)
	}
}

// Len counts the lines.
func (d *Diff) Len() int { return len(d.lines) }

// Rows draws a line.
func (d *Diff) Rows(index, width int) []cells.Line {
	l := d.lines[index]
	var gutter cells.Line
	if d.digits > 0 && l.number > 0 {
		gutter = cells.Text(theme.Faint, fmt.Sprintf("%*d ", d.digits, l.number))
	} else if d.digits > 0 {
		gutter = cells.Blank(d.digits + 1)
	}
	margin := gutter.Width()
	ink, text := theme.Plain, cells.Text(theme.Plain, l.text)
	switch l.sign {
	case file:
		return cells.Text(theme.Bold, l.text).Break(width)
	case remark:
		return cells.Hang(gutter, gutter, cells.Text(theme.Faint, l.text).Wrap(width-margin))
	case '+':
		ink, text = theme.Good, l.changes(theme.Good, theme.Added)
	case '-':
		ink, text = theme.Bad, l.changes(theme.Bad, theme.Removed)
	}
	return cells.Hang(gutter.Add(ink, string(l.sign)+" "), append(cells.Blank(margin), cells.Continued()...), text.Break(width-margin-2))
}

// changes picks out the words between what the line shares with the other at its start and at its end.
func (l line) changes(ink, changed theme.Ink) cells.Line {
	a, b := l.text, l.other
	start, end := 0, len(a)
	for start < min(len(a), len(b)) && a[start] == b[start] {
		start++
	}
	for shift := len(b) - len(a); end > start && end+shift > start && a[end-1] == b[end+shift-1]; {
		end--
	}
	inWord := func(i int) bool {
		return a[i] >= utf8.RuneSelf || unicode.In(rune(a[i]), unicode.Letter, unicode.Digit)
	}
	for start > 0 && start < len(a) && inWord(start-1) && inWord(start) {
		start--
	}
	for end > 0 && end < len(a) && inWord(end-1) && inWord(end) {
		end++
	}
	if strings.TrimSpace(a[:start]+a[end:]) == "" && strings.TrimSpace(a) != strings.TrimSpace(b) {
		return cells.Text(ink, a)
	}
	return cells.Text(ink, a[:start]).Add(changed, a[start:end]).Add(ink, a[end:])
}
