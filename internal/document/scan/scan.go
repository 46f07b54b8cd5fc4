// Package scan reads the picture of a whole page. It straightens the page, finds which way is up, and gives the words
// with their places; package layout puts them in order.
package scan

import (
	"context"
	"image"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/oa/oa/internal/document/layout"
)

// A Word is one as an engine has read it.
type Word struct {
	layout.Word
	// Confidence runs from 0 to 1.
	Confidence float64
}

// An Engine reads level text.
type Engine func(ctx context.Context, page *image.Gray) ([]Word, error)

// A Reading is the text of a page.
type Reading struct {
	Words []layout.Word
	// Confidence is the mean over its letters, from 0 to 1.
	Confidence float64
}

const (
	// sure is the confidence from which a page is taken to be the right way up.
	sure = 0.7
	// leastSkew, in radians, moves the end of a line by a fraction of its height.
	leastSkew = 0.002
)

// Read reads a page that starts at 0,0. It may change the picture.
func Read(ctx context.Context, engine Engine, page *image.Gray) (Reading, error) {
	if skew := skewOf(page); skew > leastSkew || skew < -leastSkew {
		page = rotated(page, skew)
	}
	eraseRules(page)
	words, err := engine(ctx, page)
	if err != nil {
		return Reading{}, err
	}
	if worth, letters := worthOf(words); worth < sure*letters || letters == 0 {
		if words, err = readTurned(ctx, engine, page, words); err != nil {
			return Reading{}, err
		}
	}
	words = slices.DeleteFunc(words, isSpeck)
	reading := Reading{}
	if worth, letters := worthOf(words); letters > 0 {
		reading.Confidence = worth / letters
	}
	for _, w := range words {
		reading.Words = append(reading.Words, w.Word)
	}
	return reading, nil
}

// readTurned tries a piece of the page each way up, and reads the whole again if another way is better than the first.
func readTurned(ctx context.Context, engine Engine, page *image.Gray, first []Word) ([]Word, error) {
	piece, best, bestWorth := sample(page), 0, 0.0
	for turns := 1; turns < 4; turns++ {
		piece = turned(piece)
		words, err := engine(ctx, piece)
		if err != nil {
			return nil, err
		}
		worth, letters := worthOf(words)
		if worth > bestWorth && worth > 0.5*letters {
			best, bestWorth = turns, worth
		}
		if letters > 30 && worth > 0.85*letters {
			break
		}
	}
	if best == 0 {
		return first, nil
	}
	for range best {
		page = turned(page)
	}
	words, err := engine(ctx, page)
	if sureLetters(words) < sureLetters(first) {
		return first, err
	}
	return words, err
}

// worthOf counts the letters and how many are likely to be right. A word that stands on end is worth nothing, however well it was read.
func worthOf(words []Word) (worth, letters float64) {
	for _, w := range words {
		n := float64(utf8.RuneCountInString(w.Text))
		if letters += n; w.Turns == 0 {
			worth += n * w.Confidence
		}
	}
	return worth, letters
}

func sureLetters(words []Word) float64 {
	worth, _ := worthOf(slices.DeleteFunc(slices.Clone(words), func(w Word) bool { return w.Confidence < sure }))
	return worth
}

// isSpeck is true of what engines make of dirt and drawings.
func isSpeck(w Word) bool {
	letters := 0
	for _, r := range w.Text {
		if unicode.IsDigit(r) {
			return false
		} else if unicode.IsLetter(r) {
			letters++
		}
	}
	return letters == 0 && w.Confidence < 0.5 || letters <= 2 && w.Confidence < 0.2
}
