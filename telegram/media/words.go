package media

import (
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// oneLine makes a name that a stranger chose fit to be shown: short, and with no line breaks or marks that turn the text round.
func oneLine(name string) string {
	const longest = 100
	name = strings.Join(strings.FieldsFunc(name, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
	}), " ")
	if len(name) > longest {
		return clip(name, longest) + "…"
	}
	return name
}

// clip ends text within size bytes: after a line or a word if one is near, and never inside a character.
func clip(text string, size int) string {
	if len(text) <= size {
		return text
	}
	for size > 0 && !utf8.RuneStart(text[size]) {
		size--
	}
	text = text[:size]
	for _, end := range []string{"\n", " "} {
		if at := strings.LastIndex(text, end); at > size-size/4 {
			return text[:at]
		}
	}
	return text
}

func clock(d time.Duration) string {
	seconds := int(d / time.Second)
	return fmt.Sprintf("%d:%02d", seconds/60, seconds%60)
}

func span(d time.Duration) string {
	if d%time.Minute == 0 && d > time.Minute {
		return fmt.Sprintf("%d minutes", d/time.Minute)
	}
	return d.String()
}

// sentence gives an error's text a capital and a full stop.
func sentence(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + strings.TrimSuffix(text[size:], ".") + "."
}
