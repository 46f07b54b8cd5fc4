package screen

import (
	"image"
	"math"
)

// A Point is a position. It has fractions, since a unit may be several pixels.
type Point struct{ X, Y float64 }

// Centre returns the middle of r.
func Centre(r image.Rectangle) Point {
	return Point{float64(r.Min.X+r.Max.X) / 2, float64(r.Min.Y+r.Max.Y) / 2}
}

// Floor returns the unit that holds p.
func (p Point) Floor() image.Point { return image.Pt(int(math.Floor(p.X)), int(math.Floor(p.Y))) }

// In reports whether r holds p.
func (p Point) In(r image.Rectangle) bool { return p.Floor().In(r) }

// A Monitor is one part of the layout.
type Monitor struct {
	Name   string
	Bounds image.Rectangle
	// Scale is its pixels to a unit.
	Scale float64
}

// A Layout is all monitors, the primary first.
type Layout []Monitor

// Bounds returns the smallest rectangle that holds them all.
func (l Layout) Bounds() (all image.Rectangle) {
	for _, m := range l {
		all = all.Union(m.Bounds)
	}
	return all
}

// At returns the monitor that shows p. There may be none, also inside Bounds.
func (l Layout) At(p Point) (Monitor, bool) {
	for _, m := range l {
		if p.In(m.Bounds) {
			return m, true
		}
	}
	return Monitor{}, false
}
