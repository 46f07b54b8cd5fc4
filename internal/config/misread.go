package config

import (
	"bytes"
	"encoding/json"
	"regexp"
	"sync"
	"unicode/utf8"

	"github.com/oa/oa/internal/charset"
)

// windowsPath matches the start of a path and then an escape. After \n it wants a name, since ".\n" and "Q:\nA:" are usual in prompts.
var windowsPath = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|[^\\])"(?:[A-Za-z]:|\.\.?|~|%\w+%|\\\\\w[\w.-]+)(?:\\\\[^\\"]+)*\\(?:[bf]|[nrt][a-z0-9_])`)
})

// hasWindowsPath is true of a value with text such as "C:\temp\new", which is valid JSON and means something else.
func hasWindowsPath(raw json.RawMessage) bool {
	return bytes.IndexByte(raw, '\\') >= 0 && windowsPath().Match(raw)
}

// foreignLine returns the first line of a file's text that was not decoded as it was meant, or 0. That is one with bytes
// of a second encoding, or with more accented letters in a row than a Western word has, as Cyrillic read as Windows-1252 gives.
func foreignLine(saved, text []byte) int {
	if utf8.Valid(saved) {
		return 0
	}
	encoding, _, _ := charset.Detect(saved)
	accents, number := regexp.MustCompile(`[À-ÿ]{4}`), 0
	for line := range bytes.Lines(text) {
		if number++; !utf8.Valid(line) || encoding == charset.Windows1252 && accents.Match(line) {
			return number
		}
	}
	return 0
}
