package macos

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"
)

const (
	keymapFlag = "-oa.keymap"
	// keymapLife lets a run of chords share one reading.
	keymapLife = 2 * time.Second
)

// The calls that tell the layout abort the process on any thread but the main one, and see a change of layout only through its run loop.
// So a short-lived copy of this program makes them, in init, which Go runs on the main thread.
func init() {
	if len(os.Args) != 2 || os.Args[1] != keymapFlag {
		return
	}
	m, err := readKeymap()
	if err == nil {
		err = json.NewEncoder(os.Stdout).Encode(m)
	}
	if err != nil {
		fmt.Fprint(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func (d *display) keymap(ctx context.Context) (keymap, error) {
	d.keymapMu.Lock()
	defer d.keymapMu.Unlock()
	if time.Since(d.keysRead) < keymapLife {
		return d.keys, nil
	}
	m, err := askKeymap(ctx)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("the keyboard layout cannot be read (%w); choose another input source, or use the menu in place of the shortcut", err))
	}
	d.keys, d.keysRead = m, time.Now()
	return m, nil
}

func askKeymap(ctx context.Context) (m keymap, _ error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	out, err := exec.CommandContext(ctx, self, keymapFlag).Output()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		return nil, fmt.Errorf("%w: %.200s", err, bytes.TrimSpace(exit.Stderr))
	} else if err != nil {
		return nil, err
	}
	err = json.Unmarshal(out, &m)
	return m, err
}

type carbon struct {
	present, latin func() ref
	property       func(source, key ref) ref
	keyboardType   func() uint8
	// The last two go on the stack on arm64, where Apple packs arguments; as pointers they need no packing.
	translate func(layout ref, key keyCode, action uint16, modifiers, keyboardType, options uint32, deadKey *uint32, room uint, length *uint, units *uint16) int32
}

func readKeymap() (m keymap, _ error) {
	var c carbon
	l := openFramework("Carbon")
	bind(l, &c.present, "TISCopyCurrentKeyboardLayoutInputSource")
	bind(l, &c.latin, "TISCopyCurrentASCIICapableKeyboardLayoutInputSource")
	bind(l, &c.property, "TISGetInputSourceProperty")
	bind(l, &c.keyboardType, "LMGetKbdType")
	bind(l, &c.translate, "UCKeyTranslate")
	layoutData := l.constant("kTISPropertyUnicodeKeyLayoutData")
	if err := cmp.Or(l.err, loadFoundation()); err != nil {
		return nil, err
	}
	for _, source := range []ref{c.present(), c.latin()} {
		if source == 0 {
			continue
		}
		if data := c.property(source, layoutData); data != 0 {
			m = append(m, c.legends(cf.dataBytes(data)))
		}
		source.release()
	}
	if m == nil {
		return nil, errors.New("the input source has no table of keys")
	}
	return m, nil
}

// legends leaves out the number pad, whose keys are other shortcuts.
func (c carbon) legends(layout ref) (keys []legend) {
	const command, shift, option, pressed, noDeadKeys = 1, 2, 8, 0, 1
	const lastCommon, yen, underscore = 0x32, 0x5d, 0x5e
	for code := range keyCode(underscore + 1) {
		if code > lastCommon && code < yen {
			continue
		}
		with := func(modifiers uint32) rune {
			var deadKey uint32
			var length uint
			var units [4]uint16
			if c.translate(layout, code, pressed, modifiers, uint32(c.keyboardType()), noDeadKeys, &deadKey, uint(len(units)), &length, &units[0]) != 0 || length != 1 {
				return 0
			}
			return rune(units[0])
		}
		keys = append(keys, legend{Code: code, Plain: with(0), Shift: with(shift), Option: with(option), ShiftOption: with(shift | option), Command: with(command)})
	}
	return keys
}
