//go:build linux

package wayland

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/oa/oa/desktop/screen"
	"github.com/oa/oa/desktop/wayland/keymap"
	"github.com/oa/oa/desktop/wayland/portal"
	"github.com/oa/oa/desktop/wayland/wire"
)

const (
	// pasteRest lets a program hear of a new selection, and later fetch it.
	pasteRest = 250 * time.Millisecond
	// keyGap has the same reason as burstGap.
	keyGap = 4 * time.Millisecond
	// commonFunctionKeys are those that keymaps give their own symbols.
	commonFunctionKeys = 12
)

// A portalKeyboard can only press keys of the owner's layout, and the portal reports success for any other.
// So a line with a character that the layout may lack is pasted, and the clipboard's earlier text, or none, is put back.
type portalKeyboard struct {
	d       *display
	control *portal.Control
	sure    map[screen.Key]bool
}

func (k *portalKeyboard) prepare(ctx context.Context) (err error) {
	if k.control, err = k.d.control(ctx); err != nil {
		return err
	}
	if k.d.capabilities.Load()&hasKeyboard == 0 {
		// Mutter makes the device with its first event.
		if err := k.d.plugIn(ctx, hasKeyboard, func() error { return k.press(ctx, screen.Chord{screen.Shift}) }); err != nil {
			return err
		}
	}
	text, err := k.d.seatKeymap(ctx)
	k.sure = keymap.Sure(text)
	return err
}

// seatKeymap returns "" if the seat has no keyboard.
func (d *display) seatKeymap(ctx context.Context) (string, error) {
	const getKeyboard, release, onKeymap = 1, 0, 0
	if d.capabilities.Load()&hasKeyboard == 0 {
		return "", nil
	}
	maps := make(chan string, 1)
	id := d.conn.Create(d.seat.Do(getKeyboard, wire.New{}), func(e *wire.Event) {
		if e.Opcode == onKeymap {
			_, file, size := e.Uint(), e.File(), e.Uint()
			defer file.Close()
			text, _ := io.ReadAll(io.NewSectionReader(file, 0, int64(size)))
			wire.Offer(maps, string(text))
		}
	})
	defer d.conn.Send(id.Do(release))
	if err := d.conn.Sync(ctx); err != nil || len(maps) == 0 {
		return "", err
	}
	return <-maps, nil
}

// has reports whether the active layout is sure to have key.
func (k *portalKeyboard) has(key screen.Key) bool {
	if _, writes := key.Rune(); writes {
		return k.sure[key]
	}
	return key < screen.F1+commonFunctionKeys || key > screen.F1+2*commonFunctionKeys-1
}

// press falls back on a key's place on a US keyboard, as toolkits do for shortcuts under a layout without Latin letters.
func (k *portalKeyboard) press(ctx context.Context, chord screen.Chord) error {
	var sets []func(context.Context, bool) error
	for _, key := range chord {
		stroke, onUS := keymap.US(key)
		switch {
		case k.has(key):
			sets = append(sets, func(ctx context.Context, down bool) error { return k.control.Keysym(ctx, key, down) })
		case onUS:
			for _, code := range append(stroke.Held, stroke.Code) {
				sets = append(sets, func(ctx context.Context, down bool) error { return k.control.Keycode(ctx, uint32(code), down) })
			}
		default:
			return unsupportedError(fmt.Sprintf("this desktop may have no key for %q, and would drop it; enter it with desktop_type", key))
		}
	}
	return holdAll(ctx, sets)
}

func holdAll(ctx context.Context, sets []func(context.Context, bool) error) error {
	if len(sets) == 0 {
		return nil
	}
	return held(ctx, sets[0], func() error { return holdAll(ctx, sets[1:]) })
}

func (k *portalKeyboard) write(ctx context.Context, text []rune) (err error) {
	lacks := func(r rune) bool { return !k.has(screen.KeyOf(r)) }
	var giveBack func() error
	defer func() {
		if giveBack != nil {
			err = cmp.Or(err, giveBack())
		}
	}()
	for len(text) > 0 {
		// Enter and Tab are always pressed, since they may submit a form or move on in it.
		end := slices.IndexFunc(text, func(r rune) bool { return r == '\n' || r == '\t' })
		if end < 0 {
			end = len(text)
		}
		line := text[:max(end, 1)]
		text = text[len(line):]
		if slices.ContainsFunc(line, lacks) {
			if giveBack == nil {
				if giveBack, err = k.borrowClipboard(ctx); err != nil {
					return err
				}
			}
			if err := k.paste(ctx, string(line)); err != nil {
				return err
			}
			continue
		}
		for _, r := range line {
			if err := k.press(ctx, screen.Chord{screen.KeyOf(r)}); err != nil {
				return err
			}
			_ = pause(ctx, keyGap)
		}
	}
	return ctx.Err()
}

// borrowClipboard returns what takes the pasted text, which may be a password, off the clipboard again.
func (k *portalKeyboard) borrowClipboard(ctx context.Context) (giveBack func() error, err error) {
	before, _ := k.d.Pasted(ctx)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return func() error {
		// Even an empty text is copied, since a clipboard manager may bring back a selection that is only withdrawn.
		if err := k.d.Copy(context.WithoutCancel(ctx), before); err != nil {
			return fmt.Errorf("the text was pasted and is still on the clipboard, so copy something else: %w", err)
		}
		return nil
	}, nil
}

func (k *portalKeyboard) paste(ctx context.Context, text string) error {
	if err := k.d.offer(ctx, text, append(slices.Clip(textTypes), passwordHint)); err != nil {
		return fmt.Errorf("text that the keyboard layout may lack has to be pasted, but %w", err)
	}
	if err := pause(ctx, pasteRest); err != nil {
		return err
	}
	// Cutting this short could paste the earlier text.
	defer time.Sleep(pasteRest)
	return k.press(ctx, screen.Chord{screen.Ctrl, 'v'})
}
