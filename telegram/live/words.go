package live

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/oa/oa/internal/display"
	"github.com/oa/oa/telegram/markup"
)

// Line returns text on one line of at most length characters, with what is invisible spelt out. It is not yet Markdown.
func Line(text string, length int) string {
	// A file's whole content may be a call's first argument, and only its start is wanted.
	text, cut := Cut(strings.TrimSpace(text), 8*length)
	text, cutAgain := Cut(display.Reveal(strings.Join(strings.Fields(text), " ")), length-1)
	if cut || cutAgain {
		return strings.TrimSpace(text) + "…"
	}
	return text
}

// Cut returns the first length characters of text, and whether there were more.
func Cut(text string, length int) (start string, cut bool) {
	for i := range text {
		if length--; length < 0 {
			return text[:i], true
		}
	}
	return text, false
}

// Prose returns Markdown for one Line of oa's own words, such as an error. They may quote anything, so the only
// markup that counts is a pair of backticks, in which oa writes commands.
func Prose(text string, length int) string {
	var out strings.Builder
	rest := Line(text, length)
	for {
		before, after, _ := strings.Cut(rest, "`")
		code, after, closed := strings.Cut(after, "`")
		if !closed || strings.TrimSpace(code) == "" || strings.HasPrefix(after, "`") {
			return out.String() + escapeSpaced(rest)
		}
		out.WriteString(escapeSpaced(before) + markup.Code(code))
		rest = after
	}
}

// escapeSpaced keeps the spaces at the ends of a piece as they are, since the piece stands within a line.
func escapeSpaced(piece string) string {
	words := strings.TrimSpace(piece)
	if words == "" {
		return piece
	}
	before, after, _ := strings.Cut(piece, words)
	return before + markup.Escape(words) + after
}

// sentence gives an error its capital letter, unless it begins with a name such as oa or a path.
func sentence(text string) string {
	text = strings.TrimSpace(text)
	word, _, _ := strings.Cut(text, " ")
	if word == "" || word == "oa" || strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLetter(r) }) {
		return text
	}
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}
