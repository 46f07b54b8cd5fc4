// Package suggest finds the name that a misspelt one was meant to be.
package suggest

import (
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the candidate closest to name, ignoring case, and its edit
// distance. With no candidates it returns "" and -1.
func Nearest(name string, candidates []string) (nearest string, distance int) {
	distance = -1
	for _, candidate := range candidates {
		d := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(candidate))
		if distance < 0 || d < distance {
			nearest, distance = candidate, d
		}
	}
	return nearest, distance
}

// Slip returns the first candidate from which name differs by one letter, or by two that are swapped, else "".
// It is for a word that may also be meant as it stands, where Hint would be too eager.
func Slip(name string, candidates []string) string {
	name = strings.ToLower(name)
	for _, candidate := range candidates {
		if levenshtein.ComputeDistance(name, candidate) == 1 || isSwap([]rune(name), candidate) {
			return candidate
		}
	}
	return ""
}

func isSwap(letters []rune, word string) bool {
	for i := 1; i < len(letters); i++ {
		if letters[i-1] != letters[i] && string(letters[:i-1])+string(letters[i])+string(letters[i-1])+string(letters[i+1:]) == word {
			return true
		}
	}
	return false
}

// Hint returns `; did you mean "x"?` when a candidate is near enough to be a slip, else "".
func Hint(name string, candidates []string) string {
	nearest, distance := Nearest(name, candidates)
	length := utf8.RuneCountInString(name)
	// Any two short names are within two edits, also when they share nothing.
	if distance < 0 || distance > max(2, length/2) || distance >= max(length, utf8.RuneCountInString(nearest)) {
		return ""
	}
	return `; did you mean "` + nearest + `"?`
}
