package x11

import (
	"github.com/jezek/xgb/xproto"

	"github.com/oa/oa/desktop/screen"
)

// The requests of the keyboard extension, which xgb lacks.
const (
	xkbUseExtension, xkbGetState, xkbLatchLockState, xkbGetMap = 0, 4, 5, 8

	coreKeyboard = 0x100
)

func (d *Display) useKeyboardExtension() []byte {
	return request(d.opcodes[extKeyboard], xkbUseExtension, u16(1, 0))
}

// lockModifiers encodes the setting of the affected locks. It also clears what sticky keys have latched.
func (d *Display) lockModifiers(affected, locked byte) []byte {
	return request(d.opcodes[extKeyboard], xkbLatchLockState, u16(coreKeyboard), []byte{affected, locked, 0, 0, 0xff, 0, 0, 0, 0, 0})
}

// A keySet has a bit for each keycode.
type keySet [32]byte

func (s *keySet) has(code byte) bool { return s[code/8]&(1<<(code%8)) != 0 }
func (s *keySet) add(code byte)      { s[code/8] |= 1 << (code % 8) }
func (s *keySet) remove(code byte)   { s[code/8] &^= 1 << (code % 8) }

type keyboardState struct {
	// held, latched and locked are masks of modifiers.
	held, latched, locked byte
	group                 int
	down                  keySet
}

func (d *Display) keyboardState() (keyboardState, error) {
	asked := xproto.QueryKeymap(d.conn)
	state, err := d.ask(request(d.opcodes[extKeyboard], xkbGetState, u16(coreKeyboard))).Reply()
	if err != nil {
		return keyboardState{}, err
	}
	keys, err := asked.Reply()
	if err != nil {
		return keyboardState{}, err
	}
	return keyboardState{held: state[9], latched: state[10], locked: state[11], group: int(state[12]), down: keySet(keys.Keys)}, nil
}

func (d *Display) keymap() (*keymap, error) {
	const typesSymbolsAndModifiers = 7
	reply, err := d.ask(request(d.opcodes[extKeyboard], xkbGetMap, u16(coreKeyboard, typesSymbolsAndModifiers), make([]byte, 20))).Reply()
	if err != nil {
		return nil, err
	}
	m := &keymap{first: int(reply[17]), end: int(reply[17]) + int(reply[20])}
	data := reply[40:]
	for range reply[15] {
		t, entries, preserves := keyType{mask: data[0]}, int(data[5]), data[6] != 0
		for data = data[8:]; len(t.entries) < entries; data = data[8:] {
			t.entries = append(t.entries, levelEntry{active: data[0] != 0, modifiers: data[1], level: int(data[2])})
		}
		if preserves {
			data = data[4*entries:]
		}
		m.types = append(m.types, t)
	}
	for code := m.first; code < m.end; code++ {
		end := 8 + 4*int(order.Uint16(data[6:]))
		m.keys[code] = key{types: [4]byte(data), groupInfo: data[4], width: int(data[5]), syms: words[screen.Key](data[8:end])}
		data = data[end:]
	}
	for range reply[33] {
		m.keys[data[0]].modifiers, data = data[1], data[2:]
	}
	return m, nil
}
