package local

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/oa/oa/models/catalog"
	"github.com/oa/oa/models/engine"
	"github.com/oa/oa/models/hub"
)

// FindSeer returns the best model that sees and is ready to run.
func FindSeer(cache string) (Installed, bool) {
	list, _ := List(cache)
	for _, m := range list {
		if _, err := m.engine(cache); err == nil && m.Sees {
			return m, true
		}
	}
	return Installed{}, false
}

// SetupSeer makes a model that sees ready to run. An installed one that lacks only its projector comes first:
// that is the smaller download, and the engine then serves conversations and pictures without changing models.
func SetupSeer(ctx context.Context, options Options) (Installed, error) {
	s, err := newSetup(options)
	if err != nil {
		return Installed{}, err
	}
	unlock, err := s.begin(ctx)
	if err != nil {
		return Installed{}, err
	}
	defer unlock()
	if m, ok := FindSeer(s.Cache); ok {
		return m, nil
	}
	if s.kind == engine.Ollama {
		// Ollama takes the catalog's projectors in, and then cannot load the model at all.
		return Installed{}, errors.New("a local vision model needs llama.cpp, and the setting engine is ollama; run `oa config set engine auto`")
	}
	var names []string
	held, _ := List(s.Cache)
	for _, m := range held {
		if entry, _ := catalog.Builtin().Lookup(m.Name); entry.CanSee() {
			names = append(names, m.Name)
		}
	}
	for _, m := range catalog.Builtin().Seers(s.machine) {
		if !slices.Contains(names, m.Name) {
			names = append(names, m.Name)
		}
	}
	if len(names) == 0 {
		return Installed{}, fmt.Errorf("no vision model fits this machine (%s)", s.machine)
	}
	s.say("Choosing a vision model for this machine (%s).", s.machine)
	if len(held) > 0 && held[0].Engine == engine.Ollama && held[0].Name == names[0] {
		s.say("%s can see with one more file. It then runs on llama.cpp in place of Ollama.", names[0])
	}
	s.vision = true
	m, err := s.firstOf(ctx, names, "")
	return m, plain(err)
}

// addProjector adds a catalog model's projector to what has to be fetched.
func (s setup) addProjector(ctx context.Context, r ref, src *source) (err error) {
	for _, from := range r.entry.Sources {
		if from.Projector == "" {
			continue
		}
		var file hub.File
		if file, err = s.hub.Stat(ctx, from.Repo, from.Projector); err == nil {
			src.remote, src.size = append(src.remote, file), src.size+file.Size
			src.projector = file.Path(filepath.Join(r.dir(s.Cache), filesDir))
			return nil
		}
	}
	return err
}
