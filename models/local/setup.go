package local

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/oa/oa/internal/download"
	"github.com/oa/oa/internal/install"
	"github.com/oa/oa/internal/suggest"
	"github.com/oa/oa/models/catalog"
	"github.com/oa/oa/models/engine"
	"github.com/oa/oa/models/hardware"
	"github.com/oa/oa/models/hub"
)

// Options are what Setup needs from the client.
type Options struct {
	Cache  string
	Getenv func(string) string
	// Engine is "auto" (or ""), "ollama" or "llamacpp".
	Engine string
	// ArchiveURL, unless "", is where Ollama's release archives are.
	ArchiveURL string
	// Confirm is asked before each install and download. Its error ends Setup and is returned unchanged.
	Confirm func(question string) error
	// Out takes progress; Terminal says that a person is there.
	Out      io.Writer
	Terminal bool
}

// Setup makes a model ready to run, and returns at once if it is. The name is a catalog
// name, org/repo[:file or quantisation], a GGUF file or a safetensors folder. With
// "", it takes the best model for this machine that can be had, saying which could not.
// Showing the model's Advice is left to the caller.
func Setup(ctx context.Context, options Options, name string) (Installed, error) {
	s, err := newSetup(options)
	if err != nil {
		return Installed{}, err
	}
	if m, ok := s.ready(name); ok {
		return m, nil
	}
	if name != "" && !Known(name) {
		names := catalog.Builtin().Names()
		return Installed{}, fmt.Errorf("the model %q is unknown%s\nname one of %s, a Hugging Face repository as org/repo, a .gguf file or a safetensors folder",
			name, suggest.Hint(name, names), strings.Join(names, ", "))
	}
	unlock, err := s.begin(ctx)
	if err != nil {
		return Installed{}, err
	}
	defer unlock()
	if m, ok := s.ready(name); ok {
		return m, nil
	}
	var m Installed
	if name == "" {
		m, err = s.best(ctx)
	} else if m, err = s.install(ctx, parse(name), true); err != nil {
		err = fmt.Errorf("cannot install %s: %w", name, err)
	}
	return m, plain(err)
}

// A setup is one run of Setup.
type setup struct {
	Options
	kind    engine.Kind // "" for either
	hub     *hub.Client
	machine hardware.Machine
}

func newSetup(options Options) (setup, error) {
	s := setup{Options: options}
	if s.Engine != "auto" {
		s.kind = engine.Kind(s.Engine)
	}
	if s.kind != "" && s.kind != engine.Ollama && s.kind != engine.LlamaCpp {
		return s, fmt.Errorf("the engine %q is unknown; use auto, ollama or llamacpp", s.Engine)
	}
	return s, nil
}

// begin waits until no other oa is installing a model.
func (s *setup) begin(ctx context.Context) (unlock func(), err error) {
	s.hub, s.machine = hub.New(s.Getenv), thisMachine()
	return download.Lock(ctx, lockPath(s.Cache), func() { s.say("Waiting for another oa that is installing a model.") })
}

// A finalError is one that trying another model cannot cure.
type finalError struct{ error }

func plain(err error) error {
	if final, ok := errors.AsType[finalError](err); ok {
		return final.error
	}
	return err
}

func (s setup) ready(name string) (Installed, bool) {
	m, err := Find(s.Cache, name)
	if err != nil || s.kind != "" && s.kind != m.Engine {
		return m, false
	}
	return m, name == "" || !m.outdated(parse(name))
}

// best falls down the catalog. A model that lacks only its engine comes before any download.
func (s setup) best(ctx context.Context) (Installed, error) {
	var names []string
	held, _ := List(s.Cache)
	for _, m := range held {
		if m.record.Shape.Parameters >= uselessBelow {
			names = append(names, m.Name)
		}
	}
	for _, m := range catalog.Builtin().Candidates(s.machine) {
		names = append(names, m.Name)
	}
	s.say("Choosing a model for this machine (%s).", s.machine)
	return s.firstOf(ctx, names, func(r ref) (Installed, error) { return s.install(ctx, r, false) },
		"\nrun `oa models pull FILE.gguf` with a model of your own, or name a server with --backend-url")
}

// firstOf installs the first of some models that can be had. advice ends the error when none can.
func (s setup) firstOf(ctx context.Context, names []string, install func(ref) (Installed, error), advice string) (Installed, error) {
	for i := 0; ; i++ {
		m, err := install(parse(names[i]))
		if _, final := errors.AsType[finalError](err); err == nil || final {
			return m, err
		}
		if ctx.Err() != nil {
			return m, ctx.Err()
		}
		if i == len(names)-1 {
			return m, fmt.Errorf("no model could be installed; the last was %s: %w%s", names[i], err, advice)
		}
		s.say("Cannot get %s: %v.\nTrying %s instead.", names[i], err, names[i+1])
	}
}

// engine finds or installs an engine of a kind. For "" that is one already here, else Ollama.
func (s setup) engine(ctx context.Context, kind engine.Kind) (engine.Engine, error) {
	refused := false
	in := install.Installer{Cache: s.Cache, Getenv: s.Getenv, Out: s.Out, Terminal: s.Terminal, Confirm: func(question string) error {
		err := s.Confirm(question)
		refused = err != nil
		return err
	}}
	if kind == "" {
		if e, err := findEngine(ctx, in); err == nil {
			return e, nil
		}
	}
	kind = cmp.Or(kind, engine.Ollama)
	path, err := in.Ensure(ctx, kind.Program(s.machine.GPU, s.ArchiveURL))
	if err != nil && !refused && ctx.Err() == nil && s.machine.GPU != "" && s.machine.GPU != hardware.Apple {
		s.say("%v\nTrying a build that does not use the GPU.", err)
		path, err = in.Ensure(ctx, kind.Program("", s.ArchiveURL))
	}
	if err != nil {
		return engine.Engine{}, finalError{err}
	}
	return engine.Engine{Kind: kind, Path: path}, nil
}

func findEngine(ctx context.Context, in install.Installer) (engine.Engine, error) {
	var first error
	for _, kind := range []engine.Kind{engine.Ollama, engine.LlamaCpp} {
		path, err := in.Find(ctx, kind.Program("", ""))
		if err == nil {
			return engine.Engine{Kind: kind, Path: path}, nil
		}
		first = cmp.Or(first, err)
	}
	return engine.Engine{}, first
}

// outdated reports whether the user's files have changed since m was made from them. Files that have gone leave it as it is.
func (m Installed) outdated(r ref) bool {
	if r.path == "" {
		return false
	}
	src, err := onDisk(r.path)
	return err == nil && src.stamp != m.record.Stamp
}

func (s setup) say(format string, args ...any) { fmt.Fprintf(s.Out, format+"\n", args...) }
