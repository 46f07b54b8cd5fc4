package tesseract

import (
	"image"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/oa/oa/internal/picture"
	"github.com/oa/oa/senses/ocr"
)

// In pixels of a page.
const textHeight, margin, widestPage = 32, 10, 8000

// shortestLine is in pixels of the picture. What is read in less is a speck.
const shortestLine = 5

// A strip is one line as Tesseract gets it.
type strip struct {
	page *image.Gray
	// source is the part of the picture that the page shows within its margin.
	source image.Rectangle
	ink    ocr.Ink
}

func cut(gray *image.Gray, box image.Rectangle) strip {
	s := strip{source: box.Inset(-1).Intersect(gray.Rect), ink: ocr.InkOf(gray, box)}
	clean := image.NewRGBA(image.Rectangle{Max: s.source.Size()})
	for y := range clean.Rect.Dy() {
		for x := range clean.Rect.Dx() {
			clean.Pix[y*clean.Stride+4*x] = 255 - s.ink.At(s.source.Min.X+x, s.source.Min.Y+y)
		}
	}
	scale := textHeight / float64(box.Dy())
	scaled := picture.Resize(clean, min(int(scale*float64(s.source.Dx())), widestPage), int(scale*float64(s.source.Dy())))
	s.page = image.NewGray(image.Rectangle{Max: scaled.Rect.Inset(-margin).Size()})
	for i := range s.page.Pix {
		s.page.Pix[i] = 255
	}
	for y := range scaled.Rect.Dy() {
		for x := range scaled.Rect.Dx() {
			s.page.Pix[s.page.PixOffset(margin+x, margin+y)] = scaled.Pix[y*scaled.Stride+4*x]
		}
	}
	return s
}

// wordsByPage reads Tesseract's table.
func wordsByPage(table string, pages int) [][]ocr.Word {
	const level, page, left, top, width, height, confidence, text = 0, 1, 6, 7, 8, 9, 10, 11
	words := make([][]ocr.Word, pages)
	for row := range strings.Lines(table) {
		cells := strings.Split(row, "\t")
		if len(cells) <= text || cells[level] != "5" {
			continue
		}
		number := func(column int) int {
			v, _ := strconv.ParseFloat(cells[column], 64)
			return int(v)
		}
		box := image.Rect(0, 0, number(width), number(height)).Add(image.Pt(number(left), number(top)))
		if n, word := number(page)-1, strings.TrimSpace(cells[text]); n >= 0 && n < pages && word != "" {
			words[n] = append(words[n], ocr.Word{Text: word, Box: box, Confidence: max(float64(number(confidence))/100, 0)})
		}
	}
	return words
}

// lines takes words back to the picture, and leaves out those that are icons.
func (s strip) lines(words []ocr.Word) []ocr.Line {
	back := func(x int) int { return s.source.Min.X + (x-margin)*s.source.Dx()/(s.page.Rect.Dx()-2*margin) }
	var kept []ocr.Word
	for i, w := range words {
		// Without serifs, the word I is a bare stroke.
		if (w.Text == "|" || w.Text == "l") && i == 0 && len(words) > 1 && words[1].Text[0] >= 'a' && words[1].Text[0] <= 'z' {
			w.Text, w.Confidence = "I", words[1].Confidence
		}
		right := w.Box.Max.X
		if i+1 < len(words) && words[i+1].Box.Min.X > w.Box.Min.X {
			// Now and then a word's box runs on over the next.
			right = min(right, words[i+1].Box.Min.X)
		}
		w.Box = s.ink.Tighten(image.Rect(back(w.Box.Min.X), s.source.Min.Y, back(right)+1, s.source.Max.Y).Intersect(s.source))
		if amid := i > 0 && i+1 < len(words); !w.Box.Empty() && (amid || credible(w)) {
			kept = append(kept, w)
		}
	}
	return slices.DeleteFunc(ocr.Lines(kept), func(line ocr.Line) bool { return line.Box.Dy() < shortestLine })
}

// credible asks more of a short word, which any icon resembles.
func credible(w ocr.Word) bool {
	switch letters := utf8.RuneCountInString(strings.TrimFunc(w.Text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })); {
	case letters == 0:
		return w.Confidence >= 0.8
	case letters <= 2:
		return w.Confidence >= 0.6
	case letters == 3:
		return w.Confidence >= 0.25
	}
	return true
}
