package local

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/oa/oa/models/catalog"
	"github.com/oa/oa/models/engine/gguf"
	"github.com/oa/oa/models/hub"
)

// A ref is a model's name, understood. At most one of entry, repo and path is set.
type ref struct {
	// name is the same for every way of writing it.
	name         string
	entry        *catalog.Model
	repo, choice string
	path         string
}

// Known reports whether Setup would understand a name: a catalog name, a path, or anything
// of the form org/repo, which is also how hosted services name their models.
func Known(name string) bool { return parse(name).known() }

func (r ref) known() bool { return r.entry != nil || r.repo != "" || r.path != "" }

// Path returns the absolute path of the file or folder that a name means in dir, or "" if the name is no path.
func Path(dir, name string) string { return parseIn(dir, name).path }

func parse(name string) ref { return parseIn("", name) }

func parseIn(dir, name string) ref {
	name = strings.TrimSpace(name)
	remote := name
	for _, prefix := range []string{"https://", "huggingface.co/", "hf.co/"} {
		remote = strings.TrimPrefix(remote, prefix)
	}
	for _, pasted := range []string{"/blob/main/", "/resolve/main/"} {
		remote = strings.Replace(remote, pasted, ":", 1)
	}
	remote = strings.TrimSuffix(strings.TrimSuffix(remote, "?download=true"), "/")
	repo, choice, _ := strings.Cut(remote, ":")
	place := name
	if !filepath.IsAbs(name) {
		place = filepath.Join(dir, name)
	}
	_, err := os.Stat(filepath.Join(place, "config.json"))
	onDisk := name != "" && err == nil || gguf.IsName(name) && choice == ""
	if entry, ok := catalog.Builtin().Lookup(remote); ok && !onDisk {
		return ref{name: entry.Name, entry: &entry}
	}
	if hub.IsRepo(repo) && !onDisk {
		return ref{name: remote, repo: repo, choice: choice}
	}
	if onDisk || filepath.IsAbs(name) || strings.HasPrefix(name, ".") {
		if path, err := filepath.Abs(place); err == nil {
			return ref{name: path, path: path}
		}
	}
	return ref{name: name}
}

// In a model's folder, filesDir holds downloads and loose GGUF files, and storeDir is Ollama's models folder.
const (
	filesDir = "files"
	storeDir = "ollama"
)

func (r ref) dir(cache string) string {
	return filepath.Join(modelsDir(cache), strings.ReplaceAll(alias(r.name), ":", "-"))
}

// alias is a name that is safe in an engine and as a folder, and that no other model has.
func alias(name string) string {
	if entry, ok := catalog.Builtin().Lookup(name); ok {
		return entry.Name
	}
	stem := strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= '0' && r <= '9' {
			return r
		}
		return '_'
	}, strings.ToLower(filepath.Base(name)))
	hash := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%.48s:%x", stem, hash[:4])
}

func modelsDir(cache string) string  { return filepath.Join(absolute(cache), "models") }
func engineHome(cache string) string { return filepath.Join(absolute(cache), "engine") }
func lockPath(cache string) string   { return modelsDir(cache) + ".lock" }

// absolute matters because an engine runs in another folder.
func absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil {
		return full
	}
	return path
}

func weightFiles(dir string, r record) []string { return gguf.Shards(filepath.Join(dir, r.Weights)) }

func totalSize(paths []string) (total int64, err error) {
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return 0, err
		}
		total += info.Size()
	}
	return total, nil
}
