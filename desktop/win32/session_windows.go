package win32

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/oa/oa/desktop/screen"
)

var (
	getProcessWindowStation = user32.NewProc("GetProcessWindowStation")
	getObjectInformation    = user32.NewProc("GetUserObjectInformationW")
	getThreadDesktop        = user32.NewProc("GetThreadDesktop")
	openInputDesktop        = user32.NewProc("OpenInputDesktop")
	closeDesktop            = user32.NewProc("CloseDesktop")
	enumDesktopWindows      = user32.NewProc("EnumDesktopWindows")
	setExecutionState       = kernel32.NewProc("SetThreadExecutionState")
	querySession            = wtsapi32.NewProc("WTSQuerySessionInformationW")
)

var (
	errService      = errors.New("oa runs as a service or over SSH, where Windows gives it no desktop; run `oa shutdown`, then start oa from a terminal on the desktop")
	errDisconnected = errors.New("this Windows session is disconnected, so nothing is drawn; sign in or reconnect, and keep a Remote Desktop window open")
	errSecure       = errors.New("a secure desktop is showing, such as a User Account Control prompt or Ctrl+Alt+Del, which no program may see or operate; answer it yourself and try again")
	errSaver        = errors.New("a screen saver is running; move the mouse and try again")
)

const desktopReadObjects = 0x1

func interactive() error {
	const objectFlags, stationVisible = 1, 1
	var session uint32
	if windows.ProcessIdToSessionId(windows.GetCurrentProcessId(), &session) == nil && session == 0 {
		return errService
	}
	var station struct{ _, _, flags uint32 }
	known := truth(getObjectInformation.Call(result(getProcessWindowStation.Call()), objectFlags, uintptr(unsafe.Pointer(&station)), unsafe.Sizeof(station), 0))
	if known && station.flags&stationVisible == 0 {
		return errService
	}
	return nil
}

// reachable says why the screen does not show oa's desktop.
func reachable(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	// The picture in front of the password prompt is on the ordinary desktop, so only the session tells that it is locked.
	if err := unlocked(); err != nil {
		return err
	}
	shown := result(openInputDesktop.Call(0, 0, desktopReadObjects))
	if shown == 0 {
		return errSecure
	}
	defer func() { _, _, _ = closeDesktop.Call(shown) }()
	switch name := desktopName(shown); {
	case strings.EqualFold(name, desktopName(result(getThreadDesktop.Call(uintptr(windows.GetCurrentThreadId()))))):
		return nil
	case strings.EqualFold(name, "Screen-saver"):
		return errSaver
	}
	return errSecure
}

func desktopName(desktop uintptr) string {
	const objectName = 2
	var name [256]uint16
	_, _, _ = getObjectInformation.Call(desktop, objectName, uintptr(unsafe.Pointer(&name)), unsafe.Sizeof(name), 0)
	return windows.UTF16ToString(name[:])
}

func unlocked() error {
	const thisSession, sessionInfoEx, stateLocked = 0xffffffff, 25, 0
	// The start of WTSINFOEXW, whose union is aligned to 8 bytes.
	var info *struct{ level, _, _, state, lock uint32 }
	var size uint32
	if !truth(querySession.Call(0, thisSession, sessionInfoEx, uintptr(unsafe.Pointer(&info)), uintptr(unsafe.Pointer(&size)))) {
		return nil
	}
	defer windows.WTSFreeMemory(uintptr(unsafe.Pointer(info)))
	switch {
	case uintptr(size) < unsafe.Sizeof(*info) || info.level != 1:
	case info.state == windows.WTSDisconnected:
		return errDisconnected
	case info.lock == stateLocked:
		return screen.ErrLocked
	}
	return nil
}

func (*display) Wake(ctx context.Context) error {
	const displayRequired = 0x2
	err := reachable(ctx)
	if errors.Is(err, errSaver) {
		closeSaver()
		eventually(ctx, 2*time.Second, func() bool { err = reachable(ctx); return !errors.Is(err, errSaver) })
	}
	if err != nil {
		return err
	}
	_, _, _ = setExecutionState.Call(displayRequired)
	// That only resets the timer of a display that is on; input wakes one that is off. A refusal must not stop a capture.
	_ = send(mouseEvent(mouseMove))
	return nil
}

// closeSaver ends a screen saver, which has a desktop of its own where oa's input does not arrive. One that asks for a password still does.
func closeSaver() {
	const desktopWriteObjects, messageClose = 0x80, 0x10
	shown := result(openInputDesktop.Call(0, 0, desktopReadObjects|desktopWriteObjects))
	if shown == 0 {
		return
	}
	defer func() { _, _, _ = closeDesktop.Call(shown) }()
	if !strings.EqualFold(desktopName(shown), "Screen-saver") {
		return
	}
	for _, w := range enumerate(func() { _, _, _ = enumDesktopWindows.Call(shown, collectWindow(), 0) }) {
		if windows.IsWindowVisible(windows.HWND(w)) {
			_, _, _ = postMessage.Call(w, messageClose, 0, 0)
		}
	}
}

// obeys fails for a window with more rights than oa. SendInput would report success, but a message of oa's own,
// which means nothing to the window, is refused openly by the same rule.
func obeys(w windows.HWND) error {
	if w == 0 {
		return nil
	}
	probe := result(registerWindowMessage.Call(uintptr(unsafe.Pointer(wide("oa-probe")))))
	if !errors.Is(failure(postMessage.Call(uintptr(w), probe, 0, 0)), windows.ERROR_ACCESS_DENIED) {
		return nil
	}
	return fmt.Errorf("the window %q runs as administrator, so Windows drops oa's input; "+
		"switch away from it or reopen it without those rights, or run `oa shutdown` and start oa as administrator", title(ancestor(w, ancestorRoot)))
}
