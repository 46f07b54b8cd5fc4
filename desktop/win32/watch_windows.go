package win32

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/oa/oa/desktop/screen"
)

var (
	setWindowsHookEx  = user32.NewProc("SetWindowsHookExW")
	unhookWindowsHook = user32.NewProc("UnhookWindowsHookEx")
	callNextHook      = user32.NewProc("CallNextHookEx")
	getMessage        = user32.NewProc("GetMessageW")
	peekMessage       = user32.NewProc("PeekMessageW")
	postThreadMessage = user32.NewProc("PostThreadMessageW")
)

// message has room for a MSG.
type message [6]uint64

// mouseHookEvent is MSLLHOOKSTRUCT.
type mouseHookEvent struct {
	at          point
	_, flags, _ uint32
	mark        uintptr
}

// keyHookEvent is KBDLLHOOKSTRUCT.
type keyHookEvent struct {
	code, _, flags, _ uint32
	mark              uintptr
}

type watcher struct {
	display *display
	owner   owner
	// moved and stopped are apart, so that a stream of moves cannot crowd out the stop key.
	moved, stopped chan error
}

var (
	// watchers has a *watcher for the id of its thread. A hook is told nothing else about who set it.
	watchers  sync.Map
	mouseHook = sync.OnceValue(func() uintptr { return windows.NewCallback(onMouse) })
	keyHook   = sync.OnceValue(func() uintptr { return windows.NewCallback(onKey) })
)

func (d *display) Watch(ctx context.Context, stop screen.Chord, taken func(why error)) error {
	keys, err := focusedKeyboard().keys(stop)
	if err != nil {
		return fmt.Errorf("the stop key cannot be pressed: %w", err)
	}
	w := &watcher{display: d, owner: owner{stop: keys, rest: pointer()}, moved: make(chan error, 1), stopped: make(chan error, 1)}
	for _, key := range keys {
		w.owner.down[uint8(key)] = isDown(key)
	}
	ctx, cancel := d.within(ctx)
	started := make(chan error, 1)
	d.watches.Go(func() {
		defer cancel()
		w.listen(ctx, started)
	})
	// All input in the session waits for a hook, so taken runs elsewhere.
	go func() {
		for {
			var why error
			select {
			case why = <-w.moved:
			case why = <-w.stopped:
			case <-ctx.Done():
			}
			if ctx.Err() != nil {
				return
			}
			taken(why)
		}
	}()
	return <-started
}

func (w *watcher) listen(ctx context.Context, started chan<- error) {
	const lowLevelKeyboard, lowLevelMouse, quit = 13, 14, 0x12
	// Hooks are called on the thread that set them. It stays locked, so it ends here with its message queue.
	runtime.LockOSThread()
	thread := windows.GetCurrentThreadId()
	watchers.Store(thread, w)
	defer watchers.Delete(thread)
	var m message
	// This makes the queue, which has to exist before anything is posted.
	_, _, _ = peekMessage.Call(uintptr(unsafe.Pointer(&m)), 0, 0, 0, 0)
	var program windows.Handle
	_ = windows.GetModuleHandleEx(windows.GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT, nil, &program)
	for kind, callback := range map[uintptr]uintptr{lowLevelKeyboard: keyHook(), lowLevelMouse: mouseHook()} {
		hook, _, err := setWindowsHookEx.Call(kind, callback, uintptr(program), 0)
		if hook == 0 {
			started <- fmt.Errorf("oa cannot watch for the owner's mouse and stop key (%w); allow oa.exe in the antivirus program", err)
			return
		}
		defer func() { _, _, _ = unhookWindowsHook.Call(hook) }()
	}
	defer context.AfterFunc(ctx, func() { _, _, _ = postThreadMessage.Call(uintptr(thread), quit, 0, 0) })()
	started <- nil
	for ctx.Err() == nil {
		if int32(result(getMessage.Call(uintptr(unsafe.Pointer(&m)), 0, 0, 0))) <= 0 {
			return
		}
	}
}

// hooked returns this thread's watcher, or nil for a call that a hook must only pass on.
func hooked(code uintptr) *watcher {
	if w, found := watchers.Load(windows.GetCurrentThreadId()); found && int32(code) == 0 {
		return w.(*watcher)
	}
	return nil
}

func onMouse(code, kind, event uintptr) uintptr {
	const moved, injected = 0x200, 0x1
	if w := hooked(code); w != nil && uint32(kind) == moved {
		e := (*mouseHookEvent)(foreign(event))
		tell(w.moved, w.owner.moved(e.at.image(), e.mark == ownMark || e.flags&injected != 0 && w.display.placing.Load()))
	}
	return result(callNextHook.Call(0, code, kind, event))
}

func onKey(code, kind, event uintptr) uintptr {
	const up = 0x80
	if w := hooked(code); w != nil {
		if e := (*keyHookEvent)(foreign(event)); e.mark != ownMark {
			tell(w.stopped, w.owner.key(virtualKey(e.code), e.flags&up == 0))
		}
	}
	return result(callNextHook.Call(0, code, kind, event))
}

func tell(to chan<- error, why error) {
	if why == nil {
		return
	}
	select {
	case to <- why:
	default:
	}
}
