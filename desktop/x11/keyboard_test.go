//go:build linux

package x11

import (
	"context"
	"errors"
	"image"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jezek/xgb/xproto"

	"github.com/oa/oa/desktop/desktoptest"
	"github.com/oa/oa/desktop/screen"
)

const anyText = "The quick brown fox, 1234567890 ~`!@#$%^&*()_+-=[]{}\\|;:'\"<>/? JUMPS\tzzz\n" +
	"Ça coûte 5 € à Zürich: ßẞ łŁ İı Съешь ещё Ωμέγα שלום 日本語 한글 😀👍🏽 e\u0301a\u0308"

// manyCharacters needs the spare keys many times over.
func manyCharacters(n int) string {
	random := rand.New(rand.NewPCG(1, 2))
	runes := make([]rune, n)
	for i := range runes {
		runes[i] = []rune{'a', 'A', 'а', 0x4e00}[random.IntN(4)] + random.Int32N(26)
	}
	return string(runes)
}

func TestDesktopTypesAnythingUnderAnyLayout(t *testing.T) {
	for toolkit := range toolkitModules {
		t.Run(toolkit, func(t *testing.T) {
			r := newRig(t, desktoptest.Options{}, "setxkbmap")
			p := r.probe(toolkit, "editor")
			for _, layout := range []string{"us", "de", "fr", "ru", "us -variant intl", "de -variant neo", "us,ru,gr -variant ,, -option grp:caps_toggle"} {
				r.sh("setxkbmap " + layout)
				if strings.Contains(layout, "grp") {
					r.physical(taps(capsCode)...)
					if r.keyboard().group != 1 {
						t.Fatal("the second group is not active")
					}
				}
				before := r.keyboard()
				p.types(anyText)
				r.press("ctrl+s")
				p.expect("chord", "<Primary>s")
				if after := r.keyboard(); after != before {
					t.Errorf("under %s the keyboard went from %+v to %+v", layout, before, after)
				}
			}
		})
	}
}

func TestDesktopTypesPastTheOwnersKeys(t *testing.T) {
	r := newRig(t, desktoptest.Options{}, "setxkbmap")
	p := r.probe("gtk", "editor")
	r.physical(taps(capsCode)...)
	p.types("Caps Lock é É 1!")
	r.press("ctrl+s")
	p.expect("chord", "<Primary>s")
	if r.keyboard().locked != xproto.ModMaskLock {
		t.Error("Caps Lock is not on again")
	}
	r.press("capslock")
	for _, code := range []int{shiftCode, ctrlCode, altCode} {
		r.physical(code)
		if r.keyboard().held == 0 {
			t.Fatal("the key is not held")
		}
		p.types("held Down")
		r.physical(-code)
		if state := r.keyboard(); state != (keyboardState{}) {
			t.Errorf("the keyboard is left at %+v", state)
		}
	}
	// Only the owner's keyboard is German.
	r.sh("setxkbmap -device 7 de")
	r.physical(taps(29)...)
	r.ok(r.Type(r.ctx, "zy@"))
	if got := p.text(); got != "zzy@" {
		t.Errorf("with two layouts it got %q", got)
	}
	p.types("zyä日")
	r.ok(r.repay(r.ctx, time.Minute))
	r.physical(taps(29)...)
	r.eventually("the owner's layout is as before", func() bool { m, _ := r.keymap(); return m.symbol(29, 0, 0) == 'z' })
}

func TestDesktopBusyProgramReadsBorrowedKeysRight(t *testing.T) {
	for toolkit := range toolkitModules {
		t.Run(toolkit, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, desktoptest.Options{}, "xmodmap")
			p := r.probe(toolkit, "editor")
			before := r.sh("xmodmap -pke")
			r.press("f11")
			p.types("é日😀")
			r.eventually("the map is as before", func() bool { return r.sh("xmodmap -pke") == before })
			r.press("f11")
			p.types(manyCharacters(600))
			r.ok(r.Close())
			r.eventually("Close restores the map", func() bool { return r.sh("xmodmap -pke") == before })
		})
	}
}

func TestDesktopTypesIntoATerminal(t *testing.T) {
	r := newRig(t, desktoptest.Options{}, "xterm")
	r.desk.MustRun(t, "xterm", "-T", "terminal", "-e", "sh", "-c", "cat > typed")
	r.ok(r.Focus(r.ctx, r.titled("terminal").ID))
	text := "naïve " + manyCharacters(40) + "\n"
	r.ok(r.Type(r.ctx, text))
	var got []byte
	r.eventually("a line arrives", func() bool {
		got, _ = os.ReadFile(filepath.Join(r.desk.Home, "typed"))
		return strings.HasSuffix(string(got), "\n")
	})
	if string(got) != text {
		t.Errorf("typed %q\n  got %q", text, got)
	}
}

func TestDesktopTypesIntoChromium(t *testing.T) {
	r := newRig(t, desktoptest.Options{}, "chromium", "setxkbmap")
	page := filepath.Join(r.desk.Home, "page.html")
	r.ok(os.WriteFile(page, []byte(`<textarea autofocus style="width:100%;height:100%" onmousemove="document.title='ready'; this.onmousemove=null"
		ondblclick="document.title='double'"
		onkeydown="if (event.ctrlKey && event.keyCode==83) { document.title='got '+this.value; this.value=''; return false }"></textarea>`), 0o600))
	r.desk.MustRun(t, "chromium", "--no-sandbox", "--no-first-run", "--disable-gpu", "--password-store=basic",
		"--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND", "--app=file://"+page)
	// It drops input until it has drawn the page.
	nudge := 0
	ready := r.window("ready", func(w screen.Window) bool {
		nudge++
		r.ok(r.Move(r.ctx, screen.Centre(w.Bounds.Add(image.Pt(nudge%2, 0)))))
		return w.Title == "ready"
	})
	r.ok(r.Click(r.ctx, screen.Centre(ready.Bounds), screen.Left, 2))
	last := r.titled("double")
	for _, layout := range []string{"us", "ru"} {
		r.sh("setxkbmap " + layout)
		text := layout + " é😀 Zoo " + manyCharacters(100)
		r.ok(r.Type(r.ctx, text))
		r.press("ctrl+s")
		last = r.window("retitled", func(w screen.Window) bool { return w.ID == last.ID && w.Title != last.Title })
		if last.Title != "got "+text {
			t.Errorf("typed %q\n %q", text, last.Title)
		}
	}
}

func TestDesktopSavesUnderARussianLayout(t *testing.T) {
	r := newRig(t, desktoptest.Options{}, "mousepad", "setxkbmap")
	r.sh("setxkbmap ru")
	file := filepath.Join(r.desk.Home, "note.txt")
	r.ok(os.WriteFile(file, nil, 0o600))
	r.desk.MustRun(t, "mousepad", "--disable-server", file)
	r.window("mousepad's", func(w screen.Window) bool { return strings.Contains(w.Title, "note.txt") && w.Focused })
	const text = "Привет, café"
	r.ok(r.Type(r.ctx, text))
	r.press("ctrl+s")
	r.eventually("the file holds the text", func() bool {
		saved, _ := os.ReadFile(file)
		return strings.TrimSpace(string(saved)) == text
	})
}

func TestDesktopLongTextIsWholeAndCanBeStopped(t *testing.T) {
	r := newRig(t, desktoptest.Options{})
	p := r.probe("gtk", "editor")
	p.types(strings.Repeat("All good books sell 1100 copies.\n", 200))

	ctx, cancel := context.WithCancel(r.ctx)
	defer cancel()
	tap, err := r.openTap(ctx)
	r.ok(err)
	go tap.each(func(e input) {
		if e.kind == xproto.KeyPress {
			cancel()
		}
	})
	text := strings.Repeat("Stop Me ", 20000)
	if err := r.Type(ctx, text); !errors.Is(err, context.Canceled) {
		t.Errorf("a stop gives %v", err)
	}
	if got := p.text(); got == "" || got == text || !strings.HasPrefix(text, got) {
		t.Errorf("after a stop it holds %d characters", len(got))
	}
	for _, bad := range []string{"a\x1bb", "a\xffb"} {
		if err := r.Type(r.ctx, bad); err == nil || p.text() != "" {
			t.Errorf("%q gives %v", bad, err)
		}
	}
}

func TestDesktopChords(t *testing.T) {
	r := newRig(t, desktoptest.Options{}, "setxkbmap")
	p := r.probe("gtk", "editor")
	r.press("ctrl+shift+k ctrl+plus alt+left ctrl+f20 ctrl+é")
	p.expect("chord", "<Primary><Shift>K", "<Primary><Shift>plus", "<Alt>Left", "<Primary>F20", "<Primary>eacute")
	r.sh("setxkbmap ru")
	r.ok(r.Type(r.ctx, "qk"))
	r.press("ctrl+k ctrl+shift+k")
	p.expect("chord", "<Primary>k", "<Primary><Shift>K")
}

func BenchmarkDesktopTypeField(b *testing.B) {
	r := newRig(b, desktoptest.Options{})
	for b.Loop() {
		r.ok(r.Type(r.ctx, "Ada.Lovelace@example.org"))
	}
}

func TestDesktopStalledProgramHoldsUpShortCallsToo(t *testing.T) {
	r := newRig(t, desktoptest.Options{})
	p := r.probe("gtk", "editor")
	r.ok(syscall.Kill(p.PID, syscall.SIGSTOP))
	defer func() { _ = syscall.Kill(p.PID, syscall.SIGCONT) }()
	ctx, cancel := context.WithTimeout(r.ctx, 2*time.Second)
	defer cancel()
	for typed := 0; r.Type(ctx, strings.Repeat("ab", 32)) == nil; {
		if typed += 64; typed > lead {
			t.Fatalf("%d characters wait for a program that reads none", typed)
		}
	}
}
