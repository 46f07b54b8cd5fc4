package recite

import (
	"strings"
	"testing"

	"github.com/oa/oa/senses/spoken"
)

func TestOnlyWordsThatAreSaidAreReached(t *testing.T) {
	for source, want := range map[string]string{
		"Heat the **oven** now.":          "Heat| the| **oven**| now.",
		"It took 250ms in all.":           "It| took| 250ms in| all.",
		"```go\n// 2 lines of\nGo()\n```": "```go\n// 2 lines of\nGo()\n```",
	} {
		splitter := spoken.New("en")
		clause := append(splitter.Add(source), splitter.End()...)[0]
		var parts []string
		last := mark{}
		for _, m := range marksOf(clause, source, 0, 1000) {
			if m.position <= last.position {
				t.Errorf("%q: %+v follows %+v", source, m, last)
			}
			parts, last = append(parts, source[last.offset:m.offset]), m
		}
		if got := strings.Join(parts, "|"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
