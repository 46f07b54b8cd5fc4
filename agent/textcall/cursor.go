package textcall

import "strings"

// A cursor reads text that may go on.
type cursor struct {
	text string
	at   int
	// starved is set once an answer has depended on where the text ends.
	starved bool
}

func (c *cursor) done() bool {
	if c.at < len(c.text) {
		return false
	}
	c.starved = true
	return true
}

// peek returns 0 at the end.
func (c *cursor) peek() byte {
	if c.done() {
		return 0
	}
	return c.text[c.at]
}

func (c *cursor) has(prefix string) bool {
	rest := c.text[c.at:]
	if len(rest) < len(prefix) && strings.HasPrefix(prefix, rest) {
		c.starved = true
	}
	return strings.HasPrefix(rest, prefix)
}

func (c *cursor) take(prefix string) bool {
	if !c.has(prefix) {
		return false
	}
	c.at += len(prefix)
	return true
}

// endsIn reports whether all that is left could be the start of one of the markers.
func (c *cursor) endsIn(markers ...string) bool {
	for _, marker := range markers {
		if !c.has(marker) && strings.HasPrefix(marker, c.text[c.at:]) {
			return true
		}
	}
	return false
}

// takeAfterSpace moves only when prefix is there.
func (c *cursor) takeAfterSpace(prefix string) bool {
	start := c.at
	if c.skipSpace(); c.take(prefix) {
		return true
	}
	c.at = start
	return false
}

func (c *cursor) span(accept func(byte) bool) string {
	start := c.at
	for !c.done() && accept(c.text[c.at]) {
		c.at++
	}
	return c.text[start:c.at]
}

func (c *cursor) skipSpace() { c.span(isSpace) }

func (c *cursor) skipAny(set string) {
	c.span(func(b byte) bool { return strings.IndexByte(set, b) >= 0 })
}

// until moves past the next marker and returns the text before it, or moves to the end.
func (c *cursor) until(marker string) (before string, found bool) {
	before, _, found = strings.Cut(c.text[c.at:], marker)
	if c.at += len(before); found {
		c.at += len(marker)
	} else {
		c.starved = true
	}
	return before, found
}

// ahead returns up to n bytes without moving.
func (c *cursor) ahead(n int) string {
	if len(c.text)-c.at < n {
		c.starved = true
		return c.text[c.at:]
	}
	return c.text[c.at : c.at+n]
}

const maxName = 128

func (c *cursor) name() string {
	start := c.at
	return c.span(func(b byte) bool { return c.at-start < maxName && (isWord(b) || b == '.' || b == '-') })
}

func isSpace(b byte) bool { return b == ' ' || b == '\n' || b == '\t' || b == '\r' }

func isWord(b byte) bool {
	return b == '_' || b >= '0' && b <= '9' || b >= 'a' && b <= 'z' || b >= 'A' && b <= 'Z'
}

// quoted moves past the JSON or Python string at the cursor and returns its undecoded body.
func (c *cursor) quoted() (body string, whole bool) {
	quote := c.text[c.at : c.at+1]
	if triple := quote + quote + quote; c.has(triple) {
		quote = triple
	}
	c.at += len(quote)
	for start := c.at; !c.done(); c.at++ {
		if b := c.text[c.at]; b == '\\' && c.at+1 < len(c.text) {
			c.at++
		} else if b == quote[0] && c.take(quote) {
			return c.text[start : c.at-len(quote)], true
		}
	}
	return "", false
}

// bracketed moves past the bracket at the cursor and its partner. It stops
// early at a closing marker that is outside every string.
func (c *cursor) bracketed() (whole bool) {
	opening := c.peek()
	closing := "}])"[strings.IndexByte("{[(", opening)]
	// A quote opens a string only where a value or a key can begin, so an
	// unescaped one does not turn the rest inside out.
	depth, valueNext := 0, false
	for !c.done() && !c.atCloser() {
		b := c.text[c.at]
		if valueNext && (b == '"' || b == '\'') {
			c.quoted()
			valueNext = false
			continue
		}
		if c.at++; b == opening {
			depth++
		} else if b == closing {
			if depth--; depth == 0 {
				return true
			}
		}
		valueNext = strings.IndexByte("{[(,:=", b) >= 0 || valueNext && (isSpace(b) || b == 'r')
	}
	return false
}
