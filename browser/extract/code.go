package extract

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

func (r *renderer) codeSpan(n *html.Node) {
	if r.within["`"] || r.sizes[n].code || r.sizes[n].text == 0 {
		r.children(n)
		return
	}
	text := textOf(n)
	link := first(n, is(atom.A))
	switch {
	case link != nil && r.sizes[link].text == r.sizes[n].text:
		r.children(n)
	case r.sizes[n].blocks && r.flat == 0:
		r.lineBreak(2)
		r.codeBlock(n)
		r.lineBreak(2)
	case strings.Contains(text, "`"):
		fence := fenceFor(text, 2)
		r.write(fence + " " + text + " " + fence)
	default:
		r.emphasis(n, "`", "`")
	}
}

func (r *renderer) codeBlock(n *html.Node) {
	var source strings.Builder
	preformatted(&source, n)
	code := strings.Trim(strings.TrimRight(Visible(source.String()), " \t\n"), "\n")
	if code == "" {
		return
	}
	if r.flat > 0 {
		r.marked("`", "`", func() { r.words(code) })
		return
	}
	fence := fenceFor(code, 3)
	r.write(fence + language(n))
	for line := range strings.SplitSeq(code+"\n"+fence, "\n") {
		r.lineBreak(1)
		r.write(line)
	}
}

func preformatted(out *strings.Builder, parent *html.Node) {
	for n := range parent.ChildNodes() {
		switch {
		case n.Type == html.TextNode:
			out.WriteString(n.Data)
		case n.DataAtom == atom.Br:
			out.WriteByte('\n')
		case n.DataAtom == atom.Button, isLineNumber(n):
		default:
			// Two versions of an example may share a block, of which a style shows one.
			if n.DataAtom == atom.Code && n.PrevSibling != nil && n.PrevSibling.DataAtom == atom.Code && strings.Contains(attr(n, "class"), "language-") {
				out.WriteString("\n\n")
			}
			preformatted(out, n)
			// Highlighters make a block of each line, with or without a line feed of its own.
			next := n.NextSibling
			if (isBlock(n.DataAtom) || hasClass(n, "line")) && !strings.HasSuffix(out.String(), "\n") &&
				(next == nil || next.Type != html.TextNode || !strings.HasPrefix(next.Data, "\n")) {
				out.WriteByte('\n')
			}
		}
	}
}

// fenceFor returns a run of backticks that is longer than any in code.
func fenceFor(code string, least int) string {
	run := 0
	for _, r := range code {
		if run++; r != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}

// language finds the name that a highlighter left on a block, in it or around it.
func language(pre *html.Node) string {
	// A listing with line numbers has the most wrappers.
	const wrappers = 5
	places := []*html.Node{first(pre, is(atom.Code)), pre}
	for above := pre.Parent; above != nil && len(places) < 2+wrappers; above = above.Parent {
		places = append(places, above)
	}
	for i, n := range places {
		// Further out, lang-en is the language of the prose.
		if n == nil || i > 3 && !strings.Contains(attr(n, "class"), "highlight") {
			continue
		}
		for class := range strings.FieldsSeq(attr(n, "class") + " lang-" + attr(n, "data-lang")) {
			for _, prefix := range []string{"language-", "lang-", "highlight-source-", "highlight-"} {
				name, found := strings.CutPrefix(class, prefix)
				if found && !oneOf(name, "", "default", "none") && len(name) < 20 && !strings.Contains(name, "`") {
					return name
				}
			}
		}
	}
	return ""
}
