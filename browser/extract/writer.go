package extract

import (
	"strings"
	"unicode"
)

const (
	// maxMarkdown and maxIndent bound what a small page can be made to grow into.
	maxMarkdown = 16 << 20
	maxIndent   = 12
)

// A writer lays text out. Spaces, breaks, bullets and opening marks wait until a word follows, so empty elements leave no trace.
type writer struct {
	out     strings.Builder
	indents []indent
	// lineStart is the offset of the line being written.
	lineStart int
	breaks    int
	space     bool
	opening   string
	// flat is above zero inside a link, a heading or a cell, where a break is a space.
	flat int
}

// An indent begins each line of a list item or a quotation.
type indent struct {
	first, rest string
	begun       bool
}

func (w *writer) String() string { return w.out.String() }

// lineBreak asks for a new line (1) or an empty one (2) before the next word.
func (w *writer) lineBreak(lines int) {
	switch last := len(w.indents) - 1; {
	case w.flat > 0:
		w.space = true
	case last < 0 || w.indents[last].begun:
		w.breaks = max(w.breaks, lines)
	}
}

// words writes text with each run of white space as one space.
func (w *writer) words(text string) {
	for text = Visible(text); text != ""; {
		rest := strings.TrimLeftFunc(text, unicode.IsSpace)
		w.space = w.space || len(rest) < len(text)
		end := strings.IndexFunc(rest, unicode.IsSpace)
		if end < 0 {
			end = len(rest)
		}
		if end > 0 {
			w.write(rest[:end])
		}
		text = rest[end:]
	}
}

// write puts text down as it is, after whatever was waiting.
func (w *writer) write(text string) {
	if w.out.Len() > maxMarkdown {
		return
	}
	switch {
	case w.out.Len() == 0:
		w.beginLine()
	case w.breaks > 0:
		if w.breaks > 1 {
			w.out.WriteString("\n" + strings.TrimRight(w.margin(), " "))
		}
		w.out.WriteByte('\n')
		w.beginLine()
	case w.space:
		w.out.WriteByte(' ')
	}
	w.out.WriteString(w.opening)
	w.out.WriteString(text)
	w.breaks, w.space, w.opening = 0, false, ""
}

func (w *writer) margin() string {
	var margin strings.Builder
	for _, in := range w.indents {
		if in.begun {
			margin.WriteString(in.rest)
		}
	}
	return margin.String()
}

func (w *writer) beginLine() {
	w.lineStart = w.out.Len()
	w.out.WriteString(w.margin())
	for i := range w.indents {
		if in := &w.indents[i]; !in.begun {
			w.out.WriteString(in.first)
			in.begun = true
		}
	}
}

// marked puts marks around what inside writes, and reports whether it wrote anything.
func (w *writer) marked(open, end string, inside func()) bool {
	waiting, before := w.opening, w.out.Len()
	w.opening += open
	inside()
	if w.out.Len() == before {
		w.opening = waiting
		return false
	}
	w.out.WriteString(end)
	return true
}

// onOneLine keeps what inside writes from breaking.
func (w *writer) onOneLine(inside func()) {
	w.flat++
	inside()
	w.flat--
}

func (w *writer) indented(first, rest string, inside func()) {
	if w.flat > 0 || len(w.indents) >= maxIndent {
		inside()
		return
	}
	w.indents = append(w.indents, indent{first: first, rest: rest})
	inside()
	w.indents = w.indents[:len(w.indents)-1]
}
