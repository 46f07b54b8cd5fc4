package picture

import (
	"image"
	"image/draw"
)

// onCanvas returns img itself where that will do.
func onCanvas(img image.Image, canvas image.Rectangle) *image.RGBA {
	if same, ok := img.(*image.RGBA); ok && same.Rect == canvas {
		return same
	}
	out := image.NewRGBA(canvas)
	draw.Draw(out, canvas, img, canvas.Min, draw.Src)
	return out
}

// flatten puts a transparent picture on white, or on black if all of it is light, as white text is.
func flatten(img image.Image, canvas image.Rectangle) *image.RGBA {
	out := onCanvas(img, canvas)
	if out.Opaque() {
		return out
	}
	var light, cover, dark int64
	for p := out.Pix; len(p) >= 4; p = p[4:] {
		shade := int64(luma(p[0], p[1], p[2]))
		light, cover = light+shade, cover+int64(p[3])
		if 2*shade < int64(p[3]) {
			dark += int64(p[3])
		}
	}
	// Where there is dark as well as light, the picture brings its own contrast.
	onBlack := 3*light > 2*cover && 200*dark < cover
	for p := out.Pix; len(p) >= 4; p = p[4:] {
		if behind := 255 - p[3]; !onBlack {
			p[0], p[1], p[2] = p[0]+behind, p[1]+behind, p[2]+behind
		}
		p[3] = 255
	}
	return out
}

func luma(r, g, b uint8) uint8 { return uint8((77*uint(r) + 150*uint(g) + 29*uint(b) + 128) >> 8) }

// RGBA returns a picture in the form that this package works on. It is img itself where that has the form.
func RGBA(img image.Image) *image.RGBA {
	if same, ok := img.(*image.RGBA); ok && same.Rect.Min == (image.Point{}) && same.Stride == 4*same.Rect.Dx() {
		return same
	}
	return Crop(img, img.Bounds())
}

// Crop copies the part of a picture that lies in area.
func Crop(img image.Image, area image.Rectangle) *image.RGBA {
	area = area.Intersect(img.Bounds())
	out := image.NewRGBA(image.Rectangle{Max: area.Size()})
	draw.Draw(out, out.Rect, img, area.Min, draw.Src)
	return out
}

// Gray returns the brightness of a picture.
func Gray(img image.Image) *image.Gray {
	from := RGBA(img)
	out := image.NewGray(from.Rect)
	for i := range out.Pix {
		p := from.Pix[4*i : 4*i+3]
		out.Pix[i] = luma(p[0], p[1], p[2])
	}
	return out
}
