package outline

import (
	"slices"
	"strings"
)

// tieEditors finds the editors that a script draws, and gives each the label of the text area that it has replaced.
func tieEditors(root *Node) {
	areas := root.Where(func(n *Node) bool { return n.Tag == "textarea" })
	for _, n := range areas {
		if box := n.editorBox(); box != nil {
			n.Proxy, n.Shown, n.Box = box, true, box.Box
			box.labelled, box.spoken = n, true
		}
	}
	for _, n := range areas {
		if editor := n.replacement(); editor != nil {
			n.labelled, editor.replaces, editor.labels = editor, n, n.labels
			for _, label := range n.labels {
				label.labelled = editor
			}
		}
	}
}

// drawsItself is true of the text area that only takes the keys for an editor such as CodeMirror 5, Ace or Monaco.
func (n *Node) drawsItself() bool { return n.Tag == "textarea" && n.Proxy != nil }

// editorBox returns the editor that a text area takes the keys for, or nil.
// A form's trap for robots is hidden too, but it has a name to be sent under, and does not mind the browser's corrections.
func (n *Node) editorBox() *Node {
	const (
		deepest = 3
		// caret is the most room that such a text area takes, since it follows the caret for the sake of input methods.
		caret = 24
	)
	if n.style == nil || n.style.invisible || !n.style.outOfFlow() || n.Has("name") || n.Attr("aria-hidden") == "true" || n.Attr("tabindex") == "-1" ||
		n.Attr("spellcheck") != "false" && !n.Has("autocapitalize") || n.Shown && n.Box.Dx() > caret {
		return nil
	}
	for box, depth := n.Parent, 0; box != nil && depth < deepest && !box.is("body", "form"); box, depth = box.Parent, depth+1 {
		if box.Shown && box.Box.Dx() > 2*caret && box.Box.Dy() > caret/2 {
			return box
		}
	}
	return nil
}

// replacement returns the unlabelled editor that stands beside a hidden text area, or nil.
func (n *Node) replacement() *Node {
	if n.Shown {
		return nil
	}
	siblings := slices.DeleteFunc(slices.Clone(n.Parent.Children), func(each *Node) bool { return each != n && (each.isText() || each.is("script", "style")) })
	at := slices.Index(siblings, n)
	for _, i := range []int{at + 1, at - 1} {
		if i < 0 || i == len(siblings) {
			continue
		}
		editors := siblings[i].Where(func(each *Node) bool { return each.Shown && (each.drawsItself() || each.richText()) })
		// The one before may be the editor of the text area before, and then it is taken.
		if len(editors) == 1 && editors[0].replaces == nil && editors[0].labels == nil && !siblings[i].has(func(each *Node) bool { return each.Tag == "label" && each.labelled != nil }) {
			return editors[0]
		}
	}
	return nil
}

// drawnLines returns the text that an editor shows, without its line numbers.
func (n *Node) drawnLines() string {
	var b strings.Builder
	var last *Node
	var add func(each *Node)
	add = func(each *Node) {
		class := strings.ToLower(each.Attr("class"))
		if each.Role != "" || each != n && (strings.Contains(class, "gutter") || strings.Contains(class, "line-number")) {
			return
		}
		if each.isText() && each.Shown {
			if last != nil && last.block() != each.block() {
				b.WriteByte('\n')
			}
			b.WriteString(strings.Map(asTyped, each.Text))
			last = each
		}
		for _, child := range each.Children {
			add(child)
		}
	}
	add(n)
	return strings.TrimSpace(b.String())
}

// asTyped undoes what editors put in to keep spaces and empty lines from collapsing.
func asTyped(r rune) rune {
	switch r {
	case '\u00a0':
		return ' '
	case '\u200b':
		return -1
	}
	return withoutTags(r)
}
