package outline

import (
	"cmp"
	"slices"
	"strings"
)

func scrollers(root *Node) []*Node {
	return root.Where(func(n *Node) bool {
		return n.Scrolls && n.Shown || n.Tag == "#document" && n.topOrInShownFrame() && n.Doc.overflows()
	})
}

func (d *Document) overflows() bool { return d.Height > d.viewport.Dy()+16 }

// MainScroller returns what a person would scroll: the open dialog's box, or else the largest.
func (p *Page) MainScroller() *Node {
	all := scrollers(cmp.Or(p.modal, p.Top.Root))
	if len(all) == 0 {
		return cmp.Or(p.modal, p.Top.Root)
	}
	return slices.MaxFunc(all, func(a, b *Node) int { return a.Box.Dx()*a.Box.Dy() - b.Box.Dx()*b.Box.Dy() })
}

var scrollerNouns = strings.Fields("the list box area panel pane container region section scrollable scrolling inner frame iframe feed table")

// Scrollers returns the boxes that scroll and that a phrase names, by their label, their id or the heading before them.
func (p *Page) Scrollers(phrase string) []*Node {
	all := slices.DeleteFunc(scrollers(p.Top.Root), func(n *Node) bool { return n == p.Top.Root })
	words := wordsOf(phrase)
	name := slices.DeleteFunc(slices.Clone(words), func(w string) bool { return slices.Contains(scrollerNouns, w) })
	if len(name) == 0 && len(words) > 0 {
		return all
	}
	return slices.DeleteFunc(all, func(n *Node) bool {
		if n.Tag == "#document" {
			return !containsWords(wordsOf(n.Parent.frameName()), name)
		}
		return !containsWords(wordsOf(n.givenName()), name) && !containsWords(identifierWords(n.Attr("id")), name) && !containsWords(wordsOf(n.headingBefore()), name)
	})
}

func (n *Node) headingBefore() string {
	for _, sibling := range slices.Backward(n.Parent.Children[:slices.Index(n.Parent.Children, n)]) {
		if text := sibling.Content(); text != "" {
			if len(text) > 60 {
				break
			}
			return text
		}
	}
	return ""
}
