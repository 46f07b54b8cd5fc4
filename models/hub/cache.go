package hub

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/oa/oa/internal/download"
)

// A userCache is the folder that Hugging Face's own tools download to; "" for none.
type userCache string

func (c userCache) repo(repo string) string {
	return filepath.Join(string(c), "models--"+strings.ReplaceAll(repo, "/", "--"))
}

// snapshot is the folder that holds the main branch's files.
func (c userCache) snapshot(repo string) (string, bool) {
	if c == "" {
		return "", false
	}
	commit, err := os.ReadFile(filepath.Join(c.repo(repo), "refs", "main"))
	return filepath.Join(c.repo(repo), "snapshots", strings.TrimSpace(string(commit))), err == nil
}

func (c userCache) stat(repo, name string) (File, bool) {
	dir, ok := c.snapshot(repo)
	if !ok {
		return File{}, false
	}
	path, err := filepath.EvalSymlinks(filepath.Join(dir, name))
	if err != nil {
		return File{}, false
	}
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return File{}, false
	}
	f := File{Repo: repo, Name: name, Size: info.Size(), cached: path}
	if blob := filepath.Base(path); download.IsDigest(blob) {
		f.Digest = blob
	}
	return f, true
}

// find returns the path of what looks like a copy of f, or "".
func (c userCache) find(f File) string {
	if c != "" && f.Digest != "" {
		blob := filepath.Join(c.repo(f.Repo), "blobs", f.Digest)
		if info, err := os.Stat(blob); err == nil && info.Size() == f.Size {
			return blob
		}
	}
	// Without symbolic links, as on Windows, a snapshot holds the files themselves.
	if held, ok := c.stat(f.Repo, f.Name); ok && held.Size == f.Size && (held.Digest == "" || f.Digest == "") {
		return held.cached
	}
	return ""
}

func (c userCache) list(repo string) (names []string) {
	if dir, ok := c.snapshot(repo); ok {
		_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				names = append(names, name)
			}
			return nil
		})
	}
	return names
}
