package tui

import (
	"regexp"
	"slices"
	"strings"
)

// urlPassword runs to the last @ before the path, as it does for a URL's parser.
var urlPassword = keyPlace{"://", regexp.MustCompile(`://[^\s/@:]*:([^\s/]+)@`)}

// keyPlaces find a key by where it stands: after its option, as the password of a URL, or after /endpoint's URL with the option forgotten.
// A $VARIABLE only names one.
var keyPlaces = []keyPlace{
	{"--a", regexp.MustCompile(`--(?:auth|api-key)(?:=|\s+)["']?([^\s"'$]\S*)`)},
	urlPassword,
	{"--key", regexp.MustCompile(`(?i)^\s*/telegram\b.*?--key(?:=|\s+)["']?([^\s"'$]\S*)`)},
	// A bot's token is known by its shape, whatever stands before it.
	{":", regexp.MustCompile(`(\d{5,16}:[\w-]{30,})`)},
	{"/telegram", regexp.MustCompile(`^\s*/telegram\b.*?(\d{5,16}:\S+)`)},
	{"/endpoint", regexp.MustCompile(`^\s*/endpoint\s+\S*[.:]\S*\s+([^\s$-]\S*)`)},
}

type keyPlace struct {
	clue  string
	place *regexp.Regexp
}

func keysIn(text string, places ...keyPlace) (spans [][2]int) {
	for _, key := range places {
		// This runs at each key, and a plain search is far quicker.
		if strings.Contains(text, key.clue) {
			for _, match := range key.place.FindAllStringSubmatchIndex(text, -1) {
				spans = append(spans, [2]int{match[2], match[3]})
			}
		}
	}
	return spans
}

// secretsIn returns the spans of bytes that must be neither shown nor kept.
func (m *model) secretsIn(text string) [][2]int {
	return append(keysIn(text, keyPlaces...), m.knownIn(text)...)
}

// learnKeys remembers the keys in a command, since the answer or a later message may repeat them.
func (m *model) learnKeys(command string) {
	for _, span := range keysIn(command, keyPlaces...) {
		m.Secrets = append(m.Secrets, strings.TrimRight(command[span[0]:span[1]], `"'`))
	}
}

func (m *model) knownIn(text string) (spans [][2]int) {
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

// masked is for what the user typed.
func (m *model) masked(text string) string { return mask(text, m.secretsIn(text)) }

// maskedAnswer is for the daemon's words, in which what follows --auth is advice.
func (m *model) maskedAnswer(text string) string {
	return mask(text, append(keysIn(text, urlPassword), m.knownIn(text)...))
}

func mask(text string, spans [][2]int) string {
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
