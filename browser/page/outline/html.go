package outline

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
)

var voidTags = strings.Fields("area base br col embed hr img input link meta source track wbr")

// Markup returns the live HTML of n, with shadow trees and frames in their places. Scripts and styles are emptied.
func Markup(n *Node) string {
	var b strings.Builder
	writeMarkup(&b, n)
	return b.String()
}

func writeMarkup(b *strings.Builder, n *Node) {
	switch {
	case n.pseudo:
		return
	case n.isText():
		if strings.TrimSpace(n.Text) == "" && strings.Contains(n.Text, "\n") {
			b.WriteByte('\n')
		} else {
			b.WriteString(html.EscapeString(n.Text))
		}
		return
	case n.Tag != "#document":
		b.WriteString("<" + n.Tag)
		for pair := range slices.Chunk(n.attributes, 2) {
			value := pair[len(pair)-1]
			if n.Secret && pair[0] == "value" {
				// Frameworks copy what is typed into the attribute.
				value = Masked
			} else if strings.HasPrefix(value, "data:") || pair[0] == "d" || pair[0] == "srcdoc" {
				value = Clip(value, 40)
			}
			b.WriteString(" " + pair[0] + `="` + html.EscapeString(value) + `"`)
		}
		b.WriteByte('>')
	}
	for i := 0; i < len(n.Children) && !n.is("script", "style"); i++ {
		writeMarkup(b, n.Children[i])
	}
	if n.Tag != "#document" && !slices.Contains(voidTags, n.Tag) {
		b.WriteString("</" + n.Tag + ">")
	}
}

// Readable returns HTML of only what is shown in n, with absolute links, for turning into Markdown.
func Readable(n *Node) string {
	var b strings.Builder
	writeReadable(&b, n)
	return b.String()
}

var (
	// readableTags mean something in Markdown. Every other element is written as the block or span that it is drawn as.
	readableTags = strings.Fields(`h1 h2 h3 h4 h5 h6 p a img br hr ul ol li dl dt dd blockquote pre code kbd b strong i em del s sub sup
		table caption thead tbody tfoot tr td th`)
	readableAttributes = strings.Fields("href src alt start colspan rowspan role title class id data-icon data-lang")
	formulaAttributes  = strings.Fields("alttext encoding display linethickness open close separators")
)

func writeReadable(b *strings.Builder, n *Node) {
	switch {
	case n.pseudo || n.drawsItself():
		return
	case n.labelled != nil && n.labelled.drawsItself() && n.labelled.Proxy == n:
		b.WriteString("<pre>" + html.EscapeString(n.drawnLines()) + "</pre>")
		return
	case n.formula() != nil:
		writeFormula(b, n.formula())
		return
	case n.isText():
		if n.Shown || strings.TrimSpace(n.Text) == "" {
			b.WriteString(html.EscapeString(strings.Map(withoutTags, n.Text)))
		}
		return
	case n.is("input", "select", "textarea"):
		if n.Shown && n.Role == Button {
			b.WriteString(" " + html.EscapeString(n.Name) + " ")
		} else if n.Shown {
			b.WriteString(" " + html.EscapeString(n.Value()) + " ")
		}
		return
	}
	tag := n.readableTag()
	if tag != "" {
		b.WriteString("<" + tag + n.readableAttributes() + ">")
	}
	for i := 0; i < len(n.Children) && tag != "svg"; i++ {
		writeReadable(b, n.Children[i])
	}
	if tag != "" && !slices.Contains(voidTags, tag) {
		b.WriteString("</" + tag + ">")
	}
	if n.Role == Button {
		b.WriteByte(' ')
	}
}

func (n *Node) readableTag() string {
	switch {
	case !n.Shown && !n.isCell():
		return ""
	case slices.Contains(readableTags, n.Tag):
		return n.Tag
	case n.inline() && n.struck():
		return "del"
	case n.inline() && n.style != nil && n.style.verticalAlign == "super" && n.hasShownText():
		return "sup"
	case n.is("svg", "button") && !n.hasShownText():
		// A drawing with words, such as a chart, is read for those.
		return n.Tag
	case n.inline() || n.isIcon():
		return "span"
	}
	return "div"
}

// writeFormula writes all of some MathML, since its source and its invisible operators are not drawn.
func writeFormula(b *strings.Builder, n *Node) {
	switch {
	case n.pseudo:
		return
	case n.isText():
		b.WriteString(html.EscapeString(strings.Map(withoutTags, n.Text)))
		return
	}
	b.WriteString("<" + n.Tag)
	for _, name := range formulaAttributes {
		if value, ok := n.lookup(name); ok {
			b.WriteString(attribute(name, value))
		}
	}
	b.WriteByte('>')
	for _, child := range n.Children {
		// Of a formula that is drawn, the parts that are not say nothing.
		if !n.Shown || child.Shown || child.isText() || child.is("annotation", "none", "mprescripts") || n.Tag == "mmultiscripts" {
			writeFormula(b, child)
		}
	}
	b.WriteString("</" + n.Tag + ">")
}

func attribute(name, value string) string {
	return " " + name + `="` + html.EscapeString(strings.Map(withoutTags, value)) + `"`
}

func (n *Node) readableAttributes() (written string) {
	if !n.Shown {
		// A hidden cell only keeps its place.
		return attribute("colspan", n.Attr("colspan")) + attribute("rowspan", n.Attr("rowspan"))
	}
	label := n.givenName()
	if n.Tag == "svg" {
		label = n.pictureName()
	}
	if label != "" {
		written = attribute("aria-label", label)
	}
	for _, name := range readableAttributes {
		value := n.Attr(name)
		if name == "href" && !strings.HasPrefix(value, "mailto:") || name == "src" {
			value = n.Doc.Resolve(value)
		}
		if value != "" {
			written += attribute(name, value)
		}
	}
	return written
}

// withoutTags drops Unicode's invisible copy of ASCII.
func withoutTags(r rune) rune {
	if r >= 0xE0000 && r <= 0xE007F {
		return -1
	}
	return r
}
