//go:build linux

package wayland

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/oa/oa/desktop/screen"
)

// A swayNode is an output, a workspace, a container or a window. Menus and panels are not in the tree.
type swayNode struct {
	ID, PID          int
	Name, Type       string
	Layout, Shell    string
	AppID            string `json:"app_id"`
	Focused, Visible bool
	Fullscreen       int  `json:"fullscreen_mode"`
	InhibitsIdle     bool `json:"inhibit_idle"`
	// Rect has the borders but not the title bar, which is Title. Content is relative to Rect.
	Rect    box
	Title   box `json:"deco_rect"`
	Content box `json:"window_rect"`
	// XID and X11 are set under Xwayland.
	XID int `json:"window"`
	X11 struct {
		Class  string
		Parent int `json:"transient_for"`
	} `json:"window_properties"`
	Nodes []swayNode
	// Floating has the topmost last.
	Floating []swayNode `json:"floating_nodes"`
}

// A layer is a window's height in the stack.
type layer int

const (
	hiddenLayer layer = iota
	tiledLayer
	floatingLayer
	fullscreenLayer
	// overLayer is for dialogs over a full screen.
	overLayer
)

type swayView struct {
	swayNode
	layer  layer
	tabbed bool
}

// views returns the windows below n, bottom first within each layer.
func (n swayNode) views(in layer, tabbed bool) (views []swayView) {
	if n.Fullscreen != 0 && n.Type != "workspace" {
		in = fullscreenLayer
	}
	if n.Shell != "" {
		if !n.Visible {
			in = hiddenLayer
		}
		return []swayView{{n, in, tabbed}}
	}
	for _, child := range n.Nodes {
		views = append(views, child.views(in, n.Layout == "tabbed" || n.Layout == "stacked")...)
	}
	// What sway still shows of the floating windows is above a full screen.
	above := floatingLayer
	if slices.ContainsFunc(views, func(v swayView) bool { return v.layer == fullscreenLayer }) {
		above = overLayer
	}
	for _, child := range n.Floating {
		views = append(views, child.views(above, false)...)
	}
	return views
}

func (n swayNode) windows() (windows []screen.Window) {
	views := n.views(tiledLayer, false)
	slices.SortStableFunc(views, func(a, b swayView) int { return cmp.Compare(a.layer, b.layer) })
	for _, v := range slices.Backward(views) {
		w := screen.Window{
			ID: strconv.Itoa(v.ID), Title: v.Name, App: strings.ToLower(cmp.Or(v.AppID, v.X11.Class)), PID: v.PID,
			Frame: v.Rect.rectangle(), Focused: v.Focused, Hidden: v.layer == hiddenLayer,
		}
		if v.Title.Height > 0 {
			// Older versions count a top border that the title bar has replaced.
			v.Content.Y = 0
		}
		w.Bounds = v.Content.rectangle().Add(w.Frame.Min)
		if !v.tabbed {
			w.Frame.Min.Y -= v.Title.Height
		}
		if i := slices.IndexFunc(views, func(parent swayView) bool { return parent.XID == v.X11.Parent }); v.X11.Parent != 0 && i >= 0 {
			w.Parent = strconv.Itoa(views[i].ID)
		}
		windows = append(windows, w)
	}
	return windows
}
