package win32

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/oa/oa/desktop/screen"
)

var (
	sendInput       = user32.NewProc("SendInput")
	getCursorPos    = user32.NewProc("GetCursorPos")
	setCursorPos    = user32.NewProc("SetCursorPos")
	vkKeyScanEx     = user32.NewProc("VkKeyScanExW")
	mapVirtualKeyEx = user32.NewProc("MapVirtualKeyExW")
)

const (
	// Programs read the pointer's place when they get to an event, and a character without a key is kept in one slot for each thread.
	// Both go wrong when events come faster than they are handled.
	hoverTime = 15 * time.Millisecond
	keyTime   = 5 * time.Millisecond
	stepTime  = 10 * time.Millisecond
	gripTime  = 80 * time.Millisecond
)

// send inserts a batch with no other input in between.
func send(batch ...input) error {
	taken, err := insert(batch)
	if taken == len(batch) {
		return nil
	}
	_, _ = insert(released(batch[:taken]))
	return cmp.Or(reachable(context.Background()), fmt.Errorf("input was refused (%w); close the program that blocks it and try again", err))
}

func insert(batch []input) (taken int, err error) {
	if len(batch) == 0 {
		return 0, nil
	}
	n, _, err := sendInput.Call(uintptr(len(batch)), uintptr(unsafe.Pointer(&batch[0])), unsafe.Sizeof(batch[0]))
	return int(uint32(n)), err
}

// desk is the rectangle around all monitors.
func desk() image.Rectangle {
	const left, top, width, height = 76, 77, 78, 79
	return image.Rect(0, 0, metric(width), metric(height)).Add(image.Pt(metric(left), metric(top)))
}

func pointer() image.Point {
	var at point
	_, _, _ = getCursorPos.Call(uintptr(unsafe.Pointer(&at)))
	return at.image()
}

func buttonFor(b screen.Button) (button, error) {
	const swapped = 23
	return physical(b, metric(swapped) != 0)
}

// open fails unless a monitor shows p, and the windows there and in front take oa's input.
func (d *display) open(ctx context.Context, p screen.Point) error {
	layout, err := d.Monitors(ctx)
	if err != nil {
		return err
	}
	if _, shown := layout.At(p); !shown {
		return fmt.Errorf("no monitor shows %v; look at the screen again", p.Floor())
	}
	return cmp.Or(obeys(windows.GetForegroundWindow()), obeys(windowAt(p.Floor())))
}

// reach brings the pointer to p and makes sure of it, so that no button goes down anywhere else.
func (d *display) reach(ctx context.Context, p screen.Point) error {
	if err := d.open(ctx, p); err != nil {
		return err
	}
	to := p.Floor()
	if err := send(moveEvent(to, desk())); err != nil {
		return err
	}
	if err := pause(ctx, hoverTime); err != nil || pointer() == to {
		return err
	}
	// Absolute moves can miss where monitors differ in scale. This does not, but not every program notices it.
	d.placing.Store(true)
	defer d.placing.Store(false)
	_, _, _ = setCursorPos.Call(uintptr(to.X), uintptr(to.Y))
	if err := pause(ctx, hoverTime); err != nil || pointer() == to {
		return err
	}
	return fmt.Errorf("the pointer is at %v and does not go to %v; let go of the mouse, or leave the game or virtual machine that holds it", pointer(), to)
}

func (d *display) Move(ctx context.Context, to screen.Point) error {
	return d.act(ctx, func(ctx context.Context) error { return d.reach(ctx, to) })
}

func (d *display) Click(ctx context.Context, at screen.Point, b screen.Button, count int) error {
	pressed, err := buttonFor(b)
	if err != nil {
		return err
	}
	return d.sendAt(ctx, at, clickEvents(pressed, count))
}

func (d *display) Scroll(ctx context.Context, at screen.Point, dx, dy int) error {
	return d.sendAt(ctx, at, scrollEvents(dx, dy))
}

func (d *display) sendAt(ctx context.Context, at screen.Point, batch []input) error {
	return d.act(ctx, func(ctx context.Context) error {
		if err := d.reach(ctx, at); err != nil {
			return err
		}
		return send(batch...)
	})
}

func (d *display) Drag(ctx context.Context, path []screen.Point, b screen.Button) error {
	pressed, err := buttonFor(b)
	if err != nil {
		return err
	}
	if len(path) < 2 {
		return errors.New("a drag needs a start and an end")
	}
	return d.act(ctx, func(ctx context.Context) error {
		if err := d.open(ctx, path[len(path)-1]); err != nil {
			return err
		}
		if err := d.reach(ctx, path[0]); err != nil {
			return err
		}
		return holding(pressed, func() error {
			err := d.carry(ctx, path)
			if err != nil {
				// What is dropped half-way may land in any folder. Where it came from, nothing happens.
				_ = d.reach(context.WithoutCancel(ctx), path[0])
				time.Sleep(gripTime)
			}
			return err
		})
	})
}

func (d *display) carry(ctx context.Context, path []screen.Point) error {
	wait := gripTime
	for _, stop := range glide(path) {
		if err := pause(ctx, wait); err != nil {
			return err
		}
		if err := send(moveEvent(stop, desk())); err != nil {
			return err
		}
		wait = stepTime
	}
	if err := d.reach(ctx, path[len(path)-1]); err != nil {
		return err
	}
	return pause(ctx, gripTime)
}

// focusedKeyboard is the layout of the window in front: each thread has its own.
func focusedKeyboard() keyboard {
	thread, _ := windows.GetWindowThreadProcessId(windows.GetForegroundWindow(), nil)
	layout := uintptr(cmp.Or(windows.GetKeyboardLayout(thread), windows.GetKeyboardLayout(0)))
	return keyboard{
		find: func(r uint16) int16 { return int16(result(vkKeyScanEx.Call(uintptr(r), layout))) },
		scan: func(key virtualKey) uint16 { return uint16(result(mapVirtualKeyEx.Call(uintptr(key), 0, layout))) },
	}
}

func (d *display) Press(ctx context.Context, chord screen.Chord) error {
	return d.act(ctx, func(context.Context) error {
		batch, err := focusedKeyboard().chordEvents(chord)
		if err = cmp.Or(err, obeys(windows.GetForegroundWindow())); err != nil {
			return err
		}
		return send(batch...)
	})
}

func (d *display) Type(ctx context.Context, text string) error {
	return d.act(ctx, func(ctx context.Context) error {
		var checked windows.HWND
		for batch := range focusedKeyboard().textEvents(text) {
			// Enter may bring up another window, and the owner may lock the screen.
			if front := windows.GetForegroundWindow(); front != checked {
				if err := cmp.Or(reachable(ctx), obeys(front)); err != nil {
					return err
				}
				checked = front
			}
			if err := send(batch...); err != nil {
				return err
			}
			if err := pause(ctx, keyTime); err != nil {
				return err
			}
		}
		return nil
	})
}
