package tool

import (
	"cmp"
	"strings"

	"github.com/oa/oa/models/chat"
)

// Declaration describes the tool to a model. The same tool always gives the
// same bytes, with its arguments in the order of their fields.
func (t *Tool) Declaration() chat.Tool {
	schema := object(member{"type", text(string(Object))})
	schema.members = append(schema.members, properties(t.Params)...)
	return chat.Tool{Name: t.Name, Description: t.Doc, Parameters: schema.appendJSON(nil)}
}

func properties(params []Param) []member {
	all, required := object(), list()
	for _, p := range params {
		all.members = append(all.members, member{p.Name, p.schema()})
		if p.Required {
			required.items = append(required.items, text(p.Name))
		}
	}
	if len(required.items) == 0 {
		return []member{{"properties", all}}
	}
	return []member{{"properties", all}, {"required", required}}
}

func (p *Param) schema() value {
	var members []member
	if p.Type != Any {
		members = append(members, member{"type", text(string(p.Type))})
	}
	if p.Doc != "" {
		members = append(members, member{"description", text(p.Doc)})
	}
	if len(p.Enum) > 0 {
		choices := list()
		for _, choice := range p.Enum {
			choices.items = append(choices.items, p.choice(choice))
		}
		members = append(members, member{"enum", choices})
	}
	if p.Items != nil {
		members = append(members, member{"items", p.Items.schema()})
	}
	if len(p.Fields) > 0 {
		members = append(members, properties(p.Fields)...)
	}
	return object(members...)
}

// choice gives an entry of Enum the argument's type.
func (p *Param) choice(entry string) value {
	if p.Type == Integer || p.Type == Number {
		return value{kind: numberKind, text: entry}
	}
	return text(entry)
}

// Signature is the tool in one line, such as "file_read(path, offset?, limit?)".
func (t *Tool) Signature() string { return t.Name + "(" + paramList(t.Params) + ")" }

func paramList(params []Param) string {
	names := make([]string, len(params))
	for i, p := range params {
		if names[i] = p.Name; !p.Required {
			names[i] += "?"
		}
	}
	return strings.Join(names, ", ")
}

// Example is a right call as JSON, with a placeholder for each required
// argument: {"name":"file_read","arguments":{"path":"<path>"}}.
func (t *Tool) Example() string {
	return string(object(member{"name", text(t.Name)}, member{"arguments", exampleOf(t.Params)}).appendJSON(nil))
}

func exampleOf(params []Param) value {
	example := object()
	for _, p := range params {
		if p.Required {
			example.members = append(example.members, member{p.Name, p.example(p.Name)})
		}
	}
	return example
}

func (p *Param) example(name string) value {
	switch {
	case len(p.Enum) > 0:
		return p.choice(p.Enum[0])
	case p.Type == Integer || p.Type == Number:
		return value{kind: numberKind, text: "1"}
	case p.Type == Boolean:
		return value{kind: boolKind, text: "true"}
	case p.Type == Array:
		return list(p.Items.example(name))
	case p.Type == Object:
		return exampleOf(p.Fields)
	}
	return text("<" + cmp.Or(p.Name, name) + ">")
}
