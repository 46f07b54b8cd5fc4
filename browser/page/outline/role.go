package outline

import (
	"cmp"
	"slices"
	"strings"
)

// The roles that the outline shows, beside those of controlRoles and inputRoles.
const (
	Textbox   = "textbox"
	Combobox  = "combobox"
	Listbox   = "listbox"
	Option    = "option"
	Checkbox  = "checkbox"
	Radio     = "radio"
	Switch    = "switch"
	Slider    = "slider"
	File      = "file"
	Button    = "button"
	Link      = "link"
	Clickable = "clickable"
)

// controlRoles maps the ARIA roles that can be operated to the outline's.
var controlRoles = map[string]string{
	"button": Button, "link": Link, "checkbox": Checkbox, "radio": Radio, "switch": Switch, "tab": "tab", "option": Option,
	"menuitem": "menuitem", "menuitemcheckbox": Checkbox, "menuitemradio": Radio, "treeitem": "treeitem",
	"textbox": Textbox, "searchbox": Textbox, "combobox": Combobox, "listbox": Listbox, "slider": Slider, "spinbutton": "number",
}

var inputRoles = map[string]string{
	"button": Button, "submit": Button, "reset": Button, "image": Button, "checkbox": Checkbox, "radio": Radio, "range": Slider, "file": File,
	"password": "password", "number": "number", "date": "date", "time": "time", "datetime-local": "datetime", "month": "month", "week": "week",
	"color": "color", "hidden": "",
}

func nativeRole(n *Node) string {
	switch n.Tag {
	case "a", "area":
		if n.Has("href") || n.Has("xlink:href") {
			return Link
		}
	case "button", "summary":
		return Button
	case "select":
		return Combobox
	case "textarea":
		return Textbox
	case "input":
		if role, special := inputRoles[n.Type()]; special {
			return role
		}
		return Textbox
	}
	if n.richText() {
		return Textbox
	}
	return ""
}

func (n *Node) richText() bool {
	value, ok := n.lookup("contenteditable")
	return ok && !strings.EqualFold(value, "false")
}

// Editable reports whether n takes typed text or a value.
func (n *Node) Editable() bool {
	switch n.Tag {
	case "input":
		return !slices.Contains([]string{Button, Checkbox, Radio, File, ""}, nativeRole(n))
	case "textarea":
		return true
	}
	return n.richText() || n.Role == Textbox || n.Role == Slider || n.Role == "number"
}

// Toggles reports whether n is on or off.
func (n *Node) Toggles() bool {
	return n.Role == Checkbox || n.Role == Radio || n.Role == Switch || n.Has("aria-pressed") || n.Has("aria-checked")
}

// Checked reports whether n is on.
func (n *Node) Checked() bool {
	if n.is("input", "option") {
		return n.checked
	}
	return n.Attr("aria-checked") == "true" || n.Attr("aria-pressed") == "true"
}

// Disabled reports whether the page refuses to have n operated.
func (n *Node) Disabled() bool {
	return n.Closest(func(each *Node) bool {
		return each.Attr("aria-disabled") == "true" ||
			each.Has("disabled") && (each == n || each.is("select", "optgroup") || each.Tag == "fieldset" && n.is("input", "button", "select", "textarea"))
	}) != nil
}

// Options returns those of a select element.
func (n *Node) Options() []*Node {
	return n.Where(func(each *Node) bool { return each.Tag == "option" })
}

// tieLabels joins each label to its control. A label that is drawn in place of its control stands in for it.
func tieLabels(root *Node) {
	labellable := func(n *Node) bool { return n.is("input", "select", "textarea", "button") && n.Type() != "hidden" }
	for _, label := range root.Where(func(n *Node) bool { return n.Tag == "label" }) {
		var control *Node
		if id, ok := label.lookup("for"); ok {
			control = label.element(id)
		} else if inside := label.Where(labellable); len(inside) > 0 {
			control = inside[0]
		}
		if control == nil || !labellable(control) {
			continue
		}
		label.labelled, control.labels = control, append(control.labels, label)
		if control.Proxy != nil {
			// An earlier label has made it shown, though it may have no box or style of its own.
			continue
		}
		hidden := !control.Shown || control.Box.Dx() <= 2 || control.Box.Dy() <= 2 || control.style.untouchable
		if hidden && label.Shown && !label.Box.Empty() && slices.Contains([]string{Checkbox, Radio, File}, nativeRole(control)) {
			control.Proxy, control.Shown, control.Box = label, true, label.Box
		}
	}
}

// standIn finds what is drawn for a slider, a drop-down or a check box whose input is there only for the keyboard.
func (n *Node) standIn() {
	if n.Tag != "input" || n.Shown || n.style == nil || n.style.invisible || n.Attr("aria-hidden") == "true" || n.Attr("tabindex") == "-1" {
		return
	}
	if role := cmp.Or(controlRoles[n.aria()], nativeRole(n)); slices.Contains([]string{Slider, Combobox, Checkbox, Radio, Switch}, role) && n.Parent.Shown && !n.Parent.Box.Empty() {
		n.Proxy, n.Shown, n.Box = n.Parent, true, n.Parent.Box
	}
}

// content is a count of what is shown in an element.
type content struct{ controls, texts, bytes int }

// longestName is in bytes.
const longestName = 200

// assignRoles finds the controls, among them plain elements that a script has made clickable.
func assignRoles(n *Node, inControl bool) (inside content) {
	if n.isText() || n.pseudo {
		if text := strings.TrimSpace(n.Text); n.Shown && text != "" {
			return content{texts: 1, bytes: len(text)}
		}
		return inside
	}
	n.standIn()
	native := nativeRole(n)
	if n.Role = controlRoles[n.aria()]; n.Role == "" || native == "password" || native == File || n.Tag == "select" {
		n.Role = native
	}
	if n.Role == Combobox && !n.is("select", "input") && len(n.Where(func(each *Node) bool { return each.Tag == "input" && each.Shown })) > 0 {
		// The older pattern puts the role on a box round the field.
		n.Role = ""
	}
	n.wraps = n.Role == Listbox
	for _, child := range n.Children {
		c := assignRoles(child, inControl || n.Role != "" && !n.wraps || n.labelled != nil)
		inside = content{inside.controls + c.controls, inside.texts + c.texts, inside.bytes + c.bytes}
	}
	if n.Role == "" && !inControl && n.Shown {
		n.guessRole(inside)
	}
	if n.Role != "" && n.Shown {
		inside.controls++
	}
	return inside
}

func (n *Node) guessRole(inside content) {
	if n.is("html", "body", "#document", "form") || n.isFrame() || n.labelled != nil || n.Box.Empty() || n.Scrolls {
		return
	}
	above := n.Parent.Closest(func(each *Node) bool { return each.style != nil })
	invites := n.style.pointer && (above == nil || !above.style.pointer) || n.Attr("draggable") == "true" || n.Has("onclick") || n.Has("ondblclick")
	// Chrome says of every label that it listens, and what is large and empty is a dialog's backdrop.
	listens := n.listens && n.Tag != "label" && (inside.texts > 0 || n.isPicture() || n.Box.Dy() <= 200)
	brief := inside.controls == 0 && inside.bytes <= longestName
	switch {
	case brief && (invites && inside.texts <= 2 || inside.texts <= 1 && (listens || n.Attr("tabindex") == "0" && n.aria() != "tabpanel" && inside.texts > 0)):
		n.Role = Clickable
	case invites && inside.texts > 0:
		// A listener alone is no sign here: frameworks listen at the root for all that lies below.
		n.Role, n.wraps = Clickable, true
	}
}
