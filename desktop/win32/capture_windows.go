package win32

import (
	"context"
	"errors"
	"fmt"
	"image"
	"runtime"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/oa/oa/desktop/screen"
)

var (
	enumDisplayMonitors = user32.NewProc("EnumDisplayMonitors")
	getMonitorInfo      = user32.NewProc("GetMonitorInfoW")
	getDC               = user32.NewProc("GetDC")
	releaseDC           = user32.NewProc("ReleaseDC")
	createCompatibleDC  = gdi32.NewProc("CreateCompatibleDC")
	deleteDC            = gdi32.NewProc("DeleteDC")
	createDIBSection    = gdi32.NewProc("CreateDIBSection")
	selectObject        = gdi32.NewProc("SelectObject")
	deleteObject        = gdi32.NewProc("DeleteObject")
	bitBlt              = gdi32.NewProc("BitBlt")
	gdiFlush            = gdi32.NewProc("GdiFlush")
)

// monitorInfo is MONITORINFOEXW.
type monitorInfo struct {
	size      uint32
	bounds, _ windows.Rect
	flags     uint32
	device    [32]uint16
}

// bitmapInfo is BITMAPINFO.
type bitmapInfo struct {
	size          uint32
	width, height int32
	planes, depth uint16
	_             [6]uint32
	colours       [1]uint32
}

func (*display) Monitors(ctx context.Context) (layout screen.Layout, _ error) {
	const primary = 0x1
	for _, handle := range enumerate(func() { _, _, _ = enumDisplayMonitors.Call(0, 0, collectMonitor(), 0) }) {
		info := monitorInfo{size: uint32(unsafe.Sizeof(monitorInfo{}))}
		if !truth(getMonitorInfo.Call(handle, uintptr(unsafe.Pointer(&info)))) {
			continue
		}
		place := len(layout)
		if info.flags&primary != 0 {
			place = 0
		}
		name := strings.TrimPrefix(windows.UTF16ToString(info.device[:]), `\\.\`)
		layout = slices.Insert(layout, place, screen.Monitor{Name: name, Bounds: rectangle(info.bounds), Scale: 1})
	}
	if layout == nil {
		return nil, errors.New("no monitor is connected; connect one or open the lid")
	}
	return layout, ctx.Err()
}

func (d *display) Capture(ctx context.Context, m screen.Monitor, area image.Rectangle) (*image.RGBA, error) {
	if err := reachable(ctx); err != nil {
		return nil, err
	}
	layout, err := d.Monitors(ctx)
	if err != nil {
		return nil, err
	}
	// What no monitor shows would come back black.
	if area.Empty() || !slices.ContainsFunc(layout, func(now screen.Monitor) bool { return now.Bounds == m.Bounds && area.In(now.Bounds) }) {
		return nil, fmt.Errorf("the area %v is not on the monitor %s as it is now; look at the screen again", area, m.Name)
	}
	img, lit, err := blit(area)
	switch {
	case err != nil:
		return nil, fmt.Errorf("the screen cannot be read (%w); if this is Remote Desktop, keep its window open and not minimised", err)
	case !lit && area == m.Bounds:
		return nil, fmt.Errorf("the monitor %s gives only black; switch it on, and leave any full-screen game or protected video", m.Name)
	}
	return img, nil
}

func blit(area image.Rectangle) (img *image.RGBA, lit bool, err error) {
	const sourceCopy, withLayered = 0x00cc0020, 0x40000000
	// A device context belongs to the thread that got it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	from, _, err := getDC.Call(0)
	if from == 0 {
		return nil, false, err
	}
	defer func() { _, _, _ = releaseDC.Call(0, from) }()
	to, _, err := createCompatibleDC.Call(from)
	if to == 0 {
		return nil, false, err
	}
	defer func() { _, _, _ = deleteDC.Call(to) }()

	// A negative height puts the top row first.
	info := bitmapInfo{size: uint32(unsafe.Offsetof(bitmapInfo{}.colours)), width: int32(area.Dx()), height: -int32(area.Dy()), planes: 1, depth: 32}
	var bits *byte
	bitmap, _, err := createDIBSection.Call(from, uintptr(unsafe.Pointer(&info)), 0, uintptr(unsafe.Pointer(&bits)), 0, 0)
	if bitmap == 0 {
		return nil, false, err
	}
	before := result(selectObject.Call(to, bitmap))
	defer func() {
		_, _, _ = selectObject.Call(to, before)
		_, _, _ = deleteObject.Call(bitmap)
	}()
	err = failure(bitBlt.Call(to, 0, 0, uintptr(area.Dx()), uintptr(area.Dy()), from, uintptr(area.Min.X), uintptr(area.Min.Y), sourceCopy|withLayered))
	if err != nil {
		return nil, false, err
	}
	_, _, _ = gdiFlush.Call()
	img, lit = fromBGRX(unsafe.Slice(bits, 4*area.Dx()*area.Dy()), area.Size())
	return img, lit, nil
}
