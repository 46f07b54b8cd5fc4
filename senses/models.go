package senses

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"github.com/oa/oa/internal/download"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/install"
	"github.com/oa/oa/models/hub"
)

// A model is some files on the hub, or the user's own.
type model struct {
	// own is the path of the user's own. Nothing else is set then.
	own string

	label, repo string
	// address stands in for repo and files, for a voice that is not on the hub.
	address *url.URL
	// files is nil for a model in safetensors, of which the repository says what it has.
	files []string
	// folder is its name in the cache, and entry the file in that which oa-senses is given, if not the folder.
	folder, entry string
	// size is rough, for when the hub is not to be asked.
	size int64
}

// manifestName lists a model's files. Writing it is what completes a download.
const manifestName = "manifest.json"

type manifestEntry struct {
	Name   string `json:"name"`
	Size   int64  `json:"size"`
	Digest string `json:"digest,omitempty"`
}

func (m model) dir(c *feature.Caller) string { return inCache(c, "models", m.folder) }

func (m model) manifest(c *feature.Caller) (entries []manifestEntry, err error) {
	text, err := os.ReadFile(filepath.Join(m.dir(c), manifestName))
	if err != nil || json.Unmarshal(text, &entries) != nil {
		return nil, errAbsent
	}
	return entries, nil
}

func (m model) find(c *feature.Caller) (string, error) {
	if m.own != "" {
		return m.own, nil
	}
	entries, err := m.manifest(c)
	for _, entry := range entries {
		path := filepath.Join(m.dir(c), entry.Name)
		if info, err := os.Stat(path); err != nil || info.Size() != entry.Size {
			return "", fmt.Errorf("damaged: %s is missing or has changed", path)
		}
	}
	return filepath.Join(m.dir(c), m.entry), err
}

func (m model) verify(_ context.Context, s *setup, _ string) error {
	if m.own != "" {
		return nil
	}
	entries, err := m.manifest(s.Caller)
	for _, entry := range entries {
		if err := download.Verify(filepath.Join(m.dir(s.Caller), entry.Name), entry.Digest); err != nil {
			return fmt.Errorf("damaged: %w", err)
		}
	}
	return err
}

func (m model) plan(ctx context.Context, s *setup) ([]step, error) {
	if m.address != nil {
		return m.planAddress(s), nil
	}
	client := hub.New(s.Getenv)
	planned := step{what: m.label + ", from " + client.Host(), size: m.size}
	if s.console.Unanswered {
		// The hub is not contacted for an install that cannot be agreed to.
		return []step{planned}, nil
	}
	files, err := m.list(ctx, client)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", m.label, err)
	}
	planned.size, planned.exact = client.Remaining(files, m.dir(s.Caller)), true
	planned.run = func(ctx context.Context) error { return m.fetch(ctx, s, client, files) }
	return []step{planned}, download.CheckSpace(m.dir(s.Caller), planned.size)
}

func (m model) list(ctx context.Context, client *hub.Client) ([]hub.File, error) {
	if m.files != nil {
		return client.Files(ctx, m.repo, m.files)
	}
	files, err := client.Safetensors(ctx, m.repo)
	if err != nil || slices.ContainsFunc(files, func(f hub.File) bool { return f.Name == "tokenizer.json" }) {
		return files, err
	}
	// Many fine-tunes have only the older form.
	vocabulary, err := client.Stat(ctx, m.repo, "vocab.json")
	return append(files, vocabulary), err
}

func (m model) fetch(ctx context.Context, s *setup, client *hub.Client, files []hub.File) error {
	var total int64
	for _, f := range files {
		total += f.Size
	}
	dir := m.dir(s.Caller)
	progress := download.NewProgress(s.console.Out, s.console.Terminal, m.label, total)
	defer progress.Close()
	if err := client.Fetch(ctx, files, dir, progress); err != nil {
		return err
	}
	entries := make([]manifestEntry, len(files))
	for i, f := range files {
		info, err := os.Stat(f.Path(dir))
		if err != nil {
			return err
		}
		entries[i] = manifestEntry{info.Name(), info.Size(), f.Digest}
	}
	return m.writeManifest(s.Caller, entries)
}

func (m model) writeManifest(c *feature.Caller, entries []manifestEntry) error {
	text, err := json.Marshal(entries)
	if err != nil {
		return err
	}
	return writeCached(filepath.Join(m.dir(c), manifestName), text)
}

// chosen is the model that a caller's settings name.
type chosen func(*feature.Caller) (model, error)

func (of chosen) find(c *feature.Caller) (string, error) {
	m, err := of(c)
	if err != nil {
		return "", err
	}
	return m.find(c)
}

func (of chosen) verify(ctx context.Context, s *setup, path string) error {
	m, err := of(s.Caller)
	if err != nil {
		return err
	}
	return m.verify(ctx, s, path)
}

func (of chosen) plan(ctx context.Context, s *setup) ([]step, error) {
	m, err := of(s.Caller)
	if err != nil {
		return nil, err
	}
	return m.plan(ctx, s)
}

// silero is the voice-activity detector: from the hub, or where a mirror lacks it, from its makers' Python package.
type silero struct{}

func sileroOnHub() model {
	return model{label: "Silero", repo: "onnx-community/silero-vad", files: []string{"onnx/model.onnx"}, folder: "silero", entry: "model.onnx", size: 2.3e6}
}

func sileroPackage() packaged {
	const digest = "1a153a22f4509e292a94e67d6f9b85e8deb25b4988682b7e174c65279d8788e3"
	return packaged{install.Program{
		Name: "silero-vad", Size: 9e6, Files: []string{"silero_vad.onnx"}, Pip: "silero-vad==6.2.1",
		Check: func(_ context.Context, path string) error { return download.Verify(path, digest) },
	}}
}

func (silero) find(c *feature.Caller) (string, error) {
	path, err := sileroOnHub().find(c)
	if errors.Is(err, errAbsent) {
		return sileroPackage().find(c)
	}
	return path, err
}

func (silero) verify(ctx context.Context, s *setup, path string) error {
	if filepath.Dir(path) == sileroOnHub().dir(s.Caller) {
		return sileroOnHub().verify(ctx, s, path)
	}
	return sileroPackage().verify(ctx, s, path)
}

func (silero) plan(ctx context.Context, s *setup) ([]step, error) {
	steps, err := sileroOnHub().plan(ctx, s)
	if !errors.Is(err, hub.ErrUnavailable) {
		return steps, err
	}
	// A damaged download would hide the package's copy.
	if err := os.RemoveAll(sileroOnHub().dir(s.Caller)); err != nil {
		return nil, err
	}
	return sileroPackage().plan(ctx, s)
}
