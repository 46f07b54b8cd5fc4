package cycle

import (
	"slices"
	"strings"
	"unicode"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/suggest"
)

// A word is one of a command's, or a quotation, which is never a keyword or an option.
type word struct {
	text   string
	quoted bool
}

// split takes a quote that is never closed as a letter, since a question is prose.
func split(line string) (words []word) {
	for line = strings.TrimSpace(line); line != ""; line = strings.TrimSpace(line) {
		if inside, rest, ok := quotation(line); ok {
			words, line = append(words, word{inside, true}), rest
			continue
		}
		end := strings.IndexFunc(line+" ", unicode.IsSpace)
		if name, _, ok := strings.Cut(line[:end], "="); ok && strings.HasPrefix(name, "--") {
			words, line = append(words, word{text: name}), line[len(name)+1:]
			continue
		}
		words, line = append(words, word{text: line[:end]}), line[end:]
	}
	return words
}

func quotation(text string) (inside, rest string, ok bool) {
	for _, marks := range [][2]string{{`"`, `"`}, {"'", "'"}, {"“", "”"}} {
		if text, opens := strings.CutPrefix(text, marks[0]); opens {
			return strings.Cut(text+" ", marks[1]+" ")
		}
	}
	return "", "", false
}

// A request is a command that starts a dream, or has one start by itself.
type request struct {
	spec
	// text is what is neither a mode nor an option.
	text    string
	options map[string]string
}

// parse reads the modes, --web, and the named options, each of which takes a value.
func parse(words []word, options ...string) (request, error) {
	q := request{options: map[string]string{}}
	var text []string
	for i := 0; i < len(words); i++ {
		w := words[i]
		name, isOption := strings.CutPrefix(w.text, "--")
		switch {
		case !w.quoted && len(text) == 0 && (w.text == "deep" || w.text == "lucid"):
			q.Deep, q.Lucid = q.Deep || w.text == "deep", q.Lucid || w.text == "lucid"
		case w.quoted || !isOption || name == "":
			text = append(text, w.text)
		case name == "web":
			q.Web = true
		case !slices.Contains(options, name):
			nearest, _ := suggest.Nearest(name, append(options, "web"))
			return q, feature.Usagef("there is no option --%s here; the nearest is --%s. Put a question that holds options in quotes", name, nearest)
		case i+1 == len(words) || words[i+1].text == "" || strings.HasPrefix(words[i+1].text, "--"):
			return q, feature.Usagef("--%s needs a value", name)
		case q.options[name] != "":
			return q, feature.Usagef("--%s is given twice", name)
		default:
			i++
			q.options[name] = words[i].text
			if name == "until" && i+1 < len(words) && slices.Contains([]string{"am", "pm"}, strings.ToLower(words[i+1].text)) {
				i++
				q.options[name] += words[i].text
			}
		}
	}
	q.text = strings.TrimSpace(strings.Join(text, " "))
	return q, nil
}

func (s spec) mode() string {
	var modes []string
	if s.Deep {
		modes = append(modes, "deep")
	}
	if s.Lucid {
		modes = append(modes, "lucid")
	}
	return strings.Join(modes, " ")
}

func (s spec) subject() string {
	about := s.Question
	if s.Only != nil {
		about = s.Only.Title
	}
	if about == "" || s.mode() == "" {
		return s.mode() + about
	}
	return s.mode() + ": " + about
}
