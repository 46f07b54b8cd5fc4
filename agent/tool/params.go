package tool

import (
	"encoding/json"
	"reflect"
	"strings"
)

// A Type is the JSON Schema name of an argument's type.
type Type string

// The types that an argument can have.
const (
	String  Type = "string"
	Integer Type = "integer"
	Number  Type = "number"
	Boolean Type = "boolean"
	Array   Type = "array"
	Object  Type = "object"
	// Any takes every JSON value as it is.
	Any Type = ""
)

// A Param is one argument of a tool.
type Param struct {
	Name     string
	Type     Type
	Doc      string
	Required bool
	Enum     []string
	// Aliases are other names that models use for it. They are never declared.
	Aliases []string
	// Synonyms maps other words that models use for a value of Enum to that value. They are never declared.
	Synonyms map[string]string
	// Items describes the elements of an Array.
	Items *Param
	// Fields are the members of an Object. With none, it takes any members.
	Fields []Param
}

func paramsOf[A any]() []Param { return fieldsOf(reflect.TypeFor[A]()) }

func fieldsOf(t reflect.Type) []Param {
	var params []Param
	for field := range t.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if field.Anonymous && name == "" && field.Type.Kind() == reflect.Struct {
			params = append(params, fieldsOf(field.Type)...)
			continue
		}
		if !field.IsExported() || name == "-" {
			continue
		}
		p := paramOf(field.Type)
		if p.Name = name; name == "" {
			p.Name = field.Name
		}
		p.Doc = field.Tag.Get("desc")
		p.Required = !strings.Contains(options, "omitempty") && !strings.Contains(options, "omitzero")
		p.Aliases = tagList(field.Tag.Get("alias"))
		if enum, synonyms := choicesOf(field.Tag.Get("enum")); p.Type == Array {
			p.Items.Enum, p.Items.Synonyms = enum, synonyms
		} else {
			p.Enum, p.Synonyms = enum, synonyms
		}
		params = append(params, p)
	}
	return params
}

func paramOf(t reflect.Type) Param {
	if t == reflect.TypeFor[json.RawMessage]() {
		return Param{Type: Object}
	}
	switch kind := t.Kind(); {
	case kind == reflect.Pointer:
		return paramOf(t.Elem())
	case kind == reflect.String:
		return Param{Type: String}
	case kind == reflect.Bool:
		return Param{Type: Boolean}
	case kind >= reflect.Int && kind <= reflect.Uint64:
		return Param{Type: Integer}
	case kind == reflect.Float32 || kind == reflect.Float64:
		return Param{Type: Number}
	case kind == reflect.Slice || kind == reflect.Array:
		return Param{Type: Array, Items: new(paramOf(t.Elem()))}
	case kind == reflect.Struct:
		return Param{Type: Object, Fields: fieldsOf(t)}
	case kind == reflect.Map:
		return Param{Type: Object}
	}
	return Param{Type: Any}
}

// choicesOf reads an enum tag, in which a value's synonyms follow it: "create|add,delete|remove|cancel".
func choicesOf(tag string) (enum []string, synonyms map[string]string) {
	for _, entry := range tagList(tag) {
		names := strings.Split(entry, "|")
		enum = append(enum, names[0])
		for _, synonym := range names[1:] {
			if synonyms == nil {
				synonyms = map[string]string{}
			}
			synonyms[squash(synonym)] = names[0]
		}
	}
	return enum, synonyms
}

// Choice returns the value of Enum that a word means.
func (p *Param) Choice(word string) (string, bool) {
	if i := p.findChoice(word); i >= 0 {
		return p.Enum[i], true
	}
	return "", false
}

func tagList(tag string) []string {
	if tag == "" {
		return nil
	}
	list := strings.Split(tag, ",")
	for i := range list {
		list[i] = strings.TrimSpace(list[i])
	}
	return list
}
