package notify

import (
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"github.com/oa/oa/internal/inline"
)

// Plain returns the start of some Markdown without its marks, a line for each block, as the Body of a Note.
func Plain(markdown string) string {
	source := []byte(clip(markdown, 8*bodyLength))
	var out strings.Builder
	_ = ast.Walk(goldmark.DefaultParser().Parse(text.NewReader(source)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering {
			out.WriteString(wordsOf(node, source))
		} else if node.Type() == ast.TypeBlock && !strings.HasSuffix(out.String(), "\n") {
			out.WriteByte('\n')
		}
		return ast.WalkContinue, nil
	})
	return strings.TrimSpace(out.String())
}

// wordsOf leaves out those of the node's children.
func wordsOf(node ast.Node, source []byte) string {
	switch node := node.(type) {
	case *ast.Text:
		words := string(node.Value(source))
		if !node.IsRaw() {
			words = inline.Unescape(node.Value(source))
		}
		if node.SoftLineBreak() || node.HardLineBreak() {
			words += "\n"
		}
		return words
	case *ast.AutoLink:
		return string(node.Label(source))
	case *ast.RawHTML:
		// It is more likely a placeholder or a type than a tag.
		return string(node.Segments.Value(source))
	case *ast.CodeBlock, *ast.FencedCodeBlock, *ast.HTMLBlock:
		return string(node.Lines().Value(source))
	case *ast.ListItem:
		return "• "
	}
	return ""
}
