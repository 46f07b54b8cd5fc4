package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/oa/oa/internal/suggest"
)

// A Schema is the set of valid keys.
type Schema struct {
	keys  map[string]*definition
	names []string
	// variables holds the VariableName of each of names, which every Load needs.
	variables []string
	// groups holds every part of a name before a dot: "voice" for voice.model.
	groups map[string]bool
}

// NewSchema collects the keys of all features. It panics when two of them clash.
func NewSchema(settings ...Setting) *Schema {
	s := &Schema{keys: map[string]*definition{}, groups: map[string]bool{}}
	for _, setting := range settings {
		def := setting.definition()
		if s.keys[def.name] != nil {
			panic("config: " + def.name + " is declared twice")
		}
		s.keys[def.name] = def
		for i, r := range def.name {
			if r == '.' {
				s.groups[def.name[:i]] = true
			}
		}
	}
	s.names = slices.Sorted(maps.Keys(s.keys))
	for _, name := range s.names {
		if s.groups[name] {
			panic("config: " + name + " is both a key and a group of keys")
		}
		s.variables = append(s.variables, VariableName(name))
	}
	return s
}

// Names lists the keys in order.
func (s *Schema) Names() []string { return slices.Clone(s.names) }

// find returns the key that name is, or is a part of, and the path to that part.
func (s *Schema) find(name string) (def *definition, part []string) {
	segments := strings.Split(name, ".")
	for i := range segments {
		def, part = s.keys[strings.Join(segments[:i+1], ".")], segments[i+1:]
		if def != nil && (len(part) == 0 || def.nested && !slices.Contains(part, "")) {
			return def, part
		}
	}
	return nil, nil
}

func (s *Schema) unknown(name string) string {
	if s.groups[name] {
		i, _ := slices.BinarySearch(s.names, name+".")
		return fmt.Sprintf("%q is a group of keys, such as %q", name, s.names[i])
	}
	if hint := suggest.Hint(name, s.names); hint != "" {
		return fmt.Sprintf("unknown key %q%s", name, hint)
	}
	nearest, _ := suggest.Nearest(name, s.names)
	return fmt.Sprintf("unknown key %q; the nearest is %q, and `oa config list` shows them all", name, nearest)
}
