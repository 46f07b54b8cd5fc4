package macos

import "github.com/oa/oa/desktop/screen"

// cg is Core Graphics. All that it creates is released by CFRelease.
var cg struct {
	session                                          func() ref
	mayCapture, askToCapture, mayListen, askToListen func() bool

	mainDisplay               func() uint32
	onlineDisplays            func(most uint32, ids, count *uint32) int32
	mirrors, asleep           func(display uint32) uint32
	displayBounds             func(display uint32) rect
	displayMode               func(display uint32) ref
	modeWidth, modePixelWidth func(mode ref) uint

	windowList func(options, relativeTo uint32) ref
	// windowsImage is nil once the system has dropped it.
	windowsImage func(area rect, options, relativeTo, imageOptions uint32) ref
	colourSpace  func(name ref) ref
	sRGB         ref
	bitmap       func(pixels *byte, width, height, bitsPerPart, stride uint, space ref, info uint32) ref
	draw         func(context ref, area rect, image ref)

	source         func(state int32) ref
	setSuppression func(source ref, seconds float64)
	buttonDown     func(state int32, b button) bool
	keyDown        func(state int32, key keyCode) bool

	blankEvent  func(source ref) ref
	mouseEvent  func(source ref, kind eventType, at screen.Point, b button) ref
	keyEvent    func(source ref, key keyCode, down bool) ref
	wheelEvent  func(source ref, unit, wheels uint32, first, second, third int32) ref
	setType     func(event ref, kind eventType)
	setFlags    func(event ref, f flags)
	setField    func(event ref, field uint32, value int64)
	setLocation func(event ref, at screen.Point)
	setText     func(event ref, length uint, units *uint16)
	flags       func(event ref) flags
	field       func(event ref, field uint32) int64
	location    func(event ref) screen.Point
	post        func(tap uint32, event ref)

	tap       func(where, place, options uint32, mask uint64, callback, info uintptr) ref
	enableTap func(tap ref, on bool)
}

func loadGraphics() error {
	l := openFramework("CoreGraphics")
	bind(l, &cg.session, "CGSessionCopyCurrentDictionary")
	bind(l, &cg.mayCapture, "CGPreflightScreenCaptureAccess")
	bind(l, &cg.askToCapture, "CGRequestScreenCaptureAccess")
	bind(l, &cg.mayListen, "CGPreflightListenEventAccess")
	bind(l, &cg.askToListen, "CGRequestListenEventAccess")
	bind(l, &cg.mainDisplay, "CGMainDisplayID")
	bind(l, &cg.onlineDisplays, "CGGetOnlineDisplayList")
	bind(l, &cg.mirrors, "CGDisplayMirrorsDisplay")
	bind(l, &cg.asleep, "CGDisplayIsAsleep")
	bind(l, &cg.displayBounds, "CGDisplayBounds")
	bind(l, &cg.displayMode, "CGDisplayCopyDisplayMode")
	bind(l, &cg.modeWidth, "CGDisplayModeGetWidth")
	bind(l, &cg.modePixelWidth, "CGDisplayModeGetPixelWidth")
	bind(l, &cg.windowList, "CGWindowListCopyWindowInfo")
	if l.find("CGWindowListCreateImage") != 0 {
		bind(l, &cg.windowsImage, "CGWindowListCreateImage")
	}
	bind(l, &cg.colourSpace, "CGColorSpaceCreateWithName")
	cg.sRGB = l.constant("kCGColorSpaceSRGB")
	bind(l, &cg.bitmap, "CGBitmapContextCreate")
	bind(l, &cg.draw, "CGContextDrawImage")
	bind(l, &cg.source, "CGEventSourceCreate")
	bind(l, &cg.setSuppression, "CGEventSourceSetLocalEventsSuppressionInterval")
	bind(l, &cg.buttonDown, "CGEventSourceButtonState")
	bind(l, &cg.keyDown, "CGEventSourceKeyState")
	bind(l, &cg.blankEvent, "CGEventCreate")
	bind(l, &cg.mouseEvent, "CGEventCreateMouseEvent")
	bind(l, &cg.keyEvent, "CGEventCreateKeyboardEvent")
	bind(l, &cg.wheelEvent, "CGEventCreateScrollWheelEvent2")
	bind(l, &cg.setType, "CGEventSetType")
	bind(l, &cg.setFlags, "CGEventSetFlags")
	bind(l, &cg.setField, "CGEventSetIntegerValueField")
	bind(l, &cg.setLocation, "CGEventSetLocation")
	bind(l, &cg.setText, "CGEventKeyboardSetUnicodeString")
	bind(l, &cg.flags, "CGEventGetFlags")
	bind(l, &cg.field, "CGEventGetIntegerValueField")
	bind(l, &cg.location, "CGEventGetLocation")
	bind(l, &cg.post, "CGEventPost")
	bind(l, &cg.tap, "CGEventTapCreate")
	bind(l, &cg.enableTap, "CGEventTapEnable")
	return l.err
}
