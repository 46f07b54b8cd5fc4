package markup

import (
	"net"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/util"
)

// A target is where a link or an image points, as it is written.
type target struct {
	address, title []byte
	reference      *ast.ReferenceLink
}

// A reference is a label that some link uses.
type reference struct{ followed, defined bool }

func findReferences(root ast.Node) map[string]*reference {
	found := map[string]*reference{}
	_ = ast.Walk(root, func(node ast.Node, _ bool) (ast.WalkStatus, error) { // Nothing here fails.
		var used *ast.ReferenceLink
		switch n := node.(type) {
		case *ast.Link:
			used = n.Reference
		case *ast.Image:
			used = n.Reference
		}
		if used != nil {
			found[util.ToLinkReference(used.Value)] = new(reference)
		}
		return ast.WalkContinue, nil
	})
	return found
}

// definition shows a link definition that no link uses: it is a list of sources, or a remark such as "[Note]: done".
func (l *layout) definition(n *ast.LinkReferenceDefinition, s style) {
	if used := l.references[util.ToLinkReference(n.Label)]; used != nil && !used.defined {
		used.defined = true
		return
	}
	l.lines(string(n.Lines().Value(l.source)), s)
}

// link makes n's words a link where Telegram would keep it, and else puts the address after them.
func (l *layout) link(n ast.Node, to target, s style) {
	var opening, closing string
	if to.reference != nil {
		used := l.references[util.ToLinkReference(to.reference.Value)]
		if used.followed && !l.afford(len(to.address)+len(to.title)) {
			to.address, to.title = nil, nil
		}
		used.followed = true
		// The 1 of a citation [1] is too small to tap, and reads as part of the sentence.
		if to.reference.Type == ast.ReferenceLinkShortcut && strings.Trim(string(to.reference.Value), "^0123456789") == "" {
			opening, closing = "[", "]"
		}
	}
	address, title := strings.TrimSpace(unescape(to.address)), unescape(to.title)
	inner, anchor := s, l.anchor(address, s)
	if anchor != nil {
		inner = s.with(anchor)
	}
	l.beginLine(s)
	start := len(l.text)
	l.write(opening, inner)
	l.inlines(n, inner)
	l.write(closing, inner)
	words := l.text[start:]
	switch {
	case blank(string(words)):
		l.address(address, s)
	case address == "", l.spellsOut(start, address):
	case anchor != nil:
		anchor.after = " (" + address + ")"
	default:
		l.write(" ("+address+")", s)
	}
	if !blank(title) && !l.spellsOut(start, title) {
		l.write(" ("+title+")", s)
	}
}

// spellsOut reports whether the words written since start end with this very text.
func (l *layout) spellsOut(start int, text string) bool {
	at := len(l.text) - len(text)
	return at >= start && string(l.text[at:]) == text && (at == start || strings.IndexByte(spaces, l.text[at-1]) >= 0)
}

// address writes an address as its own link.
func (l *layout) address(address string, s style) {
	if anchor := l.anchor(address, s); anchor != nil {
		s = s.with(anchor)
	}
	l.write(address, s)
}

// anchor returns a tag that links to address, or nil if there can be none. The plain form needs room for the address beside its words.
func (l *layout) anchor(address string, s style) *tag {
	if s.has(link, quote) || units(address) > l.limit/2 || !linkable(address) {
		return nil
	}
	t := newTag(link)
	t.open = `<a href="` + hrefEscapes().Replace(address) + `">`
	return t
}

var hrefEscapes = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer("&", "&amp;", "<", "%3C", ">", "%3E", `"`, "%22", " ", "%20")
})

// linkable reports whether Telegram keeps a link to address. It drops others without a word, and their address with them: relative
// ones, other schemes, hosts with no dot. It would keep tg: links, but those act within the app, and should not hide behind words.
func linkable(address string) bool {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.User != nil {
		return false
	}
	if port, err := strconv.ParseUint(u.Port(), 10, 16); u.Port() != "" && (err != nil || port == 0) {
		return false
	}
	host := u.Hostname()
	odd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(".-_", r)
	}
	return net.ParseIP(host) != nil || strings.Contains(strings.Trim(host, "."), ".") && !strings.ContainsFunc(host, odd)
}
