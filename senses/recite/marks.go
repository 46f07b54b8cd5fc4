package recite

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/oa/oa/senses/spoken"
)

const (
	// A number or a path becomes at most so many spoken words before the source and the speech agree again.
	longestExpansion = 12
	// After so many words in a row that were not said, the clause is a summary of its source.
	mostUnsaid = 4
)

// A mark says that the text up to offset has been heard at a position in the output.
type mark struct{ position, offset int }

// marksOf ends with the clause's end. A voice tells no times, so a word takes its share of the sound by its length.
func marksOf(clause spoken.Clause, source string, from, samples int) (marks []mark) {
	var said []string
	var ends []int
	total := 0
	for word := range strings.FieldsSeq(clause.Text) {
		total += utf8.RuneCountInString(word) + 1
		said, ends = append(said, bare(word)), append(ends, total)
	}
	offset, next, unsaid := 0, 0, 0
	for word := range strings.FieldsSeq(source) {
		offset += strings.Index(source[offset:], word) + len(word)
		if strings.HasPrefix(word, "```") || unsaid == mostUnsaid {
			break
		}
		if bare(word) == "" {
			continue
		}
		i := slices.Index(said[next:min(len(said), next+1+unsaid*longestExpansion)], bare(word))
		if i < 0 {
			unsaid++
		} else if next, unsaid = next+i+1, 0; next < len(said) {
			marks = append(marks, mark{from + int(int64(samples)*int64(ends[next-1])/int64(total)), clause.Start + offset})
		}
	}
	return append(marks, mark{from + samples, clause.End})
}

func bare(word string) string {
	return strings.ToLower(strings.TrimFunc(word, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }))
}
