package memory

import (
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/oa/oa/agent/task"
)

// valued matches a sentence that ends in a value: one word after "is", or a number. "I like tea" is none, as it rules out no other.
var valued = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:(.+ is(?: called| named| on| in| at)?) \S+|(.+) \d\S*)$`)
})

// claim returns what the fact gives a value for, such as "my editor is", or "".
func (d *document) claim() string {
	if len(d.body) > headBytes {
		return ""
	}
	sentence := strings.Join(strings.Fields(strings.TrimRight(strings.ToLower(d.body), ".!")), " ")
	match := valued().FindStringSubmatch(strings.TrimSuffix(strings.Replace(sentence, " now ", " ", 1), " now"))
	if match == nil {
		return ""
	}
	return match[1] + match[2]
}

// outdated returns the test of whether a newer fact of the same scope gives another value for the same thing.
func (l *library) outdated() func(fact) bool {
	type key struct {
		folder *folder
		claim  string
	}
	newest := map[key]time.Time{}
	for _, f := range l.facts {
		// Under topics that somebody chose, "it is 80" and "it is 22" are about two things.
		if k := (key{f.folder, f.claim()}); k.claim != "" && f.namedByItsWords() && f.modified.After(newest[k]) {
			newest[k] = f.modified
		}
	}
	return func(f fact) bool { return f.modified.Before(newest[key{f.folder, f.claim()}]) && f.namedByItsWords() }
}

func (d *document) namedByItsWords() bool { return strings.HasPrefix(d.topic(), task.Topic(d.body)) }
