package local

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/oa/oa/internal/download"
	"github.com/oa/oa/internal/proc"
	"github.com/oa/oa/models/catalog"
	"github.com/oa/oa/models/engine"
	"github.com/oa/oa/models/engine/gguf"
)

// install takes one model from its name to its record. named says that the owner asked for this very model.
func (s setup) install(ctx context.Context, r ref, named bool) (Installed, error) {
	src, err := s.locate(ctx, r)
	if err != nil {
		return Installed{}, err
	}
	b := build{setup: s, ref: r, dir: r.dir(s.Cache)}
	if err := b.findEngines(ctx, src); err != nil {
		return Installed{}, err
	}
	if err := s.fetch(ctx, r, src); err != nil {
		if _, installed := load(b.dir); !named && !installed && errors.Is(err, download.ErrDiskFull) {
			_ = os.RemoveAll(b.dir) // The next model needs the room.
		}
		return Installed{}, err
	}
	if b.children, err = proc.Open(""); err != nil {
		return Installed{}, err
	}
	defer b.children.Close()
	m, err := b.run(ctx, src)
	switch _, installed := load(b.dir); {
	case err == nil || installed || ctx.Err() != nil:
	case named && len(src.remote) > 0:
		err = fmt.Errorf("%w\nthe download is kept for another try; `oa models rm %s` deletes it", err, r.name)
	default:
		_ = os.RemoveAll(b.dir)
	}
	return m, err
}

// A build makes an installed model of files on disk.
type build struct {
	setup
	ref               ref
	dir               string
	runner, converter engine.Engine
	children          *proc.Manager
}

func (b *build) findEngines(ctx context.Context, src source) (err error) {
	kind := b.kind
	switch sharded := src.quantize == "" && len(src.inputs) > 1; {
	case sharded && kind == engine.Ollama:
		return errors.New("it is split into several GGUF files, which needs llama.cpp; run `oa config set engine auto`")
	case sharded:
		kind = engine.LlamaCpp
	case src.quantize != "":
		if b.converter, err = b.engine(ctx, engine.Ollama); err != nil {
			return err
		}
	}
	if b.runner, err = b.engine(ctx, kind); err != nil {
		return err
	}
	if b.runner.Kind == engine.Ollama && b.ref.entry != nil && b.ref.entry.MinOllama != "" {
		if err := engine.RequireOllama(ctx, b.runner.Path, b.ref.entry.MinOllama); err != nil {
			return fmt.Errorf("%w; update %s, or run `oa config set engine llamacpp`", err, b.runner.Path)
		}
	}
	return nil
}

func (b build) run(ctx context.Context, src source) (Installed, error) {
	inputs, err := b.gather(ctx, src)
	if err != nil {
		return Installed{}, err
	}
	r := record{Name: b.ref.name, Engine: b.runner, Stamp: src.stamp}
	if earlier, ok := load(b.dir); ok {
		r.Eyes = earlier.record.Eyes
	}
	if err := b.describe(&r, inputs); err != nil {
		return Installed{}, err
	}
	b.say("Checking that %s runs.", r.Name)
	if err := b.try(ctx, &r, inputs[0]); err != nil {
		return Installed{}, err
	}
	if r.Shape.Weights, err = totalSize(weightFiles(b.dir, r)); err != nil {
		return Installed{}, err
	}
	if err := r.save(b.dir); err != nil {
		return Installed{}, err
	}
	b.tidy(r)
	m, ok := load(b.dir)
	if !ok {
		return m, fmt.Errorf("%s changed during the install; try again", b.dir)
	}
	b.say("%s is ready: %s, with a context of %d tokens.", m.Name, download.Size(m.Size), m.Window)
	return m, nil
}

// gather returns the model as GGUF files in its own folder.
func (b build) gather(ctx context.Context, src source) ([]engine.Input, error) {
	files := filepath.Join(b.dir, filesDir)
	if err := os.MkdirAll(files, 0o755); err != nil {
		return nil, download.DiskError(err, files)
	}
	if src.quantize != "" {
		target := filepath.Join(files, "model.gguf")
		return []engine.Input{{Path: target}}, b.convert(ctx, src, target)
	}
	var inputs []engine.Input
	for _, input := range src.inputs {
		name := filepath.Base(input.Path)
		if !gguf.IsName(name) {
			name += ".gguf"
		}
		target := filepath.Join(files, name)
		if target != input.Path {
			if err := download.Place(input.Path, target); err != nil {
				return nil, err
			}
		}
		inputs = append(inputs, engine.Input{Path: target, SHA256: input.SHA256})
	}
	return inputs, nil
}

func (b build) convert(ctx context.Context, src source, target string) error {
	b.say("Converting %s to %s; this can take a few minutes.", b.ref.name, src.quantize)
	scratch := filepath.Join(b.dir, "convert")
	_ = os.RemoveAll(scratch)
	defer os.RemoveAll(scratch)
	p, err := engine.Start(ctx, b.children, engine.Launch{
		Engine: b.converter, Home: engineHome(b.Cache), Model: "convert:latest", Store: scratch, Getenv: b.Getenv,
	})
	if err != nil {
		return err
	}
	defer p.Stop()
	_ = os.Remove(target) // It may be a link to weights in use.
	return p.Convert(ctx, src.inputs, src.quantize, target)
}

// describe takes the model's shape from its files, which the catalog only estimates.
func (b build) describe(r *record, inputs []engine.Input) error {
	paths := make([]string, len(inputs))
	for i, input := range inputs {
		header, err := gguf.Read(input.Path)
		if err != nil {
			return err
		}
		if i == 0 {
			r.Shape.MaxWindow, r.Shape.CachePerToken = header.MaxWindow(), header.CachePerToken()
			r.Family = catalog.Builtin().FamilyOf(header.Architecture())
		}
		paths[i] = input.Path
		r.Shape.Parameters += header.Parameters / 1e9
	}
	if b.ref.entry != nil {
		r.Family = b.ref.entry.Family
	}
	var err error
	r.Weights = b.relative(paths[0])
	r.Shape.Weights, err = totalSize(paths)
	return err
}

// try runs the model once, just as the daemon will.
func (b build) try(ctx context.Context, r *record, weights engine.Input) error {
	m := Installed{Name: r.Name, Window: r.Shape.Window(b.machine), dir: b.dir, record: *r}
	p, err := engine.Start(ctx, b.children, m.launch(b.Cache, b.Getenv))
	if err != nil {
		return err
	}
	defer p.Stop()
	if r.Engine.Kind == engine.Ollama {
		stored, err := p.Import(ctx, weights, catalog.Builtin().Families[r.Family])
		if err != nil {
			return err
		}
		r.Weights = b.relative(stored)
		if r.Family == "" && !p.KnowsTemplate(ctx) {
			b.say("Ollama does not know the chat template of %s, so its answers may make no sense. `oa config set engine llamacpp` uses the model's own.", r.Name)
		}
	}
	return p.Try(ctx)
}

// tidy deletes all but the installed weights: downloads, and the other engine's copy.
func (b build) tidy(r record) {
	if r.Engine.Kind != engine.Ollama {
		_ = os.RemoveAll(filepath.Join(b.dir, storeDir))
	}
	keep := map[string]bool{filepath.Join(b.dir, r.Eyes.Projector): true}
	for _, path := range weightFiles(b.dir, r) {
		keep[path] = true
	}
	files := filepath.Join(b.dir, filesDir)
	entries, _ := os.ReadDir(files)
	for _, entry := range entries {
		if path := filepath.Join(files, entry.Name()); !keep[path] {
			_ = os.Remove(path)
		}
	}
	_ = os.Remove(files) // Fails unless it is empty.
}

func (b build) relative(path string) string {
	return strings.TrimPrefix(path, b.dir+string(filepath.Separator))
}
