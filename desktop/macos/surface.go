package macos

import (
	"image"
	"slices"
	"strconv"
	"strings"

	"github.com/oa/oa/desktop/screen"
)

// The window server's levels.
const (
	layerNormal  = 0
	layerModal   = 8
	layerDock    = 20
	layerStatus  = 25
	layerMenu    = 101
	layerTooltip = 103
	layerHelp    = 200
	layerDragged = 500
	layerCursor  = 1<<31 - 18
)

// A surface is an entry in the window server's list.
type surface struct {
	number       uint32
	pid, layer   int
	owner, title string
	bounds       image.Rectangle
	alpha        float64
	onScreen     bool
}

// focus is the program in front and its key window. Either is 0 if unknown.
type focus struct {
	pid    int
	window uint32
}

// windowsOf keeps the surfaces that a person would call windows, in their order.
func windowsOf(surfaces []surface, layout screen.Layout, front focus) (list []screen.Window) {
	if front.pid == 0 {
		if i := slices.IndexFunc(surfaces, func(s surface) bool { return s.onScreen && s.ordinary() && s.seen(layout, 0) }); i >= 0 {
			front.pid = surfaces[i].pid
		}
	}
	surfaces = slices.DeleteFunc(slices.Clone(surfaces), func(s surface) bool { return !s.seen(layout, front.pid) })
	focused := slices.IndexFunc(surfaces, func(s surface) bool { return s.onScreen && s.number == front.window })
	if focused < 0 {
		focused = slices.IndexFunc(surfaces, func(s surface) bool { return s.onScreen && s.pid == front.pid && s.ordinary() })
	}
	for i, s := range surfaces {
		w := screen.Window{
			ID: windowID(s.number), Title: s.title, App: strings.ToLower(s.owner), PID: s.pid, Focused: i == focused, Hidden: !s.onScreen,
			// A program draws its own title bar.
			Bounds: s.bounds, Frame: s.bounds,
			Panel:   s.layer < layerNormal || s.layer >= layerDock && s.layer <= layerStatus,
			Popup:   s.layer >= layerMenu && s.layer <= layerHelp,
			Tooltip: s.layer == layerTooltip || s.layer == layerHelp,
		}
		if s.layer == layerModal {
			if under := slices.IndexFunc(surfaces, func(u surface) bool { return u.pid == s.pid && u.layer == layerNormal }); under >= 0 {
				w.Parent, w.Modal = windowID(surfaces[under].number), true
			}
		}
		list = append(list, w)
	}
	return list
}

func (s surface) ordinary() bool { return s.layer == layerNormal || s.layer == layerModal }

func (s surface) seen(layout screen.Layout, frontPID int) bool {
	switch {
	case s.bounds.Dx() < 2 || s.bounds.Dy() < 2, s.layer == layerDragged, s.layer >= layerCursor:
		return false
	case !s.onScreen:
		// Programs keep many unnamed ones in reserve.
		return s.layer == layerNormal && s.title != ""
	case s.alpha == 0:
		return false
	}
	// The Dock and the notifications are transparent sheets the size of a monitor, which would seem to cover everything.
	sheet := s.layer >= layerDock && slices.ContainsFunc(layout, func(m screen.Monitor) bool { return m.Bounds.In(s.bounds) })
	return !sheet || s.pid == frontPID
}

func windowID(number uint32) string { return strconv.FormatUint(uint64(number), 10) }
