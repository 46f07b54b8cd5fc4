package win32

import (
	"context"
	"image"
	"slices"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/oa/oa/desktop/screen"
)

var (
	getWindowLong         = user32.NewProc("GetWindowLongW")
	getWindow             = user32.NewProc("GetWindow")
	getAncestor           = user32.NewProc("GetAncestor")
	getWindowRect         = user32.NewProc("GetWindowRect")
	getLayeredAttributes  = user32.NewProc("GetLayeredWindowAttributes")
	internalGetWindowText = user32.NewProc("InternalGetWindowText")
	isWindowEnabled       = user32.NewProc("IsWindowEnabled")
	findWindowEx          = user32.NewProc("FindWindowExW")
)

const ancestorRoot, ancestorOwner = 2, 3

// Windows asks only the system, never a window, so a hung program cannot block it.
func (*display) Windows(ctx context.Context) (list []screen.Window, _ error) {
	if err := reachable(ctx); err != nil {
		return nil, err
	}
	handles := enumerate(func() { _ = windows.EnumWindows(collectWindow(), nil) })
	front := windows.GetForegroundWindow()
	// The Start menu and its like lie above all that is enumerated.
	if front != 0 && !slices.Contains(handles, uintptr(front)) && ancestor(front, ancestorRoot) == front && front != windows.GetDesktopWindow() {
		handles = slices.Insert(handles, 0, uintptr(front))
	}
	for _, handle := range handles {
		if !windows.IsWindowVisible(windows.HWND(handle)) {
			continue
		}
		s := inspect(windows.HWND(handle))
		s.focused = handle == uintptr(ancestor(front, ancestorRoot))
		if w, seen := s.window(); seen {
			list = append(list, w)
		}
	}
	return list, nil
}

func inspect(w windows.HWND) surface {
	const style, extraStyle, owner, byAlpha = ^uintptr(15), ^uintptr(19), 4, 0x2
	s := surface{
		handle: uintptr(w), title: title(w), frame: frameOf(w),
		style: uint32(result(getWindowLong.Call(uintptr(w), style))),
		extra: uint32(result(getWindowLong.Call(uintptr(w), extraStyle))),
	}
	var class [256]uint16
	_, _ = windows.GetClassName(w, &class[0], int32(len(class)))
	s.class = windows.UTF16ToString(class[:])
	if by := result(getWindow.Call(uintptr(w), owner)); windows.IsWindowVisible(windows.HWND(by)) {
		s.owner, s.ownerDisabled = by, !truth(isWindowEnabled.Call(by))
	}
	var cloaked, layering uint32
	s.cloaked = windows.DwmGetWindowAttribute(w, windows.DWMWA_CLOAKED, unsafe.Pointer(&cloaked), 4) == nil && cloaked != 0
	var alpha uint8
	s.invisible = truth(getLayeredAttributes.Call(uintptr(w), 0, uintptr(unsafe.Pointer(&alpha)), uintptr(unsafe.Pointer(&layering)))) &&
		layering&byAlpha != 0 && alpha == 0
	if s.class == storeFrame {
		if core := result(findWindowEx.Call(uintptr(w), 0, uintptr(unsafe.Pointer(wide(storeCore))), 0)); core != 0 {
			w = windows.HWND(core)
		} else if s.cloaked {
			s.invisible = true
		}
	}
	var pid uint32
	_, _ = windows.GetWindowThreadProcessId(w, &pid)
	s.pid, s.path = int(pid), executable(pid)
	return s
}

func ancestor(w windows.HWND, kind uintptr) windows.HWND {
	return windows.HWND(result(getAncestor.Call(uintptr(w), kind)))
}

func title(w windows.HWND) string {
	var text [512]uint16
	_, _, _ = internalGetWindowText.Call(uintptr(w), uintptr(unsafe.Pointer(&text)), uintptr(len(text)))
	return windows.UTF16ToString(text[:])
}

// outerOf includes the unseen borders for resizing.
func outerOf(w windows.HWND) image.Rectangle {
	var r windows.Rect
	_, _, _ = getWindowRect.Call(uintptr(w), uintptr(unsafe.Pointer(&r)))
	return rectangle(r)
}

func frameOf(w windows.HWND) image.Rectangle {
	var r windows.Rect
	if windows.DwmGetWindowAttribute(w, windows.DWMWA_EXTENDED_FRAME_BOUNDS, unsafe.Pointer(&r), uint32(unsafe.Sizeof(r))) != nil || rectangle(r).Empty() {
		return outerOf(w)
	}
	return rectangle(r)
}

func executable(pid uint32) string {
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, pid)
	if err != nil {
		return ""
	}
	defer func() { _ = windows.CloseHandle(process) }()
	var path [1024]uint16
	size := uint32(len(path))
	if windows.QueryFullProcessImageName(process, 0, &path[0], &size) != nil {
		return ""
	}
	return windows.UTF16ToString(path[:size])
}
