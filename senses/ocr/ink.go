package ocr

import "image"

// Ink tells the text in one box from its background, in a light theme or a dark one.
type Ink struct {
	gray *image.Gray
	// contrast is negative for dark text.
	paper, contrast int
	// plain is set where the background is even, as that of text is and that of a photograph's details is not.
	plain bool
}

type histogram struct {
	counts [256]int
	total  int
}

func (h *histogram) add(gray *image.Gray, area image.Rectangle) {
	area = area.Intersect(gray.Rect)
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for _, v := range gray.Pix[gray.PixOffset(area.Min.X, y):][:area.Dx()] {
			h.counts[v]++
		}
	}
	h.total += area.Dx() * area.Dy()
}

func (h *histogram) percentile(p int) int {
	seen := 0
	for v, n := range h.counts {
		if seen += n; 100*seen > p*h.total {
			return v
		}
	}
	return 255
}

// InkOf takes the background from just around the box.
func InkOf(gray *image.Gray, box image.Rectangle) Ink {
	var around, within histogram
	outer := box.Inset(-1).Intersect(gray.Rect)
	around.add(gray, image.Rect(outer.Min.X, outer.Min.Y, outer.Max.X, outer.Min.Y+1))
	around.add(gray, image.Rect(outer.Min.X, outer.Max.Y-1, outer.Max.X, outer.Max.Y))
	around.add(gray, image.Rect(outer.Min.X, outer.Min.Y, outer.Min.X+1, outer.Max.Y))
	around.add(gray, image.Rect(outer.Max.X-1, outer.Min.Y, outer.Max.X, outer.Max.Y))
	within.add(gray, box)
	ink := Ink{gray: gray, paper: around.percentile(50)}
	dark, light := within.percentile(2)-ink.paper, within.percentile(98)-ink.paper
	if ink.contrast = light; -dark > light {
		ink.contrast = dark
	}
	strength := max(ink.contrast, -ink.contrast)
	// The shape of a row of words makes up for some pattern behind it.
	leeway := strength / 4
	if box.Dx() >= 3*box.Dy() {
		leeway = strength / 2
	}
	ink.plain = strength >= 24 && around.percentile(70)-around.percentile(30) <= leeway
	return ink
}

// At is 0 for the background and 255 for the text's own colour.
func (k Ink) At(x, y int) uint8 {
	if k.contrast == 0 {
		return 0
	}
	return uint8(min(max((int(k.gray.Pix[k.gray.PixOffset(x, y)])-k.paper)*255/k.contrast, 0), 255))
}

const inked = 80

// Tighten shrinks a box to its letters. Without any, it stays as it is.
func (k Ink) Tighten(box image.Rectangle) image.Rectangle {
	within := box.Intersect(k.gray.Rect)
	size := within.Size()
	mask := make([]uint8, size.X*size.Y)
	for i := range mask {
		mask[i] = k.At(within.Min.X+i%size.X, within.Min.Y+i/size.X) / inked
	}
	var tight image.Rectangle
	for _, blob := range Blobs(mask, size.X) {
		if !intrudes(blob, size) {
			tight = tight.Union(blob.Box)
		}
	}
	if tight.Empty() {
		return box
	}
	return tight.Add(within.Min)
}

// intrudes is true of a piece of a frame, or of the next line, in a box of some size.
func intrudes(blob Blob, size image.Point) bool {
	b, area := blob.Box, 0
	for _, r := range blob.Runs {
		area += int(r.To - r.From)
	}
	wiry := 5*area < b.Dx()*b.Dy() || 5*b.Dy() < size.Y
	if wiry && b.Dx() > size.Y && 2*b.Dx() > size.X {
		return true
	}
	cut := b.Min.Y == 0 || b.Max.Y == size.Y
	return cut && (wiry || 6*b.Dx() < b.Dy() || b.Min.Y > size.Y/2 || b.Max.Y <= size.Y/2)
}

// Gap returns the widest stretch of columns in an area that has no ink.
func (k Ink) Gap(area image.Rectangle) (from, to int) {
	area = area.Intersect(k.gray.Rect)
	start := area.Min.X
	for x := area.Min.X; x < area.Max.X; x++ {
		for y := area.Min.Y; y < area.Max.Y && start <= x; y++ {
			if k.At(x, y) >= inked {
				start = x + 1
			}
		}
		if x+1-start > to-from {
			from, to = start, x+1
		}
	}
	return from, to
}
