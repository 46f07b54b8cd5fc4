// Package cmdline takes apart the arguments of the commands that start long work.
package cmdline

import (
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/suggest"
)

// Args are a command's words and options. feature.ParseArgs will not do, since it keeps neither the quotes nor the spacing of a command.
type Args struct {
	Text    string
	Options map[string]string
}

// switches are the options that take no value. The value of one of commands may be given without quotes.
const switches, commands = "worktree web", "completion benchmark checks"

// Parse reads words, quotations and the known options.
func Parse(line string, known ...string) (Args, error) {
	a := Args{Options: map[string]string{}}
	var words []string
	for rest := strings.TrimSpace(line); rest != ""; rest = strings.TrimSpace(rest) {
		name, isOption := optionAt(rest)
		if !isOption {
			word, after, err := nextWord(rest)
			if err != nil {
				return a, err
			}
			words, rest = append(words, word), after
			continue
		}
		if !slices.Contains(known, name) {
			nearest, _ := suggest.Nearest(name, known)
			return a, feature.Usagef("there is no option --%s here; the nearest is --%s. Put a task that holds options in quotes", name, nearest)
		}
		if _, twice := a.Options[name]; twice {
			return a, feature.Usagef("--%s is given twice", name)
		}
		if rest = rest[len("--"+name):]; slices.Contains(strings.Fields(switches), name) {
			if strings.HasPrefix(rest, "=") {
				return a, feature.Usagef("--%s takes no value; give it alone, or leave it out", name)
			}
			a.Options[name] = "true"
			continue
		}
		rest = strings.TrimSpace(strings.TrimPrefix(rest, "="))
		var err error
		if _, quoted := closer(rest); quoted || !slices.Contains(strings.Fields(commands), name) {
			a.Options[name], rest, err = nextWord(rest)
		} else {
			a.Options[name], rest = untilOption(rest, known)
		}
		if err != nil {
			return a, err
		}
		if value := a.Options[name]; strings.TrimSpace(value) == "" || strings.HasPrefix(value, "--") {
			return a, feature.Usagef("--%s needs a value", name)
		}
	}
	a.Text = strings.TrimSpace(strings.Join(words, " "))
	return a, nil
}

// optionAt returns the option that a text begins with.
func optionAt(text string) (string, bool) {
	text, ok := strings.CutPrefix(text, "--")
	if end := strings.IndexFunc(text, func(r rune) bool { return r == '=' || unicode.IsSpace(r) }); end >= 0 {
		text = text[:end]
	}
	return text, ok && text != ""
}

// untilOption takes an unquoted command, whose own options are none of ours.
func untilOption(text string, known []string) (value, rest string) {
	for i := range text {
		if name, ok := optionAt(text[i:]); ok && slices.Contains(known, name) && (i == 0 || unicode.IsSpace(rune(text[i-1]))) {
			return strings.TrimSpace(text[:i]), text[i:]
		}
	}
	return text, ""
}

// closer returns the quote that ends a text which begins with one. A phone's keyboard makes curly ones.
func closer(text string) (string, bool) {
	for _, pair := range [][2]string{{`"`, `"`}, {"'", "'"}, {"“", "”"}, {"‘", "’"}} {
		if strings.HasPrefix(text, pair[0]) {
			return pair[1], true
		}
	}
	return "", false
}

// nextWord takes a word or a quotation. Quotes within a quotation may be escaped, or come in pairs.
func nextWord(text string) (word, rest string, err error) {
	quote, quoted := closer(text)
	if !quoted {
		if end := strings.IndexFunc(text, unicode.IsSpace); end >= 0 {
			return text[:end], text[end:], nil
		}
		return text, "", nil
	}
	text = text[len(quote):]
	end, inner := -1, 0
	for i := 0; i < len(text); i++ {
		if quote == `"` && text[i] == '\\' {
			i++
			continue
		}
		after, ok := strings.CutPrefix(text[i:], quote)
		if !ok {
			continue
		}
		if ends := after == "" || unicode.IsSpace(rune(after[0])); ends && (inner%2 == 0 || end < 0) {
			if end = i; inner%2 == 0 {
				break
			}
		}
		inner++
	}
	if end < 0 {
		return "", "", feature.Usagef("a quote (%s) is not closed", quote)
	}
	if word = text[:end]; quote == `"` {
		word = strings.NewReplacer(`\"`, `"`, `\\`, `\`).Replace(word)
	}
	return word, text[end+len(quote):], nil
}

// Iterations returns 0 if the option is not given.
func (a Args) Iterations() (int, error) {
	text, given := a.Options["max-iterations"]
	n, err := strconv.Atoi(text)
	if given && (err != nil || n < 1 || n > 1e6) {
		return 0, feature.Usagef("--max-iterations takes a whole number from 1 to a million, not %q", text)
	}
	return n, nil
}

// Timeout returns 0 if the option is not given.
func (a Args) Timeout() (time.Duration, error) {
	text, given := a.Options["timeout"]
	if !given {
		return 0, nil
	}
	d, err := time.ParseDuration(text + "m")
	if strings.ContainsFunc(text, unicode.IsLetter) {
		d, err = time.ParseDuration(text)
	}
	if err != nil || d <= 0 || d > 365*24*time.Hour {
		return 0, feature.Usagef("--timeout takes minutes above 0, such as 30, or a time such as 2h; not %q", text)
	}
	return d, nil
}
