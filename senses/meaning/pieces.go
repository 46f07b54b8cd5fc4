// Package meaning turns short texts into vectors with all-MiniLM-L6-v2, so that a dot product says how near two are.
package meaning

import (
	"errors"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

const (
	// mostPieces is the length that the model was trained on.
	mostPieces  = 128
	longestWord = 100
	// continuation marks a piece that does not begin a word.
	continuation = "##"
)

// A vocabulary cuts text into the pieces of uncased BERT.
type vocabulary struct {
	ids                 map[string]int64
	unknown, start, end int64
}

func parseVocabulary(text string) (vocabulary, error) {
	v := vocabulary{ids: map[string]int64{}}
	for id, piece := range strings.Split(text, "\n") {
		v.ids[strings.TrimSuffix(piece, "\r")] = int64(id)
	}
	if v.unknown, v.start, v.end = v.ids["[UNK]"], v.ids["[CLS]"], v.ids["[SEP]"]; v.unknown == 0 || v.start == 0 || v.end == 0 {
		return v, errors.New("it is not the vocabulary of a BERT model")
	}
	return v, nil
}

func (v vocabulary) encode(text string) []int64 {
	ids := []int64{v.start}
	for word := range strings.FieldsSeq(normalise(text)) {
		if ids = append(ids, v.pieces([]rune(word))...); len(ids) >= mostPieces {
			ids = ids[:mostPieces-1]
			break
		}
	}
	return append(ids, v.end)
}

// normalise drops case and accents, and makes a word of each punctuation mark and each Chinese character.
func normalise(text string) string {
	var out strings.Builder
	for _, r := range norm.NFD.String(strings.ToLower(text)) {
		switch {
		case unicode.IsSpace(r):
			out.WriteByte(' ')
		case r == unicode.ReplacementChar || unicode.In(r, unicode.Mn, unicode.Cc, unicode.Cf):
		case unicode.In(r, unicode.P, unicode.Han) || r <= unicode.MaxASCII && unicode.IsSymbol(r):
			out.WriteString(" " + string(r) + " ")
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

// pieces takes the longest that fits, again and again.
func (v vocabulary) pieces(word []rune) (ids []int64) {
	if len(word) > longestWord {
		return []int64{v.unknown}
	}
	for prefix := ""; len(word) > 0; prefix = continuation {
		n := len(word)
		for ; n > 0; n-- {
			if id, known := v.ids[prefix+string(word[:n])]; known {
				ids = append(ids, id)
				break
			}
		}
		if n == 0 {
			return []int64{v.unknown}
		}
		word = word[n:]
	}
	return ids
}
