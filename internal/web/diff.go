package web

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/oa/oa/internal/display"
)

// A diffLine is a line of a unified diff. Kind is file, note, hunk, added, removed or same.
type diffLine struct {
	Kind, Text string
	// Number is its place in the new file, or for a removed one in the old.
	Number string
	// Sign is apart from Text, whose tabs then line up.
	Sign string
}

// diffLines spells out invisible characters, since a yes covers all that a diff holds.
// It counts each hunk's lines, so that a changed line which looks like a file's header is shown as a change.
func diffLines(diff string) (lines []diffLine) {
	var before, after span
	file := ""
	for text := range strings.Lines(display.RevealDiff(diff)) {
		text = strings.TrimSuffix(text, "\n")
		line := diffLine{Kind: "note", Text: text}
		switch inHunk := before.left > 0 || after.left > 0; {
		case inHunk && strings.HasPrefix(text, "+"):
			line.Kind, line.Number = "added", after.next()
		case inHunk && strings.HasPrefix(text, "-"):
			line.Kind, line.Number = "removed", before.next()
		case inHunk && strings.HasPrefix(text, " "):
			before.next()
			line.Kind, line.Number = "same", after.next()
		case strings.HasPrefix(text, "@@ -"):
			from, to, _ := strings.Cut(text[len("@@ -"):], " +")
			line.Kind, before, after = "hunk", spanOf(from), spanOf(to)
		case strings.HasPrefix(text, "diff --git "):
			line.Kind, line.Text = "file", fileOf(strings.TrimPrefix(text, "diff --git "))
			file = line.Text
		case strings.HasPrefix(text, "index "), text == "--- a/"+file, text == "+++ b/"+file, file != "" && (text == "--- /dev/null" || text == "+++ /dev/null"):
			continue
		}
		if line.Number != "" {
			line.Sign, line.Text = text[:1], text[1:]
		}
		lines = append(lines, line)
	}
	return lines
}

// fileOf returns the one name in "a/NAME b/NAME", or all of it if there are two.
func fileOf(names string) string {
	name := strings.TrimPrefix(names[:len(names)/2], "a/")
	if names == "a/"+name+" b/"+name {
		return name
	}
	return names
}

// A span is what is left of one side of a hunk.
type span struct{ number, left int }

func spanOf(text string) span {
	s := span{left: 1}
	// A span of one line has no count.
	_, _ = fmt.Sscanf(text, "%d,%d", &s.number, &s.left)
	return s
}

func (s *span) next() string {
	s.number, s.left = s.number+1, s.left-1
	return strconv.Itoa(s.number - 1)
}
