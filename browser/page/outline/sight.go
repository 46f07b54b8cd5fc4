package outline

import (
	"image"
	"image/color"
	"slices"
	"strings"
	"unicode"
)

// sight is what an element passes down about whether its content can be seen.
type sight struct {
	gone, faded bool
	// collapsed is set inside a box with no room that cuts off its content.
	// An absolutely placed element gets out of that, unless trapped says that its anchor is inside too.
	collapsed, trapped bool
	// scrolled is set where content may lie above or left of the page and still be reached.
	scrolled bool
}

// farOff is how far before the page's edge something has to lie to count as put away.
const farOff = 400

// see decides what a person could see of n and all below it, if they scrolled.
func see(n *Node, s sight) {
	if n.Tag == "#document" {
		s = sight{gone: !n.topOrInShownFrame(), faded: s.faded, scrolled: n.rightToLeft()}
	} else if n.style != nil {
		s = s.enter(n)
		drawn := !s.gone && !s.collapsed && !n.style.invisible && !s.putAway(n)
		if n.isText() || n.pseudo {
			if n.pseudo {
				n.Text = strings.Map(withoutIcons, n.Text)
			}
			n.readable = drawn && n.Text != "" && !n.style.tiny
			n.Shown = n.readable && !s.faded && !n.blendsIn()
		} else {
			// A control that is merely transparent is mostly one that shows under the pointer, or lies over its own picture.
			n.Shown = drawn && (!s.faded || !n.style.untouchable && nativeRole(n)+controlRoles[n.aria()] != "")
		}
	}
	folded := n.Tag == "details" && !n.Has("open")
	for _, child := range n.Children {
		inner := s
		inner.gone = s.gone || folded && child.Tag != "summary" || n.style != nil && n.style.contentVisibility == "hidden"
		see(child, inner)
	}
}

func (n *Node) topOrInShownFrame() bool {
	return n.Parent == nil || n.Parent.Shown && n.Parent.Box.Dx() > 2 && n.Parent.Box.Dy() > 2
}

func (n *Node) rightToLeft() bool {
	return slices.ContainsFunc(n.Children, func(root *Node) bool { return strings.EqualFold(root.Attr("dir"), "rtl") })
}

// withoutIcons drops the characters that mean something only in an icon font.
func withoutIcons(r rune) rune {
	if unicode.Is(unicode.Co, r) {
		return -1
	}
	return r
}

func (s sight) enter(n *Node) sight {
	if n.isText() {
		return s
	}
	st, inView := n.style, n.Box.Overlaps(n.Doc.viewport)
	switch st.position {
	case "fixed":
		s.collapsed, s.trapped = false, false
		s.gone = s.gone || !n.Box.Empty() && !inView
	case "absolute":
		s.collapsed = s.trapped
	}
	s.gone = s.gone || st.cutAway
	// Many pages fade each section in as it is scrolled to.
	s.faded = s.faded || st.transparent && (inView || !st.animated || st.outOfFlow())
	clips := st.overflowX != "visible" || st.overflowY != "visible"
	if clips && !n.passesOverflowOn() && st.display != "inline" {
		s.collapsed = s.collapsed || st.overflowX != "visible" && n.Box.Dx() <= 1 || st.overflowY != "visible" && n.Box.Dy() <= 1
		n.Scrolls = n.overflows() && !n.is("textarea", "select", "input")
		s.scrolled = s.scrolled || n.Scrolls && !n.contentBox(false).In(image.Rectangle{Min: n.Box.Min.Sub(image.Pt(farOff, farOff)), Max: image.Pt(1<<30, 1<<30)})
	}
	s.trapped = s.trapped || s.collapsed && st.position != "static"
	return s
}

// passesOverflowOn is true of the element whose overflow style is the window's.
func (n *Node) passesOverflowOn() bool {
	return n.Tag == "html" || n.Tag == "body" && n.Parent.style != nil && n.Parent.style.overflowY == "visible"
}

// overflows goes by the boxes, since Chrome takes twice as long over a capture that has the scroll sizes.
func (n *Node) overflows() bool {
	scrolls := func(overflow string) bool { return overflow == "auto" || overflow == "scroll" }
	if !scrolls(n.style.overflowX) && !scrolls(n.style.overflowY) {
		return false
	}
	const slack = 4
	content := n.contentBox(true).Union(n.Box)
	return scrolls(n.style.overflowY) && content.Dy() > n.Box.Dy()+slack || scrolls(n.style.overflowX) && content.Dx() > n.Box.Dx()+slack
}

// contentBox is that round all in n that scrolls with it, or only round what is in the flow.
func (n *Node) contentBox(placed bool) (box image.Rectangle) {
	for _, child := range n.Children {
		st := child.style
		if st != nil && !child.isText() && (st.position == "fixed" || st.position == "absolute" && (!placed || child.Box.Max.X < n.Box.Min.X-farOff)) {
			continue
		}
		if box = box.Union(child.Box); st == nil || st.overflowY == "visible" && !child.isFrame() {
			box = box.Union(child.contentBox(placed))
		}
	}
	return box
}

func (s sight) putAway(n *Node) bool {
	end := n.Box.Max.Sub(n.Doc.origin)
	return !s.scrolled && (end.X < -farOff || end.Y < -farOff)
}

func (n *Node) isPicture() bool { return n.is("img", "svg", "canvas", "video", "picture", "iframe") }

// blendsIn reports whether a text has the colour of all that may lie behind it.
func (n *Node) blendsIn() bool {
	ink := n.style.ink
	backed := n.Parent.Closest(func(each *Node) bool {
		return each.style != nil && (each.style.pictured || each.style.background.A > 0)
	})
	switch {
	case backed != nil && backed.style.pictured:
		return false
	case ink.A < 13:
		return true
	case backed != nil && (backed.style.background.A < 255 || !alike(ink, backed.style.background)):
		return false
	case backed == nil && (!alike(ink, white) || n.Doc.dark()):
		return false
	}
	// A button is drawn by the theme, and a drawing's text by its fill.
	if n.Closest(func(each *Node) bool { return each.is("button", "svg") }) != nil {
		return false
	}
	return !slices.ContainsFunc(n.Doc.painted, func(other *Node) bool {
		return other.Box.Overlaps(n.Box) && !other.Contains(n) && (other.style.pictured || other.isPicture() || !alike(ink, other.style.background))
	})
}

var white = color.NRGBA{R: 255, G: 255, B: 255, A: 255}

// dark reports whether the browser's dark scheme is in force, in which white is the ordinary colour of text.
func (d *Document) dark() bool {
	return slices.ContainsFunc(d.Root.Children, func(root *Node) bool { return root.style != nil && alike(root.style.ink, white) })
}

// findCover marks what lies under a modal dialog or a sheet over the whole window.
func (p *Page) findCover() {
	for _, d := range p.Documents {
		sheet := 0
		own := d.Root.Where(func(n *Node) bool { return n.Doc == d && n.style != nil })
		for _, n := range own {
			if n.fillsWindow() {
				sheet = max(sheet, n.paint)
			}
		}
		var modal *Node
		for _, n := range own {
			n.covered = n.paint < sheet || d.Owner != nil && d.Owner.covered
			if n.isDialog() && n.Shown && !n.covered && (sheet > 0 || n.Attr("aria-modal") == "true" || n.style.topLayer && !n.Has("popover")) {
				modal = n
			}
		}
		if modal == nil {
			continue
		}
		if d == p.Top {
			p.modal = modal
		}
		for _, n := range own {
			// What is painted later is the dialog's own menu or calendar.
			n.covered = n.covered || !modal.Contains(n) && n.paint < modal.paint
		}
	}
}

func (n *Node) fillsWindow() bool {
	window := n.Doc.viewport
	part := n.Box.Intersect(window)
	return !n.isText() && n.Shown && n.style.position == "fixed" && !n.style.untouchable &&
		part.Dx()*10 >= window.Dx()*9 && part.Dy()*10 >= window.Dy()*9
}

func (n *Node) isDialog() bool {
	return n.Tag == "dialog" || n.aria() == "dialog" || n.aria() == "alertdialog"
}

// Layer returns the whole of the banner or panel that n is part of, and that lies over under.
func (n *Node) Layer(under *Node) *Node {
	layer := n
	for above := n; above != nil && !above.Contains(under); above = above.Parent {
		if above.style != nil && (above.style.outOfFlow() || above.style.position == "sticky") {
			layer = above
		}
	}
	return layer
}
