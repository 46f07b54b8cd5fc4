package tool

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

func (p *looseParser) atString() bool {
	rest := strings.TrimPrefix(p.rest, "r")
	return rest != "" && (rest[0] == '"' || rest[0] == '\'')
}

// string reads a JSON string, or a Python one: single, triple or raw quotes.
func (p *looseParser) string() (string, error) {
	rest, raw := strings.CutPrefix(p.rest, "r")
	quote := rest[:1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(rest, triple) {
		quote = triple
	}
	rest = rest[len(quote):]
	escaped := false
	for i := 0; i < len(rest); i++ {
		if rest[i] == '\\' {
			escaped = true
			i++
		} else if rest[i] == quote[0] && strings.HasPrefix(rest[i:], quote) {
			p.rest = rest[i+len(quote):]
			if raw || !escaped {
				return rest[:i], nil
			}
			return unescape(rest[:i]), nil
		}
	}
	return "", ErrCutShort
}

// unescape keeps an escape that JSON lacks as it was written. One such escape
// shows that the model did not double its backslashes, and then \b in a pattern
// is no backspace and \n in C:\new no line break.
func unescape(body string) string {
	s, clean := decodeEscapes(body, "bfnrt")
	switch {
	case clean:
		return s
	case len(body) > 2 && body[1:3] == `:\`:
		s, _ = decodeEscapes(body, "")
	default:
		s, _ = decodeEscapes(body, "nrt")
	}
	return s
}

// decodeEscapes turns only the letters in controls into control characters.
func decodeEscapes(body, controls string) (s string, clean bool) {
	var out strings.Builder
	out.Grow(len(body))
	for clean = true; ; {
		plain, rest, found := strings.Cut(body, `\`)
		if out.WriteString(plain); !found {
			return out.String(), clean
		}
		c := rest[0]
		if r, size := unicodeEscape(body[len(plain):]); size > 0 {
			out.WriteRune(r)
			body = body[len(plain)+size:]
			continue
		}
		switch body = rest[1:]; {
		case strings.IndexByte(`"'\/`, c) >= 0:
			out.WriteByte(c)
		case strings.IndexByte(controls, c) >= 0:
			out.WriteByte("\b\f\n\r\t"[strings.IndexByte("bfnrt", c)])
		default:
			out.WriteByte('\\')
			out.WriteByte(c)
			clean = false
		}
	}
}

// unicodeEscape reads \uXXXX, or a surrogate pair of them. Its size is 0 where s begins with neither.
func unicodeEscape(s string) (r rune, size int) {
	first, ok := codeUnit(s)
	if !ok {
		return 0, 0
	}
	if second, ok := codeUnit(s[6:]); ok {
		if pair := utf16.DecodeRune(first, second); pair != utf8.RuneError {
			return pair, 12
		}
	}
	return first, 6
}

func codeUnit(s string) (rune, bool) {
	if len(s) < 6 || s[:2] != `\u` {
		return 0, false
	}
	unit, err := strconv.ParseUint(s[2:6], 16, 16)
	return rune(unit), err == nil
}
