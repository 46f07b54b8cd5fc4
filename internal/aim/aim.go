// Package aim finds the element that a phrase names, such as "the second Delete button" or "the field next to Email".
// It goes by spelling first and by meaning second, and says whether it is sure: what is not sure is never clicked.
package aim

import (
	"context"
	"image"
)

// An Embedder returns a vector of length 1 for each text. It is asked only when spelling leaves doubt, and may be nil.
type Embedder func(ctx context.Context, texts []string) ([][]float32, error)

// A Verdict is what a search came to.
type Verdict int

// The verdicts.
const (
	// Absent means that nothing fits well enough. Matches then holds the nearest.
	Absent Verdict = iota
	// Sure means that the first match is the one.
	Sure
	// Several means that the first Equals matches fit equally. They are in reading order.
	Several
	// Blocked means that the first match is the one, and has an Obstacle.
	Blocked
)

// A Finding is a Verdict with its matches, best first.
type Finding struct {
	Verdict Verdict
	Matches []Match
	Equals  int
	// Why says what is amiss with an Absent one, if more can be said: "there are only 2".
	Why string
}

// A Match is an element that may be meant.
type Match struct {
	// Index is its place among the elements that were searched.
	Index int
	// Box is what to click: the element's, or that of the words of it that were named.
	Box   image.Rectangle
	Score float64
	// Exact is set when every word of the phrase is accounted for by spelling alone.
	Exact bool
}

// Find searches the elements. If the Embedder fails, it goes by spelling alone.
func Find(ctx context.Context, phrase string, elements []Element, embed Embedder) Finding {
	s := newSearch(newScene(elements), phrase)
	found := s.judge()
	if found.Verdict != Absent {
		return found
	}
	// When the name is there and its place or number is wrong, no other name is meant.
	if embed != nil && !s.settled && s.learnMeanings(ctx, embed) {
		if again := s.judge(); again.Verdict != Absent {
			return again
		}
	}
	found.Matches = s.nearest()
	return found
}
