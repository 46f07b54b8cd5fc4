package outline

import (
	"cmp"
	"image"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

const (
	// longestLabel is in bytes. A longer text is prose.
	longestLabel = 80
	// reach is the most nodes of a row, a card or a field's wrapper.
	reach = 400
)

func (n *Node) size() int { return n.last - n.first }

func (n *Node) isControl() bool { return n.Role != "" && n.Shown && !n.wraps }

// takesInput is true of the controls that are named by a label and not by their content.
func (n *Node) takesInput() bool {
	return n.holdsValue() || n.Role == Listbox || n.Role == File || n.Role == Checkbox || n.Role == Radio || n.Role == Switch
}

// unlabelled is true of such a control with at most a placeholder.
func (n *Node) unlabelled() bool {
	return n.Shown && n.takesInput() && (n.Name == "" || n.Name == n.hint)
}

func worded(n *Node) bool {
	return n.isText() && n.Shown && strings.ContainsFunc(n.Text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) })
}

// plain is true of words that belong to no control.
func plain(n *Node) bool { return worded(n) && n.Control() == n }

// ownTexts returns the plain texts of the smallest box round a field that has any, if no other field shares it.
func (n *Node) ownTexts() []*Node {
	for box := n.Parent; box != nil && box.size() < reach && box.Tag != "#document"; box = box.Parent {
		if len(box.Where(func(each *Node) bool { return each.Shown && each.takesInput() })) > 1 {
			return nil
		}
		if texts := box.Where(func(each *Node) bool { return plain(each) && !n.Contains(each) }); len(texts) > 0 {
			return texts
		}
	}
	return nil
}

// nameByFloatingLabel names a field after the text that lies over it, or that has risen from there to its upper edge.
func (n *Node) nameByFloatingLabel() {
	const rise = 12
	// What lies over a drawn list is its choice, and over an editor a prompt.
	if !n.unlabelled() || !n.is("input", "textarea", "select") || !n.holdsValue() || n.Role == Slider || n.Role == Combobox && n.Tag != "select" {
		return
	}
	// A unit or a counter stands at the far end.
	start := image.Rect(n.Box.Min.X, n.Box.Min.Y, n.Box.Min.X+n.Box.Dx()/2, n.Box.Max.Y-n.Box.Dy()/4)
	if n.Doc.Root.rightToLeft() {
		start = start.Add(image.Pt(n.Box.Dx()/2, 0))
	}
	risen := start.Union(start.Sub(image.Pt(0, rise)))
	for _, text := range n.neighbours() {
		label := text.Parent
		if label.Contains(n) || len(text.Text) > longestLabel || !strings.ContainsFunc(text.Text, unicode.IsLetter) {
			continue
		}
		lifted := text.Closest(func(each *Node) bool {
			return each.Contains(n) || !each.isText() && each.style != nil && each.style.outOfFlow()
		})
		if lifted.Contains(n) && !text.Box.Inset(2).Overlaps(start) || !lifted.Contains(n) && (!text.Box.Overlaps(risen) || len(lifted.Where(worded)) > 2) {
			continue
		}
		// The suggestions or the complaint of the field above may lie over this one too.
		shared := text.Closest(func(each *Node) bool { return each.Contains(n) }).has(func(each *Node) bool { return each != n && each.takesInput() })
		if label.Tag == "li" || shared && (n.Name != "" || label.Role != "" || text.first < n.first && !text.Box.In(n.Box)) {
			continue
		}
		n.Name, n.floats = Clip(strings.TrimRight(label.Content(), ":* "), longestName), true
		label.Role, label.labelled, label.spoken = "", n, true
		return
	}
}

// neighbours returns the texts that may float over a field: those of its nearest siblings, or else of its wrapper's.
func (n *Node) neighbours() (texts []*Node) {
	const small = 8
	free := func(each *Node) bool {
		return worded(each) && (each.Control() == each && each.Parent.Role == "" || each.Parent.Role == Clickable)
	}
	for own := n; own.Parent != nil && (own == n || own.size() < small) && len(texts) == 0; own = own.Parent {
		at := own.index()
		for _, sibling := range own.Parent.Children[max(at-4, 0):min(at+5, len(own.Parent.Children))] {
			if sibling.size() < small && !sibling.has((*Node).takesInput) {
				texts = append(texts, sibling.Where(free)...)
			}
		}
	}
	return texts
}

// labelBeside returns the text that a person takes for an unlabelled control's label, or nil.
func (n *Node) labelBeside() *Node {
	texts := n.ownTexts()
	if len(texts) == 0 {
		// In a form with no wrappers, it is the sibling on the usual side.
		step := -1
		if n.Role == Checkbox || n.Role == Radio {
			step = 1
		}
		for i := n.index() + step; i >= 0 && i < len(n.Parent.Children) && len(texts) == 0; i += step {
			sibling := n.Parent.Children[i]
			if sibling.size() > reach || sibling.has((*Node).isControl) {
				break
			}
			texts = sibling.Where(plain)
		}
	}
	if cell := n.Closest((*Node).isCell); len(texts) == 0 && cell != nil && cell.size() < reach {
		cells := cell.Parent.cells()
		if at := slices.Index(cells, cell); at > 0 && !cells[at-1].has((*Node).takesInput) {
			texts = cells[at-1].Where(plain)
		}
	}
	if len(texts) == 0 || len(texts) > 3 || len(texts[0].Text) > longestName || texts[0].first > n.first && n.holdsValue() {
		return nil
	}
	if gap := max(texts[0].Box.Min.Y-n.Box.Max.Y, n.Box.Min.Y-texts[0].Box.Max.Y); gap > 60 {
		return nil
	}
	return texts[0]
}

func (n *Node) index() int {
	i, _ := slices.BinarySearchFunc(n.Parent.Children, n.first, func(each *Node, first int) int { return each.first - first })
	return i
}

// has reports whether n or anything below it is wanted.
func (n *Node) has(wanted func(*Node) bool) bool {
	return !n.walk(func(each *Node) bool { return !wanted(each) })
}

func (n *Node) cells() []*Node {
	return slices.DeleteFunc(slices.Clone(n.Children), func(each *Node) bool { return !each.isCell() || !each.Shown })
}

// headerCells returns the column headers of the table that n is in, the lowest row of them first.
func (n *Node) headerCells() (headers []*Node) {
	table := n.Closest(func(each *Node) bool {
		return each.Tag == "table" || slices.Contains([]string{"table", "grid", "treegrid"}, each.aria())
	})
	if table == nil {
		return nil
	}
	for row := range table.All() {
		if !row.isRow() {
			continue
		}
		cells := row.cells()
		data := slices.ContainsFunc(cells, func(c *Node) bool {
			return c.Tag != "th" && c.aria() != "columnheader" && (c.has(worded) || c.has((*Node).isControl))
		})
		switch {
		case row.last >= n.first:
			return headers
		case !data || row.Parent.Tag == "thead":
			headers = append(cells, headers...)
		case headers == nil && len(cells) > 2 && !row.has((*Node).isControl):
			// A table with no header cells uses its first row so.
			return cells
		default:
			return headers
		}
	}
	return headers
}

// columnHeaders returns those that stand over n. Their boxes tell, since cells may span rows and columns.
func (n *Node) columnHeaders() []*Node {
	cell := n.Closest((*Node).isCell)
	if span, _ := strconv.Atoi(cmp.Or(cell, n).Attr("colspan")); cell == nil || span > 1 {
		return nil
	}
	middle := (cell.Box.Min.X + cell.Box.Max.X) / 2
	return slices.DeleteFunc(n.headerCells(), func(h *Node) bool { return middle < h.Box.Min.X || middle >= h.Box.Max.X || !h.has(worded) })
}

// repeatsLink is true of a link that is only a decorative picture, beside one with words that leads to the same page.
func (n *Node) repeatsLink() bool {
	if n.Role != Link || n.Name != "" || !n.has(func(each *Node) bool { return each.Tag == "img" }) {
		return false
	}
	for box := n.Parent; box != nil && box.size() < reach/4; box = box.Parent {
		if box.has(func(each *Node) bool { return each != n && each.Shown && n.sameAs(each) && each.hasShownText() }) {
			return true
		}
	}
	return false
}
