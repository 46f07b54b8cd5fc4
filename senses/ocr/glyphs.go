package ocr

import "image"

// The bits of an edge map say how a pixel differs from the one on its left and from the one above.
const (
	darkerThanLeft uint8 = 1 << iota
	lighterThanLeft
	darkerThanAbove
	lighterThanAbove

	upright = darkerThanLeft | lighterThanLeft
	level   = darkerThanAbove | lighterThanAbove
)

const (
	// edgeStep is low enough for greyed-out text, and above the noise of a JPEG.
	edgeStep = 20
	// shortestRule and shortestPost are the least lengths of a frame's level and upright lines.
	shortestRule, shortestPost = 20, 30
	tallestGlyph               = 160
)

// Edges show text of any colour on any background, where a threshold would show one kind.
type edges struct {
	bits  []uint8
	width int
}

func edgesOf(gray *image.Gray, step int) edges {
	w := gray.Rect.Dx()
	e := edges{make([]uint8, w*gray.Rect.Dy()), w}
	var kinds [511]uint8
	for d := step; d <= 255; d++ {
		kinds[255-d], kinds[255+d] = darkerThanLeft, lighterThanLeft
	}
	for y := range gray.Rect.Dy() {
		row, above, out := gray.Pix[y*gray.Stride:][:w], gray.Pix[max(y-1, 0)*gray.Stride:][:w], e.bits[y*w:][:w]
		for x := 1; x < w; x++ {
			v := 255 + int(row[x])
			out[x] = kinds[v-int(row[x-1])] | kinds[v-int(above[x])]<<2
		}
	}
	return e
}

// glyphs returns the boxes of letters, of runs of letters and of icons, but not of frames and rules.
func glyphs(gray *image.Gray, step int) (boxes []image.Rectangle) {
	e := edgesOf(gray, step)
	for _, blob := range Blobs(e.bits, e.width) {
		// No stroke of a letter is longer than the letter is high.
		if h := blob.Box.Dy(); h <= tallestGlyph && e.longestRule(blob) < max(h, shortestRule) {
			boxes = append(boxes, blob.Box)
			continue
		}
		for _, rest := range e.withoutRules(blob) {
			w, h := rest.Box.Dx(), rest.Box.Dy()
			// What is left of a frame's side may be round, or short.
			side := 10*h >= 8*blob.Box.Dy() && 10*w < 6*h && blob.Box.Dy() >= 16 || h >= 12 && 3*w <= h
			if !side && h <= tallestGlyph {
				boxes = append(boxes, rest.Box)
			}
		}
	}
	return boxes
}

// stretch counts the pixels from at on, in steps of by, that have the same edge among kinds.
func (e edges) stretch(at, by, limit int, kinds uint8) (n int) {
	for kind := e.bits[at] & kinds; kind != 0 && n < limit && at < len(e.bits) && e.bits[at]&kinds == kind; at += by {
		n++
	}
	return n
}

func (e edges) longestRule(blob Blob) (longest int) {
	for _, r := range blob.Runs {
		for x := int(r.From); int(r.To)-x > longest; {
			n := e.stretch(int(r.Y)*e.width+x, 1, int(r.To)-x, level)
			longest, x = max(longest, n), x+max(n, 1)
		}
	}
	return longest
}

// withoutRules frees the text that touches an underline or a table's grid.
func (e edges) withoutRules(blob Blob) []Blob {
	erase := func(at, by, limit, shortest int, kinds uint8) {
		if n := e.stretch(at, by, limit, kinds); n >= shortest {
			for i := range n {
				e.bits[at+i*by] &^= kinds
			}
		}
	}
	var rest []Run
	for _, r := range blob.Runs {
		row := int(r.Y) * e.width
		for x := int(r.From); x < int(r.To); x++ {
			erase(row+x, 1, int(r.To)-x, shortestRule, level)
			erase(row+x, e.width, len(e.bits), shortestPost, upright)
		}
		rest = appendRuns(rest, e.bits[row+int(r.From):row+int(r.To)], int(r.Y), int(r.From))
	}
	return connect(rest)
}
