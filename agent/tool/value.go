package tool

import (
	"fmt"
	"slices"
)

type kind uint8

const (
	nullKind kind = iota
	stringKind
	numberKind
	boolKind
	listKind
	objectKind
)

// A value is a JSON tree that keeps the order of members and the digits of numbers.
type value struct {
	kind    kind
	text    string
	items   []value
	members []member
}

type member struct {
	name  string
	value value
}

func text(s string) value            { return value{kind: stringKind, text: s} }
func list(items ...value) value      { return value{kind: listKind, items: items} }
func object(members ...member) value { return value{kind: objectKind, members: members} }

func (v value) equal(other value) bool {
	return slices.Equal(v.appendJSON(nil), other.appendJSON(nil))
}

// describe names the value in an error.
func (v value) describe() string {
	switch v.kind {
	case nullKind:
		return "null"
	case listKind:
		return "a list"
	case objectKind:
		return "an object"
	case stringKind:
		return fmt.Sprintf("%.60q", v.text)
	default:
		return fmt.Sprintf("%.60s", v.text)
	}
}

func (v value) appendJSON(out []byte) []byte {
	switch v.kind {
	case nullKind:
		return append(out, "null"...)
	case stringKind:
		return appendString(out, v.text)
	case listKind:
		out = append(out, '[')
		for i, item := range v.items {
			if i > 0 {
				out = append(out, ',')
			}
			out = item.appendJSON(out)
		}
		return append(out, ']')
	case objectKind:
		out = append(out, '{')
		for i, m := range v.members {
			if i > 0 {
				out = append(out, ',')
			}
			out = m.value.appendJSON(append(appendString(out, m.name), ':'))
		}
		return append(out, '}')
	default:
		return append(out, v.text...)
	}
}

// appendString escapes only what JSON demands: the model reads these bytes back,
// and "\u003c" for "<" would cost it tokens and teach it the habit.
func appendString(out []byte, s string) []byte {
	out = append(slices.Grow(out, len(s)+2), '"')
	for i := range len(s) {
		switch c := s[i]; {
		case c == '"' || c == '\\':
			out = append(out, '\\', c)
		case c >= ' ':
			out = append(out, c)
		case c == '\n':
			out = append(out, `\n`...)
		case c == '\t':
			out = append(out, `\t`...)
		case c == '\r':
			out = append(out, `\r`...)
		default:
			out = fmt.Appendf(out, `\u%04x`, c)
		}
	}
	return append(out, '"')
}
