package local

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/oa/oa/internal/download"
	"github.com/oa/oa/internal/ondisk"
	"github.com/oa/oa/models/engine"
	"github.com/oa/oa/models/engine/gguf"
	"github.com/oa/oa/models/hub"
)

// A source is the files that a model is made from, weights first.
type source struct {
	inputs []engine.Input
	// remote is what has to be fetched for the inputs to exist.
	remote []hub.File
	size   int64
	// quantize is "" for GGUF files, which need no converting.
	quantize string
	stamp    string
	// part comes before the model's name where the files are not all of it.
	part string
}

const defaultQuantize = "q4_K_M"

// locate finds a model's files and their size, and downloads nothing.
func (s setup) locate(ctx context.Context, r ref) (source, error) {
	dir := r.dir(s.Cache)
	if m, ok := load(dir); ok && !m.outdated(r) {
		// It lacks only its engine, or is wanted on the other one.
		src, err := fromPaths(weightFiles(dir, m.record))
		src.stamp = m.record.Stamp
		return src, err
	}
	if r.path != "" {
		return onDisk(r.path)
	}
	if r.entry == nil {
		files, err := s.hub.Select(ctx, r.repo, r.choice)
		if err != nil {
			return source{}, err
		}
		return fromHub(files, dir, cmp.Or(r.choice, defaultQuantize))
	}
	var last error
	for _, from := range r.entry.Sources {
		files, err := s.hub.Files(ctx, from.Repo, from.Files)
		if last = err; errors.Is(err, hub.ErrUnavailable) {
			continue
		} else if err != nil {
			break
		}
		for i, f := range files {
			if pin := from.Pins[f.Name]; f.Digest == "" && pin.Size == f.Size {
				files[i].Digest = pin.SHA256
			}
		}
		return fromHub(files, dir, cmp.Or(from.Quantize, defaultQuantize))
	}
	return source{}, last
}

func fromHub(files []hub.File, dir, quantize string) (source, error) {
	src := source{remote: files}
	for _, f := range files {
		input := engine.Input{Path: f.Path(filepath.Join(dir, filesDir))}
		if len(f.Digest) == 2*sha256.Size {
			input.SHA256 = f.Digest
		}
		src.inputs, src.size = append(src.inputs, input), src.size+f.Size
	}
	if gguf.IsName(files[0].Name) {
		return src, nil
	}
	types := []string{"q4_K_M", "q4_K_S", "q8_0"}
	at := slices.IndexFunc(types, func(t string) bool { return strings.EqualFold(t, quantize) })
	if at < 0 {
		return src, fmt.Errorf("its safetensors cannot be converted to %s; use %s", quantize, strings.Join(types, ", "))
	}
	src.quantize = types[at]
	return src, nil
}

// onDisk takes the user's own GGUF file or safetensors folder.
func onDisk(path string) (source, error) {
	entries, err := os.ReadDir(path)
	if errors.Is(err, os.ErrNotExist) && !ondisk.Exists(path) {
		return source{}, fmt.Errorf("%s does not exist", path)
	} else if err != nil {
		if _, err := gguf.Read(path); err != nil {
			return source{}, err
		}
		return fromPaths(gguf.Shards(path))
	}
	var weights, described []string
	for _, entry := range entries {
		switch file := filepath.Join(path, entry.Name()); filepath.Ext(file) {
		case ".safetensors":
			// Mistral's folders hold the same weights twice.
			if entry.Name() != "consolidated.safetensors" {
				weights = append(weights, file)
			}
		case ".json", ".model", ".jinja":
			described = append(described, file)
		}
	}
	if len(weights) == 0 || !ondisk.Exists(filepath.Join(path, "config.json")) {
		return source{}, fmt.Errorf("%s does not hold config.json and .safetensors files; for a GGUF model, name the file itself", path)
	}
	src, err := fromPaths(append(weights, described...))
	src.quantize = defaultQuantize
	return src, err
}

func fromPaths(paths []string) (source, error) {
	var src source
	stamp := sha256.New()
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return source{}, err
		}
		src.inputs, src.size = append(src.inputs, engine.Input{Path: path}), src.size+info.Size()
		fmt.Fprintln(stamp, path, info.Size(), info.ModTime().UnixNano())
	}
	src.stamp = fmt.Sprintf("%.8x", stamp.Sum(nil))
	return src, nil
}

// workspace is the disk space that converting needs for a while: Ollama holds each of its results twice.
func (src source) workspace() int64 {
	if src.quantize == "" {
		return 0
	}
	return src.size * 11 / 5
}

// fetch downloads what the source lacks, once the owner has agreed to its size.
func (s setup) fetch(ctx context.Context, r ref, src source) error {
	dir := filepath.Join(r.dir(s.Cache), filesDir)
	remaining := s.hub.Remaining(src.remote, dir)
	if err := download.CheckSpace(dir, remaining+src.workspace()); err != nil {
		return err
	}
	sizeless := slices.ContainsFunc(src.remote, func(f hub.File) bool { return f.Size == 0 })
	if remaining > 0 || sizeless {
		size := download.Size(remaining)
		if sizeless {
			size = "size not given"
		} else if remaining < src.size {
			size += " left of " + download.Size(src.size)
		}
		what := fmt.Sprintf("%s (%s) from %s", src.part+r.name, size, s.hub.Host())
		if err := s.Confirm("Download " + what + "?"); err != nil {
			return finalError{err}
		}
		s.say("Downloading %s.", what)
		if src.remote[0].Digest == "" {
			s.say("%s gives no hash for %s, so only its size can be checked.", s.hub.Host(), src.remote[0].Name)
		}
	}
	progress := download.NewProgress(s.Out, s.Terminal, r.name, src.size)
	defer progress.Close()
	return s.hub.Fetch(ctx, src.remote, dir, progress)
}
