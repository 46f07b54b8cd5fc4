package scene

import (
	"context"
	"image"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/oa/oa/desktop/atspi"
	"github.com/oa/oa/desktop/screen"
	"github.com/oa/oa/internal/aim"
)

func (s *Scene) allFrames(ctx context.Context) []atspi.Frame {
	s.framed.Do(func() {
		if s.Tree != nil {
			// Without the list, every window is read from its pixels.
			s.frames, _ = s.Tree.Frames(ctx, func(pid int) bool {
				return s.isPrivate("", pid) || s.first(func(w *Window) bool { return w.Private && w.PID == pid }) != nil
			})
		}
	})
	return s.frames
}

// frameOf finds a window in the tree. A sandboxed program has another process id there, and two windows may share a title.
func (s *Scene) frameOf(ctx context.Context, w *Window) *atspi.Frame {
	var best *atspi.Frame
	var bestScore float64
	frames := s.allFrames(ctx)
	for i := range frames {
		f := &frames[i]
		samePID, sameTitle := f.PID == w.PID && w.PID != 0, f.Title == w.Title && w.Title != ""
		area, misfit := w.areaOf(f)
		if misfit > mostMisfit && samePID && sameTitle && !s.Blind {
			// Wayland does not count a window's shadow, and the program does.
			bare := *f
			bare.Box, f = s.Tree.Content(ctx, bare), &bare
			area, misfit = w.areaOf(f)
		}
		fits := misfit <= mostMisfit
		stranger := !samePID && s.first(func(other *Window) bool { return other.PID == f.PID }) != nil
		plausible := fits && (samePID || sameTitle) || s.Blind && sameTitle
		if stranger || f.Popup != w.Popup || !plausible {
			continue
		}
		// Where a program knows its place, that tells twins apart.
		scale := float64(area.Dx()) / float64(max(f.Box.Dx(), 1))
		away := math.Hypot(float64(f.Box.Min.X)*scale-float64(area.Min.X), float64(f.Box.Min.Y)*scale-float64(area.Min.Y))
		score := 4*weigh(samePID) + 4*weigh(sameTitle) + weigh(f.Active == w.Focused) + 2*weigh(away < mostMisfit) + 1/(2+misfit)
		if score > bestScore {
			best, bestScore = f, score
		}
	}
	return best
}

func weigh(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

// mostMisfit allows for a program that rounds its size to whole units of several pixels.
const mostMisfit = 6

const widestBorder = 8

// areaOf returns the rectangle that a frame's box stands for, and by how many units their shapes differ.
// Toolkits measure in pixels or in scaled units, and with or without decorations and shadows; only the shape tells which.
func (w *Window) areaOf(f *atspi.Frame) (area image.Rectangle, misfit float64) {
	misfit = math.Inf(1)
	shadow := w.Shadow
	inner := image.Rect(w.Bounds.Min.X+shadow.Left, w.Bounds.Min.Y+shadow.Top, w.Bounds.Max.X-shadow.Right, w.Bounds.Max.Y-shadow.Bottom)
	if scale := inner.Dx() / max(f.Box.Dx(), 1); f.Toolkit == atspi.GTK4 && scale > 0 && !f.Box.Empty() {
		// Its scale is whole, and it leaves out an even border that it draws itself.
		border := inner.Size().Sub(f.Box.Size().Mul(scale)).Div(2)
		if border.X <= widestBorder*scale && border.Y >= 0 {
			return image.Rectangle{inner.Min.Add(border), inner.Max.Sub(border)}, math.Abs(float64(border.X-border.Y)) / float64(scale)
		}
	}
	for _, r := range []image.Rectangle{w.Bounds, inner, w.Frame} {
		if r.Empty() || f.Box.Empty() {
			continue
		}
		scale := float64(r.Dx()) / float64(f.Box.Dx())
		// Of two rectangles with one shape, that with a round scale is meant.
		off := math.Abs(float64(f.Box.Dy())*scale-float64(r.Dy())) + math.Abs(scale-math.Round(scale*4)/4)
		if off < misfit && scale > 0.2 && scale < 5 {
			area, misfit = r, off
		}
	}
	return area, misfit
}

// Walk asks the accessibility tree about some windows.
func (s *Scene) Walk(ctx context.Context, windows ...*Window) {
	var all sync.WaitGroup
	var fresh []*Window
	for _, w := range windows {
		if w.walked || w.Private || w.Monitor || w.Hidden {
			continue
		}
		if w.walked = true; w.frame == nil {
			w.frame = s.frameOf(ctx, w)
		}
		if w.frame != nil {
			fresh = append(fresh, w)
			all.Go(func() { w.items = append(s.place(w, s.Tree.Controls(ctx, *w.frame, false)), w.items...) })
		}
	}
	all.Wait()
	s.dropTwins()
	for _, w := range fresh {
		s.guardMasked(ctx, w)
	}
}

// dropTwins removes an open menu's entries from the window that owns it, where the menu is in the tree a second time.
func (s *Scene) dropTwins() {
	inMenus := map[atspi.Ref]bool{}
	for _, w := range s.Windows {
		for _, item := range w.items {
			inMenus[item.Ref] = inMenus[item.Ref] || w.Popup && item.Via == Accessibility
		}
	}
	for _, w := range s.Windows {
		if !w.Popup {
			w.items = slices.DeleteFunc(w.items, func(item *Item) bool { return inMenus[item.Ref] })
		}
	}
}

// unseen returns what some windows have in closed menus, or scrolled out of view.
func (s *Scene) unseen(ctx context.Context, windows []*Window) (items []*Item) {
	for _, w := range windows {
		if w.frame != nil && !w.Private {
			items = append(items, s.place(w, s.Tree.Controls(ctx, *w.frame, true))...)
		}
	}
	return slices.DeleteFunc(items, func(item *Item) bool { return !item.Box.Empty() })
}

func (s *Scene) place(w *Window, controls []atspi.Control) (items []*Item) {
	area, _ := w.areaOf(w.frame)
	// Only X11 tells a program where its menus are.
	placesMenus := s.Display.Name() == "X11"
	for _, c := range controls {
		if c.Floats && placesMenus && w.frame.Toolkit == atspi.GTK4 && !c.Box.Empty() {
			// It tells where it wanted its menu and not where that is, so the menu is left to OCR.
			continue
		}
		item := &Item{Control: c, In: w, Via: Accessibility, Unplaced: area.Empty() || c.Floats && !placesMenus}
		item.Window, item.App = w.Title, w.Program
		if !area.Empty() {
			item.Box = screen.Project(c.Box, w.frame.Box, area)
		}
		s.obstruct(item)
		items = append(items, item)
	}
	nameByLabels(items)
	return items
}

func nameByLabels(items []*Item) {
	const longestCaption = 6
	for i, e := range aim.Labelled(Elements(items)) {
		// A sentence above a text area is a notice, and no caption.
		if len(strings.Fields(e.Name)) <= longestCaption {
			items[i].Name = e.Name
		}
	}
}

// obstruct works out how much of an item can be clicked, and why none can.
func (s *Scene) obstruct(item *Item) {
	w := item.In
	if dialog := s.blocker(w); dialog != nil && item.Obstacle == "" && !item.Floats {
		item.Obstacle = "blocked by the dialog " + dialog.String()
	}
	if item.Unplaced || item.Box.Empty() {
		return
	}
	box := item.Box
	if item.Floats && !w.Popup {
		// It is really in the popup that lies under it.
		if host := s.first(func(p *Window) bool { return p.Popup && p.Showing() && screen.Centre(box).In(p.Frame) }); host != nil {
			w = host
		}
	}
	pieces, cover := s.uncovered(w, box.Intersect(w.Frame), nil)
	for _, piece := range pieces {
		if piece.Dx()*piece.Dy() > item.Free.Dx()*item.Free.Dy() {
			item.Free = piece
		}
	}
	// A window's edge reaches a little beyond its frame, for resizing.
	const margin = 8
	switch enough := item.Free.Dx() >= min(margin, box.Dx()) && item.Free.Dy() >= min(margin, box.Dy()); {
	case enough, item.Obstacle != "":
	case cover != nil:
		item.Obstacle = "covered by " + cover.String()
	default:
		item.Obstacle = "hidden"
	}
}

// Toolkit returns that of a walked window, or "" if it has no tree.
func (w *Window) Toolkit() string {
	if w.frame == nil {
		return ""
	}
	return w.frame.Toolkit
}

// Entries returns all that an open drop-down has, in view or not.
func (s *Scene) Entries(ctx context.Context, dropDown *Item) (entries []*Item) {
	for _, c := range s.Tree.Controls(ctx, *dropDown.In.frame, true) {
		if c.Floats && c.List == dropDown.Ref && c.Name != "" && c.Obstacle != "disabled" {
			entries = append(entries, &Item{Control: c, In: dropDown.In, Via: Accessibility})
		}
	}
	return entries
}

// HasTree reports whether a walked window's controls are known without reading its pixels.
func (s *Scene) HasTree(w *Window) bool {
	if w.Popup {
		return slices.ContainsFunc(Items(s.Windows...), func(i *Item) bool {
			return i.Via == Accessibility && i.Floats && (i.In == w || i.Unplaced || screen.Centre(i.Box).In(w.Frame))
		})
	}
	return slices.ContainsFunc(w.items, func(i *Item) bool { return i.Via == Accessibility })
}

// Overlaid reports whether a web page has put something over an item.
func (s *Scene) Overlaid(ctx context.Context, item *Item) bool {
	if item.Via != Accessibility || item.Role == aim.Text {
		return false
	}
	at := item.Own
	if !item.Unplaced {
		at = screen.Project(item.Free, item.Box, item.Own)
	}
	return s.Tree.Overlaid(ctx, item.Control, screen.Centre(at).Floor())
}
