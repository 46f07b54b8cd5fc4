package scan

import (
	"image"
	"slices"
	"strings"
	"unicode"
)

// withoutSpecks drops what engines make of dirt and drawings.
func withoutSpecks(page *image.Gray, words []Word) []Word {
	_, ink := shades(page)
	return slices.DeleteFunc(words, func(w Word) bool {
		letters := 0
		for _, r := range w.Text {
			if unicode.IsLetter(r) || unicode.IsDigit(r) {
				letters++
			}
		}
		switch digits := strings.ContainsFunc(w.Text, unicode.IsDigit); {
		case w.Text == "|", letters == 0 && w.Confidence < 0.5, letters <= 2 && !digits && w.Confidence < 0.2:
			return true
		case w.Confidence > 0.9 && letters > 1, w.Confidence > 0.7 && letters > 3, w.Turns != 0:
			return false
		}
		return isAmidInk(page, ink, w)
	})
}

// isAmidInk is true if there is no space on either side of a word, as in hatching.
func isAmidInk(page *image.Gray, ink uint8, w Word) bool {
	reach := int((w.Bottom-w.Top)/7) + 1
	for _, left := range []int{int(w.Left) - reach - 1, int(w.Right) + 1} {
		side, inked := image.Rect(left, int(w.Top), left+reach, int(w.Bottom)).Intersect(page.Rect), 0
		for y := side.Min.Y; y < side.Max.Y; y++ {
			for x := side.Min.X; x < side.Max.X; x++ {
				if page.Pix[y*page.Stride+x] < ink {
					inked++
				}
			}
		}
		if 20*inked <= side.Dx()*side.Dy() {
			return false
		}
	}
	return true
}
