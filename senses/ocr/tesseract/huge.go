package tesseract

import (
	"context"
	"image"
	"slices"
	"unicode/utf8"

	"github.com/oa/oa/internal/picture"
	"github.com/oa/oa/senses/ocr"
)

const (
	// hugeText is the height in pixels from which a line may have lost its taller letters, which ocr.Find takes for frames.
	hugeText = 80
	// shrinkStep is small enough for every size to be found at one of the steps.
	shrinkStep = 4
)

// isOrdinary is true of a line of a screen or a page. A letter or two may be a piece of a huge one.
func isOrdinary(line ocr.Line) bool {
	return line.Box.Dy() < hugeText && utf8.RuneCountInString(line.Text) > 2
}

// readHuge looks for the letters of a sign in ever smaller copies of a picture, and returns the best reading.
func (e Engine) readHuge(ctx context.Context, img *image.RGBA, best []ocr.Line) ([]ocr.Line, error) {
	size, small := img.Rect.Size(), img
	for shrink := shrinkStep; min(size.X, size.Y) >= hugeText*shrink/shrinkStep; shrink *= shrinkStep {
		small = picture.Resize(small, size.X/shrink, size.Y/shrink)
		gray := picture.Gray(small)
		boxes := slices.DeleteFunc(ocr.Find(gray), func(b image.Rectangle) bool { return b.Dy() < hugeText/shrinkStep })
		lines, err := e.readBoxes(ctx, gray, boxes)
		if err != nil {
			return nil, err
		}
		if worth(lines) > worth(best) {
			best = enlarged(lines, gray.Rect.Size(), size)
		}
	}
	return best, nil
}

// worth is the number of letters that are likely to be right.
func worth(lines []ocr.Line) (letters float64) {
	for _, line := range lines {
		letters += line.Confidence * float64(utf8.RuneCountInString(line.Text))
	}
	return letters
}

func enlarged(lines []ocr.Line, from, to image.Point) []ocr.Line {
	box := func(b image.Rectangle) image.Rectangle {
		return image.Rect(b.Min.X*to.X/from.X, b.Min.Y*to.Y/from.Y, b.Max.X*to.X/from.X, b.Max.Y*to.Y/from.Y)
	}
	for i, line := range lines {
		lines[i].Box = box(line.Box)
		for j, w := range line.Words {
			line.Words[j].Box = box(w.Box)
		}
	}
	return lines
}
