package widgets

import (
	"image"
	"slices"
	"strings"
	"unicode"

	"github.com/oa/oa/internal/picture"
)

// Secret says whether a label asks for something that is not to be read, even while it is shown.
func Secret(label string) bool {
	words := strings.FieldsFunc(strings.ToLower(label), func(r rune) bool { return !unicode.IsLetter(r) })
	// "Password hint" and "Pin to top" ask for something else.
	if len(words) > 1 && slices.Contains([]string{"again", "confirmation", "code"}, words[len(words)-1]) {
		words = words[:len(words)-1]
	}
	return len(words) > 0 && slices.Contains([]string{"password", "passphrase", "passcode", "pin"}, words[len(words)-1])
}

// Masked says whether the inside of a field, whose box is known, shows one small sign over and over.
func Masked(img *image.RGBA, box image.Rectangle) bool {
	gray := picture.Gray(picture.Crop(img, box))
	var shades [256]int
	for _, shade := range gray.Pix {
		shades[shade]++
	}
	// The paper is the commonest shade, or the next where the text is selected.
	p := page{gray: gray, em: box.Dy() / 2}
	for range 2 {
		paper := slices.Index(shades[:], slices.Max(shades[:]))
		var around image.Rectangle
		for i, shade := range gray.Pix {
			if x, y := i%gray.Stride, i/gray.Stride; int(shade) == paper {
				around = around.Union(image.Rect(x, y, x+1, y+1))
			}
		}
		if shades[paper] = 0; around.Dy() > p.em/2 && p.masked(face{box: around, shade: paper}) {
			return true
		}
	}
	return false
}

// masked says whether a face shows one small sign over and over. OCR reads those as anything.
func (p *page) masked(f face) bool {
	inside := f.box.Inset(1)
	s := stencilOf(p.gray, inside, f.shade, max(contrastIn(p.gray, inside, f.shade)/2, 30))
	var row image.Rectangle
	for _, shape := range s.shapes() {
		caret := shape.Dx() <= 3 && shape.Dy() >= p.em-1
		corner := shape.Dx()+shape.Dy() < f.box.Dy() && (shape.Min.X == inside.Min.X || shape.Max.X == inside.Max.X) &&
			(shape.Min.Y == inside.Min.Y || shape.Max.Y == inside.Max.Y) && shape.Dx() < 5
		if !row.Empty() && shape.Min.X-row.Max.X > p.em {
			break
		}
		if !caret && !corner {
			row = row.Union(shape)
		}
	}
	_, count := s.ink(row)
	// Figures repeat too, but are taller than stars and lighter than discs.
	if row.Dy() < 3 || 10*row.Dy() > 7*p.em && 100*count < 55*row.Dx()*row.Dy() {
		return false
	}
	for period := row.Dy() * 3 / 4; period <= min(4*row.Dy(), 2*row.Dx()/5); period++ {
		if s.repeats(row, period) {
			return true
		}
	}
	return false
}

func (s stencil) repeats(row image.Rectangle, period int) bool {
	both, either := 0, 0
	for y := row.Min.Y; y < row.Max.Y; y++ {
		for x := row.Min.X; x+period < row.Max.X; x++ {
			a, b := s.at(x, y), s.at(x+period, y)
			if a && b {
				both++
			}
			if a || b {
				either++
			}
		}
	}
	return either > 0 && 10*both >= 7*either
}
