package intent

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/oa/oa/internal/suggest"
)

// attachment stands in the input line for something that was pasted or attached.
const attachment = "\uFFFC"

// Swap replaces the last occurrence of old in line, and returns the text that it replaced.
// Case and punctuation do not count, nor how a name is split: "get user" finds getUser. With no such
// occurrence it takes the nearest close spelling, since a word may be misheard differently the second time.
func Swap(line, old, with string) (changed, found string, ok bool) {
	said := split(old)
	if len(said) == 0 {
		return line, "", false
	}
	wants := []string{key(said), key(withoutJoints(said))}
	words := split(line)
	best, start, end := slack(wants[0])+1, 0, 0
	for last := range slices.Backward(words) {
		for first := last; first >= 0; first-- {
			from, to := words[first].start, words[last].end
			have := key(words[first : last+1])
			if len(have) > 2*len(wants[0])+len("seventy") || strings.Contains(line[from:to], attachment) {
				break
			}
			if _, d := suggest.Nearest(have, wants); d < best {
				best, start, end = d, from, to
			}
		}
	}
	if end == 0 {
		return line, "", false
	}
	found = line[start:end]
	// The dot of ".env" is not put in twice.
	if lead := with[:len(with)-len(strings.TrimLeftFunc(with, unicode.IsPunct))]; strings.HasSuffix(line[:start], lead) {
		with = with[len(lead):]
	}
	return line[:start] + with + line[end:], found, true
}

// slack is the most letters by which a word may be misheard. A short one is near too many others.
func slack(name string) int {
	n := utf8.RuneCountInString(name)
	if n < 4 {
		return 0
	}
	return min(n/3, 4)
}

// withoutJoints drops the signs that were said aloud, as in "main dot go".
func withoutJoints(words []word) []word {
	kept := slices.DeleteFunc(slices.Clone(words), func(w word) bool { return jointOf(w.plain) != "" })
	if len(kept) == 0 {
		return words
	}
	return kept
}
