package atspi

import (
	"context"
	"image"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/oa/oa/internal/aim"
)

const (
	walkTime = 3 * time.Second
	pageTime = 1500 * time.Millisecond
	maxNodes = 6000
	maxDepth = 80
	// maxVisits bounds the nodes that are being asked at once, as the bus limits the replies that one client may await.
	maxVisits = 24
	// manyChildren is where only those in view are fetched.
	manyChildren = 300
	// valueLength is the most characters of a field that a walk reads.
	valueLength = 200
	labelledBy  = 2
)

// A node is what a walk has learnt.
type node struct {
	Ref
	kind              kind
	state             state
	name, hint, value string
	box               image.Rectangle
	shown             bool
	// zoom is how many of a page's units make one of its window's, or 0 if they are the same.
	zoom     float64
	children []*node
}

type walk struct {
	*Bus
	ctx     context.Context
	toolkit string
	// unseen has it go into closed menus and what is scrolled away too.
	unseen bool

	visits chan struct{}
	count  atomic.Int32
	done   sync.WaitGroup
}

// Controls returns what a window shows. With unseen set, those in closed menus or out of view are among them, with an Obstacle.
func (b *Bus) Controls(ctx context.Context, f Frame, unseen bool) []Control {
	ctx, cancel := context.WithTimeout(ctx, walkTime)
	defer cancel()
	for {
		controls := b.walkOnce(ctx, f, unseen)
		// Chromium began to build its page's tree only when oa first asked.
		if f.Toolkit != Chromium || f.Popup || time.Since(f.met) > pageTime || slices.ContainsFunc(controls, func(c Control) bool { return !c.Page.null() }) {
			return controls
		}
		select {
		case <-time.After(pageTime / 10):
		case <-ctx.Done():
			return controls
		}
	}
}

func (b *Bus) walkOnce(ctx context.Context, f Frame, unseen bool) []Control {
	w := &walk{Bus: b, ctx: ctx, toolkit: f.Toolkit, unseen: unseen, visits: make(chan struct{}, maxVisits)}
	root := &node{Ref: f.Ref}
	w.visit(root, nil, 0)
	w.done.Wait()
	controls := flatten(root, f)
	if f.Toolkit == GTK4 {
		b.markUnpicked(ctx, f, controls)
	}
	return controls
}

func (w *walk) visit(n, parent *node, depth int) {
	if n.null() || depth > maxDepth || w.count.Add(1) > maxNodes {
		return
	}
	w.visits <- struct{}{}
	children := w.learn(n, parent)
	<-w.visits
	n.children = make([]*node, len(children))
	for i, ref := range children {
		n.children[i] = &node{Ref: ref}
		w.done.Go(func() { w.visit(n.children[i], n, depth+1) })
	}
}

// learn fills a node in, and returns those of its children that are worth a visit.
func (w *walk) learn(n, parent *node) []Ref {
	if w.ctx.Err() != nil {
		return nil
	}
	role := w.ask(w.ctx, n.Ref, prefix+"Accessible.GetRole")
	n.state = stateOf(w.ask(w.ctx, n.Ref, prefix+"Accessible.GetState"))
	n.kind = kind(answerOrZero[uint32](role))
	n.shown = w.shows(n, parent)
	if n.kind == scrollBar || n.kind == separator || n.kind == toolTip || !n.shown && !w.worthUnseen(n, parent) {
		n.kind = 0
		return nil
	}
	var listed question
	if !n.state.has(managesDescendants) && !w.isLeaf(n) {
		listed = w.ask(w.ctx, n.Ref, prefix+"Accessible.GetChildren")
	}
	if w.describe(n); n.kind == documentWeb && w.toolkit == Chromium && parent != nil {
		w.measurePage(n, parent)
	}
	switch {
	case n.state.has(managesDescendants):
		return w.childrenInView(n)
	case listed.call != nil:
		return answerOrZero[[]Ref](listed)
	}
	return nil
}

// measurePage notices that Chromium gives a page in pixels, and the window around it in scaled units.
// The page fills its parent in at least one direction, even beside the developer tools.
func (w *walk) measurePage(page, parent *node) {
	if host := boxOf(w.askBox(w.ctx, parent.Ref, w.toolkit)); !host.Empty() && parent.kind == panel && !page.box.In(host.Inset(-2)) {
		page.zoom = max(float64(page.box.Dx())/float64(host.Dx()), float64(page.box.Dy())/float64(host.Dy()))
	}
}

func (w *walk) shows(n, parent *node) bool {
	switch {
	case parent == nil:
		return true
	case n.kind == list && parent.kind == comboBox:
		// Qt says that a closed drop-down's list is showing.
		return parent.state.has(expanded)
	case parent.kind == list && !parent.shown:
		return false
	}
	return n.state.has(visible) && (n.state.has(showing) || w.toolkit == GTK4)
}

func (w *walk) worthUnseen(n, parent *node) bool {
	return w.unseen && (n.state.has(visible) || parent.kind == menu || parent.kind == menuItem || parent.kind == popupMenu)
}

func (w *walk) isLeaf(n *node) bool {
	switch n.kind {
	case static, password, checkBox, radioButton, slider, terminal, icon, picture:
		return true
	case pushButton, toggleButton, label:
		// Version 4 names a button by its child.
		return w.toolkit != GTK4 && n.kind != label
	}
	return false
}

func (w *walk) describe(n *node) {
	role := n.kind.role(n.state)
	if role == "" && (n.kind == filler && w.toolkit != GTK4 || n.kind == section || n.kind == paragraph) && !n.state.has(editable) {
		return
	}
	name := w.askProperty(w.ctx, n.Ref, "Accessible", "Name")
	if role != "" || n.kind.clips() || n.state.has(editable) {
		box := w.askBox(w.ctx, n.Ref, w.toolkit)
		defer func() { n.box = boxOf(box) }()
	}
	if role != "" && role != aim.Text && role != aim.Item {
		hint := w.askProperty(w.ctx, n.Ref, "Accessible", "Description")
		defer func() { n.hint = strings.TrimSpace(answerOrZero[string](hint) + " " + n.hint) }()
	}
	if n.name = answerOrZero[string](name); w.toolkit == GTK4 {
		role = n.dropClassName()
	}
	switch role {
	case aim.Field, aim.Spinner, aim.Password, aim.DropDown, aim.Slider, aim.Switch:
		w.describeInput(n, role)
	case aim.Text:
		if n.name == "" && n.kind != heading {
			n.name = w.text(w.ctx, n.Ref, valueLength)
		}
	default:
	}
}

// describeInput finds the label and the content of a control whose name is not written on it.
func (w *walk) describeInput(n *node, role aim.Role) {
	type relation struct {
		Kind    uint32
		Targets []Ref
	}
	related := w.ask(w.ctx, n.Ref, prefix+"Accessible.GetRelationSet")
	attributes := answerOrZero[map[string]string](w.ask(w.ctx, n.Ref, prefix+"Accessible.GetAttributes"))
	n.hint = attributes["placeholder-text"] + attributes["placeholder"]
	if attributes["text-input-type"] == "password" {
		n.kind, role = password, aim.Password
	}
	if role == aim.Field || role == aim.Spinner {
		n.value = w.text(w.ctx, n.Ref, valueLength)
	}
	if role == aim.Slider {
		n.value = w.number(w.ctx, n.Ref)
	}
	if role == aim.DropDown {
		n.value = w.chosen(n)
		if n.value == n.name {
			n.name = ""
		}
	}
	relations := answerOrZero[[]relation](related)
	if i := slices.IndexFunc(relations, func(r relation) bool { return r.Kind == labelledBy && len(r.Targets) > 0 }); i >= 0 && n.name == "" {
		n.name = answerOrZero[string](w.askProperty(w.ctx, relations[i].Targets[0], "Accessible", "Name"))
	}
}

// chosen returns what a drop-down shows. GTK and Qt give that as its name.
func (w *walk) chosen(n *node) string {
	if w.toolkit != Chromium {
		return n.name
	}
	for _, options := range answerOrZero[[]Ref](w.ask(w.ctx, n.Ref, prefix+"Accessible.GetChildren")) {
		if option := answerOrZero[Ref](w.ask(w.ctx, options, prefix+"Selection.GetSelectedChild", int32(0))); !option.null() {
			return answerOrZero[string](w.askProperty(w.ctx, option, "Accessible", "Name"))
		}
	}
	return ""
}

// childrenInView is for a list that makes a node for each row that is asked for, and may have millions.
func (w *walk) childrenInView(n *node) (children []Ref) {
	count := answerOrZero[int32](w.askProperty(w.ctx, n.Ref, "Accessible", "ChildCount"))
	var first int32
	if count > manyChildren {
		// The top may be the heading, so the middle is probed.
		middle := w.at(w.ctx, n.Ref, image.Pt(n.box.Min.X+n.box.Dx()/4, n.box.Min.Y+n.box.Dy()/2))
		first = max(answerOrZero[int32](w.ask(w.ctx, middle, prefix+"Accessible.GetIndexInParent"))-manyChildren/2, 0)
	}
	for i := first; i < min(count, first+manyChildren) && w.ctx.Err() == nil; i++ {
		children = append(children, answerOrZero[Ref](w.ask(w.ctx, n.Ref, prefix+"Accessible.GetChildAtIndex", i)))
	}
	return children
}
