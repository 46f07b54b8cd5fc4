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
	readableAttributes = strings.Fields("href src alt start colspan rowspan")
)

func writeReadable(b *strings.Builder, n *Node) {
	switch {
	case n.pseudo:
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
	tag := "div"
	switch {
	case !n.Shown && !n.isCell():
		tag = ""
	case slices.Contains(readableTags, n.Tag):
		tag = n.Tag
	case n.inline():
		tag = "span"
	}
	if tag != "" {
		b.WriteString("<" + tag + n.readableAttributes() + ">")
	}
	for _, child := range n.Children {
		writeReadable(b, child)
	}
	if tag != "" && !slices.Contains(voidTags, tag) {
		b.WriteString("</" + tag + ">")
	}
	if n.Role == Button {
		b.WriteByte(' ')
	}
}

func (n *Node) readableAttributes() (written string) {
	for _, name := range readableAttributes {
		value := n.Attr(name)
		if name == "href" && !strings.HasPrefix(value, "mailto:") || name == "src" {
			value = n.Doc.Resolve(value)
		}
		if value != "" {
			written += " " + name + `="` + html.EscapeString(value) + `"`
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
