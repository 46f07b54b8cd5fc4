package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/oa/oa/internal/config/statefile"
)

// A document is the syntax of a settings file, comments included.
type document struct {
	path string
	text []byte
	tree hujson.Value
}

func parseDocument(path string, data []byte) (*document, error) {
	text := statefile.Text(data)
	if len(text) > 0 && text[len(text)-1] != '\n' {
		text = append(text, '\n') // A line comment needs its line end.
	}
	if hujson.Extra(text).IsValid() {
		text = append(text, "{}\n"...)
	}
	tree, err := hujson.Parse(text)
	if err != nil {
		pasted := statefile.Pasted(text)
		if mended, failed := hujson.Parse(pasted); failed == nil {
			text, tree, err = pasted, mended, nil
		}
	}
	if err != nil {
		var line, column int
		_, _ = fmt.Sscanf(err.Error(), "hujson: line %d, column %d", &line, &column)
		if cause := errors.Unwrap(err); cause != nil {
			err = cause
		}
		// The message does not quote the text: a project's file may be a link to a key.
		cause, _, _ := strings.Cut(err.Error(), "literal: ")
		if cause != err.Error() {
			cause = "invalid value (text needs double quotes, and a backslash in it must be doubled)"
		}
		line = max(1, min(line, bytes.Count(text, []byte("\n"))))
		return nil, &Error{path, line, "not valid JSON: " + cause + "; repair the file"}
	}
	if line := foreignLine(data, text); line > 0 {
		return nil, &Error{path, line, "its encoding cannot be told; save the file as UTF-8"}
	}
	d := &document{path, text, tree}
	if tree.Value.Kind() != '{' {
		return nil, &Error{path, d.line(tree), `the file must hold an object, such as {"model": "NAME"}`}
	}
	return d, nil
}

func (d *document) root() *hujson.Object { return d.tree.Value.(*hujson.Object) }

func (d *document) line(v hujson.Value) int {
	return 1 + bytes.Count(d.text[:v.StartOffset], []byte("\n"))
}

func memberName(m hujson.ObjectMember) string { return m.Name.Value.(hujson.Literal).String() }

// An assignment is one place in a file that sets a key, or a part of one.
type assignment struct {
	def  *definition
	part []string
	raw  json.RawMessage
	line int
}

// assignments flattens object. What names no key is reported in the first error, and skipped.
func (s *Schema) assignments(d *document, object *hujson.Object, prefix string) (found []assignment, first error) {
	for _, member := range object.Members {
		name := prefix + memberName(member)
		def, part := s.find(name)
		inner, isObject := member.Value.Value.(*hujson.Object)
		var err error
		switch {
		case name == "$schema", member.Value.Value.Kind() == 'n' && (def != nil || s.groups[name]):
		case def != nil:
			value := member.Value.Clone()
			value.Minimize()
			found = append(found, assignment{def, part, value.Pack(), d.line(member.Name)})
		case isObject && (s.groups[name] || len(inner.Members) > 0 && s.keys[name] == nil):
			var nested []assignment
			nested, err = s.assignments(d, inner, name+".")
			found = append(found, nested...)
		default:
			err = &Error{d.path, d.line(member.Name), s.unknown(name)}
		}
		if first == nil {
			first = err
		}
	}
	return found, first
}

// A layer is the values that one file sets, by key.
type layer map[string]entry

func (s *Schema) parse(path string, data []byte, kind Layer) (layer, error) {
	d, err := parseDocument(path, data)
	if err != nil {
		return nil, err
	}
	found, err := s.assignments(d, d.root(), "")
	if err != nil {
		return nil, err
	}
	values := layer{}
	for _, a := range found {
		if _, done := values[a.def.name]; done {
			continue
		}
		value, problem := assemble(a.def, found)
		if problem != nil {
			problem.File = path
			return nil, problem
		}
		values[a.def.name] = entry{value, Source{kind, path, a.line}}
	}
	return values, nil
}

// assemble joins the assignments of one key and decodes them. With none, the value is nil.
func assemble(def *definition, found []assignment) (any, *Error) {
	var raw json.RawMessage
	line := 0
	for _, a := range found {
		if a.def != def {
			continue
		}
		if hasWindowsPath(a.raw) {
			return nil, &Error{Line: a.line, Message: `a backslash in a path must be doubled (C:\\temp), or \t and \n mean a tab and a line break; or write /`}
		}
		var ok bool
		if raw, ok = graft(raw, a.part, a.raw); !ok {
			name := strings.Join(slices.Concat([]string{def.name}, a.part), ".")
			return nil, &Error{Line: a.line, Message: fmt.Sprintf("%s is set twice, also on line %d; remove one", name, line)}
		}
		line = a.line
	}
	if raw == nil {
		return nil, nil
	}
	value, err := def.decode(raw)
	if err != nil {
		return nil, &Error{Line: line, Message: def.name + ": " + err.Error()}
	}
	return value, nil
}

// graft puts value at path inside into. It fails when something else is there already.
func graft(into json.RawMessage, path []string, value json.RawMessage) (json.RawMessage, bool) {
	for _, name := range slices.Backward(path) {
		value = encode(map[string]json.RawMessage{name: value})
	}
	if into == nil {
		return value, true
	}
	var have, add map[string]json.RawMessage
	if json.Unmarshal(into, &have) != nil || json.Unmarshal(value, &add) != nil || have == nil {
		return nil, false
	}
	for name, member := range add {
		var ok bool
		if have[name], ok = graft(have[name], nil, member); !ok {
			return nil, false
		}
	}
	return encode(have), true
}
