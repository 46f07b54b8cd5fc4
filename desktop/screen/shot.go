package screen

import (
	"context"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"math"

	"github.com/oa/oa/internal/picture"
)

// A Mapping ties a picture's pixels to the part of the layout that it shows.
type Mapping struct {
	Area image.Rectangle
	Size image.Point
}

// A Shot is a picture with its Mapping. Every change of the one goes through a method that changes the other.
type Shot struct {
	Image *image.RGBA
	Mapping
}

// Take captures what the monitors show of an area, at the scale of the sharpest. Gaps between them are black.
func Take(ctx context.Context, d Display, layout Layout, area image.Rectangle) (Shot, error) {
	var shown Layout
	var covered image.Rectangle
	var scale float64
	for _, m := range layout {
		if m.Bounds.Overlaps(area) {
			shown, covered, scale = append(shown, m), covered.Union(m.Bounds.Intersect(area)), max(scale, m.Scale)
		}
	}
	if len(shown) == 0 {
		return Shot{}, errors.New("no monitor shows that; move the window into view, or switch a monitor on")
	}
	shot := Shot{Mapping: Mapping{covered, image.Pt(round(float64(covered.Dx())*scale), round(float64(covered.Dy())*scale))}}
	for _, m := range shown {
		part := m.Bounds.Intersect(area)
		pixels, err := d.Capture(ctx, m, part)
		switch {
		case err != nil:
			return Shot{}, err
		case pixels == nil || pixels.Bounds().Empty():
			return Shot{}, fmt.Errorf("%s gave an empty picture of monitor %s; `oa doctor` names the repair", d.Name(), m.Name)
		case len(shown) == 1:
			return Shot{pixels, Mapping{part, pixels.Bounds().Size()}}, nil
		case shot.Image == nil:
			shot.Image = image.NewRGBA(image.Rectangle{Max: shot.Size})
			draw.Draw(shot.Image, shot.Image.Bounds(), image.Black, image.Point{}, draw.Src)
		}
		place := shot.Pixels(part)
		if place.Size() != pixels.Bounds().Size() {
			pixels = picture.Resize(pixels, place.Dx(), place.Dy())
		}
		draw.Draw(shot.Image, place, pixels, image.Point{}, draw.Src)
	}
	return shot, nil
}

// Shrunk returns the shot made to fit in most, or as it is if it does.
func (s Shot) Shrunk(most image.Point) Shot {
	by := min(float64(most.X)/float64(s.Size.X), float64(most.Y)/float64(s.Size.Y))
	if by >= 1 {
		return s
	}
	size := image.Pt(max(round(float64(s.Size.X)*by), 1), max(round(float64(s.Size.Y)*by), 1))
	return Shot{picture.Resize(s.Image, size.X, size.Y), Mapping{s.Area, size}}
}

// Locate returns where a position in the picture lies in the layout. One outside the picture is refused.
func (m Mapping) Locate(pixel Point) (Point, error) {
	if !(pixel.X >= 0 && pixel.Y >= 0 && pixel.X < float64(m.Size.X) && pixel.Y < float64(m.Size.Y)) {
		return Point{}, fmt.Errorf("(%g, %g) lies outside the picture, which is %d×%d", pixel.X, pixel.Y, m.Size.X, m.Size.Y)
	}
	return Point{
		float64(m.Area.Min.X) + pixel.X*float64(m.Area.Dx())/float64(m.Size.X),
		float64(m.Area.Min.Y) + pixel.Y*float64(m.Area.Dy())/float64(m.Size.Y),
	}, nil
}

// Units returns the part of the layout that some pixels show.
func (m Mapping) Units(pixels image.Rectangle) image.Rectangle {
	return Project(pixels, image.Rectangle{Max: m.Size}, m.Area)
}

// Pixels is Units the other way round.
func (m Mapping) Pixels(units image.Rectangle) image.Rectangle {
	return Project(units, m.Area, image.Rectangle{Max: m.Size})
}

// Project returns where r lands when from is stretched over to.
func Project(r, from, to image.Rectangle) image.Rectangle {
	if r.Empty() || from.Empty() {
		return image.Rectangle{}
	}
	project := func(p image.Point) image.Point {
		return image.Pt(
			to.Min.X+round(float64(p.X-from.Min.X)*float64(to.Dx())/float64(from.Dx())),
			to.Min.Y+round(float64(p.Y-from.Min.Y)*float64(to.Dy())/float64(from.Dy())))
	}
	return image.Rectangle{project(r.Min), project(r.Max)}
}

// Without returns the pieces of some rectangles that lie outside another.
func Without(pieces []image.Rectangle, hole image.Rectangle) (left []image.Rectangle) {
	for _, r := range pieces {
		cut := r.Intersect(hole)
		if cut.Empty() {
			left = append(left, r)
			continue
		}
		for _, piece := range []image.Rectangle{
			{r.Min, image.Pt(r.Max.X, cut.Min.Y)}, {image.Pt(r.Min.X, cut.Max.Y), r.Max},
			{image.Pt(r.Min.X, cut.Min.Y), image.Pt(cut.Min.X, cut.Max.Y)}, {image.Pt(cut.Max.X, cut.Min.Y), image.Pt(r.Max.X, cut.Max.Y)},
		} {
			if !piece.Empty() {
				left = append(left, piece)
			}
		}
	}
	return left
}

func round(x float64) int { return int(math.Round(x)) }
