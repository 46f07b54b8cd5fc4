package x11

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/jezek/xgb/xproto"

	"github.com/oa/oa/desktop/screen"
)

const (
	// burst is how many characters are sent between two looks at the context and at the owner's keys.
	burst = 8
	// lead is how many characters oa may be ahead of the program, and so how many can still arrive after a stop.
	lead = 128
)

// A typist is the keyboard during one action.
type typist struct {
	*Display
	layout  *keymap
	group   int
	strokes map[screen.Key]stroke
	// keepLocks leaves Caps Lock as it is.
	keepLocks bool
	// last is the key that was pressed last.
	last byte
	// borrowed says that the batch in the making has a borrowed key.
	borrowed bool
}

// Type implements screen.Input.
func (d *Display) Type(ctx context.Context, text string) error {
	syms, err := keysOf(text)
	if err != nil {
		return err
	}
	return d.atKeyboard(ctx, false, func(ctx context.Context, t *typist) error {
		for len(syms) > 0 {
			if d.hands.ahead >= lead {
				if err := t.catchUp(ctx); err != nil {
					return err
				}
				d.hands.ahead = 0
			}
			typed, err := t.typeSome(ctx, syms)
			if err != nil {
				return err
			}
			syms, d.hands.ahead = syms[typed:], d.hands.ahead+typed
		}
		return nil
	})
}

func keysOf(text string) (syms []screen.Key, err error) {
	if !utf8.ValidString(text) {
		return nil, errors.New("the text is not UTF-8, so none of it was typed")
	}
	for _, r := range strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text) {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return nil, fmt.Errorf("no key writes the control character %U, so none of the text was typed; press such keys by name", r)
		}
		syms = append(syms, screen.KeyOf(r))
	}
	return syms, nil
}

// typeSome types from the start of syms, and returns how many.
func (t *typist) typeSome(ctx context.Context, syms []screen.Key) (typed int, err error) {
	if t.strokes[syms[0]] == nil {
		if err := t.borrow(ctx, syms); err != nil {
			return 0, err
		}
	}
	if err := t.neutralise(ctx); err != nil {
		return 0, err
	}
	var b batch
	for ; typed < min(len(syms), burst) && t.strokes[syms[typed]] != nil; typed++ {
		t.strike(&b, t.strokes[syms[typed]])
	}
	return typed, t.play(ctx, b)
}

func (t *typist) catchUp(ctx context.Context) error {
	if err := t.awaitReader(ctx, t.focusedClient(), pacingTime); err != nil {
		return err
	}
	return t.refuseLocked()
}

// Press implements screen.Input.
func (d *Display) Press(ctx context.Context, chord screen.Chord) error {
	return d.atKeyboard(ctx, slices.Contains(chord, screen.CapsLock), func(ctx context.Context, t *typist) error {
		var keys stroke
		for _, sym := range chord {
			s, err := t.strokeInChord(ctx, sym)
			if err != nil {
				return err
			}
			for _, code := range s {
				if !slices.Contains(keys, code) {
					keys = append(keys, code)
				}
			}
		}
		if keys == nil {
			return errors.New("no key is named")
		}
		var b batch
		t.strike(&b, keys)
		return t.play(ctx, b)
	})
}

func (t *typist) strokeInChord(ctx context.Context, sym screen.Key) (stroke, error) {
	if sym.Modifies() {
		for code := t.layout.first; code < t.layout.end; code++ {
			if t.layout.role(byte(code)) == sym {
				return stroke{byte(code)}, nil
			}
		}
		return nil, fmt.Errorf("the keyboard layout has no %s key; `setxkbmap -option` removes the options that take it away", sym)
	}
	sym = canonical(sym)
	// The Shift of a key that was borrowed for text would make this another chord.
	if s := t.strokes[sym]; s != nil && (len(s) == 1 || !t.hands.loan.has(s.code())) {
		return s, nil
	}
	code, err := t.borrowOne(ctx, sym)
	return stroke{code}, err
}

// strike adds the presses of a stroke's keys, and their releases in reverse.
func (t *typist) strike(b *batch, s stroke) {
	var releases []byte
	for _, code := range s {
		// A release and a press in the same millisecond are how programs know a key that repeats by itself.
		var pause uint32
		if code == t.last {
			pause = 1
		}
		releases = append(t.hold(b, xproto.KeyPress, code, pause), releases...)
	}
	b.events, t.last = append(b.events, releases...), s.code()
	t.borrowed = t.borrowed || t.hands.loan.has(s.code())
}

// play sends a batch of strokes. Either window may get them when they move the focus.
func (t *typist) play(ctx context.Context, b batch) error {
	if t.borrowed {
		t.borrowed = false
		t.noteReader()
		defer t.noteReader()
	}
	return t.send(ctx, b)
}

func (d *Display) atKeyboard(ctx context.Context, keepLocks bool, action func(context.Context, *typist) error) error {
	return d.act(ctx, func(ctx context.Context) error {
		if err := d.claimKeyboard(ctx); err != nil {
			return err
		}
		t := &typist{Display: d, keepLocks: keepLocks}
		defer d.scheduleRepayment()
		if err := t.readLayout(); err != nil {
			return err
		}
		if err := t.neutralise(ctx); err != nil {
			return err
		}
		return action(ctx, t)
	})
}

func (t *typist) readLayout() (err error) {
	if t.layout, err = t.keymap(); err != nil {
		return err
	}
	t.hands.loan.forgetReplaced(t.layout)
	t.strokes = t.layout.strokes(t.group)
	return nil
}

// neutralise takes away all that would change the meaning of a stroke, and follows a change of group.
func (t *typist) neutralise(ctx context.Context) error {
	state, err := t.keyboardState()
	if err == nil && state.down != (keySet{}) {
		if err = t.lift(ctx, state.down); err == nil {
			state, err = t.keyboardState()
		}
	}
	if err != nil {
		return err
	}
	if state.group != t.group {
		t.group, t.strokes = state.group, t.layout.strokes(state.group)
	}
	if state.locked|state.latched == 0 || t.keepLocks {
		return nil
	}
	_, numbers := t.layout.modifier(numLock, 0)
	locks := state.locked &^ numbers
	if locks|state.latched == 0 {
		return nil
	}
	t.hands.unlocked |= locks
	if err := t.insure(ctx, nil); err != nil {
		return err
	}
	return t.hands.wire.run(t.lockModifiers(locks, 0))
}
