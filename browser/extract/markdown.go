package extract

import (
	"cmp"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// maxLinkText is the most text that is put between a link's brackets.
const maxLinkText = 400

// A renderer writes a tree as Markdown.
type renderer struct {
	*writer
	site    site
	sizes   sizes
	links   []Link
	anchors map[string]int
	// shown has the offset at which each address was last written with each text.
	shown map[[2]string]int
	// inCell is set while the writer is that of a table's cell.
	inCell bool
	// within holds the marks that are open, which do not nest.
	within map[string]bool
}

func render(root *html.Node, site site, sizes sizes) *renderer {
	r := &renderer{writer: new(writer), site: site, sizes: sizes, anchors: map[string]int{}, shown: map[[2]string]int{}, within: map[string]bool{}}
	r.children(root)
	return r
}

func (r *renderer) children(n *html.Node) {
	for child := range n.ChildNodes() {
		r.node(child)
	}
}

func (r *renderer) node(n *html.Node) {
	switch n.Type {
	case html.TextNode:
		r.words(n.Data)
	case html.ElementNode:
		if isBlock(n.DataAtom) {
			gap := r.gap(n)
			r.lineBreak(gap)
			r.anchor(n)
			r.block(n)
			r.lineBreak(gap)
		} else {
			r.anchor(n)
			r.inline(n)
		}
	default:
	}
}

func (r *renderer) anchor(n *html.Node) {
	name := attr(n, "id")
	if name == "" && n.DataAtom == atom.A {
		name = attr(n, "name")
	}
	if name != "" && !r.inCell {
		r.anchors[name] = r.lineStart
		if r.breaks > 0 {
			r.anchors[name] = r.out.Len()
		}
	}
}

func (r *renderer) gap(n *html.Node) int {
	switch n.DataAtom {
	case atom.Li, atom.Dt, atom.Dd, atom.Div, atom.Td, atom.Th, atom.Tr, atom.Summary:
		return 1
	case atom.Ul, atom.Ol, atom.P:
		if len(r.indents) > 0 && (n.DataAtom != atom.P || n.Parent.DataAtom == atom.Li) {
			return 1
		}
	default:
	}
	return 2
}

func (r *renderer) block(n *html.Node) {
	inside := func() { r.children(n) }
	switch level := headingLevel(n.DataAtom); {
	case n.DataAtom == atom.Pre, n.DataAtom == atom.Xmp:
		r.codeBlock(n)
	case n.DataAtom == atom.Ul, n.DataAtom == atom.Ol:
		r.list(n)
	case r.flat > 0:
		inside()
	case level > 0 && r.sizes[n].text <= maxLinkText:
		r.marked(strings.Repeat("#", level)+" ", "", func() { r.onOneLine(inside) })
	case n.DataAtom == atom.Table:
		r.table(n)
	case n.DataAtom == atom.Li:
		r.indented("- ", "  ", inside)
	case n.DataAtom == atom.Dd:
		r.indented(": ", "  ", inside)
	case n.DataAtom == atom.Blockquote:
		r.indented("> ", "> ", inside)
	default:
		inside()
	}
}

func (r *renderer) list(n *html.Node) {
	number, err := strconv.Atoi(attr(n, "start"))
	if err != nil {
		number = 1
	}
	before := r.out.Len()
	for item := range n.ChildNodes() {
		if item.DataAtom != atom.Li {
			r.node(item)
			continue
		}
		bullet := "- "
		if n.DataAtom == atom.Ol {
			if value, err := strconv.Atoi(attr(item, "value")); err == nil {
				number = value
			}
			bullet = strconv.Itoa(number) + ". "
			number++
		}
		r.lineBreak(1)
		if r.flat > 0 && r.out.Len() > before && r.sizes[item].text > 0 {
			r.out.WriteByte(';')
		}
		r.anchor(item)
		r.indented(bullet, strings.Repeat(" ", len(bullet)), func() { r.children(item) })
		r.lineBreak(1)
	}
}

func (r *renderer) inline(n *html.Node) {
	switch n.DataAtom {
	case atom.A:
		r.link(n)
	case atom.Br:
		r.lineBreak(min(r.breaks+1, 2))
	case atom.B, atom.Strong:
		r.emphasis(n, "**", "**")
	case atom.I, atom.Em:
		r.emphasis(n, "*", "*")
	case atom.Del, atom.S, atom.Strike:
		r.emphasis(n, "~~", "~~")
	case atom.Sup, atom.Sub:
		r.script(n)
	case atom.Q:
		r.emphasis(n, "“", "”")
	case atom.Code, atom.Kbd, atom.Samp, atom.Tt:
		r.codeSpan(n)
	case atom.Img:
		if alt := strings.TrimSpace(attr(n, "alt")); alt != "" {
			r.marked("![", "]", func() { r.words(Clip(alt, maxLinkText)) })
		}
	case atom.Frame, atom.Iframe:
		// A frame that nobody named is nearly always an advertisement or a counter.
		if name := attr(n, "title"); name != "" || n.DataAtom == atom.Frame {
			r.space = true
			r.linked(n, attr(n, "src"), func() { r.words("Frame: " + cmp.Or(name, attr(n, "name"), "untitled")) })
		}
	case atom.Input, atom.Select, atom.Textarea, atom.Button, atom.Label:
		r.space = true
		r.control(n)
		r.space = true
	default:
		if localName(n) == "math" {
			r.formula(n)
		} else {
			r.children(n)
		}
	}
}

func (r *renderer) emphasis(n *html.Node, open, end string) {
	if r.within[open] || r.within["`"] && !is(atom.Sup, atom.Sub)(n) || r.sizes[n].blocks {
		r.children(n)
		return
	}
	r.within[open] = true
	r.marked(open, end, func() { r.children(n) })
	r.within[open] = false
}

func (r *renderer) link(n *html.Node) {
	inside := func() { r.children(n) }
	name := func() { r.words(cmp.Or(attr(n, "aria-label"), attr(n, "title"))) }
	switch own := r.sizes[n]; {
	case !has(n, "href"):
		inside()
	case own.text <= len("🔗") && strings.Contains(attr(n, "href"), "#") && oneOf(textOf(n), "#", "¶", "§", "🔗"):
		// It is a heading's link to itself.
	case own.text > maxLinkText || own.code || own.tables:
		inside()
		r.space = true
		r.linked(n, attr(n, "href"), func() { r.words("link") })
	case own.text == 0 && first(n, func(n *html.Node) bool { return attr(n, "alt") != "" }) == nil:
		if r.inCell || r.site.resolve(attr(n, "href")) != "" {
			r.linked(n, attr(n, "href"), name)
		}
	default:
		// Links in a row are kept apart by their style alone.
		r.space = r.space || n.PrevSibling != nil && n.PrevSibling.DataAtom == atom.A && !r.within["`"]
		r.linked(n, attr(n, "href"), inside)
	}
}

func (r *renderer) linked(n *html.Node, href string, inside func()) {
	to := r.site.resolve(href)
	if strings.HasPrefix(to, "http") && r.out.Len() < maxMarkdown && len(r.links) < maxLinks {
		rel := strings.Fields(strings.ToLower(attr(n, "rel")))
		r.links = append(r.links, Link{URL: to, NoFollow: oneOf("nofollow", rel...)})
	}
	if to == "" || r.within["["] || r.within["`"] || r.isRedundant(to, textOf(n)) {
		inside()
		return
	}
	r.within["["] = true
	if r.sizes[n].blocks {
		r.lineBreak(1)
		defer r.lineBreak(1)
	}
	r.marked("[", "]("+to+")", func() { r.onOneLine(inside) })
	r.within["["] = false
}

// isRedundant reports whether a link's text is its address, or the same link stands a few lines above.
// A manual links each mention of a type, and those addresses can be half of the page.
func (r *renderer) isRedundant(to, text string) bool {
	const nearby = 1500
	if at, seen := r.shown[[2]string{to, text}]; text == to || seen && r.out.Len()-at < nearby && !r.inCell {
		return true
	}
	if !r.inCell {
		r.shown[[2]string{to, text}] = r.out.Len()
	}
	return false
}

// maxLinks bounds the list of a page's links.
const maxLinks = 20_000

func (r *renderer) control(n *html.Node) {
	switch kind := strings.ToLower(attr(n, "type")); {
	case n.DataAtom == atom.Select:
		chosen := cmp.Or(first(n, func(n *html.Node) bool { return has(n, "selected") }), first(n, is(atom.Option)))
		if chosen != nil {
			r.marked("[", "]", func() { r.words(textOf(chosen)) })
		}
	case n.DataAtom != atom.Input:
		r.children(n)
	case oneOf(kind, "checkbox", "radio") && has(n, "checked"):
		r.write("[x]")
	case oneOf(kind, "checkbox", "radio"):
		r.write("[ ]")
	case !oneOf(kind, "hidden", "password"):
		r.marked("[", "]", func() { r.words(attr(n, "value")) })
	}
}
