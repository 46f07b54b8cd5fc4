// Package editor is the multi-line field in which a message is written, with readline's keys.
// It keeps what it is given byte for byte, tabs included, and only draws it cleaned.
// A chip stands for a long paste or a file, and is moved over and deleted as one character.
package editor

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"github.com/oa/oa/internal/display"
	"github.com/oa/oa/models/chat"
)

// A Chip is drawn as its Label and sent as its Text.
type Chip struct {
	Label, Text string
	// Mention marks a file's @ word.
	Mention bool
	// Image, when set, returns the picture that goes with the message. It may block.
	Image func() (chat.Image, error)
}

// A cell is one character as the user sees it, or a chip.
type cell struct {
	text, shown string
	width       int
	chip        *Chip
	pasted      bool
}

func (c cell) isSpace() bool { return c.chip == nil && strings.TrimSpace(c.text) == "" }
func (c cell) isBreak() bool { return c.chip == nil && c.text == "\n" }

func (c cell) outline() string {
	if c.chip != nil {
		return "\uFFFC"
	}
	return c.text
}

func (c cell) isWord() bool {
	r, _ := utf8.DecodeRuneInString(c.text)
	return c.chip != nil || r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r)
}

// A Draft is a message as it stands in the editor. It is never changed in place.
type Draft []cell

// Plain returns text as a draft.
func Plain(text string) Draft {
	text = strings.ToValidUTF8(strings.ReplaceAll(text, "\r\n", "\n"), "\uFFFD")
	var d Draft
	for text != "" {
		cluster, _ := ansi.FirstGraphemeCluster(text, ansi.GraphemeWidth)
		text = text[len(cluster):]
		c := cell{text: cluster, shown: cluster}
		switch {
		case cluster == "\n":
			c.shown = ""
		case cluster == "\t":
			c.shown = "    "
		case display.Clean(cluster) != cluster || ansi.StringWidth(cluster) == 0:
			// What is sent must not be invisible here.
			c.shown = "\uFFFD"
		}
		c.width = ansi.StringWidth(c.shown)
		d = append(d, c)
	}
	return d
}

// Of returns a chip as a draft.
func Of(chip *Chip) Draft {
	shown := "[" + strings.Join(strings.Fields(display.Clean(chip.Label)), " ") + "]"
	return Draft{{text: chip.Text, shown: shown, width: ansi.StringWidth(shown), chip: chip}}
}

// Pasted returns d, marked as not typed.
func (d Draft) Pasted() Draft {
	d = slices.Clone(d)
	for i := range d {
		d[i].pasted = true
	}
	return d
}

// Typed returns the text without its chips and its pasted @ signs.
func (d Draft) Typed() string {
	var text strings.Builder
	for _, c := range d {
		if c.chip != nil || c.pasted && c.text == "@" {
			c.text = " "
		}
		text.WriteString(c.text)
	}
	return text.String()
}

// gap returns what keeps two chips, or a chip of many lines and a word, from running together.
func gap(a, b cell) string {
	if a.chip == nil && b.chip == nil {
		return ""
	}
	end, _ := utf8.DecodeLastRuneInString(a.text)
	start, _ := utf8.DecodeRuneInString(b.text)
	switch {
	case unicode.IsSpace(end) || unicode.IsSpace(start):
	case strings.Contains(a.text, "\n") || strings.Contains(b.text, "\n"):
		return "\n"
	case a.chip != nil && b.chip != nil:
		return " "
	}
	return ""
}

// Text returns what is to be sent.
func (d Draft) Text() string {
	var text strings.Builder
	for i, c := range d {
		if i > 0 {
			text.WriteString(gap(d[i-1], c))
		}
		text.WriteString(c.text)
	}
	return text.String()
}

// Outline returns the text with one character for each chip. It is for what is done at every key, since a chip may hold megabytes.
func (d Draft) Outline() string {
	var text strings.Builder
	for _, c := range d {
		text.WriteString(c.outline())
	}
	return text.String()
}

// Chips returns the chips, in order.
func (d Draft) Chips() []*Chip {
	var chips []*Chip
	for _, c := range d {
		if c.chip != nil {
			chips = append(chips, c.chip)
		}
	}
	return chips
}

// An Editor holds a draft and a cursor. The zero value is empty and ready.
type Editor struct {
	// Hidden, when set, returns the spans of bytes in a draft's Outline that are to be drawn as dots.
	Hidden func(text string) [][2]int
	// Ghost is drawn faint after the draft, and is no part of it.
	Ghost string

	state
	undo   []state
	killed Draft
	// typing is set within a run of characters that one undo takes back.
	typing bool
	// width and top are those of the last view.
	width, top int
}

type state struct {
	draft Draft
	at    int
}

// Draft returns the content.
func (e *Editor) Draft() Draft { return e.draft }

// Empty reports whether there is no content.
func (e *Editor) Empty() bool { return len(e.draft) == 0 }

// Set replaces the content, and puts the cursor at its end.
func (e *Editor) Set(d Draft) { e.replace(0, len(e.draft), d) }

// Take empties the editor, leaving nothing to undo, and returns what it held.
func (e *Editor) Take() Draft {
	d := e.draft
	e.state, e.undo, e.typing = state{}, nil, false
	return d
}

// Insert adds d at the cursor.
func (e *Editor) Insert(d Draft) { e.replace(e.at, e.at, d) }

// Type adds a key's text at the cursor. An accent or a joiner becomes part of the character before it.
func (e *Editor) Type(text string) {
	from, undo, typing := e.at, e.undo, e.typing
	word := strings.TrimSpace(text) != ""
	if from > 0 && e.draft[from-1].chip == nil {
		from--
		text = e.draft[from].text + text
	}
	e.replace(from, e.at, Plain(text))
	if typing {
		e.undo = undo
	}
	e.typing = word
}

// Before returns the text from the last chip, or the start, up to the cursor.
func (e *Editor) Before() string {
	return e.draft[e.back(e.at, func(c cell) bool { return c.chip == nil }):e.at].Text()
}

// InWord reports whether a letter, a digit or a chip follows the cursor.
func (e *Editor) InWord() bool { return e.at < len(e.draft) && e.draft[e.at].isWord() }

// Complete replaces typed, which is the end of Before, with text.
func (e *Editor) Complete(typed, text string) {
	from := e.at
	for left := len(typed); left > 0 && from > 0; left -= len(e.draft[from].text) {
		from--
	}
	e.replace(from, e.at, Plain(text))
}

// Swap puts text in the place of a chip, if that is still there.
func (e *Editor) Swap(chip *Chip, text string) {
	if i := slices.IndexFunc(e.draft, func(c cell) bool { return c.chip == chip }); i >= 0 {
		at, with := e.at, Plain(text)
		if at > i {
			at += len(with) - 1
		}
		e.replace(i, i+1, with)
		e.at = at
	}
}

func (e *Editor) replace(from, to int, with Draft) {
	const maxUndo = 100
	if from == to && len(with) == 0 {
		return
	}
	e.undo = append(e.undo[max(len(e.undo)-maxUndo, 0):], e.state)
	e.state, e.typing = state{slices.Concat(e.draft[:from], with, e.draft[to:]), from + len(with)}, false
}

// back and forth return the position that is reached by passing cells while over holds.
func (e *Editor) back(at int, over func(cell) bool) int {
	for at > 0 && over(e.draft[at-1]) {
		at--
	}
	return at
}

func (e *Editor) forth(at int, over func(cell) bool) int {
	for at < len(e.draft) && over(e.draft[at]) {
		at++
	}
	return at
}
