package widgets

import (
	"image"
	"slices"
	"strings"

	"github.com/oa/oa/internal/aim"
)

// A control is a face with what is written on it.
type control struct {
	face
	texts []text
}

func (c control) caption() text { return slices.Concat(c.texts...) }

func (p *page) tall(f face) bool { return f.box.Dy() > 4*p.em+4 }

// elementsOf returns what a face is. One that is no control gives only its text.
func (p *page) elementsOf(c control) []aim.Element {
	if p.tall(c.face) {
		return p.area(c)
	}
	if role, sign := p.opener(c.face); role != "" {
		return p.chooser(c, role, sign)
	}
	w, h := c.box.Dx(), c.box.Dy()
	inside := c.box.Inset(min(h/6, 4))
	ink, _ := stencilOf(p.gray, inside, c.shade, 40).ink(inside)
	left, right := ink.Min.X-c.box.Min.X, c.box.Max.X-ink.Max.X
	// Ink at both ends is no caption if the words are all at the left one.
	flush := len(c.texts) > 0 && left < p.em/2 && c.box.Max.X-c.caption().box().Max.X > 2*p.em
	switch masked := 2*w >= 3*h && p.masked(c.face); {
	case masked && (left < right-p.em || p.labelOf(c.box) != nil && w > 4*h):
		return []aim.Element{{Role: aim.Password, Name: p.labelOf(c.box).label(), Box: c.box, Seen: true}}
	case !ink.Empty() && !flush && distance(left, right) <= max(4, p.em/2, min(left, right)/4):
		if !p.oneCaption(c) {
			return plain(c.texts)
		}
		button := c.caption().element(aim.Button)
		button.Box = c.box
		return []aim.Element{button}
	case 2*w < 3*h || len(c.texts) > 1 && !sameRow(c.texts):
		return plain(c.texts)
	}
	return p.field(c)
}

func sameRow(texts []text) bool {
	first := texts[0].box()
	return !slices.ContainsFunc(texts, func(t text) bool { return t.box().Min.Y >= first.Max.Y || t.box().Max.Y <= first.Min.Y })
}

// oneCaption is false for a bar with several entries or a title.
func (p *page) oneCaption(c control) bool {
	return len(c.texts) == 1 && (c.box.Dx() <= c.texts[0].box().Dx()+16*p.em || c.bordered(p.gray) && c.box.Dx() < 50*p.em)
}

func plain(texts []text) (elements []aim.Element) {
	for _, t := range texts {
		elements = append(elements, t.element(aim.Text))
	}
	return elements
}

func (p *page) chooser(c control, role aim.Role, sign image.Rectangle) []aim.Element {
	shown := slices.Concat(withoutIcons([]text{c.caption().without(sign)})...)
	if len(c.texts) > 2 {
		return plain(c.texts)
	}
	e := aim.Element{Role: role, Name: p.labelOf(c.box).label(), Value: shown.String(), Box: c.box.Union(sign), Seen: true}
	if len(shown) == 0 {
		return []aim.Element{e}
	}
	if e.Name == "" {
		e.Name, e.Words = e.Value, shown
		return []aim.Element{e}
	}
	return []aim.Element{e, shown.element(aim.Text)}
}

// field keeps what is written in it as Text too, since a row of a list looks much the same.
func (p *page) field(c control) []aim.Element {
	c.texts = withoutIcons(c.texts)
	label, content := p.labelOf(c.box), c.caption()
	e := aim.Element{Role: aim.Field, Name: label.label(), Box: c.box, Seen: true}
	bordered := c.bordered(p.gray)
	switch {
	case len(c.texts) > 2 || label == nil && (c.box.Dx() < 3*c.box.Dy() || p.inTable(c)):
		return plain(c.texts)
	case len(c.texts) == 1 && p.faint(c) && (bordered || label != nil || strings.HasPrefix(content.String(), "Search")):
		if e.Hint = content.String(); label == nil {
			e.Name, e.Words = e.Hint, content
		}
		if Secret(e.Name) {
			e.Role = aim.Password
		}
		return []aim.Element{e}
	case Secret(e.Name):
		e.Role = aim.Password
		return []aim.Element{e}
	case !bordered && (label == nil || len(c.texts) > 0 && !strings.HasSuffix(label.String(), ":") && p.leftOf(c.box) == nil):
		return plain(c.texts)
	}
	e.Value = content.String()
	return append([]aim.Element{e}, plain(c.texts)...)
}

// withoutIcons drops what OCR makes of a caret, and of the magnifying glass in a search field.
func withoutIcons(texts []text) (rest []text) {
	for i, t := range texts {
		if i == 0 && len(t) > 0 && t[0].Text == "Q" {
			t = t[1:]
		}
		if len(t) > 0 && strings.Trim(t.String(), "[]| ") != "" {
			rest = append(rest, t)
		}
	}
	return rest
}

// faint is true of a placeholder.
func (p *page) faint(c control) bool {
	return 100*contrastIn(p.gray, c.caption().box().Intersect(c.box.Inset(2)), c.shade) < 66*max(c.shade, 255-c.shade)
}

// inTable is true of a cell with another right beside it.
func (p *page) inTable(c control) bool {
	return slices.ContainsFunc(p.controls, func(other control) bool {
		return other.box.Min.Y == c.box.Min.Y && other.box.Max.Y == c.box.Max.Y && other.box != c.box && other.box.Overlaps(c.box.Inset(-3))
	})
}

// area is for a field of several lines, which only a label tells from a panel.
func (p *page) area(c control) []aim.Element {
	label, content := p.labelOf(c.box), c.caption().box()
	fromCorner := len(c.texts) == 0 || content.Min.X-c.box.Min.X <= p.em && content.Min.Y-c.box.Min.Y <= p.em
	if label == nil || !fromCorner || !c.bordered(p.gray) || len(c.texts) == 0 && contrastIn(p.gray, c.box.Inset(p.em), c.shade) > 40 {
		return plain(c.texts)
	}
	rows := make([]string, len(c.texts))
	for i, t := range c.texts {
		rows[i] = t.String()
	}
	return append([]aim.Element{{Role: aim.Field, Name: label.label(), Value: strings.Join(rows, "\n"), Box: c.box, Seen: true}}, plain(c.texts)...)
}
