//go:build linux

package wayland

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/oa/oa/desktop/screen"
	"github.com/oa/oa/desktop/wayland/keymap"
	"github.com/oa/oa/desktop/wayland/wire"
)

const (
	virtualKeyboards = "zwp_virtual_keyboard_manager_v1"

	createKeyboard                      = 0
	setKeymap, keyboardKey, setModifier = 0, 1, 2
	xkbText                             = 1

	// Keys go in bursts with gaps between, since a compositor hangs up on a program whose socket it has filled.
	burst    = 8
	burstGap = 16 * time.Millisecond
	// mapRest is the wait before places in the keymap change hands. X programs fetch the map only when they get to a key.
	mapRest = 300 * time.Millisecond
)

// A virtualKeyboard has its own keymap and lock state, so the owner's layout and Caps Lock do not matter.
// Every key goes down and up within one write, so nothing can be left held.
type virtualKeyboard struct {
	d    *display
	id   wire.ID
	keys keymap.Map
	// stale is set while the compositor lacks keys.
	stale bool
}

func (k *virtualKeyboard) prepare(ctx context.Context) error {
	if k.id != 0 {
		return nil
	}
	return k.d.plugIn(ctx, hasKeyboard, func() error {
		k.id, k.stale = k.d.conn.Create(k.d.manager(virtualKeyboards, 1).Do(createKeyboard, k.d.seat, wire.New{}), nil), true
		return k.upload()
	})
}

func (k *virtualKeyboard) upload() error {
	if !k.stale {
		return nil
	}
	text := k.keys.String()
	file, err := wire.Memory(len(text) + 1)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := file.WriteAt([]byte(text), 0); err != nil {
		return err
	}
	k.d.conn.Send(k.id.Do(setKeymap, wire.Uint(xkbText), wire.File{File: file}, wire.Uint(len(text)+1)))
	k.stale = false
	return nil
}

// admit returns how many of keys can now be struck, which is one at least.
func (k *virtualKeyboard) admit(ctx context.Context, keys []screen.Key) (int, error) {
	n, changed := k.keys.Admit(keys)
	if n == 0 && len(keys) > 0 {
		if err := pause(ctx, mapRest); err != nil {
			return 0, err
		}
		k.keys = keymap.Map{}
		n, changed = k.keys.Admit(keys)
	}
	k.stale = k.stale || changed
	return n, k.upload()
}

// strike presses keys in order and releases them in reverse. The compositor does not derive the modifiers' state
// from a virtual keyboard's keys, and Xwayland derives it from nothing else, so both are sent.
func (k *virtualKeyboard) strike(keys ...screen.Key) (requests []wire.Request) {
	var codes []keymap.Code
	for _, key := range keys {
		stroke, _ := k.keys.Stroke(key)
		for _, code := range append(stroke.Held, stroke.Code) {
			if !slices.Contains(codes, code) {
				codes = append(codes, code)
			}
		}
	}
	var held uint32
	toggle := func(code keymap.Code, state wire.Uint) {
		requests = append(requests, k.id.Do(keyboardKey, now(), wire.Uint(code), state))
		if code.Mask() != 0 {
			held ^= code.Mask()
			requests = append(requests, k.id.Do(setModifier, wire.Uint(held), wire.Uint(0), wire.Uint(0), wire.Uint(0)))
		}
	}
	for _, code := range codes {
		toggle(code, pressed)
	}
	for _, code := range slices.Backward(codes) {
		toggle(code, released)
	}
	return requests
}

func (k *virtualKeyboard) press(ctx context.Context, chord screen.Chord) error {
	// Only the last key of a chord can need a place.
	if _, err := k.admit(ctx, chord[max(len(chord)-1, 0):]); err != nil {
		return err
	}
	k.d.conn.Send(k.strike(chord...)...)
	return k.d.conn.Sync(ctx)
}

// write spells out for Chromium the characters beyond 16 bits, such as emoji, which it cuts short when they come from a key.
func (k *virtualKeyboard) write(ctx context.Context, text []rune) error {
	wide := func(r rune) bool { return r > 0xffff }
	if slices.ContainsFunc(text, wide) && k.d.chromiumHasFocus(ctx) {
		for i := slices.IndexFunc(text, wide); i >= 0; i = slices.IndexFunc(text, wide) {
			if err := k.writeKeys(ctx, text[:i]); err != nil {
				return err
			}
			// One write, so that a stop cannot leave it half spelled.
			requests := k.strike(screen.Ctrl, screen.Shift, 'u')
			for _, digit := range fmt.Sprintf("%x ", text[i]) {
				requests = append(requests, k.strike(screen.KeyOf(digit))...)
			}
			if err := k.send(ctx, requests); err != nil {
				return err
			}
			text = text[i+1:]
		}
	}
	return k.writeKeys(ctx, text)
}

// chromiumHasFocus also finds Electron programs, by a file that lies beside them all.
func (d *display) chromiumHasFocus(ctx context.Context) bool {
	windows, _ := d.Windows(ctx)
	return slices.ContainsFunc(windows, func(w screen.Window) bool {
		program, err := os.Readlink(fmt.Sprintf("/proc/%d/exe", w.PID))
		if err != nil || !w.Focused {
			return false
		}
		_, err = os.Stat(fmt.Sprintf("/proc/%d/root%s/chrome_100_percent.pak", w.PID, filepath.Dir(program)))
		return err == nil
	})
}

// send sends one burst.
func (k *virtualKeyboard) send(ctx context.Context, requests []wire.Request) error {
	if err := pause(ctx, burstGap); err != nil {
		return err
	}
	k.d.conn.Send(requests...)
	return k.d.conn.Sync(ctx)
}

func (k *virtualKeyboard) writeKeys(ctx context.Context, text []rune) error {
	keys := make([]screen.Key, len(text))
	for i, r := range text {
		keys[i] = screen.KeyOf(r)
	}
	for len(keys) > 0 {
		n, err := k.admit(ctx, keys)
		if err != nil {
			return err
		}
		for some := range slices.Chunk(keys[:n], burst) {
			var requests []wire.Request
			for _, key := range some {
				requests = append(requests, k.strike(key)...)
			}
			if err := k.send(ctx, requests); err != nil {
				return err
			}
		}
		keys = keys[n:]
	}
	return nil
}
