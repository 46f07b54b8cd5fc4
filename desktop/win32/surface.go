package win32

import (
	"image"
	"slices"
	"strconv"
	"strings"

	"github.com/oa/oa/desktop/screen"
)

const (
	stylePopup     = 0x80000000
	styleMinimised = 0x20000000
	styleCaption   = 0x00c00000

	extraClickThrough = 0x00000020
	extraTool         = 0x00000080
	extraLayered      = 0x00080000
	extraNoActivate   = 0x08000000

	// A store app draws in a core window, inside a frame that belongs to another process.
	storeFrame, storeCore = "ApplicationFrameWindow", "Windows.UI.Core.CoreWindow"
)

// A surface is what the system says of a top-level window that is marked visible.
type surface struct {
	handle, owner      uintptr
	title, class, path string
	pid                int
	style, extra       uint32
	frame              image.Rectangle
	// cloaked is set on another virtual desktop, and for a store app that is suspended.
	cloaked, invisible, focused, ownerDisabled bool
}

// window returns false for the many surfaces that nobody sees.
func (s surface) window() (screen.Window, bool) {
	const overlay = extraLayered | extraClickThrough
	w := screen.Window{
		ID: windowID(s.handle), Title: s.title, App: appName(s.path), PID: s.pid, Focused: s.focused,
		Hidden:  s.cloaked || s.style&styleMinimised != 0,
		Panel:   slices.Contains([]string{"Shell_TrayWnd", "Shell_SecondaryTrayWnd", "Progman", "WorkerW"}, s.class),
		Tooltip: s.class == "tooltips_class32",
	}
	bare := s.style&stylePopup != 0 && s.style&styleCaption != styleCaption && s.extra&(extraTool|extraNoActivate) != 0
	w.Popup = !w.Panel && (w.Tooltip || s.class == "#32768" || s.class == "ComboLBox" || bare && s.title == "")
	switch {
	case s.invisible, s.class == "SysShadow", s.extra&overlay == overlay && !w.Tooltip:
		return w, false
	case w.Hidden && (s.title == "" || w.Panel), s.cloaked && s.class == storeCore:
		return w, false
	case s.style&styleMinimised != 0:
		// It is parked at (-32000, -32000), which says nothing.
	case s.frame.Dx() < 2 || s.frame.Dy() < 2:
		return w, false
	default:
		// A menu bar lies outside the client area, and many programs draw in their title bar, so all of the frame counts.
		w.Bounds, w.Frame = s.frame, s.frame
	}
	if s.owner != 0 && !w.Popup {
		w.Parent, w.Modal = windowID(s.owner), s.ownerDisabled
	}
	return w, true
}

func windowID(handle uintptr) string { return "0x" + strconv.FormatUint(uint64(handle), 16) }

func appName(path string) string {
	return strings.TrimSuffix(strings.ToLower(path[strings.LastIndexByte(path, '\\')+1:]), ".exe")
}

// withBorders adds to want the unseen borders by which a window's outer rectangle exceeds its frame.
func withBorders(want, outer, frame image.Rectangle) image.Rectangle {
	return image.Rectangle{Min: want.Min.Add(outer.Min.Sub(frame.Min)), Max: want.Max.Add(outer.Max.Sub(frame.Max))}
}
