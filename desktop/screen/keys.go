package screen

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/oa/oa/internal/suggest"
)

// A Key is an X keysym, which Wayland and the portals use too.
type Key uint32

// The keys that write nothing. F2 to F24 follow F1.
const (
	Backspace Key = 0xff08
	Tab       Key = 0xff09
	Enter     Key = 0xff0d
	Pause     Key = 0xff13
	Escape    Key = 0xff1b
	Home      Key = 0xff50
	LeftKey   Key = 0xff51
	Up        Key = 0xff52
	RightKey  Key = 0xff53
	Down      Key = 0xff54
	PageUp    Key = 0xff55
	PageDown  Key = 0xff56
	End       Key = 0xff57
	Print     Key = 0xff61
	Insert    Key = 0xff63
	Menu      Key = 0xff67
	F1        Key = 0xffbe
	Shift     Key = 0xffe1
	Ctrl      Key = 0xffe3
	CapsLock  Key = 0xffe5
	Alt       Key = 0xffe9
	// Super is Command on macOS, and the Windows key.
	Super  Key = 0xffeb
	Delete Key = 0xffff
)

const (
	functionKeys = 24
	// unicodeKeys is added to a character beyond Latin-1.
	unicodeKeys = 0x01000000
)

// KeyOf returns the key that writes r.
func KeyOf(r rune) Key {
	switch {
	case r == '\n':
		return Enter
	case r == '\t':
		return Tab
	case r <= unicode.MaxLatin1:
		return Key(r)
	}
	return Key(unicodeKeys + r)
}

// Rune returns the character of a key that KeyOf can return, Enter and Tab aside.
func (k Key) Rune() (rune, bool) {
	if k > unicodeKeys && k <= unicodeKeys+unicode.MaxRune {
		return rune(k - unicodeKeys), true
	}
	return rune(k), k >= ' ' && k <= unicode.MaxLatin1
}

// Modifies reports whether k is held with other keys.
func (k Key) Modifies() bool { return k == Shift || k == Ctrl || k == Alt || k == Super }

// keyNames has each key's own name first.
var keyNames = map[Key][]string{
	Backspace: {"backspace"}, Tab: {"tab"}, Enter: {"enter", "return"}, Pause: {"pause"}, Escape: {"escape", "esc"},
	Home: {"home"}, End: {"end"}, PageUp: {"pageup", "pgup", "prior"}, PageDown: {"pagedown", "pgdn", "next"},
	LeftKey: {"left", "arrowleft", "leftarrow"}, RightKey: {"right", "arrowright", "rightarrow"},
	Up: {"up", "arrowup", "uparrow"}, Down: {"down", "arrowdown", "downarrow"},
	Print: {"print", "printscreen"}, Insert: {"insert", "ins"}, Menu: {"menu"}, Delete: {"delete", "del"}, CapsLock: {"capslock"},
	Shift: {"shift"}, Ctrl: {"ctrl", "control"}, Alt: {"alt", "option"}, Super: {"super", "cmd", "command", "win", "windows", "meta"},
	' ': {"space", "spacebar"}, '+': {"plus"}, '-': {"minus"}, ',': {"comma"}, '.': {"period", "dot"}, '/': {"slash"}, '=': {"equal", "equals"},
}

func (k Key) String() string {
	r, writes := k.Rune()
	switch {
	case keyNames[k] != nil:
		return keyNames[k][0]
	case k >= F1 && k < F1+functionKeys:
		return "f" + strconv.Itoa(int(k-F1)+1)
	case writes:
		return string(r)
	}
	return fmt.Sprintf("%#x", uint32(k))
}

// A Chord is keys that go down in order and up in reverse: modifiers, and then at most one other. A letter is in lower case.
type Chord []Key

func (c Chord) String() string {
	names := make([]string, len(c))
	for i, k := range c {
		names[i] = k.String()
	}
	return strings.Join(names, "+")
}

// ParseChords reads chords with spaces or commas between, such as "ctrl+a ctrl+c". "control shift s" is one chord, as people say it.
func ParseChords(text string) (chords []Chord, err error) {
	var held Chord
	for _, name := range keyWords(text) {
		key, err := parseKey(name)
		if err != nil {
			return nil, err
		}
		// A capital alone means Shift. After a modifier it is only how shortcuts are printed.
		if r, _ := utf8.DecodeRuneInString(name); len(held) == 0 && len(name) == utf8.RuneLen(r) && unicode.IsUpper(r) {
			held = Chord{Shift}
		}
		if !slices.Contains(held, key) {
			held = append(held, key)
		}
		if !key.Modifies() {
			chords, held = append(chords, held), nil
		}
	}
	if held != nil {
		chords = append(chords, held)
	}
	if chords == nil {
		return nil, errors.New(`no key is named; write them as in "ctrl+s" or "tab tab enter"`)
	}
	return chords, nil
}

// keyWords cuts text into the names of keys. A separator where a name is due is that key, as in "ctrl++".
func keyWords(text string) (names []string) {
	due := true
	for text = strings.TrimSpace(text); text != ""; text = strings.TrimSpace(text) {
		end := strings.IndexAny(text, "+-, \t\n")
		switch {
		case end < 0:
			end = len(text)
		case end == 0 && !due:
			text, due = text[1:], true
			continue
		case end == 0:
			end = 1
		}
		name := text[:end]
		text, due = text[end:], false
		if last := len(names) - 1; last >= 0 && len(name) > 1 && namedKey(names[last]+name) != 0 {
			names[last] += name
		} else {
			names = append(names, name)
		}
	}
	return names
}

func namedKey(name string) Key {
	name = strings.ReplaceAll(strings.ToLower(name), "_", "")
	for key, names := range keyNames {
		if slices.Contains(names, name) {
			return key
		}
	}
	return 0
}

func parseKey(name string) (Key, error) {
	lower := strings.ToLower(name)
	if r, size := utf8.DecodeRuneInString(lower); size == len(lower) && unicode.IsPrint(r) {
		return KeyOf(r), nil
	}
	if key := namedKey(name); key != 0 {
		return key, nil
	}
	if n, err := strconv.Atoi(strings.TrimPrefix(lower, "f")); err == nil && lower[0] == 'f' && n >= 1 && n <= functionKeys {
		return F1 + Key(n-1), nil
	}
	all := slices.Concat(slices.Collect(maps.Values(keyNames))...)
	slices.Sort(all)
	if nearest, distance := suggest.Nearest(lower, all); distance <= 2 {
		return 0, fmt.Errorf("there is no key %q; did you mean %q?", name, nearest)
	}
	return 0, fmt.Errorf("there is no key %q; name keys as in ctrl+s, enter or f5, and enter text with desktop_type", name)
}
