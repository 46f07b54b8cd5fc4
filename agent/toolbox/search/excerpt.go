package search

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/agent/toolbox/textfile"
)

const (
	maxLine    = 240
	maxContext = 50
)

// excerpts writes one page of matches in grep's format: path:line:text, with
// dashes for the colons on the lines around a match.
type excerpts struct {
	pattern *pattern
	around  int
	// skip counts down the matches that belong to earlier pages.
	skip    int
	room    int
	full    bool
	text    strings.Builder
	matches []Match
}

func (e *excerpts) collect(ctx context.Context, env *tool.Env, paths []string, tallies []tally) {
	e.around = min(max(e.around, 0), maxContext)
	s := &scanner{env: env}
	defer s.close()
	for i := 0; i < len(paths) && !e.full; i++ {
		if e.skip >= tallies[i].matches {
			e.skip -= tallies[i].matches
			continue
		}
		// The count has already told of a file that cannot be read.
		_ = s.lines(ctx, paths[i], nil, e.inFile(env.Display(paths[i])))
	}
}

// inFile returns the function that takes one file's lines.
func (e *excerpts) inFile(path string) func(line string) bool {
	var before []string
	number, written, after := 0, -1, 0
	return func(line string) bool {
		number++
		matches := e.pattern.matches(line)
		switch {
		case matches && e.skip > 0:
			e.skip, before = e.skip-1, nil
		case matches:
			e.addMatch(Match{path, number, e.clip(line)}, before, written < number-len(before)-1)
			before, written, after = nil, number, e.around
		case after > 0:
			e.add(fmt.Sprintf("%s-%d-%s\n", path, number, e.clip(line)))
			written, after = number, after-1
		case e.around > 0:
			before = append(before[max(len(before)+1-e.around, 0):], line)
		}
		return !e.full
	}
}

func (e *excerpts) addMatch(m Match, before []string, apart bool) {
	var block []string
	if apart && e.around > 0 && len(e.matches) > 0 {
		block = append(block, "--\n")
	}
	for i, line := range before {
		block = append(block, fmt.Sprintf("%s-%d-%s\n", m.Path, m.Line-len(before)+i, e.clip(line)))
	}
	block = append(block, fmt.Sprintf("%s:%d:%s\n", m.Path, m.Line, m.Text))
	// A page's first match gives up context to fit, so that paging always advances.
	for len(e.matches) == 0 && len(strings.Join(block, "")) > e.room {
		if len(block) == 1 {
			block[0] = textfile.Clip(block[0], e.room-1) + "\n"
			break
		}
		block = block[1:]
	}
	if e.add(strings.Join(block, "")); !e.full {
		e.matches = append(e.matches, m)
	}
}

func (e *excerpts) add(text string) {
	if e.full = e.text.Len()+len(text) > e.room; !e.full {
		e.text.WriteString(text)
	}
}

// clip keeps the part of a long line that matches, and gives its column for file_read.
func (e *excerpts) clip(line string) string {
	if len(line) <= maxLine {
		return line
	}
	lead := ""
	if at := e.pattern.FindStringIndex(line); at != nil && at[0] > maxLine/2 {
		dropped := textfile.Clip(line, at[0]-maxLine/3)
		lead, line = fmt.Sprintf("[column %d] …", utf8.RuneCountInString(dropped)+1), line[len(dropped):]
	}
	if len(line) > maxLine {
		return lead + textfile.Clip(line, maxLine) + "…"
	}
	return lead + line
}
