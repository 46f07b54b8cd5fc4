package widgets

import (
	"image"

	"github.com/oa/oa/internal/aim"
)

// opener finds the sign of a drop-down or a number field at the right end of a face, or on a small button just beyond it.
func (p *page) opener(f face) (role aim.Role, sign image.Rectangle) {
	h := f.box.Dy()
	zone := image.Rect(max(f.box.Max.X-2*h, f.box.Min.X), f.box.Min.Y, f.box.Max.X+h+h/4, f.box.Max.Y)
	// An arrow stands out even from a button of its own. Motif's signs are mere reliefs.
	for _, contrast := range []int{100, 50, 12} {
		s := stencilOf(p.gray, zone, f.shade, contrast)
		for _, shape := range s.shapes() {
			beyond := shape.Min.X >= f.box.Max.X
			if shape.Dx() < 5 || shape.Dy() < 3 || shape.Dx() > max(h, 2*p.em) || beyond && !p.buttoned(f, shape) || !beyond && !s.apart(shape, f, p.em) {
				continue
			}
			switch {
			case s.pointsDown(shape) && s.underArrow(shape):
				return spinnerOrList(shape, beyond), shape
			case s.pointsDown(shape), !beyond && p.isBar(s, shape, f):
				return aim.DropDown, shape
			}
		}
	}
	return "", image.Rectangle{}
}

// spinnerOrList tells a number field's two buttons from the double arrow that some systems draw on a drop-down.
func spinnerOrList(lower image.Rectangle, beyond bool) aim.Role {
	if beyond || lower.Dx() <= 7 {
		return aim.Spinner
	}
	return aim.DropDown
}

// buttoned says whether a shape beyond a face is closed in on its right, as on a button, and unlike a letter of the next label.
func (p *page) buttoned(f face, shape image.Rectangle) bool {
	y := centre(shape).Y
	for x := shape.Max.X; x <= shape.Max.X+shape.Min.X-f.box.Max.X+2; x++ {
		side := true
		for row := max(y-4, f.box.Min.Y+1); row <= min(y+4, f.box.Max.Y-3); row++ {
			side = side && distance(shadeAt(p.gray, x, row), shadeAt(p.gray, x+1, row)) > 2*evenStep
		}
		if side {
			return true
		}
	}
	return false
}

// apart says whether a shape is the last thing on a face, and no letter of its text.
func (s stencil) apart(shape image.Rectangle, f face, em int) bool {
	gap := 2
	if 10*shape.Dx() < 13*shape.Dy() {
		gap = max(3, em/3)
	}
	before := image.Rect(shape.Min.X-gap, shape.Min.Y, shape.Min.X, shape.Max.Y)
	after := image.Rect(shape.Max.X, shape.Min.Y, min(shape.Max.X+em, f.box.Max.X-4), shape.Max.Y)
	framed := f.box.Max.X-shape.Max.X <= 5
	return framed && gap == 2 || s.clear(before) && (shape.Max.X >= f.box.Max.X-4 || s.clear(after))
}

// pointsDown is true of a triangle and a chevron.
func (s stencil) pointsDown(shape image.Rectangle) bool {
	w, h := shape.Dx(), shape.Dy()
	if 10*w < 8*h || w > 3*h {
		return false
	}
	for y := shape.Min.Y + 1; y < shape.Max.Y; y++ {
		// Each row is as wide as the straight sides would have it, and in the middle.
		span, due := s.span(shape, y), w*(shape.Max.Y-y)/h
		if slack := max(2, w/4); distance(span.Dx(), due) > slack+1 || distance(span.Min.X+span.Max.X, shape.Min.X+shape.Max.X) > slack {
			return false
		}
	}
	return 2*s.span(shape, shape.Max.Y-1).Dx() < w && 3*s.span(shape, shape.Min.Y+1).Dx() > w
}

// underArrow says whether an arrow of the same width points up above a shape.
func (s stencil) underArrow(lower image.Rectangle) bool {
	for _, upper := range s.shapes() {
		if upper.Max.Y <= lower.Min.Y && distance(upper.Min.X, lower.Min.X) <= 1 && distance(upper.Dx(), lower.Dx()) <= 1 && upper.Dy() >= 3 {
			return true
		}
	}
	return false
}

// isBar is true of the small raised bar on an option menu.
func (p *page) isBar(s stencil, shape image.Rectangle, f face) bool {
	middle := centre(shape)
	relief := !s.at(middle.X, middle.Y) || shadeAt(p.gray, middle.X, shape.Min.Y) > f.shade && shadeAt(p.gray, middle.X, shape.Max.Y-1) < f.shade
	return 2*shape.Dx() >= 3*shape.Dy() && shape.Dx() >= 9 && 2*shape.Dy() <= f.box.Dy() && distance(middle.Y, centre(f.box).Y) <= 2 &&
		relief && (s.solid(shape, shape.Min.Y) || s.solid(shape, shape.Max.Y-1))
}

// solid says whether a row of a shape is nearly all set.
func (s stencil) solid(shape image.Rectangle, y int) bool {
	_, count := s.ink(image.Rect(shape.Min.X, y, shape.Max.X, y+1))
	return 10*count >= 9*shape.Dx()
}
