package outline

import (
	"image"
	"iter"
	"net/url"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/cdp"
)

// An ID names a node for as long as it exists. Chrome's own numbers start again in each process, so they need the load.
type ID struct {
	Load cdp.LoaderID
	Node cdp.BackendNodeID
}

// A Document is the content of one frame.
type Document struct {
	Frame      cdp.FrameID
	Load       cdp.LoaderID
	URL, Title string
	Root       *Node
	Height     int
	// Owner is the frame's element, or nil for the top.
	Owner *Node

	base string
	// viewport is the part that is scrolled into view. It and origin, the document's corner, are in the top document's coordinates.
	viewport image.Rectangle
	origin   image.Point
	byID     map[string][]*Node
	// painted are the boxes with a background or a picture, against which text may stand out.
	painted []*Node
}

// Host is the site whose scripts can read the document. A blank or inline frame belongs to its parent.
func (d *Document) Host() string {
	if u, err := url.Parse(strings.TrimPrefix(d.URL, "blob:")); err == nil && u.Host != "" {
		return u.Host
	}
	if d.Owner != nil {
		return d.Owner.Doc.Host()
	}
	return ""
}

// Resolve makes a link absolute. It returns "" for one that leads to no web page.
func (d *Document) Resolve(link string) string {
	base, err := url.Parse(d.base)
	if err != nil || link == "" {
		return ""
	}
	u, err := base.Parse(strings.TrimSpace(link))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" {
		return ""
	}
	return u.String()
}

// A Node is an element or a text, placed as it is drawn: a shadow tree lies below its host, and a frame's document below its element.
type Node struct {
	ID       ID
	Doc      *Document
	Parent   *Node
	Children []*Node
	// Tag is in lower case, and empty for a text.
	Tag  string
	Text string
	// Role is set for what can be operated, and Name is what that is called.
	Role, Name string
	// Box is in the top document's coordinates.
	Box   image.Rectangle
	Shown bool
	// Secret is set for a password field.
	Secret bool
	// Proxy is what is drawn in place of a hidden input: its label, the box round it, or an editor.
	Proxy *Node
	// Scrolls is set for an element with more content than room.
	Scrolls bool

	attributes []string
	value      string
	checked    bool
	listens    bool
	// closed is set inside a closed shadow tree, and shadowed inside any.
	closed, shadowed bool
	pseudo           bool
	// style is nil for what has no box.
	style    *style
	paint    int
	labels   []*Node
	labelled *Node
	// replaces is the hidden text area that an editor stands for.
	replaces *Node
	// opening and closing are the marks round a text that is raised, lowered or struck out.
	opening, closing string
	// hint is a second name: a placeholder, a tooltip, or what an icon's class says.
	hint string
	// readable is set for a text that is drawn, or would be if the pointer were over its control.
	readable bool
	// wraps is set for a clickable whose content is listed after it, and not as its name.
	wraps bool
	// spoken is set for a label whose text the outline gives as a control's name.
	spoken  bool
	covered bool
	// floats is set for a field that is named after the text that lies over it.
	floats bool
	// first and last number the node and its last descendant in document order.
	first, last int
}

// Attr returns an attribute's value, or "".
func (n *Node) Attr(name string) string {
	value, _ := n.lookup(name)
	return value
}

// Has reports whether the attribute is there.
func (n *Node) Has(name string) bool {
	_, ok := n.lookup(name)
	return ok
}

func (n *Node) lookup(name string) (string, bool) {
	for i := 0; i+1 < len(n.attributes); i += 2 {
		if n.attributes[i] == name {
			return n.attributes[i+1], true
		}
	}
	return "", false
}

// Type is that of an input, in lower case, and "" for anything else.
func (n *Node) Type() string {
	if n.Tag != "input" {
		return ""
	}
	if kind := strings.ToLower(n.Attr("type")); kind != "" {
		return kind
	}
	return "text"
}

// Contains reports whether other is n or lies below it.
func (n *Node) Contains(other *Node) bool { return n.first <= other.first && other.first <= n.last }

// All yields n and all below it in document order.
func (n *Node) All() iter.Seq[*Node] {
	return func(yield func(*Node) bool) { n.walk(yield) }
}

func (n *Node) walk(yield func(*Node) bool) bool {
	if !yield(n) {
		return false
	}
	for _, child := range n.Children {
		if !child.walk(yield) {
			return false
		}
	}
	return true
}

// Where returns those of n and all below it that are wanted.
func (n *Node) Where(wanted func(*Node) bool) (found []*Node) {
	n.walk(func(each *Node) bool {
		if wanted(each) {
			found = append(found, each)
		}
		return true
	})
	return found
}

// Closest returns n or its nearest ancestor that is wanted, or nil.
func (n *Node) Closest(wanted func(*Node) bool) *Node {
	for ; n != nil; n = n.Parent {
		if wanted(n) {
			return n
		}
	}
	return nil
}

// Control returns what n operates: the control that it is, lies in or labels. Failing that it returns n.
func (n *Node) Control() *Node {
	switch found := n.Closest(func(each *Node) bool { return each.Role != "" && !each.wraps || each.labelled != nil }); {
	case found == nil:
		return n
	case found.labelled != nil:
		return found.labelled
	default:
		return found
	}
}

func (n *Node) is(tags ...string) bool { return slices.Contains(tags, n.Tag) }

func (n *Node) hasClass(class string) bool {
	all := n.Attr("class")
	return strings.Contains(all, class) && slices.Contains(strings.Fields(all), class)
}

func (n *Node) isText() bool { return n.Tag == "" }

func (n *Node) isFrame() bool { return n.is("iframe", "frame") }

// aria returns the role that the page gave.
func (n *Node) aria() string {
	role, _, _ := strings.Cut(strings.TrimSpace(n.Attr("role")), " ")
	return strings.ToLower(role)
}

// inline is true of what has no box, too, since that breaks no line.
func (n *Node) inline() bool {
	return n.Tag != "br" && (n.isText() || n.style == nil || strings.HasPrefix(n.style.display, "inline") || strings.HasPrefix(n.style.display, "ruby") || n.style.display == "math")
}

// element returns the one with that id which n's tree can refer to. Shadow trees repeat their ids, so the nearest wins.
func (n *Node) element(id string) *Node {
	all := n.Doc.byID[id]
	if len(all) == 0 {
		return nil
	}
	for above := n; len(all) > 1 && above != nil; above = above.Parent {
		if i := slices.IndexFunc(all, func(each *Node) bool { return above.Contains(each) && each.shadowed == n.shadowed }); i >= 0 {
			return all[i]
		}
	}
	return all[0]
}

// Holds is Contains for an n that may be nil.
func (n *Node) Holds(other *Node) bool { return n != nil && n.Contains(other) }

// Controlled returns the elements that n says it opens, such as a combo box's list.
func (n *Node) Controlled() (all []*Node) {
	for id := range strings.FieldsSeq(n.Attr("aria-controls") + " " + n.Attr("aria-owns")) {
		if other := n.element(id); other != nil {
			all = append(all, other)
		}
	}
	return all
}
