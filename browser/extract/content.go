package extract

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// mainContent removes a site's furniture from the page and returns the element that holds the rest.
//
// It drops only what has the marks of furniture. Readability does the opposite and keeps only what looks like
// an article, which loses reference tables, lists of links, short replies and code.
func mainContent(root *html.Node, all sizes) (*html.Node, sizes) {
	content := landmark(root, all)
	page := all[content]
	prune(content, func(n *html.Node) bool { return n.Type == html.ElementNode && isFurniture(n, all, page) })
	all = measure(content)
	for {
		inner := dominantChild(content, all)
		if inner == nil {
			return content, all
		}
		content = inner
	}
}

// weight counts the text of links less, since menus are made of them.
func (s size) weight() int { return s.prose() + s.linked/3 }

// landmark returns the element that the page calls its main one, if that is to be believed.
func landmark(root *html.Node, all sizes) *html.Node {
	var mains []*html.Node
	for n := range below(root) {
		if (n.DataAtom == atom.Main || attr(n, "role") == "main") && all[n].text > 0 {
			mains = append(mains, n)
		}
	}
	if len(mains) == 0 {
		return root
	}
	largest := slices.MaxFunc(mains, func(a, b *html.Node) int { return cmp.Compare(all[a].text, all[b].text) })
	if all[largest].text*3 < all[root].prose() {
		return root
	}
	return largest
}

func isFurniture(n *html.Node, all sizes, page size) bool {
	own := all[n]
	// Whatever it is called, what holds much of the page is the page.
	if own.code || own.weight()*2 > page.weight() && (own.prose()*2 > page.prose() || page.prose() < 200) {
		return false
	}
	links := own.linked*2 > own.text
	switch role := attr(n, "role"); {
	case n.DataAtom == atom.Nav, oneOf(role, "navigation", "search", "menu", "menubar", "toolbar", "contentinfo", "dialog", "alertdialog"):
		return true
	case n.DataAtom == atom.Button:
		// An accordion's button is its question, and a cell's may be its value.
		return own.text < 20 && !isWholeCell(n, all) && !has(n, "aria-expanded") && (headingLevel(n.Parent.DataAtom) == 0 || all[n.Parent].text > own.text)
	case n.DataAtom == atom.Header, role == "banner":
		return !inContent(n) && (links || !own.title)
	case n.DataAtom == atom.Footer:
		return !inContent(n)
	case n.DataAtom == atom.Aside, role == "complementary":
		return links || !inContent(n)
	case n.DataAtom == atom.A:
		verb, _, found := strings.Cut(strings.ToLower(textOf(n)), " to ")
		return found && oneOf(verb, "skip", "jump") && strings.HasPrefix(attr(n, "href"), "#")
	case !is(atom.Div, atom.Section, atom.Ul, atom.Ol, atom.Form, atom.Td)(n):
		return false
	}
	sure, likely := furnitureName(n)
	if n.DataAtom == atom.Td {
		return likely && links && own.blocks
	}
	return (sure && own.prose()*5 < page.prose() || likely && links) && !own.title
}

func isWholeCell(n *html.Node, all sizes) bool {
	for above := range n.Ancestors() {
		if all[above].text > all[n].text {
			break
		}
		if is(atom.Td, atom.Th)(above) {
			return true
		}
	}
	return false
}

func inContent(n *html.Node) bool {
	for above := range n.Ancestors() {
		if is(atom.Main, atom.Article, atom.Section, atom.Blockquote, atom.Figure)(above) || attr(above, "role") == "main" {
			return true
		}
	}
	return false
}

// furnitureName reports whether an element's names are surely those of furniture, or are if it is mostly links.
func furnitureName(n *html.Node) (sure, likely bool) {
	names := attr(n, "class")
	// A manual's section has its heading for an id, and may well be about cookies or menus.
	if n.DataAtom != atom.Section && !strings.Contains(names, "sect") {
		names += " " + attr(n, "id")
	}
	words := nameWords(names)
	for _, word := range words {
		switch word {
		case "navbar", "breadcrumb", "breadcrumbs", "advert", "advertisement", "ads", "newsletter", "sharing", "popup", "editsection":
			sure = true
		case "cookie", "cookies", "consent", "gdpr":
			sure = sure || slices.ContainsFunc(words, func(w string) bool { return oneOf(w, "banner", "bar", "notice", "popup", "modal", "dialog") })
		case "nav", "navigation", "navbox", "menu", "sidebar", "footer", "header", "masthead", "share", "social", "related", "promo",
			"recommended", "trending", "popular", "widget", "ad", "sponsored", "toolbar", "rail", "toc":
			likely = true
		}
	}
	return sure, likely || sure
}

// nameWords splits "site-nav mainMenu" into its four words.
func nameWords(names string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range names {
		if !unicode.IsLetter(r) || unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		if unicode.IsLetter(r) {
			spaced.WriteRune(unicode.ToLower(r))
		}
		previous = r
	}
	return strings.Fields(spaced.String())
}

// dominantChild returns the wrapper that holds nearly all of an element, unless something beside it is content too.
func dominantChild(parent *html.Node, all sizes) *html.Node {
	var best *html.Node
	for n := range parent.ChildNodes() {
		if n.Type == html.ElementNode && (best == nil || all[n].weight() > all[best].weight()) {
			best = n
		}
	}
	if best == nil || all[best].weight()*10 < all[parent].weight()*8 || localName(best) == "math" ||
		best.DataAtom != 0 && !is(atom.Html, atom.Body, atom.Div, atom.Main, atom.Article, atom.Form, atom.Center)(best) {
		return nil
	}
	for n := range parent.ChildNodes() {
		switch own := all[n]; {
		case n == best:
		case n.Type == html.TextNode && strings.TrimSpace(n.Data) != "":
			return nil
		case own.text == 0:
		case n.Data == best.Data && firstClass(n) == firstClass(best) && attr(n, "id") == "" || n.DataAtom == atom.Article,
			own.code, own.tables && own.prose() > own.linked, own.prose() > maxCaption,
			headingLevel(n.DataAtom) > 0, is(atom.P, atom.Pre, atom.Table, atom.Ul, atom.Ol, atom.Dl, atom.Section)(n), own.title:
			return nil
		}
	}
	return best
}

// maxCaption is the most plain text that an element beside the content may have and still be dropped without a telling name.
const maxCaption = 120

func firstClass(n *html.Node) string {
	class, _, _ := strings.Cut(strings.TrimSpace(attr(n, "class")), " ")
	return class
}
