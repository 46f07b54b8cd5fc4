package extract

import (
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// maxDecoration is the most text that aria-hidden removes. An icon has less, and a page behind a cookie dialog has more.
const maxDecoration = 200

// removeHidden takes out what a reader would not see, as far as the source tells.
func removeHidden(root *html.Node) {
	selectors := hiddenSelectors(root)
	keepTeXScripts(root)
	emptyDrawings(root)
	prune(root, func(n *html.Node) bool {
		switch n.DataAtom {
		case atom.Head, atom.Title, atom.Script, atom.Style, atom.Noscript, atom.Noframes, atom.Noembed, atom.Datalist,
			atom.Audio, atom.Video, atom.Rp:
			return true
		case atom.Template:
			return !has(n, "shadowrootmode")
		case atom.Dialog:
			return !has(n, "open")
		case atom.Html, atom.Body:
			// They are hidden only until a script has run.
			return false
		default:
			return n.Type == html.CommentNode || n.Type == html.ElementNode && hidden(n, selectors)
		}
	})
	sizes := measure(root)
	nameIcons(root, sizes)
	prune(root, func(n *html.Node) bool {
		return attr(n, "aria-hidden") == "true" && n.DataAtom != atom.Img && sizes[n].text < maxDecoration && !sizes[n].images ||
			hasClass(n, "katex-html") || n.DataAtom == atom.Svg
	})
}

func hasClass(n *html.Node, class string) bool {
	all := attr(n, "class")
	return strings.Contains(all, class) && oneOf(class, strings.Fields(all)...)
}

// A hiding is what a style does to an element's text.
type hiding int

const (
	shown hiding = iota
	// shrunk text has no size, until an element within sets one again. Rows of inline blocks and mails are laid out so.
	shrunk
	// transparent text may be about to fade in.
	transparent
	gone
)

func hidden(n *html.Node, selectors map[string]hiding) bool {
	id, role := attr(n, "id"), attr(n, "role")
	// A tab's or an accordion's text is one click away, and React sends content that is late in hidden elements named S:0, S:1 and so on.
	if role == "tabpanel" || role == "region" && has(n, "aria-labelledby") || attr(n, "hidden") == "until-found" || strings.HasPrefix(id, "S:") {
		return false
	}
	how := max(selectors["#"+id], hides(attr(n, "style")))
	for class := range strings.FieldsSeq(attr(n, "class")) {
		how = max(how, selectors["."+class])
	}
	switch {
	case has(n, "hidden"):
		return true
	case how == shrunk:
		return first(n, func(n *html.Node) bool { return has(n, "class") || strings.Contains(attr(n, "style"), "font") }) == nil
	case how == transparent:
		// Webflow marks what its script animates.
		return !has(n, "data-w-id")
	}
	return how == gone
}

// hides reports whether CSS declarations keep an element's text from being seen, and how.
func hides(declarations string) hiding {
	if declarations == "" {
		return shown
	}
	style := map[string]string{}
	for declaration := range strings.SplitSeq(strings.ToLower(declarations), ";") {
		name, value, _ := strings.Cut(declaration, ":")
		style[strings.TrimSpace(name)] = strings.TrimSpace(strings.Replace(value, "!important", "", 1))
	}
	atMost := func(name string, limit float64) bool {
		value, err := strconv.ParseFloat(strings.TrimRight(style[name], "pxtrem%"), 64)
		return err == nil && value <= limit
	}
	const offScreen = -999
	// What fades or slides in starts out transparent.
	arriving := style["transform"] != "" || style["transition"] != "" || style["animation"] != ""
	background := style["background-color"] + style["background"]
	switch {
	case style["display"] == "none", oneOf(style["visibility"], "hidden", "collapse"),
		atMost("left", offScreen), atMost("top", offScreen), atMost("text-indent", offScreen),
		style["overflow"] == "hidden" && style["padding-bottom"] == "" && (atMost("height", 0) || atMost("width", 0) || atMost("max-height", 0)),
		style["color"] == "transparent" && style["background-clip"]+style["-webkit-background-clip"] == "",
		background != "" && style["color"] == background && background != "inherit":
		return gone
	case atMost("opacity", 0) && !arriving:
		return transparent
	case atMost("font-size", 0), style["font-size"] == "1px":
		return shrunk
	}
	return shown
}

// hiddenSelectors finds the lone classes and ids that the page's own style sheets hide, and that no other rule mentions.
// Any other may be shown on a wider screen, or by a click.
func hiddenSelectors(root *html.Node) map[string]hiding {
	hidden, mentions := map[string]hiding{}, map[string]int{}
	for n := range below(root) {
		if n.DataAtom != atom.Style || n.FirstChild == nil || !oneOf(attr(n, "media"), "", "all", "screen") {
			continue
		}
		depth := 0
		for rule := range strings.SplitSeq(n.FirstChild.Data, "}") {
			depth += strings.Count(rule, "{")
			if open := strings.LastIndexByte(rule, '{'); open >= 0 {
				for _, name := range selectorNames(rule[:open]) {
					mentions[name]++
				}
				// Text that is merely moved off the screen by a class is for screen readers, and often the only plain form of a price.
				if body := rule[open+1:]; depth == 1 && !strings.Contains(body, "absolute") && !strings.Contains(body, "opacity") {
					how := hides(body)
					for selector := range strings.SplitSeq(rule[:open], ",") {
						hidden[strings.TrimSpace(selector)] = how
					}
				}
			}
			depth = max(depth-1, 0)
		}
	}
	for selector := range hidden {
		// A utility class such as "hidden" is undone by another on the same element, as in "hidden md:block".
		if mentions[selector] != 1 || oneOf(selector, ".hidden", ".d-none") {
			delete(hidden, selector)
		}
	}
	return hidden
}

func selectorNames(selectors string) (names []string) {
	spaced := strings.ReplaceAll(strings.ReplaceAll(selectors, ".", " ."), "#", " #")
	return strings.FieldsFunc(spaced, func(r rune) bool { return strings.ContainsRune(" \t\n,>+~:[(){", r) })
}
