package hear

import (
	_ "embed"
	"strings"
	"sync"
)

//go:embed english.txt
var englishText string

// A lexicon has the lists that english.txt explains.
type lexicon struct{ openers, holds, replies, requests, objects, particles, nonverbs, never, seldom, closers, asking, helping list }

var english = sync.OnceValue(func() *lexicon {
	lists, name := map[string]list{}, ""
	for line := range strings.Lines(englishText) {
		switch line = strings.TrimSpace(line); {
		case strings.HasPrefix(line, "["):
			name = strings.Trim(line, "[]")
		case line != "" && line[0] != '#':
			lists[name] = append(lists[name], strings.Split(strings.TrimSuffix(line, ","), ", ")...)
		}
	}
	return &lexicon{
		lists["openers"], lists["holds"], lists["replies"], lists["requests"], lists["objects"], lists["particles"], lists["nonverbs"],
		lists["never"], lists["seldom"], lists["closers"], lists["asking"], lists["helping"],
	}
})
