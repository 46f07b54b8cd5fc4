package markup

import (
	"cmp"
	"iter"
	"strconv"
	"strings"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
)

const (
	indentStep    = "    " // about as wide as a bullet and its space, in a proportional font
	deepestIndent = 6 * len(indentStep)
	rule          = "──────────"
)

// A layout puts a parsed document on a page.
type layout struct {
	*page
	source []byte
	limit  int
	lists  int  // around the block at hand
	inCell bool // of a table

	references map[string]*reference
	// spare is how many bytes may yet be shown a second time, as a table's labels or a reference's address. It keeps the page in
	// proportion to its source.
	spare int
}

func layOut(markdown string, limit int) *page {
	// goldmark loses the last line of some blocks if it has no end.
	source := []byte(markdown + "\n")
	root := parse(source)
	l := layout{page: new(page), source: source, limit: limit, references: findReferences(root), spare: 1<<16 + 4*len(source)}
	l.blocks(root, nil)
	return l.page
}

func children(parent ast.Node) iter.Seq[ast.Node] {
	return func(yield func(ast.Node) bool) {
		n := parent.FirstChild()
		for n != nil && yield(n) {
			n = n.NextSibling()
		}
	}
}

// afford reports whether so many bytes may be repeated, and counts them if so.
func (l *layout) afford(size int) bool {
	if size > l.spare {
		return false
	}
	l.spare -= size
	return true
}

func (l *layout) blocks(parent ast.Node, s style) {
	for n := range children(parent) {
		l.separate(n)
		l.block(n, s)
	}
}

// separate spaces blocks as their author did. Whether a whole list is loose is not asked, since its last item can change that.
func (l *layout) separate(n ast.Node) {
	before := n.PreviousSibling()
	switch {
	case before == nil:
	case n.HasBlankPreviousLines(), n.Kind() == ast.KindHeading, n.Kind() == gfm.KindTable, before.Kind() == gfm.KindTable,
		n.Kind() == ast.KindParagraph && before.Kind() == ast.KindParagraph:
		l.gap(2)
	default:
		l.gap(1)
	}
}

func (l *layout) block(node ast.Node, s style) {
	switch n := node.(type) {
	case *ast.Heading:
		if s = s.with(titleTag()); n.Level == 1 {
			s = s.with(newTag(underline))
		}
		l.inlines(n, s)
	case *ast.ThematicBreak:
		l.write(rule, s)
	case *ast.Blockquote:
		l.quote(n, s)
	case *ast.List:
		l.list(n, s)
	case *ast.FencedCodeBlock:
		l.fenced(n, s)
	case *ast.CodeBlock:
		l.preformatted(string(n.Lines().Value(l.source)), "", s)
	case *ast.HTMLBlock:
		html := string(n.Lines().Value(l.source))
		if n.HasClosure() {
			html += string(n.ClosureLine.Value(l.source))
		}
		l.lines(html, s)
	case *ast.LinkReferenceDefinition:
		l.definition(n, s)
	case *gfm.Table:
		l.table(n, s)
	default:
		l.inlines(n, s)
	}
}

// lines writes source text as it is, indented like the block that holds it.
func (l *layout) lines(text string, s style) {
	for line := range strings.Lines(text) {
		if line = strings.TrimRight(line, spaces); line == "" {
			l.gap(2)
		}
		l.write(line, s)
		l.gap(1)
	}
}

// quote marks the lines of an inner quote, since Telegram's do not nest.
func (l *layout) quote(n *ast.Blockquote, s style) {
	const inner = "» "
	outer := l.indent
	switch {
	case !s.has(quote):
		l.indent = ""
	case len(outer) < deepestIndent:
		l.indent += inner
		if l.markers != "" {
			l.markers += inner
		}
	}
	l.blocks(n, s.with(newTag(quote)))
	l.indent = outer
}

func (l *layout) list(list *ast.List, s style) {
	bullet := [...]string{"• ", "◦ ", "‣ "}[l.lists%3]
	outer, inner := l.indent, l.indent
	if len(outer) < deepestIndent {
		inner += indentStep
	}
	l.lists++
	number, lastWritten := 0, -1
	for item := range children(list) {
		marker := bullet
		if list.IsOrdered() {
			// Numbers stay as they are written, as in a countdown. One that is repeated stands for the next.
			written := writtenNumber(item)
			if number++; written != lastWritten {
				number, lastWritten = written, written
			}
			marker = strconv.Itoa(number) + string(list.Marker) + " "
		} else if isTask(item) {
			marker = ""
		}
		l.separate(item)
		l.markers, l.indent = cmp.Or(l.markers, outer)+marker, inner
		if isTask(item) {
			l.markers += box(item.FirstChild().FirstChild().(*gfm.TaskCheckBox))
		}
		l.blocks(item, s)
		l.flushMarkers(s)
	}
	l.lists--
	l.indent = outer
}

func isTask(item ast.Node) bool {
	first := item.FirstChild()
	return first != nil && first.HasChildren() && first.FirstChild().Kind() == gfm.KindTaskCheckBox
}

func box(task *gfm.TaskCheckBox) string {
	if task.IsChecked {
		return "☑ "
	}
	return "☐ "
}

// fenced shows whatever follows the fence and is no language, such as a file's name, above the code.
func (l *layout) fenced(n *ast.FencedCodeBlock, s style) {
	var info string
	if n.Info != nil {
		info = strings.TrimSpace(unescape(n.Info.Value(l.source)))
	}
	language, rest, _ := strings.Cut(info, " ")
	text := string(n.Lines().Value(l.source))
	if !isLanguage(language) || blank(text) {
		language, rest = "", info
	}
	l.lines(strings.TrimSpace(rest), s)
	l.preformatted(text, language, s)
}

func isLanguage(name string) bool {
	const longest = 32
	return len(name) <= longest && !strings.ContainsFunc(strings.ToLower(name), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9') && !strings.ContainsRune("+#-_", r)
	})
}

// preformatted stands outside any quote or indentation, since no other entity may hold it.
func (l *layout) preformatted(text, language string, s style) {
	if text = strings.Trim(text, "\n"); blank(text) {
		return
	}
	l.flushMarkers(s)
	l.gap(1)
	l.write(strings.TrimRight(text, spaces), style{preTag(language)})
	l.gap(1)
}
