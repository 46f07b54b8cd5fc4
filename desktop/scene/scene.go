// Package scene is one look at the desktop: its windows, and the controls in them from the cheapest source that has them.
//
// A private program is known only as a rectangle. Its tree is not walked, its title is withheld, and its pixels
// are painted over before any picture leaves this package.
package scene

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"sync"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/desktop/atspi"
	"github.com/oa/oa/desktop/screen"
	"github.com/oa/oa/internal/aim"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/sight"
)

// Eyes are all that it takes to look, on one caller's behalf.
type Eyes struct {
	Display screen.Display
	// Tree is nil where there is no accessibility bus.
	Tree   *atspi.Bus
	Reader sight.Reader
	Model  sight.Model
	Caller *feature.Caller
	// Private names the programs that are never captured.
	Private []string
}

// A Source is where knowledge of a control comes from.
type Source string

// The sources, cheapest first.
const (
	Accessibility Source = "accessibility"
	OCR           Source = "ocr"
	Vision        Source = "vision"
	// Position is a point of a screenshot, which the caller gave.
	Position Source = "position"
)

// A Scene is the desktop at one moment. It is filled in as far as its methods need, and is not for concurrent use.
type Scene struct {
	*Eyes
	Layout screen.Layout
	// Windows are topmost first.
	Windows []*Window
	// Blind is set where the window system tells nobody where its windows are.
	Blind bool
	// Brief spares a search the vision model and the work of explaining a failure, since another will follow.
	Brief bool

	frames   []atspi.Frame
	framed   sync.Once
	ocrFault error
}

// An Item is a control in a window. Its Box is in layout units.
type Item struct {
	atspi.Control
	In  *Window
	Via Source
	// Free is the largest part of Box that nothing covers. It is empty too where the place is unknown.
	Free image.Rectangle
	// Unplaced is set when its place on the screen cannot be known. Box then only says how it lies among its neighbours.
	Unplaced bool
}

// Look lists the monitors and the windows.
func (e *Eyes) Look(ctx context.Context) (*Scene, error) {
	layout, err := e.Display.Monitors(ctx)
	if err != nil {
		return nil, err
	}
	s := &Scene{Eyes: e, Layout: layout}
	windows, err := e.Display.Windows(ctx)
	if s.Blind = errors.Is(err, errors.ErrUnsupported); err != nil && !s.Blind {
		return nil, err
	}
	for _, w := range windows {
		s.Windows = append(s.Windows, &Window{Window: w})
		s.Blind = s.Blind || w.Frame.Empty() && !w.Hidden
	}
	if s.Blind {
		s.addBlindWindows(ctx)
	}
	s.identify()
	return s, nil
}

// Focused returns the window that keys go to, or nil.
func (s *Scene) Focused() *Window {
	return s.first(func(w *Window) bool { return w.Focused && !w.Hidden })
}

// Window returns the one with that ID, or nil.
func (s *Scene) Window(id string) *Window {
	return s.first(func(w *Window) bool { return w.ID == id })
}

// At returns the window that a click at p would reach, or nil.
func (s *Scene) At(p screen.Point) *Window {
	return s.first(func(w *Window) bool { return w.Showing() && p.In(w.Frame) })
}

// Background stands for what lies behind all windows.
func (s *Scene) Background() *Window {
	return &Window{Window: screen.Window{Frame: s.Layout.Bounds()}, Program: tool.UnknownProgram, Monitor: true}
}

// Menu returns the topmost open menu or list, or nil.
func (s *Scene) Menu() *Window {
	return s.first(func(w *Window) bool { return w.Popup && w.Showing() })
}

func (s *Scene) first(fits func(*Window) bool) *Window {
	if i := slices.IndexFunc(s.Windows, fits); i >= 0 {
		return s.Windows[i]
	}
	return nil
}

// Open returns the windows that are showing and may be looked into.
func (s *Scene) Open() []*Window {
	return slices.DeleteFunc(slices.Clone(s.Windows), func(w *Window) bool { return !w.Showing() || w.Private })
}

// Items returns what is known so far of some windows.
func Items(windows ...*Window) (items []*Item) {
	for _, w := range windows {
		items = append(items, w.items...)
	}
	return items
}

// Elements returns the items as the matcher takes them.
func Elements(items []*Item) []aim.Element {
	elements := make([]aim.Element, len(items))
	for i, item := range items {
		elements[i] = item.Element
	}
	return elements
}

// Phrase returns the words that name an item among those of its window and the open menus.
func (s *Scene) Phrase(item *Item) string {
	items := Items(s.Family(item.In)...)
	return aim.Describe(Elements(items), slices.Index(items, item))
}

// Family returns a window with the open menus of its program.
func (s *Scene) Family(w *Window) []*Window {
	return slices.DeleteFunc(s.Open(), func(other *Window) bool { return other != w && (!other.Popup || other.Program != w.Program) })
}

// Label is an item's role and name, as in: button "Save".
func (i *Item) Label() string {
	switch {
	case i.Name != "":
		return fmt.Sprintf("%s %s", i.Role, Quote(i.Name))
	case i.Hint != "":
		return fmt.Sprintf("%s %s", i.Role, Quote(i.Hint))
	case i.Multiline && i.Role == aim.Field:
		return "text area"
	}
	return string(i.Role)
}

// Editable reports whether text can be typed into it.
func (i *Item) Editable() bool {
	return i.Role == aim.Field || i.Role == aim.Password || i.Role == aim.Spinner
}

// Same reports whether two looks show the same control.
func (i *Item) Same(other *Item) bool {
	switch {
	case i.Via != other.Via || i.In.ID != other.In.ID:
		return false
	case i.Via == Accessibility:
		return i.Ref == other.Ref && (i.Role == other.Role || i.Editable() && other.Editable())
	}
	return screen.Centre(i.Box.Sub(i.In.Frame.Min)).In(other.Box.Sub(other.In.Frame.Min)) && (i.Name == other.Name || i.Editable() && other.Editable() || i.Role == aim.DropDown && other.Role == i.Role)
}

// Quote shortens what is too long to show.
func Quote(text string) string {
	const most = 80
	if runes := []rune(text); len(runes) > most {
		text = string(runes[:most]) + "…"
	}
	return fmt.Sprintf("%q", text)
}
