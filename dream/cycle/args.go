package cycle

import (
	"strings"
	"unicode"

	"github.com/oa/oa/dream/cmdline"
)

// firstWord keeps any quote, so that a quotation is never taken for a keyword.
func firstWord(line string) (word, rest string) {
	line = strings.TrimSpace(line)
	end := strings.IndexFunc(line+" ", unicode.IsSpace)
	return line[:end], strings.TrimSpace(line[end:])
}

// A request is a command that starts a dream, or has one start by itself.
type request struct {
	spec
	// text is what is neither a mode nor an option.
	text    string
	options map[string]string
}

// parse reads the modes, --web, and the named options.
func parse(line string, options ...string) (request, error) {
	args, err := cmdline.Parse(line, append(options, "web")...)
	q := request{spec{Web: args.Options["web"] != ""}, args.Text, args.Options}
	for {
		mode, rest := firstWord(q.text)
		before, _, _ := strings.Cut(line, mode)
		if mode != "deep" && mode != "lucid" || strings.TrimRight(before, `"'“‘`) != before {
			return q, err
		}
		q.Deep, q.Lucid, q.text = q.Deep || mode == "deep", q.Lucid || mode == "lucid", rest
	}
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
