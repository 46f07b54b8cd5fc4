package win32

import (
	"context"
	"fmt"
	"image"
	"os"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/oa/oa/desktop/screen"
)

func openDisplay(t *testing.T) screen.Display {
	t.Helper()
	if os.Getenv("OA_TEST_DESKTOP") == "" {
		t.Skip("this takes over the pointer, the keyboard and the clipboard; set OA_TEST_DESKTOP=1 to allow it")
	}
	d, err := Open(t.Context())
	must(t, err)
	t.Cleanup(func() { must(t, d.Close()) })
	must(t, d.Wake(t.Context()))
	return d
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	if !eventually(context.Background(), 20*time.Second, done) {
		t.Fatalf("waited in vain for %s", what)
	}
}

func find(t *testing.T, d screen.Display, what string, match func(screen.Window) bool) (found screen.Window) {
	t.Helper()
	await(t, what, func() bool {
		list, err := d.Windows(t.Context())
		must(t, err)
		i := slices.IndexFunc(list, match)
		if i >= 0 {
			found = list[i]
		}
		return i >= 0
	})
	return found
}

//go:uintptrescapes
func call(name string, args ...uintptr) uintptr { return result(user32.NewProc(name).Call(args...)) }

// A form is an orange window that notes what the pointer does in it. Its right button opens a menu.
type form struct {
	handle uintptr
	mu     sync.Mutex
	seen   []string
}

var (
	forms     sync.Map
	formClass = sync.OnceValue(func() *uint16 {
		const doubleClicks, orange = 0x8, 0x2080f0
		class := struct {
			style     uint32
			procedure uintptr
			_         [2]int32
			_         [3]uintptr
			brush     uintptr
			_, name   *uint16
		}{style: doubleClicks, procedure: windows.NewCallback(formMessage), brush: result(gdi32.NewProc("CreateSolidBrush").Call(orange)), name: wide("oa-form")}
		call("RegisterClassW", uintptr(unsafe.Pointer(&class)))
		return class.name
	})
)

func formMessage(w, kind, wParam, lParam uintptr) uintptr {
	const rightUp, destroyed = 0x205, 0x2
	names := map[uint32]string{0x201: "down", 0x202: "up", 0x203: "double", 0x207: "middle", 0x20a: "wheel", 0x20e: "side"}
	at := point{int32(int16(lParam)), int32(int16(lParam >> 16))}
	call("ClientToScreen", w, uintptr(unsafe.Pointer(&at)))
	switch name := names[uint32(kind)]; {
	case name != "":
		note := fmt.Sprint(name, at.image())
		if name == "wheel" || name == "side" {
			note = fmt.Sprint(name, int16(wParam>>16))
		}
		if f, found := forms.Load(w); found {
			f.(*form).note(note)
		}
	case uint32(kind) == rightUp:
		menu := call("CreatePopupMenu")
		call("AppendMenuW", menu, 0, 1, uintptr(unsafe.Pointer(wide("Item"))))
		call("TrackPopupMenu", menu, 0, uintptr(at.x), uintptr(at.y), 0, w, 0)
		call("DestroyMenu", menu)
		return 0
	case uint32(kind) == destroyed:
		call("PostQuitMessage", 0)
	}
	return call("DefWindowProcW", w, kind, wParam, lParam)
}

func (f *form) note(event string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.seen = append(f.seen, event)
}

func (f *form) expect(t *testing.T, want ...string) {
	t.Helper()
	var got []string
	eventually(context.Background(), 20*time.Second, func() bool {
		f.mu.Lock()
		defer f.mu.Unlock()
		got, f.seen = append(got, f.seen...), nil
		return len(got) >= len(want)
	})
	if !slices.Equal(got, want) {
		t.Fatalf("the form saw %q, want %q", got, want)
	}
}

func (f *form) id() string { return windowID(f.handle) }

func openForm(t *testing.T, d screen.Display, name string, frame image.Rectangle) *form {
	t.Helper()
	const overlappedVisible = 0x10cf0000
	f, made, gone := new(form), make(chan struct{}), make(chan struct{})
	go func() {
		defer close(gone)
		runtime.LockOSThread()
		f.handle = call("CreateWindowExW", 0, uintptr(unsafe.Pointer(formClass())), uintptr(unsafe.Pointer(wide(name))), overlappedVisible, 50, 50, 300, 200, 0, 0, 0, 0)
		forms.Store(f.handle, f)
		close(made)
		for m := new(message); f.handle != 0 && int32(call("GetMessageW", uintptr(unsafe.Pointer(m)), 0, 0, 0)) > 0; {
			call("DispatchMessageW", uintptr(unsafe.Pointer(m)))
		}
	}()
	<-made
	t.Cleanup(func() {
		const cancelMode, closeWindow = 0x1f, 0x10
		call("PostMessageW", f.handle, cancelMode, 0, 0)
		call("PostMessageW", f.handle, closeWindow, 0, 0)
		<-gone
	})
	must(t, d.Place(t.Context(), f.id(), frame))
	must(t, d.Focus(t.Context(), f.id()))
	return f
}
