// Package widgets makes out controls from pixels, for programs that have no accessibility tree. It goes by what most
// toolkits share: a control is an even rectangle, a button's text is centred, and a label stands to the left or above.
package widgets

import (
	"cmp"
	"image"
	"slices"
	"unicode/utf8"

	"github.com/oa/oa/internal/aim"
	"github.com/oa/oa/internal/picture"
	"github.com/oa/oa/internal/sight"
)

// A page is a picture while it is taken apart. It starts at 0,0.
type page struct {
	colour *image.RGBA
	gray   *image.Gray
	// em is the height of a line of text, by which most distances go.
	em       int
	controls []control
	// free is the text that lies on no control, and may be a label.
	free []text
}

// Elements returns what a picture shows, from the top, given the lines that were read in it.
// A label is a Text element, and also gives its Name to its control.
func Elements(img *image.RGBA, lines []sight.Line) []aim.Element {
	p := &page{colour: picture.RGBA(img)}
	p.gray = picture.Gray(p.colour)
	texts := make([]text, len(lines))
	for i, line := range lines {
		texts[i] = textOf(line)
		shift(texts[i], img.Rect.Min.Mul(-1))
	}
	p.em = usualHeight(texts)
	faces := slices.DeleteFunc(facesOf(p.gray), func(f face) bool { return 5*f.box.Dy() < 4*p.em || f.box.Dx() < leastFace+4 })
	elements, texts := p.toggles(texts, faces)
	p.distribute(texts, p.innermost(faces, elements))
	for _, c := range p.controls {
		elements = append(elements, p.elementsOf(c)...)
	}
	elements = append(elements, plain(p.free)...)
	for i := range elements {
		elements[i].Box, elements[i].Words = elements[i].Box.Add(img.Rect.Min), slices.Clone(elements[i].Words)
		shift(elements[i].Words, img.Rect.Min)
	}
	order(elements, p.em)
	return elements
}

func shift(words []aim.Word, by image.Point) {
	for i := range words {
		words[i].Box = words[i].Box.Add(by)
	}
}

func order(elements []aim.Element, em int) {
	slices.SortStableFunc(elements, func(a, b aim.Element) int { return centre(a.Box).Y - centre(b.Box).Y })
	for rest := elements; len(rest) > 0; {
		n := 1
		for n < len(rest) && centre(rest[n].Box).Y-centre(rest[0].Box).Y <= em/2 {
			n++
		}
		slices.SortStableFunc(rest[:n], func(a, b aim.Element) int { return cmp.Compare(a.Box.Min.X, b.Box.Min.X) })
		rest = rest[n:]
	}
}

// toggles takes out the check boxes and radio buttons with their labels, of which one line may hold several.
func (p *page) toggles(texts []text, faces []face) (elements []aim.Element, rest []text) {
	for _, t := range texts {
		starts := p.indicators(t, faces)
		if len(starts) == 0 || starts[0].word > 0 {
			starts = append([]toggle{{}}, starts...)
		}
		for i, start := range starts {
			end := len(t)
			if i+1 < len(starts) {
				end = starts[i+1].word
			}
			switch label := t[start.word:end].without(start.box); {
			case len(label) == 0:
			case start.role == "" || !label.wordy():
				rest = append(rest, label)
			default:
				e := aim.Element{Role: start.role, Name: label.label(), Box: start.box, Checked: p.ticked(start.box), Seen: true}
				elements = append(elements, e, label.element(aim.Text))
			}
		}
	}
	return elements, rest
}

// A toggle is an indicator before a word of a text.
type toggle struct {
	word int
	role aim.Role
	box  image.Rectangle
}

func (p *page) indicators(t text, faces []face) (found []toggle) {
	for i, word := range t {
		if i > 0 && word.Box.Min.X+2 < t[i-1].Box.Max.X+p.em/2 {
			continue
		}
		role, box := p.indicator(word.Box)
		if role == "" && i == 0 && len(t) > 1 && utf8.RuneCountInString(word.Text) == 1 {
			// The box of an indicator that was read as a letter is less true than that of its label.
			role, box = p.indicator(t[1].Box)
		}
		// Within a line, it has to be clear of the word before, and round ones are too like the letter.
		if role == "" || i > 0 && (box.Min.X < t[i-1].Box.Max.X+p.em/2 || len(found) == 0 && role == aim.Radio) {
			continue
		}
		onButton := slices.ContainsFunc(faces, func(f face) bool {
			return box.In(f.box) && !p.tall(f) && box.Min.X-f.box.Min.X > 5 && f.box.Dx() < t.box().Dx()+8*p.em && f.bordered(p.gray)
		})
		if !onButton && (len(found) == 0 || found[len(found)-1].box != box) {
			found = append(found, toggle{i, role, box})
		}
	}
	return found
}

// innermost leaves out the faces that hold controls, and those that are indicators.
func (p *page) innermost(faces []face, toggles []aim.Element) []face {
	return slices.DeleteFunc(slices.Clone(faces), func(f face) bool {
		holds := func(other face) bool {
			return other.box != f.box && other.box.In(f.box) && (2*other.box.Dx() >= 3*other.box.Dy() && other.box.Dx() > 3*p.em || 2*other.box.Dx() > f.box.Dx())
		}
		return slices.ContainsFunc(faces, holds) ||
			slices.ContainsFunc(toggles, func(e aim.Element) bool { return e.Role != aim.Text && e.Box.Overlaps(f.box) })
	})
}

// distribute gives each word to the smallest face that it lies on.
func (p *page) distribute(texts []text, faces []face) {
	slices.SortStableFunc(faces, func(a, b face) int { return a.box.Dx()*a.box.Dy() - b.box.Dx()*b.box.Dy() })
	for _, f := range faces {
		p.controls = append(p.controls, control{face: f})
	}
	owner := func(word aim.Word) int {
		return slices.IndexFunc(faces, func(f face) bool { return centre(word.Box).In(f.box) && word.Box.Dx() <= f.box.Dx()+p.em })
	}
	for _, t := range texts {
		for _, f := range faces {
			t = t.partedAt(f.box, p.em)
		}
		for len(t) > 0 {
			at, n := owner(t[0]), 1
			for n < len(t) && owner(t[n]) == at {
				n++
			}
			if at < 0 {
				p.free = append(p.free, t[:n])
			} else {
				p.controls[at].texts = append(p.controls[at].texts, t[:n])
			}
			t = t[n:]
		}
	}
}
