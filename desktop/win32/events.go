package win32

import (
	"fmt"
	"image"
	"math"
	"unicode/utf16"
	"unsafe"

	"github.com/oa/oa/desktop/screen"
)

// input is INPUT. Its union is declared as the largest member.
type input struct {
	kind  uint32
	mouse mouseInput
}

// mouseInput is MOUSEINPUT.
type mouseInput struct {
	x, y, wheel int32
	flags, _    uint32
	mark        uintptr
}

// keyInput is KEYBDINPUT.
type keyInput struct {
	code     virtualKey
	scan     uint16
	flags, _ uint32
	mark     uintptr
}

func (in *input) key() *keyInput { return (*keyInput)(unsafe.Pointer(&in.mouse)) }

const (
	inputKeyboard = 1

	mouseMove        = 0x0001
	mouseLeftDown    = 0x0002
	mouseRightDown   = 0x0008
	mouseMiddleDown  = 0x0020
	mouseWheel       = 0x0800
	mouseSideWheel   = 0x1000
	mouseVirtualDesk = 0x4000
	mouseAbsolute    = 0x8000
	wheelNotch       = 120

	keyExtended = 0x1
	keyUp       = 0x2
	keyUnicode  = 0x4

	// ownMark tells oa's events from all others. The system's "injected" flag would not: remote-control programs inject the owner's.
	ownMark = 0x6f61
)

func mouseEvent(flags uint32) input { return input{mouse: mouseInput{flags: flags, mark: ownMark}} }

func keyEvent(code virtualKey, scan uint16, flags uint32) input {
	in := input{kind: inputKeyboard}
	*in.key() = keyInput{code: code, scan: scan, flags: flags, mark: ownMark}
	return in
}

// moveEvent goes to a pixel of desk, the rectangle around all monitors.
func moveEvent(to image.Point, desk image.Rectangle) input {
	in := mouseEvent(mouseMove | mouseAbsolute | mouseVirtualDesk)
	in.mouse.x, in.mouse.y = normalise(to.X-desk.Min.X, desk.Dx()), normalise(to.Y-desk.Min.Y, desk.Dy())
	return in
}

// normalise maps a pixel onto 0 to 65535. It aims a quarter into the pixel, which is right whether the way back rounds or truncates.
func normalise(offset, size int) int32 {
	return int32(min(max(math.Round((float64(offset)+0.25)*65536/float64(size)), 0), 65535))
}

// A button is a physical one, named by the flag that presses it.
type button uint32

// physical allows for a left-handed mouse, whose swap the system applies to oa's events too.
func physical(b screen.Button, swapped bool) (button, error) {
	switch b {
	case screen.Middle:
		return mouseMiddleDown, nil
	case screen.Left, screen.Right:
		if (b == screen.Left) == swapped {
			return mouseRightDown, nil
		}
		return mouseLeftDown, nil
	}
	return 0, fmt.Errorf("there is no button %q; use left, right or middle", b)
}

func (b button) down() input { return mouseEvent(uint32(b)) }
func (b button) up() input   { return mouseEvent(uint32(b) << 1) }

func clickEvents(b button, count int) (batch []input) {
	for range max(count, 1) {
		batch = append(batch, b.down(), b.up())
	}
	return batch
}

// scrollEvents has one event for each notch, since some programs take any event as one.
func scrollEvents(dx, dy int) (batch []input) {
	turn := func(wheel uint32, notches int) {
		in := mouseEvent(wheel)
		in.mouse.wheel = wheelNotch
		if notches < 0 {
			in.mouse.wheel, notches = -wheelNotch, -notches
		}
		for range notches {
			batch = append(batch, in)
		}
	}
	turn(mouseWheel, -dy)
	turn(mouseSideWheel, dx)
	return batch
}

// unicodeEvents writes r without a key. The halves of a surrogate pair stay together.
func unicodeEvents(r rune) (batch []input) {
	for _, unit := range utf16.AppendRune(nil, r) {
		batch = append(batch, keyEvent(0, unit, keyUnicode), keyEvent(0, unit, keyUnicode|keyUp))
	}
	return batch
}

// glide returns the stops after the first point of a path. Programs start a drag only once they have seen several moves.
func glide(path []screen.Point) (stops []image.Point) {
	const stride, fewest, most = 16, 4, 40
	for i := 1; i < len(path); i++ {
		from, dx, dy := path[i-1], path[i].X-path[i-1].X, path[i].Y-path[i-1].Y
		steps := min(max(int(math.Hypot(dx, dy)/stride), fewest), most)
		for step := 1; step < steps; step++ {
			part := float64(step) / float64(steps)
			stops = append(stops, screen.Point{X: from.X + dx*part, Y: from.Y + dy*part}.Floor())
		}
		stops = append(stops, path[i].Floor())
	}
	return stops
}
