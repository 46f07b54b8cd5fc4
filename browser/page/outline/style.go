package outline

import (
	"image/color"
	"slices"
	"strconv"
	"strings"
)

// styleNames are in the order in which readStyle takes them.
var styleNames = []string{
	"display", "visibility", "position", "overflow-x", "overflow-y", "content-visibility", "cursor", "pointer-events", "opacity", "font-size",
	"-webkit-text-fill-color", "background-color", "background-image", "clip", "clip-path", "transition-duration", "-webkit-text-security", "overlay",
	"text-decoration-line", "vertical-align",
}

// A styleKey is the places of a style's values in the capture's table. Most nodes share a few styles.
type styleKey [20]int64

type style struct {
	display, position, overflowX, overflowY, contentVisibility, verticalAlign string

	invisible, pointer, untouchable, transparent, tiny, pictured, cutAway, animated, masked, topLayer, struck bool

	ink, background color.NRGBA
}

func readStyle(values []int64, t table, known map[styleKey]*style) *style {
	var key styleKey
	if copy(key[:], values) < len(key) {
		return &style{display: "block", position: "static"}
	}
	if s := known[key]; s != nil {
		return s
	}
	next := func() string {
		value := at(t, values[0])
		values = values[1:]
		return value
	}
	s := &style{
		display: next(), invisible: next() != "visible", position: next(), overflowX: next(), overflowY: next(), contentVisibility: next(),
		pointer: slices.Contains([]string{"pointer", "grab", "move"}, next()), untouchable: next() == "none",
		transparent: leadingNumber(next()) < 0.05, tiny: leadingNumber(next()) < 3,
		ink: readColor(next()), background: readColor(next()), pictured: next() != "none",
	}
	clip, path := next(), next()
	s.cutAway = s.outOfFlow() && (clip == "rect(0px, 0px, 0px, 0px)" || clip == "rect(1px, 1px, 1px, 1px)") ||
		path == "inset(50%)" || path == "inset(100%)" || strings.HasPrefix(path, "circle(0px") || strings.HasPrefix(path, "circle(0%")
	s.animated, s.masked = leadingNumber(next()) > 0, slices.Contains([]string{"disc", "circle", "square"}, next())
	s.topLayer = next() == "auto"
	s.struck, s.verticalAlign = strings.Contains(next(), "line-through"), next()
	known[key] = s
	return s
}

func (s *style) outOfFlow() bool { return s.position == "absolute" || s.position == "fixed" }

func leadingNumber(value string) float64 {
	if end := strings.IndexFunc(value, func(r rune) bool { return r != '.' && (r < '0' || r > '9') }); end >= 0 {
		value = value[:end]
	}
	number, _ := strconv.ParseFloat(value, 64)
	return number
}

// unknownColor stands for one that is not written as rgb(). It is like no other, itself included.
var unknownColor = color.NRGBA{R: 1, G: 2, B: 3, A: 254}

func readColor(value string) color.NRGBA {
	parts := strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune("(), ", r) })
	if len(parts) < 4 || !strings.HasPrefix(parts[0], "rgb") {
		return unknownColor
	}
	c := color.NRGBA{R: uint8(leadingNumber(parts[1])), G: uint8(leadingNumber(parts[2])), B: uint8(leadingNumber(parts[3])), A: 255}
	if len(parts) > 4 {
		c.A = uint8(leadingNumber(parts[4]) * 255)
	}
	return c
}

func alike(a, b color.NRGBA) bool {
	near := func(x, y uint8) bool { return max(x, y)-min(x, y) <= 6 }
	return a != unknownColor && b != unknownColor && near(a.R, b.R) && near(a.G, b.G) && near(a.B, b.B)
}
