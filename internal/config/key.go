package config

import (
	"encoding/json"
	"strings"
	"unicode"
)

// A Scope says how far a project's file may set a key.
type Scope string

// The scopes of a key.
const (
	// Plain keys are read from any trusted project.
	Plain Scope = "plain"
	// Guarded keys are read from a project as the owner last approved them.
	Guarded Scope = "guarded"
	// HomeOnly keys are never read from a project.
	HomeOnly Scope = "home only"
)

// A Setting is a Key of any type, for NewSchema.
type Setting interface{ definition() *definition }

// A Key is a setting whose value is a T. Declare one as a package-level value.
// Its methods return changed copies, so they chain.
type Key[T any] struct{ def definition }

// definition is a Key with its type erased, so that one schema can hold them all.
type definition struct {
	name, doc, kind string
	scope           Scope
	// fileOnly is set when the key's variable is ignored.
	fileOnly bool
	// nested is set when dots may address parts of the value.
	nested   bool
	fallback any
	decode   func(json.RawMessage) (any, error)
	// fromText gives the JSON for the text of a flag, a variable or `oa config set`.
	fromText func(string) json.RawMessage
	format   func(any) string
	merge    func(below, above any) any
	narrow   func(current, proposed any) (any, bool)
}

func (k Key[T]) definition() *definition { return &k.def }

// Name is the key as the user writes it.
func (k Key[T]) Name() string { return k.def.name }

// Get returns the key's value, which the caller must not change. A nil Values gives the default.
func (k Key[T]) Get(v *Values) T {
	if v != nil {
		if found, ok := v.set[k.def.name]; ok {
			return found.value.(T)
		}
	}
	return k.def.fallback.(T)
}

// Source tells where the key's value came from.
func (k Key[T]) Source(v *Values) Source {
	if v == nil {
		return Source{}
	}
	return v.set[k.def.name].source
}

// Guarded makes a project's value count only once the owner has approved it.
func (k Key[T]) Guarded() Key[T] {
	k.def.scope = Guarded
	return k
}

// HomeOnly keeps projects from setting the key.
func (k Key[T]) HomeOnly() Key[T] {
	k.def.scope = HomeOnly
	return k
}

// FileOnly is HomeOnly for a key that the daemon reads for all clients at once. No client's variable reaches it, so one is ignored with a notice.
func (k Key[T]) FileOnly() Key[T] {
	k.def.fileOnly = true
	return k.HomeOnly()
}

// Narrowing guards the key, yet lets an unapproved value take rights away. narrow
// returns the value to use, and false when some of proposed had to be ignored.
func (k Key[T]) Narrowing(narrow func(current, proposed T) (T, bool)) Key[T] {
	k.def.narrow = func(current, proposed any) (any, bool) { return narrow(current.(T), proposed.(T)) }
	return k.Guarded()
}

// Merging combines the values of all layers, where the highest would otherwise
// win. merge must not change its arguments.
func (k Key[T]) Merging(merge func(below, above T) T) Key[T] {
	k.def.merge = func(below, above any) any { return merge(below.(T), above.(T)) }
	return k
}

// Check refuses the values for which check fails. Its error is shown after the key's name.
func (k Key[T]) Check(check func(T) error) Key[T] {
	decode := k.def.decode
	k.def.decode = func(raw json.RawMessage) (any, error) {
		value, err := decode(raw)
		if err != nil {
			return nil, err
		}
		return value, check(value.(T))
	}
	return k
}

// VariableName names the environment variable of a key: OA_BACKEND_URL for backendUrl.
func VariableName(key string) string {
	return "OA_" + strings.ToUpper(separate(key, '_'))
}

func flagName(key string) string { return "--" + strings.ToLower(separate(key, '-')) }

func separate(key string, separator rune) string {
	var b strings.Builder
	previous := separator
	for _, r := range key {
		if r == '.' {
			r = separator
		} else if unicode.IsUpper(r) && previous != separator && !unicode.IsUpper(previous) {
			b.WriteRune(separator)
		}
		b.WriteRune(r)
		previous = r
	}
	return b.String()
}
