package intent

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A word is in lower case, without apostrophes. Its offsets are in the text that it came from.
type word struct {
	plain      string
	start, end int
}

func inWord(r rune) bool { return unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) }

func split(text string) (words []word) {
	open := false
	for i, r := range text {
		switch {
		case open && (r == '\'' || r == '’'):
			next, _ := utf8.DecodeRuneInString(text[i+utf8.RuneLen(r):])
			open = inWord(next)
		case !inWord(r):
			open = false
		default:
			if !open {
				words = append(words, word{start: i})
			}
			last := &words[len(words)-1]
			last.plain += string(unicode.ToLower(r))
			last.end, open = i+utf8.RuneLen(r), true
		}
	}
	return words
}

// join runs words together, since the recogniser splits and joins them as it likes.
func join(words []word) string {
	var joined strings.Builder
	for _, w := range words {
		joined.WriteString(w.plain)
	}
	return joined.String()
}

func squash(text string) string { return join(split(text)) }

// Phrases are in their plain form, with commas between them.
type phrases string

// longestPhrase is in words.
const longestPhrase = 5

func (p phrases) has(words ...word) bool {
	said := join(words)
	for phrase := range strings.SplitSeq(string(p), ",") {
		if sameLetters(phrase, said) {
			return true
		}
	}
	return false
}

func sameLetters(phrase, said string) bool {
	for part := range strings.FieldsSeq(phrase) {
		var found bool
		if said, found = strings.CutPrefix(said, part); !found {
			return false
		}
	}
	return said == ""
}

// prefix is the number of words in the longest of the phrases that they begin with.
func (p phrases) prefix(words []word) int {
	n := min(longestPhrase, len(words))
	for n > 0 && !p.has(words[:n]...) {
		n--
	}
	return n
}

// skip returns the words after any of the phrases at their start.
func (p phrases) skip(words []word) []word {
	for n := p.prefix(words); n > 0; n = p.prefix(words) {
		words = words[n:]
	}
	return words
}

// fill reports whether the words are one or more of the phrases, with nothing else but padding.
func (p phrases) fill(words []word, padding phrases) bool {
	found := false
	for len(words) > 0 {
		n, padded := p.prefix(words), padding.prefix(words)
		if max(n, padded) == 0 {
			return false
		}
		found, words = found || n >= padded, words[max(n, padded):]
	}
	return found
}

const (
	stops  = ".!?…。！？"
	pauses = ",;:，、"
)

// bare is text without the marks that the recogniser puts around a part of a sentence.
func bare(text string) string {
	return strings.TrimRight(strings.TrimLeft(text, pauses+" \t\n\"“"), stops+pauses+" \t\n\"”")
}

// numberOf reads one word below a hundred.
func numberOf(plain string) (int, bool) {
	n := 0
	for name := range strings.FieldsSeq(`zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
		fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety`) {
		if name == plain {
			return n, true
		}
		if n++; n > 20 {
			n += 9
		}
	}
	return 0, false
}

// number reads the number below a thousand that the words begin with, and says how many it took.
func number(words []word) (digits string, used int) {
	// room is what the next word must stay below.
	total, room := 0, 100
	for ; used < len(words); used++ {
		switch n, ok := numberOf(words[used].plain); {
		case words[used].plain == "hundred" && used == 1 && total < 10:
			total, room = total*100, 100
		case !ok || n >= room || n == 0 && used > 0:
			return strconv.Itoa(total), used
		case n >= 20:
			total, room = total+n, 10
		default:
			total, room = total+n, 0
		}
	}
	return strconv.Itoa(total), used
}

// soundsLike gives the digit for a word that the recogniser writes in place of one.
func soundsLike(plain string) string {
	switch plain {
	case "won":
		return "1"
	case "to", "too":
		return "2"
	case "for", "fore":
		return "4"
	case "ate":
		return "8"
	}
	return ""
}

// key is the form in which names are compared: run together, with numbers as digits.
func key(words []word) string {
	var joined strings.Builder
	for len(words) > 0 {
		part, used := number(words)
		if used == 0 {
			part, used = words[0].plain, 1
		}
		joined.WriteString(part)
		words = words[used:]
	}
	return joined.String()
}
