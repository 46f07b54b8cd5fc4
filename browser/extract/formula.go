package extract

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// formula writes MathML as TeX, and prefers the TeX that it was made from.
func (r *renderer) formula(n *html.Node) {
	source := attr(n, "alttext")
	if given := first(n, func(n *html.Node) bool { return attr(n, "encoding") == "application/x-tex" }); given != nil {
		source = cmp.Or(textOf(given), source)
	}
	if strings.TrimSpace(source) == "" {
		source = tex(n)
	}
	r.marked("$", "$", func() { r.words(strings.TrimSpace(source)) })
}

// localName is an element's name without a prefix, as in the mml:mfrac of journals.
func localName(n *html.Node) string { return n.Data[strings.LastIndexByte(n.Data, ':')+1:] }

func tex(n *html.Node) string {
	var parts []string
	for child := range n.ChildNodes() {
		if child.Type == html.ElementNode {
			parts = append(parts, tex(child))
		} else if text := strings.Map(withoutInvisibleOperators, strings.TrimSpace(child.Data)); text != "" {
			parts = append(parts, text)
		}
	}
	count := len(parts)
	// A missing argument is an empty one.
	parts = append(parts, "", "", "")
	group := func(i int) string { return "{" + parts[i] + "}" }
	switch localName(n) {
	case "annotation", "annotation-xml", "mphantom":
		return ""
	case "maction":
		return parts[0]
	case "mspace":
		return " " + row(parts)
	case "mtext":
		return " " + row(parts) + " "
	case "mfrac":
		if thickness := attr(n, "linethickness"); thickness != "" && strings.Trim(thickness, "0.ptxem") == "" {
			return "{" + parts[0] + ` \atop ` + parts[1] + "}"
		}
		return `\frac` + group(0) + group(1)
	case "msqrt":
		return `\sqrt{` + row(parts) + "}"
	case "mroot":
		return `\sqrt[` + parts[1] + "]" + group(0)
	case "msup", "mover":
		return base(parts[0]) + "^" + group(1)
	case "msub", "munder":
		return base(parts[0]) + "_" + group(1)
	case "msubsup", "munderover":
		return base(parts[0]) + "_" + group(1) + "^" + group(2)
	case "mprescripts":
		return prescripts + row(parts)
	case "mmultiscripts":
		return multiscripts(parts[0], parts[1:max(count, 1)])
	case "mfenced":
		separator, _ := utf8.DecodeRuneInString(strings.TrimSpace(attrOr(n, "separators", ",")) + " ")
		return attrOr(n, "open", "(") + strings.Join(parts[:count], string(separator)) + attrOr(n, "close", ")")
	case "mtable":
		return `\begin{matrix}` + strings.Join(parts[:count], ` \\ `) + `\end{matrix}`
	case "mtr", "mlabeledtr":
		return strings.Join(parts[:count], " & ")
	}
	return row(parts)
}

func attrOr(n *html.Node, name, usual string) string {
	if value, present := attribute(n, name); present {
		return value
	}
	return usual
}

func withoutInvisibleOperators(r rune) rune {
	switch r {
	case '\u2061', '\u2062':
		return ' '
	case '\u2063':
		return ','
	case '\u2064':
		return '+'
	}
	return r
}

// row puts terms side by side, and keeps two numbers from becoming one.
func row(terms []string) string {
	var all strings.Builder
	for _, term := range terms {
		if unicode.IsDigit(lastRune(all.String())) && unicode.IsDigit(firstRune(term)) {
			all.WriteByte(' ')
		}
		all.WriteString(term)
	}
	return all.String()
}

// base groups what a script belongs to, unless that is one name or number.
func base(term string) string {
	if utf8.RuneCountInString(term) == 1 || term != "" && !strings.ContainsFunc(term, isNotAlphanumeric) {
		return term
	}
	return "{" + term + "}"
}

// prescripts parts the scripts that follow a base from those that stand before it.
const prescripts = `\prescripts`

func multiscripts(term string, scripts []string) string {
	var before, after strings.Builder
	side, mark := &after, 0
	for _, script := range scripts {
		if script == prescripts {
			side, mark = &before, 0
			side.WriteString("{}")
			continue
		}
		if script != "" {
			side.WriteString("_^"[mark:mark+1] + "{" + script + "}")
		}
		mark = 1 - mark
	}
	return before.String() + base(term) + after.String()
}

// keepTeXScripts makes a formula of each that MathJax 2 has yet to draw from a script element.
func keepTeXScripts(root *html.Node) {
	for n := range below(root) {
		if n.DataAtom != atom.Script || !strings.HasPrefix(attr(n, "type"), "math/tex") {
			continue
		}
		if drawn := n.PrevSibling; drawn == nil || drawn.Type != html.ElementNode || first(drawn, is(atom.Math)) == nil {
			n.DataAtom, n.Data = atom.Math, "math"
		}
	}
}

// script writes raised or lowered text so that it cannot be taken for part of its neighbours.
func (r *renderer) script(n *html.Node) {
	// Longer text is a remark in small print.
	const maxScript = 40
	mark, text := "^", ""
	if own := r.sizes[n]; own.text <= maxScript && own.linked == 0 {
		text = textOf(n)
	}
	if n.DataAtom == atom.Sub {
		// Chemistry reads well as it is, and is searched for so: H2O.
		before := lastRune(r.out.String())
		counts := strings.Trim(text, "0123456789") == "" && !unicode.IsDigit(before)
		if mark = "_"; counts || r.space || r.breaks > 0 || r.out.Len() == 0 {
			r.children(n)
			return
		}
	}
	next := n.NextSibling
	runsOn := text != "" && next != nil && next.Type == html.TextNode && !isNotAlphanumeric(firstRune(next.Data))
	if runsOn || strings.ContainsAny(strings.TrimLeft(strings.TrimRight(text, "+-−*"), "+-−"), "+-−*/×·=") {
		r.emphasis(n, mark+"(", ")")
	} else {
		r.emphasis(n, mark, "")
	}
}

func isNotAlphanumeric(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

func firstRune(text string) rune {
	r, _ := utf8.DecodeRuneInString(text)
	return r
}

func lastRune(text string) rune {
	r, _ := utf8.DecodeLastRuneInString(text)
	return r
}
