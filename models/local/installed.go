// Package local gives oa a model with no set-up. In the client, Setup installs an
// engine and the model that suits the machine. In the daemon, a Server runs them.
//
// Everything lives in the cache, so any number of homes can share it. Each model has
// a folder of its own, and is installed once that folder holds its record, which is
// written only after the model has answered.
package local

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/oa/oa/internal/atomicfile"
	"github.com/oa/oa/internal/download"
	"github.com/oa/oa/internal/install"
	"github.com/oa/oa/internal/ondisk"
	"github.com/oa/oa/internal/suggest"
	"github.com/oa/oa/models/catalog"
	"github.com/oa/oa/models/engine"
	"github.com/oa/oa/models/hardware"
)

// ErrNotInstalled is wrapped when Setup has work to do before a model can run.
var ErrNotInstalled = errors.New("not installed")

// thisMachine is read once, since asking a GPU's driver can take a second.
var thisMachine = sync.OnceValue(hardware.Detect)

// Installed is a model in the cache. Only one from this package's functions can be run; send its Name between processes.
type Installed struct {
	Name       string `json:"name"`
	Parameters int64  `json:"parameters"`
	// Window is the context size chosen for this machine, and MaxWindow the one that the model was trained for.
	Window    int `json:"window"`
	MaxWindow int `json:"maxWindow"`
	// Size is the bytes on disk.
	Size   int64       `json:"size"`
	Weak   bool        `json:"weak"`
	Engine engine.Kind `json:"engine"`
	// Sees is set when it runs with a projector.
	Sees bool `json:"sees,omitempty"`

	dir    string
	record record
}

// A record is the file that says a model is installed.
type record struct {
	Name  string        `json:"name"`
	Shape catalog.Shape `json:"shape"`
	// Weights is the (first) GGUF file, relative to the model's folder.
	Weights string        `json:"weights"`
	Engine  engine.Engine `json:"engine"`
	// Family is a key of the catalog's families, or "".
	Family string `json:"family,omitempty"`
	// Stamp tells when the user's own files have changed since they were imported.
	Stamp string `json:"stamp,omitempty"`
	Eyes  eyes   `json:"eyes,omitzero"`
}

func (r record) save(dir string) error {
	data, err := json.MarshalIndent(r, "", "  ")
	if err == nil {
		err = atomicfile.Write(filepath.Join(dir, recordFile), data, 0o644)
	}
	if err != nil {
		return download.DiskError(err, dir)
	}
	return nil
}

const recordFile = "model.json"

// Outside the catalog, a model's size in billions of parameters is all there is to judge it by.
const (
	weakBelow    = 2
	uselessBelow = 1
)

// Advice tells the owner of a weak model how to get a better one; for any other it is "".
func (m Installed) Advice() string {
	if !m.Weak {
		return ""
	}
	better := catalog.Builtin().Upgrade(thisMachine())
	return fmt.Sprintf("%s is a weak model: expect mistakes in all but small tasks. `oa models pull %s` gets a better one (about %s).",
		m.Name, better.Name, download.Size(better.Weights))
}

// Window is a sensible context size on this machine for a model of size bytes on disk,
// such as one in the user's own Ollama. maxWindow is what it was trained for, or 0.
func Window(size int64, maxWindow int) int {
	return catalog.Estimate(size, maxWindow).Window(thisMachine())
}

// List returns the installed models, best first.
func List(cache string) ([]Installed, error) {
	entries, err := os.ReadDir(modelsDir(cache))
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	var list []Installed
	for _, entry := range entries {
		if m, ok := load(filepath.Join(modelsDir(cache), entry.Name())); ok {
			list = append(list, m)
		}
	}
	slices.SortStableFunc(list, func(a, b Installed) int {
		return cmp.Or(cmp.Compare(a.rank(), b.rank()), cmp.Compare(b.Parameters, a.Parameters))
	})
	return list, nil
}

// rank puts the catalog's capable models first, in its order, then other capable ones, then the weak.
func (m Installed) rank() int {
	names := catalog.Builtin().Names()
	if m.Weak {
		return len(names) + 1
	}
	if at := slices.Index(names, m.Name); at >= 0 {
		return at
	}
	return len(names)
}

// Find returns a model that is ready to run, with no network and no child process.
// The name "" stands for the best one, leaving out those too small to be of use.
func Find(cache, name string) (Installed, error) {
	if name == "" {
		list, err := List(cache)
		if err != nil {
			return Installed{}, err
		}
		for _, m := range list {
			if _, err := m.engine(cache); err == nil && m.record.Shape.Parameters >= uselessBelow {
				return m, nil
			}
		}
		return Installed{}, fmt.Errorf("a model is %w; run `oa setup model`", ErrNotInstalled)
	}
	r := parse(name)
	m, ok := load(r.dir(cache))
	if !ok {
		return Installed{}, fmt.Errorf("%s is %w; run `oa models pull %s`", name, ErrNotInstalled, name)
	}
	if _, err := m.engine(cache); err != nil {
		return Installed{}, err
	}
	return m, nil
}

// Remove deletes a model, or what an unfinished download of it left. The user's own files are not touched.
func Remove(cache, name string) error {
	dir := parse(name).dir(cache)
	if _, err := os.Stat(dir); err != nil {
		var names []string
		list, _ := List(cache)
		for _, m := range list {
			names = append(names, m.Name)
		}
		return fmt.Errorf("%s is %w%s", name, ErrNotInstalled, cmp.Or(suggest.Hint(name, names), "; `oa models list` shows what is"))
	}
	ctx, giveUp := context.WithCancel(context.Background())
	defer giveUp()
	unlock, err := download.Lock(ctx, lockPath(cache), giveUp)
	if errors.Is(err, context.Canceled) {
		return errors.New("another oa is installing a model; try again when it has finished")
	} else if err != nil {
		return err
	}
	defer unlock()
	// The record goes first, so that a removal cut short leaves nothing that looks installed.
	_ = os.Remove(filepath.Join(dir, recordFile))
	return os.RemoveAll(dir)
}

func load(dir string) (Installed, bool) {
	var r record
	data, err := os.ReadFile(filepath.Join(dir, recordFile))
	if err != nil || json.Unmarshal(data, &r) != nil {
		return Installed{}, false
	}
	if size, err := totalSize(weightFiles(dir, r)); err != nil || size != r.Shape.Weights {
		return Installed{}, false
	}
	if size, err := totalSize([]string{filepath.Join(dir, r.Eyes.Projector)}); err != nil || size != r.Eyes.Size {
		r.Eyes = eyes{}
	}
	weak := r.Shape.Parameters < weakBelow
	if entry, ok := catalog.Builtin().Lookup(r.Name); ok {
		weak = entry.Weak
	}
	return Installed{
		Name: r.Name, Parameters: int64(r.Shape.Parameters * 1e9), Window: r.Shape.Window(thisMachine()), MaxWindow: r.Shape.MaxWindow,
		Size: r.Shape.Weights + r.Eyes.Size, Weak: weak, Engine: r.Engine.Kind, Sees: r.projector(dir) != "", dir: dir, record: r,
	}, true
}

// engine is the one that the model was checked on, else oa's own copy, whose path changes when it is installed anew or the cache moves.
func (m Installed) engine(cache string) (engine.Engine, error) {
	e := m.record.Engine
	if ondisk.Exists(e.Path) {
		return e, nil
	}
	var ok bool
	if e.Path, ok = install.Cached(cache, e.Kind.Program("", "").Name); !ok {
		return e, fmt.Errorf("the engine for %s (%s) is %w; run `oa models pull %s`", m.Name, e.Kind, ErrNotInstalled, m.Name)
	}
	return e, nil
}

func (m Installed) launch(cache string, getenv func(string) string) engine.Launch {
	return engine.Launch{
		Engine: m.record.Engine, Home: engineHome(cache), Model: alias(m.Name), Store: filepath.Join(m.dir, storeDir),
		Weights: filepath.Join(m.dir, m.record.Weights), Projector: m.record.projector(m.dir), Window: m.Window, Machine: thisMachine(),
		Getenv: getenv, Env: catalog.Builtin().Families[m.record.Family].Env,
	}
}
