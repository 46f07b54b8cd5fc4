// Package display prepares what models and tools wrote for a terminal, on the command line and in the terminal UI alike.
package display

import (
	"fmt"
	"strings"
	"unicode"
)

// Unsafe reports whether a terminal might obey r, or turn a line round for it. Line feeds and tabs are safe.
func Unsafe(r rune) bool {
	if r < unicode.MaxLatin1 {
		return unicode.IsControl(r) && r != '\n' && r != '\t'
	}
	return unicode.Is(unicode.Bidi_Control, r)
}

// Printable puts a mark in the place of each unsafe character.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return -1
		case Unsafe(r):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// Reveal spells out unsafe and invisible characters, for text that someone is asked to approve.
func Reveal(text string) string {
	var out strings.Builder
	for _, r := range text {
		if Unsafe(r) || r > unicode.MaxASCII && unicode.In(r, unicode.Cf, unicode.Zl, unicode.Zp) {
			fmt.Fprintf(&out, "<U+%04X>", r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// RevealDiff is Reveal for a unified diff. CRLF line ends are spelt out only where some line of a hunk lacks one, or the file is new.
func RevealDiff(diff string) string {
	had := false
	for line := range strings.Lines(diff) {
		switch {
		case strings.HasSuffix(line, "\r\n"):
			had = had || line[0] != '+'
		case !strings.HasPrefix(line, "--- ") && !strings.HasPrefix(line, "+++ ") && strings.ContainsAny(line[:1], "+- "):
			return Reveal(diff)
		}
	}
	if had {
		diff = strings.ReplaceAll(diff, "\r\n", "\n")
	}
	return Reveal(diff)
}
