//go:build linux

package wayland

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/oa/oa/desktop/screen"
	"github.com/oa/oa/desktop/wayland/portal"
	"github.com/oa/oa/desktop/wayland/wire"
)

// trigger spells a chord as sway and the GlobalShortcuts portal do. They differ in the name of Super.
func trigger(chord screen.Chord, super string) string {
	special := map[screen.Key]string{
		screen.Ctrl: "CTRL", screen.Alt: "ALT", screen.Shift: "SHIFT", screen.Super: super,
		screen.Escape: "Escape", screen.Pause: "Pause", screen.Enter: "Return", screen.Backspace: "BackSpace", ' ': "space",
	}
	names := make([]string, len(chord))
	for i, key := range chord {
		switch {
		case special[key] != "":
			names[i] = special[key]
		case key >= 'a' && key <= 'z' || key >= '0' && key <= '9':
			names[i] = key.String()
		case key >= screen.F1 && key < screen.Shift:
			names[i] = strings.ToUpper(key.String())
		default:
			// XKB takes any symbol by its number.
			names[i] = fmt.Sprintf("%#x", uint32(key))
		}
	}
	return strings.Join(names, "+")
}

// watchKey calls pressed, which must not wait, until ctx ends. It reports whether the desktop allows that.
func (d *display) watchKey(ctx context.Context, chord screen.Chord, pressed func()) bool {
	if s, ok := d.findSway(ctx); ok {
		return d.binding.watch(ctx, s, trigger(chord, "Mod4"), pressed) == nil
	}
	shortcut, err := d.stopKey.get(ctx, func() (*portal.Shortcut, error) {
		s, err := d.dbus(ctx)
		if err != nil {
			return nil, err
		}
		return s.portal.Shortcut("Make oa let go of the mouse and keyboard"), nil
	})
	return err == nil && shortcut.Watch(ctx, trigger(chord, "LOGO"), pressed) == nil
}

// swayBindings counts the watches of each chord, since one watch may begin before the last has quite ended.
type swayBindings struct {
	mu      sync.Mutex
	watches map[string]int
}

// The flags make it a binding beside the owner's own for the same keys, which it would otherwise replace.
const (
	bindingFlags   = "--no-warn --inhibited --locked "
	bindingCommand = "nop oa-stop"
)

func (b *swayBindings) watch(ctx context.Context, s sway, keys string, pressed func()) error {
	events, err := s.socket.dial(ctx)
	if err != nil {
		return err
	}
	unbind := "unbindsym " + bindingFlags + keys
	will, err := leaveWill(events, swayMessage(swayCommand, unbind))
	if err != nil {
		return errors.Join(err, events.Close())
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.watches == nil {
		b.watches = map[string]int{}
	}
	b.watches[keys]++
	context.AfterFunc(ctx, func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		if b.watches[keys]--; b.watches[keys] == 0 {
			_ = s.run(context.WithoutCancel(ctx), unbind)
		}
		will.revoke()
		_ = events.Close()
	})
	_ = events.SetDeadline(time.Now().Add(wire.Patience))
	if _, err = events.Write(swayMessage(swaySubscribe, `["binding"]`)); err == nil {
		_, err = readSway(events)
	}
	if err != nil {
		return err
	}
	_ = events.SetDeadline(time.Time{})
	go func() {
		for payload, err := readSway(events); err == nil; payload, err = readSway(events) {
			var event struct{ Binding struct{ Command string } }
			if json.Unmarshal(payload, &event) == nil && event.Binding.Command == bindingCommand {
				pressed()
			}
		}
	}()
	return s.run(ctx, "bindsym "+bindingFlags+keys+" "+bindingCommand)
}
