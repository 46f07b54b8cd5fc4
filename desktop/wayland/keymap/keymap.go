// Package keymap writes the XKB keymap of a virtual keyboard, and reads which characters another keymap has.
//
// Toolkits look at key codes as well as at symbols: Chromium drops a key that no real keyboard has, and shortcuts
// fall back on positions. So the map is a US keyboard, and every other character is lent a place on the third or
// fourth level of one of its writing keys.
package keymap

import (
	"fmt"
	"slices"
	"strings"

	"github.com/oa/oa/desktop/screen"
)

// A Code is a Linux input event code.
type Code uint32

// A Stroke is a key, and the modifiers that select its level.
type Stroke struct {
	Held []Code
	Code Code
}

const (
	leftCtrl, leftShift, leftAlt, rightAlt, leftMeta Code = 29, 42, 56, 100, 125

	levelThree screen.Key = 0xfe03
	// xkbOffset is added to a Code to give XKB's.
	xkbOffset = 8
	// usKeys is the number of keys in rows.
	usKeys = 47
)

// rows are the writing keys of a US keyboard.
var rows = [...]struct {
	first          Code
	plain, shifted string
}{
	{2, "1234567890-=", "!@#$%^&*()_+"},
	{16, "qwertyuiop[]", "QWERTYUIOP{}"},
	{30, "asdfghjkl;'`", `ASDFGHJKL:"~`},
	{43, `\zxcvbnm,./`, "|ZXCVBNM<>?"},
}

type namedKey struct {
	key  screen.Key
	code Code
}

var namedKeys = [...]namedKey{
	{screen.Escape, 1}, {screen.Backspace, 14}, {screen.Tab, 15}, {screen.Enter, 28}, {' ', 57}, {screen.CapsLock, 58},
	{screen.Print, 99}, {screen.Home, 102}, {screen.Up, 103}, {screen.PageUp, 104}, {screen.LeftKey, 105}, {screen.RightKey, 106},
	{screen.End, 107}, {screen.Down, 108}, {screen.PageDown, 109}, {screen.Insert, 110}, {screen.Delete, 111}, {screen.Pause, 119},
	{screen.Menu, 127}, {screen.Ctrl, leftCtrl}, {screen.Shift, leftShift}, {screen.Alt, leftAlt}, {screen.Super, leftMeta}, {levelThree, rightAlt},
}

var functionKeys = [...]Code{59, 60, 61, 62, 63, 64, 65, 66, 67, 68, 87, 88, 183, 184, 185, 186, 187, 188, 189, 190, 191, 192, 193, 194}

// Mask returns the bit that holding c sets in a Map's modifier state.
func (c Code) Mask() uint32 {
	switch c {
	case leftShift:
		return 1 << 0
	case leftCtrl:
		return 1 << 2
	case leftAlt:
		return 1 << 3
	case leftMeta:
		return 1 << 6
	case rightAlt:
		return 1 << 7
	}
	return 0
}

// US returns where a US keyboard has k.
func US(k screen.Key) (Stroke, bool) {
	if i := slices.IndexFunc(namedKeys[:], func(n namedKey) bool { return n.key == k }); i >= 0 {
		return Stroke{Code: namedKeys[i].code}, true
	}
	if k >= screen.F1 && int(k-screen.F1) < len(functionKeys) {
		return Stroke{Code: functionKeys[k-screen.F1]}, true
	}
	for _, row := range rows {
		if i := strings.IndexRune(row.plain, rune(k)); i >= 0 {
			return Stroke{Code: row.first + Code(i)}, true
		}
		if i := strings.IndexRune(row.shifted, rune(k)); i >= 0 {
			return Stroke{[]Code{leftShift}, row.first + Code(i)}, true
		}
	}
	return Stroke{}, false
}

// A Map is a US keyboard with guests. The zero value has none.
type Map struct{ guests []screen.Key }

// Admit finds places for keys in order, and returns how many of them the map now has, and whether it changed.
func (m *Map) Admit(keys []screen.Key) (n int, changed bool) {
	for i, k := range keys {
		if _, ok := m.Stroke(k); ok {
			continue
		}
		if len(m.guests) == 2*usKeys {
			return i, changed
		}
		m.guests, changed = append(m.guests, k), true
	}
	return len(keys), changed
}

// Stroke returns where the map has k.
func (m *Map) Stroke(k screen.Key) (Stroke, bool) {
	place := slices.Index(m.guests, k)
	if place < 0 {
		return US(k)
	}
	held := []Code{rightAlt}
	if place >= usKeys {
		held, place = append(held, leftShift), place-usKeys
	}
	for _, row := range rows {
		if place < len(row.plain) {
			return Stroke{held, row.first + Code(place)}, true
		}
		place -= len(row.plain)
	}
	return Stroke{}, false
}

func (m *Map) guest(place int) string {
	if place >= len(m.guests) {
		return "NoSymbol"
	}
	return fmt.Sprintf("%#x", uint32(m.guests[place]))
}

// frame includes no file, since the compositor may have none. Xwayland needs the virtual modifiers and an indicator.
const frame = `xkb_keymap {
xkb_keycodes "oa" { minimum = 8; maximum = 255; indicator 1 = "Caps Lock";
%s};
xkb_types "oa" {
virtual_modifiers Alt, Super, LevelThree;
type "ONE_LEVEL" { modifiers = none; level_name[Level1] = "Any"; };
type "TWO_LEVEL" { modifiers = Shift; map[Shift] = Level2; level_name[Level1] = "Base"; level_name[Level2] = "Shift"; };
type "FOUR_LEVEL" { modifiers = Shift+Mod5; map[Shift] = Level2; map[Mod5] = Level3; map[Shift+Mod5] = Level4;
 level_name[Level1] = "Base"; level_name[Level2] = "Shift"; level_name[Level3] = "Third"; level_name[Level4] = "Fourth"; };
};
xkb_compatibility "oa" {
virtual_modifiers Alt, Super, LevelThree;
interpret Alt_L+AnyOf(all) { virtualModifier = Alt; action = SetMods(modifiers=modMapMods); };
interpret Super_L+AnyOf(all) { virtualModifier = Super; action = SetMods(modifiers=modMapMods); };
interpret ISO_Level3_Shift+AnyOf(all) { virtualModifier = LevelThree; action = SetMods(modifiers=modMapMods); };
interpret Any+AnyOf(all) { action = SetMods(modifiers=modMapMods); };
};
xkb_symbols "oa" { name[Group1] = "English (US)";
%smodifier_map Shift { <K42> }; modifier_map Control { <K29> }; modifier_map Mod1 { <K56> };
modifier_map Mod4 { <K125> }; modifier_map Mod5 { <K100> };
};
};
`

// String returns the map in XKB's text format.
func (m *Map) String() string {
	var codes, symbols strings.Builder
	add := func(code Code, kind, levels string) {
		fmt.Fprintf(&codes, "<K%d> = %d;\n", code, code+xkbOffset)
		fmt.Fprintf(&symbols, "key <K%d> { type = %q, symbols[Group1] = [ %s ] };\n", code, kind, levels)
	}
	for _, n := range namedKeys {
		if n.key == screen.Tab {
			add(n.code, "TWO_LEVEL", "Tab, ISO_Left_Tab")
		} else {
			add(n.code, "ONE_LEVEL", fmt.Sprintf("%#x", uint32(n.key)))
		}
	}
	for i, code := range functionKeys {
		add(code, "ONE_LEVEL", fmt.Sprintf("F%d", i+1))
	}
	place := 0
	for _, row := range rows {
		for i := range len(row.plain) {
			add(row.first+Code(i), "FOUR_LEVEL", fmt.Sprintf("%#x, %#x, %s, %s", row.plain[i], row.shifted[i], m.guest(place), m.guest(place+usKeys)))
			place++
		}
	}
	return fmt.Sprintf(frame, &codes, &symbols)
}
