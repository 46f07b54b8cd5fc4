//go:build linux

package wayland

import (
	"context"
	"errors"
	"fmt"
	"image"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/oa/oa/desktop/screen"
	"github.com/oa/oa/desktop/wayland/swaytest"
)

var stopChord = screen.Chord{screen.Ctrl, screen.Alt, screen.Escape}

// TestMain also plays an oa that is killed in the middle of a drag.
func TestMain(m *testing.M) {
	if len(os.Args) < 2 || os.Args[1] != "drag" {
		os.Exit(m.Run())
	}
	ctx := context.Background()
	d, err := Open(ctx, os.Environ(), os.Getenv("HOME"))
	if err == nil {
		_ = d.Watch(ctx, stopChord, func(error) {})
		err = d.Drag(ctx, endlessDrag(), screen.Left)
	}
	fmt.Println(err)
}

func endlessDrag() []screen.Point {
	return slices.Repeat([]screen.Point{{X: 500, Y: 400}, {X: 600, Y: 450}}, 5000)
}

func startSway(t *testing.T, o swaytest.Options) (*swaytest.Sway, *display, *probe) {
	t.Helper()
	s := swaytest.Start(t, o)
	d := open(t, s.Environ())
	return s, d, startProbe(t, d, s.Run, "one")
}

func TestDesktopAtEachScale(t *testing.T) {
	for _, scale := range []float64{1, 1.5, 2} {
		t.Run(fmt.Sprint(scale), func(t *testing.T) {
			_, d, p := startSway(t, swaytest.Options{Outputs: []swaytest.Output{{Pixels: image.Pt(1200, 900), Scale: scale}}})
			layout, err := d.Monitors(t.Context())
			want := screen.Layout{{Name: "HEADLESS-1", Bounds: image.Rect(0, 0, int(1200/scale), int(900/scale)), Scale: scale}}
			if err != nil || !slices.Equal(layout, want) {
				t.Fatal(layout, err)
			}
			if picture, err := d.Capture(t.Context(), layout[0], layout[0].Bounds); err != nil || picture.Rect != image.Rect(0, 0, 1200, 900) || picture.RGBAAt(900, 700) != blue {
				t.Errorf("the whole monitor is wrong: %v", err)
			}
			p.testPointer()
			p.testKeyboardAndClipboard()
		})
	}
}

func TestDesktopWithTwoMonitors(t *testing.T) {
	_, d, p := startSway(t, swaytest.Options{Outputs: []swaytest.Output{{}, {Pixels: image.Pt(1366, 768), Scale: 1.5, Position: image.Pt(-910, -200)}}})
	layout, err := d.Monitors(t.Context())
	if err != nil || len(layout) != 2 || layout[0].Name != "HEADLESS-1" || layout[1].Bounds != image.Rect(-910, -200, 0, 312) {
		t.Fatal(layout, err)
	}
	id := awaitWindow(t, d, "one", focused).ID
	for _, frame := range []image.Rectangle{image.Rect(-800, -150, -300, 250), image.Rect(701, 333, 1151, 733)} {
		check(t, d.Place(t.Context(), id, frame))
		awaitWindow(t, d, "one", func(w screen.Window) bool { return w.Frame == frame })
		p.locate()
		p.testPointer()
	}
	p.testKeyboardAndClipboard()
	mustFail(t, d.Click(t.Context(), screen.Point{X: -5, Y: 700}, screen.Left, 1), "no monitor shows")
}

func TestDesktopTurnedMonitors(t *testing.T) {
	s, d, p := startSway(t, swaytest.Options{Outputs: []swaytest.Output{{Pixels: image.Pt(800, 600)}}})
	stale, err := d.Monitors(t.Context())
	check(t, err)
	for i, turn := range []string{"180", "flipped", "flipped-180", "90", "270", "flipped-90", "flipped-270"} {
		s.Msg("output", "HEADLESS-1", "transform", turn)
		p.locate()
		check(t, d.Click(t.Context(), p.at(100+20*i, 200), screen.Left, 1))
		p.next("press", fmt.Sprint(1, 100+20*i, 200))
	}
	if _, err := d.Capture(t.Context(), stale[0], stale[0].Bounds); !errors.Is(err, errLayoutChanged) {
		t.Errorf("a monitor from before the change: %v", err)
	}
}

func TestDesktopWithNoDevicesLosesNoFirstEvent(t *testing.T) {
	_, d, p := startSway(t, swaytest.Options{NoDevices: true})
	check(t, d.Click(t.Context(), p.at(100, 200), screen.Left, 1))
	p.next("press", "1 100 200")
	check(t, d.Type(t.Context(), "first"))
	wantText(t, d, p.Program, "first")
}

func TestDesktopWindows(t *testing.T) {
	s, d, one := startSway(t, swaytest.Options{})
	two := startProbe(t, d, s.Run, "two")
	ctx := t.Context()
	ids := map[string]string{"two": awaitWindow(t, d, "two", focused).ID, "one": awaitWindow(t, d, "one", func(screen.Window) bool { return true }).ID}
	order := func(want string) {
		t.Helper()
		all, err := d.Windows(ctx)
		check(t, err)
		var got []string
		for _, w := range all {
			got = append(got, fmt.Sprintf("%s focused=%v hidden=%v", w.Title, w.Focused, w.Hidden))
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%q, not %s", got, want)
		}
	}
	s.Msg("layout", "tabbed")
	order("two focused=true hidden=false, one focused=false hidden=true")
	for _, border := range []string{"pixel 5", "normal 3"} {
		s.Msg("border " + border)
		two.locate()
	}
	check(t, d.Place(ctx, ids["one"], image.Rect(100, 100, 600, 500)))
	check(t, d.Place(ctx, ids["two"], image.Rect(300, 200, 800, 600)))
	check(t, d.Focus(ctx, ids["one"]))
	order("one focused=true hidden=false, two focused=false hidden=false")
	w := awaitWindow(t, d, "one", focused)
	if w.PID != one.PID || w.App != "probe" || w.Frame != image.Rect(100, 100, 600, 500) || !w.Bounds.In(w.Frame) {
		t.Errorf("%+v", w)
	}
	one.locate()
	check(t, d.Click(ctx, one.at(350, 250), screen.Left, 1))
	one.next("press", "1 350 250")
	s.Msg("move", "scratchpad")
	order("two focused=true hidden=false, one focused=false hidden=true")
	check(t, d.Focus(ctx, ids["one"]))
	order("one focused=true hidden=false, two focused=false hidden=false")
	check(t, d.Dismiss(ctx, ids["two"]))
	two.Await("closed")
	two.Wait()
	for _, id := range []string{"99999", "1] exit; [con_id=1", ""} {
		if err := d.Focus(ctx, id); !errors.Is(err, errNoWindow) {
			t.Errorf("%q: %v", id, err)
		}
	}
}

func TestDesktopWindowsWithoutGeometry(t *testing.T) {
	s, d, one := startSway(t, swaytest.Options{})
	startProbe(t, d, s.Run, "two")
	bare := d.followToplevels()
	awaitWindow(t, bare, "two", focused)
	w := awaitWindow(t, bare, "one", func(w screen.Window) bool { return !w.Focused && w.App == "probe" })
	check(t, bare.Focus(t.Context(), w.ID))
	awaitWindow(t, d, "one", focused)
	awaitWindow(t, bare, "one", focused)
	if all, _ := bare.Windows(t.Context()); all[0].Title != "one" {
		t.Errorf("%+v", all)
	}
	check(t, bare.Dismiss(t.Context(), w.ID))
	one.Await("closed")
	swaytest.Until(t, "the window to go", func() bool { return errors.Is(bare.Focus(t.Context(), w.ID), errNoWindow) })
}

func TestDesktopClipboard(t *testing.T) {
	s := swaytest.Start(t, swaytest.Options{})
	d := open(t, s.Environ())
	if text, err := d.Pasted(t.Context()); text != "" || err != nil {
		t.Errorf("empty: %q, %v", text, err)
	}
	long := strings.Repeat("é", 1<<20)
	check(t, d.Copy(t.Context(), long))
	if got := s.Run("wl-paste", "--no-newline").Wait(); got != long {
		t.Errorf("wl-paste got %d bytes of %d", len(got), len(long))
	}
	s.Run("wl-copy", "--foreground", "--type", passwordHint, "secret")
	swaytest.Until(t, "the password", func() bool {
		_, err := d.Pasted(t.Context())
		return errors.Is(err, screen.ErrSecret)
	})
	tools := wlClipboard{s.Environ()}
	if _, err := tools.Pasted(t.Context()); !errors.Is(err, screen.ErrSecret) {
		t.Errorf("through wl-paste: %v", err)
	}
	check(t, tools.offer(t.Context(), "über\n", textTypes))
	swaytest.Until(t, "wl-copy", func() bool {
		text, _ := tools.Pasted(t.Context())
		return text == "über\n"
	})
	check(t, tools.offer(t.Context(), "", textTypes))
	swaytest.Until(t, "an empty clipboard", func() bool {
		text, err := d.Pasted(t.Context())
		return text == "" && err == nil
	})
	check(t, d.offer(t.Context(), "hidden", []string{textTypes[0], passwordHint}))
	if hint, text := s.Run("wl-paste", "-n", "-t", passwordHint).Wait(), s.Run("wl-paste", "-n").Wait(); hint != "secret" || text != "hidden" {
		t.Errorf("the hint is %q and the text %q", hint, text)
	}
}

func TestDesktopHoldsNothingAfterCancelOrClose(t *testing.T) {
	_, d, p := startSway(t, swaytest.Options{})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	for _, c := range []struct {
		ctx  context.Context
		stop func()
	}{{ctx, cancel}, {t.Context(), func() { _ = d.Close() }}} {
		done := make(chan error)
		go func() { done <- d.Drag(c.ctx, append([]screen.Point{p.at(100, 200)}, endlessDrag()...), screen.Left) }()
		p.Await("dragged")
		c.stop()
		if err := <-done; !errors.Is(err, context.Canceled) {
			t.Error(err)
		}
		p.next("release", "1 100 200")
	}
}

func TestDesktopBusyCompositorGetsTheReleaseAfterClose(t *testing.T) {
	s, d, p := startSway(t, swaytest.Options{})
	done := make(chan error)
	go func() { done <- d.Drag(t.Context(), endlessDrag(), screen.Left) }()
	p.Await("dragged")
	check(t, syscall.Kill(s.Compositor.PID, syscall.SIGSTOP))
	time.Sleep(5 * dragTick)
	_ = d.Close()
	<-done
	check(t, syscall.Kill(s.Compositor.PID, syscall.SIGCONT))
	p.Await("release 1")
}

func TestDesktopHoldsNothingAfterKill(t *testing.T) {
	s, d, p := startSway(t, swaytest.Options{})
	self, err := os.Executable()
	check(t, err)
	victim := s.Run(self, "drag")
	p.Await("dragged")
	victim.Kill()
	p.Await("release 1")
	// The stop key is the program's again.
	swaytest.Until(t, "the stop key", func() bool {
		check(t, d.Press(t.Context(), stopChord))
		return strings.Contains(p.Output(), "key <Primary><Alt>Escape")
	})
}

func TestDesktopWatch(t *testing.T) {
	s, d, p := startSway(t, swaytest.Options{Config: "bindsym Ctrl+Alt+Pause mark kept"})
	owner := open(t, s.Environ())
	var moved, stopped atomic.Bool
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	taken := func(why error) {
		moved.CompareAndSwap(false, errors.Is(why, screen.ErrMoved))
		stopped.CompareAndSwap(false, errors.Is(why, screen.ErrStopKey))
	}
	check(t, d.Watch(ctx, stopChord, taken))
	p.testPointer()
	check(t, d.Type(ctx, strings.Repeat("own hand ", 40)))
	check(t, d.Press(ctx, stopChord))
	for range 4 {
		time.Sleep(3 * lull)
		check(t, owner.Type(ctx, "k"))
	}
	time.Sleep(2 * stroke)
	if moved.Load() || stopped.Load() {
		t.Fatalf("oa's own input, or the owner's typing: moved %v, stopped %v", moved.Load(), stopped.Load())
	}
	swaytest.Until(t, "the stop key", func() bool {
		check(t, owner.Press(ctx, stopChord))
		return stopped.Load()
	})

	// The owner's mouse is noticed while oa types.
	typing, stop := context.WithCancel(ctx)
	done := make(chan error)
	go func() {
		// Its caller cuts a long text into pieces.
		for err := error(nil); err == nil; {
			err = d.Type(typing, strings.Repeat("x", 64))
		}
		close(done)
	}()
	swaytest.Until(t, "the mouse", func() bool {
		check(t, owner.Drag(ctx, []screen.Point{p.at(100, 200), p.at(1200, 700)}, screen.Right))
		return moved.Load()
	})
	stop()
	<-done

	// A binding of the owner's survives a watch of the same keys.
	theirs := screen.Chord{screen.Ctrl, screen.Alt, screen.Pause}
	check(t, d.Watch(ctx, theirs, taken))
	cancel()
	swaytest.Until(t, "the bindings to go", func() bool {
		d.binding.mu.Lock()
		defer d.binding.mu.Unlock()
		return d.binding.watches[trigger(theirs, "Mod4")]+d.binding.watches[trigger(stopChord, "Mod4")] == 0
	})
	s.Msg("unmark")
	check(t, owner.Press(t.Context(), theirs))
	if marks := s.Msg("-t", "get_marks"); !strings.Contains(marks, "kept") {
		t.Errorf("the owner's binding is gone: %s", marks)
	}
	check(t, owner.Press(t.Context(), stopChord))
	p.Await("key <Primary><Alt>Escape")
}

func TestF18DesktopLockedGetsNoInput(t *testing.T) {
	s, d, p := startSway(t, swaytest.Options{})
	other := open(t, swaytest.Start(t, swaytest.Options{}).Environ())
	ctx := t.Context()
	layout, err := d.Monitors(ctx)
	check(t, err)
	locker := s.Run("swaylock")
	awaitWindow(t, d, "one", func(w screen.Window) bool { return !w.Focused })
	_, captureErr := d.Capture(ctx, layout[0], layout[0].Bounds)
	for i, err := range []error{d.Wake(ctx), captureErr, d.Type(ctx, "a"), d.Press(ctx, screen.Chord{screen.Enter}), d.Click(ctx, p.at(100, 200), screen.Left, 1), d.Focus(ctx, "1")} {
		if !errors.Is(err, screen.ErrLocked) {
			t.Errorf("call %d: %v", i, err)
		}
	}
	check(t, other.Wake(ctx))
	// That is how swaylock is told to unlock.
	check(t, syscall.Kill(locker.PID, syscall.SIGUSR1))
	locker.Wait()
	check(t, d.Wake(ctx))
}

func TestF18DesktopWithDisplaySetSeesNativeWindows(t *testing.T) {
	s, d, p := startSway(t, swaytest.Options{Xwayland: true})
	if tree := s.Msg("-t", "get_tree"); !strings.Contains(tree, "xdg_shell") || !slices.ContainsFunc(d.environ, func(v string) bool { return strings.HasPrefix(v, "DISPLAY=:") }) {
		t.Fatal("this is not the case to test")
	}
	p.testPointer()
	old := startProbe(t, d, s.RunX11, "old")
	old.testPointer()
	old.testKeyboardAndClipboard()
	check(t, d.Type(t.Context(), manyCharacters()))
	wantText(t, d, old.Program, "naïve ✓"+manyCharacters())
}

func TestDesktopThatEndsIsGone(t *testing.T) {
	s := swaytest.Start(t, swaytest.Options{})
	d := open(t, s.Environ())
	_, err := d.Windows(t.Context())
	check(t, err)
	s.Compositor.Kill()
	_, monitorsErr := d.Monitors(t.Context())
	_, windowsErr := d.Windows(t.Context())
	for i, err := range []error{monitorsErr, windowsErr, d.Type(t.Context(), "a"), d.Copy(t.Context(), "a")} {
		if !errors.Is(err, screen.ErrGone) {
			t.Errorf("call %d: %v", i, err)
		}
	}
}
