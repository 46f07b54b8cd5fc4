package scene

import (
	"bytes"
	"context"
	"image"
	"slices"

	"github.com/oa/oa/desktop/screen"
	"github.com/oa/oa/internal/aim"
)

// caretWidth is the widest change, in pixels, that is taken for a blinking caret.
const caretWidth = 4

// Differ reports whether two pictures of one area differ by more than a caret, outside some rectangles.
func Differ(a, b screen.Shot, ignored ...image.Rectangle) bool {
	if a.Image == nil || b.Image == nil || a.Mapping != b.Mapping {
		return (a.Image == nil) != (b.Image == nil) || a.Mapping != b.Mapping
	}
	pieces := []image.Rectangle{a.Image.Bounds()}
	for _, r := range ignored {
		pieces = screen.Without(pieces, a.Pixels(r))
	}
	var changed image.Rectangle
	for _, piece := range pieces {
		if changed = changed.Union(difference(a.Image, piece, b.Image, piece.Min)); changed.Dx() > caretWidth {
			return true
		}
	}
	return false
}

// difference returns the part of r in which a differs from what b has from corner on.
func difference(a *image.RGBA, r image.Rectangle, b *image.RGBA, corner image.Point) (changed image.Rectangle) {
	const bytesPerPixel = 4
	for y := range r.Dy() {
		one := a.Pix[a.PixOffset(r.Min.X, r.Min.Y+y):][:r.Dx()*bytesPerPixel]
		other := b.Pix[b.PixOffset(corner.X, corner.Y+y):][:len(one)]
		if bytes.Equal(one, other) {
			continue
		}
		first, last := 0, len(one)-1
		for one[first] == other[first] {
			first++
		}
		for one[last] == other[last] {
			last--
		}
		changed = changed.Union(image.Rect(first/bytesPerPixel, y, last/bytesPerPixel+1, y+1).Add(r.Min))
	}
	return changed
}

// Restless returns the places that a passing pointer or a moving focus redraws. What happens there is known from the controls themselves.
func (w *Window) Restless() (boxes []image.Rectangle) {
	const glow = 6
	for _, item := range w.items {
		if item.Role != aim.Text && item.Role != aim.Image && item.Role != aim.Terminal && item.Role != aim.Slider && !item.Multiline && !item.Box.Empty() {
			boxes = append(boxes, item.Box.Inset(-glow))
		}
	}
	return boxes
}

// SameWindows reports whether two looks show the same windows, alike in order, place, title and focus.
func SameWindows(a, b *Scene) bool {
	showing := func(s *Scene) []*Window {
		return slices.DeleteFunc(slices.Clone(s.Windows), func(w *Window) bool { return !w.Showing() })
	}
	return slices.Equal(a.Layout, b.Layout) && slices.EqualFunc(showing(a), showing(b), func(x, y *Window) bool { return x.Window == y.Window })
}

// StillHolds reports whether a target of this scene is where it was. now is a new look, and shot a new Picture of the target's window.
func (s *Scene) StillHolds(t Target, now *Scene, shot screen.Shot) bool {
	if !slices.Equal(s.Layout, now.Layout) {
		return false
	}
	if t.Unplaced {
		return now.Window(t.In.ID) != nil
	}
	was, is := s.At(t.At), now.At(t.At)
	if was == nil || is == nil {
		return was == is
	}
	if was.ID != is.ID || was.Frame != is.Frame {
		return false
	}
	seen := t.In.picture
	if t.Via != OCR && t.Via != Vision || seen.Image == nil || shot.Image == nil {
		return true
	}
	// Reading takes long enough for a page to scroll. A colour that has changed, as under the pointer, is no such move.
	box := t.Box.Intersect(seen.Area).Intersect(shot.Area)
	return likeness(seen.Image, seen.Pixels(box), shot.Image, shot.Pixels(box)) > 0.85
}

// likeness is the share of places in which two parts of pictures have a similar brightness.
func likeness(a *image.RGBA, one image.Rectangle, b *image.RGBA, other image.Rectangle) float64 {
	const tolerance = 48
	one, other = one.Intersect(a.Bounds()), other.Intersect(b.Bounds())
	if one.Empty() || other.Empty() {
		return 1
	}
	alike := 0
	for y := range one.Dy() {
		for x := range one.Dx() {
			p := a.RGBAAt(one.Min.X+x, one.Min.Y+y)
			q := b.RGBAAt(other.Min.X+x*other.Dx()/one.Dx(), other.Min.Y+y*other.Dy()/one.Dy())
			if gap := int(p.G) - int(q.G); -tolerance < gap && gap < tolerance {
				alike++
			}
		}
	}
	return float64(alike) / float64(one.Dx()*one.Dy())
}

// Follow learns of a later look what is needed to compare it with an earlier one. was is the earlier Picture of the window w.
func (s *Scene) Follow(ctx context.Context, before *Scene, w *Window, was, is screen.Shot) Change {
	var known, opened []*Window
	for _, now := range s.Open() {
		if old := before.Window(now.ID); old == nil || old.Hidden {
			opened = append(opened, now)
		} else if old.walked && old.Program == w.Program {
			known = append(known, now)
		}
	}
	s.Walk(ctx, slices.Concat(known, opened)...)
	s.Survey(ctx, opened...)
	now := s.Window(w.ID)
	same := now != nil && now.Frame == w.Frame && was.Mapping == is.Mapping
	if same && len(opened) == 0 && !before.HasTree(w) && Differ(was, is) && before.ReadPicture(ctx, w, was) == nil {
		_ = s.ReadPicture(ctx, now, is)
	}
	change := Compare(before, s)
	change.Redrawn = same && change.Focus == nil && len(change.Closed)+len(opened) == 0 && Differ(was, is, w.Restless()...)
	return change
}
