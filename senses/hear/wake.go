package hear

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// A longer wake phrase would not fit wakeSpan.
const mostWakeLetters = 24

// CheckWakePhrase says why a phrase cannot serve. The empty one, which means none, can.
func CheckWakePhrase(text string) error {
	switch letters := utf8.RuneCountInString(spell(split(text), "")); {
	case text != "" && letters < 2:
		return errors.New(`wants a word or a few that can be said, such as "hey computer", or "" for none`)
	case letters > mostWakeLetters:
		return fmt.Errorf("is too long to say in two seconds; use at most %d letters", mostWakeLetters)
	}
	return nil
}

// promptFor writes a wake phrase as a sentence. That is how the recogniser would write
// it, and it copies the prompt's punctuation, by which the end of a turn is told.
func promptFor(text string) string {
	if text = strings.Trim(text, " "+clauseMarks); text == "" {
		return ""
	}
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:] + "."
}

// A phrase is the wake phrase. With no words there is none.
type phrase []word

// cut returns what follows the phrase at the start of text. It must come first, or after
// "hey" and its like, so that speaking of the computer is not speaking to it.
func (p phrase) cut(text string) (rest string, found bool) {
	for words := split(text); len(p) > 0 && len(words) > 0; words = words[1:] {
		if n := p.match(words); n > 0 {
			// Some say it twice, and so at times does the recogniser.
			rest, _ = p.cut(strings.TrimLeftFunc(text[words[n-1].end:], func(r rune) bool {
				return unicode.IsSpace(r) || unicode.In(r, unicode.Terminal_Punctuation, unicode.Dash) || r == '…'
			}))
			if len(split(rest)) == 0 {
				rest = ""
			}
			return rest, true
		}
		if !english().openers.has(words[0]) {
			break
		}
	}
	return text, false
}

// match returns how many of the first words spell the phrase, or 0. The recogniser
// may not know the name, so spaces do not count and one letter in five may differ.
func (p phrase) match(words []word) (count int) {
	want := spell(p, "")
	least := utf8.RuneCountInString(want)/5 + 1
	for n := 1; n <= min(len(p)+2, len(words)); n++ {
		got := spell(words[:n], "")
		// "Computers are" and "Jarvis's" speak of it.
		if distance := levenshtein.ComputeDistance(got, want); distance < least && got != want+"s" {
			count, least = n, distance
		}
	}
	return count
}

// latin reports whether English could spell the phrase.
func (p phrase) latin() bool {
	first, _ := utf8.DecodeRuneInString(spell(p, ""))
	return unicode.Is(unicode.Latin, first)
}

// begunBy reports whether text is the phrase's first words, so that the rest may follow a pause.
func (p phrase) begunBy(text string) bool {
	words := split(text)
	return len(words) > 0 && len(words) < len(p) && p[:len(words)].match(words) == len(words)
}
