package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/oa/oa/internal/download"
	"github.com/oa/oa/models/catalog"
)

// An Input is a file to import.
type Input struct {
	Path string
	// SHA256 saves reading the file again, when it is known.
	SHA256 string
}

type createRequest struct {
	Model      string            `json:"model"`
	Files      map[string]string `json:"files"`
	Stream     bool              `json:"stream"`
	Quantize   string            `json:"quantize,omitempty"`
	Template   string            `json:"template,omitempty"`
	System     string            `json:"system,omitempty"`
	Renderer   string            `json:"renderer,omitempty"`
	Parser     string            `json:"parser,omitempty"`
	Parameters parameters        `json:"parameters,omitzero"`
}

type parameters struct {
	catalog.Sampling
	Stop []string `json:"stop,omitempty"`
}

// Import makes a GGUF file the model of a running Ollama, and returns where its
// store keeps the weights. They share disk space with the file where they can.
func (p *Process) Import(ctx context.Context, file Input, family catalog.Family) (weights string, err error) {
	return p.create(ctx, []Input{file}, createRequest{
		Template: family.Template, System: family.System, Renderer: family.Renderer, Parser: family.Parser,
		Parameters: parameters{family.Sampling, family.Stop},
	})
}

// KnowsTemplate reports whether Ollama can lay out a conversation for its model.
// Without a template it sends the last message bare, and the answers make no sense.
func (p *Process) KnowsTemplate(ctx context.Context) bool {
	var shown struct{ Template, Modelfile string }
	reply, err := p.post(ctx, "/api/show", struct {
		Model string `json:"model"`
	}{p.launch.Model})
	if err != nil || json.Unmarshal(reply, &shown) != nil {
		return false
	}
	return strings.TrimSpace(shown.Template) != "{{ .Prompt }}" || strings.Contains(shown.Modelfile, "\nRENDERER ")
}

// create links the files into the store, which saves uploading a copy, and has Ollama make its model of them.
func (p *Process) create(ctx context.Context, files []Input, request createRequest) (weights string, err error) {
	request.Model, request.Files = p.launch.Model, map[string]string{}
	for _, f := range files {
		if f.SHA256 == "" {
			if f.SHA256, err = download.SHA256(f.Path); err != nil {
				return "", err
			}
		}
		// Ollama sets the time of a blob that it uses, and this one may be a link to the user's own file.
		if info, err := os.Stat(f.Path); err == nil {
			defer func() { _ = os.Chtimes(f.Path, time.Time{}, info.ModTime()) }()
		}
		digest := "sha256:" + f.SHA256
		if err := download.Place(f.Path, p.blob(digest)); err != nil {
			return "", err
		}
		request.Files[filepath.Base(f.Path)] = digest
	}
	if _, err := p.post(ctx, "/api/create", request); err != nil {
		return "", fmt.Errorf("ollama cannot import it: %w", err)
	}
	return p.prune()
}

// prune deletes the blobs that the model does not use, and returns the one that holds its weights.
func (p *Process) prune() (weights string, err error) {
	type layer struct{ MediaType, Digest string }
	var manifest struct {
		Config layer
		Layers []layer
	}
	name, tag, _ := strings.Cut(p.launch.Model, ":")
	hosts, _ := os.ReadDir(filepath.Join(p.launch.Store, "manifests"))
	for _, host := range hosts {
		if data, err := os.ReadFile(filepath.Join(p.launch.Store, "manifests", host.Name(), "library", name, tag)); err == nil {
			_ = json.Unmarshal(data, &manifest)
		}
	}
	used := map[string]bool{}
	for _, l := range append(manifest.Layers, manifest.Config) {
		used[p.blob(l.Digest)] = true
		if l.MediaType == "application/vnd.ollama.image.model" {
			weights = p.blob(l.Digest)
		}
	}
	if weights == "" {
		return "", errors.New("ollama made no GGUF file of it; use a GGUF copy of the model")
	}
	blobs, _ := os.ReadDir(filepath.Dir(weights))
	for _, blob := range blobs {
		if path := filepath.Join(filepath.Dir(weights), blob.Name()); !used[path] {
			_ = os.RemoveAll(path)
		}
	}
	return weights, nil
}

func (p *Process) blob(digest string) string {
	return filepath.Join(p.launch.Store, "blobs", strings.ReplaceAll(digest, ":", "-"))
}
