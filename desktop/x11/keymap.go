package x11

import (
	"slices"

	"github.com/jezek/xgb/xproto"

	"github.com/oa/oa/desktop/screen"
)

// A keymap says what each key writes. A group is one of the layouts that the owner switches between.
type keymap struct {
	first, end int
	types      []keyType
	keys       [256]key
}

// A keyType says which modifiers select which of a key's levels.
type keyType struct {
	mask    byte
	entries []levelEntry
}

type levelEntry struct {
	active    bool
	modifiers byte
	level     int
}

type key struct {
	// types has an index for each group, and syms has width levels for each.
	types     [4]byte
	groupInfo byte
	width     int
	syms      []screen.Key
	// modifiers are those that the key sets.
	modifiers byte
}

const mostGroups = 4

// symbol returns what a key gives, in canonical form.
func (m *keymap) symbol(code byte, group int, modifiers byte) screen.Key {
	const clamp, redirect = 0x40, 0x80
	k := &m.keys[code]
	switch groups := int(k.groupInfo & 0x0f); {
	case groups == 0:
		return noSymbol
	case group < groups:
	case k.groupInfo&clamp != 0:
		group = groups - 1
	case k.groupInfo&redirect != 0:
		group = int(k.groupInfo>>4&3) % groups
	default:
		group %= groups
	}
	t, level := m.types[k.types[group]], 0
	if i := slices.IndexFunc(t.entries, func(e levelEntry) bool { return e.active && e.modifiers == modifiers&t.mask }); i >= 0 {
		level = t.entries[i].level
	}
	if level >= k.width {
		return noSymbol
	}
	return canonical(k.syms[group*k.width+level])
}

// modifier returns a key that sets a modifier under this name, and its mask. Both are 0 if there is none.
func (m *keymap) modifier(sym screen.Key, group int) (code, mask byte) {
	for code := m.first; code < m.end; code++ {
		if mask := m.keys[code].modifiers; mask != 0 && m.symbol(byte(code), group, 0) == sym {
			return byte(code), mask
		}
	}
	return 0, 0
}

// spare lists the keycodes that mean nothing.
func (m *keymap) spare() (codes []byte) {
	for code := m.first; code < m.end; code++ {
		if k := m.keys[code]; k.modifiers == 0 && !slices.ContainsFunc(k.syms, func(sym screen.Key) bool { return sym != noSymbol }) {
			codes = append(codes, byte(code))
		}
	}
	return codes
}

// A stroke is the keys that give a keysym: any modifiers, and then the key itself.
type stroke []byte

func (s stroke) code() byte { return s[len(s)-1] }

// strokes returns the easiest way to each keysym of a group.
func (m *keymap) strokes(group int) map[screen.Key]stroke {
	type way struct {
		keys stroke
		mask byte
	}
	ways := []way{{}}
	if shift, mask := m.modifier(screen.Shift, group); mask == xproto.ModMaskShift {
		ways = append(ways, way{stroke{shift}, mask})
	}
	if altGr, mask := m.modifier(level3Shift, group); mask != 0 {
		for _, w := range ways {
			ways = append(ways, way{append(stroke{altGr}, w.keys...), w.mask | mask})
		}
	}
	// Keys that real keyboards have come first, since a virtual machine or a remote desktop goes by the keycode.
	const exotic = 136
	found := make(map[screen.Key]stroke, 512)
	for _, codes := range [][2]int{{m.first, min(exotic, m.end)}, {exotic, m.end}} {
		for _, w := range ways {
			for code := codes[0]; code < codes[1]; code++ {
				if sym := m.symbol(byte(code), group, w.mask); sym != noSymbol && found[sym] == nil {
					found[sym] = append(slices.Clip(w.keys), byte(code))
				}
			}
		}
	}
	return found
}

// role returns the modifier of a chord that a key is, on either side of the keyboard, or noSymbol.
func (m *keymap) role(code byte) screen.Key {
	switch sym := m.symbol(code, 0, 0); sym {
	case screen.Shift, screen.Ctrl, screen.Alt, screen.Super:
		return sym
	case screen.Shift + 1, screen.Ctrl + 1, screen.Alt + 1, screen.Super + 1:
		return sym - 1
	case metaLeft, metaLeft + 1:
		return screen.Alt
	}
	return noSymbol
}

// shortcut returns a key's name in a chord. Under a layout in another script, that is its Latin letter.
func (m *keymap) shortcut(code byte, group int) screen.Key {
	const lastLatin = 0x24f
	sym := m.symbol(code, group, 0)
	if r, writes := sym.Rune(); !writes || r <= lastLatin {
		return sym
	}
	for other := range mostGroups {
		if latin := m.symbol(code, other, 0); latin > ' ' && latin <= '~' {
			return latin
		}
	}
	for first, row := range map[byte]string{24: "qwertyuiop[]", 38: "asdfghjkl;'`", 52: "zxcvbnm,./"} {
		if code >= first && int(code-first) < len(row) {
			return screen.Key(row[code-first])
		}
	}
	return sym
}

// heedsCapsLock reports whether the lock selects one of a key's levels. Programs make capitals for the other keys themselves.
func (m *keymap) heedsCapsLock(code byte, group int) bool {
	k := &m.keys[code]
	return m.types[k.types[group%max(int(k.groupInfo&0x0f), 1)]].mask&xproto.ModMaskLock != 0
}
