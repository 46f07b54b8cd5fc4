package textcall

import (
	"slices"
	"strings"

	"github.com/oa/oa/models/chat"
)

// A series is one or more calls with nothing but separators between them. It
// is judged as a whole, so that no part of an example runs.
type series struct {
	calls []chat.Call
	// marked is set when a template's marker stands before or after a call.
	marked bool
	fenced bool
	// doubtful is set when the JSON has a shape that ordinary data has too.
	doubtful   bool
	unfinished bool
}

type parser struct {
	*cursor
	known func(name string) bool
	cut   bool
	found series
}

var (
	openers = [...]string{"<tool_call>", "<|tool_call>", "<|tool_call_start|>", "<|python_tag|>", "[TOOL_CALLS]", "[TOOL_REQUEST]"}
	closers = [...]string{"</tool_call>", "<tool_call|>", "<|tool_call_end|>", "[END_TOOL_REQUEST]", "</function>", "<|eom_id|>", "<|eot_id|>"}
)

const longestMarker = len("<|tool_call_start|>")

// markerLength returns the length of the marker at the cursor, or 0.
func (c *cursor) markerLength(markers []string) int {
	if b := c.peek(); b == '<' || b == '[' {
		for _, marker := range markers {
			if c.has(marker) {
				return len(marker)
			}
		}
	}
	return 0
}

func (c *cursor) atCloser() bool { return c.markerLength(closers[:]) > 0 }

// takeMarker also moves past the space before the marker.
func (c *cursor) takeMarker(markers []string) bool {
	start := c.at
	c.skipSpace()
	length := c.markerLength(markers)
	if c.at += length; length == 0 {
		c.at = start
	}
	return length > 0
}

// series reads calls from the cursor on, and the space after them.
func (p *parser) series(lineStart bool) (found series, ok bool) {
	if !p.item(lineStart) {
		return series{}, false
	}
	for {
		found = p.found
		end := p.at
		if p.skipAny(",; \t\r\n"); p.done() {
			return found, true
		}
		// Ordinary JSON is no part of a series, before a call or after one.
		if !found.isData() && p.item(true) && !p.found.addsData(found) {
			continue
		}
		p.at = end
		p.skipSpace()
		return found, true
	}
}

func (s series) isData() bool { return !s.marked && s.doubtful }

func (s series) addsData(before series) bool {
	return s.doubtful && !before.doubtful && len(s.calls) == len(before.calls)
}

// item reads one call or list of calls with its wrapping. When it reports
// false, it has read no further than a marker, a name and some space.
func (p *parser) item(lineStart bool) bool {
	if lineStart && p.has("```") {
		return p.fence()
	}
	return p.wrapped(lineStart)
}

func (p *parser) fence() bool {
	if !p.take("```json") && !p.take("```JSON") {
		return false
	}
	if p.skipSpace(); !p.wrapped(true) {
		return false
	}
	p.found.fenced = true
	for {
		if p.skipAny(",; \t\r\n"); p.take("```") || p.done() {
			return true
		}
		if !p.wrapped(true) {
			p.until("\n```")
			p.found.marked, p.found.doubtful = false, true
			return true
		}
	}
}

func (p *parser) wrapped(lineStart bool) bool {
	if p.cutInMarker(3) {
		return true
	}
	opened := p.takeMarker(openers[:])
	if opened {
		p.takeMarker(openers[:])
		if p.takeAfterSpace("```") {
			p.name()
		}
		if p.skipSpace(); p.cutInMarker(1) {
			return true
		}
		// The model stopped after the marker. Mid-line, it was only naming it.
		if p.done() && (lineStart || p.cut) || lineStart && p.takeMarker(closers[:]) {
			p.found.marked, p.found.unfinished = true, true
			return true
		}
	}
	count := len(p.found.calls)
	if !p.body(opened, lineStart) {
		return false
	}
	if opened {
		p.found.marked = true
		if p.skipAny("}] \t"); !p.found.fenced {
			p.takeAfterSpace("```")
		}
		if p.leftover() {
			p.found.calls, p.found.unfinished = p.found.calls[:count], true
		}
	}
	for p.takeMarker(closers[:]) {
		p.found.marked = true
	}
	if p.found.marked {
		p.cutInMarker(1)
	}
	return true
}

// cutInMarker reads the start of a marker, of at least the given length, that the token limit cut.
func (p *parser) cutInMarker(least int) bool {
	rest := p.text[p.at:]
	if len(rest) > longestMarker {
		return false
	}
	rest = strings.TrimLeft(rest, " \t\r\n")
	begins := func(marker string) bool { return len(rest) < len(marker) && strings.HasPrefix(marker, rest) }
	if !slices.ContainsFunc(openers[:], begins) && !slices.ContainsFunc(closers[:], begins) && !begins(functionTag) {
		return false
	}
	if p.starved = true; !p.cut || len(rest) < least {
		return false
	}
	p.at, p.found.marked, p.found.unfinished = len(p.text), true, true
	return true
}

// leftover moves past text that stands between a call and its closing marker on
// the same line. It shows that an unescaped quote ended the arguments early.
func (p *parser) leftover() bool {
	start := p.at
	for ; !p.done() && strings.IndexByte("\n{", p.peek()) < 0 && p.markerLength(openers[:]) == 0 && !p.has(functionTag); p.at++ {
		if p.atCloser() {
			return strings.Trim(p.text[start:p.at], ",; \t\r") != ""
		}
	}
	p.at = start
	return false
}

func (p *parser) body(opened, lineStart bool) bool {
	switch {
	case p.has(functionTag):
		return p.xmlCall()
	case (opened || lineStart) && p.has("call:"):
		return p.gemmaCall(opened)
	case p.atJSONCall(opened):
		p.jsonCalls(opened)
		return true
	case p.peek() == '[':
		return (opened || lineStart) && p.pythonList(opened)
	}
	return opened && p.namedCall()
}

func (p *parser) add(name, args string) {
	p.found.calls = append(p.found.calls, chat.Call{Name: name, Args: args})
}

// abandon gives up on a call, and moves past its closing marker or to the end.
func (p *parser) abandon() {
	for !p.done() && !p.atCloser() {
		p.at++
	}
	p.found.unfinished = true
}
