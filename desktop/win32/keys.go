package win32

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode"

	"github.com/oa/oa/desktop/screen"
)

type virtualKey uint16

const (
	vkTab     virtualKey = 0x09
	vkEnter   virtualKey = 0x0d
	vkShift   virtualKey = 0x10
	vkCtrl    virtualKey = 0x11
	vkAlt     virtualKey = 0x12
	vkWin     virtualKey = 0x5b
	vkWinToo  virtualKey = 0x5c
	vkF1      virtualKey = 0x70
	vkShiftL  virtualKey = 0xa0
	vkAltR    virtualKey = 0xa5
	vkNothing virtualKey = 0xe8
)

// namedKey returns a key that is the same in every layout, or 0.
func namedKey(k screen.Key) virtualKey {
	if k >= screen.F1 && k < screen.F1+24 {
		return vkF1 + virtualKey(k-screen.F1)
	}
	return map[screen.Key]virtualKey{
		screen.Backspace: 0x08, screen.Tab: vkTab, screen.Enter: vkEnter, screen.Pause: 0x13, screen.CapsLock: 0x14, screen.Escape: 0x1b, ' ': 0x20,
		screen.PageUp: 0x21, screen.PageDown: 0x22, screen.End: 0x23, screen.Home: 0x24,
		screen.LeftKey: 0x25, screen.Up: 0x26, screen.RightKey: 0x27, screen.Down: 0x28,
		screen.Print: 0x2c, screen.Insert: 0x2d, screen.Delete: 0x2e, screen.Menu: 0x5d,
		screen.Shift: vkShift, screen.Ctrl: vkCtrl, screen.Alt: vkAlt, screen.Super: vkWin,
	}[k]
}

// extended keys share a scan code with another. Without the flag, an arrow is a key of the number pad, where Shift selects nothing.
func (k virtualKey) extended() bool {
	return k >= 0x21 && k <= 0x28 || k >= 0x2c && k <= 0x2e || k >= vkWin && k <= 0x5d
}

// A keyboard is one layout.
type keyboard struct {
	// find is VkKeyScanEx: the key in the low byte and its modifiers in the high one, or -1.
	find func(r uint16) int16
	scan func(virtualKey) uint16
}

// keys returns what to hold for a chord, in order.
func (b keyboard) keys(chord screen.Chord) (keys []virtualKey, err error) {
	shortcut := slices.ContainsFunc(chord, func(k screen.Key) bool { return k.Modifies() && k != screen.Shift })
	for _, k := range chord {
		needed := b.keysFor(k, shortcut)
		if needed == nil {
			return nil, fmt.Errorf("the keyboard layout has no key %q; switch to one that has, or enter it with desktop_type", k)
		}
		for _, key := range needed {
			if !slices.Contains(keys, key) {
				keys = append(keys, key)
			}
		}
	}
	return keys, nil
}

func (b keyboard) keysFor(k screen.Key, shortcut bool) (keys []virtualKey) {
	if key := namedKey(k); key != 0 {
		return []virtualKey{key}
	}
	r, writes := k.Rune()
	// Shortcuts are bound to these codes even where the key writes Cyrillic, or needs Shift for its digit.
	if shortcut && (r >= 'a' && r <= 'z' || r >= '0' && r <= '9') {
		return []virtualKey{virtualKey(unicode.ToUpper(r))}
	}
	if !writes || r > 0xffff {
		return nil
	}
	found := b.find(uint16(r))
	// Higher bits ask for a Kana or a vendor's modifier.
	if found < 0 || found>>8 > 7 {
		return nil
	}
	for bit, modifier := range []virtualKey{vkShift, vkCtrl, vkAlt} {
		if found>>(8+bit)&1 != 0 {
			keys = append(keys, modifier)
		}
	}
	return append(keys, virtualKey(found&0xff))
}

// stroke presses keys in order and releases them in reverse.
func (b keyboard) stroke(keys ...virtualKey) []input {
	batch := make([]input, 2*len(keys))
	for i, key := range keys {
		var flags uint32
		if key.extended() {
			flags = keyExtended
		}
		scan := b.scan(key)
		batch[i], batch[len(batch)-1-i] = keyEvent(key, scan, flags), keyEvent(key, scan, flags|keyUp)
	}
	return batch
}

func (b keyboard) chordEvents(chord screen.Chord) ([]input, error) {
	keys, err := b.keys(chord)
	if err != nil && len(chord) == 1 {
		if r, writes := chord[0].Rune(); writes {
			return unicodeEvents(r), nil
		}
	}
	return b.stroke(keys...), err
}

// textEvents yields a batch for each character.
func (b keyboard) textEvents(text string) iter.Seq[[]input] {
	return func(yield func([]input) bool) {
		for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
			batch := unicodeEvents(r)
			switch r {
			case '\n', '\r':
				batch = b.stroke(vkEnter)
			case '\t':
				batch = b.stroke(vkTab)
			}
			if !yield(batch) {
				return
			}
		}
	}
}

// released returns the events that let go of whatever the start of a batch left down.
func released(sent []input) (ups []input) {
	for _, in := range sent {
		up := in
		switch b := button(in.mouse.flags); {
		case in.kind == inputKeyboard:
			up.key().flags |= keyUp
		case b == mouseLeftDown, b == mouseRightDown, b == mouseMiddleDown:
			up = b.up()
		}
		if ups = slices.DeleteFunc(ups, func(due input) bool { return due == up }); up != in {
			ups = slices.Insert(ups, 0, up)
		}
	}
	return ups
}
