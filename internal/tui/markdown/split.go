package markdown

import (
	"strconv"
	"strings"

	"github.com/oa/oa/internal/tui/highlight"
)

type partKind uint8

const (
	prose partKind = iota
	// label is what follows an opening fence: the language, as a rule.
	label
	code
)

// A part is the unit of drawing.
type part struct {
	text  string
	lexer highlight.Lexer
	// margin is the width of the markers of the list items around the part, and depth their number.
	margin, depth int
	// number is that of the ordered item which the part begins.
	number int
	kind   partKind
	// gap is a blank row above.
	gap bool
}

// An item is a list item that later lines may belong to.
type item struct {
	// indent is the column of its text in the source, and margin that on the screen.
	indent, margin int
	number         int
}

// These bound the work of one frame. A longer block goes on in a new part, and a table repeats its head there.
const mostLines, mostBytes = 60, 12 << 10

// A splitter cuts lines into parts. It follows only lists and fences, and leaves the rest to the parser.
type splitter struct {
	parts []part
	items []item
	gap   bool

	// open is the prose being gathered in lines, which hold size bytes.
	open  part
	lines []string
	size  int

	// fence is the run of marks that opened the code being read, fenceIndent columns in.
	fence       string
	fenceIndent int
	lexer       highlight.Lexer
}

func (s *splitter) take(line string) {
	indent, text := indentOf(line)
	depth := len(s.items)
	for depth > 0 && s.items[depth-1].indent > indent {
		depth--
	}
	base := s.within(depth).indent
	nested := indent-base >= 4
	switch size, number := listMarker(text); {
	case s.fence != "":
		s.takeCode(line)
	case text == "":
		s.finish()
		s.gap = true
	case !nested && fenceOf(text) != "":
		s.leave(depth)
		s.openFence(indent, text)
	case size > 0 && (!nested || depth > 0) && (len(s.lines) == 0 || len(s.items) > 0 || number <= 1):
		s.openItem(depth, indent, text, size, number)
	case !nested && isHeading(text):
		s.leave(depth)
		s.gap = true
		s.gather(text)
		s.finish()
		s.gap = true
	case len(s.lines) == 0, depth < len(s.items) && strings.ContainsAny(text[:1], "|>"), depth < len(s.items) && isRule(text):
		s.leave(depth)
		s.gather(dedent(line, base))
	default:
		s.gather(dedent(line, s.within(s.open.depth).indent))
	}
}

func (s *splitter) within(depth int) item {
	if depth == 0 {
		return item{}
	}
	return s.items[depth-1]
}

// leave ends the open prose, and the list items below depth.
func (s *splitter) leave(depth int) {
	s.finish()
	s.items = s.items[:depth]
}

// next begins a part where the splitter stands.
func (s *splitter) next(kind partKind, text string) part {
	p := part{kind: kind, text: text, lexer: s.lexer, gap: s.gap, depth: len(s.items), margin: s.within(len(s.items)).margin}
	s.gap = false
	return p
}

func (s *splitter) gather(line string) {
	if len(s.lines) == 0 {
		s.open = s.next(prose, "")
	} else if len(s.lines) >= mostLines || s.size > mostBytes {
		head := s.lines[:min(2, len(s.lines)):min(2, len(s.lines))]
		s.finish()
		if len(head) == 2 && strings.Contains(head[1], "|") && strings.Trim(head[1], "|-: ") == "" {
			s.lines, s.gap = head, true
		}
		s.open = s.next(prose, "")
	}
	s.lines, s.size = append(s.lines, line), s.size+len(line)
}

func (s *splitter) finish() {
	if len(s.lines) > 0 {
		s.open.text = strings.Join(s.lines, "\n")
		s.parts, s.lines, s.size = append(s.parts, s.open), nil, 0
	}
}

func (s *splitter) openItem(depth, indent int, text string, size, number int) {
	if number >= 0 && depth < len(s.items) && !s.gap {
		// An author may number every item 1.
		number = max(number, s.items[depth].number+1)
	}
	s.leave(depth)
	spaces, content := indentOf(text[size:])
	fenced := fenceOf(content) != ""
	if fenced {
		text = text[:size]
	}
	s.gather(text)
	s.open.number = number
	if spaces > 4 || content == "" {
		spaces = 1
	}
	margin := s.open.margin + len("- ")
	if number >= 0 {
		margin += len(strconv.Itoa(number))
	}
	s.items = append(s.items, item{indent + size + spaces, margin, number})
	if fenced {
		s.finish()
		s.openFence(indent+size+spaces, content)
	}
}

func (s *splitter) openFence(indent int, text string) {
	s.fence, s.fenceIndent = fenceOf(text), indent
	info := strings.TrimSpace(text[len(s.fence):])
	name, _, _ := strings.Cut(info, " ")
	s.lexer, s.gap = highlight.For(name), s.gap || len(s.items) == 0
	if info != "" {
		s.parts = append(s.parts, s.next(label, info))
	}
}

func (s *splitter) takeCode(line string) {
	indent, text := indentOf(line)
	if indent < s.within(len(s.items)).indent+4 && strings.HasPrefix(text, s.fence) && strings.Trim(text, s.fence[:1]+" \t") == "" {
		s.fence, s.gap = "", len(s.items) == 0
		return
	}
	line = dedent(line, s.fenceIndent)
	s.parts, s.lexer = append(s.parts, s.next(code, line)), s.lexer.After(line)
}

func indentOf(line string) (columns int, text string) {
	text = strings.TrimLeft(line, " \t")
	for _, c := range line[:len(line)-len(text)] {
		if columns++; c == '\t' {
			columns = (columns + 3) &^ 3
		}
	}
	return columns, text
}

func dedent(line string, by int) string {
	if by == 0 {
		return line
	}
	indent, text := indentOf(line)
	return strings.Repeat(" ", max(indent-by, 0)) + text
}

// fenceOf returns the marks with which text opens a fence, or "".
func fenceOf(text string) string {
	if !strings.HasPrefix(text, "```") && !strings.HasPrefix(text, "~~~") {
		return ""
	}
	info := strings.TrimLeft(text, text[:1])
	if text[0] == '`' && strings.Contains(info, "`") {
		return ""
	}
	return text[:len(text)-len(info)]
}

// listMarker returns the size of the marker that text begins with, or 0, and its number, or -1 for a bullet.
func listMarker(text string) (size, number int) {
	const mostDigits = 9
	rest := strings.TrimLeft(text, "0123456789")
	digits, marks := len(text)-len(rest), ".)"
	if digits == 0 {
		marks = "-+*"
	}
	if rest == "" || digits > mostDigits || !strings.Contains(marks, rest[:1]) || len(rest) > 1 && rest[1] != ' ' && rest[1] != '\t' || isRule(text) {
		return 0, 0
	}
	if digits == 0 {
		return 1, -1
	}
	number, _ = strconv.Atoi(text[:digits]) // Nine digits always fit.
	return digits + 1, number
}

func isHeading(text string) bool {
	rest := strings.TrimLeft(text, "#")
	return rest != text && len(text)-len(rest) <= 6 && strings.HasPrefix(rest, " ")
}

func isRule(text string) bool {
	mark := text[:1]
	return strings.ContainsAny(mark, "-*_") && strings.Trim(text, mark+" \t") == "" && strings.Count(text, mark) >= 3
}
