package local

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/oa/oa/internal/proc"
	"github.com/oa/oa/models/catalog"
	"github.com/oa/oa/models/engine"
	"github.com/oa/oa/models/hub"
)

// eyes are what a model needs to see. They need llama.cpp, since Ollama cannot load the catalog's models with a separate
// projector. Conversations stay on their engine, because some builds of llama.cpp are far slower on a CPU.
type eyes struct {
	// Projector is relative to the model's folder.
	Projector string        `json:"projector"`
	Size      int64         `json:"size"`
	Engine    engine.Engine `json:"engine"`
}

// seeingWindow holds one picture and an answer.
const seeingWindow = 4096

// projector returns the file to start the record's engine with, or "".
func (r record) projector(dir string) string {
	if r.Eyes.Projector == "" || r.Engine.Kind != engine.LlamaCpp {
		return ""
	}
	return filepath.Join(dir, r.Eyes.Projector)
}

// seeing returns the model as it runs for questions about pictures, if it is ready for them.
func (m Installed) seeing(cache string) (Installed, bool) {
	if m.record.Eyes.Projector == "" {
		return Installed{}, false
	}
	if m.Engine != engine.LlamaCpp {
		m.record.Engine, m.Engine, m.Window = m.record.Eyes.Engine, engine.LlamaCpp, seeingWindow
	}
	m.Sees = true
	_, err := m.engine(cache)
	return m, err == nil
}

// FindSeer returns the model of a name, or with "" the best, if it is ready to see.
func FindSeer(cache, name string) (Installed, bool) {
	list, _ := List(cache)
	for _, m := range list {
		if seer, ok := m.seeing(cache); ok && (name == "" || parse(name).name == m.Name) {
			return seer, true
		}
	}
	return Installed{}, false
}

// SetupSeer makes a model ready to see. An installed one that lacks only its projector comes first.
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
	if m, ok := FindSeer(s.Cache, ""); ok {
		return m, nil
	}
	if s.kind == engine.Ollama {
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
	m, err := s.firstOf(ctx, names, func(r ref) (Installed, error) { return s.installSeer(ctx, r) }, "")
	return m, plain(err)
}

func (s setup) installSeer(ctx context.Context, r ref) (Installed, error) {
	// The weights are not fetched for a projector that cannot be had.
	file, err := s.locateProjector(ctx, r)
	if err != nil {
		return Installed{}, err
	}
	m, installed := load(r.dir(s.Cache))
	if !installed {
		if m, err = s.install(ctx, r, false); err != nil {
			return Installed{}, err
		}
	}
	runner, err := s.engine(ctx, engine.LlamaCpp)
	if err != nil {
		return Installed{}, err
	}
	if err := s.fetch(ctx, r, source{remote: []hub.File{file}, size: file.Size, part: "the projector of "}); err != nil {
		return Installed{}, err
	}
	m.record.Eyes = eyes{Projector: file.Path(filesDir), Engine: runner}
	if m.record.Eyes.Size, err = totalSize([]string{filepath.Join(m.dir, m.record.Eyes.Projector)}); err != nil {
		return Installed{}, err
	}
	seer, _ := m.seeing(s.Cache)
	s.say("Checking that %s runs with its projector.", m.Name)
	if err := s.trySeer(ctx, seer); err != nil {
		return Installed{}, err
	}
	return seer, m.record.save(m.dir)
}

func (s setup) locateProjector(ctx context.Context, r ref) (file hub.File, err error) {
	for _, from := range r.entry.Sources {
		if from.Projector != "" {
			if file, err = s.hub.Stat(ctx, from.Repo, from.Projector); err == nil {
				break
			}
		}
	}
	return file, err
}

func (s setup) trySeer(ctx context.Context, m Installed) error {
	children, err := proc.Open("")
	if err != nil {
		return err
	}
	defer children.Close()
	launch := m.launch(s.Cache, s.Getenv)
	if launch.Engine, err = m.engine(s.Cache); err != nil {
		return err
	}
	p, err := engine.Start(ctx, children, launch)
	if err != nil {
		return err
	}
	defer p.Stop()
	return p.Try(ctx)
}
