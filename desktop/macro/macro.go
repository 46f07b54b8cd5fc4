// Package macro records steps on the desktop by the controls that they touch, and repeats them with no model.
//
// A row of a table is marked unknown, on disk, just before the step that may submit it, and done once that has
// verified. So no crash leads to a row being submitted twice.
package macro

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/pelletier/go-toml/v2"

	"github.com/oa/oa/desktop/screen"
	"github.com/oa/oa/internal/atomicfile"
	"github.com/oa/oa/internal/suggest"
)

// version is that of the file format.
const version = 1

// A Verb is what a step does.
type Verb string

// The verbs.
const (
	Click  Verb = "click"
	Type   Verb = "type"
	Key    Verb = "key"
	Scroll Verb = "scroll"
	Drag   Verb = "drag"
	Launch Verb = "launch"
	Close  Verb = "close"
	Wait   Verb = "wait"
)

// A Step is one table of the file. docs/macros.md gives the meaning of each key.
type Step struct {
	Do      Verb   `toml:"do"`
	Program string `toml:"program,omitempty"`
	Window  string `toml:"window,omitempty"`
	Target  string `toml:"target,omitempty"`

	Text    string        `toml:"text,omitempty"`
	Replace bool          `toml:"replace,omitempty"`
	Keys    string        `toml:"keys,omitempty"`
	Button  screen.Button `toml:"button,omitempty"`
	Double  bool          `toml:"double,omitempty"`
	// Checked is yes, no or a placeholder.
	Checked string `toml:"checked,omitempty"`
	To      string `toml:"to,omitempty"`
	Down    int    `toml:"down,omitempty"`
	Right   int    `toml:"right,omitempty"`
	File    string `toml:"file,omitempty"`

	Opens   string   `toml:"opens,omitempty"`
	Closes  string   `toml:"closes,omitempty"`
	Empties []string `toml:"empties,omitempty"`
	Shows   string   `toml:"shows,omitempty"`
	// Fixed says that its value is meant for every row.
	Fixed bool `toml:"fixed,omitempty"`
	// Quiet excuses it from changing anything.
	Quiet   bool  `toml:"quiet,omitempty"`
	Seconds int   `toml:"seconds,omitempty"`
	Submits *bool `toml:"submits,omitempty"`
}

func (s Step) String() string {
	return strings.TrimSpace(string(s.Do) + " " + cmp.Or(s.Target, s.Keys, s.Program))
}

type file struct {
	Version int    `toml:"version"`
	Steps   []Step `toml:"step"`
}

// A Shelf is the folder of macros. It lies in oa's home, where no task can write, since a macro that the owner starts asks nothing.
type Shelf string

const extension = ".toml"

// Path returns a macro's file.
func (s Shelf) Path(name string) (string, error) {
	if name == "" || len(name) > 100 || strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '_' }) {
		return "", fmt.Errorf("%q cannot name a macro; use letters, digits, - and _", name)
	}
	return filepath.Join(string(s), name+extension), nil
}

// Names lists the macros.
func (s Shelf) Names() (names []string) {
	entries, _ := os.ReadDir(string(s))
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), extension); ok {
			names = append(names, name)
		}
	}
	return names
}

// Save keeps the file that it replaces, as NAME.toml.old.
func (s Shelf) Save(name string, steps []Step) (path string, err error) {
	if path, err = s.Path(name); err != nil {
		return "", err
	}
	text, err := toml.Marshal(file{version, steps})
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(string(s), 0o700); err != nil {
		return "", err
	}
	if old, err := os.ReadFile(path); err == nil {
		if err := atomicfile.Write(path+".old", old, 0o600); err != nil {
			return "", err
		}
	}
	const heading = "# A macro of oa's, which you may edit. {Column} stands for a cell of the table given with --each,\n" +
		"# {env:NAME} for a variable, and {{ for a brace.\n"
	return path, atomicfile.Write(path, append([]byte(heading), text...), 0o600)
}

// Load reads and checks a macro. Its errors name the file and the place.
func (s Shelf) Load(name string) ([]Step, error) {
	path, err := s.Path(name)
	if err != nil {
		return nil, err
	}
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no macro %q%s (`/macro list` shows them, and `/macro record %s` makes it)", name, suggest.Hint(name, s.Names()), name)
	}
	if err != nil {
		return nil, err
	}
	steps, err := parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return steps, nil
}

func parse(text []byte) ([]Step, error) {
	var f file
	err := toml.NewDecoder(bytes.NewReader(bytes.TrimPrefix(text, []byte("\uFEFF")))).DisallowUnknownFields().Decode(&f)
	if f.Version > version {
		return nil, errors.New("it was written by a newer oa; update this one")
	}
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		key := unknown.Errors[0].Key()
		return nil, fmt.Errorf("line %d: there is no key %q%s", line, key[len(key)-1], suggest.Hint(key[len(key)-1], keys()))
	}
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		return nil, fmt.Errorf("line %d: %w", line, err)
	}
	if err == nil && len(f.Steps) == 0 {
		err = errors.New("it has no [[step]]")
	}
	for i, step := range f.Steps {
		if fault := step.check(); err == nil && fault != nil {
			err = fmt.Errorf("step %d: %w", i+1, fault)
		}
	}
	return f.Steps, err
}

func keys() (names []string) {
	for field := range reflect.TypeFor[Step]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("toml"), ",")
		names = append(names, name)
	}
	return append(names, "step", "version")
}

func (s Step) check() error {
	needs := func(key string, given bool) error {
		if given {
			return nil
		}
		return fmt.Errorf("%s needs %s", s.Do, key)
	}
	if !slices.Contains([]screen.Button{"", screen.Left, screen.Right, screen.Middle}, s.Button) {
		return fmt.Errorf("button is left, right or middle, not %q", s.Button)
	}
	switch s.Do {
	case Click, Wait:
		return needs("target", s.Target != "" || s.Do == Wait && s.Program != "")
	case Type:
		return errors.Join(needs("text", s.Text != "" || s.Replace), needs("target or program", s.Target != "" || s.Program != ""))
	case Key:
		_, err := screen.ParseChords(s.Keys)
		return errors.Join(err, needs("program", s.Program != ""))
	case Scroll:
		return needs("down or right", s.Down != 0 || s.Right != 0)
	case Drag:
		return needs("target and to", s.Target != "" && s.To != "")
	case Launch, Close:
		return needs("program", s.Program != "")
	}
	return fmt.Errorf("do is click, type, key, scroll, drag, launch, close or wait, not %q", s.Do)
}

// List numbers some steps.
func List(steps []Step) string {
	lines := make([]string, len(steps))
	for i, s := range steps {
		lines[i] = fmt.Sprintf("%d. %s", i+1, s)
		if value := cmp.Or(s.Text, s.Checked, s.To); value != "" {
			lines[i] += fmt.Sprintf(": %q", value)
		}
	}
	return strings.Join(lines, "\n")
}
