package x11

import (
	"image"
	"slices"

	"github.com/jezek/xgb/shape"
	"github.com/jezek/xgb/xproto"
)

// A top is a child of the root: a window manager's frame, a menu, or a program's window where nothing frames it.
type top struct {
	id     xproto.Window
	bounds image.Rectangle
	// shown is set when it is mapped and draws something on the screen.
	shown bool
	// unmanaged is X's override-redirect.
	unmanaged bool
}

// tops lists them topmost first. The server leaves out a compositor's overlay. Here and
// below, all questions of a round are sent before any answer is read.
func (d *Display) tops() ([]top, error) {
	tree, err := xproto.QueryTree(d.conn, d.root).Reply()
	if err != nil {
		return nil, err
	}
	slices.Reverse(tree.Children)
	attributes := each(tree.Children, func(w xproto.Window) xproto.GetWindowAttributesCookie { return xproto.GetWindowAttributes(d.conn, w) })
	whole, err := d.rootBounds()
	if err != nil {
		return nil, err
	}
	tops, geometries := make([]top, len(tree.Children)), map[int]xproto.GetGeometryCookie{}
	for i, w := range tree.Children {
		tops[i].id = w
		if a, err := attributes[i].Reply(); err == nil && a.MapState == xproto.MapStateViewable && a.Class == xproto.WindowClassInputOutput {
			tops[i].unmanaged, geometries[i] = a.OverrideRedirect, xproto.GetGeometry(d.conn, xproto.Drawable(w))
		}
	}
	for i, asked := range geometries {
		if g, err := asked.Reply(); err == nil {
			tops[i].bounds = rectangle(g.X, g.Y, g.Width+2*g.BorderWidth, g.Height+2*g.BorderWidth)
			visible := tops[i].bounds.Intersect(whole)
			tops[i].shown = visible.Dx() > 1 && visible.Dy() > 1
		}
	}
	return tops, nil
}

func each[T, U any](list []T, f func(T) U) []U {
	results := make([]U, len(list))
	for i, item := range list {
		results[i] = f(item)
	}
	return results
}

// topsOf returns the child of the root that holds each window.
func (d *Display) topsOf(windows []xproto.Window) map[xproto.Window]xproto.Window {
	found, climbing := map[xproto.Window]xproto.Window{}, map[xproto.Window]xproto.Window{}
	for _, w := range windows {
		climbing[w] = w
	}
	for len(climbing) > 0 {
		asked := map[xproto.Window]xproto.QueryTreeCookie{}
		for w, ancestor := range climbing {
			asked[w] = xproto.QueryTree(d.conn, ancestor)
		}
		for w, cookie := range asked {
			tree, err := cookie.Reply()
			if err == nil && tree.Parent != d.root && tree.Parent != 0 {
				climbing[w] = tree.Parent
				continue
			}
			if err == nil && tree.Parent == d.root {
				found[w] = climbing[w]
			}
			delete(climbing, w)
		}
	}
	return found
}

// managedBelow finds programs' windows where the window manager keeps no list of them.
func (d *Display) managedBelow(windows []xproto.Window) (clients []xproto.Window) {
	const deepestFrame = 3
	for range deepestFrame {
		states := each(windows, func(w xproto.Window) property { return d.property(w, d.atoms.icccmState) })
		trees := each(windows, func(w xproto.Window) xproto.QueryTreeCookie { return xproto.QueryTree(d.conn, w) })
		var below []xproto.Window
		for i, w := range windows {
			if state, _ := states[i].number(); state != 0 {
				clients = append(clients, w)
			} else if tree, err := trees[i].Reply(); err == nil {
				below = append(below, tree.Children...)
			}
		}
		windows = below
	}
	return clients
}

// askClickable asks whether any of a window takes the pointer. Overlays and some tooltips let it all through.
func (d *Display) askClickable(w xproto.Window) func() bool {
	if !d.has(extShape) {
		return func() bool { return true }
	}
	asked := each([]shape.Kind{shape.SkInput, shape.SkBounding}, func(kind shape.Kind) shape.GetRectanglesCookie { return shape.GetRectangles(d.conn, w, kind) })
	return func() bool {
		return !slices.ContainsFunc(asked, func(cookie shape.GetRectanglesCookie) bool {
			reply, err := cookie.Reply()
			return err == nil && len(reply.Rectangles) == 0
		})
	}
}

// askProcesses asks which process is behind each local client. The server knows
// that also for a program in a container, which knows itself by another id.
func (d *Display) askProcesses() func() map[xproto.Window]int {
	const queryClientIDs, everyClient, localPID = 4, 0, 2
	if !d.has(extResource) {
		return func() map[xproto.Window]int { return nil }
	}
	asked := d.ask(request(d.opcodes[extResource], queryClientIDs, u32[uint32](1, everyClient, localPID)))
	return func() map[xproto.Window]int {
		reply, err := asked.Reply()
		if err != nil {
			return nil
		}
		pids := map[xproto.Window]int{}
		for ids := words[uint32](reply[packetSize:]); len(ids) >= 4; ids = ids[4:] {
			pids[xproto.Window(ids[0])] = int(ids[3])
		}
		return pids
	}
}

// clientOf returns what all windows of one connection have in common.
func (d *Display) clientOf(w xproto.Window) xproto.Window {
	return w &^ xproto.Window(d.setup.ResourceIdMask)
}
