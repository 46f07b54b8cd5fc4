package outline

import (
	"image"
	"math"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/domsnapshot"
)

// A Capture is what one process holds of a tab: a frame and those below it of the same site.
type Capture struct {
	// Snapshot was taken with Request.
	Snapshot domsnapshot.CaptureSnapshotResult
	Loads    map[cdp.FrameID]cdp.LoaderID
	// Frames are the captures of other processes, by their element here.
	Frames map[cdp.BackendNodeID]*Capture
}

// Request asks Chrome for what New needs.
func Request() domsnapshot.CaptureSnapshotParams {
	return domsnapshot.CaptureSnapshotParams{ComputedStyles: styleNames, IncludePaintOrder: new(true)}
}

// A Page is a tab at one moment.
type Page struct {
	Top       *Document
	Documents []*Document
	// Unwatched is how long the tab had gone without a capture, and so without input.
	Unwatched time.Duration

	nodes map[ID]*Node
	// modal is the dialog that keeps the rest of the page from use.
	modal     *Node
	refs      *Refs
	lines     []Line
	addresses map[string]bool
}

// New reads a capture, which must have a document. It carries the tab's references over from the page before.
func New(c *Capture, refs *Refs) *Page {
	p := &Page{nodes: map[ID]*Node{}, refs: refs}
	if !refs.captured.IsZero() {
		p.Unwatched = time.Since(refs.captured)
	}
	refs.captured = time.Now()
	p.Top = p.read(c, 0, nil)
	count := 0
	number(p.Top.Root, &count)
	see(p.Top.Root, sight{})
	tieLabels(p.Top.Root)
	tieEditors(p.Top.Root)
	assignRoles(p.Top.Root, false)
	markText(p.Top.Root)
	for n := range p.Top.Root.All() {
		// A comment, or what an embedded document has replaced, has no place in the tree and so cannot be a target.
		p.nodes[n.ID] = n
		if n.Role != "" {
			n.Secret = refs.secret(n)
			n.name()
			n.nameByFloatingLabel()
		}
	}
	p.findCover()
	refs.carry(p)
	return p
}

// Node returns the one with that ID, or nil.
func (p *Page) Node(id ID) *Node { return p.nodes[id] }

// Modal returns the dialog that keeps the rest of the page from use, or nil.
func (p *Page) Modal() *Node { return p.modal }

// Viewport is the part of the page that is scrolled into view.
func (p *Page) Viewport() image.Rectangle { return p.Top.viewport }

// ClosedTrees returns a node from each closed shadow tree of the document, by which a script can reach the tree.
func (d *Document) ClosedTrees() []*Node {
	hosts := map[*Node]bool{}
	return d.Root.Where(func(n *Node) bool {
		// A closed tree right inside another looks like a part of it, but its host is mostly a custom element.
		top := n.Doc == d && n.closed && !n.pseudo && !hosts[n.Parent] && (!n.Parent.closed || strings.Contains(n.Parent.Tag, "-"))
		if top {
			hosts[n.Parent] = true
		}
		return top
	})
}

// Deferred returns the elements whose content Chrome may not have laid out because it is out of view.
func (p *Page) Deferred() []*Node {
	return p.Top.Root.Where(func(n *Node) bool {
		return !n.isText() && n.style != nil && n.style.contentVisibility == "auto" && !n.Box.Overlaps(n.Doc.viewport)
	})
}

// Passwords returns what the page's password fields hold, so that it can be kept out of other output.
func (p *Page) Passwords() (values []string) {
	for _, n := range p.Top.Root.Where(func(n *Node) bool { return n.Secret && n.value != "" }) {
		values = append(values, n.value)
	}
	return values
}

func number(n *Node, count *int) {
	n.first = *count
	*count++
	for _, child := range n.Children {
		number(child, count)
	}
	n.last = *count - 1
}

// A table is the strings of a capture.
type table []string

func at[I ~int64](t table, i I) string {
	if i < 0 || int(i) >= len(t) {
		return ""
	}
	return t[i]
}

func (p *Page) read(c *Capture, index int, owner *Node) *Document {
	from, t := c.Snapshot.Documents[index], table(c.Snapshot.Strings)
	d := &Document{
		Frame: cdp.FrameID(at(t, from.FrameID)), URL: at(t, from.DocumentURL), Title: at(t, from.Title), Owner: owner,
		base: at(t, from.BaseURL), byID: map[string][]*Node{},
	}
	d.Load, d.Height = c.Loads[d.Frame], int(from.ContentHeight)
	scrolled := image.Pt(int(from.ScrollOffsetX), int(from.ScrollOffsetY))
	if owner != nil {
		d.origin = owner.Box.Min.Sub(scrolled)
	}
	p.Documents = append(p.Documents, d)
	nodes := d.readNodes(from.Nodes, t)
	d.readLayout(nodes, from.Layout, t)
	d.Root = &nodes[0]
	d.viewport = image.Rectangle{Max: d.Root.Box.Size()}.Add(scrolled).Add(d.origin)
	if owner != nil {
		d.Root.Parent, owner.Children = owner, []*Node{d.Root}
	}
	for i := range nodes {
		n := &nodes[i]
		if inner := c.Frames[n.ID.Node]; inner != nil {
			p.read(inner, 0, n)
		}
	}
	if inner := from.Nodes.ContentDocumentIndex; inner != nil {
		for i, n := range inner.Index {
			p.read(c, int(inner.Value[i]), &nodes[n])
		}
	}
	return d
}

const (
	elementNode  = 1
	textNode     = 3
	documentNode = 9
)

func (d *Document) readNodes(from *domsnapshot.NodeTreeSnapshot, t table) []Node {
	nodes := make([]Node, len(from.NodeType))
	var trailing []*Node
	for i := range nodes {
		n := &nodes[i]
		n.ID, n.Doc = ID{d.Load, from.BackendNodeID[i]}, d
		switch from.NodeType[i] {
		case textNode:
			n.Text = at(t, from.NodeValue[i])
		case elementNode, documentNode:
			n.Tag = strings.ToLower(at(t, from.NodeName[i]))
		default:
			continue
		}
		for _, each := range from.Attributes[i] {
			n.attributes = append(n.attributes, at(t, each))
		}
		if id := n.Attr("id"); id != "" {
			d.byID[id] = append(d.byID[id], n)
		}
		if from.ParentIndex[i] < 0 {
			continue
		}
		n.Parent, n.pseudo = &nodes[from.ParentIndex[i]], strings.HasPrefix(n.Tag, "::")
		if n.Tag == "::after" {
			trailing = append(trailing, n)
		} else {
			n.Parent.Children = append(n.Parent.Children, n)
		}
	}
	for _, n := range trailing {
		n.Parent.Children = append(n.Parent.Children, n)
	}
	eachString(from.InputValue, t, func(i int64, s string) { nodes[i].value = s })
	eachString(from.TextValue, t, func(i int64, s string) { nodes[i].value = s })
	eachString(from.ShadowRootType, t, func(i int64, s string) { nodes[i].shadowed, nodes[i].closed = true, s == "closed" })
	eachTrue(from.InputChecked, func(i int64) { nodes[i].checked = true })
	eachTrue(from.OptionSelected, func(i int64) { nodes[i].checked = true })
	eachTrue(from.IsClickable, func(i int64) { nodes[i].listens = true })
	return nodes
}

func eachString(data *domsnapshot.RareStringData, t table, set func(int64, string)) {
	for i := 0; data != nil && i < len(data.Index); i++ {
		set(data.Index[i], at(t, data.Value[i]))
	}
}

func eachTrue(data *domsnapshot.RareBooleanData, set func(int64)) {
	for i := 0; data != nil && i < len(data.Index); i++ {
		set(data.Index[i])
	}
}

func (d *Document) readLayout(nodes []Node, from *domsnapshot.LayoutTreeSnapshot, t table) {
	known := map[styleKey]*style{}
	for i, index := range from.NodeIndex {
		n := &nodes[index]
		if n.is("::before", "::after") {
			n.Text += at(t, from.Text[i])
		}
		if n.style != nil {
			continue
		}
		n.style, n.Box = readStyle(from.Styles[i], t, known), rectangle(from.Bounds[i]).Add(d.origin)
		if i < len(from.PaintOrders) {
			n.paint = int(from.PaintOrders[i])
		}
		if !n.isText() && (n.style.pictured || n.style.background.A > 0 || n.isPicture()) {
			d.painted = append(d.painted, n)
		}
	}
}

func rectangle(r domsnapshot.Rectangle) image.Rectangle {
	if len(r) != 4 {
		return image.Rectangle{}
	}
	corner := image.Pt(int(math.Round(r[0])), int(math.Round(r[1])))
	return image.Rectangle{Min: corner, Max: corner.Add(image.Pt(int(math.Ceil(r[2])), int(math.Ceil(r[3]))))}
}
