package textcall

import (
	"bytes"
	"encoding/json"
	"strings"
)

const (
	functionTag  = "<function="
	parameterTag = "<parameter="
)

// xmlCall reads <function=f><parameter=a>x</parameter></function>, or the same
// with a JSON object in place of the parameters.
func (p *parser) xmlCall() bool {
	name, ok := p.tag(functionTag)
	p.skipSpace()
	// With no body, the tag was only mentioned.
	endsInTag := p.endsIn(parameterTag)
	if !p.has(parameterTag) && !p.atCloser() && p.peek() != '{' && !endsInTag || !ok && !p.done() {
		return false
	}
	p.found.marked = true
	if p.peek() == '{' {
		p.addBracketed(name)
		return true
	}
	var members []string
	for p.skipSpace(); !p.atCloser(); p.skipSpace() {
		key, ok := p.tag(parameterTag)
		if !ok {
			p.abandon()
			return true
		}
		members = append(members, jsonString(key)+":"+jsonString(p.xmlValue()))
	}
	p.add(name, "{"+strings.Join(members, ",")+"}")
	return true
}

func (p *parser) tag(opening string) (name string, ok bool) {
	if !p.take(opening) {
		return "", false
	}
	p.skipAny(`"' `)
	name = p.name()
	p.skipAny(`"' `)
	return name, p.take(">") && name != ""
}

// xmlValue moves past a value and its end tag, or to the end. Values are not
// escaped, so an end tag counts only before another tag of the call, and a
// whole call inside the value is passed over.
func (p *parser) xmlValue() string {
	start, inner := p.at, 0
	for {
		if _, found := p.until("<"); !found {
			return ""
		}
		end := p.at - 1
		if _, ok := p.tag(functionTag[1:]); ok {
			if p.takeAfterSpace(parameterTag) {
				inner++
			}
			continue
		}
		if !p.take("/parameter>") {
			continue
		}
		p.skipSpace()
		if inner == 0 && (p.has(parameterTag) || p.atCloser()) {
			return unwrapLines(p.text[start:end])
		}
		if p.atCloser() {
			inner--
		}
	}
}

// unwrapLines drops the one line break that the template puts on each side.
func unwrapLines(value string) string {
	if rest, ok := strings.CutPrefix(value, "\r\n"); ok {
		return strings.TrimSuffix(rest, "\r\n")
	}
	return strings.TrimSuffix(strings.TrimPrefix(value, "\n"), "\n")
}

func jsonString(s string) string {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(s) // A string always encodes.
	return strings.TrimSuffix(out.String(), "\n")
}
