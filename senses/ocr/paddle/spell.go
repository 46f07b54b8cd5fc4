package paddle

import (
	"image"
	"strings"
	"unicode"

	"github.com/oa/oa/internal/picture"
	"github.com/oa/oa/senses/ocr"
)

// A letter is a character with the middle of the columns in which it was seen.
type letter struct {
	text       string
	x          float64
	confidence float64
}

// spell decodes the model's columns, each of which is step pixels wide. Class 0 is nothing, and the last is a space.
func spell(probabilities []float32, classes int, characters []string, step float64) (letters []letter) {
	previous := 0
	for column := 0; (column+1)*classes <= len(probabilities); column++ {
		class, p := likeliest(probabilities[column*classes:][:classes])
		switch {
		case class == 0:
		case class == previous:
			last := &letters[len(letters)-1]
			last.x, last.confidence = last.x+step/2, max(last.confidence, p)
		case class > len(characters):
			letters = append(letters, letter{" ", (float64(column) + .5) * step, p})
		default:
			letters = append(letters, letter{characters[class-1], (float64(column) + .5) * step, p})
		}
		previous = class
	}
	return letters
}

func likeliest(probabilities []float32) (class int, p float64) {
	var best float32
	for i, v := range probabilities {
		if v > best {
			// No other can be likelier than that, and most columns are settled by the first few of many thousands.
			if class, best = i, v; v > .5 {
				break
			}
		}
	}
	return class, float64(best)
}

// wordsOf parts letters at spaces and at wide gaps, and fits each word's box to its ink, since the columns are coarse.
func wordsOf(letters []letter, strip *image.RGBA) (words []ocr.Word) {
	gray, height := picture.Gray(strip), strip.Rect.Dy()
	ink := ocr.InkOf(gray, gray.Rect.Inset(1))
	// A frame or a neighbouring line may reach into the strip's top and bottom.
	gap := func(from, to float64) (int, int) {
		return ink.Gap(image.Rect(round(from), height/4, round(to), height-height/4))
	}
	var word []letter
	left := 0
	finish := func(right int) {
		w := ocr.Word{}
		for _, l := range word {
			w.Text, w.Confidence = w.Text+l.text, w.Confidence+l.confidence/float64(len(word))
		}
		// What lies farther from its letters is an icon that was not read.
		reach := 0.6 * float64(height)
		w.Box = ink.Tighten(image.Rect(max(left, round(word[0].x-reach)), 0, min(right, round(word[len(word)-1].x+reach)), height))
		words, word = append(words, w), nil
	}
	spaced := false
	for _, l := range letters {
		if strings.TrimFunc(l.text, unicode.IsSpace) == "" {
			spaced = true
			continue
		}
		if len(word) > 0 {
			before := word[len(word)-1]
			from, to := gap(before.x, l.x)
			if from == to {
				from, to = round((before.x+l.x)/2), round((before.x+l.x)/2)
			}
			if spaced || 10*(to-from) >= 6*height {
				finish((from + to) / 2)
				left = (from + to) / 2
			}
		}
		word, spaced = append(word, l), false
	}
	if len(word) > 0 {
		finish(strip.Rect.Dx())
	}
	return words
}
