package layout

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

func firstRune(s string) rune { r, _ := utf8.DecodeRuneInString(s); return r }
func lastRune(s string) rune  { r, _ := utf8.DecodeLastRuneInString(s); return r }

func isCapital(s string) bool { return utf8.RuneCountInString(s) == 1 && unicode.IsUpper(firstRune(s)) }

// startsLower is also true of scripts without capitals.
func startsLower(s string) bool {
	r := firstRune(s)
	return unicode.IsLetter(r) && !unicode.IsUpper(r)
}

// isNumeric is true of an amount, a date or a code.
func isNumeric(s string) bool {
	digits, letters := 0, 0
	for _, r := range s {
		if unicode.IsDigit(r) {
			digits++
		} else if unicode.IsLetter(r) {
			letters++
		}
	}
	return digits > letters
}

// isMarker is true of what begins a list's item.
func isMarker(s string) bool {
	if n := utf8.RuneCountInString(s); n == 1 {
		return strings.ContainsAny(s, "•◦▪▫■●○‣∙·-–*➢►")
	}
	label, ended := strings.CutSuffix(strings.TrimPrefix(s, "("), ")")
	if !ended {
		label, ended = strings.CutSuffix(s, ".")
	}
	return ended && label != "" && (len(label) == 1 || len(label) <= 2 && strings.Trim(label, "0123456789") == "" || strings.Trim(label, "ivx") == "")
}

func endsSentence(s string) bool {
	return strings.ContainsRune(".!?:。！？：", lastRune(strings.TrimRight(s, `"'”’)`)))
}

// isUnspaced is true of the scripts that put no space between words.
func isUnspaced(r rune) bool {
	return r >= 0x2E80 && (unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana) || r >= 0x3000 && r <= 0x303F || r >= 0xFF00 && r <= 0xFF60)
}

// direction is 1 for a word that is written from the left, -1 from the right, and 0 for one without letters.
func direction(s string) int {
	for _, r := range s {
		if r >= 0x590 && unicode.IsLetter(r) && unicode.In(r, unicode.Hebrew, unicode.Arabic, unicode.Syriac, unicode.Thaana) {
			return -1
		} else if unicode.IsLetter(r) {
			return 1
		}
	}
	return 0
}

// Logical turns a word whose letters are given from left to right into the order in which it is read.
func Logical(visual string) string {
	if direction(visual) >= 0 {
		return visual
	}
	letters := []rune(visual)
	slices.Reverse(letters)
	turnNumbers(letters)
	return string(letters)
}

func turnNumbers(all []rune) {
	for start := 0; start < len(all); start++ {
		end := start
		for end < len(all) && unicode.IsDigit(all[end]) {
			end++
		}
		slices.Reverse(all[start:end])
		start = end
	}
}

func bare(word string) string {
	return strings.ToLower(strings.TrimFunc(word, func(r rune) bool { return !unicode.IsLetter(r) }))
}
