package x11

import (
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/jezek/xgb/xproto"
	"golang.org/x/text/unicode/norm"

	"github.com/oa/oa/desktop/screen"
)

// A keyReader turns the owner's keys into text and chords.
type keyReader struct {
	// held has the modifier keys that are down.
	held map[byte]heldKey
	// alone is the Super key while nothing has been pressed with it.
	alone byte
	// accents are the dead keys that wait for a letter.
	accents []accent
	// Keys that wait behind a held click come without a state. lastState, from that click, stands in.
	lastState uint16
	lastClick xproto.Timestamp
}

type heldKey struct {
	role screen.Key
	mask byte
}

// An accent is what a dead key adds to a letter, and what it writes before a space.
type accent struct{ mark, alone rune }

const firstDeadKey screen.Key = 0xfe50

// deadKeys are in the order of their keysyms.
var deadKeys = [...]accent{
	{0x300, '`'}, {0x301, '\''}, {0x302, '^'}, {0x303, '~'}, {0x304, '¯'}, {0x306, '˘'}, {0x307, '˙'}, {0x308, '"'}, {0x30a, '°'}, {0x30b, '˝'},
	{0x30c, 'ˇ'}, {0x327, '¸'}, {0x328, '˛'}, {0x345, 'ͺ'}, {0x3099, '゛'}, {0x309a, '゜'}, {0x323, '.'}, {0x309, '?'}, {0x31b, '\''},
}

func (r *keyReader) click(at xproto.Timestamp, state keyboardState) {
	r.alone, r.accents = 0, nil
	r.lastClick, r.lastState = at, uint16(state.locked)|uint16(state.group)<<13
}

func (r *keyReader) stateOf(e input) (modifiers byte, group int) {
	if e.state != 0 || time.Duration(e.time-r.lastClick)*time.Millisecond > 2*holdTime {
		r.lastState = 0
	}
	state := e.state | r.lastState
	modifiers = byte(state)
	for _, k := range r.held {
		modifiers |= k.mask
	}
	return modifiers, groupOf(state)
}

func (r *keyReader) press(m *keymap, e input) *screen.Gesture {
	modifiers, group := r.stateOf(e)
	r.alone = 0
	role, mask := m.role(e.detail), m.keys[e.detail].modifiers
	if m.symbol(e.detail, group, 0) == level3Shift {
		role = level3Shift
		_, mask = m.modifier(level3Shift, group)
	}
	if role != noSymbol {
		if role == screen.Super && len(r.held) == 0 {
			r.alone = e.detail
		}
		if r.held == nil {
			r.held = map[byte]heldKey{}
		}
		r.held[e.detail] = heldKey{role, mask}
		return nil
	}
	var chord screen.Chord
	for _, name := range []screen.Key{screen.Ctrl, screen.Alt, screen.Super, screen.Shift} {
		if _, mask := m.modifier(name, 0); modifiers&mask != 0 || r.holds(name) {
			chord = append(chord, name)
		}
	}
	sym := offKeypad(m.symbol(e.detail, group, modifiers))
	if len(chord) == 0 || chord[0] == screen.Shift {
		if sym >= firstDeadKey && sym < firstDeadKey+screen.Key(len(deadKeys)) {
			return r.deadKey(deadKeys[sym-firstDeadKey])
		}
		if c, writes := sym.Rune(); writes {
			if modifiers&xproto.ModMaskLock != 0 && !m.heedsCapsLock(e.detail, group) {
				c = unicode.ToUpper(c)
			}
			return r.write(c)
		}
	}
	if !isKeypad(m.symbol(e.detail, group, 0)) {
		sym = m.shortcut(e.detail, group)
	}
	// A key that no chord can name, such as Num Lock or one for the volume, could not be replayed.
	if strings.HasPrefix(sym.String(), "0x") || sym == screen.CapsLock {
		return nil
	}
	cancelled := r.accents != nil && (sym == screen.Backspace || sym == screen.Escape)
	if r.accents = nil; cancelled {
		return nil
	}
	return &screen.Gesture{Chord: append(chord, sym)}
}

func (r *keyReader) holds(role screen.Key) bool {
	for _, k := range r.held {
		if k.role == role {
			return true
		}
	}
	return false
}

func (r *keyReader) release(e input) *screen.Gesture {
	delete(r.held, e.detail)
	if e.detail != r.alone {
		return nil
	}
	r.alone = 0
	return &screen.Gesture{Chord: screen.Chord{screen.Super}}
}

func (r *keyReader) deadKey(a accent) *screen.Gesture {
	if !slices.Contains(r.accents, a) {
		r.accents = append(r.accents, a)
		return nil
	}
	r.accents = nil
	// Struck twice, these two write the accent itself and not the quote that a space gives.
	switch a.mark {
	case 0x301:
		a.alone = '´'
	case 0x308:
		a.alone = '¨'
	}
	return &screen.Gesture{Text: string(a.alone)}
}

func (r *keyReader) write(c rune) *screen.Gesture {
	marked, apart := string(c), ""
	for _, a := range slices.Backward(r.accents) {
		marked, apart = marked+string(a.mark), string(a.alone)+apart
	}
	r.accents = nil
	switch composed := norm.NFC.String(marked); {
	case apart == "":
		return &screen.Gesture{Text: marked}
	case c == ' ':
		return &screen.Gesture{Text: apart}
	case utf8.RuneCountInString(composed) == 1:
		return &screen.Gesture{Text: composed}
	}
	return &screen.Gesture{Text: apart + string(c)}
}

const keypadSpace, keypadEqual screen.Key = 0xff80, 0xffbd

func isKeypad(sym screen.Key) bool { return sym >= keypadSpace && sym <= keypadEqual }

// offKeypad returns the main block's twin of a key on the keypad, and any other unchanged.
func offKeypad(sym screen.Key) screen.Key {
	const enter, home, end, insert, remove, multiply screen.Key = 0xff8d, 0xff95, 0xff9c, 0xff9e, 0xff9f, 0xffaa
	switch {
	case sym == enter:
		return screen.Enter
	case sym >= home && sym <= end:
		return screen.Home + sym - home
	case sym == insert:
		return screen.Insert
	case sym == remove:
		return screen.Delete
	case sym >= multiply && sym <= keypadEqual:
		return sym - keypadSpace
	}
	return sym
}
