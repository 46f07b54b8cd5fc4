package markdown

import (
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"

	"github.com/oa/oa/internal/inline"
	"github.com/oa/oa/internal/tui/cells"
	"github.com/oa/oa/internal/tui/theme"
)

// inlines adds the text of parent's children to line.
func (r renderer) inlines(line cells.Line, parent ast.Node, ink theme.Ink) cells.Line {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		line = r.inline(line, n, ink)
	}
	return line
}

func (r renderer) inline(line cells.Line, node ast.Node, ink theme.Ink) cells.Line {
	switch n := node.(type) {
	case *ast.Text:
		if n.IsRaw() {
			return line.Add(ink, strings.ReplaceAll(string(n.Value(r.source)), "\n", " "))
		}
		// Any control code that an entity stands for is dropped when the line is laid out.
		if line = line.Add(ink, inline.Unescape(n.Value(r.source))); n.SoftLineBreak() || n.HardLineBreak() {
			return line.Add(ink, "\n")
		}
		return line
	case *ast.Emphasis:
		return r.inlines(line, n, ink|[...]theme.Ink{1: theme.Italic, 2: theme.Bold}[n.Level])
	case *ast.CodeSpan:
		return r.marked(line, n, ink.With(theme.Code), "`")
	case *gfm.Strikethrough:
		return r.marked(line, n, ink|theme.Strike, "~~")
	case *ast.Link:
		return r.link(line, n, ink, inline.Unescape(n.Destination))
	case *ast.Image:
		return r.link(line.Add(ink.With(theme.Faint), "image: "), n, ink, inline.Unescape(n.Destination))
	case *ast.AutoLink:
		return line.Add(ink.With(theme.Accent|theme.Underline), string(n.Label(r.source)))
	case *ast.RawHTML:
		tag := string(n.Segments.Value(r.source))
		// A table's cell has no other way to break a line. Other tags are as likely to be List<T>.
		if slices.Contains([]string{"<br>", "<br/>", "<br />"}, tag) && n.Parent().Kind() == gfm.KindTableCell {
			tag = "\n"
		}
		return line.Add(ink, tag)
	case *gfm.TaskCheckBox:
		if n.IsChecked {
			return line.Add(theme.Good, "[✓] ")
		}
		return line.Add(theme.Faint, "[ ] ")
	}
	return r.inlines(line, node, ink)
}

func (r renderer) marked(line cells.Line, n ast.Node, ink theme.Ink, mark string) cells.Line {
	if r.colour {
		mark = ""
	}
	return r.inlines(line.Add(ink, mark), n, ink).Add(ink, mark)
}

// link always shows the target, since a link's words can say anything.
func (r renderer) link(line cells.Line, n ast.Node, ink theme.Ink, target string) cells.Line {
	words := r.inlines(nil, n, ink.With(theme.Accent|theme.Underline))
	if line = append(line, words...); target == "" || target == words.String() {
		return line
	}
	return line.Add(theme.Faint, " ("+target+")")
}
