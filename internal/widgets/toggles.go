package widgets

import (
	"image"

	"github.com/oa/oa/internal/aim"
)

// leastIndicator is in pixels, since some toolkits keep it that small beside text of any size.
const leastIndicator = 8

// indicator finds the box or the disc before a word. OCR may have taken it for the word's first letter, or for the whole word.
func (p *page) indicator(word image.Rectangle) (role aim.Role, box image.Rectangle) {
	em, y := p.em, centre(word).Y
	zone := image.Rect(word.Min.X-4*em, y-3*em/2, word.Min.X+3*em, y+3*em/2)
	paper := commonShade(p.gray, image.Rect(word.Min.X-em, word.Min.Y-2, word.Max.X+em, word.Max.Y+2))
	s := stencilOf(p.gray, zone, paper, 10)
	strong := stencilOf(p.gray, zone, paper, 50)
	for _, shape := range s.shapes() {
		size := max(shape.Dx(), shape.Dy())
		fits := size >= max(leastIndicator, em/3) && size <= 2*em+2 && distance(shape.Dx(), shape.Dy()) <= 1+size/10 && shape.In(s.area.Inset(1))
		placed := distance(centre(shape).Y, y) <= 1+em/3 && shape.Min.X <= word.Min.X+2 && word.Min.X-shape.Max.X <= 2*em
		// The O of "Open" has the next letter close behind it.
		gap := image.Rect(shape.Max.X, shape.Min.Y, shape.Max.X+max(3, size/4), shape.Max.Y)
		// Nor is the last letter of the word before an indicator.
		before := image.Rect(shape.Min.X-3, shape.Min.Y+2, shape.Min.X, shape.Max.Y-2)
		if !fits || !placed || shape.Max.X > word.Min.X && !strong.clear(gap) || strong.isLetter(before) {
			continue
		}
		if kind := s.outline(shape); kind != "" && p.simple(shape) {
			role, box = kind, shape
		}
	}
	return role, box
}

// isLetter says whether a strip holds ink other than a straight border.
func (s stencil) isLetter(strip image.Rectangle) bool {
	ink, _ := s.ink(image.Rect(strip.Min.X, strip.Min.Y-3, strip.Max.X, strip.Max.Y+4))
	return !s.clear(strip) && ink.Dy() < strip.Dy()+7
}

// outline tells a square from a disc or a diamond, by how wide each row is.
func (s stencil) outline(shape image.Rectangle) aim.Role {
	w, h := shape.Dx(), shape.Dy()
	full, lopsided, bulge := 0, 0, true
	for y := shape.Min.Y; y < shape.Max.Y; y++ {
		span := s.span(shape, y)
		if span.Dx() >= w-1 {
			full++
		}
		if distance(span.Min.X+span.Max.X, shape.Min.X+shape.Max.X) > 2 || distance(span.Dx(), s.span(shape, shape.Min.Y+shape.Max.Y-1-y).Dx()) > 3 {
			lopsided++
		}
		// No row is narrower than a diamond's.
		bulge = bulge && span.Dx() >= w*(h-distance(2*y+1, shape.Min.Y+shape.Max.Y))/h-2
	}
	_, top := s.ink(image.Rect(shape.Min.X, shape.Min.Y, shape.Max.X, shape.Min.Y+1))
	_, bottom := s.ink(image.Rect(shape.Min.X, shape.Max.Y-1, shape.Max.X, shape.Max.Y))
	corner := s.span(shape, shape.Min.Y+h/8).Dx()
	switch {
	case 10*full >= 7*h && 10*min(top, bottom) >= 6*w && corner >= w-1:
		return aim.CheckBox
	case bulge && 8*lopsided <= h && top > 0 && corner < w && 10*max(top, bottom) <= 7*w && s.closed(shape):
		return aim.Radio
	}
	return ""
}

// closed says whether a ring has no opening at its top or bottom.
func (s stencil) closed(shape image.Rectangle) bool {
	x := centre(shape).X
	return !s.clear(image.Rect(x, shape.Min.Y, x+1, shape.Min.Y+2)) && !s.clear(image.Rect(x, shape.Max.Y-2, x+1, shape.Max.Y))
}

// core visits the pixels in the middle of an indicator, clear of its rim.
func core(box image.Rectangle, visit func(x, y int)) {
	radius := min(box.Dx(), box.Dy()) / 2
	radius = min(radius, 2*radius-5)
	for y := box.Min.Y; y < box.Max.Y; y++ {
		for x := box.Min.X; x < box.Max.X; x++ {
			if dx, dy := 2*x+1-box.Min.X-box.Max.X, 2*y+1-box.Min.Y-box.Max.Y; dx*dx+dy*dy < radius*radius {
				visit(x, y)
			}
		}
	}
}

// simple is false for most icons, which have more than a tick or a dot inside.
func (p *page) simple(box image.Rectangle) bool {
	turns := func(from, step image.Point) (n int) {
		last, rising := shadeAt(p.gray, from.X, from.Y), 0
		for at := from; at.In(box); at = at.Add(step) {
			if v := shadeAt(p.gray, at.X, at.Y); distance(v, last) > 50 {
				direction := min(max(v-last, -1), 1)
				if last = v; direction != rising {
					n, rising = n+1, direction
				}
			}
		}
		return n
	}
	middle := centre(box)
	return turns(image.Pt(middle.X, box.Min.Y), image.Pt(0, 1)) <= 5 && turns(image.Pt(box.Min.X, middle.Y), image.Pt(1, 0)) <= 7
}

// ticked is true of an indicator with a mark in it, or filled with a colour.
func (p *page) ticked(box image.Rectangle) bool {
	darkest, lightest := 255, 0
	core(box, func(x, y int) {
		v := shadeAt(p.gray, x, y)
		darkest, lightest = min(darkest, v), max(lightest, v)
	})
	c := p.colour.RGBAAt(centre(box).X, centre(box).Y)
	return lightest-darkest > 70 || max(c.R, c.G, c.B)-min(c.R, c.G, c.B) > 45
}
