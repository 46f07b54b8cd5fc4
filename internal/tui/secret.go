package tui

import (
	"regexp"
	"slices"
	"strings"
)

// keyPlaces find a key by where it stands: after its option, as the password of a URL, or after /endpoint's URL with the option forgotten.
// A $VARIABLE only names one.
var keyPlaces = []struct {
	clue  string
	place *regexp.Regexp
}{
	{"--a", regexp.MustCompile(`--(?:auth|api-key)(?:=|\s+)["']?([^\s"'$]\S*)`)},
	{"://", regexp.MustCompile(`://[^\s/@:]*:([^\s/@]+)@`)},
	{"/endpoint", regexp.MustCompile(`^\s*/endpoint\s+\S*[.:]\S*\s+([^\s$-]\S*)`)},
}

// secretsIn returns the spans of bytes that must be neither shown nor kept.
func (m *model) secretsIn(text string) (spans [][2]int) {
	for _, key := range keyPlaces {
		// This runs at each key, on drafts of any size, and a plain search is far quicker.
		if strings.Contains(text, key.clue) {
			for _, match := range key.place.FindAllStringSubmatchIndex(text, -1) {
				spans = append(spans, [2]int{match[2], match[3]})
			}
		}
	}
	const shortestSecret = 8
	for _, secret := range m.Secrets {
		for from := 0; len(secret) >= shortestSecret; {
			at := strings.Index(text[from:], secret)
			if at < 0 {
				break
			}
			spans = append(spans, [2]int{from + at, from + at + len(secret)})
			from += at + len(secret)
		}
	}
	return spans
}

func (m *model) masked(text string) string {
	spans := m.secretsIn(text)
	slices.SortFunc(spans, func(a, b [2]int) int { return a[0] - b[0] })
	var masked strings.Builder
	done := 0
	for _, span := range spans {
		if span[0] >= done {
			masked.WriteString(text[done:span[0]] + "••••••••")
		}
		done = max(done, span[1])
	}
	return masked.String() + text[done:]
}
