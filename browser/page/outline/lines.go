package outline

import (
	"cmp"
	"image"
	"slices"
	"strconv"
	"strings"
)

// A Line is a row of the outline: a paragraph, a table's row, or controls that stand side by side.
type Line struct {
	Text string
	Box  image.Rectangle
	// key is the first control or text block, by which a line is known again after it has changed.
	key   ID
	links []link
	// tokens are its controls.
	tokens []string
}

type link struct{ ref, url string }

// Lines returns the outline. A modal dialog comes first, since nothing else can be used.
func (p *Page) Lines() []Line {
	if p.lines == nil {
		w := writer{page: p, lines: []Line{}}
		if p.modal != nil {
			w.node(p.modal)
			w.skip = p.modal
		}
		w.node(p.Top.Root)
		w.flush()
		p.lines = w.lines
	}
	return p.lines
}

// LinesOf returns the outline of one element.
func (p *Page) LinesOf(n *Node) []Line {
	w := writer{page: p}
	w.node(n)
	w.flush()
	return w.lines
}

// Links returns where those links of the lines lead that an output shows.
func Links(lines []Line, output string) (urls []string) {
	shown := map[string]bool{}
	for _, token := range strings.Split(output, "[")[1:] {
		ref, _, _ := strings.Cut(token, " ")
		shown[ref] = true
	}
	for _, line := range lines {
		for _, l := range line.links {
			if shown[l.ref] && !slices.Contains(urls, l.url) {
				urls = append(urls, l.url)
			}
		}
	}
	return urls
}

type writer struct {
	page  *Page
	skip  *Node
	lines []Line

	line Line
	text strings.Builder
	// prefix waits for the line's first content, and headers for the first line of their groups.
	prefix  string
	headers []Line
	depth   int
	// last is the box of the latest piece, and parted is set when a block has begun or ended since.
	last       image.Rectangle
	parted     bool
	inRow      bool
	afterToken bool
	// muted is set inside a control or its label, whose text is its name.
	muted bool
}

func (w *writer) flush() {
	if w.line.Text = tidy(w.text.String()); strings.Trim(w.line.Text, "| ") != "" {
		w.lines, w.headers = append(w.lines, w.headers...), nil
		w.line.Text = strings.Repeat(" ", w.depth) + w.line.Text
		w.lines = append(w.lines, w.line)
	}
	w.text.Reset()
	w.line, w.parted = Line{}, false
}

// piece adds to the line. Blocks that stand side by side share one, as they do for the eye.
func (w *writer) piece(text string, box image.Rectangle, key ID) {
	if strings.TrimSpace(text) == "" {
		w.text.WriteByte(' ')
		return
	}
	if w.parted && !w.inRow && !beside(w.last, box) {
		w.flush()
	} else if w.parted || box.Min.X > w.last.Max.X+2 || w.afterToken && !strings.ContainsAny(text[:1], ".,;:)!?") {
		w.text.WriteByte(' ')
	}
	w.text.WriteString(w.prefix + text)
	w.line.key, w.line.Box = cmp.Or(w.line.key, key), w.line.Box.Union(box)
	w.prefix, w.last, w.parted, w.afterToken = "", box, false, false
}

func beside(left, right image.Rectangle) bool {
	shared := min(left.Max.Y, right.Max.Y) - max(left.Min.Y, right.Min.Y)
	return right.Min.X >= left.Max.X-2 && shared*2 > min(left.Dy(), right.Dy()) && max(left.Dy(), right.Dy()) < 80
}

func (w *writer) node(n *Node) {
	switch {
	case n == w.skip:
	case n.isText() || n.pseudo:
		if n.Shown && !w.muted && (!n.pseudo || len(wordsOf(n.Text)) > 0) {
			w.piece(n.marked(), n.Box, n.Parent.ID)
		} else if n.style != nil && strings.TrimSpace(n.Text) == "" {
			w.text.WriteByte(' ')
		}
	case n.inline():
		w.element(n)
	default:
		w.parted = true
		w.element(n)
		w.parted = true
	}
}

func (w *writer) element(n *Node) {
	if header := w.header(n); header != "" {
		w.group(n, header)
		return
	}
	switch {
	case n.Role != "" && n.Shown:
		w.control(n)
	case n.spoken:
		w.children(n, true)
	case !n.Shown || w.muted:
		w.children(n, w.muted)
	case n.is("img", "svg", "canvas", "video") || n.aria() == "img":
		if name := n.pictureName(); name != "" || n.is("canvas", "video") {
			w.piece(" ("+strings.TrimSpace(n.Tag+" "+Clip(name, longestName))+") ", n.Box, n.ID)
		}
		w.children(n, false)
	case n.formula() != nil:
		w.piece(Clip(n.formula().tex(), 2*longestName), n.Box, n.ID)
	case w.inRow && n.pictureName() != "" && n.isIcon():
		// An empty cell reads as "no".
		w.piece(" (icon "+Clip(n.pictureName(), longestName)+") ", n.Box, n.ID)
	case n.is("progress", "meter") || n.aria() == "progressbar":
		w.piece(" (progress "+cmp.Or(n.Attr("aria-valuenow"), n.Attr("value"), "…")+") ", n.Box, n.ID)
	case n.isCell() && w.inRow:
		w.children(n, false)
		w.text.WriteString(" | ")
	case n.headingLevel() > 0 && !w.inRow:
		w.flush()
		w.prefix = strings.Repeat("#", n.headingLevel()) + " "
		w.children(n, false)
		w.prefix = ""
	case n.Tag == "pre":
		w.preformatted(n)
	default:
		w.children(n, false)
	}
}

func (w *writer) children(n *Node, muted bool) {
	row := n.isRow() && !w.inRow && n.Box.Dy() < 200
	if row {
		w.flush()
		w.inRow = true
		if n.Role != "" {
			w.piece(w.page.token(n)+" ", n.Box, n.ID)
		}
	}
	was := w.muted
	w.muted = muted
	for _, child := range n.Children {
		w.node(child)
	}
	if w.muted = was; row {
		text := strings.TrimSuffix(w.text.String(), " ")
		w.text.Reset()
		w.text.WriteString(strings.TrimSuffix(strings.TrimSpace(text), "|"))
		w.flush()
		w.inRow = false
	}
}

func (w *writer) control(n *Node) {
	if !n.isRow() || w.inRow || n.Box.Dy() >= 200 {
		token := w.page.token(n)
		w.piece(" "+token, n.Box, n.ID)
		w.line.tokens, w.afterToken = append(w.line.tokens, token), true
	}
	if url := n.Doc.Resolve(n.Attr("href")); url != "" {
		w.line.links = append(w.line.links, link{w.page.Ref(n), url})
	}
	if !n.is("select", "textarea") && !n.richText() {
		w.children(n, !n.wraps)
	}
}

func (w *writer) preformatted(n *Node) {
	for each := range n.All() {
		if each.Role != "" && each.Shown {
			w.children(n, false)
			return
		}
	}
	for _, each := range n.Where(func(each *Node) bool { return each.isText() && each.Shown || each.Tag == "br" }) {
		for i, row := range strings.Split(cmp.Or(each.marked(), "\n"), "\n") {
			if i > 0 {
				w.flush()
			}
			w.piece(row, each.Box, n.ID)
		}
	}
}

// namedGroups are listed where they have a name.
var namedGroups = []string{"form", "nav", "section", "aside", "table", "fieldset", "region", "group", "radiogroup", "navigation", "menu", "toolbar", "grid", "tree"}

// header returns the line that the content of n is indented under, if any.
func (w *writer) header(n *Node) string {
	var kind, name string
	switch {
	case !n.Shown || w.muted:
		return ""
	case n.isFrame():
		kind, name = "frame", n.frameName()
		if len(n.Children) == 0 {
			kind = "frame (not loaded)"
		} else if host := n.Children[0].Doc.Host(); host != n.Doc.Host() {
			kind += " " + host
		}
	case n.isDialog():
		kind, name = "dialog", n.givenName()
	case n.Scrolls && (n.Role == "" || n.wraps):
		kind, name = cmp.Or(n.Role, "area"), n.givenName()
	case n.aria() == "alert":
		kind = "alert"
	case n.Role == "" && slices.Contains(namedGroups, cmp.Or(n.aria(), n.Tag)) && n.Has("aria-label"):
		kind, name = cmp.Or(n.aria(), n.Tag), n.givenName()
	default:
		return ""
	}
	if name != "" {
		kind += " " + Quote(Clip(name, 60))
	}
	if n.Scrolls {
		kind = "[" + w.page.Ref(n) + " " + kind + " scrolls]"
	}
	return kind + ":"
}

func (w *writer) group(n *Node, header string) {
	w.flush()
	waiting := len(w.headers)
	w.headers = append(w.headers, Line{Text: strings.Repeat(" ", w.depth) + header, Box: n.Box, key: n.ID})
	if n.isFrame() && len(n.Children) == 0 && n.Box.Dx() > 2 && n.Box.Dy() > 2 {
		w.lines, w.headers = append(w.lines, w.headers...), nil
	}
	inRow := w.inRow
	w.depth, w.inRow = w.depth+1, false
	w.children(n, false)
	w.flush()
	w.depth, w.inRow = w.depth-1, inRow
	w.headers = w.headers[:min(waiting, len(w.headers))]
}

func (n *Node) isRow() bool { return n.Tag == "tr" || n.aria() == "row" }

func (n *Node) isCell() bool {
	return n.is("td", "th") || slices.Contains([]string{"cell", "gridcell", "columnheader", "rowheader"}, n.aria())
}

func (n *Node) headingLevel() int {
	if n.is("h1", "h2", "h3", "h4", "h5", "h6") {
		return int(n.Tag[1] - '0')
	}
	if n.aria() != "heading" {
		return 0
	}
	level, _ := strconv.Atoi(n.Attr("aria-level"))
	return min(max(cmp.Or(level, 2), 1), 6)
}
