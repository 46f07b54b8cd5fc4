package win32

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"strconv"
	"time"

	"golang.org/x/sys/windows"
)

var (
	showWindowAsync     = user32.NewProc("ShowWindowAsync")
	setForegroundWindow = user32.NewProc("SetForegroundWindow")
	getLastActivePopup  = user32.NewProc("GetLastActivePopup")
	setWindowPos        = user32.NewProc("SetWindowPos")
	isIconic            = user32.NewProc("IsIconic")
	isZoomed            = user32.NewProc("IsZoomed")
)

// Requests are posted, so that a hung program cannot block oa, and this is how long each may take.
const answerTime = time.Second

// arrange runs a change to a window that takes oa's requests.
func (d *display) arrange(ctx context.Context, id string, change func(context.Context, windows.HWND) error) error {
	return d.act(ctx, func(ctx context.Context) error {
		handle, err := strconv.ParseUint(id, 0, strconv.IntSize)
		w := windows.HWND(handle)
		if err != nil || !windows.IsWindow(w) || ancestor(w, ancestorRoot) != w {
			return fmt.Errorf("there is no window %s; list the windows again", id)
		}
		if err := obeys(w); err != nil {
			return err
		}
		return change(ctx, w)
	})
}

// restore leaves a state, which is IsIconic or IsZoomed.
func restore(ctx context.Context, w windows.HWND, state *windows.LazyProc) error {
	left := func() bool { return !truth(state.Call(uintptr(w))) }
	if left() {
		return nil
	}
	_, _, _ = showWindowAsync.Call(uintptr(w), windows.SW_RESTORE)
	if eventually(ctx, answerTime, left) {
		return nil
	}
	return cmp.Or(ctx.Err(), fmt.Errorf("the window %q does not answer; wait for its program and try again", title(w)))
}

func (d *display) Focus(ctx context.Context, id string) error {
	return d.arrange(ctx, id, func(ctx context.Context, w windows.HWND) error {
		if err := restore(ctx, w, isIconic); err != nil {
			return err
		}
		// A dialog that blocks it takes the focus in its place.
		if !truth(isWindowEnabled.Call(uintptr(w))) {
			w = windows.HWND(result(getLastActivePopup.Call(uintptr(ancestor(w, ancestorOwner)))))
		}
		focused := func() bool { return ancestor(windows.GetForegroundWindow(), ancestorRoot) == w }
		if focused() {
			return nil
		}
		// Only the source of the last input may give the focus away, or anyone after Alt. The idle key keeps Alt from opening a menu.
		for _, batch := range [][]input{{mouseEvent(mouseMove)}, focusedKeyboard().stroke(vkAlt, vkNothing)} {
			if err := cmp.Or(ctx.Err(), send(batch...)); err != nil {
				return err
			}
			if truth(setForegroundWindow.Call(uintptr(w))) && eventually(ctx, answerTime, focused) {
				return nil
			}
		}
		return cmp.Or(ctx.Err(), obeys(windows.GetForegroundWindow()),
			fmt.Errorf("the window %q was refused the focus; close any open menu, or click the window", title(w)))
	})
}

func (d *display) Place(ctx context.Context, id string, frame image.Rectangle) error {
	const keepOrder, noActivate, posted = 0x4, 0x10, 0x4000
	if frame.Empty() {
		return fmt.Errorf("the frame %v is empty; give it a width and a height", frame)
	}
	return d.arrange(ctx, id, func(ctx context.Context, w windows.HWND) error {
		if err := cmp.Or(restore(ctx, w, isIconic), restore(ctx, w, isZoomed)); err != nil {
			return err
		}
		// On a monitor of another scale it resizes itself, and its borders change.
		for range 2 {
			before, to := frameOf(w), withBorders(frame, outerOf(w), frameOf(w))
			if before == frame {
				break
			}
			err := failure(setWindowPos.Call(uintptr(w), 0, uintptr(to.Min.X), uintptr(to.Min.Y), uintptr(to.Dx()), uintptr(to.Dy()), keepOrder|noActivate|posted))
			if err != nil {
				return fmt.Errorf("the window %q cannot be moved (%w); move it yourself", title(w), err)
			}
			eventually(ctx, answerTime, func() bool { return frameOf(w) != before })
			if err := pause(ctx, 50*time.Millisecond); err != nil {
				return err
			}
		}
		// A program may insist on a size.
		if now := frameOf(w); now.Min != frame.Min {
			return fmt.Errorf("the window %q stays at %v; its program is busy or does not allow that place", title(w), now)
		}
		return nil
	})
}

func (d *display) Dismiss(ctx context.Context, id string) error {
	const systemCommand, commandClose = 0x112, 0xf060
	return d.arrange(ctx, id, func(_ context.Context, w windows.HWND) error {
		if !truth(isWindowEnabled.Call(uintptr(w))) {
			return fmt.Errorf("the window %q is waiting for a dialog; answer that first", title(w))
		}
		if err := failure(postMessage.Call(uintptr(w), systemCommand, commandClose, 0)); err != nil {
			return fmt.Errorf("the window %q cannot be asked to close (%w); close it yourself", title(w), err)
		}
		return nil
	})
}
