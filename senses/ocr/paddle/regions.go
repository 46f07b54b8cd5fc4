package paddle

import (
	"image"
	"math"

	"github.com/oa/oa/internal/picture"
	"github.com/oa/oa/senses/ocr"
)

const (
	// likelyText is the probability from which a pixel belongs to a line, and likelyLine the mean that a line needs.
	likelyText, likelyLine = 0.25, 0.45
	// The model marks only the core of a line, which is grown by this times its area over its perimeter.
	growth = 1.6
	// leastSlant, in radians, is more than a level line seems to have.
	leastSlant = 0.025
)

// A region is a line's rectangle, turned by slant about its centre.
type region struct {
	x, y, width, height, slant float64
}

// regionsOf reads the detector's map, of which a pixel is scaleX by scaleY of the picture's.
func regionsOf(likelihood []float32, width int, scaleX, scaleY float64) (regions []region) {
	mask := make([]uint8, len(likelihood))
	for i, p := range likelihood {
		if p > likelyText {
			mask[i] = 1
		}
	}
	for _, blob := range ocr.Blobs(mask, width) {
		var sum float32
		var points []point
		for _, r := range blob.Runs {
			for x := r.From; x < r.To; x++ {
				sum += likelihood[int(r.Y)*width+int(x)]
				points = append(points, point{(float64(x) + .5) * scaleX, (float64(r.Y) + .5) * scaleY})
			}
		}
		if min(blob.Box.Dx(), blob.Box.Dy()) < 2 || sum < likelyLine*float32(len(points)) {
			continue
		}
		r := enclose(points, 0)
		if slant := slantOf(points); math.Abs(slant) > leastSlant && math.Abs(slant) < math.Pi/4 {
			if turned := enclose(points, slant); turned.width > 3*turned.height && turned.height < 0.8*r.height {
				r = turned
			}
		}
		r.width, r.height = r.width+scaleX, r.height+scaleY
		margin := growth * r.width * r.height / (r.width + r.height)
		r.width, r.height = r.width+margin, r.height+margin
		regions = append(regions, r)
	}
	return regions
}

func cutAtPosts(gray *image.Gray, regions []region) (parts []region) {
	for _, r := range regions {
		if r.slant != 0 {
			parts = append(parts, r)
			continue
		}
		for _, b := range ocr.CutAtPosts(gray, r.bounds().Intersect(gray.Rect), 0) {
			parts = append(parts, region{x: float64(b.Min.X+b.Max.X) / 2, y: float64(b.Min.Y+b.Max.Y) / 2, width: float64(b.Dx()), height: float64(b.Dy())})
		}
	}
	return parts
}

type point struct{ x, y float64 }

// slantOf returns the direction in which points spread most.
func slantOf(points []point) float64 {
	var x, y, xx, yy, xy float64
	for _, p := range points {
		x, y, xx, yy, xy = x+p.x, y+p.y, xx+p.x*p.x, yy+p.y*p.y, xy+p.x*p.y
	}
	n := float64(len(points))
	return math.Atan2(2*(xy-x*y/n), (xx-x*x/n)-(yy-y*y/n)) / 2
}

func enclose(points []point, slant float64) region {
	sin, cos := math.Sincos(slant)
	low, high := point{math.Inf(1), math.Inf(1)}, point{math.Inf(-1), math.Inf(-1)}
	for _, p := range points {
		along, across := p.x*cos+p.y*sin, p.y*cos-p.x*sin
		low, high = point{min(low.x, along), min(low.y, across)}, point{max(high.x, along), max(high.y, across)}
	}
	along, across := (low.x+high.x)/2, (low.y+high.y)/2
	return region{along*cos - across*sin, along*sin + across*cos, high.x - low.x, high.y - low.y, slant}
}

func round(v float64) int { return int(math.Round(v)) }

// bounds is the region as if it were level.
func (r region) bounds() image.Rectangle {
	return image.Rect(round(r.x-r.width/2), round(r.y-r.height/2), round(r.x+r.width/2), round(r.y+r.height/2))
}

// cut returns the region as a level strip, and what takes a box in that back to the picture.
func (r region) cut(img *image.RGBA) (strip *image.RGBA, back func(image.Rectangle) image.Rectangle) {
	if r.slant == 0 {
		box := r.bounds().Intersect(img.Rect)
		return picture.Crop(img, box), func(b image.Rectangle) image.Rectangle { return b.Add(box.Min) }
	}
	sin, cos := math.Sincos(r.slant)
	source := func(x, y float64) point {
		x, y = x-r.width/2, y-r.height/2
		return point{r.x + x*cos - y*sin, r.y + x*sin + y*cos}
	}
	strip = image.NewRGBA(image.Rect(0, 0, round(r.width), round(r.height)))
	for y := range strip.Rect.Dy() {
		for x := range strip.Rect.Dx() {
			sample(strip.Pix[strip.PixOffset(x, y):], img, source(float64(x)+.5, float64(y)+.5))
		}
	}
	return strip, func(b image.Rectangle) (all image.Rectangle) {
		for _, corner := range []image.Point{b.Min, b.Max, {b.Min.X, b.Max.Y}, {b.Max.X, b.Min.Y}} {
			p := source(float64(corner.X), float64(corner.Y))
			all = all.Union(image.Rect(int(p.x), int(p.y), int(p.x)+1, int(p.y)+1))
		}
		return all.Intersect(img.Rect)
	}
}

// sample blends the four pixels around a point.
func sample(into []uint8, img *image.RGBA, at point) {
	last := img.Rect.Max.Sub(image.Pt(1, 1))
	x, y := min(max(at.x-.5, 0), float64(last.X)), min(max(at.y-.5, 0), float64(last.Y))
	left, top := int(x), int(y)
	for c := range 4 {
		row := func(y int) float64 {
			a, b := float64(img.Pix[img.PixOffset(left, y)+c]), float64(img.Pix[img.PixOffset(min(left+1, last.X), y)+c])
			return a + (b-a)*(x-float64(left))
		}
		a, b := row(top), row(min(top+1, last.Y))
		into[c] = uint8(a + (b-a)*(y-float64(top)) + .5)
	}
}
