package extract

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const (
	maxTitle = 200
	// maxRefreshWait tells a page that has moved from one that signs its reader out after a while.
	maxRefreshWait = 10
)

// A head is what a page says of itself.
type head struct {
	site
	title, refresh string
	noFollow       bool
}

func readHead(root *html.Node, address string) (h head) {
	h.page, _ = url.Parse(address)
	h.page = cmp.Or(h.page, new(url.URL))
	h.base, h.headings = h.page, map[string]bool{}
	if base := first(root, func(n *html.Node) bool { return n.DataAtom == atom.Base && has(n, "href") }); base != nil {
		if to, err := h.page.Parse(strings.TrimSpace(attr(base, "href"))); err == nil && len(to.String()) < maxURL {
			h.base = to
		}
	}
	for n := range below(root) {
		switch {
		case n.DataAtom == atom.Title && n.Namespace == "":
			h.title = cmp.Or(h.title, clipTitle(textOf(n)))
		case headingLevel(n.DataAtom) > 0 && attr(n, "id") != "":
			h.headings[attr(n, "id")] = true
		case n.DataAtom != atom.Meta:
		case strings.EqualFold(attr(n, "http-equiv"), "refresh"):
			h.refresh = cmp.Or(h.refresh, h.resolve(refreshTarget(attr(n, "content"))))
		case strings.EqualFold(attr(n, "name"), "robots"):
			h.noFollow = h.noFollow || ForbidsFollowing(attr(n, "content"))
		}
	}
	return h
}

// ForbidsFollowing reads the directives of a robots meta tag, or of an X-Robots-Tag header.
func ForbidsFollowing(directives string) bool {
	for directive := range strings.SplitSeq(strings.ToLower(directives), ",") {
		if oneOf(strings.TrimSpace(directive), "nofollow", "none") {
			return true
		}
	}
	return false
}

// refreshTarget reads "0; url='next.html'".
func refreshTarget(content string) string {
	content = strings.TrimSpace(content)
	target := strings.TrimLeft(content, "0123456789.")
	if seconds, err := strconv.ParseFloat(strings.TrimSuffix(content, target), 64); err != nil || seconds > maxRefreshWait {
		return ""
	}
	target = strings.TrimLeft(target, " ;,")
	if name, value, found := strings.Cut(target, "="); found && strings.EqualFold(strings.TrimSpace(name), "url") {
		target = value
	}
	return strings.Trim(target, ` '"`)
}

func clipTitle(title string) string { return Clip(title, maxTitle) }

// scripts are the signs that a page is filled in by code.
type scripts struct {
	present bool
	// mount is set if there is an empty element of the kind that frameworks draw into.
	mount bool
}

func readScripts(root *html.Node) scripts {
	mount := first(root, func(n *html.Node) bool {
		return n.Type == html.ElementNode && (oneOf(n.Data, "app-root", "main") || oneOf(attr(n, "id"), "root", "app", "__next", "__nuxt", "___gatsby", "swagger-ui"))
	})
	return scripts{
		present: first(root, func(n *html.Node) bool {
			return n.DataAtom == atom.Script && !strings.Contains(attr(n, "type"), "json")
		}) != nil,
		mount: mount != nil && textOf(mount) == "",
	}
}

func (s scripts) needed(textBytes int, markdown string) bool {
	const nothing, little = 100, 600
	if !s.present || textBytes > little {
		return false
	}
	text := strings.ToLower(markdown)
	return textBytes < nothing || s.mount || strings.Contains(text, "loading") || strings.Contains(text, "javascript") || strings.Contains(text, "{{")
}
