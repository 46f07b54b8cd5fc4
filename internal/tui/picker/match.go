package picker

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// Match returns the items that hold every word of query, the closest first and else in their order.
// A word matches if its letters come in the same order, in either case.
func Match[T any](query string, items []T, text func(T) string) []T {
	type match struct{ index, distance int }
	words := strings.Fields(strings.ToLower(query))
	var matches []match
next:
	for i, item := range items {
		lower, sum := strings.ToLower(text(item)), 0
		for _, word := range words {
			d, ok := distance(word, lower)
			if !ok {
				continue next
			}
			sum += d
		}
		matches = append(matches, match{i, sum})
	}
	slices.SortFunc(matches, func(a, b match) int { return cmp.Or(a.distance-b.distance, a.index-b.index) })
	found := make([]T, len(matches))
	for i, m := range matches {
		found[i] = items[m.index]
	}
	return found
}

// distance favours the last part of a path, which is what people remember of it.
func distance(word, text string) (int, bool) {
	if !scattered(word, text) {
		return 0, false
	}
	base := path.Base(text)
	ranks := [...]bool{
		text == word, base == word, strings.HasPrefix(text, word) || strings.HasPrefix(base, word),
		startsWord(word, text), strings.Contains(base, word), strings.Contains(text, word), scattered(word, base), true,
	}
	return slices.Index(ranks[:], true), true
}

func startsWord(word, text string) bool {
	for _, gap := range " /_-.:" {
		if strings.Contains(text, string(gap)+word) {
			return true
		}
	}
	return false
}

func scattered(word, text string) bool {
	for _, r := range word {
		var found bool
		if _, text, found = strings.Cut(text, string(r)); !found {
			return false
		}
	}
	return true
}
