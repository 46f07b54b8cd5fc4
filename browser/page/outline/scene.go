package outline

import (
	"cmp"
	"image"
	"slices"
	"strings"

	"github.com/oa/oa/internal/aim"
)

var aimRoles = map[string]aim.Role{
	Button: aim.Button, Clickable: aim.Button, File: aim.Button, Link: aim.Link, Checkbox: aim.CheckBox, Radio: aim.Radio, Switch: aim.Switch,
	Textbox: aim.Field, "password": aim.Password, "number": aim.Spinner, Slider: aim.Slider, Combobox: aim.DropDown, Listbox: aim.DropDown,
	"date": aim.Field, "time": aim.Field, "datetime": aim.Field, "month": aim.Field, "week": aim.Field, "color": aim.Field,
	"tab": aim.Tab, "menuitem": aim.MenuItem, Option: aim.Item, "treeitem": aim.Item,
}

// A thing is something that a phrase can name.
type thing struct {
	node *Node
	aim.Element
}

// scene lists the controls, texts and pictures that are shown, in document order.
type scene struct {
	things []thing
	// run is the texts of the present paragraph.
	run []*Node
}

func (p *Page) scene() []thing {
	var s scene
	s.add(p.Top.Root, nil, false)
	s.endRun(nil)
	slices.SortStableFunc(s.things, func(a, b thing) int { return a.node.first - b.node.first })
	return s.things
}

func (s *scene) put(n *Node, e aim.Element, groups []string) {
	e.Box, e.Groups = cmp.Or(e.Box, n.Box), groups
	if n.covered || n.Proxy != nil && n.Proxy.covered {
		e.Obstacle = "covered"
	}
	s.things = append(s.things, thing{n, e})
}

func (s *scene) add(n *Node, groups []string, muted bool) {
	if n.isText() {
		if n.Shown && !muted {
			s.run = append(s.run, n)
		}
		return
	}
	control := n.Role != "" && n.Shown
	if control || !n.inline() {
		s.endRun(groups)
	}
	switch {
	case control && (!n.wraps || n.Name != "" || n.Role == Listbox):
		s.put(n, aim.Element{Role: n.aimRole(), Name: n.Name, Hint: n.hint, Value: n.Value(), Checked: n.Checked() || n.Attr("aria-selected") == "true"}, groups)
	case !n.Shown || muted:
	case n.is("img", "svg", "canvas", "video") || n.aria() == "img":
		s.put(n, aim.Element{Role: aim.Image, Name: n.pictureName(), Hint: n.Tag}, groups)
	case !n.isFrame() && !n.isDialog() && n.Has("title"):
		s.put(n, aim.Element{Role: aim.Text, Name: n.Attr("title")}, groups)
	}
	if n.is("select", "textarea") || n.richText() {
		return
	}
	if name := n.groupName(); name != "" {
		groups = append([]string{name}, groups...)
	}
	// The texts of a control with several can be named one by one, as the title of a card that is all one link.
	muted = muted || n.spoken || control && !n.wraps && (n.Role != Link && n.Role != Clickable || len(n.Where(shownText)) < 2)
	for _, child := range n.Children {
		s.add(child, groups, muted)
	}
	if control || !n.inline() {
		s.endRun(groups)
	}
}

func shownText(n *Node) bool { return n.isText() && n.Shown && strings.TrimSpace(n.Text) != "" }

// endRun lists a paragraph, and each of its parts if it has several.
func (s *scene) endRun(groups []string) {
	var whole strings.Builder
	var box image.Rectangle
	for _, n := range s.run {
		whole.WriteString(n.Text)
	}
	parts := slices.DeleteFunc(s.run, func(n *Node) bool { return !shownText(n) })
	for _, n := range parts {
		box = box.Union(n.Box)
		role := aim.Text
		if n.Parent.Tag == "th" {
			role = aim.Header
		}
		s.put(n, aim.Element{Role: role, Name: tidy(Clip(n.Text, 4*longestName))}, groups)
	}
	if len(parts) > 1 && whole.Len() <= longestName {
		s.put(parts[0], aim.Element{Role: aim.Text, Name: tidy(whole.String()), Box: box}, groups)
	}
	s.run = s.run[:0]
}

func (n *Node) aimRole() aim.Role {
	switch {
	case n.Role == Clickable && n.Tag == "th":
		return aim.Header
	case n.Role == Clickable && n.Tag == "img":
		return aim.Image
	case n.Role == Combobox && n.Tag == "input":
		return aim.Field
	}
	return aimRoles[n.Role]
}

var landmarks = map[string]string{
	"nav": "navigation", "navigation": "navigation", "header": "header", "banner": "header", "footer": "footer", "contentinfo": "footer",
	"aside": "sidebar", "complementary": "sidebar", "toolbar": "toolbar", "menu": "menu",
}

// groupName is what a box is called in "the Save button in …".
func (n *Node) groupName() string {
	switch {
	case !n.Shown || n.Role != "" && !n.wraps:
		return ""
	case n.isFrame():
		return strings.TrimSpace(n.frameName() + " frame")
	case n.isDialog():
		return strings.TrimSpace(n.givenName() + " dialog")
	}
	return cmp.Or(n.givenName(), landmarks[cmp.Or(n.aria(), n.Tag)])
}
