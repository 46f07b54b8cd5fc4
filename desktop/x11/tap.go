package x11

import (
	"context"
	"errors"
	"image"
	"slices"

	"github.com/jezek/xgb/xproto"

	"github.com/oa/oa/desktop/screen"
)

// An input is one event of the keyboard or the pointer.
type input struct {
	kind, detail byte
	time         xproto.Timestamp
	at           image.Point
	// state has the modifiers and the group from before the event.
	state uint16
	// own is set for what oa made.
	own bool
}

// A tap reads all input through the RECORD extension, which no program can notice. oa's requests
// come in the same stream, each just ahead of the event that it makes. That tells its events from
// the owner's exactly, even where those are synthetic too, as over VNC.
type tap struct {
	wire     *wire
	testCode byte
	// announced is the event that oa's last request makes, if that has yet to come.
	announced input
}

// The kinds of RECORD's replies.
const fromServer, fromClient = 0, 1

// openTap returns once it is recording, which it does until ctx ends.
func (d *Display) openTap(ctx context.Context) (*tap, error) {
	const createContext, enableContext = 1, 5
	w, hangUp, err := d.openWire(ctx)
	if err != nil {
		return nil, err
	}
	stop := context.AfterFunc(ctx, hangUp)
	record, test := d.opcodes[extRecord], d.opcodes[extTest]
	var wanted [24]byte
	copy(wanted[0:], []byte{opGetInputFocus, opGetInputFocus})
	if test != 0 {
		copy(wanted[4:], append([]byte{test, test}, u16(fakeInput, fakeInput)...))
	}
	copy(wanted[18:], []byte{xproto.KeyPress, xproto.MotionNotify})
	_, err = w.ask(slices.Concat(
		request(record, createContext, u32(w.client(), 0, 1, 1, d.hands.wire.client()), wanted[:]),
		request(record, enableContext, u32(w.client()))))
	if err == nil {
		err = d.keepFlowing(ctx)
	}
	if err != nil {
		stop()
		hangUp()
		if ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		return nil, err
	}
	return &tap{wire: w, testCode: test}, nil
}

// keepFlowing asks the server something after each input, until ctx ends. X.Org holds recorded
// events back until it next writes to any client, which on a still desktop may be never.
func (d *Display) keepFlowing(ctx context.Context) error {
	const selectEvents, queryVersion, everyMaster = 46, 47, 1
	const rawKeysButtonsAndMotion uint32 = 0b11111 << 13
	if !d.has(extInput) {
		return nil
	}
	w, hangUp, err := d.openWire(ctx)
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, hangUp)
	// From version 2.1 on, raw events come also during a grab.
	if _, err = w.ask(request(d.opcodes[extInput], queryVersion, u16(2, 2))); err == nil {
		err = w.run(request(d.opcodes[extInput], selectEvents, u32(d.root), u16(1, 0, everyMaster, 1), u32(rawKeysButtonsAndMotion)))
	}
	if errors.Is(err, screen.ErrGone) {
		return err
	}
	go func() {
		for packet, err := w.next(); err == nil; packet, err = w.next() {
			if packet[0] == genericEvent {
				_, _ = w.Write(request(opGetInputFocus, 0))
			}
		}
	}()
	return nil
}

// each calls on for every input, until the tap closes.
func (t *tap) each(on func(input)) {
	for {
		packet, err := t.wire.next()
		if err != nil {
			return
		}
		switch data := packet[packetSize:]; {
		case packet[0] != replyPacket:
		case packet[1] == fromClient:
			t.readRequests(data)
		case packet[1] == fromServer:
			for ; len(data) >= packetSize; data = data[packetSize:] {
				on(t.readEvent(data))
			}
		}
	}
}

// readRequests keeps the last. Each batch ends with one that makes no event, so that an event which the server dropped is not awaited.
func (t *tap) readRequests(data []byte) {
	for len(data) >= 4 {
		size := min(max(4*int(order.Uint16(data[2:])), 4), len(data))
		if t.announced = (input{}); data[0] == t.testCode && size >= 8 {
			t.announced = input{kind: data[4], detail: data[5]}
		}
		data = data[size:]
	}
}

func (t *tap) readEvent(data []byte) input {
	e := input{
		kind: data[0] & 0x7f, detail: data[1], time: xproto.Timestamp(order.Uint32(data[4:])), state: order.Uint16(data[28:]),
		at: image.Pt(int(int16(order.Uint16(data[20:]))), int(int16(order.Uint16(data[22:])))),
	}
	// A button's number may have been mapped to another.
	if e.kind == t.announced.kind && (e.kind > xproto.KeyRelease || e.detail == t.announced.detail) {
		e.own, t.announced = true, input{}
	}
	return e
}
