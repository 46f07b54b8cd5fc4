package hear

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A word is in lower case, without accents or apostrophes. Its offsets are in the text that it came from.
type word struct {
	plain      string
	start, end int
}

// unspaced reports whether r is of a script that puts no spaces between words.
func unspaced(r rune) bool {
	return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

// split takes each character of an unspaced script as a word.
func split(text string) (words []word) {
	open := false
	for i, r := range text {
		switch {
		case open && (r == '\'' || r == '’'):
		case !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark):
			open = false
		default:
			if !open || unspaced(r) {
				words = append(words, word{start: i})
			}
			last := &words[len(words)-1]
			last.end, open = i+utf8.RuneLen(r), !unspaced(r)
			if !unicode.Is(unicode.Mn, r) {
				bare, _ := utf8.DecodeRuneInString(norm.NFD.String(string(r)))
				if bare >= unicode.MaxLatin1 {
					bare = r
				}
				last.plain += string(unicode.ToLower(bare))
			}
		}
	}
	return words
}

func spell(words []word, between string) string {
	plain := make([]string, len(words))
	for i, w := range words {
		plain[i] = w.plain
	}
	return strings.Join(plain, between)
}

// A list holds words and phrases in their plain form.
type list []string

func (l list) has(words ...word) bool { return slices.Contains(l, spell(words, " ")) }

// skip returns the words after any of the list at their start.
func (l list) skip(words []word) []word {
	for len(words) > 0 && l.has(words[0]) {
		words = words[1:]
	}
	return words
}

// join puts two stretches of speech together. Lower case shows that a full stop between them was premature.
func join(before, after string) string {
	switch first, _ := utf8.DecodeRuneInString(after); {
	case unspaced(first):
		return before + after
	case unicode.IsLower(first):
		before = strings.TrimRight(before, ".…")
	}
	return strings.TrimSpace(before + " " + after)
}

// Plain returns the words of a text in lower case, without accents or punctuation.
func Plain(text string) []string { return strings.Fields(spell(split(text), " ")) }
