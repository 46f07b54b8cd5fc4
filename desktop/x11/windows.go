package x11

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"os"
	"slices"
	"strings"

	"github.com/jezek/xgb/xproto"

	"github.com/oa/oa/desktop/screen"
)

const everyDesktop = 0xffffffff

// A window is a screen.Window with what arranging it takes.
type window struct {
	screen.Window
	id, top       xproto.Window
	types, states []xproto.Atom
	desktop       uint32
}

func windowID(w xproto.Window) string { return fmt.Sprintf("%#x", uint32(w)) }

// Windows implements screen.Windows.
func (d *Display) Windows(ctx context.Context) ([]screen.Window, error) {
	return call(ctx, d, func(context.Context) ([]screen.Window, error) {
		windows, err := d.windows()
		return each(windows, func(w window) screen.Window { return w.Window }), err
	})
}

func (d *Display) windows() ([]window, error) {
	listed, current := d.property(d.root, d.atoms.clientList), d.property(d.root, d.atoms.currentDesktop)
	askedFocus, processes := xproto.GetInputFocus(d.conn), d.askProcesses()
	tops, err := d.tops()
	if err != nil {
		return nil, err
	}
	focus, err := askedFocus.Reply()
	if err != nil {
		return nil, err
	}
	if focus.Focus == xproto.InputFocusPointerRoot || focus.Focus == d.root {
		_, focus.Focus, _ = d.pointerAt()
	}
	clients := listed.windows()
	if clients == nil {
		clients = d.managedBelow(each(tops, func(t top) xproto.Window { return t.id }))
	}
	topOf := d.topsOf(append(slices.Clip(clients), focus.Focus))
	framed := map[xproto.Window][]xproto.Window{}
	for _, w := range clients {
		framed[topOf[w]] = append(framed[topOf[w]], w)
	}
	var asked []func() (window, bool)
	for _, t := range tops {
		for _, w := range framed[t.id] {
			asked = append(asked, d.askWindow(w, t, true))
		}
		if framed[t.id] == nil && t.shown {
			asked = append(asked, d.askWindow(t.id, t, false))
		}
	}
	desktop, hasDesktops := current.number()
	pids := processes()
	var windows []window
	for _, answer := range asked {
		if w, ok := answer(); ok {
			w.Hidden = w.Hidden || hasDesktops && w.desktop != everyDesktop && w.desktop != desktop
			w.Focused = w.top == topOf[focus.Focus] && !w.Hidden
			w.PID = cmp.Or(pids[d.clientOf(w.id)], w.PID)
			windows = append(windows, w)
		}
	}
	d.nameApps(windows)
	return windows, nil
}

// askWindow asks all about a window. The answer is false for one that has closed, or that neither takes clicks nor is a tooltip.
func (d *Display) askWindow(id xproto.Window, t top, managed bool) func() (window, bool) {
	a := &d.atoms
	attributes, geometry := xproto.GetWindowAttributes(d.conn, id), xproto.GetGeometry(d.conn, xproto.Drawable(id))
	origin, clickable := xproto.TranslateCoordinates(d.conn, id, d.root, 0, 0), d.askClickable(id)
	name, oldName, class := d.property(id, a.name), d.property(id, xproto.AtomWmName), d.property(id, xproto.AtomWmClass)
	types, states, desktop, pid := d.property(id, a.windowType), d.property(id, a.state), d.property(id, a.desktop), d.property(id, a.pid)
	frame, shadow, parent := d.property(id, a.frameExtents), d.property(id, a.shadowExtents), d.property(id, xproto.AtomWmTransientFor)
	return func() (window, bool) {
		shown, attributesErr := attributes.Reply()
		g, geometryErr := geometry.Reply()
		at, originErr := origin.Reply()
		if attributesErr != nil || geometryErr != nil || originErr != nil {
			return window{}, false
		}
		w := window{id: id, top: t.id, types: types.atoms(), states: states.atoms(), desktop: everyDesktop}
		w.ID, w.Title = windowID(id), cmp.Or(name.text(), oldName.text())
		instance, general, _ := strings.Cut(class.text(), "\x00")
		w.App = strings.ToLower(cmp.Or(general, instance))
		if n, ok := pid.number(); ok {
			w.PID = int(n)
		}
		if n, ok := desktop.number(); ok && managed {
			w.desktop = n
		}
		if n, _ := parent.number(); n != 0 && xproto.Window(n) != d.root {
			w.Parent = windowID(xproto.Window(n))
		}
		w.Bounds = rectangle(at.DstX, at.DstY, g.Width, g.Height)
		w.Shadow, _ = shadow.margins()
		w.Frame = w.Bounds
		if m, ok := frame.margins(); ok && managed && t.id != id {
			w.Frame = grow(w.Bounds, m)
		} else if t.shown {
			w.Frame = t.bounds
		}
		w.Frame = shrink(w.Frame, w.Shadow)
		w.Hidden = shown.MapState != xproto.MapStateViewable || hasAny(w.states, a.hidden)
		w.Modal = hasAny(w.states, a.modal)
		w.Panel = hasAny(w.types, a.dock, a.background)
		w.Tooltip = hasAny(w.types, a.tooltip, a.dragIcon)
		w.Popup = !w.Panel && (w.Tooltip || t.unmanaged && !managed || hasAny(w.types, a.popupMenu, a.dropDown, a.combo))
		return w, clickable() || w.Tooltip
	}
}

func grow(r image.Rectangle, m screen.Margins) image.Rectangle {
	return image.Rectangle{Min: r.Min.Sub(image.Pt(m.Left, m.Top)), Max: r.Max.Add(image.Pt(m.Right, m.Bottom))}
}

func shrink(r image.Rectangle, m screen.Margins) image.Rectangle {
	return grow(r, screen.Margins{Left: -m.Left, Right: -m.Right, Top: -m.Top, Bottom: -m.Bottom})
}

// nameApps gives a menu the name of its program, since its own class is absent or names the widget.
func (d *Display) nameApps(windows []window) {
	apps := map[xproto.Window]string{}
	for _, w := range windows {
		if client := d.clientOf(w.id); !w.Popup && w.App != "" && (w.Parent == "" || apps[client] == "") {
			apps[client] = w.App
		}
	}
	for i := range windows {
		w := &windows[i]
		if w.Popup || w.App == "" || w.Parent != "" {
			w.App = cmp.Or(apps[d.clientOf(w.id)], w.App)
		}
		if w.App == "" && w.PID != 0 {
			name, _ := os.ReadFile(fmt.Sprintf("/proc/%d/comm", w.PID))
			w.App = strings.ToLower(strings.TrimSpace(string(name)))
		}
	}
}
