package recall

import (
	"encoding/json"
	"fmt"
	"hash/fnv"
	"iter"
	"strings"

	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/tool"
)

// A shelf is the table that indexes one kind of text. Each is searched by itself, so that a flood of output hides nothing that was said.
type shelf string

const (
	talk     shelf = "recall_talk"
	tools    shelf = "recall_tools"
	archives shelf = "recall_archives"
)

// projectToken marks the passages of one project. No text yields its first character.
func projectToken(project string) string {
	sum := fnv.New64a()
	sum.Write([]byte(project))
	return fmt.Sprintf("\ue000%x", sum.Sum64())
}

// A passage is the unit that is indexed: a text, or a page of a long one.
type passage struct {
	id int64
	// source is the id of an entry or an archived text. part is 0 for its text, and counts a reply's calls from 1.
	source int64
	part   int
	// page counts the text's passages from 0, and line is the number of this one's first line.
	page, start, size, line int
}

const (
	passageBytes = 4096
	// overlap keeps together a phrase that the cut of an endless line would part.
	overlap = 128
)

// passages cuts a text between lines where it can.
func passages(source int64, part int, text string) iter.Seq[passage] {
	return func(yield func(passage) bool) {
		for p := (passage{source: source, part: part, line: 1}); p.start < len(text); p.page++ {
			end, next := len(text), len(text)
			if end-p.start > passageBytes {
				end = history.Boundary(text, p.start+passageBytes)
				next = history.Boundary(text, end-overlap)
				if at := strings.LastIndexByte(text[p.start:end], '\n'); at > passageBytes/2 {
					end, next = p.start+at+1, p.start+at+1
				}
			}
			if p.size = end - p.start; !yield(p) {
				return
			}
			p.line += strings.Count(text[p.start:next], "\n")
			p.start = next
		}
	}
}

// partText returns an entry's text, or the arguments of one of its calls as the plain text that they hold.
func partText(e history.Entry, part int) string {
	if part == 0 || part > len(e.Calls) {
		return e.Text
	}
	args := e.Calls[part-1].Args
	if !json.Valid([]byte(args)) {
		return args
	}
	var values []string
	for in := json.NewDecoder(strings.NewReader(args)); ; {
		token, err := in.Token()
		if err != nil {
			return strings.Join(values, "\n")
		}
		isKey := strings.HasPrefix(strings.TrimSpace(args[in.InputOffset():]), ":")
		if value, ok := token.(string); ok && !isKey {
			values = append(values, value)
		}
	}
}

func projectOf(a history.Archived) string {
	if root, ok := strings.CutPrefix(a.Session, tool.OwnerSession); ok {
		return root
	}
	return a.Project
}
