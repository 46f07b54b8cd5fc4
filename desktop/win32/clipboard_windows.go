package win32

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/oa/oa/desktop/screen"
)

var (
	createWindowEx   = user32.NewProc("CreateWindowExW")
	destroyWindow    = user32.NewProc("DestroyWindow")
	openClipboard    = user32.NewProc("OpenClipboard")
	closeClipboard   = user32.NewProc("CloseClipboard")
	emptyClipboard   = user32.NewProc("EmptyClipboard")
	getClipboardData = user32.NewProc("GetClipboardData")
	setClipboardData = user32.NewProc("SetClipboardData")
	registerFormat   = user32.NewProc("RegisterClipboardFormatW")
	formatAvailable  = user32.NewProc("IsClipboardFormatAvailable")
	globalAlloc      = kernel32.NewProc("GlobalAlloc")
	globalFree       = kernel32.NewProc("GlobalFree")
	globalLock       = kernel32.NewProc("GlobalLock")
	globalUnlock     = kernel32.NewProc("GlobalUnlock")
	globalSize       = kernel32.NewProc("GlobalSize")
)

const unicodeText = 13

func (*display) Pasted(ctx context.Context) (string, error) {
	return withClipboard(ctx, func() (string, error) {
		if secret() {
			return "", screen.ErrSecret
		}
		if !offered(unicodeText) {
			return "", nil
		}
		units := clipboardData(unicodeText)
		if units == nil {
			return "", errors.New("the program that owns the clipboard does not hand over its text; copy it again")
		}
		return strings.ReplaceAll(windows.UTF16ToString(units), "\r\n", "\n"), nil
	})
}

func (*display) Copy(ctx context.Context, text string) error {
	units, err := windows.UTF16FromString(strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n").Replace(text))
	if err != nil {
		return errors.New("the clipboard cannot hold a NUL character; leave it out")
	}
	_, err = withClipboard(ctx, func() (string, error) {
		if err := failure(emptyClipboard.Call()); err != nil {
			return "", fmt.Errorf("the clipboard cannot be cleared (%w); try again", err)
		}
		return "", offer(unicodeText, units)
	})
	return err
}

// withClipboard runs use while the clipboard is open. That may wait on the program that owns it, so it is left behind when ctx ends.
func withClipboard(ctx context.Context, use func() (string, error)) (string, error) {
	if err := reachable(ctx); err != nil {
		return "", err
	}
	var text string
	done := make(chan error, 1)
	go func() {
		done <- func() (err error) {
			const messageOnly = ^uintptr(2)
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			// Only a window can own the clipboard. The text outlasts it.
			w := result(createWindowEx.Call(0, uintptr(unsafe.Pointer(wide("STATIC"))), 0, 0, 0, 0, 0, 0, messageOnly, 0, 0, 0))
			defer func() { _, _, _ = destroyWindow.Call(w) }()
			if !eventually(ctx, 2*time.Second, func() bool { return truth(openClipboard.Call(w)) }) {
				return cmp.Or(ctx.Err(), errors.New("another program keeps the clipboard open; try again, or quit the clipboard manager"))
			}
			defer func() { _, _, _ = closeClipboard.Call() }()
			text, err = use()
			return err
		}()
	}()
	select {
	case err := <-done:
		return text, err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// secret looks for the formats with which password managers keep an entry out of histories.
func secret() bool {
	if offered(format("ExcludeClipboardContentFromMonitorProcessing")) || offered(format("Clipboard Viewer Ignore")) {
		return true
	}
	history := format("CanIncludeInClipboardHistory")
	if !offered(history) {
		return false
	}
	allowed := clipboardData(history)
	return len(allowed) == 0 || allowed[0] == 0
}

func format(name string) uintptr {
	return uintptr(uint32(result(registerFormat.Call(uintptr(unsafe.Pointer(wide(name)))))))
}

func offered(format uintptr) bool { return truth(formatAvailable.Call(format)) }

// clipboardData goes by the size of the block, since its writer may have left out the terminator.
func clipboardData(format uintptr) []uint16 {
	block := result(getClipboardData.Call(format))
	address := result(globalLock.Call(block))
	if address == 0 {
		return nil
	}
	defer func() { _, _, _ = globalUnlock.Call(block) }()
	return slices.Clone(unsafe.Slice((*uint16)(foreign(address)), result(globalSize.Call(block))/2))
}

func offer(format uintptr, units []uint16) error {
	const movable = 0x2
	block, _, err := globalAlloc.Call(movable, uintptr(2*len(units)))
	if address := result(globalLock.Call(block)); address != 0 {
		copy(unsafe.Slice((*uint16)(foreign(address)), len(units)), units)
		_, _, _ = globalUnlock.Call(block)
		var taken uintptr
		// Once taken, the block is the system's.
		if taken, _, err = setClipboardData.Call(format, block); taken != 0 {
			return nil
		}
	}
	_, _, _ = globalFree.Call(block)
	return fmt.Errorf("the clipboard did not take the text (%w); try again, or copy less", err)
}
