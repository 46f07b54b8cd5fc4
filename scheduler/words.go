package scheduler

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

func capital(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + text[size:]
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func clip(text string, most int) string {
	if runes := []rune(strings.TrimSpace(text)); len(runes) > most {
		return string(runes[:most-1]) + "…"
	}
	return strings.TrimSpace(text)
}

// isNumber takes "3" and "#3".
func isNumber(word string) bool {
	word = strings.TrimPrefix(word, "#")
	return word != "" && strings.Trim(word, "0123456789") == ""
}

// hasWords reports whether each of the words is in a text, in any letter case.
func hasWords(text, words string) bool {
	text = strings.ToLower(text)
	for word := range strings.FieldsSeq(strings.ToLower(words)) {
		if !strings.Contains(text, word) {
			return false
		}
	}
	return true
}
