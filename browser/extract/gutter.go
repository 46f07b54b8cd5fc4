package extract

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// removeGutters takes out the columns of line numbers that highlighters put beside code.
func removeGutters(root *html.Node) {
	prune(root, func(n *html.Node) bool {
		return n.DataAtom != atom.Td && isLineNumber(n) && textOf(n) != "" &&
			(holdsCode(elementBeside(n, true)) || holdsCode(elementBeside(n, false)))
	})
	for n := range below(root) {
		if n.DataAtom == atom.Table {
			unwrapListing(n)
		}
	}
}

// unwrapListing leaves only the code of a table whose one row is numbers and code, and the file's name if that stands above.
func unwrapListing(table *html.Node) {
	rows := rowsOf(table)
	if len(rows) == 0 || len(rows) > 2 || len(rows) == 2 && len(rows[0]) != 1 || len(rows[len(rows)-1]) != 2 {
		return
	}
	cells := slices.Concat(rows...)
	at := len(cells) - 2
	gutter, code := cells[at], cells[at+1]
	if !onlyDigits(gutter) || !isLineNumber(gutter) && !holdsCode(gutter) || !holdsCode(code) && !hasClass(code, "code") {
		return
	}
	table.DataAtom, table.Data = atom.Div, "div"
	prune(table, func(*html.Node) bool { return true })
	for _, cell := range slices.Delete(cells, at, at+1) {
		cell.Parent.RemoveChild(cell)
		cell.DataAtom, cell.Data = atom.Div, "div"
		table.AppendChild(cell)
	}
	if !holdsCode(code) {
		code.DataAtom, code.Data = atom.Pre, "pre"
	}
}

func isLineNumber(n *html.Node) bool {
	class := strings.ToLower(attr(n, "class"))
	named := strings.Contains(class, "lineno") || strings.Contains(class, "line-number") || strings.Contains(class, "linenumber") ||
		strings.Contains(class, "gutter") || hasClass(n, "ln") || hasClass(n, "lnt") || has(n, "data-nosnippet")
	// Prism has the class on the code that it is to number.
	return named && n.DataAtom != atom.Code && onlyDigits(n) && first(n, is(atom.Code)) == nil
}

func onlyDigits(root *html.Node) bool {
	return first(root, func(n *html.Node) bool {
		return n.Type == html.TextNode && strings.Trim(n.Data, "0123456789 \t\r\n\u00a0") != ""
	}) == nil
}

func holdsCode(n *html.Node) bool {
	return n != nil && (n.DataAtom == atom.Pre || first(n, is(atom.Pre)) != nil)
}

func elementBeside(n *html.Node, after bool) *html.Node {
	for {
		if after {
			n = n.NextSibling
		} else {
			n = n.PrevSibling
		}
		if n == nil || n.Type == html.ElementNode {
			return n
		}
	}
}
