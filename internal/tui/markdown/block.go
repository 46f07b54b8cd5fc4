package markdown

import (
	"strconv"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/oa/oa/internal/inline"
	"github.com/oa/oa/internal/tui/cells"
	"github.com/oa/oa/internal/tui/highlight"
	"github.com/oa/oa/internal/tui/theme"
)

// gfmParser lacks the step that takes link definitions out of the text. The priorities are goldmark's own.
var gfmParser = sync.OnceValue(func() parser.Parser {
	return parser.NewParser(
		parser.WithBlockParsers(parser.DefaultBlockParsers()...),
		parser.WithInlineParsers(parser.DefaultInlineParsers()...),
		parser.WithInlineParsers(util.Prioritized(extension.NewTaskCheckBoxParser(), 0), util.Prioritized(extension.NewStrikethroughParser(), 500)),
		parser.WithInlineParsers(util.Prioritized(inline.EmphasisParser(), 499)),
		parser.WithParagraphTransformers(util.Prioritized(extension.NewTableParagraphTransformer(), 200)),
		parser.WithASTTransformers(util.Prioritized(extension.NewTableASTTransformer(), 0)),
	)
})

// A renderer draws one part.
type renderer struct {
	source []byte
	colour bool
	// depth counts the lists around what is being drawn.
	depth int
}

func render(p part, width int, colour bool) []cells.Line {
	r := renderer{[]byte(p.text + "\n"), colour, p.depth}
	root := gfmParser().Parse(text.NewReader(r.source))
	if list, ok := root.FirstChild().(*ast.List); ok && p.number > 0 {
		list.Start = p.number
	}
	return r.blocks(root, width)
}

func (r renderer) blocks(parent ast.Node, width int) (rows []cells.Line) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		if len(rows) > 0 && (n.HasBlankPreviousLines() || n.Kind() == gfm.KindTable) {
			rows = append(rows, nil)
		}
		rows = append(rows, r.block(n, width)...)
	}
	return rows
}

func (r renderer) block(node ast.Node, width int) []cells.Line {
	switch n := node.(type) {
	case *ast.Heading:
		return r.heading(n).Wrap(width)
	case *ast.ThematicBreak:
		return []cells.Line{cells.Text(theme.Border, strings.Repeat("─", max(width, 0)))}
	case *ast.Blockquote:
		return r.inside(n, cells.Text(theme.Border, "▎ "), cells.Text(theme.Border, "▎ "), width)
	case *ast.List:
		return r.list(n, width)
	case *ast.FencedCodeBlock:
		return r.code(n, highlight.For(string(n.Language(r.source))), width)
	case *ast.CodeBlock:
		return r.code(n, highlight.Lexer{}, width)
	case *ast.HTMLBlock:
		source := string(n.Lines().Value(r.source))
		if n.HasClosure() {
			source += string(n.ClosureLine.Value(r.source))
		}
		return cells.Text(theme.Plain, source).Wrap(width)
	case *gfm.Table:
		return r.table(n, width)
	}
	return r.inlines(nil, node, theme.Plain).Wrap(width)
}

func (r renderer) heading(n *ast.Heading) cells.Line {
	ink := theme.Bold
	if n.Level <= 2 {
		ink |= theme.Accent
	}
	if n.Level == 1 {
		ink |= theme.Underline
	}
	if r.colour {
		return r.inlines(nil, n, ink)
	}
	return r.inlines(cells.Text(theme.Bold, strings.Repeat("#", n.Level)+" "), n, ink)
}

// inside draws a container's blocks behind its marks, which give way once nesting has used up the row.
func (r renderer) inside(n ast.Node, first, rest cells.Line, width int) []cells.Line {
	const narrowest = 8
	if width-first.Width() < narrowest {
		return r.blocks(n, width)
	}
	rows := r.blocks(n, width-first.Width())
	if len(rows) == 0 {
		return []cells.Line{first}
	}
	return cells.Hang(first, rest, rows)
}

func (r renderer) list(list *ast.List, width int) (rows []cells.Line) {
	bullet := [...]string{"• ", "◦ "}[r.depth%2]
	r.depth++
	for n, number := list.FirstChild(), list.Start; n != nil; n, number = n.NextSibling(), number+1 {
		marker := cells.Text(theme.Faint, bullet)
		if list.IsOrdered() {
			marker = cells.Text(theme.Faint, strconv.Itoa(number)+". ")
		}
		rows = append(rows, r.inside(n, marker, cells.Blank(marker.Width()), width)...)
	}
	return rows
}

func (r renderer) code(n ast.Node, lexer highlight.Lexer, width int) (rows []cells.Line) {
	for _, line := range cells.Split(string(n.Lines().Value(r.source))) {
		rows, lexer = append(rows, codeRows(lexer.Line(line), width)...), lexer.After(line)
	}
	return rows
}

// codeRows has no frame, so that code can be copied from the screen.
func codeRows(line cells.Line, width int) []cells.Line {
	return cells.Hang(cells.Blank(2), cells.Continued(), line.Break(width-2))
}
