package widgets

import (
	"image"
	"strings"
)

// labelOf returns the free text that names a control, or nil: the one on its left, else the one above it.
func (p *page) labelOf(box image.Rectangle) text {
	left, above := p.leftOf(box), p.above(box)
	if left == nil {
		return above
	}
	if far := box.Min.X-left.box().Max.X > 12*p.em; far && above != nil && !strings.HasSuffix(left.String(), ":") {
		return above
	}
	return left
}

func (p *page) leftOf(box image.Rectangle) (nearest text) {
	for _, t := range p.free {
		at := t.box()
		if y := centre(at).Y; t.wordy() && y >= box.Min.Y && y < box.Max.Y && at.Max.X <= box.Min.X+p.em/2 && (nearest == nil || at.Max.X > nearest.box().Max.X) {
			nearest = t
		}
	}
	at := nearest.box()
	if nearest == nil || box.Min.X-at.Max.X > 30*p.em || !p.open(at, box) {
		return nil
	}
	return nearest
}

// open says whether nothing but background lies between a label and the border of the control on its right.
func (p *page) open(label, control image.Rectangle) bool {
	// OCR may have left out a colon or a star.
	from, to, y := label.Max.X+p.em, control.Min.X-max(8, p.em/2), centre(label).Y
	paper := commonShade(p.gray, label.Inset(-2))
	for x := from; x < to; x++ {
		if distance(shadeAt(p.gray, x, y), paper) > 3*evenStep {
			return false
		}
	}
	return true
}

func (p *page) above(box image.Rectangle) (nearest text) {
	for _, t := range p.free {
		at := t.box()
		aligned := distance(at.Min.X, box.Min.X) <= p.em+2 || distance(centre(at).X, centre(box).X) <= p.em
		if gap := box.Min.Y - at.Max.Y; t.wordy() && aligned && gap >= -p.em/2 && 2*gap <= 5*p.em && (nearest == nil || at.Max.Y > nearest.box().Max.Y) {
			nearest = t
		}
	}
	between := image.Rect(box.Min.X, nearest.box().Max.Y, box.Max.X, box.Min.Y)
	for _, c := range p.controls {
		if centre(c.box).Y > between.Min.Y && c.box.Overlaps(between) {
			return nil
		}
	}
	return nearest
}
