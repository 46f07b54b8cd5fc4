package markup

import (
	"bytes"
	"strconv"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/oa/oa/internal/inline"
)

// goldmark takes quadratic time on some texts. Past these bounds, which no honest text nears, marks are shown as they are written.
const (
	deepest         = 32      // quotes, lists and items around a block
	longestMarkRun  = 8       // asterisks or underscores in a row
	mostDefinitions = 1000    // lines of a paragraph that begins with a link definition
	freeMarks       = 64      // inline marks of each block
	mostEffort      = 1 << 26 // for all further marks, each at the length of its block
)

// gfmParser leaves bare addresses alone: Telegram links them itself, and unlike goldmark does not stop at the first accent.
// The priorities are goldmark's own.
var gfmParser = sync.OnceValue(func() parser.Parser {
	blocks := parser.DefaultBlockParsers()
	for i, b := range blocks {
		switch p := b.Value.(parser.BlockParser); p {
		case parser.NewBlockquoteParser(), parser.NewListParser():
			blocks[i].Value = shallow{p}
		case parser.NewListItemParser():
			blocks[i].Value = numbered{p}
		}
	}
	return parser.NewParser(
		parser.WithBlockParsers(blocks...),
		parser.WithInlineParsers(
			util.Prioritized(taskParser{extension.NewTaskCheckBoxParser()}, 0),
			util.Prioritized(metered{parser.NewCodeSpanParser()}, 100),
			util.Prioritized(metered{parser.NewLinkParser()}, 200),
			util.Prioritized(metered{parser.NewAutoLinkParser()}, 300),
			util.Prioritized(metered{parser.NewRawHTMLParser()}, 400),
			util.Prioritized(metered{markRuns{inline.EmphasisParser(), 1, longestMarkRun}}, 500),
			// One tilde is a range or a guess, as in 10~20.
			util.Prioritized(metered{markRuns{extension.NewStrikethroughParser(), 2, 2}}, 500),
		),
		parser.WithParagraphTransformers(util.Prioritized(definitions{}, 100), util.Prioritized(tables{}, 200)),
	)
})

// parse gives an empty document if the parser panics. The text is then sent as it is, where a panic would come back each time that
// the stored reply was tried.
func parse(source []byte) (root ast.Node) {
	defer func() {
		if recover() != nil {
			root = ast.NewDocument()
		}
	}()
	return gfmParser().Parse(text.NewReader(source))
}

// shallow opens no container beyond the deepest.
type shallow struct{ parser.BlockParser }

func (s shallow) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	depth := 0
	for n := parent; n != nil; n = n.Parent() {
		depth++
	}
	// A list is asked again for each of its items, and has to answer.
	if depth > deepest && parent.Kind() != ast.KindList {
		return nil, parser.NoChildren
	}
	return s.BlockParser.Open(parent, reader, pc)
}

// numbered notes the number of each list item, where goldmark keeps only that of the first.
type numbered struct{ parser.BlockParser }

const numberAttribute = "number"

func (n numbered) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	line, _ := reader.PeekLine()
	item, state := n.BlockParser.Open(parent, reader, pc)
	if item != nil && parent.(*ast.List).IsOrdered() {
		number, _ := strconv.Atoi(string(bytes.TrimSpace(line[:bytes.IndexAny(line, ".)")]))) // The parser has checked it.
		item.SetAttributeString(numberAttribute, number)
	}
	return item, state
}

func writtenNumber(item ast.Node) int {
	number, _ := item.AttributeString(numberAttribute)
	return number.(int)
}

// metered charges each mark as if it made the parser read its whole block, and stops when the document's effort is spent.
type metered struct{ parser.InlineParser }

type meter struct {
	block         ast.Node
	marks, effort int
}

var meterKey = parser.NewContextKey()

func (m metered) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	used := pc.ComputeIfAbsent(meterKey, func() any { return new(meter) }).(*meter)
	if used.block != parent {
		used.block, used.marks = parent, 0
	}
	if used.marks++; used.marks > freeMarks {
		if used.effort > mostEffort {
			return nil
		}
		used.effort += extent(parent.Lines())
	}
	return m.InlineParser.Parse(parent, block, pc)
}

func (m metered) CloseBlock(parent ast.Node, block text.Reader, pc parser.Context) {
	if closer, ok := m.InlineParser.(parser.CloseBlocker); ok {
		closer.CloseBlock(parent, block, pc)
	}
}

// extent counts the bytes from the first of some lines to the last.
func extent(lines *text.Segments) int { return lines.At(lines.Len()-1).Stop - lines.At(0).Start }

// markRuns takes a run of marks for text unless it has from least to most of them.
type markRuns struct {
	parser.InlineParser
	least, most int
}

func (m markRuns) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	node := m.InlineParser.Parse(parent, block, pc)
	if d, ok := node.(*parser.Delimiter); ok && (d.Length < m.least || d.Length > m.most) {
		d.CanOpen, d.CanClose = false, false
	}
	return node
}

// taskParser wants a space after the box, so that [x](address) stays a link.
type taskParser struct{ parser.InlineParser }

func (t taskParser) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	if line, _ := block.PeekLine(); len(line) > len("[x]") && !util.IsSpace(line[len("[x]")]) {
		return nil
	}
	return t.InlineParser.Parse(parent, block, pc)
}

// definitions finds link definitions in paragraphs of a sane length.
type definitions struct{}

func (definitions) Transform(node *ast.Paragraph, reader text.Reader, pc parser.Context) {
	if node.Lines().Len() <= mostDefinitions {
		parser.LinkReferenceParagraphTransformer.Transform(node, reader, pc)
	}
}

// tables finds tables, and keeps the cells that a row has too many, which GitHub drops.
type tables struct{}

func (tables) Transform(node *ast.Paragraph, reader text.Reader, pc parser.Context) {
	lines, source := node.Lines(), reader.Source()
	if lines.Len() < 2 {
		return
	}
	columns := 0
	for i := range lines.Len() {
		line := lines.At(i)
		columns = max(columns, bytes.Count(source[line.Start:line.Stop], []byte("|")))
	}
	// Short rows are filled up, so a wide header over many of them would make cells without end.
	if columns*lines.Len() > 2*extent(lines) {
		return
	}
	parent, next := node.Parent(), node.NextSibling()
	extension.NewTableParagraphTransformer().Transform(node, reader, pc)
	made := parent.LastChild()
	if next != nil {
		made = next.PreviousSibling()
	}
	if table, ok := made.(*gfm.Table); ok {
		for row := range children(table) {
			keepSurplus(row.LastChild().Lines(), source)
		}
	}
}

// keepSurplus stretches the last cell of a row to the end of its line.
func keepSurplus(cell *text.Segments, source []byte) {
	if cell.Len() == 0 {
		return
	}
	last := cell.At(0)
	rest, _, _ := bytes.Cut(source[last.Stop:], []byte("\n"))
	cell.Set(0, last.WithStop(last.Stop+len(bytes.TrimRight(rest, "| \t"))))
}
