package atspi

import (
	"cmp"
	"image"
	"slices"
	"strings"

	"github.com/oa/oa/internal/aim"
)

// A Control is an element with its node. Its Box is in the units of its Frame's.
type Control struct {
	aim.Element
	Ref
	// Floats is set inside a menu or a drop-down's list, which is a window of its own.
	Floats             bool
	Selected, Expanded bool
	Multiline          bool
	// Page is the web page that it is part of, if any.
	Page Ref
	// List is the drop-down that it is an entry of, if any.
	List Ref
	// Own is Box as the node itself measures.
	Own image.Rectangle
}

// A setting is what a node inherits.
type setting struct {
	groups     []string
	clip       image.Rectangle
	floats     bool
	page, list Ref
	zoom       float64
	// closed names the menu that has to be opened first.
	closed string
	// owner is the control that it lies in.
	owner *node
}

func flatten(root *node, f Frame) (controls []Control) {
	var add func(n *node, s setting)
	add = func(n *node, s setting) {
		if c, ok := n.control(s); ok {
			c.Window, c.App = f.Title, f.App
			controls = append(controls, c)
		}
		inner := n.inside(s)
		for _, child := range n.children {
			add(child, inner)
		}
	}
	for _, child := range root.children {
		add(child, setting{floats: f.Popup})
	}
	return controls
}

func (n *node) role(s setting) aim.Role {
	role := n.kind.role(n.state)
	switch {
	case role == "" && n.state.has(editable) && n.state.has(focusable):
		// A web page can make any node an editor.
		return aim.Field
	case n.kind == dateEditor && len(n.children) > 0:
		// Its day, month and year are fields of their own.
		return ""
	case n.kind == label && len(n.children) > 1:
		// A page's label may wrap its control, and its words are then a child with a box of their own.
		return ""
	case n.kind == menuItem && slices.ContainsFunc(n.children, func(c *node) bool { return c.kind == popupMenu }),
		n.kind == menuItem && !s.floats && slices.Contains(s.groups, menuBar.noun()):
		return aim.Menu
	}
	return role
}

func (n *node) control(s setting) (Control, bool) {
	role, name := n.role(s), tidy(n.name)
	if name == "" && (role == aim.Button || role == aim.Link || role == aim.Tab || role == aim.Item && s.page.null()) {
		name = n.innerText()
	}
	switch {
	case role == aim.Button && s.owner != nil && s.owner.kind == comboBox && !s.floats:
		return Control{}, false
	case role == "", name == "" && (role == aim.Text || role == aim.Image || role == aim.Item || role == aim.Menu):
		return Control{}, false
	case s.owner != nil && (role == aim.Text || role == aim.Image || role == aim.Item) && !s.floats && s.owner.repeats(name):
		return Control{}, false
	}
	c := Control{Ref: n.Ref, Floats: s.floats, Page: s.page, List: s.list, Selected: n.state.has(selected), Expanded: n.state.has(expanded), Multiline: n.state.has(multiLine)}
	c.Element = aim.Element{
		Role: role, Name: name, Hint: tidy(n.hint), Value: n.value, Box: n.box, Groups: s.groups,
		Focused: n.state.has(focused), Checked: n.state.has(checked) || n.state.has(pressed) && n.kind == toggleButton,
	}
	if role == aim.DropDown && c.Value == "" {
		c.Value = n.face()
	}
	if !s.clip.Empty() {
		c.Box = c.Box.Intersect(s.clip)
	}
	if c.Own = c.Box; s.zoom != 0 {
		unzoom := func(p image.Point) image.Point {
			return image.Pt(int(float64(p.X)/s.zoom+0.5), int(float64(p.Y)/s.zoom+0.5))
		}
		c.Box = image.Rectangle{unzoom(c.Box.Min), unzoom(c.Box.Max)}
	}
	const sliver = 3
	switch unseen := !n.shown || c.Box.Dx() < sliver || c.Box.Dy() < sliver; {
	case unseen && s.closed != "":
		c.Obstacle, c.Box = "hidden in "+s.closed+", which has to be opened first", image.Rectangle{}
	case unseen:
		c.Obstacle, c.Box = "hidden", image.Rectangle{}
	case role != aim.Text && !n.state.has(enabled) && !n.state.has(sensitive):
		c.Obstacle = "disabled"
	}
	return c, true
}

// face returns the words that a closed drop-down shows, where only a child tells of them.
func (n *node) face() string {
	for _, child := range n.children {
		switch {
		case child.kind == label && !child.box.Empty():
			return tidy(child.name)
		case child.kind != popupMenu && child.kind != menu && child.kind != list && child.face() != "":
			return child.face()
		}
	}
	return ""
}

func (n *node) repeats(name string) bool {
	return n.kind == comboBox || strings.Contains(cmp.Or(tidy(n.name), n.innerText()), name)
}

func (n *node) inside(s setting) setting {
	name, role := tidy(n.name), n.role(s)
	group := func(names ...string) {
		s.groups = slices.Concat(slices.DeleteFunc(names, func(name string) bool { return name == "" }), s.groups)
	}
	switch {
	case role == aim.Menu, role == aim.DropDown:
		group(name)
		if name = cmp.Or(name, n.value); name != "" {
			s.closed = strings.TrimSuffix(`the "`+name+`" `+string(role)+" of "+s.closed, " of ")
		}
		if role == aim.DropDown {
			s.list = n.Ref
		}
		if s.owner = n; role == aim.Menu {
			s.floats, s.clip = true, image.Rectangle{}
		}
	case n.kind == popupMenu, (n.kind == list || n.kind == listBox) && s.owner != nil && s.owner.kind == comboBox:
		s.floats, s.clip = true, image.Rectangle{}
	case n.kind == label && role == "":
	case role == "", role == aim.Tab:
		group(name, n.kind.noun())
	default:
		s.owner = n
	}
	if n.kind == documentWeb && s.page.null() {
		s.page, s.zoom = n.Ref, n.zoom
		if s.zoom != 0 {
			s.clip = image.Rectangle{}
		}
	}
	if n.kind.clips() && !n.box.Empty() {
		s.clip = cmp.Or(s.clip.Intersect(n.box), n.box)
	}
	return s
}

// innerText returns the words on a control that has no name.
func (n *node) innerText() string {
	var words []string
	for _, child := range n.children {
		switch role := child.kind.role(child.state); role {
		case aim.Text, aim.Item, aim.Image, "":
			if n.kind != pageTab || role == aim.Text {
				words = append(words, cmp.Or(tidy(child.name), child.innerText()))
			}
		default:
		}
	}
	return tidy(strings.Join(words, " "))
}

// tidy also drops the character that stands for a child in a page's text.
func tidy(name string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(name, "\uFFFC", " ")), " ")
}
