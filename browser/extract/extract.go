// Package extract turns HTML into Markdown for a model to read, and cuts Markdown into pages.
//
// Links are absolute and hidden text is left out. Nothing is escaped or padded but a bar in a table,
// so that what a model copies from a page is what the page said.
package extract

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A Document is a page as text.
type Document struct {
	Title string
	// Whole is all that the page shows. Main is that without the site's menus, banners and footers.
	Whole, Main string
	// Links are all of the page's links to other http and https addresses: those of Main first.
	Links []Link
	// Anchors gives the offset in Main of the line on which each named place lies.
	Anchors map[string]int
	// Refresh is where the page sends its reader at once, if anywhere.
	Refresh string
	// NoFollow is set if the page asks robots to follow none of its links.
	NoFollow bool
	// NeedsScripts is set if the page has next to no text, and scripts that would supply it.
	NeedsScripts bool
}

// A Link is an absolute address that a page offers.
type Link struct {
	URL      string
	NoFollow bool
}

// HTML reads a page whose source is in UTF-8, and which was found at address.
func HTML(source, address string) Document {
	source, cut := clipTags(source)
	root := parse(strings.ToValidUTF8(source, "\uFFFD"))
	head := readHead(root, address)
	d := Document{Title: head.title, Refresh: head.refresh, NoFollow: head.noFollow}
	scripts := readScripts(root)
	removeHidden(root)
	removeGutters(root)
	sizes := measure(root)
	whole := render(root, head.site, sizes)
	d.Whole = whole.String()
	if h1 := first(root, is(atom.H1)); h1 != nil {
		d.Title = cmp.Or(d.Title, clipTitle(textOf(h1)))
	}
	content, sizes := mainContent(root, sizes)
	main := render(content, head.site, sizes)
	d.Main = cmp.Or(main.String(), d.Whole)
	d.Anchors = main.anchors
	if cut {
		const notice = "\n\n[The page goes on, but is too large to be read further.]"
		d.Main, d.Whole = d.Main+notice, d.Whole+notice
	}
	d.NeedsScripts = scripts.needed(sizes[content].text, d.Main)
	seen := map[string]bool{}
	for _, link := range append(main.links, whole.links...) {
		if !seen[link.URL] {
			seen[link.URL] = true
			d.Links = append(d.Links, link)
		}
	}
	return d
}

// maxTags bounds the memory of a page's tree. Node.js's whole manual on one page has 364,000.
const maxTags = 500_000

func clipTags(source string) (string, bool) {
	end := 0
	for range maxTags {
		next := strings.IndexByte(source[end:], '<')
		if next < 0 {
			return source, false
		}
		end += next + 1
	}
	return source[:end-1], true
}

// Text returns the words of a piece of HTML on one line.
func Text(source string) string {
	source, _ = clipTags(source)
	return textOf(parse(source))
}

func parse(source string) *html.Node {
	root, err := html.Parse(strings.NewReader(source))
	if err != nil {
		// The parser refuses deep nesting, which a tag that is never closed in a long list brings about.
		root, err = html.Parse(strings.NewReader(flatten(source)))
	}
	if err != nil {
		return &html.Node{Type: html.DocumentNode}
	}
	return root
}

// flatten keeps the text, the links and the line breaks of a page, and none of its nesting.
func flatten(source string) string {
	var flat strings.Builder
	for tokens := html.NewTokenizer(strings.NewReader(source)); tokens.Next() != html.ErrorToken; {
		raw := string(tokens.Raw())
		switch token := tokens.Token(); {
		case token.Type == html.TextToken, oneOf(token.DataAtom, atom.A, atom.Script, atom.Style, atom.Title, atom.Meta, atom.Base, atom.Noscript):
			flat.WriteString(raw)
		case isBlock(token.DataAtom), token.DataAtom == atom.Br:
			flat.WriteString("<br>")
		}
	}
	return flat.String()
}

// maxURL is longer than any address that a model could repeat.
const maxURL = 2000

// A site resolves a page's links.
type site struct {
	page, base *url.URL
	// headings has the ids of the page's headings.
	headings map[string]bool
}

// resolve returns an absolute address, or "" for one that leads nowhere or to the page itself.
func (s site) resolve(href string) string {
	href = strings.Map(func(r rune) rune {
		if r < ' ' {
			return -1
		}
		return r
	}, strings.TrimSpace(href))
	to, err := s.base.Parse(href)
	if err != nil {
		// Browsers let a stray percent sign pass.
		to, err = s.base.Parse(strings.ReplaceAll(href, "%", "%25"))
	}
	if err != nil || !oneOf(to.Scheme, "http", "https", "mailto", "tel") {
		return ""
	}
	if to.Scheme == s.page.Scheme && to.Host == s.page.Host && to.Path == s.page.Path && to.RawQuery == s.page.RawQuery && s.staysOnPage(to.Fragment) {
		return ""
	}
	text := escape(to.String(), " \"<>|`")
	if urlLength(text) < len(text) {
		text = escape(text, "()[]")
	}
	if len(text) > maxURL {
		return ""
	}
	return text
}

func escape(address, characters string) string {
	for _, c := range characters {
		if strings.ContainsRune(address, c) {
			address = strings.ReplaceAll(address, string(c), fmt.Sprintf("%%%02X", c))
		}
	}
	return address
}
