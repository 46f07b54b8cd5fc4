package macos

import (
	"fmt"
	"slices"

	"github.com/oa/oa/desktop/screen"
)

// A keyCode is a place on the keyboard, whatever is printed there.
type keyCode uint16

const (
	keyReturn  keyCode = 0x24
	keyTab     keyCode = 0x30
	keySpace   keyCode = 0x31
	keyCommand keyCode = 0x37
	keyShift   keyCode = 0x38
	keyOption  keyCode = 0x3a
	keyControl keyCode = 0x3b
)

// flags is CGEventFlags.
type flags uint64

const (
	flagShift    flags = 1 << 17
	flagControl  flags = 1 << 18
	flagOption   flags = 1 << 19
	flagCommand  flags = 1 << 20
	flagPad      flags = 1 << 21
	flagFunction flags = 1 << 23
)

// flag is 0 unless the key is a modifier.
func (k keyCode) flag() flags {
	return map[keyCode]flags{keyShift: flagShift, keyControl: flagControl, keyOption: flagOption, keyCommand: flagCommand}[k]
}

var functionKeys = [...]keyCode{0x7a, 0x78, 0x63, 0x76, 0x60, 0x61, 0x62, 0x64, 0x65, 0x6d, 0x67, 0x6f, 0x69, 0x6b, 0x71, 0x6a, 0x40, 0x4f, 0x50, 0x5a}

// kind is what a real keyboard adds to the key's events. The system's shortcuts, such as ctrl+left, need it.
func (k keyCode) kind() flags {
	switch {
	case k >= 0x7b && k <= 0x7e:
		return flagPad | flagFunction
	case k >= 0x72 && k <= 0x79, slices.Contains(functionKeys[:], k):
		return flagFunction
	}
	return 0
}

// namedKey returns a key that is the same in every layout.
func namedKey(k screen.Key) (keyCode, bool) {
	if k >= screen.F1 && k < screen.F1+screen.Key(len(functionKeys)) {
		return functionKeys[k-screen.F1], true
	}
	code, found := map[screen.Key]keyCode{
		screen.Enter: keyReturn, screen.Tab: keyTab, ' ': keySpace, screen.Backspace: 0x33, screen.Escape: 0x35, screen.Menu: 0x6e,
		screen.Insert: 0x72, screen.Home: 0x73, screen.PageUp: 0x74, screen.Delete: 0x75, screen.End: 0x77, screen.PageDown: 0x79,
		screen.LeftKey: 0x7b, screen.RightKey: 0x7c, screen.Down: 0x7d, screen.Up: 0x7e,
		screen.Super: keyCommand, screen.Shift: keyShift, screen.Alt: keyOption, screen.Ctrl: keyControl,
	}[k]
	return code, found
}

// A legend is what one key writes.
type legend struct {
	Code                                       keyCode
	Plain, Shift, Option, ShiftOption, Command rune
}

// A keymap is the present layout, and then the Latin one that takes shortcuts in its place.
type keymap [][]legend

// find returns the key that writes r, after the modifiers that it needs.
func (m keymap) find(r rune, command bool) []keyCode {
	for _, layout := range m {
		var best []keyCode
		for _, key := range layout {
			var way []keyCode
			switch {
			case command && key.Command == r:
				// Some layouts turn into QWERTY while Command is down.
				return []keyCode{key.Code}
			case key.Plain == r:
				way = []keyCode{key.Code}
			case key.Shift == r:
				way = []keyCode{keyShift, key.Code}
			case key.Option == r:
				way = []keyCode{keyOption, key.Code}
			case key.ShiftOption == r:
				way = []keyCode{keyShift, keyOption, key.Code}
			}
			if way != nil && (best == nil || len(way) < len(best)) {
				best = way
			}
		}
		// Cyrillic layouts put Latin letters under Option, which would make it another shortcut.
		if best != nil && (r < 'a' || r > 'z' || len(best) == 1) {
			return best
		}
	}
	return nil
}

// keysOf returns what to hold for a chord, in order. It never guesses at a layout: the key for cmd+a in America is cmd+q in France.
func keysOf(chord screen.Chord, present func() (keymap, error)) (keys []keyCode, _ error) {
	for _, k := range chord {
		code, named := namedKey(k)
		needed := []keyCode{code}
		if !named {
			r, writes := k.Rune()
			if !writes {
				return nil, fmt.Errorf("oa cannot press %q on a Mac; use another shortcut, or the menu", k)
			}
			m, err := present()
			if err != nil {
				return nil, err
			}
			if needed = m.find(r, slices.Contains(chord, screen.Super)); needed == nil {
				return nil, fmt.Errorf("the keyboard layout has no key %q; switch to one that has, or enter it with desktop_type", k)
			}
		}
		for _, key := range needed {
			if !slices.Contains(keys, key) {
				keys = append(keys, key)
			}
		}
	}
	return keys, nil
}
