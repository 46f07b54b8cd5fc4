package markup

import (
	"slices"
	"strings"
)

// A kind is a kind of entity.
type kind int

const (
	bold kind = iota
	italic
	strike
	underline
	// The kinds from here on cannot contain each other.
	link
	code
	pre
	quote
)

// A tag is one entity. Two that look alike are told apart by their addresses.
type tag struct {
	kind        kind
	open, close string
	after       string // follows the entity in the plain form
	title       bool   // it belongs with the line below
}

func newTag(k kind) *tag {
	name := [...]string{bold: "b", italic: "i", strike: "s", underline: "u", link: "a", code: "code", pre: "pre", quote: "blockquote"}[k]
	return &tag{kind: k, open: "<" + name + ">", close: "</" + name + ">"}
}

func titleTag() *tag {
	t := newTag(bold)
	t.title = true
	return t
}

func preTag(language string) *tag {
	if language == "" {
		return newTag(pre)
	}
	return &tag{kind: pre, open: `<pre><code class="language-` + language + `">`, close: "</code></pre>"}
}

// A style is the tags around a piece of text, outermost first.
type style []*tag

func (s style) has(kinds ...kind) bool {
	return slices.ContainsFunc(s, func(t *tag) bool { return slices.Contains(kinds, t.kind) })
}

// with adds a tag, unless one of its kind is open.
func (s style) with(t *tag) style {
	if s.has(t.kind) {
		return s
	}
	return append(slices.Clip(s), t)
}

// shared counts the outer tags that stay open from one style to the other.
func (s style) shared(other style) (n int) {
	for n < min(len(s), len(other)) && s[n] == other[n] {
		n++
	}
	return n
}

// A run is the bytes of a page's text that have one style.
type run struct {
	start, end int
	style      style
}

// A page is a whole text as the reader will see it, not yet cut into messages. Since tags are only written for each message's
// own runs, no cut can break one.
type page struct {
	text []byte
	runs []run

	// What goes between lines waits for the next words, so that none of it ends up at an edge of the page or of an entity.
	newlines int
	markers  string // of the list items that have no text yet
	indent   string // begins any line without markers
}

// gap ends the line, and with 2 leaves a blank one.
func (p *page) gap(newlines int) { p.newlines = max(p.newlines, newlines) }

// write adds text, after the line ends and markers that wait for it.
func (p *page) write(text string, s style) {
	if text == "" {
		return
	}
	p.beginLine(s)
	p.add(text, s)
}

// beginLine writes what waits for words of this style, unless their line has begun.
func (p *page) beginLine(s style) {
	if p.newlines == 0 && len(p.text) > 0 {
		return
	}
	var around style
	if len(p.runs) > 0 {
		around = s[:s.shared(p.runs[len(p.runs)-1].style)]
		p.add(strings.Repeat("\n", p.newlines), around)
	}
	if len(around) == 0 && s.has(quote) {
		around = s[:1]
	}
	switch {
	case p.markers != "":
		p.add(p.markers, around)
	case !s.has(pre):
		p.add(p.indent, around)
	}
	p.newlines, p.markers = 0, ""
}

// flushMarkers gives the waiting markers a line of their own.
func (p *page) flushMarkers(s style) {
	if p.markers != "" {
		p.markers = strings.TrimRight(p.markers, " ")
		p.beginLine(s)
		p.gap(1)
	}
}

func (p *page) add(text string, s style) {
	if text == "" {
		return
	}
	start := len(p.text)
	p.text = append(p.text, text...)
	if last := len(p.runs) - 1; last >= 0 && slices.Equal(p.runs[last].style, s) {
		p.runs[last].end = len(p.text)
		return
	}
	p.runs = append(p.runs, run{start, len(p.text), s})
}

// runsFrom returns the run that holds the byte at offset, and all later ones.
func (p *page) runsFrom(offset int) []run {
	i, _ := slices.BinarySearchFunc(p.runs, offset+1, func(r run, end int) int { return r.end - end })
	return p.runs[i:]
}

// part writes the text from start to end as one message.
func (p *page) part(start, end int) Part {
	var html, plain strings.Builder
	var open style
	change := func(next style) {
		kept := open.shared(next)
		for _, t := range slices.Backward(open[kept:]) {
			html.WriteString(t.close)
			plain.WriteString(t.after)
		}
		for _, t := range next[kept:] {
			html.WriteString(t.open)
		}
		open = next
	}
	for _, r := range p.runsFrom(start) {
		if r.start >= end {
			break
		}
		change(r.style)
		text := p.text[max(r.start, start):min(r.end, end)]
		plain.Write(text)
		for _, c := range text {
			if name := entity(rune(c)); name != "" {
				html.WriteString(name)
			} else {
				html.WriteByte(c)
			}
		}
	}
	change(nil)
	return Part{html.String(), plain.String()}
}

// entity is how HTML must spell r, or empty if it needs no escape.
func entity(r rune) string {
	switch r {
	case '<':
		return "&lt;"
	case '>':
		return "&gt;"
	case '&':
		return "&amp;"
	}
	return ""
}
