package sandbox

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/oa/oa/internal/gitlink"
	"github.com/oa/oa/internal/ondisk"
	"github.com/oa/oa/internal/subtree"
)

// maxControlFile bounds what is read of a hook or a configuration file.
const maxControlFile = 64 << 20

// A repository is a folder that has, or may come to have, a .git.
type repository struct {
	root string
	// outside is the git folder of a linked worktree or submodule, which lies elsewhere.
	outside string
}

// findRepository follows root's .git file only if the other side points back,
// since a command could write one that names any folder.
func findRepository(root string) repository {
	repo := repository{root: root}
	gitDir := gitlink.GitDir(root)
	if root == "" || gitDir == "" || subtree.Within(root, gitDir) {
		return repo
	}
	repo.outside = gitlink.CommonDir(root)
	for line := range strings.Lines(readRegular(filepath.Join(gitDir, "config"))) {
		if tree, ok := strings.CutPrefix(strings.TrimSpace(line), "worktree = "); ok && resolveFrom(gitDir, tree) == root {
			repo.outside = gitDir
		}
	}
	return repo
}

// gitDirs lists the repository's git folders with those of its worktrees and submodules.
func (r repository) gitDirs() []string {
	dotGit := filepath.Join(r.root, ".git")
	top := gitlink.GitDir(r.root)
	if ondisk.IsDir(dotGit) {
		top = resolve(dotGit)
	}
	switch {
	case r.outside != "":
		return withNested(r.outside)
	case subtree.Within(r.root, top):
		return withNested(top)
	}
	return nil
}

func withNested(gitDir string) []string {
	dirs := []string{gitDir}
	for _, name := range []string{"worktrees", "modules"} {
		_ = filepath.WalkDir(filepath.Join(gitDir, name), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() && ondisk.Exists(filepath.Join(path, "HEAD")) {
				dirs = append(dirs, withNested(path)...)
				return fs.SkipDir
			}
			return nil
		})
	}
	return dirs
}

func resolveFrom(dir, path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	return resolve(path)
}

// readRegular reads a plain file. A pipe that a command left in its place would block for ever.
func readRegular(path string) string {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	f, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer f.Close()
	data, _ := io.ReadAll(io.LimitReader(f, maxControlFile))
	return string(data)
}
