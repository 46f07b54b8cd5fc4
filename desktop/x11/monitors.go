package x11

import (
	"context"
	"fmt"
	"image"
	"slices"

	"github.com/jezek/xgb/randr"
	"github.com/jezek/xgb/xinerama"
	"github.com/jezek/xgb/xproto"

	"github.com/oa/oa/desktop/screen"
)

// Monitors implements screen.Display. One that mirrors another is left out.
func (d *Display) Monitors(ctx context.Context) (screen.Layout, error) {
	return call(ctx, d, func(context.Context) (screen.Layout, error) { return d.monitors() })
}

func (d *Display) monitors() (layout screen.Layout, err error) {
	whole, err := d.rootBounds()
	if err != nil {
		return nil, err
	}
	found := d.randrMonitors()
	if len(found) < 2 {
		// Xinerama also speaks for RandR before 1.5, and for drivers that show RandR one large screen.
		if heads := d.xineramaMonitors(); len(heads) > len(found) {
			found = heads
		}
	}
	for _, m := range found {
		m.Bounds, m.Scale = m.Bounds.Intersect(whole), 1
		if !m.Bounds.Empty() && !slices.ContainsFunc(layout, func(other screen.Monitor) bool { return other.Bounds == m.Bounds }) {
			layout = append(layout, m)
		}
	}
	if layout == nil {
		layout = screen.Layout{{Name: "screen", Bounds: whole, Scale: 1}}
	}
	return layout, nil
}

func (d *Display) rootBounds() (image.Rectangle, error) {
	g, err := xproto.GetGeometry(d.conn, xproto.Drawable(d.root)).Reply()
	if err != nil {
		return image.Rectangle{}, err
	}
	return rectangle(0, 0, g.Width, g.Height), nil
}

func rectangle(x, y int16, width, height uint16) image.Rectangle {
	return image.Rect(0, 0, int(width), int(height)).Add(image.Pt(int(x), int(y)))
}

func (d *Display) randrMonitors() (layout screen.Layout) {
	if !d.has(extRandR) {
		return nil
	}
	version := randr.QueryVersion(d.conn, 1, 5)
	reply, err := randr.GetMonitors(d.conn, d.root, true).Reply()
	if _, versionErr := version.Reply(); err != nil || versionErr != nil {
		return nil
	}
	names := make([]xproto.GetAtomNameCookie, len(reply.Monitors))
	for i, m := range reply.Monitors {
		names[i] = xproto.GetAtomName(d.conn, m.Name)
	}
	for i, m := range reply.Monitors {
		monitor, place := screen.Monitor{Bounds: rectangle(m.X, m.Y, m.Width, m.Height)}, len(layout)
		if name, err := names[i].Reply(); err == nil {
			monitor.Name = name.Name
		}
		if m.Primary {
			place = 0
		}
		layout = slices.Insert(layout, place, monitor)
	}
	return layout
}

func (d *Display) xineramaMonitors() (layout screen.Layout) {
	if !d.has(extXinerama) {
		return nil
	}
	reply, err := xinerama.QueryScreens(d.conn).Reply()
	if err != nil {
		return nil
	}
	for i, s := range reply.ScreenInfo {
		layout = append(layout, screen.Monitor{Name: fmt.Sprint("head-", i), Bounds: rectangle(s.XOrg, s.YOrg, s.Width, s.Height)})
	}
	return layout
}
