package main

import (
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

var (
	wordPattern = regexp.MustCompile(`[\pL\pM]+(?:'[\pL\pM]+)*|\pN+`)
	// groupedDigits has a separator of thousands, in any of the languages' styles.
	groupedDigits = regexp.MustCompile(`(\d)[,. ](\d{3})\b`)
	// englishForms are written either way for the same sound, or nearly.
	englishForms = map[string]string{"mr": "mister", "mrs": "missus", "dr": "doctor", "st": "saint", "ok": "okay", "cannot": "can not", "can't": "can not", "won't": "will not"}
	contractions = strings.NewReplacer("n't", " not", "'re", " are", "'ll", " will", "'ve", " have", "'m", " am", "'d", " would", "'s", " is")
)

// spokenWords takes away what cannot be heard: case, punctuation and the way that a number is written.
func spokenWords(text, language string) (words []string) {
	text = strings.ReplaceAll(strings.ToLower(norm.NFKC.String(text)), "’", "'")
	for _, word := range wordPattern.FindAllString(groupedDigits.ReplaceAllString(text, "$1$2"), -1) {
		if language == "en" {
			if number, err := strconv.Atoi(word); err == nil {
				word = englishNumber(number)
			} else if form, ok := englishForms[word]; ok {
				word = form
			}
			word = contractions.Replace(word)
		}
		words = append(words, strings.Fields(strings.ReplaceAll(word, "'", " "))...)
	}
	return words
}

func englishNumber(n int) string {
	rest := func(n int) string {
		if n == 0 {
			return ""
		}
		return " " + englishNumber(n)
	}
	switch {
	case n < 20:
		return strings.Fields("zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen")[n]
	case n < 100:
		return strings.Fields("twenty thirty forty fifty sixty seventy eighty ninety")[n/10-2] + rest(n%10)
	case n < 1000:
		return englishNumber(n/100) + " hundred" + rest(n%100)
	default:
		return englishNumber(n/1000) + " thousand" + rest(n%1000)
	}
}

// wordErrors sums the words that were changed, added or dropped, and those that were said.
type wordErrors struct{ wrong, said int }

func (e *wordErrors) add(said, heard, language string) {
	want, got := spokenWords(said, language), spokenWords(heard, language)
	row := make([]int, len(got)+1)
	for j := range row {
		row[j] = j
	}
	for i := range want {
		diagonal := row[0]
		row[0]++
		for j := range got {
			if want[i] != got[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	e.wrong, e.said = e.wrong+row[len(got)], e.said+len(want)
}

func (e wordErrors) percent() float64 { return 100 * float64(e.wrong) / float64(e.said) }
