package page

import (
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/chromedp/cdproto/input"
)

// The bits of a key event's modifiers.
const (
	alt = 1 << iota
	control
	meta
	shift
)

// A key is one of a US keyboard, or a character that has none there.
type key struct {
	name, code, text string
	number           int64
	modifiers        int64
}

var (
	modifierBits = map[string]int64{"Alt": alt, "Control": control, "Meta": meta, "Shift": shift}
	namedKeys    = map[string]int64{
		"Backspace": 8, "Tab": 9, "Enter": 13, "Shift": 16, "Control": 17, "Alt": 18, "Escape": 27, "PageUp": 33, "PageDown": 34, "End": 35, "Home": 36,
		"ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40, "Insert": 45, "Delete": 46, "Meta": 91, "ContextMenu": 93,
	}
	keyAliases = map[string]string{
		"return": "Enter", "esc": "Escape", "del": "Delete", "ctrl": "Control", "cmd": "Meta", "command": "Meta", "super": "Meta", "win": "Meta",
		"option": "Alt", "up": "ArrowUp", "down": "ArrowDown", "left": "ArrowLeft", "right": "ArrowRight", "pgup": "PageUp", "pgdn": "PageDown",
		"uparrow": "ArrowUp", "downarrow": "ArrowDown", "leftarrow": "ArrowLeft", "rightarrow": "ArrowRight", "space": " ", "spacebar": " ", "plus": "+", "minus": "-",
	}
	// macCommands are what macOS does for these keys outside the page, where a synthetic event does not pass.
	macCommands = map[string]string{"a": "selectAll", "c": "copy", "v": "paste", "x": "cut", "z": "undo"}
)

// The punctuation keys, each at the same place in all four.
const (
	plainMarks   = "`-=[]\\;',./"
	shiftedMarks = `~_+{}|:"<>?`
	markCodes    = "Backquote Minus Equal BracketLeft BracketRight Backslash Semicolon Quote Comma Period Slash"
	markNumbers  = "\xc0\xbd\xbb\xdb\xdd\xdc\xba\xde\xbc\xbe\xbf"
	// shiftedDigits begins with that of 0.
	shiftedDigits = ")!@#$%^&*("
)

func keyOf(r rune) key {
	k := key{name: string(r), text: string(r)}
	if unicode.IsUpper(r) || strings.ContainsRune(shiftedMarks+shiftedDigits, r) {
		k.modifiers = shift
	}
	upper := unicode.ToUpper(r)
	switch digit, mark := max(strings.IndexRune("0123456789", r), strings.IndexRune(shiftedDigits, r)), max(strings.IndexRune(plainMarks, r), strings.IndexRune(shiftedMarks, r)); {
	case r == ' ':
		k.code, k.number = "Space", ' '
	case r < utf8.RuneSelf && unicode.IsLetter(r):
		k.code, k.number = "Key"+string(upper), int64(upper)
	case digit >= 0:
		k.code, k.number = "Digit"+strconv.Itoa(digit), int64('0'+digit)
	case mark >= 0:
		k.code, k.number = strings.Fields(markCodes)[mark], int64(markNumbers[mark])
	}
	return k
}

func namedKey(name string) (key, bool) {
	plain := strings.NewReplacer("_", "", "-", "", " ", "").Replace(strings.ToLower(name))
	if alias, ok := keyAliases[plain]; ok {
		name, plain = alias, strings.ToLower(alias)
	} else if letter, ok := strings.CutPrefix(plain, "key"); ok && len(letter) == 1 {
		name = letter
	}
	if r, size := utf8.DecodeRuneInString(name); size == len(name) && unicode.IsPrint(r) && size > 0 {
		return keyOf(r), true
	}
	if n, err := strconv.Atoi(strings.TrimPrefix(plain, "f")); err == nil && plain[0] == 'f' && n >= 1 && n <= 12 {
		return key{name: strings.ToUpper(plain), code: strings.ToUpper(plain), number: int64(111 + n)}, true
	}
	for known, number := range namedKeys {
		if strings.EqualFold(known, plain) {
			k := key{name: known, code: known, number: number}
			if known == "Enter" {
				k.text = "\r"
			} else if modifierBits[known] != 0 {
				k.code += "Left"
			}
			return k, true
		}
	}
	return key{}, false
}

// A chord is a key with those that are held down for it.
type chord []key

const mostChords = 100

// parseKeys reads "Enter", "Control+Shift+K", "ctrl-a" or several such, parted by spaces or commas.
func parseKeys(text string) (chords []chord, err error) {
	if k, ok := namedKey(strings.ReplaceAll(text, "\n", "Enter")); ok {
		return []chord{{k}}, nil
	}
	for word := range strings.FieldsSeq(strings.NewReplacer(" + ", "+", ", ", " ").Replace(text)) {
		c, ok := parseChord(word)
		if !ok {
			return nil, fmt.Errorf("%s is not a key. Give one such as Enter, Escape, Tab, ArrowDown or Control+A; for text, use type", quote(word))
		}
		chords = append(chords, c)
	}
	if len(chords) == 0 || len(chords) > mostChords {
		return nil, fmt.Errorf("give 1 to %d keys, such as Enter, Escape, Tab, ArrowDown or Control+A", mostChords)
	}
	return chords, nil
}

func parseChord(word string) (c chord, ok bool) {
	var held int64
	for {
		if k, ok := namedKey(word); ok {
			return append(c, k.with(held)), true
		}
		end := strings.IndexAny(word, "+-")
		if end <= 0 {
			return nil, false
		}
		k, _ := namedKey(word[:end])
		if modifierBits[k.name] == 0 {
			return nil, false
		}
		held |= modifierBits[k.name]
		k.modifiers = held
		c, word = append(c, k), word[end+1:]
	}
}

// with returns the key as it is while modifiers are held. "Control+A" means no Shift.
func (k key) with(held int64) key {
	if r, size := utf8.DecodeRuneInString(k.name); held != 0 && size == len(k.name) && unicode.IsLetter(r) {
		if k = keyOf(unicode.ToLower(r)); held&shift != 0 {
			k = keyOf(unicode.ToUpper(r))
		}
	}
	if k.modifiers |= held; held&^shift != 0 {
		k.text = ""
	}
	return k
}

func (c chord) events() (events []input.DispatchKeyEventParams) {
	for _, k := range c {
		down := input.DispatchKeyEventParams{
			Type: input.DispatchKeyEventTypeKeyDown, Key: k.name, Code: k.code, WindowsVirtualKeyCode: k.number, Modifiers: k.modifiers, Text: k.text, UnmodifiedText: k.text,
		}
		if k.text == "" {
			down.Type = input.DispatchKeyEventTypeRawKeyDown
		}
		if command := macCommands[k.name]; runtime.GOOS == "darwin" && command != "" && k.modifiers&(control|meta) != 0 {
			down.Commands = []string{command}
		}
		events = append(events, down)
	}
	for _, k := range slices.Backward(c) {
		events = append(events, input.DispatchKeyEventParams{
			Type: input.DispatchKeyEventTypeKeyUp, Key: k.name, Code: k.code, WindowsVirtualKeyCode: k.number, Modifiers: k.modifiers &^ modifierBits[k.name],
		})
	}
	return events
}

// writes reports whether the chord can put text into a field, by typing or by pasting.
func (c chord) writes() bool {
	k := c[len(c)-1]
	return k.text != "" && k.name != "Enter" || strings.EqualFold(k.name, "v") || k.name == "Insert"
}
