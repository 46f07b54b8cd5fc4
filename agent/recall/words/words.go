// Package words turns text in any script into the tokens that searches compare.
//
// Case, accents and English inflections are dropped. A script that is written
// without spaces becomes overlapping pairs of characters. The stored index holds
// these tokens, so a change to them needs a migration that empties it.
package words

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A Stream is a text's tokens, each with a space on both sides. After the tokens in
// their order come the other ways to find them: parts of identifiers, and single characters.
type Stream string

// Read returns the tokens of a text.
func Read(text string) Stream {
	main := append(make([]byte, 0, len(text)+16), ' ')
	others := []byte("| ")
	for run, kind := range runs(text) {
		main = appendTokens(main, run, kind)
		switch {
		case kind == spaced:
			others = appendParts(others, run)
		case kind == unspaced && utf8.RuneCountInString(run) > 1:
			for _, r := range run {
				others = append(utf8.AppendRune(others, r), ' ')
			}
		}
	}
	return Stream(append(main, others...))
}

// A class says how a character forms tokens.
type class int

const (
	separator class = iota
	spaced
	unspaced
	// A symbol, such as an emoji, is a token alone.
	symbol
)

func classOf(r rune) class {
	switch {
	case 'a' <= r && r <= 'z', 'A' <= r && r <= 'Z', '0' <= r && r <= '9':
		return spaced
	// The others are box drawing, variation selectors and the mark of a broken character.
	case r < utf8.RuneSelf, 0x2500 <= r && r <= 0x259F, 0xFE00 <= r && r <= 0xFE0F, r == utf8.RuneError:
		return separator
	case 0x4E00 <= r && r <= 0x9FFF, r == 'ー':
		return unspaced
	case unicode.Is(unicode.So, r):
		return symbol
	case !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark):
		return separator
	// Korean has spaces, but joins its particles to the word.
	case r >= 0x0E00 && unicode.In(r, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Han,
		unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar):
		return unspaced
	}
	return spaced
}

// runs yields the stretches of one class, without the separators.
func runs(text string) iter.Seq2[string, class] {
	return func(yield func(string, class) bool) {
		text = norm.NFKC.String(text)
		start, current := 0, separator
		for i, r := range text {
			next := classOf(r)
			if next == current && next != symbol {
				continue
			}
			if current != separator && !yield(text[start:i], current) {
				return
			}
			start, current = i, next
		}
		if current != separator {
			yield(text[start:], current)
		}
	}
}

func appendTokens(out []byte, run string, kind class) []byte {
	if kind == spaced {
		return appendWord(out, run)
	}
	for first := true; ; first = false {
		_, one := utf8.DecodeRuneInString(run)
		_, two := utf8.DecodeRuneInString(run[one:])
		if two == 0 && !first {
			return out
		}
		out = append(append(out, run[:one+two]...), ' ')
		run = run[one:]
	}
}

// maxToken keeps hashes and encoded data from swelling the index.
const maxToken = 64

func appendWord(out []byte, word string) []byte {
	start := len(out)
	for _, r := range word {
		if len(out)-start >= maxToken {
			break
		}
		out = appendFolded(out, r)
	}
	if len(out) == start {
		return out
	}
	return append(out[:start+len(stem(out[start:]))], ' ')
}

// appendParts adds the parts of a word such as parseHTTPHeader, if it has any.
func appendParts(out []byte, word string) []byte {
	lower := func(i int) bool { return i < len(word) && 'a' <= word[i] && word[i] <= 'z' }
	upper := func(i int) bool { return 'A' <= word[i] && word[i] <= 'Z' }
	start := 0
	for i := 1; i < len(word) && len(word) <= maxToken; i++ {
		// Two small letters tell the H of HTTPHeader from the L of URLs.
		if upper(i) && (lower(i-1) || lower(i+1) && lower(i+2)) {
			out, start = appendWord(out, word[start:i]), i
		}
	}
	if start == 0 {
		return out
	}
	return appendWord(out, word[start:])
}

// Unicode does not take these letters apart.
var spelled = map[rune]string{'ß': "ss", 'æ': "ae", 'œ': "oe", 'ø': "o", 'đ': "d", 'ł': "l", 'ı': "i", 'ς': "σ"}

func appendFolded(out []byte, r rune) []byte {
	if r = unicode.ToLower(r); r < utf8.RuneSelf {
		return append(out, byte(r))
	}
	if plain, ok := spelled[r]; ok {
		return append(out, plain...)
	}
	var buffer [utf8.UTFMax]byte
	letter := utf8.AppendRune(buffer[:0], r)
	if parts := norm.NFD.Properties(letter).Decomposition(); parts != nil {
		letter = parts
	}
	for _, part := range string(letter) {
		// Accents, Hebrew points and Arabic vowel signs are optional in writing. The marks of later scripts spell the word.
		if part >= 0x0900 || !unicode.Is(unicode.Mn, part) {
			out = utf8.AppendRune(out, part)
		}
	}
	return out
}

func fields(tokens []byte) []string { return strings.Fields(string(tokens)) }
