package research

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/oa/oa/dream/research/logbook"
	"github.com/oa/oa/dream/shift"
)

// The headings in autoresearch.md whose lists name files.
const (
	inScope   = "in scope"
	offLimits = "off limits"
)

// longestDescription bounds a run's description, and so an idea.
const longestDescription = 200

// title returns the first heading of the notes.
func title(notes string) string {
	for line := range strings.Lines(notes) {
		if text, ok := strings.CutPrefix(line, "# "); ok {
			return shift.OneLine(strings.TrimPrefix(text, "Autoresearch:"), 100)
		}
	}
	return ""
}

// bullet returns the text of a list's item.
func bullet(line string) (string, bool) {
	mark, text, _ := strings.Cut(strings.TrimSpace(line), " ")
	numbered := len(mark) > 1 && slices.Contains([]string{".", ")"}, strings.TrimLeft(mark, "0123456789"))
	text = strings.TrimSpace(text)
	return text, text != "" && (numbered || mark == "-" || mark == "*" || mark == "+")
}

// topicOf returns inScope or offLimits for such a heading, or "".
func topicOf(heading string) string {
	switch words := strings.ReplaceAll(strings.ToLower(heading), "-", " "); {
	case strings.Contains(words, offLimits), strings.Contains(words, "not "+inScope), strings.Contains(words, "out of scope"):
		return offLimits
	case strings.Contains(words, inScope):
		return inScope
	}
	return ""
}

// InScope returns the paths and patterns that autoresearch.md lists as the files to change.
func InScope(notes string) []string { return listed(notes, inScope) }

// listed returns the paths and patterns with which the items under a heading begin. An item in prose names nothing that exists.
func listed(notes, heading string) (paths []string) {
	// depth is that of the heading while its section lasts, which takes in deeper headings, and otherwise 0.
	depth, fenced := 0, false
	for line := range strings.Lines(notes) {
		if fenced = fenced != strings.HasPrefix(strings.TrimSpace(line), "```"); fenced {
			continue
		}
		if level := len(line) - len(strings.TrimLeft(line, "#")); level > 0 {
			switch topic := topicOf(line); {
			case topic == heading:
				depth = level
			case topic != "" || level <= depth:
				depth = 0
			}
		}
		text, ok := bullet(line)
		if !ok || depth == 0 {
			continue
		}
		for word := range strings.FieldsSeq(text) {
			name := strings.TrimRight(word, ",:;")
			if bold, ok := strings.CutSuffix(name, "**"); ok && strings.HasPrefix(bold, "**") {
				name = bold[2:]
			}
			if name = path.Clean(strings.Trim(name, "`")); fs.ValidPath(name) && name != "." {
				paths = append(paths, name)
			}
			if !strings.HasSuffix(word, ",") {
				break
			}
		}
	}
	return paths
}

func matches(patterns []string, file string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		return pattern == file || strings.HasPrefix(file, pattern+"/") || doublestar.MatchUnvalidated(pattern, file)
	})
}

// untried returns the items of the ideas file that are not ticked or struck out, and that no run is called by.
func untried(ideas string, runs []logbook.Run) (left []string) {
	for line := range strings.Lines(ideas) {
		text, ok := bullet(line)
		if !ok || strings.HasPrefix(strings.ToLower(text), "[x]") || strings.HasPrefix(text, "~~") {
			continue
		}
		idea := shift.OneLine(strings.TrimPrefix(text, "[ ]"), 1000)
		if idea != "" && !slices.ContainsFunc(runs, func(run logbook.Run) bool { return run.Description == shift.OneLine(idea, longestDescription) }) {
			left = append(left, idea)
		}
	}
	return left
}
