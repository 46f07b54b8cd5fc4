package scheduler

import (
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/suggest"
)

// An arity says what follows an option.
type arity int

const (
	noValue arity = iota
	oneWord
	// manyWords reach, unless they are quoted, to the next option or the end.
	manyWords
)

// A line is a command's arguments, taken apart. Unlike feature.Args it keeps its free text as it was typed,
// since a task has apostrophes, line breaks and other programs' options in it.
type line struct {
	text    string
	options map[string][]string
}

func (l line) has(option string) bool { return l.options[option] != nil }

// get returns an option's last value, or "".
func (l line) get(option string) string {
	if values := l.options[option]; len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// readLine takes the known options out of a text. What is quoted, or follows a lone --, is no option.
func readLine(text string, known map[string]arity) (line, error) {
	l := line{options: map[string][]string{}}
	var free strings.Builder
	for rest := strings.TrimSpace(text); rest != ""; {
		word := rest[:wordEnd(rest)]
		name, isOption := optionName(word)
		takes, isKnown := known[name]
		switch {
		case word == "--":
			free.WriteString(skipSpace(rest[len(word):]))
			rest = ""
		case isKnown:
			value, after, err := readValue(rest, name, takes, known)
			if err != nil {
				return l, err
			}
			l.options[name], rest = append(l.options[name], value), skipSpace(after)
		case isOption && spelledOut(name, known) != "":
			return l, feature.Usagef("there is no option --%s here; did you mean %q? (if it is part of the text, put that in quotes)", name, spelledOut(name, known))
		case isOption && (free.Len() == 0 || isSlipOf(name, known)):
			return l, feature.Usagef("there is no option --%s here%s (if it is part of the text, put that in quotes)",
				name, suggest.Hint(name, slices.Sorted(maps.Keys(known))))
		default:
			after := skipSpace(rest[len(word):])
			free.WriteString(rest[:len(rest)-len(after)])
			rest = after
		}
	}
	l.text = strings.TrimSpace(free.String())
	return l, nil
}

// optionName also takes the long dash that a phone makes of two hyphens.
func optionName(word string) (name string, ok bool) {
	if name, ok = strings.CutPrefix(word, "--"); !ok {
		name, ok = strings.CutPrefix(word, "—")
	}
	name, _, _ = strings.Cut(name, "=")
	if !ok || name == "" {
		return "", false
	}
	return strings.ToLower(name), true
}

func isSlipOf(name string, known map[string]arity) bool {
	nearest, distance := suggest.Nearest(name, slices.Sorted(maps.Keys(known)))
	return distance == 1 || distance == 2 && len(name) == len(nearest) && len(name) > 5
}

// spelledOut returns the option of which a name such as "prio" is the beginning, or "".
func spelledOut(name string, known map[string]arity) string {
	for _, option := range slices.Sorted(maps.Keys(known)) {
		if len(name) >= len("prio") && strings.HasPrefix(option, name) && !strings.Contains(option, "-") {
			return option
		}
	}
	return ""
}

// readValue reads the value of the option that a text begins with.
func readValue(text, name string, takes arity, known map[string]arity) (value, after string, err error) {
	end := strings.IndexFunc(text+" ", func(r rune) bool { return r == '=' || unicode.IsSpace(r) })
	rest, joined := strings.CutPrefix(text[end:], "=")
	if takes == noValue {
		if joined {
			return "", "", feature.Usagef("--%s takes no value", name)
		}
		return "", rest, nil
	}
	rest = skipSpace(rest)
	if inner, length := quotation(rest); length > 0 {
		return inner, rest[length:], nil
	}
	if first, _ := utf8.DecodeRuneInString(rest); closers(first) != "" {
		return "", "", feature.Usagef("the value of --%s lacks its closing quote", name)
	}
	after = rest
	for !endsValue(after, known) {
		after = skipSpace(after[wordEnd(after):])
		value = strings.TrimSpace(rest[:len(rest)-len(after)])
		// A rule such as shell(make *) is one word.
		if takes == oneWord && strings.Count(value, "(") <= strings.Count(value, ")") {
			break
		}
	}
	if value == "" {
		return "", "", feature.Usagef("--%s needs a value", name)
	}
	return value, after, nil
}

func endsValue(text string, known map[string]arity) bool {
	name, _ := optionName(text[:wordEnd(text)])
	_, isKnown := known[name]
	return text == "" || isKnown
}

func closers(opener rune) string {
	switch opener {
	case '"', '“':
		return `"”`
	case '\'', '‘':
		return "'’"
	case '`':
		return "`"
	}
	return ""
}

// quotation returns what is inside the quotes that a text begins with, and their whole length, or 0.
// Only a quote at the end of a word closes, so that an apostrophe does not.
func quotation(text string) (inner string, length int) {
	opener, start := utf8.DecodeRuneInString(text)
	if closers(opener) == "" {
		return "", 0
	}
	for i, r := range text[start:] {
		end := start + i + utf8.RuneLen(r)
		if !strings.ContainsRune(closers(opener), r) {
			continue
		}
		if next, _ := utf8.DecodeRuneInString(text[end:]); end == len(text) || unicode.IsSpace(next) || strings.ContainsRune(",:", next) {
			return text[start : start+i], end
		}
	}
	return "", 0
}

// wordEnd counts a quotation as one word.
func wordEnd(text string) int {
	_, from := quotation(text)
	return from + strings.IndexFunc(text[from:]+" ", unicode.IsSpace)
}

func skipSpace(text string) string { return strings.TrimLeftFunc(text, unicode.IsSpace) }

// cutWord returns a text's first word without its quotes, and the rest.
func cutWord(text string) (word, rest string) {
	end := wordEnd(text)
	return unquote(text[:end]), skipSpace(text[end:])
}

// unquote takes off quotes that hold the whole text.
func unquote(text string) string {
	if inner, length := quotation(text); length == len(text) && !strings.HasPrefix(text, "`") {
		return inner
	}
	return text
}
