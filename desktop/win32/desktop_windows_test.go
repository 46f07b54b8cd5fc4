package win32

import (
	"context"
	"crypto/rand"
	"errors"
	"image"
	"image/color"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"
	"unsafe"

	"github.com/oa/oa/desktop/screen"
)

var formFrame = image.Rect(100, 100, 600, 500)

func at(x, y float64) screen.Point { return screen.Point{X: x, Y: y} }

func TestStructsAreLaidOutAsInTheSDK(t *testing.T) {
	if unsafe.Sizeof(uintptr(0)) != 8 {
		t.Skip("the figures are those of 64-bit systems")
	}
	got := []uintptr{unsafe.Sizeof(monitorInfo{}), unsafe.Offsetof(bitmapInfo{}.colours), unsafe.Offsetof(mouseHookEvent{}.mark), unsafe.Offsetof(keyHookEvent{}.mark)}
	if want := []uintptr{104, 40, 24, 16}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestCapture(t *testing.T) {
	d, ctx := openDisplay(t), t.Context()
	f := openForm(t, d, "capture", formFrame)
	layout, err := d.Monitors(ctx)
	must(t, err)
	var corner point
	call("ClientToScreen", f.handle, uintptr(unsafe.Pointer(&corner)))
	area := image.Rect(0, -1, 33, 20).Add(corner.image()).Add(image.Pt(50, 0))
	orange := color.RGBA{0xf0, 0x80, 0x20, 0xff}
	await(t, "orange under the title bar", func() bool {
		img, err := d.Capture(ctx, layout[0], area)
		must(t, err)
		return img.Rect == image.Rect(0, 0, 33, 21) && img.RGBAAt(0, 0) != orange && img.RGBAAt(0, 1) == orange && img.RGBAAt(32, 20) == orange
	})
	_, err = d.Capture(ctx, layout[0], layout[0].Bounds)
	must(t, err)
	if _, err := d.Capture(ctx, layout[0], layout[0].Bounds.Add(image.Pt(1, 0))); err == nil {
		t.Error("an area beyond the monitor is captured")
	}
}

func TestPointer(t *testing.T) {
	d, ctx := openDisplay(t), t.Context()
	f := openForm(t, d, "pointer", formFrame)
	must(t, d.Click(ctx, at(201.9, 203.5), screen.Left, 1))
	f.expect(t, "down(201,203)", "up(201,203)")
	must(t, d.Click(ctx, at(300, 300), screen.Left, 2))
	f.expect(t, "down(300,300)", "up(300,300)", "double(300,300)", "up(300,300)")
	must(t, d.Click(ctx, at(250, 300), screen.Middle, 1))
	f.expect(t, "middle(250,300)")
	must(t, d.Scroll(ctx, at(250, 300), 1, 1))
	f.expect(t, "wheel-120", "side120")
	must(t, d.Drag(ctx, []screen.Point{at(150, 200), at(400, 200), at(500, 400)}, screen.Left))
	f.expect(t, "down(150,200)", "up(500,400)")
	if err := d.Click(ctx, at(-40000, 0), screen.Left, 1); err == nil {
		t.Error("a point on no monitor is clicked")
	}
}

func longDrag(ctx context.Context, d screen.Display) error {
	return d.Drag(ctx, slices.Repeat([]screen.Point{at(150, 200), at(500, 400)}, 100), screen.Left)
}

func TestACancelledDragDropsWhereItBegan(t *testing.T) {
	d := openDisplay(t)
	f := openForm(t, d, "cancel", formFrame)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	done := make(chan error, 1)
	go func() { done <- longDrag(ctx, d) }()
	f.expect(t, "down(150,200)")
	await(t, "the drag to get under way", func() bool { return pointer().X > 200 })
	cancel()
	if err := <-done; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	f.expect(t, "up(150,200)")
}

func TestOpenMendsAKilledDrag(t *testing.T) {
	d := openDisplay(t)
	if os.Getenv("OA_TEST_DRAGGER") != "" {
		must(t, longDrag(t.Context(), d))
		return
	}
	f := openForm(t, d, "kill", formFrame)
	self, err := os.Executable()
	must(t, err)
	dragger := exec.CommandContext(t.Context(), self, "-test.run="+t.Name())
	dragger.Env = append(os.Environ(), "OA_TEST_DRAGGER=1")
	must(t, dragger.Start())
	f.expect(t, "down(150,200)")
	openDisplay(t)
	if !isDown(1) {
		t.Error("Open ended the drag of a living process")
	}
	must(t, dragger.Process.Kill())
	_ = dragger.Wait()
	if !isDown(1) {
		t.Error("the kill left nothing to mend")
	}
	openDisplay(t)
	await(t, "the release", func() bool { return !isDown(1) })
}

func TestWindows(t *testing.T) {
	d, ctx := openDisplay(t), t.Context()
	first, second := openForm(t, d, "first é", formFrame), openForm(t, d, "second", formFrame.Add(image.Pt(90, 70)))
	top := func(name string) screen.Window {
		var w screen.Window
		await(t, name+" on top", func() bool {
			w = find(t, d, "a form", func(w screen.Window) bool { return w.PID == os.Getpid() })
			return w.Title == name && w.Focused && !w.Hidden
		})
		return w
	}
	if w := top("second"); w.Frame != formFrame.Add(image.Pt(90, 70)) || !strings.HasPrefix(w.App, "win32") {
		t.Errorf("got %+v", w)
	}
	call("ShowWindow", first.handle, 6)
	find(t, d, "the minimised form", func(w screen.Window) bool { return w.ID == first.id() && w.Hidden })
	must(t, d.Focus(ctx, first.id()))
	top("first é")

	must(t, d.Click(ctx, at(150, 200), screen.Right, 1))
	menu := find(t, d, "the menu", func(w screen.Window) bool { return w.Popup && w.PID == os.Getpid() })
	if w := find(t, d, "a form", func(w screen.Window) bool { return w.PID == os.Getpid() }); w.ID != menu.ID || !at(160, 205).In(menu.Frame) {
		t.Errorf("the menu is %+v, and on top is %+v", menu, w)
	}
	must(t, d.Press(ctx, screen.Chord{screen.Escape}))

	must(t, d.Dismiss(ctx, second.id()))
	await(t, "the form to close", func() bool { return int32(call("IsWindow", second.handle)) == 0 })
	if err := d.Focus(ctx, second.id()); err == nil {
		t.Error("a closed window is focused")
	}
}

func TestTypingIntoNotepad(t *testing.T) {
	d, ctx := openDisplay(t), t.Context()
	// Wine cannot remove a t.TempDir.
	file := filepath.Join(os.TempDir(), "oa-typing-"+rand.Text()+".txt")
	must(t, os.WriteFile(file, []byte("\ufeff"), 0o600))
	t.Cleanup(func() { _ = os.Remove(file) })
	notepad := exec.Command("notepad.exe", file)
	must(t, notepad.Start())
	t.Cleanup(func() { _, _ = notepad.Process.Kill(), notepad.Wait() })
	w := find(t, d, "Notepad", func(w screen.Window) bool { return w.App == "notepad" && strings.Contains(w.Title, "oa-typing") })
	must(t, d.Focus(ctx, w.ID))
	press := func(text string) {
		chords, err := screen.ParseChords(text)
		must(t, err)
		for _, chord := range chords {
			must(t, d.Press(ctx, chord))
		}
	}
	const text = "Déjà vu, Жук\t日本語 😀\nsecond LINE"
	press("capslock")
	err := d.Type(ctx, text)
	press("capslock")
	must(t, err)
	// Notepad cannot copy while the clipboard is being read.
	before := uint32(call("GetClipboardSequenceNumber"))
	press("shift+home ctrl+c")
	await(t, "the copy", func() bool { return uint32(call("GetClipboardSequenceNumber")) != before })
	await(t, "the last line on the clipboard", func() bool { got, _ := d.Pasted(ctx); return got == "second LINE" })
	must(t, d.Copy(ctx, "pasted ü\nend"))
	press("end ctrl+v ? ctrl+s")
	want := strings.ReplaceAll(text+"pasted ü\nend?", "\n", "\r\n")
	// Nor can it save while the file is being read.
	await(t, "the file to grow", func() bool { info, err := os.Stat(file); return err == nil && info.Size() > 3 })
	var saved []byte
	if !eventually(ctx, 20*time.Second, func() bool { saved, _ = os.ReadFile(file); return strings.TrimPrefix(string(saved), "\ufeff") == want }) {
		t.Fatalf("the file holds %q, want %q", saved, want)
	}
	must(t, d.Dismiss(ctx, w.ID))
}

func TestClipboard(t *testing.T) {
	d, ctx := openDisplay(t), t.Context()
	for _, text := range []string{"two\nlines 😀", "", strings.Repeat("é", 1<<20)} {
		must(t, d.Copy(ctx, text))
		if got, err := d.Pasted(ctx); got != text || err != nil {
			t.Errorf("copied %.20q, got %.20q, %v", text, got, err)
		}
	}
	for _, c := range []struct {
		marker string
		value  uint16
		want   error
	}{
		{"ExcludeClipboardContentFromMonitorProcessing", 1, screen.ErrSecret},
		{"Clipboard Viewer Ignore", 1, screen.ErrSecret},
		{"CanIncludeInClipboardHistory", 0, screen.ErrSecret},
		{"CanIncludeInClipboardHistory", 1, nil},
	} {
		_, err := withClipboard(ctx, func() (string, error) {
			return "", errors.Join(failure(emptyClipboard.Call()), offer(unicodeText, utf16.Encode([]rune("made up\x00"))), offer(format(c.marker), []uint16{c.value, 0}))
		})
		must(t, err)
		if got, err := d.Pasted(ctx); !errors.Is(err, c.want) || (got == "made up") != (c.want == nil) {
			t.Errorf("%s=%d: got %q, %v", c.marker, c.value, got, err)
		}
	}
}

func TestWatch(t *testing.T) {
	d := openDisplay(t)
	openForm(t, d, "watch", formFrame)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	stop, taken := screen.Chord{screen.Ctrl, screen.Shift, screen.F1 + 8}, make(chan error, 16)
	must(t, d.Watch(ctx, stop, func(why error) { taken <- why }))
	expect := func(want error) {
		t.Helper()
		select {
		case got := <-taken:
			if !errors.Is(got, want) {
				t.Fatalf("got %v, want %v", got, want)
			}
		case <-time.After(20 * time.Second):
			t.Fatalf("never told that %v", want)
		}
	}
	// Each of oa's own gestures would be reported ahead of the owner's that follows it.
	must(t, d.Move(ctx, at(200, 200)))
	must(t, d.Move(ctx, at(400, 300)))
	keys := focusedKeyboard().stroke(vkCtrl, vkShift, vkF1+8)
	for i := range keys {
		keys[i].key().mark = 0
	}
	must(t, send(keys...))
	expect(screen.ErrStopKey)

	must(t, d.Press(ctx, stop))
	move := moveEvent(image.Pt(300, 400), desk())
	move.mouse.mark = 0
	must(t, send(move))
	expect(screen.ErrMoved)

	cancel()
	d.(*display).watches.Wait()
	must(t, send(keys...))
	if len(taken) > 0 {
		t.Errorf("also told that %v", <-taken)
	}
}
