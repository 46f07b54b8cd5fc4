package config

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/oa/oa/internal/config/statefile"
)

// A Target is a settings file that can be changed: the home's or a project's.
type Target struct {
	Path    string
	Project bool
	// Update applies a change to the file, atomically and under its lock.
	Update func(statefile.Change) error
}

// Set validates text as the value of a key, or of a part of a JSON key, and saves
// it. Mistakes in other keys do not stop it, so it can repair a file key by key.
func (s *Schema) Set(target Target, name, text string) error {
	def, part := s.find(name)
	switch {
	case def == nil:
		return &Error{Message: s.unknown(name)}
	case def.scope == HomeOnly && target.Project:
		return &Error{Message: fmt.Sprintf("a project cannot set %s; leave out --local", def.name)}
	}
	// Only the key's type can tell whether a part wants 8, "8" or ["8"].
	readings := []json.RawMessage{def.fromText(text)}
	if len(part) > 0 {
		readings = append(readings, encode(text), encode(splitList(text)))
	}
	return target.Update(func(old []byte) ([]byte, error) {
		var first error
		for _, raw := range readings {
			data, err := s.withValue(target.Path, old, def, name, raw)
			if err == nil {
				return data, nil
			}
			first = cmp.Or(first, err)
		}
		return nil, first
	})
}

func (s *Schema) withValue(path string, old []byte, def *definition, name string, raw json.RawMessage) ([]byte, error) {
	d, err := parseDocument(path, old)
	if err != nil {
		return nil, err
	}
	if string(raw) == "null" {
		raw = encode("null") // In a file null means not set, which is Unset's job.
	}
	value, err := hujson.Parse(raw)
	if err != nil {
		return nil, err
	}
	if !replace(d.root(), name, value.Value) {
		insert(d.root(), name, value.Value, 1)
	}
	return s.finish(d, old, def)
}

// Unset removes a key, a part of one or a group from a file. It also removes a key that is not valid.
func (s *Schema) Unset(target Target, name string) error {
	def, _ := s.find(name)
	return target.Update(func(old []byte) ([]byte, error) {
		d, err := parseDocument(target.Path, old)
		switch {
		case err != nil:
			return nil, err
		case replace(d.root(), name, nil):
			return s.finish(d, old, def)
		case def == nil && !s.groups[name]:
			return nil, &Error{Message: s.unknown(name)}
		}
		return old, nil
	})
}

// finish packs an edited document, and reads it back to see that def is valid in it.
func (s *Schema) finish(d *document, old []byte, def *definition) ([]byte, error) {
	data := d.tree.Pack()
	d, err := parseDocument(d.path, data)
	if err != nil {
		return nil, err
	}
	found, _ := s.assignments(d, d.root(), "")
	if _, problem := assemble(def, found); problem != nil {
		return nil, &Error{Message: problem.Message}
	}
	if bytes.Contains(old, []byte("\r\n")) || bytes.Contains(old, []byte("\r\x00\n")) {
		data = bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n"))
	}
	return data, nil
}

// replace gives value to the first member that spells name, and removes every
// other that sets name or a part of it. It reports whether value found a place,
// or, when value is nil, whether anything was removed.
func replace(object *hujson.Object, name string, value hujson.ValueTrimmed) (done bool) {
	for i := 0; i < len(object.Members); i++ {
		member := &object.Members[i]
		spelt := memberName(*member)
		rest, leadsThere := strings.CutPrefix(name, spelt+".")
		inner, isObject := member.Value.Value.(*hujson.Object)
		drop := spelt == name || strings.HasPrefix(spelt, name+".")
		switch {
		case spelt == name && value != nil:
			member.Value.Value = value
			value, done, drop = nil, true, false
		case leadsThere && isObject && replace(inner, rest, value):
			drop = len(inner.Members) == 0 && inner.AfterExtra.IsStandard()
			value, done = nil, true
		}
		if drop {
			remove(object, i)
			done = done || value == nil
			i--
		}
	}
	return done
}

// remove takes out one member, and hands the comments round it to what follows.
func remove(object *hujson.Object, i int) {
	members, gone := object.Members, object.Members[i]
	extras := []hujson.Extra{nil, gone.Name.BeforeExtra, gone.Name.AfterExtra, gone.Value.BeforeExtra, gone.Value.AfterExtra}
	next := &object.AfterExtra
	if i+1 < len(members) {
		next = &members[i+1].Name.BeforeExtra
	} else if i > 0 && gone.Value.AfterExtra == nil {
		// Left where it is, this would become a trailing comma.
		extras[0], members[i-1].Value.AfterExtra = members[i-1].Value.AfterExtra, nil
	}
	for _, extra := range slices.Backward(extras) {
		if extra.IsStandard() {
			continue
		}
		kept := strings.TrimRight(string(extra), " \t\n")
		if !bytes.HasPrefix(*next, []byte("\n")) {
			kept += "\n"
		}
		*next = append([]byte(kept), *next...)
	}
	object.Members = slices.Delete(members, i, i+1)
}

// insert adds name to the deepest object that leads to it, on a line of its own.
func insert(object *hujson.Object, name string, value hujson.ValueTrimmed, depth int) {
	indent := strings.Repeat("  ", depth)
	var comma hujson.Extra
	for i := range object.Members {
		member := &object.Members[i]
		if rest, ok := strings.CutPrefix(name, memberName(*member)+"."); ok {
			if member.Value.Value.Kind() != '{' {
				member.Value.Value = &hujson.Object{}
			}
			insert(member.Value.Value.(*hujson.Object), rest, value, depth+1)
			return
		}
		if at := bytes.LastIndexByte(member.Name.BeforeExtra, '\n'); at >= 0 && member.Name.BeforeExtra[at:].IsStandard() {
			indent = string(member.Name.BeforeExtra[at+1:])
		}
		if comma = member.Value.AfterExtra; comma != nil {
			comma = hujson.Extra{} // The file ends its last member with a comma, so the new one does too.
		}
	}
	first, rest, nested := strings.Cut(name, ".")
	if nested {
		inner := &hujson.Object{}
		insert(inner, rest, value, depth+1)
		value = inner
	}
	comments := strings.TrimRight(string(object.AfterExtra), " \t\n")
	closing := string(object.AfterExtra[len(comments):])
	if !strings.Contains(closing, "\n") {
		closing = "\n" + strings.Repeat("  ", depth-1)
	}
	object.AfterExtra = hujson.Extra(closing)
	object.Members = append(object.Members, hujson.ObjectMember{
		Name:  hujson.Value{BeforeExtra: hujson.Extra(comments + "\n" + indent), Value: hujson.String(first)},
		Value: hujson.Value{BeforeExtra: hujson.Extra(" "), Value: value, AfterExtra: comma},
	})
}
