package extract

import (
	"iter"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

func oneOf[T comparable](value T, choices ...T) bool { return slices.Contains(choices, value) }

func is(tags ...atom.Atom) func(*html.Node) bool {
	return func(n *html.Node) bool { return oneOf(n.DataAtom, tags...) }
}

func attribute(n *html.Node, name string) (value string, present bool) {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val, true
		}
	}
	return "", false
}

func attr(n *html.Node, name string) string {
	value, _ := attribute(n, name)
	return value
}

func has(n *html.Node, name string) bool {
	_, present := attribute(n, name)
	return present
}

func first(root *html.Node, matches func(*html.Node) bool) *html.Node {
	for n := range below(root) {
		if matches(n) {
			return n
		}
	}
	return nil
}

// prune removes the outermost nodes below root that are unwanted.
func prune(root *html.Node, unwanted func(*html.Node) bool) {
	for n := root.FirstChild; n != nil; {
		next := n.NextSibling
		if unwanted(n) {
			root.RemoveChild(n)
		} else {
			prune(n, unwanted)
		}
		n = next
	}
}

func textOf(root *html.Node) string {
	var text strings.Builder
	for n := range below(root) {
		if n.Type == html.TextNode {
			text.WriteString(n.Data)
		} else if n.DataAtom == atom.Br || isBlock(n.DataAtom) {
			text.WriteByte(' ')
		}
	}
	return strings.Join(strings.Fields(Visible(text.String())), " ")
}

// Visible drops control characters, and those that show nothing and can carry a message all the same.
func Visible(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n', r == '\t':
			return r
		case r == '\u00a0', r == '\f':
			return ' '
		case unicode.IsControl(r), oneOf(r, '\u00ad', '\u200b', '\u2060', '\ufeff'),
			'\u202a' <= r && r <= '\u202e', '\U000e0000' <= r && r <= '\U000e01ef':
			return -1
		}
		return r
	}, text)
}

func headingLevel(tag atom.Atom) int {
	return 1 + slices.Index([]atom.Atom{atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6}, tag)
}

func isBlock(tag atom.Atom) bool {
	switch tag {
	case atom.Address, atom.Article, atom.Aside, atom.Blockquote, atom.Body, atom.Caption, atom.Center, atom.Dd, atom.Details,
		atom.Dialog, atom.Dir, atom.Div, atom.Dl, atom.Dt, atom.Fieldset, atom.Figcaption, atom.Figure, atom.Footer, atom.Form,
		atom.Header, atom.Hgroup, atom.Hr, atom.Legend, atom.Li, atom.Main, atom.Menu, atom.Nav, atom.Ol, atom.P, atom.Pre,
		atom.Section, atom.Summary, atom.Table, atom.Td, atom.Th, atom.Tr, atom.Ul, atom.Xmp:
		return true
	default:
		return headingLevel(tag) > 0
	}
}

// A size sums up what lies in an element.
type size struct {
	// text counts its bytes other than spaces, and linked those of them that are in links.
	text, linked int
	// These say whether it has a block inside, a table, preformatted text, an image, or a heading of the first rank.
	blocks, tables, code, images, title bool
}

func (s size) prose() int { return s.text - s.linked }

type sizes map[*html.Node]size

func measure(root *html.Node) sizes {
	all := sizes{}
	all.add(root)
	return all
}

func (all sizes) add(n *html.Node) (s size) {
	if n.Type == html.TextNode {
		for word := range strings.FieldsSeq(n.Data) {
			s.text += len(word)
		}
		return s
	}
	for child := range n.ChildNodes() {
		c := all.add(child)
		s.text, s.linked = s.text+c.text, s.linked+c.linked
		s.blocks = s.blocks || c.blocks || isBlock(child.DataAtom)
		s.tables = s.tables || c.tables || child.DataAtom == atom.Table
		s.code = s.code || c.code || child.DataAtom == atom.Pre
		s.images = s.images || c.images || child.DataAtom == atom.Img
		s.title = s.title || c.title || child.DataAtom == atom.H1
	}
	if n.DataAtom == atom.A && has(n, "href") {
		s.linked = s.text
	}
	if s != (size{}) {
		all[n] = s
	}
	return s
}

// below yields the nodes under root in order. Node.Descendants passes each through a call for every level above it.
func below(root *html.Node) iter.Seq[*html.Node] {
	return func(yield func(*html.Node) bool) {
		for n := root.FirstChild; n != nil && yield(n); {
			if n.FirstChild != nil {
				n = n.FirstChild
				continue
			}
			for n.NextSibling == nil {
				if n = n.Parent; n == root {
					return
				}
			}
			n = n.NextSibling
		}
	}
}
