package highlight

import (
	"strings"
	"unicode/utf8"

	"github.com/oa/oa/internal/tui/cells"
	"github.com/oa/oa/internal/tui/theme"
)

// A Lexer stands at the start of a line. It is a value, so one can be kept for each line that may be drawn later.
type Lexer struct {
	*language
	inside *region
}

// Line colours a line.
func (l Lexer) Line(text string) (line cells.Line) {
	l.scan(text, func(ink theme.Ink, token string) {
		if last := len(line) - 1; last >= 0 && line[last].Ink == ink {
			line[last].Text += token
		} else {
			line = line.Add(ink, token)
		}
	})
	return line
}

// After returns the lexer for the line that follows text.
func (l Lexer) After(text string) Lexer {
	if l.language == nil {
		return l
	}
	for _, r := range l.regions {
		if r.long && (r == l.inside || strings.Contains(text, r.opener)) {
			l.scan(text, func(theme.Ink, string) {})
			break
		}
	}
	return l
}

func (l *Lexer) scan(text string, emit func(theme.Ink, string)) {
	if l.language == nil || l.diff {
		emit(l.wholeLine(text), text)
		return
	}
	for at := 0; at < len(text); {
		ink, size := l.token(text[:at], text[at:])
		emit(ink, text[at:at+size])
		at += size
	}
}

func (l *Lexer) wholeLine(text string) theme.Ink {
	if l.language == nil || text == "" {
		return theme.Plain
	}
	return map[byte]theme.Ink{'+': theme.Good, '-': theme.Bad, '@': theme.Faint}[text[0]]
}

// token returns the ink and size of what rest begins with.
func (l *Lexer) token(before, rest string) (theme.Ink, int) {
	if r := l.inside; r != nil {
		return r.ink, l.close(r, rest, 0)
	}
	for _, r := range l.regions {
		if strings.HasPrefix(rest, r.opener) && l.opens(r, before) {
			size := l.close(r, rest, len(r.opener))
			if l.keys && r.ink == theme.Literal && strings.HasPrefix(rest[size:], ":") {
				return theme.Accent, size
			}
			return r.ink, size
		}
	}
	switch size := l.wordSize(rest); {
	case size > 0:
		return l.wordInk(before, rest[:size], rest[size:]), size
	case l.shell && rest[0] == '$':
		return theme.Code, 1 + wordSize(rest[1:], "")
	case l.shell && rest[0] == '\\' && len(rest) > 1 && rest[1] < utf8.RuneSelf:
		return theme.Plain, 2
	case l.chars && rest[0] == '\'':
		for _, literal := range []string{"'x'", `'\x'`} {
			if n := len(literal); len(rest) >= n && rest[n-1] == '\'' && (rest[1] == '\\') == (literal[1] == '\\') {
				return theme.Literal, n
			}
		}
	}
	return theme.Plain, 1
}

// opens tells a comment from the # of $# or of a URL, and a string from the ' in "it's".
func (l *Lexer) opens(r *region, before string) bool {
	if before == "" || !l.shell && !l.keys {
		return true
	}
	last := before[len(before)-1:]
	if r.closer == "" {
		return last == " " || last == "\t"
	}
	return l.shell || wordSize(last, "") == 0
}

// close returns where a region ends in text, and remembers one that goes on.
func (l *Lexer) close(r *region, text string, from int) int {
	l.inside = nil
	for i := from; i < len(text) && r.closer != ""; i++ {
		if strings.HasPrefix(text[i:], r.closer) {
			return i + len(r.closer)
		}
		if r.escapes && text[i] == '\\' {
			i++
		}
	}
	if r.long {
		l.inside = r
	}
	return len(text)
}

func (l *Lexer) wordSize(text string) int {
	switch {
	case l.shell:
		return wordSize(text, "-./")
	case l.keys, l.tags:
		return wordSize(text, "-.")
	case text[0] >= '0' && text[0] <= '9':
		return wordSize(text, ".")
	}
	return wordSize(text, "")
}

func wordSize(text, also string) int {
	for i := range len(text) {
		c := text[i]
		if letter := c|0x20 >= 'a' && c|0x20 <= 'z'; !letter && (c < '0' || c > '9') && c != '_' && c < utf8.RuneSelf && strings.IndexByte(also, c) < 0 {
			return i
		}
	}
	return len(text)
}

func (l *Lexer) wordInk(before, word, after string) theme.Ink {
	if l.anycase {
		word = strings.ToLower(word)
	}
	ink, known := l.words[word]
	switch {
	case l.keys && (strings.HasPrefix(after, ":") && !strings.HasPrefix(after, ":/") || strings.HasPrefix(strings.TrimLeft(after, " "), "=")):
		return theme.Accent
	case known && !strings.HasSuffix(before, "."):
		return ink
	case l.tags && (strings.HasSuffix(before, "<") || strings.HasSuffix(before, "</")):
		return theme.Keyword
	case l.tags && strings.HasPrefix(after, "="), l.shell && startsCommand(before) && !strings.HasPrefix(after, "="):
		return theme.Accent
	case l.tags, l.shell:
		return theme.Plain
	case word[0] >= '0' && word[0] <= '9':
		return theme.Number
	case strings.HasPrefix(after, "("):
		return theme.Code
	}
	return theme.Plain
}

func startsCommand(before string) bool {
	before = strings.TrimRight(before, " \t")
	return before == "" || before == "$" || strings.ContainsAny(before[len(before)-1:], "|;&(") && !strings.HasSuffix(before, ">&")
}
