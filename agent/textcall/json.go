package textcall

import (
	"slices"
	"strings"
)

func isNameKey(key string) bool {
	return slices.Contains([]string{"name", "tool", "tool_name", "function"}, key)
}

func isArgsKey(key string) bool {
	return slices.Contains([]string{"arguments", "parameters", "args", "params", "input", "tool_input"}, key)
}

// isEnvelopeKey accepts what an API puts around a call.
func isEnvelopeKey(key string) bool {
	return slices.Contains([]string{"type", "id", "index", "tool_call", "tool_calls", "function_call"}, key)
}

// atJSONCall looks at the first key only, so that other JSON streams on at once.
func (p *parser) atJSONCall(opened bool) bool {
	start := p.at
	defer func() { p.at = start }()
	inList := p.take("[")
	if !p.takeAfterSpace("{") {
		return opened && inList && (p.takeAfterSpace("]") || p.done())
	}
	p.skipSpace()
	p.skipAny(`"'`)
	key := p.name()
	return opened || isNameKey(key) || isArgsKey(key) || isEnvelopeKey(key)
}

// jsonCalls reads one object or a list of them.
func (p *parser) jsonCalls(opened bool) {
	if !p.take("[") {
		p.jsonCall(opened, 0)
		return
	}
	p.jsonList(opened, 0)
}

func (p *parser) jsonList(opened bool, depth int) {
	for p.takeAfterSpace("{") {
		p.at--
		p.jsonCall(opened, depth)
		p.skipAny("}, \t\r\n")
	}
	switch {
	case p.takeAfterSpace("]"), p.atCloser():
	case opened:
		p.abandon()
	case p.done():
		p.found.unfinished = p.found.unfinished || len(p.found.calls) > 0
	default:
		p.found.doubtful = true
	}
}

// An envelope is the object around a call's arguments.
type envelope struct {
	name string
	// args is the text of the arguments, and argsAt where it begins.
	args   string
	argsAt int
	// extra holds the text of members that no envelope has.
	extra []string
	// nested is set when the call stood in an inner object.
	nested bool
}

func (p *parser) jsonCall(opened bool, depth int) {
	start := p.at
	e, whole := p.envelope(opened, depth)
	// A closing marker vouches for the end even where a brace is missing.
	p.skipSpaceBeforeCloser()
	marked := opened || p.atCloser()
	switch {
	case !whole && !p.atCloser():
		p.brokenCall(e, opened)
	case e.nested:
		p.found.doubtful = p.found.doubtful || len(e.extra) > 0
	case e.name == "" && marked:
		p.found.unfinished = true
	case !marked && (e.name == "" || e.args == "" || strings.IndexByte(`{"`, e.args[0]) < 0 || len(e.extra) > 0):
		p.found.doubtful = true
	case e.args == "" && !whole:
		p.found.unfinished = true
	case e.args == "":
		p.add(e.name, "{"+strings.Join(e.extra, ",")+"}")
	case len(e.extra) > 0:
		// An argument has strayed from its object. Dropping it could change the meaning.
		p.add(e.name, p.text[start:p.at])
	default:
		p.add(e.name, e.args)
	}
}

func (p *parser) skipSpaceBeforeCloser() {
	start := p.at
	if p.skipSpace(); !p.atCloser() {
		p.at = start
	}
}

// brokenCall handles an envelope that ends early or stops being JSON.
func (p *parser) brokenCall(e envelope, opened bool) {
	switch {
	case opened:
		wasUnfinished := p.found.unfinished
		// With its name and its end known, the tool's own error says more than "unfinished".
		if p.abandon(); p.atCloser() && e.name != "" && e.argsAt > 0 {
			p.found.unfinished = wasUnfinished
			p.add(e.name, p.text[e.argsAt:p.at])
		}
	case e.nested:
		p.found.unfinished = p.found.unfinished || len(p.found.calls) > 0
	case p.done() && e.name != "" && len(e.extra) == 0 && (e.argsAt > 0 || p.cut) && p.known(e.name):
		p.found.unfinished = true
	default:
		p.found.doubtful = true
	}
}

const maxEnvelopes = 3

func (p *parser) envelope(opened bool, depth int) (e envelope, whole bool) {
	p.take("{")
	for {
		if p.skipAny(", \t\r\n"); p.take("}") {
			return e, true
		}
		start := p.at
		key, ok := p.key()
		if !ok {
			return e, false
		}
		valueAt := p.at
		holdsCall := key == "function" || key == "tool_call" || key == "function_call"
		switch {
		case depth < maxEnvelopes && holdsCall && p.peek() == '{':
			e.nested = true
			p.jsonCall(opened, depth+1)
			continue
		case depth < maxEnvelopes && key == "tool_calls" && p.take("["):
			e.nested = true
			p.jsonList(opened, depth+1)
			continue
		}
		ok = p.skipValue()
		value := p.text[valueAt:p.at]
		switch {
		case isArgsKey(key) && e.argsAt == 0:
			e.args, e.argsAt = strings.TrimSpace(value), valueAt
		case ok && isNameKey(key) && e.name == "" && len(value) <= maxName:
			e.name = strings.Trim(value, `"'`)
		case !isEnvelopeKey(key):
			e.extra = append(e.extra, p.text[start:p.at])
		}
		if !ok {
			return e, false
		}
	}
}

// key reads a member's name and colon, and stops at its value.
func (p *parser) key() (key string, ok bool) {
	if b := p.peek(); b == '"' || b == '\'' {
		key, _ = p.quoted()
	} else {
		key = p.name()
	}
	if key == "" || !p.takeAfterSpace(":") {
		return "", false
	}
	p.skipSpace()
	return key, true
}

func (p *parser) skipValue() (whole bool) {
	switch p.peek() {
	case '{', '[':
		return p.bracketed()
	case '"', '\'':
		_, whole = p.quoted()
		return whole
	}
	return p.name() != ""
}
