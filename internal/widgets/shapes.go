package widgets

import (
	"image"
	"slices"
)

// A stencil says which pixels of an area stand out from its background.
type stencil struct {
	area image.Rectangle
	set  []bool
}

func stencilOf(gray *image.Gray, area image.Rectangle, paper, contrast int) stencil {
	area = area.Intersect(gray.Rect)
	s := stencil{area, make([]bool, 0, area.Dx()*area.Dy())}
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for _, v := range gray.Pix[gray.PixOffset(area.Min.X, y):][:area.Dx()] {
			s.set = append(s.set, distance(int(v), paper) > contrast)
		}
	}
	return s
}

func (s stencil) index(p image.Point) int { return (p.Y-s.area.Min.Y)*s.area.Dx() + p.X - s.area.Min.X }

func (s stencil) at(x, y int) bool {
	return image.Pt(x, y).In(s.area) && s.set[s.index(image.Pt(x, y))]
}

// ink returns the bounds and the number of the set pixels in a part.
func (s stencil) ink(part image.Rectangle) (bounds image.Rectangle, count int) {
	part = part.Intersect(s.area)
	for y := part.Min.Y; y < part.Max.Y; y++ {
		for x := part.Min.X; x < part.Max.X; x++ {
			if s.set[s.index(image.Pt(x, y))] {
				bounds, count = bounds.Union(image.Rect(x, y, x+1, y+1)), count+1
			}
		}
	}
	return bounds, count
}

func (s stencil) clear(part image.Rectangle) bool {
	_, count := s.ink(part)
	return count == 0
}

// shapes returns the bounds of each group of touching pixels, from left to right.
func (s stencil) shapes() (shapes []image.Rectangle) {
	left := slices.Clone(s.set)
	var pending []image.Point
	take := func(p image.Point) {
		if p.In(s.area) && left[s.index(p)] {
			left[s.index(p)], pending = false, append(pending, p)
		}
	}
	for x := s.area.Min.X; x < s.area.Max.X; x++ {
		for y := s.area.Min.Y; y < s.area.Max.Y; y++ {
			var shape image.Rectangle
			for take(image.Pt(x, y)); len(pending) > 0; {
				p := pending[len(pending)-1]
				pending, shape = pending[:len(pending)-1], shape.Union(image.Rect(p.X, p.Y, p.X+1, p.Y+1))
				for n := range 9 {
					take(p.Add(image.Pt(n%3-1, n/3-1)))
				}
			}
			if !shape.Empty() {
				shapes = append(shapes, shape)
			}
		}
	}
	return shapes
}

// span returns the ink of one row of a shape.
func (s stencil) span(shape image.Rectangle, y int) image.Rectangle {
	bounds, _ := s.ink(image.Rect(shape.Min.X, y, shape.Max.X, y+1))
	return bounds
}

func centre(r image.Rectangle) image.Point { return r.Min.Add(r.Max).Div(2) }

// commonShade is the background of an area.
func commonShade(gray *image.Gray, area image.Rectangle) (shade int) {
	area = area.Intersect(gray.Rect)
	var counts [256]int
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for _, v := range gray.Pix[gray.PixOffset(area.Min.X, y):][:area.Dx()] {
			counts[v]++
		}
	}
	return slices.Index(counts[:], slices.Max(counts[:]))
}

// contrastIn is how far the strongest pixel of an area is from its background.
func contrastIn(gray *image.Gray, area image.Rectangle, paper int) (most int) {
	area = area.Intersect(gray.Rect)
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for _, v := range gray.Pix[gray.PixOffset(area.Min.X, y):][:area.Dx()] {
			most = max(most, distance(int(v), paper))
		}
	}
	return most
}
