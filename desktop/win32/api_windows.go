package win32

import (
	"image"
	"math/bits"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Nothing is loaded until it is first called.
var (
	user32   = windows.NewLazySystemDLL("user32.dll")
	gdi32    = windows.NewLazySystemDLL("gdi32.dll")
	kernel32 = windows.NewLazySystemDLL("kernel32.dll")
	wtsapi32 = windows.NewLazySystemDLL("wtsapi32.dll")

	getSystemMetrics      = user32.NewProc("GetSystemMetrics")
	postMessage           = user32.NewProc("PostMessageW")
	registerWindowMessage = user32.NewProc("RegisterWindowMessageW")
	windowFromPoint       = user32.NewProc("WindowFromPoint")
)

// point is POINT.
type point struct{ x, y int32 }

func (p point) image() image.Point { return image.Pt(int(p.x), int(p.y)) }

func rectangle(r windows.Rect) image.Rectangle {
	return image.Rect(int(r.Left), int(r.Top), int(r.Right), int(r.Bottom))
}

// result keeps what a call returned, where its error says nothing.
func result(r, _ uintptr, _ error) uintptr { return r }

// truth reads a BOOL or an int, of whose register only the low half is defined.
func truth(r, _ uintptr, _ error) bool { return int32(r) != 0 }

// failure returns the error of a call that returns a BOOL.
func failure(r, _ uintptr, err error) error {
	if int32(r) != 0 {
		return nil
	}
	return err
}

// wide converts one of this package's constants.
func wide(name string) *uint16 {
	text, _ := windows.UTF16PtrFromString(name)
	return text
}

// foreign returns the address of memory that the system owns.
func foreign(address uintptr) unsafe.Pointer { return *(*unsafe.Pointer)(unsafe.Pointer(&address)) }

func metric(index uintptr) int { return int(int32(result(getSystemMetrics.Call(index)))) }

func windowAt(p image.Point) windows.HWND {
	// The POINT is passed by value.
	if bits.UintSize == 32 {
		return windows.HWND(result(windowFromPoint.Call(uintptr(p.X), uintptr(p.Y))))
	}
	return windows.HWND(result(windowFromPoint.Call(uintptr(uint64(uint32(p.X)) | uint64(uint32(p.Y))<<32))))
}
