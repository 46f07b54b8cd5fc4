package vision

import (
	"image"
	"math"
	"regexp"
	"strings"
)

// A convention is a family of models' way of giving positions. Nothing in a reply says which applies; "" is unknown.
type convention string

const (
	qwen25    convention = "qwen2.5-vl"
	qwen3     convention = "qwen3-vl"
	uiTars10  convention = "ui-tars-1.0"
	uiTars15  convention = "ui-tars-1.5"
	uGround   convention = "uground"
	fractions convention = "fractions"
)

// conventionOf goes by a model's name, as a hub, Ollama or a GGUF file spells it.
func conventionOf(model string) convention {
	model = strings.ToLower(model)
	// A fine-tuned model's name may hold that of its base too, so the Qwens come last.
	for _, known := range []struct {
		pattern string
		convention
	}{
		{`ui[-_]?tars[-_:]?v?1[._]5`, uiTars15},
		{`ui[-_]?tars[-_:]?(v?1[._]0|\d+b)`, uiTars10},
		{`uground[-_]?v1`, uGround},
		{`qwen[-_]?2[._]5[-_]?vl`, qwen25},
		{`qwen[-_]?3([-_]?vl|\.[5-9]|_[5-9]([^b\d]|$))`, qwen3},
	} {
		if regexp.MustCompile(known.pattern).MatchString(model) {
			return known.convention
		}
	}
	return ""
}

// extent returns the numbers that stand for the right and the bottom edge of a picture that was sent at a size.
func (c convention) extent(sent image.Point) (x, y float64) {
	switch c {
	case qwen25, uiTars15:
		return float64(sent.X), float64(sent.Y)
	case fractions:
		return 1, 1
	default:
		return 1000, 1000
	}
}

// size returns the size at which to send a picture: one that the server will not change, since
// some models answer in the pixels that they were given. It is whole tokens, within every usual limit.
func (c convention) size(of image.Point) image.Point {
	const fewest = 100
	square, most := 28.0, 1280.0
	if c == qwen3 {
		square, most = 32, 1024
	}
	w, h := float64(of.X)/square, float64(of.Y)/square
	across, down := max(math.Round(w), 1), max(math.Round(h), 1)
	switch {
	case across*down > most:
		shrink := math.Sqrt(w * h / most)
		across, down = max(math.Floor(w/shrink), 1), max(math.Floor(h/shrink), 1)
	case across*down < fewest:
		grow := math.Sqrt(fewest / (w * h))
		across, down = math.Ceil(w*grow), math.Ceil(h*grow)
	}
	// Qwen's processors refuse a picture that is 200 times as long as it is wide.
	const longest = 199
	across, down = min(across, longest*down), min(down, longest*across)
	return image.Pt(int(across*square), int(down*square))
}
