// Package scan reads the picture of a whole page. It straightens the page, finds which way is up, and gives the words
// with their places; package layout puts them in order.
package scan

import (
	"context"
	"image"
	"slices"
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
type Engine struct {
	Read func(ctx context.Context, page *image.Gray) ([]Word, error)
	// Again, unless nil, reads in another way, with other faults.
	Again func(ctx context.Context, page *image.Gray) ([]Word, error)
}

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
	words, err := engine.Read(ctx, page)
	if err != nil {
		return Reading{}, err
	}
	if worth, letters := worthOf(words); worth < sure*letters || letters == 0 {
		if page, words, err = readTurned(ctx, engine, page, words); err != nil {
			return Reading{}, err
		}
	}
	if engine.Again != nil && leavesDoubt(page, words) {
		second, err := engine.Again(ctx, page)
		if err != nil {
			return Reading{}, err
		}
		words = merged(slices.DeleteFunc(words, isStacked), slices.DeleteFunc(second, func(w Word) bool { return w.Turns != 0 }))
	}
	words = withoutSpecks(page, words)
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
func readTurned(ctx context.Context, engine Engine, page *image.Gray, first []Word) (*image.Gray, []Word, error) {
	piece, best, bestWorth := sample(page), 0, 0.0
	for turns := 1; turns < 4; turns++ {
		piece = turned(piece)
		words, err := engine.Read(ctx, piece)
		if err != nil {
			return nil, nil, err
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
		return page, first, nil
	}
	upright := page
	for range best {
		upright = turned(upright)
	}
	words, err := engine.Read(ctx, upright)
	if sureLetters(words) < sureLetters(first) {
		return page, first, err
	}
	return upright, words, err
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
