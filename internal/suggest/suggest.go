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
