package config

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// A Layer is one of the places that values come from. A higher one wins.
type Layer int

// The layers, lowest first.
const (
	FromDefault Layer = iota
	FromHome
	FromProject
	FromVariable
	FromFlag
)

func (l Layer) String() string {
	return [...]string{"default", "home", "project", "variable", "flag"}[l]
}

// A Source is where a value came from.
type Source struct {
	Layer Layer
	// Name is the file, variable or flag, and Line the line in a file.
	Name string
	Line int
}

func (s Source) String() string {
	switch {
	case s.Line > 0:
		return fmt.Sprintf("%s:%d", s.Name, s.Line)
	case s.Name != "":
		return s.Name
	}
	return s.Layer.String()
}

type entry struct {
	value  any
	source Source
}

// Values are the settings of one request. They do not change once loaded.
type Values struct {
	// Notices tell the user what was ignored, and how to make it count.
	Notices []string

	schema *Schema
	set    layer
	// waiting lists the keys whose change in the project's file is not approved.
	waiting []string
}

// An Item is one setting as `oa config` shows it.
type Item struct {
	Key, Value, Default string
	// Type is a word for the user, or the choices: "duration", "auto|ask|readonly".
	Type, Doc string
	Scope     Scope
	Source    Source
	// Waiting is set when the project's file holds another value, which the owner has yet to approve.
	Waiting bool
}

// List returns every key with its value, in order.
func (v *Values) List() []Item {
	items := make([]Item, len(v.schema.names))
	for i, name := range v.schema.names {
		items[i] = v.item(v.schema.keys[name])
	}
	return items
}

// Lookup returns one key, or a part of a JSON key. A part that is not set has an empty value.
func (v *Values) Lookup(name string) (Item, error) {
	def, part := v.schema.find(name)
	if def == nil {
		return Item{}, &Error{Message: v.schema.unknown(name)}
	}
	item := v.item(def)
	if len(part) == 0 {
		return item, nil
	}
	raw := json.RawMessage(item.Value)
	for _, segment := range part {
		var members map[string]json.RawMessage
		_ = json.Unmarshal(raw, &members) // What is no object has no parts.
		raw = members[segment]
	}
	item.Key, item.Value, item.Default = name, scalar(raw), ""
	return item, nil
}

func (v *Values) item(def *definition) Item {
	return Item{
		Key: def.name, Value: def.format(v.value(def)), Default: def.format(def.fallback),
		Type: def.kind, Doc: def.doc, Scope: def.scope, Source: v.set[def.name].source,
		Waiting: slices.Contains(v.waiting, def.name),
	}
}

func (v *Values) value(def *definition) any {
	if found, ok := v.set[def.name]; ok {
		return found.value
	}
	return def.fallback
}

// put lays e over what the lower layers have set.
func (v *Values) put(def *definition, e entry) {
	if def.merge != nil {
		e.value = def.merge(v.value(def), e.value)
	}
	v.set[def.name] = e
}

func (v *Values) putText(def *definition, text string, source Source) error {
	value, err := def.decode(def.fromText(strings.TrimSpace(text)))
	if err != nil {
		return &Error{File: source.Name, Message: def.name + ": " + err.Error()}
	}
	v.put(def, entry{value, source})
	return nil
}
