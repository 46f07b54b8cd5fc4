package display

import (
	"strings"
	"unicode/utf8"
)

// Clean drops escape sequences whole, and every other unsafe character. Any kind of line end becomes a line feed.
func Clean(text string) string { return new(Cleaner).Clean(text) }

// A Cleaner is Clean for text that comes in pieces, which may part a sequence.
type Cleaner struct{ in place }

// A place is where in a sequence the last character was.
type place int

const (
	inText place = iota
	afterReturn
	afterEscape
	// inEscape is the rest of a short sequence, such as ESC ( B.
	inEscape
	// inControl is after ESC [, where colours are.
	inControl
	// inString is a title, a link, a picture or the like.
	inString
)

const escape, bell = 0x1b, 0x07

// Clean returns what is to be shown of the next piece.
func (c *Cleaner) Clean(text string) string {
	if c.in == inText && !strings.ContainsFunc(text, func(r rune) bool { return Unsafe(r) || endsLine(r) || r == utf8.RuneError }) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		switch {
		case c.swallows(r):
		case endsLine(r):
			out.WriteByte('\n')
		case !Unsafe(r):
			out.WriteRune(r)
		}
	}
	return out.String()
}

func endsLine(r rune) bool { return r == '\r' || r == '\u0085' || r == '\u2028' || r == '\u2029' }

// swallows moves on by one character, and reports whether that is part of a sequence.
func (c *Cleaner) swallows(r rune) bool {
	was := c.in
	c.in = inText
	switch {
	case r == escape:
		c.in = afterEscape
	case r == '\n':
		// A sequence that is never closed must not hide the rest of the text.
		return was == afterReturn
	case r == '\r':
		c.in = afterReturn
		return was == afterReturn
	case was == inString:
		if r != bell && r != '\u009c' {
			c.in = inString
		}
	case r == '\u009b', was == afterEscape && r == '[', was == inControl && r >= ' ' && r <= '?':
		c.in = inControl
	case strings.ContainsRune("\u0090\u0098\u009d\u009e\u009f", r), was == afterEscape && strings.ContainsRune("]PX^_", r):
		c.in = inString
	case was == inText, was == afterReturn, r < ' ', r > '~':
		return false
	case r <= '/':
		c.in = inEscape
	}
	return true
}
