package config

import (
	"bytes"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/oa/oa/internal/config/statefile"
)

// A ProjectFile is a guarded file of a trusted project. The zero value is no file.
type ProjectFile struct {
	Path string
	// Data is what the file holds now, and Approved what the owner last approved.
	// Either is empty when there was no file.
	Data, Approved []byte
	// Err is set when the file, or the record of its approval, cannot be read.
	Err error
}

// Changed reports whether the file differs from what the owner approved.
func (f ProjectFile) Changed() bool { return !bytes.Equal(f.Data, f.Approved) }

// Input is what one client adds to the owner's settings. Every field is optional.
type Input struct {
	// Flags maps a key to the text that was given for it.
	Flags   map[string]string
	Getenv  func(string) string
	Project ProjectFile
}

// maxCachedFiles bounds what a daemon remembers of the projects that it has served.
const maxCachedFiles = 256

// A Loader loads settings. It reads the files each time and parses them only when
// they have changed. A file that breaks keeps the values that this Loader last
// saw in it, with a notice. It is safe for concurrent use.
type Loader struct {
	schema *Schema
	home   Home

	mu       sync.Mutex
	lastGood map[string]parsedFile
}

type parsedFile struct {
	data   []byte
	values layer
}

// NewLoader returns a Loader that has seen no file yet.
func NewLoader(schema *Schema, home Home) *Loader {
	return &Loader{schema: schema, home: home, lastGood: map[string]parsedFile{}}
}

// Load layers the settings for one request. Its errors are of type *Error.
func (l *Loader) Load(in Input) (*Values, error) {
	v := &Values{schema: l.schema, set: layer{}}
	data, err := statefile.Read(l.home.ConfigFile())
	own, err := l.layer(v, FromHome, l.home.ConfigFile(), data, err)
	if err != nil {
		return nil, err
	}
	for name, e := range own {
		v.put(l.schema.keys[name], e)
	}
	if err := l.addProject(v, in.Project); err != nil {
		return nil, err
	}
	if err := l.addVariables(v, in.Getenv); err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(in.Flags)) {
		def := l.schema.keys[name]
		if def == nil {
			return nil, &Error{Message: l.schema.unknown(name)}
		}
		if err := v.putText(def, in.Flags[name], Source{Layer: FromFlag, Name: flagName(name)}); err != nil {
			return nil, err
		}
	}
	return v, nil
}

func (l *Loader) layer(v *Values, kind Layer, path string, data []byte, err error) (layer, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	good, seen := l.lastGood[path]
	var values layer
	switch {
	case err != nil:
		err = &Error{Message: "cannot read the settings: " + err.Error()}
	case seen && bytes.Equal(good.data, data):
		return good.values, nil
	default:
		values, err = l.schema.parse(path, data, kind)
	}
	// A missing file has no settings worth keeping: a new file must be good to count.
	if err != nil && seen {
		v.Notices = append(v.Notices, err.Error()+" (its last good settings stay in use)")
		return good.values, nil
	}
	delete(l.lastGood, path)
	if err == nil && data != nil && (kind == FromHome || len(l.lastGood) < maxCachedFiles) {
		l.lastGood[path] = parsedFile{data, values}
	}
	return values, err
}

// addProject takes plain keys from the file as it is and guarded keys from the
// approved copy, so that deleting a line widens no more than adding one does.
func (l *Loader) addProject(v *Values, file ProjectFile) error {
	if file.Path == "" {
		return nil
	}
	current, err := l.layer(v, FromProject, file.Path, file.Data, file.Err)
	if err != nil {
		return err
	}
	approved := current
	if file.Changed() || file.Err != nil || !l.isGood(file) {
		approved, _ = l.schema.parse(file.Path, file.Approved, FromProject) // A broken copy approves nothing.
	}
	for _, name := range l.schema.names {
		def := l.schema.keys[name]
		now, isSet := current[name]
		switch {
		case def.scope == Guarded:
			if !v.putGuarded(def, approved[name], now) {
				v.waiting = append(v.waiting, name)
			}
		case isSet && def.scope == HomeOnly:
			v.Notices = append(v.Notices, fmt.Sprintf("%s: a project cannot set %s; use `oa config set %[2]s VALUE`", now.source, name))
		case isSet:
			v.put(def, now)
		}
	}
	if len(v.waiting) > 0 {
		v.Notices = append(v.Notices, fmt.Sprintf("%s: the change to %s is ignored until you approve it; read the file, then run `oa trust`",
			file.Path, strings.Join(v.waiting, ", ")))
	}
	return nil
}

// isGood reports whether the cached values of file came from the bytes that it holds now.
func (l *Loader) isGood(file ProjectFile) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return bytes.Equal(l.lastGood[file.Path].data, file.Data)
}

// putGuarded reports whether the file's present value counts in full.
func (v *Values) putGuarded(def *definition, approved, now entry) bool {
	if approved.value != nil {
		v.put(def, approved)
	}
	if reflect.DeepEqual(approved.value, now.value) {
		return true
	}
	if def.narrow == nil || now.value == nil {
		return false
	}
	narrowed, whole := def.narrow(v.value(def), now.value)
	if !reflect.DeepEqual(narrowed, v.value(def)) {
		v.set[def.name] = entry{narrowed, now.source}
	}
	return whole
}

func (l *Loader) addVariables(v *Values, getenv func(string) string) error {
	if getenv == nil {
		return nil
	}
	for i, name := range l.schema.names {
		variable := l.schema.variables[i]
		switch def, text := l.schema.keys[name], getenv(variable); {
		case text == "":
		case def.fileOnly:
			v.Notices = append(v.Notices, fmt.Sprintf("%s is ignored, since the daemon reads %s from its own file; use `oa config set %[2]s VALUE`", variable, name))
		default:
			if err := v.putText(def, text, Source{Layer: FromVariable, Name: variable}); err != nil {
				return err
			}
		}
	}
	return nil
}
