package x11

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"
	"unicode"

	"github.com/jezek/xgb/xproto"

	"github.com/oa/oa/desktop/screen"
)

// loanKept is how long borrowed keys stay after their last use. Every change of the map makes all programs read it again.
const loanKept = 2 * time.Second

// A loan is the spare keycodes that have been given what the layout lacks. A program looks a
// keycode up only when it gets round to the event, so the meaning has to stay until then.
type loan struct {
	// keys has what each gives alone and with Shift.
	keys map[byte][2]screen.Key
	// readers are the windows that were sent such keys, and may not have read them.
	readers []xproto.Window
	// uses tells a repayment that was waiting for the readers whether they have been sent more.
	uses  int
	timer *time.Timer
}

func (l *loan) has(code byte) bool {
	_, ok := l.keys[code]
	return ok
}

// forgetReplaced drops the keys that have got another meaning since, as with a new layout.
func (l *loan) forgetReplaced(m *keymap) {
	maps.DeleteFunc(l.keys, func(code byte, syms [2]screen.Key) bool { return m.symbol(code, 0, 0) != syms[0] })
}

func remap(code byte, syms [2]screen.Key) []byte {
	return request(opChangeKeyboardMapping, 1, []byte{code, byte(len(syms)), 0, 0}, u32(syms[:]...))
}

func (l *loan) repayment() (requests []byte) {
	for code := range l.keys {
		requests = append(requests, remap(code, [2]screen.Key{})...)
	}
	return requests
}

func (t *typist) noteReader() {
	l := &t.hands.loan
	l.uses++
	if w := t.focusedClient(); !slices.Contains(l.readers, w) {
		l.readers = append(l.readers, w)
	}
}

// vacancies returns keycodes that may be given a meaning. When all are taken, it waits until they have been read.
func (t *typist) vacancies(ctx context.Context) ([]byte, error) {
	if spare := t.layout.spare(); spare != nil {
		return spare, nil
	}
	l := &t.hands.loan
	if len(l.keys) == 0 {
		return nil, errors.New("the keyboard layout lacks a character, and has no unused key to put it on; copy the text and paste it instead")
	}
	for _, w := range l.readers {
		if err := t.awaitReader(ctx, w, readingTime); err != nil {
			return nil, err
		}
	}
	l.readers = nil
	maps.DeleteFunc(t.strokes, func(_ screen.Key, s stroke) bool { return l.has(s.code()) })
	return slices.Sorted(maps.Keys(l.keys)), nil
}

// borrow finds keys for the first of syms, and for as many of the others as there is room for.
func (t *typist) borrow(ctx context.Context, syms []screen.Key) error {
	codes, err := t.vacancies(ctx)
	if err != nil {
		return err
	}
	var wanted []screen.Key
	for _, sym := range syms {
		if len(wanted) == 2*len(codes) {
			break
		}
		if t.strokes[sym] == nil && !slices.Contains(wanted, sym) {
			wanted = append(wanted, sym)
		}
	}
	if err := t.bind(ctx, codes, wanted); err != nil {
		return err
	}
	if t.strokes[syms[0]] == nil {
		return fmt.Errorf("another program took back the key for %q at once; copy the text and paste it instead", syms[0])
	}
	return nil
}

// borrowOne returns a key that gives sym by itself.
func (t *typist) borrowOne(ctx context.Context, sym screen.Key) (byte, error) {
	for code, syms := range t.hands.loan.keys {
		if syms == [2]screen.Key{sym, shifted(sym)} {
			return code, nil
		}
	}
	codes, err := t.vacancies(ctx)
	if err != nil {
		return 0, err
	}
	return codes[0], t.bind(ctx, codes, []screen.Key{sym})
}

// bind puts two keysyms on each key.
func (t *typist) bind(ctx context.Context, codes []byte, syms []screen.Key) error {
	l := &t.hands.loan
	if l.keys == nil {
		l.keys = map[byte][2]screen.Key{}
	}
	if len(syms)%2 == 1 {
		syms = append(syms, shifted(syms[len(syms)-1]))
	}
	var requests []byte
	for i, code := range codes[:len(syms)/2] {
		l.keys[code] = [2]screen.Key(syms[2*i:])
		requests = append(requests, remap(code, l.keys[code])...)
	}
	if err := t.insure(ctx, nil); err != nil {
		return err
	}
	if err := t.hands.wire.run(requests); err != nil {
		return err
	}
	if err := t.announceKeyboard(ctx); err != nil {
		return err
	}
	// Tk reads the keys that have come before it heeds the news of the map ahead of them.
	if err := t.awaitReader(ctx, t.focusedClient(), pacingTime); err != nil {
		return err
	}
	return t.readLayout()
}

func shifted(sym screen.Key) screen.Key {
	if r, writes := sym.Rune(); writes {
		return screen.KeyOf(unicode.ToUpper(r))
	}
	return sym
}

func (d *Display) scheduleRepayment() {
	l := &d.hands.loan
	if l.timer != nil {
		l.timer.Stop()
	}
	if len(l.keys) > 0 {
		l.timer = time.AfterFunc(loanKept, func() {
			_ = d.do(d.hands.closing, func(ctx context.Context) error { return d.repay(ctx, time.Minute) })
		})
	}
}

// repay makes the borrowed keys spare again, once their readers have caught up or patience has run out.
func (d *Display) repay(ctx context.Context, patience time.Duration) error {
	h := &d.hands
	if err := h.turn.take(ctx); err != nil {
		return err
	}
	readers, uses := slices.Clone(h.loan.readers), h.loan.uses
	// A program that is stuck must not keep oa's hands from others.
	h.turn.yield()
	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for _, w := range readers {
		_ = d.ping(waiting, w, readingTime)
	}
	if err := h.turn.take(ctx); err != nil {
		return err
	}
	defer h.turn.yield()
	if ctx.Err() != nil || h.loan.uses != uses || len(h.loan.keys) == 0 {
		return context.Cause(ctx)
	}
	if err := d.claimKeyboard(ctx); err != nil {
		return err
	}
	m, err := d.keymap()
	if err != nil {
		return err
	}
	h.loan.forgetReplaced(m)
	if err := h.wire.run(h.loan.repayment()); err != nil {
		return err
	}
	h.loan.keys, h.loan.readers = nil, nil
	return d.insure(ctx, nil)
}
