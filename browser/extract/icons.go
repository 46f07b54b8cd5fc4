package extract

import (
	"cmp"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// maxLabel is longer than an icon's label, and shorter than the data that pages keep in titles.
const maxLabel = 120

// emptyDrawings leaves each SVG with nothing but the attributes that say what it is, and each labelled icon without its font's glyph.
func emptyDrawings(root *html.Node) {
	labels := map[string]string{}
	for n := range below(root) {
		if id := attr(n, "id"); id != "" && n.FirstChild != nil && n.FirstChild.Type == html.TextNode {
			labels[id] = n.FirstChild.Data
		}
	}
	for n := range below(root) {
		if n.DataAtom == atom.Svg || attr(n, "role") == "img" {
			id, _, _ := strings.Cut(attr(n, "aria-labelledby"), " ")
			supply(n, "aria-label", labels[id])
		}
		switch {
		case n.DataAtom == atom.Svg:
			for child := range n.ChildNodes() {
				if child.DataAtom == atom.Title {
					supply(n, "aria-label", textOf(child))
				} else if _, symbol, found := strings.Cut(attr(child, "href"), "#"); found && child.Data == "use" {
					supply(n, "data-icon", symbol)
				}
			}
		case !isGlyph(n) || labelOf(n) == "":
			continue
		}
		prune(n, func(*html.Node) bool { return true })
	}
}

// isGlyph reports whether an element's text is only what picks a picture from a font.
func isGlyph(n *html.Node) bool {
	text := n.FirstChild
	if text == nil || text != n.LastChild || text.Type != html.TextNode {
		return false
	}
	class := attr(n, "class")
	return strings.Contains(class, "material-icons") || strings.Contains(class, "material-symbols") ||
		!strings.ContainsFunc(text.Data, func(r rune) bool { return !unicode.In(r, unicode.Co, unicode.White_Space) })
}

// supply sets an attribute that is missing.
func supply(n *html.Node, name, value string) {
	if value != "" && !has(n, name) {
		n.Attr = append(n.Attr, html.Attribute{Key: name, Val: value})
	}
}

func labelOf(n *html.Node) string {
	for _, name := range []string{"aria-label", "title", "data-bs-original-title", "data-original-title", "data-tooltip"} {
		if label := strings.TrimSpace(attr(n, name)); label != "" && len(label) <= maxLabel {
			return label
		}
	}
	return ""
}

// nameIcons makes a picture of each icon that says something, with its label for the alternative text.
func nameIcons(parent *html.Node, all sizes) {
	for n := range parent.ChildNodes() {
		wordless := all[n].text == 0 && !all[n].blocks
		switch {
		case n.Type != html.ElementNode, attr(n, "aria-hidden") == "true" && all[n].text < maxDecoration, is(atom.Button, atom.Pre)(n):
		case n.DataAtom == atom.A && has(n, "href") && !all[n].tables:
			// Beside a link's words, an icon only adorns them.
			if icon := first(n, isLabelled); icon != nil && all[n].text == 0 && labelOf(n) == "" {
				supply(n, "aria-label", labelOf(icon))
			}
		case n.DataAtom == atom.Img:
			supply(n, "alt", labelOf(n))
		case isLabelled(n) && all[n].text == 0 && first(n, speaks) == nil &&
			(attr(n, "role") == "img" || wordless && (is(atom.Svg, atom.I, atom.Em, atom.Span)(n) || strings.Contains(n.Data, "icon"))):
			makePicture(n, labelOf(n))
		default:
			nameIcons(n, all)
			if is(atom.Td, atom.Th)(n) && !all[n].tables {
				fillCell(n)
			}
		}
	}
}

func isLabelled(n *html.Node) bool { return labelOf(n) != "" }

// speaks reports whether an element is written although it has no text.
func speaks(n *html.Node) bool {
	return attr(n, "alt") != "" || is(atom.Input, atom.Select, atom.Math)(n) || n.DataAtom == atom.A && has(n, "href") && isLabelled(n)
}

func makePicture(n *html.Node, alt string) {
	*n = html.Node{
		Parent: n.Parent, PrevSibling: n.PrevSibling, NextSibling: n.NextSibling,
		Type: html.ElementNode, DataAtom: atom.Img, Data: "img", Attr: []html.Attribute{{Key: "alt", Val: alt}},
	}
}

// fillCell gives a cell that would be empty whatever tells what it shows, since an empty cell reads as "no".
func fillCell(cell *html.Node) {
	if isSaid(cell) {
		return
	}
	said := textOf(cell)
	if labelled := first(cell, isLabelled); labelled != nil {
		said = labelOf(labelled)
	}
	said = cmp.Or(said, labelOf(cell))
	for n := range below(cell) {
		if said != "" {
			break
		}
		said = iconName(n)
	}
	if said != "" && len(said) <= maxLabel {
		picture := new(html.Node)
		cell.AppendChild(picture)
		makePicture(picture, said)
	}
}

func isSaid(parent *html.Node) bool {
	for n := range parent.ChildNodes() {
		if n.Type == html.TextNode && strings.TrimSpace(n.Data) != "" || speaks(n) || attr(n, "aria-hidden") != "true" && isSaid(n) {
			return true
		}
	}
	return false
}

// iconName is what an icon is called in its set, as in "fa fa-fw fa-check".
func iconName(n *html.Node) string {
	if name := attr(n, "data-icon"); name != "" {
		return strings.TrimPrefix(name, "icon-")
	}
	for class := range strings.FieldsSeq(attr(n, "class")) {
		set, name, _ := strings.Cut(class, "-")
		isStyle := oneOf(name, "", "solid", "regular", "light", "thin", "duotone", "brands", "sharp", "fw", "xs", "sm", "md", "lg", "xl", "small", "large", "wrapper")
		if oneOf(set, "fa", "bi", "mdi", "icon", "glyphicon", "lucide", "feather", "octicon") && !isStyle && !unicode.IsDigit(firstRune(name)) {
			return name
		}
	}
	return ""
}
