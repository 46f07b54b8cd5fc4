// Package highlight colours code one line at a time, in time linear in the line.
//
// It knows comments, strings, numbers and keywords, from languages.txt. A grammar library would know more, but
// chroma registers its lexers when the program starts, and oa starts again around every shell command.
package highlight

import (
	_ "embed"
	"path"
	"strings"
	"sync"

	"github.com/oa/oa/internal/tui/theme"
)

//go:embed languages.txt
var languagesFile string

type language struct {
	// regions are tried in order.
	regions                                 []*region
	words                                   map[string]theme.Ink
	anycase, keys, shell, tags, chars, diff bool
}

// A region is a comment or a string. One with no closer ends with its line.
type region struct {
	opener, closer string
	ink            theme.Ink
	long, escapes  bool
}

var languages = sync.OnceValue(func() map[string]*language {
	byName := map[string]*language{}
	var current *language
	for line := range strings.Lines(languagesFile) {
		switch fields := strings.Fields(line); {
		case len(fields) == 0:
			current = nil
		case line[0] == '#':
		case current == nil:
			current = &language{words: map[string]theme.Ink{}}
			for _, name := range fields {
				byName[name] = current
			}
		default:
			current.learn(fields[0], fields[1:])
		}
	}
	return byName
})

func (l *language) learn(kind string, values []string) {
	if kind == "block" {
		l.regions = append(l.regions, &region{opener: values[0], closer: values[1], ink: theme.Faint, long: true})
		return
	}
	traits := map[string]*bool{"anycase": &l.anycase, "keys": &l.keys, "shell": &l.shell, "tags": &l.tags, "chars": &l.chars, "diff": &l.diff}
	for _, value := range values {
		switch kind {
		case "comment":
			l.regions = append(l.regions, &region{opener: value, ink: theme.Faint})
		case "string", "long", "raw":
			l.regions = append(l.regions, &region{value, value, theme.Literal, kind != "string", kind != "raw"})
		case "keyword":
			l.words[value] = theme.Keyword
		case "constant":
			l.words[value] = theme.Number
		case "trait":
			*traits[value] = true
		}
	}
}

// For returns a lexer for a language's name or a file's path. What it does not know stays plain.
func For(name string) Lexer {
	name = path.Base(strings.ToLower(name))
	if known := languages()[name]; known != nil {
		return Lexer{language: known}
	}
	return Lexer{language: languages()[strings.TrimPrefix(path.Ext(name), ".")]}
}
