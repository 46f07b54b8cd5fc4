package scene

import (
	"context"
	"image"
	"image/color"
	"image/draw"
	"slices"

	"github.com/oa/oa/desktop/atspi"
	"github.com/oa/oa/desktop/screen"
	"github.com/oa/oa/internal/aim"
	"github.com/oa/oa/internal/widgets"
)

var veil = image.NewUniform(color.Gray{Y: 0x80})

// Capture takes a picture of an area, with private windows painted over.
func (s *Scene) Capture(ctx context.Context, area image.Rectangle) (screen.Shot, error) {
	if err := s.Unguarded(); err != nil {
		return screen.Shot{}, err
	}
	shot, err := screen.Take(ctx, s.Display, s.Layout, area)
	if err != nil || len(s.Private) == 0 {
		return shot, err
	}
	// A private window may have opened, moved or risen since the list was made.
	since, err := s.Look(ctx)
	if err != nil {
		return screen.Shot{}, err
	}
	s.veilPrivate(shot)
	since.veilPrivate(shot)
	return shot, nil
}

func (s *Scene) veilPrivate(shot screen.Shot) {
	for _, w := range s.Windows {
		if w.Private && !w.Hidden {
			// Menus and panels are often translucent.
			pieces, _ := s.uncovered(w, w.Frame, func(above *Window) bool { return !above.Ordinary() })
			paint(shot, pieces, veil)
		}
	}
}

func paint(shot screen.Shot, pieces []image.Rectangle, with image.Image) {
	for _, piece := range pieces {
		draw.Draw(shot.Image, shot.Pixels(piece), with, image.Point{}, draw.Src)
	}
}

// Picture returns what can be seen of a window, with nothing of those above it. It is empty for one that is wholly covered.
func (s *Scene) Picture(ctx context.Context, w *Window) (screen.Shot, error) {
	area := w.Bounds.Intersect(w.Frame)
	pieces, _ := s.uncovered(w, area, func(above *Window) bool { return above.Tooltip })
	if len(pieces) == 0 {
		return screen.Shot{}, nil
	}
	var seen image.Rectangle
	for _, piece := range pieces {
		seen = seen.Union(piece)
	}
	shot, err := s.Capture(ctx, seen)
	if err != nil {
		return shot, err
	}
	hidden := []image.Rectangle{seen}
	for _, piece := range pieces {
		hidden = screen.Without(hidden, piece)
	}
	// The window's own colour makes no edges that could be taken for a control's.
	corner := shot.Pixels(pieces[0]).Inset(2).Min
	paint(shot, hidden, image.NewUniform(shot.Image.At(corner.X, corner.Y)))
	return shot, nil
}

// Read makes out the controls of some windows from their pixels, where the tree has not told of them.
func (s *Scene) Read(ctx context.Context, windows ...*Window) error {
	s.Walk(ctx, windows...)
	for _, w := range windows {
		if w.read || w.Private || w.Frame.Empty() {
			continue
		}
		shot, err := s.Picture(ctx, w)
		if err == nil {
			err = s.ReadPicture(ctx, w, shot)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// ReadPicture is Read for a Picture that was taken earlier.
func (s *Scene) ReadPicture(ctx context.Context, w *Window, shot screen.Shot) error {
	if w.read || shot.Image == nil {
		return nil
	}
	clean := widgets.WithoutRings(shot.Image)
	lines, err := s.Reader.Read(ctx, s.Caller, clean)
	if err != nil {
		return err
	}
	w.read, w.picture = true, shot
	known := Items(s.Windows...)
	for _, e := range widgets.MarkGreyed(clean, widgets.Elements(clean, lines)) {
		e.Box, e.Window, e.App = shot.Units(e.Box), w.Title, w.Program
		for i := range e.Words {
			e.Words[i].Box = shot.Units(e.Words[i].Box)
		}
		item := &Item{Control: atspi.Control{Element: e, Floats: w.Popup}, In: w, Via: OCR}
		if s.obstruct(item); !slices.ContainsFunc(known, func(told *Item) bool { return told.accountsFor(item) }) {
			w.items = append(w.items, item)
		}
	}
	return nil
}

// accountsFor reports whether the tree has told of what was read. Only the tree knows that it is disabled, or a password.
func (i *Item) accountsFor(read *Item) bool {
	if i.Via != Accessibility || i.Unplaced || i.In != read.In && (!i.Floats || !read.In.Popup) {
		return false
	}
	if i.Multiline || i.Role == aim.Terminal {
		return false
	}
	return (screen.Centre(read.Box).In(i.Box) || screen.Centre(i.Box).In(read.Box)) &&
		(i.Name != "" || i.Obstacle != "" || i.Editable())
}

// Survey knows some windows by their tree, and reads those that have none. A failure to read is kept for the report.
func (s *Scene) Survey(ctx context.Context, windows ...*Window) {
	s.Walk(ctx, windows...)
	if err := s.Read(ctx, s.treeless(windows)...); err != nil {
		s.ocrFault = err
	}
}

func (s *Scene) treeless(windows []*Window) []*Window {
	return slices.DeleteFunc(slices.Clone(windows), func(w *Window) bool {
		// A monitor's pixels would repeat the windows that the tree knows.
		return s.HasTree(w) || w.Frame.Empty() || w.Monitor && s.Focused() != nil && s.HasTree(s.Focused())
	})
}
