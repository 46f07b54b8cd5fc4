package picture

import (
	"image"
	"image/color"
	"image/draw"
	"slices"
	"strconv"
)

// digits has 3×5 glyphs, an octal figure to a row.
var digits = [10]uint16{0o75557, 0o26227, 0o71747, 0o71717, 0o55711, 0o74717, 0o74757, 0o71122, 0o75757, 0o75717}

// Mark returns a copy of a picture with each box framed, numbered from 1, and crossed at its centre.
// The boxes are in the picture's own coordinates.
func Mark(img image.Image, boxes ...image.Rectangle) *image.RGBA {
	out := Crop(img, img.Bounds())
	p := pen{out, max(2, max(out.Rect.Dx(), out.Rect.Dy())/900)}
	// The first is drawn last, to lie on top.
	for i, box := range slices.Backward(boxes) {
		p.mark(box.Sub(img.Bounds().Min), i+1)
	}
	return out
}

type pen struct {
	on    *image.RGBA
	width int
}

func (p pen) fill(r image.Rectangle, c color.Color) {
	draw.Draw(p.on, r, image.NewUniform(c), image.Point{}, draw.Src)
}

func (p pen) mark(box image.Rectangle, number int) {
	red := color.RGBA{R: 230, B: 40, A: 255}
	outer, centre, arm := box.Inset(-p.width), box.Min.Add(box.Max).Div(2), 4*p.width
	dot := image.Rect(0, 0, p.width, p.width).Add(centre.Sub(image.Pt(p.width/2, p.width/2)))
	strokes := []image.Rectangle{
		image.Rect(outer.Min.X, outer.Min.Y, outer.Max.X, box.Min.Y), image.Rect(outer.Min.X, box.Max.Y, outer.Max.X, outer.Max.Y),
		image.Rect(outer.Min.X, outer.Min.Y, box.Min.X, outer.Max.Y), image.Rect(box.Max.X, outer.Min.Y, outer.Max.X, outer.Max.Y),
		image.Rect(dot.Min.X-arm, dot.Min.Y, dot.Max.X+arm, dot.Max.Y), image.Rect(dot.Min.X, dot.Min.Y-arm, dot.Max.X, dot.Max.Y+arm),
	}
	// A white edge shows the strokes on any colour.
	for _, r := range strokes {
		p.fill(r.Inset(-1), color.White)
	}
	for _, r := range strokes {
		p.fill(r, red)
	}
	text, unit := strconv.Itoa(number), p.width+1
	size := image.Pt((4*len(text)+1)*unit, 7*unit)
	at := image.Pt(max(min(outer.Min.X, p.on.Rect.Max.X-size.X), 0), outer.Min.Y-size.Y)
	if at.Y < 0 {
		at.Y = max(min(outer.Max.Y, p.on.Rect.Max.Y-size.Y), 0)
	}
	p.fill(image.Rectangle{at, at.Add(size)}, red)
	for i, digit := range text {
		for cell := range 15 {
			if digits[digit-'0']>>(14-cell)&1 == 1 {
				p.fill(image.Rect(0, 0, unit, unit).Add(at).Add(image.Pt(1+4*i+cell%3, 1+cell/3).Mul(unit)), color.White)
			}
		}
	}
}
