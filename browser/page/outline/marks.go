package outline

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/oa/oa/browser/extract"
)

const (
	strike = "~~"
	// longestScript is in bytes. A longer raised text is a remark in small print.
	longestScript = 40
)

// suffixes are raised by custom, and mean the same on the line.
var suffixes = strings.Fields("st nd rd th er re ère ème tm sm")

// markText notes what the way that a text is drawn adds to it: 10³ is not 103, and a price that is struck out is not the price.
func markText(root *Node) {
	var previous, struck *Node
	for n := range root.All() {
		switch {
		case shownText(n):
			previous = n
		case n.isText() || n.pseudo || n.style == nil:
		case n.struck() && !struck.Holds(n):
			struck = n
			n.markStruck()
		case n.Tag == "sup" || n.style.verticalAlign == "super" && n.inline():
			n.markScript("^", previous)
		case n.Tag == "sub" || n.style.verticalAlign == "sub" && n.inline():
			n.markScript("_", previous)
		}
	}
}

func (n *Node) struck() bool { return n.is("s", "del", "strike") || n.style != nil && n.style.struck }

func (n *Node) block() *Node { return n.Closest(func(each *Node) bool { return !each.inline() }) }

// markStruck marks each run of text that the outline may give apart from the rest.
func (n *Node) markStruck() {
	texts := n.Where(shownText)
	apart := func(i int) bool {
		return i == 0 || i == len(texts) || texts[i-1].block() != texts[i].block() || texts[i-1].Control() != texts[i].Control() && (!plainText(texts[i-1]) || !plainText(texts[i]))
	}
	for i, text := range texts {
		if apart(i) {
			text.opening += strike
		}
		if apart(i + 1) {
			text.closing = strike + text.closing
		}
	}
}

func plainText(n *Node) bool { return n.Control() == n }

// markScript marks a raised or lowered text that would run into the one before it.
func (n *Node) markScript(mark string, previous *Node) {
	// A footnote's link stands apart already.
	if previous == nil || n.size() > longestScript || n.has((*Node).isControl) || previous.block() != n.Parent.block() {
		return
	}
	texts, script := n.Where(shownText), n.Content()
	if len(texts) == 0 || len(wordsOf(script)) == 0 || len(script) > longestScript || slices.Contains(suffixes, strings.ToLower(script)) {
		return
	}
	// Chemistry reads well as it is: H2O.
	if before, _ := utf8.DecodeLastRuneInString(previous.Text); mark == "_" && !unicode.IsDigit(before) && (unicode.IsSpace(before) || strings.Trim(script, "0123456789") == "") {
		return
	}
	first, last := texts[0], texts[len(texts)-1]
	first.opening += mark
	if len(wordsOf(script)) > 1 || n.runsOn() {
		first.opening, last.closing = first.opening+"(", ")"+last.closing
	}
}

// runsOn reports whether a letter or a digit comes right after n.
func (n *Node) runsOn() bool {
	after := n.Parent.Children[n.index()+1:]
	if len(after) == 0 {
		return false
	}
	next, _ := utf8.DecodeRuneInString(after[0].Text)
	return unicode.IsLetter(next) || unicode.IsDigit(next)
}

// marked returns a text with its marks.
func (n *Node) marked() string {
	if n.opening == "" && n.closing == "" {
		return n.Text
	}
	core := strings.TrimSpace(n.Text)
	return strings.Replace(n.Text, core, n.opening+core+n.closing, 1)
}

// formula returns the MathML that n is, or that KaTeX or MathJax keeps beside its drawing. It is nil for anything else.
func (n *Node) formula() *Node {
	if !n.Shown || !n.is("math", "mjx-container") && !n.hasClass("katex") {
		return nil
	}
	for each := range n.All() {
		if each.Tag == "math" {
			return each
		}
	}
	return nil
}

// tex returns a formula as reading the page gives it.
func (n *Node) tex() string {
	var b strings.Builder
	writeFormula(&b, n)
	return tidy(extract.HTML(b.String(), n.Doc.URL).Whole)
}
