package markup

import (
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/charmbracelet/x/ansi"

	"github.com/oa/oa/internal/display"
	"github.com/oa/oa/internal/inline"
)

// spaces are the characters at which a text may be cut, and which may be left out there.
const spaces = " \t\n"

// clean gives valid UTF-8 with line feeds for line ends, and with no control characters or colour codes.
func clean(text string) string {
	return display.Clean(strings.Map(func(r rune) rune {
		switch {
		case r == '\f', r == '\v', r == '\u0085':
			return '\n'
		case r >= 0x80 && r <= 0x9f:
			// These come from a wrong encoding. Read as a terminal reads them, some would hide the rest of their line.
			return -1
		}
		return r
	}, text))
}

// unescape resolves backslashes and entities, but for those that stand for a control character.
func unescape(source []byte) string {
	return strings.Map(func(r rune) rune {
		if display.Unsafe(r) {
			return -1
		}
		return r
	}, inline.Unescape(source))
}

// blank reports whether text shows nothing, so that Telegram would refuse it as empty.
func blank(text string) bool {
	const fillers = "\u115f\u1160\u2800\u3164\uffa0\ufffc"
	return !strings.ContainsFunc(text, func(r rune) bool {
		return !unicode.IsSpace(r) && !unicode.Is(unicode.Cf, r) && !strings.ContainsRune(fillers, r)
	})
}

// units is the length of text as Telegram counts it.
func units(text string) (n int) {
	for _, r := range text {
		n += utf16.RuneLen(r)
	}
	return n
}

func firstGrapheme(text []byte) []byte {
	if len(text) > 1 && text[0] <= unicode.MaxASCII && text[1] <= unicode.MaxASCII {
		return text[:1]
	}
	cluster, _ := ansi.FirstGraphemeCluster(text, ansi.GraphemeWidth)
	return cluster
}
