package widgets

import (
	"image"
	"slices"
)

// shortestRing is the least length, in pixels, of a dotted line. No letter has so many stripes.
const shortestRing = 11

// WithoutRings returns a copy of a picture with no dotted lines. Toolkits draw them tightly round the caption
// that has the focus, which OCR then cannot read.
func WithoutRings(img *image.RGBA) *image.RGBA {
	clean := &image.RGBA{Pix: slices.Clone(img.Pix), Stride: img.Stride, Rect: img.Rect}
	inner := img.Rect.Inset(2)
	for y := inner.Min.Y; y < inner.Max.Y; y++ {
		eraseDots(img, clean, img.PixOffset(inner.Min.X, y), inner.Dx(), 4, img.Stride)
	}
	for x := inner.Min.X; x < inner.Max.X; x++ {
		eraseDots(img, clean, img.PixOffset(x, inner.Min.Y), inner.Dy(), img.Stride, 4)
	}
	return clean
}

// eraseDots follows n pixels from an offset. along and across are the distances to a pixel's neighbours.
func eraseDots(img, clean *image.RGBA, start, n, along, across int) {
	const green, visible = 1, 24
	at := func(i, aside int) int { return int(img.Pix[start+i*along+aside*across+green]) }
	apart := func(a, b int) int { return max(a-b, b-a) }
	var to int
	for from := 0; from < n; from = to + 1 {
		for to = from; to < n && at(to, 0) == at(to-2, 0) && apart(at(to, 0), at(to-1, 0)) > visible; {
			to++
		}
		if to-from+2 < shortestRing {
			continue
		}
		// The gaps between the dots are those that look like what lies beside the line.
		unlike := [2]int{}
		for i := from; i < to; i++ {
			unlike[i%2] += min(apart(at(i, 0), at(i, -1)), apart(at(i, 0), at(i, 1)))
		}
		gap := from
		if unlike[(from+1)%2] < unlike[from%2] {
			gap++
		}
		for i := from - 2; i < to; i++ {
			copy(clean.Pix[start+i*along:][:4], img.Pix[start+gap*along:])
		}
	}
}
