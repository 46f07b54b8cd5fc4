package x11

import (
	"context"
	"errors"
	"fmt"
	"image"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"github.com/jezek/xgb/xproto"

	"github.com/oa/oa/desktop/screen"
	"github.com/oa/oa/internal/proc"
)

const (
	fakeInput = 2
	// lastEventsTime lets the server finish what a killed oa had sent, before the guardian undoes it.
	lastEventsTime = 30 * time.Millisecond
	// closeTime is how long Close waits for a program to read the keys that were borrowed for it.
	closeTime = 2 * time.Second
)

// hands is the state of input. Only whoever has the turn uses it.
type hands struct {
	turn     turn
	wire     *wire
	guardian *proc.Guardian
	// unlocked is the lock modifiers, such as Caps Lock, that are switched off until the action ends.
	unlocked byte
	loan     loan
	// ahead counts the characters since a program last caught up. A long text comes in many calls.
	ahead int
	// lifted is set once a key that the owner held has been released for them. Watch reads it at any time.
	lifted atomic.Bool

	// closing cancels the action in progress.
	closing context.Context
	close   func()
}

func (d *Display) openHands(ctx context.Context) (err error) {
	h := &d.hands
	h.closing, h.close = context.WithCancel(d.life)
	if h.wire, _, err = d.openWire(ctx); err != nil {
		return err
	}
	context.AfterFunc(d.life, func() {
		_ = h.turn.take(context.Background())
		defer h.turn.yield()
		if h.guardian != nil {
			h.guardian.Close()
			h.guardian = nil
		}
	})
	if d.has(extKeyboard) {
		_, err = h.wire.ask(d.useKeyboardExtension())
	}
	return err
}

func (d *Display) closeHands() {
	d.hands.close()
	ctx, cancel := context.WithTimeout(context.Background(), closeTime)
	defer cancel()
	// Should this fail, the guardian does it.
	_ = d.do(ctx, func(ctx context.Context) error { return d.repay(ctx, closeTime/2) })
}

// act runs one action of the hands, after any other has ended.
func (d *Display) act(ctx context.Context, action func(context.Context) error) error {
	if err := d.need("input", extTest, extKeyboard); err != nil {
		return err
	}
	h := &d.hands
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(h.closing, cancel)()
	if h.closing.Err() != nil {
		return gone(errors.New("it was closed"))
	}
	return d.do(ctx, func(ctx context.Context) error {
		if err := h.turn.take(ctx); err != nil {
			return err
		}
		defer h.turn.yield()
		if err := d.refuseLocked(); err != nil {
			return err
		}
		err := action(ctx)
		if h.unlocked != 0 {
			if relockErr := h.wire.run(d.lockModifiers(h.unlocked, h.unlocked)); relockErr != nil {
				return relockErr
			}
			h.unlocked = 0
		}
		if h.guardian != nil && !errors.Is(err, screen.ErrGone) {
			_ = d.insure(ctx, nil)
		}
		return err
	})
}

// A batch is input that reaches the server in one write.
type batch struct {
	events []byte
	// undo releases all that events press.
	undo []byte
}

// fake encodes an event, which the server makes after a pause in milliseconds.
func (d *Display) fake(kind, detail byte, pause uint32, at image.Point) []byte {
	return request(d.opcodes[extTest], fakeInput, []byte{kind, detail, 0, 0}, u32(pause, uint32(d.root), 0, 0), u16(at.X, at.Y), make([]byte, 8))
}

// hold adds the press of a key or a button, and returns its release.
func (d *Display) hold(b *batch, press, detail byte, pause uint32) []byte {
	release := d.fake(press+xproto.KeyRelease-xproto.KeyPress, detail, 0, image.Point{})
	b.events, b.undo = append(b.events, d.fake(press, detail, pause, image.Point{})...), append(b.undo, release...)
	return release
}

// send plays a batch, unless ctx has ended.
func (d *Display) send(ctx context.Context, b batch) error {
	if b.undo != nil {
		if err := d.insure(ctx, b.undo); err != nil {
			return err
		}
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return d.hands.wire.run(b.events)
}

// insure tells the guardian how to put the desktop right, should oa be killed from now on.
func (d *Display) insure(ctx context.Context, undo []byte) error {
	h := &d.hands
	if h.unlocked != 0 {
		undo = slices.Concat(undo, d.lockModifiers(h.unlocked, h.unlocked))
	}
	will := []proc.Bequest{{Pause: lastEventsTime, Data: undo}}
	if len(h.loan.keys) > 0 {
		will = append(will, proc.Bequest{Pause: readingTime, Data: h.loan.repayment()})
	}
	if h.guardian != nil {
		if h.guardian.Leave(will...) == nil {
			return nil
		}
		h.guardian.Close()
	}
	var err error
	if h.guardian, err = d.startGuardian(ctx); err == nil {
		err = h.guardian.Leave(will...)
	}
	if err != nil {
		return fmt.Errorf("nothing was pressed, since the process that releases keys after a crash did not start: %w", err)
	}
	return nil
}

func (d *Display) startGuardian(ctx context.Context) (*proc.Guardian, error) {
	w, hangUp, err := d.openWire(ctx)
	if err != nil {
		return nil, err
	}
	defer hangUp()
	if _, err := w.ask(d.useKeyboardExtension()); err != nil {
		return nil, err
	}
	socket, err := w.Conn.(interface{ File() (*os.File, error) }).File()
	if err != nil {
		return nil, err
	}
	defer socket.Close()
	return d.children.Guard(socket)
}

// lift releases the keys that the owner holds, which would change the meaning of oa's. They are not
// pressed again: if the owner let go meanwhile, they would be stuck.
func (d *Display) lift(ctx context.Context, keys keySet) error {
	var b batch
	for code := range 256 {
		if keys.has(byte(code)) {
			b.events = append(b.events, d.fake(xproto.KeyRelease, byte(code), 0, image.Point{})...)
		}
	}
	d.hands.lifted.Store(true)
	return d.send(ctx, b)
}
