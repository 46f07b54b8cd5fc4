// Package gitlink follows the one-line files with which git ties a worktree or
// a submodule to its repository. A command may have written any of them.
package gitlink

import (
	"io"
	"os"
	"path/filepath"
	"strings"
)

// maxPointer is above any system's longest path.
const maxPointer = 64 << 10

// GitDir returns the real path that root's .git file names, or "".
func GitDir(root string) string { return pointee(filepath.Join(root, ".git"), "gitdir:") }

// CommonDir returns the git folder of which root, a real path, is a linked worktree,
// or "". That folder must point back, or a forged .git file would open any repository.
func CommonDir(root string) string {
	record := GitDir(root)
	if record == "" || filepath.Base(filepath.Dir(record)) != "worktrees" ||
		pointee(filepath.Join(record, "gitdir"), "") != filepath.Join(root, ".git") {
		return ""
	}
	return filepath.Dir(filepath.Dir(record))
}

func pointee(file, prefix string) string {
	// A pipe in the file's place would block for ever.
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	f, err := os.Open(file)
	if err != nil {
		return ""
	}
	defer f.Close()
	data, _ := io.ReadAll(io.LimitReader(f, maxPointer))
	target, ok := strings.CutPrefix(string(data), prefix)
	if target = strings.TrimSpace(target); !ok || target == "" {
		return ""
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(file), target)
	}
	resolved, _ := filepath.EvalSymlinks(target)
	return resolved
}
