package search

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A page is what DuckDuckGo's two pages of results, or SearXNG's, turned out to say.
// It is judged by its elements, because a snippet may say anything.
type page struct {
	results                          []Result
	challenged, empty, enginesFailed bool
}

func readPage(source string, address *url.URL) (p page) {
	root, err := html.Parse(strings.NewReader(source))
	if err != nil {
		return p
	}
	// open is set while a snippet would belong to the last result.
	open, listed, others := false, false, false
	for n := range root.Descendants() {
		switch id := attr(n, "id"); {
		case n.Type != html.ElementNode:
		case id == "challenge-form" || hasClass(n, "anomaly-modal", "anomaly-modal__modal", "anomaly-modal__mask"):
			p.challenged = true
		case hasClass(n, "no-results", "result--no-result", "dialog-error-block"):
			p.empty = true
		case hasClass(n, "response-error"):
			p.enginesFailed = true
		case id == "links":
			listed = true
		case isResultLink(n):
			to := unwrap(address, attr(n, "href"))
			if open = to != "" && !below(n, "result--ad", "result-sponsored"); open {
				p.results = append(p.results, Result{Title: text(n), URL: to})
			}
		case open && (hasClass(n, "result__snippet", "result-snippet") || n.DataAtom == atom.P && hasClass(n, "content")):
			p.results[len(p.results)-1].Snippet, open = text(n), false
		case n.DataAtom == atom.A && listed && !below(n, "result--ad") && strings.Contains(attr(n, "href"), "//"):
			others = true
		case n.DataAtom == atom.Td || n.DataAtom == atom.Span:
			if words := n.FirstChild; words != nil && slices.Contains([]string{"No results.", "No results found.", "No more results."}, strings.TrimSpace(words.Data)) {
				p.empty = true
			}
		}
	}
	// A list that has links in a form which is not known here is not an empty one.
	p.empty = p.empty || listed && !others
	return p
}

func isResultLink(n *html.Node) bool {
	return n.DataAtom == atom.A && (hasClass(n, "result__a", "result-link") ||
		(n.Parent.DataAtom == atom.H2 || n.Parent.DataAtom == atom.H3) && below(n, "result", "web-result"))
}

// unwrap returns the page behind a link that counts clicks, and "" for an advertisement's.
func unwrap(base *url.URL, href string) string {
	to, err := base.Parse(strings.TrimSpace(href))
	if err != nil {
		return ""
	}
	target := to.String()
	if strings.Trim(to.Path, "/") == "l" {
		target = cmp.Or(to.Query().Get("uddg"), target)
	}
	if strings.Contains(target, "duckduckgo.com/y.js") {
		return ""
	}
	return target
}

func attr(n *html.Node, name string) string {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

func hasClass(n *html.Node, classes ...string) bool {
	return slices.ContainsFunc(strings.Fields(attr(n, "class")), func(class string) bool { return slices.Contains(classes, class) })
}

func below(n *html.Node, classes ...string) bool {
	for above := range n.Ancestors() {
		if hasClass(above, classes...) {
			return true
		}
	}
	return false
}

func text(root *html.Node) string {
	var all strings.Builder
	for n := range root.Descendants() {
		if n.Type == html.TextNode {
			all.WriteString(n.Data)
		}
	}
	return all.String()
}
