package outline

import (
	"cmp"
	"fmt"
	"strings"
)

const (
	longestValue = 200
	mostOptions  = 8
)

// Quote puts a text in quotation marks, on one line.
func Quote(text string) string { return `"` + strings.ReplaceAll(text, "\n", `\n`) + `"` }

// caption is a node's role and name.
func (n *Node) caption() string {
	role, name := n.Role, n.Name
	if n.isText() {
		role, name = "text", Clip(tidy(n.Text), 60)
	} else if role == "" {
		role, name = cmp.Or(n.aria(), n.Tag), Clip(cmp.Or(n.givenName(), tidy(n.Attr("alt")), n.Content()), 60)
	}
	if name == "" {
		return role
	}
	return role + " " + Quote(name)
}

// Brief names a node in a sentence.
func (p *Page) Brief(n *Node) string {
	if n.Role == "" {
		return n.caption()
	}
	return "[" + p.Ref(n) + " " + Clip(n.caption(), 70) + "]"
}

// Candidate describes a node so that it can be told from its like, and chosen by its reference.
func (p *Page) Candidate(n *Node) string {
	text := "[" + p.Ref(n) + " " + Clip(n.caption(), 90) + "]"
	if near := n.near(); near != "" {
		text += " near " + Quote(near)
	}
	if n.Doc != p.Top {
		text += " in frame " + Quote(n.Doc.Owner.frameName())
	}
	return text
}

func (n *Node) frameName() string {
	name := cmp.Or(n.givenName(), n.Attr("title"))
	if len(n.Children) > 0 {
		name = cmp.Or(name, n.Children[0].Doc.Title)
	}
	return Clip(tidy(cmp.Or(name, n.Attr("name"))), 60)
}

// token is a control as the outline has it.
func (p *Page) token(n *Node) string {
	parts := []string{p.Ref(n), n.caption()}
	if value := n.Value(); value != "" {
		parts = append(parts, "="+Quote(Clip(value, longestValue)))
	} else if placeholder := tidy(n.Attr("placeholder")); placeholder != "" && placeholder != n.Name {
		parts = append(parts, "hint "+Quote(Clip(placeholder, 60)))
	}
	if n.Type() == "range" {
		parts = append(parts, cmp.Or(n.Attr("min"), "0")+".."+cmp.Or(n.Attr("max"), "100"))
	}
	parts = append(parts, n.states()...)
	if n.Tag == "select" {
		parts = append(parts, "options: "+ListOptions(n.Options(), mostOptions))
	}
	return "[" + strings.Join(parts, " ") + "]"
}

func (n *Node) states() (states []string) {
	expanded := n.Attr("aria-expanded")
	if n.Tag == "summary" {
		expanded = fmt.Sprint(n.Parent.Has("open"))
	}
	for _, state := range []struct {
		word  string
		holds bool
	}{
		{"checked", n.Checked() && !n.Has("aria-pressed")},
		{"pressed", n.Attr("aria-pressed") == "true"},
		{"mixed", n.Attr("aria-checked") == "mixed"},
		{"selected", n.Attr("aria-selected") == "true"},
		{"current", n.Has("aria-current") && n.Attr("aria-current") != "false"},
		{"expanded", expanded == "true"},
		{"collapsed", expanded == "false"},
		{"multiple", n.Has("multiple")},
		{"required", n.Has("required") || n.Attr("aria-required") == "true"},
		{"invalid", n.Attr("aria-invalid") == "true"},
		{"readonly", n.Has("readonly")},
		{"disabled", n.Disabled()},
	} {
		if state.holds {
			states = append(states, state.word)
		}
	}
	return states
}
