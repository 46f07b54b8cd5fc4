package markup

import (
	"strings"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
)

func (l *layout) inlines(parent ast.Node, s style) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		if text, ok := n.(*ast.Text); ok {
			n = l.words(text, s)
		} else {
			l.inline(n, s)
		}
	}
}

// words writes a text with those that follow it directly, since the parser may part an entity. It returns the last of them.
func (l *layout) words(n *ast.Text, s style) ast.Node {
	segment := n.Segment
	for !n.SoftLineBreak() && !n.HardLineBreak() {
		next, ok := n.NextSibling().(*ast.Text)
		if !ok || next.Segment.Start != segment.Stop {
			break
		}
		n, segment.Stop = next, next.Segment.Stop
	}
	l.write(unescape(segment.Value(l.source)), s)
	// In a chat, a single newline is meant.
	if n.SoftLineBreak() || n.HardLineBreak() {
		l.gap(1)
	}
	return n
}

func (l *layout) inline(node ast.Node, s style) {
	switch n := node.(type) {
	case *ast.Emphasis:
		l.inlines(n, s.with(newTag([...]kind{1: italic, 2: bold}[n.Level])))
	case *gfm.Strikethrough:
		l.inlines(n, s.with(newTag(strike)))
	case *ast.CodeSpan:
		l.codeSpan(n, s)
	case *ast.Link:
		l.link(n, target{n.Destination, n.Title, n.Reference}, s)
	case *ast.Image:
		l.write("🖼 ", s)
		l.link(n, target{n.Destination, n.Title, n.Reference}, s)
	case *ast.AutoLink:
		l.address(string(n.Label(l.source)), s)
	case *ast.RawHTML:
		// A table's cell has no other way to break a line. Other tags are as likely to be List<T>.
		if html := string(n.Segments.Value(l.source)); l.inCell && strings.EqualFold(strings.Trim(html, "</ >"), "br") {
			l.gap(1)
		} else {
			l.write(html, s)
		}
	}
}

// codeSpan steps out of bold and the like, which cannot hold code. A link or a quote cannot be left for a few words, so there the
// code gives way.
func (l *layout) codeSpan(n *ast.CodeSpan, s style) {
	var written strings.Builder
	for piece := range children(n) {
		written.Write(piece.(*ast.Text).Value(l.source))
	}
	text := strings.ReplaceAll(written.String(), "\n", " ")
	if l.inCell {
		text = strings.ReplaceAll(text, `\|`, "|")
	}
	switch {
	case s.has(link), blank(text):
		l.write(text, s)
	case s.has(quote):
		l.write("`"+text+"`", s)
	default:
		l.write(text, style{newTag(code)})
	}
}
