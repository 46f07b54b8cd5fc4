package macos

import (
	"image"
	"math"

	"github.com/oa/oa/desktop/screen"
)

// rect is CGRect. It is flat, as both calling conventions see it, and a screen.Point is a CGPoint.
type rect struct{ X, Y, W, H float64 }

func rectOf(r image.Rectangle) rect {
	return rect{float64(r.Min.X), float64(r.Min.Y), float64(r.Dx()), float64(r.Dy())}
}

func (r rect) whole() image.Rectangle {
	return image.Rect(round(r.X), round(r.Y), round(r.X+r.W), round(r.Y+r.H))
}

func round(v float64) int { return int(math.Round(v)) }

// crop returns an area as its monitor counts it, still in points, and its size in pixels.
func crop(m screen.Monitor, area image.Rectangle) (source rect, pixels image.Point) {
	source = rectOf(area.Sub(m.Bounds.Min))
	return source, image.Pt(round(source.W*m.Scale), round(source.H*m.Scale))
}

// opaque fills in the fourth bytes, which drawing leaves undefined. lit is false if the picture is all black.
func opaque(img *image.RGBA) (lit bool) {
	var seen byte
	for i := 0; i < len(img.Pix); i += 4 {
		pixel := img.Pix[i : i+4 : i+4]
		seen |= pixel[0] | pixel[1] | pixel[2]
		pixel[3] = 0xff
	}
	return seen != 0
}

// glide returns the stops after the first point of a path. Programs start a drag only once they have seen several moves.
func glide(path []screen.Point) (stops []screen.Point) {
	const stride, fewest, most = 16, 4, 40
	for i := 1; i < len(path); i++ {
		from, dx, dy := path[i-1], path[i].X-path[i-1].X, path[i].Y-path[i-1].Y
		steps := min(max(int(math.Hypot(dx, dy)/stride), fewest), most)
		for step := 1; step < steps; step++ {
			part := float64(step) / float64(steps)
			stops = append(stops, screen.Point{X: from.X + dx*part, Y: from.Y + dy*part})
		}
		stops = append(stops, path[i])
	}
	return stops
}
