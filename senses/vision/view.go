package vision

import (
	"image"
	"math"

	"github.com/oa/oa/internal/picture"
	"github.com/oa/oa/internal/sight"
)

// A view is a part of a picture as a model is shown it. It maps the model's answers back.
type view struct {
	picture image.Image
	area    image.Rectangle
	// size is that at which the area is sent.
	size image.Point
}

// A region is where a model sees something, in fractions of a view. A point has no width or height.
type region struct{ left, top, right, bottom float64 }

func (r region) inside() bool {
	return 0 <= r.left && r.left <= r.right && r.right <= 1 && 0 <= r.top && r.top <= r.bottom && r.bottom <= 1
}

func (v view) pixels() image.Image {
	part := v.picture
	if v.area != part.Bounds() {
		part = picture.Crop(part, v.area)
	}
	return picture.Resize(part, v.size.X, v.size.Y)
}

// spot returns the middle of a region in the picture's own pixels. The far edge counts as the last pixel.
func (v view) spot(r region) sight.Spot {
	x, y := v.at((r.left+r.right)/2, (r.top+r.bottom)/2)
	return sight.Spot{X: min(x, float64(v.area.Max.X-1)), Y: min(y, float64(v.area.Max.Y-1))}
}

func (v view) box(r region) image.Rectangle {
	corner := func(across, down float64) image.Point {
		x, y := v.at(across, down)
		return image.Pt(int(math.Round(x)), int(math.Round(y)))
	}
	return image.Rectangle{corner(r.left, r.top), corner(r.right, r.bottom)}
}

func (v view) at(across, down float64) (x, y float64) {
	return float64(v.area.Min.X) + across*float64(v.area.Dx()), float64(v.area.Min.Y) + down*float64(v.area.Dy())
}
