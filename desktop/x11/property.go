package x11

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/jezek/xgb/xproto"

	"github.com/oa/oa/desktop/screen"
)

// A property has been asked for, and is read once. That of a window which has just closed is empty.
type property struct{ cookie xproto.GetPropertyCookie }

func (d *Display) property(w xproto.Window, name xproto.Atom) property {
	const mostWords = 4096
	return property{xproto.GetProperty(d.conn, false, w, name, xproto.GetPropertyTypeAny, 0, mostWords)}
}

func (p property) bytes() []byte {
	reply, err := p.cookie.Reply()
	if err != nil {
		return nil
	}
	return reply.Value
}

func words[T ~uint32](data []byte) (list []T) {
	for ; len(data) >= 4; data = data[4:] {
		list = append(list, T(order.Uint32(data)))
	}
	return list
}

func (p property) atoms() []xproto.Atom     { return words[xproto.Atom](p.bytes()) }
func (p property) windows() []xproto.Window { return words[xproto.Window](p.bytes()) }

func (p property) number() (uint32, bool) {
	if list := words[uint32](p.bytes()); list != nil {
		return list[0], true
	}
	return 0, false
}

func (p property) margins() (screen.Margins, bool) {
	m := words[uint32](p.bytes())
	if len(m) < 4 {
		return screen.Margins{}, false
	}
	return screen.Margins{Left: int(int32(m[0])), Right: int(int32(m[1])), Top: int(int32(m[2])), Bottom: int(int32(m[3]))}, true
}

func (p property) text() string { return strings.TrimRight(decodeText(p.bytes()), "\x00") }

// decodeText goes by the bytes, since programs put UTF-8 where Latin-1 is declared.
func decodeText(data []byte) string {
	if utf8.Valid(data) {
		return string(data)
	}
	runes := make([]rune, len(data))
	for i, b := range data {
		runes[i] = rune(b)
	}
	return string(runes)
}

func hasAny(list []xproto.Atom, wanted ...xproto.Atom) bool {
	return slices.ContainsFunc(wanted, func(a xproto.Atom) bool { return slices.Contains(list, a) })
}

// message sends a client message about a window. One to the root is for the window manager.
func (d *Display) message(to, about xproto.Window, kind xproto.Atom, data ...uint32) error {
	var mask uint32
	if to == d.root {
		mask = xproto.EventMaskSubstructureNotify | xproto.EventMaskSubstructureRedirect
	}
	event := make([]byte, packetSize)
	copy(event, slices.Concat([]byte{xproto.ClientMessage, 32, 0, 0}, u32(about), u32(kind), u32(data...)))
	return xproto.SendEventChecked(d.conn, false, to, mask, string(event)).Check()
}
