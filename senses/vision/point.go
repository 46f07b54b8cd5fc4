package vision

import (
	"context"
	"errors"
	"image"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/oa/oa/assets"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/sight"
)

// closeUpSide is the size at which a closer look is sent: about twice the scale of the first, and whole tokens for every model.
const closeUpSide = 672

// Point returns where the model sees the target. A model points somewhere even when the target is absent, so a spot
// is sure only if it is the only one, a closer look finds it again, and the model then says that the target is there.
func (s *Service) Point(ctx context.Context, c *feature.Caller, picture image.Image, target string) ([]sight.Spot, error) {
	seen, err := s.search(ctx, c, picture, target)
	return seen.spots, err
}

type sighting struct {
	spots []sight.Spot
	// guessed is set when the model's convention is unknown.
	guessed bool
}

func (s *Service) search(ctx context.Context, c *feature.Caller, picture image.Image, target string) (sighting, error) {
	return look(ctx, s, c, picture, func(ctx context.Context, e eye, whole view) (seen sighting, err error) {
		seen.guessed = e.convention() == ""
		if seen.spots, err = spotsIn(ctx, e, whole, target); len(seen.spots) != 1 || seen.guessed {
			return seen, err
		}
		if seen.spots[0], err = lookAgain(ctx, e, picture, seen.spots[0], target); err != nil {
			return sighting{}, err
		}
		return seen, nil
	})
}

func spotsIn(ctx context.Context, e eye, v view, target string) (spots []sight.Spot, err error) {
	regions, err := e.point(ctx, v, target)
	if err == nil {
		regions, err = inRange(e, regions)
	}
	// A model may name one thing twice.
	same := float64(max(v.area.Dx(), v.area.Dy())) / 200
	for _, r := range regions {
		spot := v.spot(r)
		if !slices.ContainsFunc(spots, func(seen sight.Spot) bool { return distance(seen, spot) <= same }) {
			spots = append(spots, spot)
		}
	}
	return spots, err
}

// lookAgain returns the spot as a closer look places it, or unchanged where that disagrees.
func lookAgain(ctx context.Context, e eye, picture image.Image, first sight.Spot, target string) (sight.Spot, error) {
	bounds := picture.Bounds()
	long := max(bounds.Dx(), bounds.Dy())
	side := max(long/4, min(256, long*2/3), 2)
	again, err := spotsIn(ctx, e, closeUp(e, picture, aside(first, side, bounds)), target)
	if err != nil && !errors.Is(err, errOutside) {
		return first, err
	}
	if len(again) != 1 || distance(first, again[0]) > float64(side)/12 {
		return first, nil
	}
	second := again[0]
	centred := image.Pt(int(second.X)-side/4, int(second.Y)-side/4)
	answer, err := e.query(ctx, closeUp(e, picture, squareAt(centred, side/2, bounds)), assets.Prompt("vision-confirm", "target", target))
	second.Sure = err == nil && isYes(answer)
	return second, err
}

// aside returns a square that holds a spot well away from its middle, where a model that is guessing would point.
// The spot lies towards the picture's nearer edges, so that moving the square into the picture cannot centre it.
func aside(spot sight.Spot, side int, bounds image.Rectangle) image.Rectangle {
	start := func(at float64, from, to int) int {
		if int(at) < (from+to)/2 {
			return int(at) - side/3
		}
		return int(at) - side*2/3
	}
	return squareAt(image.Pt(start(spot.X, bounds.Min.X, bounds.Max.X), start(spot.Y, bounds.Min.Y, bounds.Max.Y)), side, bounds)
}

// squareAt moves a square into bounds, and cuts off what still does not fit.
func squareAt(corner image.Point, side int, bounds image.Rectangle) image.Rectangle {
	x, y := max(min(corner.X, bounds.Max.X-side), bounds.Min.X), max(min(corner.Y, bounds.Max.Y-side), bounds.Min.Y)
	return image.Rect(x, y, x+side, y+side).Intersect(bounds)
}

func closeUp(e eye, picture image.Image, area image.Rectangle) view {
	size := area.Size().Mul(closeUpSide).Div(max(area.Dx(), area.Dy()))
	return view{picture, area, e.convention().size(size)}
}

func distance(a, b sight.Spot) float64 { return math.Hypot(a.X-b.X, a.Y-b.Y) }

func isYes(answer string) bool {
	words := strings.FieldsFunc(strings.ToLower(answer), func(r rune) bool { return !unicode.IsLetter(r) })
	return len(words) > 0 && words[0] == "yes" && !slices.Contains(words, "no") && !slices.Contains(words, "not")
}
