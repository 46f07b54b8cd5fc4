package files

import (
	"slices"
	"strings"

	udiff "github.com/aymanbagabas/go-udiff"

	"github.com/oa/oa/agent/toolbox/textfile"
)

// The kinds of a hunk's lines, as a unified diff marks them.
const (
	kept    = ' '
	removed = '-'
	added   = '+'
)

type hunkLine struct {
	kind byte
	text string
}

// A hunk is a change to a run of lines.
type hunk struct {
	lines []hunkLine
	// start is the first old line that a patch claims, or -1.
	start int
	// oldUnended and newUnended are set when a patch says that that side has no final newline.
	oldUnended, newUnended bool
}

func splitLines(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

// hunkBetween tells the lines that an edit changes from those that only mark the place.
func hunkBetween(old, replacement string) (h hunk) {
	add := func(kind byte, text string) {
		for _, line := range splitLines(text) {
			h.lines = append(h.lines, hunkLine{kind, line})
		}
	}
	old = strings.TrimSuffix(old, "\n") + "\n"
	if replacement != "" {
		replacement = strings.TrimSuffix(replacement, "\n") + "\n"
	}
	done := 0
	for _, d := range udiff.Lines(old, replacement) {
		add(kept, old[done:d.Start])
		add(removed, old[d.Start:d.End])
		add(added, d.New)
		done = d.End
	}
	add(kept, old[done:])
	return h
}

func (h hunk) old() (lines []string) {
	for _, line := range h.lines {
		if line.kind != added {
			lines = append(lines, line.text)
		}
	}
	return lines
}

// A source is a file's text, line by line.
type source struct {
	text  string
	lines []string
	// starts holds each line's offset, and then the text's length.
	starts []int
}

func splitSource(text string) *source {
	s := &source{text: text, lines: splitLines(text), starts: []int{0}}
	for i, line := range s.lines {
		s.starts = append(s.starts, min(s.starts[i]+len(line)+1, len(text)))
	}
	return s
}

// A match is a place that holds a hunk's old lines.
type match struct {
	first int
	// at gives the index in the file of each old line: -1 for a blank one that the file lacks.
	// It is nil when they simply follow first.
	at []int
}

func (m match) line(i int) int {
	if m.at == nil {
		return m.first + i
	}
	return m.at[i]
}

func (s *source) findExact(want []string) (found []match) {
	for first := 0; first+len(want) <= len(s.lines); first++ {
		if slices.Equal(s.lines[first:first+len(want)], want) {
			found = append(found, match{first: first})
		}
	}
	return found
}

// findLoose disregards indentation, the width of gaps and blank lines.
func (s *source) findLoose(want []string) (found []match) {
	lines, want := squeeze(s.lines), squeeze(want)
	lead := slices.IndexFunc(want, func(line string) bool { return line != "" })
	if lead < 0 {
		return nil
	}
	for first, line := range lines {
		if line != want[lead] {
			continue
		}
		for blanks := lead; blanks > 0 && first > 0 && lines[first-1] == ""; blanks-- {
			first--
		}
		if at := align(lines, want, first); at != nil {
			found = append(found, match{first, at})
		}
	}
	return found
}

func align(lines, want []string, next int) (at []int) {
	for _, line := range want {
		for line != "" && next < len(lines) && lines[next] == "" {
			next++
		}
		switch {
		case next < len(lines) && lines[next] == line:
			at, next = append(at, next), next+1
		case line == "":
			at = append(at, -1)
		default:
			return nil
		}
	}
	return at
}

func squeeze(lines []string) []string {
	squeezed := make([]string, len(lines))
	for i, line := range lines {
		squeezed[i] = strings.Join(strings.Fields(line), " ")
	}
	return squeezed
}

// edits carries a hunk out at m. Lines that the hunk keeps are not touched.
func (s *source) edits(h hunk, m match, reindent bool) (edits []textfile.Edit) {
	if reindent {
		h = s.reindented(h, m)
	}
	from, to, old := m.first, m.first, 0
	var fresh strings.Builder
	flush := func() {
		if from < to || fresh.Len() > 0 {
			edits = append(edits, s.replaceLines(from, to, fresh.String(), h))
		}
		fresh.Reset()
	}
	for _, line := range h.lines {
		if line.kind == added {
			fresh.WriteString(line.text + "\n")
			continue
		}
		at := m.line(old)
		if old++; at < 0 {
			continue
		}
		if line.kind == kept {
			flush()
			from = at + 1
		} else if from == to {
			from = at
		}
		to = at + 1
	}
	flush()
	return edits
}

// replaceLines leaves the file's last line ended, or not, as it was, unless the hunk says otherwise.
func (s *source) replaceLines(from, to int, text string, h hunk) textfile.Edit {
	edit := textfile.Edit{Start: s.starts[from], End: s.starts[to], New: text}
	if to < len(s.lines) {
		return edit
	}
	unended := s.text != "" && !strings.HasSuffix(s.text, "\n")
	if unended && from == to {
		edit.New = "\n" + text
	}
	if h.newUnended || unended && !h.oldUnended {
		edit.New = strings.TrimSuffix(edit.New, "\n")
		if text == "" && from > 0 {
			edit.Start--
		}
	}
	return edit
}
