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

// Tighten shrinks a box to its ink, less the lines of a frame that run right through it. Without any, it stays as it is.
func (k Ink) Tighten(box image.Rectangle) image.Rectangle {
	within := box.Intersect(k.gray.Rect)
	w, h := within.Dx(), within.Dy()
	rows, columns := make([]int, h), make([]int, w)
	each := func(visit func(x, y int)) {
		for y := range h {
			for x := range w {
				if k.At(within.Min.X+x, within.Min.Y+y) >= inked {
					visit(x, y)
				}
			}
		}
	}
	each(func(x, y int) { rows[y], columns[x] = rows[y]+1, columns[x]+1 })
	var tight image.Rectangle
	each(func(x, y int) {
		if rule, post := 10*rows[y] >= 9*w && rows[y] > h, columns[x] >= h-1; !rule && !post {
			tight = tight.Union(image.Rect(x, y, x+1, y+1))
		}
	})
	if tight.Empty() {
		return box
	}
	return tight.Add(within.Min)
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
