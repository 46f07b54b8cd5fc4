package x11

import (
	"context"
	"image"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
)

// keyboards lists the devices behind the one keyboard that programs see. XTEST's, which is oa's, comes first.
func (d *Display) keyboards() (ids []byte) {
	const listDevices, entrySize, attachedKeyboard = 2, 8, 3
	if !d.has(extInput) {
		return nil
	}
	reply, err := d.ask(request(d.opcodes[extInput], listDevices)).Reply()
	if err != nil {
		return nil
	}
	for i := range int(reply[8]) {
		if entry := reply[packetSize+entrySize*i:]; entry[6] == attachedKeyboard {
			ids = append(ids, entry[4])
		}
	}
	return ids
}

// physicallyDown returns the keys that are down on any keyboard, also those that oa has lifted.
func (d *Display) physicallyDown() (down keySet) {
	const queryDeviceState, keyClass, keysAt = 30, 0, packetSize + 4
	ask := func(id byte) *xgb.Cookie { return d.ask(request(d.opcodes[extInput], queryDeviceState, []byte{id})) }
	for _, cookie := range each(d.keyboards(), ask) {
		if reply, err := cookie.Reply(); err == nil && len(reply) >= keysAt+len(down) && reply[packetSize] == keyClass {
			for i := range down {
				down[i] |= reply[keysAt+i]
			}
		}
	}
	return down
}

// fakeOn encodes the press or release of a key on a keyboard other than oa's.
func (d *Display) fakeOn(keyboard, kind, code byte) []byte {
	event := d.fake(d.firstInputEvent+1+kind-xproto.KeyPress, code, 0, image.Point{})
	event[len(event)-1] = keyboard
	return event
}

// claimKeyboard makes the server show the layout of oa's keyboard. Each may have its own, and it shows
// that of the last one used. The release of a key that is not down reaches no program.
func (d *Display) claimKeyboard(ctx context.Context) error {
	return d.send(ctx, batch{events: d.fake(xproto.KeyRelease, byte(d.setup.MinKeycode), 0, image.Point{})})
}

// announceKeyboard changes to another keyboard and back. Only that makes Chromium read the map again.
func (d *Display) announceKeyboard(ctx context.Context) error {
	if ids := d.keyboards(); len(ids) > 1 {
		// The keyboard may just have been unplugged, and a lost connection shows below.
		_ = d.send(ctx, batch{events: d.fakeOn(ids[len(ids)-1], xproto.KeyRelease, byte(d.setup.MinKeycode))})
	}
	return d.claimKeyboard(ctx)
}
