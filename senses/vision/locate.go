package vision

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/oa/oa/internal/aim"
	"github.com/oa/oa/internal/sight"
	"github.com/oa/oa/internal/widgets"
)

// mostNear is how many of the nearest matches are given.
const mostNear = 5

// A Point is where a target may be, in pixels of the upright picture.
type Point struct {
	X int `json:"x"`
	Y int `json:"y"`
	// Sure is set if oa would click it.
	Sure bool `json:"sure"`
	// Via is "ocr" or "vision".
	Via string `json:"via"`
	// Text is what was read there.
	Text string `json:"text,omitempty"`
}

// points goes by the picture's text, and asks the vision model only where that leaves doubt. Either may be missing.
func (s *Service) points(ctx context.Context, p subject, target string) (points []Point, output string, err error) {
	points, verdict, unread := s.byText(ctx, p, target)
	var unseen error
	if verdict != aim.Sure {
		var seen sighting
		seen, unseen = s.search(ctx, p.caller, p.pixels, target)
		points = merge(points, verdict, seen)
	}
	switch {
	case ctx.Err() != nil:
		return nil, "", ctx.Err()
	case unread != nil && errors.Is(unseen, sight.ErrNoModel):
		return nil, "", unread
	case unread != nil && unseen != nil:
		return nil, "", errors.Join(unread, unseen)
	}
	lines := listPoints(p, target, points, verdict)
	if unread != nil {
		lines = append(lines, "The picture's text could not be read: "+unread.Error())
	}
	if errors.Is(unseen, sight.ErrNoModel) {
		lines = append(lines, "There is no vision model, so only text was searched.")
	} else if unseen != nil {
		lines = append(lines, "Only text was searched: "+unseen.Error())
	}
	return append([]Point{}, points...), strings.Join(lines, "\n"), nil
}

func (s *Service) byText(ctx context.Context, p subject, target string) (points []Point, _ aim.Verdict, _ error) {
	reader := s.Reader()
	lines, err := reader.Read(ctx, p.caller, p.pixels)
	if err != nil {
		return nil, aim.Absent, err
	}
	elements := widgets.Elements(p.pixels, lines)
	found := aim.Find(ctx, target, elements, func(ctx context.Context, texts []string) ([][]float32, error) {
		return reader.Embed(ctx, p.caller, texts)
	})
	for i, m := range found.Matches[:min(len(found.Matches), max(found.Equals, mostNear))] {
		middle := m.Box.Min.Add(m.Box.Max).Div(2)
		points = append(points, Point{middle.X, middle.Y, i == 0 && found.Verdict == aim.Sure, "ocr", elements[m.Index].Name})
	}
	return points, found.Verdict, nil
}

// merge puts a vision model's spots first where no text fits and its convention is known.
// Among texts that fit equally its choice would be a guess, however well it sees.
func merge(read []Point, verdict aim.Verdict, seen sighting) []Point {
	leads := verdict == aim.Absent && !seen.guessed
	var spots []Point
	for _, spot := range seen.spots {
		spots = append(spots, Point{X: int(math.Round(spot.X)), Y: int(math.Round(spot.Y)), Sure: spot.Sure && leads, Via: "vision"})
	}
	if leads {
		return slices.Concat(spots, read)
	}
	return slices.Concat(read, spots)
}

func listPoints(p subject, target string, points []Point, verdict aim.Verdict) []string {
	place := fmt.Sprintf("%s (%s)", p.shown, p.size())
	switch {
	case len(points) == 0:
		return []string{fmt.Sprintf("%q was not found in %s.", target, place)}
	case points[0].Sure:
		return []string{fmt.Sprintf("%q is in %s at %s.", target, place, points[0])}
	}
	lines := []string{fmt.Sprintf("%q was not found for certain in %s. The nearest:", target, place)}
	if verdict == aim.Several {
		lines[0] = fmt.Sprintf("Several things in %s fit %q:", place, target)
	}
	for i, point := range points {
		lines = append(lines, fmt.Sprintf("%d. %s", i+1, point))
	}
	return lines
}

func (p Point) String() string {
	if p.Text == "" {
		return fmt.Sprintf("(%d, %d), by %s", p.X, p.Y, p.Via)
	}
	return fmt.Sprintf("(%d, %d), %q by %s", p.X, p.Y, p.Text, p.Via)
}
