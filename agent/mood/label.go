package mood

import (
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// A label is a mood's word and emoji.
type label struct{ word, emoji string }

var (
	calm     = label{"calm", "😌"}
	stressed = label{"stressed", "😰"}
)

// label looks a mood up in the table.
func (p point) label() label {
	switch v, a := p.valence, p.arousal; {
	case v <= -0.55 && a >= 0.55:
		return stressed
	case v <= -0.3 && a >= 0.4:
		return label{"frustrated", "😣"}
	case v <= -0.3:
		return label{"glum", "😞"}
	case v <= -0.08:
		return label{"uneasy", "😕"}
	case v >= 0.5 && a >= 0.4:
		return label{"elated", "🤩"}
	case v >= 0.5:
		return label{"pleased", "😊"}
	case a >= 0.4:
		return label{"alert", "🧐"}
	case v >= 0.08:
		return label{"content", "🙂"}
	}
	return calm
}

const (
	shortestWord, longestWord = 3, 12
	// The emoji that every terminal draws two cells wide lie in this range, without the skin tones.
	firstEmoji, lastEmoji = 0x1F300, 0x1FAFF
)

// parseLabel accepts one short word and one emoji, in either order, and nothing else.
func parseLabel(answer string) (label, bool) {
	var found label
	var word strings.Builder
	for _, r := range answer {
		switch {
		case r == '\uFE0F':
		case r >= firstEmoji && r <= lastEmoji && unicode.Is(unicode.So, r) && width.LookupRune(r).Kind() == width.EastAsianWide && found.emoji == "":
			found.emoji = string(r)
		default:
			word.WriteRune(r)
		}
	}
	found.word = strings.ToLower(strings.Trim(word.String(), " \r\n\".,!*"))
	plain := !strings.ContainsFunc(found.word, func(r rune) bool { return r < 'a' || r > 'z' })
	return found, plain && found.emoji != "" && len(found.word) >= shortestWord && len(found.word) <= longestWord
}
