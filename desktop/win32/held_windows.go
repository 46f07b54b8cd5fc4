package win32

import (
	"cmp"
	"context"
	"strconv"
	"unsafe"

	"golang.org/x/sys/windows"
)

var (
	globalAddAtom    = kernel32.NewProc("GlobalAddAtomW")
	globalFindAtom   = kernel32.NewProc("GlobalFindAtomW")
	globalDeleteAtom = kernel32.NewProc("GlobalDeleteAtom")
	getAsyncKeyState = user32.NewProc("GetAsyncKeyState")
)

// A drag leaves two signs in the session: an atom, which outlives its process, and a named event, which does not.
// The atom alone therefore means that oa died with that button down.
const draggingEvent = `Local\oa-dragging`

func heldAtom(b button) *uint16 { return wide("oa-held-" + strconv.Itoa(int(b))) }

// holding keeps a button down while during runs.
func holding(b button, during func() error) (err error) {
	if event, _ := windows.CreateEvent(nil, 0, 0, wide(draggingEvent)); event != 0 {
		defer func() { _ = windows.CloseHandle(event) }()
	}
	atom := uint16(result(globalAddAtom.Call(uintptr(unsafe.Pointer(heldAtom(b))))))
	defer func() { err = cmp.Or(err, letGo(b, atom)) }()
	if err := send(b.down()); err != nil {
		return err
	}
	return during()
}

// letGo keeps the atom if the release is refused, as on a secure desktop, so that the next gesture tries again.
func letGo(b button, atom uint16) error {
	if err := send(b.up()); err != nil {
		return err
	}
	_, _, _ = globalDeleteAtom.Call(uintptr(atom))
	return nil
}

// mend releases what an earlier drag could not.
func mend() {
	for b, key := range map[button]virtualKey{mouseLeftDown: 1, mouseRightDown: 2, mouseMiddleDown: 4} {
		switch atom := uint16(result(globalFindAtom.Call(uintptr(unsafe.Pointer(heldAtom(b)))))); {
		case atom == 0, dragging(), reachable(context.Background()) != nil:
		case isDown(key):
			_ = letGo(b, atom)
		default:
			// The owner has clicked since. A stray release of the right button would open a menu.
			_, _, _ = globalDeleteAtom.Call(uintptr(atom))
		}
	}
}

func dragging() bool {
	event, err := windows.OpenEvent(windows.SYNCHRONIZE, false, wide(draggingEvent))
	if err == nil {
		_ = windows.CloseHandle(event)
	}
	return err == nil
}

func isDown(key virtualKey) bool { return int16(result(getAsyncKeyState.Call(uintptr(key)))) < 0 }
