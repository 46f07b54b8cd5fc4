package outline

import (
	"cmp"
	"image"
	"slices"
	"strings"
)

// regionKinds maps what people call a part of a page to its tags and roles.
var regionKinds = map[string]string{
	"page": "body", "body": "body", "main": "main", "content": "main", "article": "article", "table": "table grid", "form": "form", "list": "ul ol list",
	"dialog": "dialog alertdialog", "modal": "dialog alertdialog", "frame": "iframe frame", "iframe": "iframe frame", "header": "header banner",
	"footer": "footer contentinfo", "nav": "nav navigation", "navigation": "nav navigation", "sidebar": "aside complementary", "section": "section region",
}

// Regions returns the parts of the page that a phrase names by their kind and perhaps their label, or by their heading: "the table", "the Billing form".
func (p *Page) Regions(phrase string) []*Node {
	words := strings.Fields(strings.TrimPrefix(strings.ToLower(phrase), "the "))
	if len(words) == 0 {
		return nil
	}
	kinds, name := strings.Fields(regionKinds[words[len(words)-1]]), wordsOf(strings.Join(words[:len(words)-1], " "))
	var found []*Node
	for n := range p.Top.Root.All() {
		if !n.Shown || !slices.Contains(kinds, cmp.Or(n.aria(), n.Tag)) || len(found) > 0 && found[len(found)-1].Contains(n) {
			continue
		}
		if len(name) == 0 || containsWords(wordsOf(n.frameName()), name) || containsWords(wordsOf(n.headingBefore()), name) {
			found = append(found, n)
		}
	}
	if len(found) > 0 {
		return found
	}
	for _, heading := range p.Top.Root.Where(func(n *Node) bool { return n.Shown && n.headingLevel() > 0 }) {
		if title := wordsOf(heading.Content()); len(title) > 0 && (slices.Equal(title, wordsOf(phrase)) || len(kinds) > 0 && slices.Equal(title, name)) {
			found = append(found, heading.section()...)
		}
	}
	return found
}

// Section returns what a node stands for as a part of the page: a heading's text for all up to the next heading of its rank,
// any other text for its paragraph or row, and an element for itself.
func (n *Node) Section() []*Node {
	if !n.isText() {
		return []*Node{n}
	}
	heading := n.Closest(func(each *Node) bool { return each.headingLevel() > 0 })
	if heading == nil {
		return []*Node{cmp.Or(n.Closest((*Node).isRow), n.block(), n)}
	}
	return heading.section()
}

func (n *Node) section() []*Node {
	heading, level := n, n.headingLevel()
	for heading.Parent.Parent != nil && len(heading.Parent.Content()) <= len(heading.Content())+len("[edit]") {
		heading = heading.Parent
	}
	rest := heading.Parent.Children[slices.Index(heading.Parent.Children, heading):]
	for i, sibling := range rest {
		if i > 0 && len(sibling.Where(func(each *Node) bool { return each.headingLevel() > 0 && each.headingLevel() <= level })) > 0 {
			return rest[:i]
		}
	}
	return rest
}

// LinksTo reports whether one of the page's links or pictures has that address.
func (p *Page) LinksTo(address string) bool {
	if p.addresses == nil {
		p.addresses = map[string]bool{}
		for n := range p.Top.Root.All() {
			if link := cmp.Or(n.Attr("href"), n.Attr("src")); link != "" {
				p.addresses[n.Doc.Resolve(link)] = true
			}
		}
	}
	return p.addresses[address]
}

// Area returns the box that nodes of an earlier capture have now.
func (p *Page) Area(nodes []*Node) (area image.Rectangle) {
	for _, n := range nodes {
		if now := p.nodes[n.ID]; now != nil && now.Shown {
			area = area.Union(now.Box)
		}
	}
	return area
}
