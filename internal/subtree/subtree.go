// Package subtree says which folders hold a path. It compares the text of
// absolute paths, so the caller resolves symbolic links first.
package subtree

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// FoldsCase is set where the usual file system takes .ENV for .env.
const FoldsCase = runtime.GOOS == "darwin" || runtime.GOOS == "windows"

// Within reports whether path is root or lies below it. An empty root holds nothing.
func Within(root, path string) bool {
	rel, err := filepath.Rel(root, path)
	return root != "" && err == nil && filepath.IsLocal(rel)
}

// Deepest returns the innermost of roots that holds path, or "".
func Deepest(path string, roots ...string) (deepest string) {
	for _, root := range roots {
		if len(root) > len(deepest) && Within(root, path) {
			deepest = root
		}
	}
	return deepest
}

// Hidden reports whether path lies in one of hidden, under any spelling that the
// file system accepts. An open folder below a hidden one shows through.
func Hidden(path string, hidden, open []string) bool {
	return slices.ContainsFunc(hidden, func(root string) bool {
		// Comparing the starts first spares most paths the dearer test.
		if len(path) < len(root) || !strings.EqualFold(path[:len(root)], root) {
			return false
		}
		if FoldsCase {
			root = path[:len(root)]
		}
		return Within(root, path) && len(Deepest(path, open...)) <= len(root)
	})
}

// OutOfReach keeps the folders that exist, and neither are writable nor are reached through one that is.
// It alone resolves links itself.
func OutOfReach(dirs []string, writable func(path string) bool) []string {
	return slices.DeleteFunc(dirs, func(dir string) bool {
		for ; ; dir = filepath.Dir(dir) {
			if resolved, err := filepath.EvalSymlinks(dir); err != nil || writable(resolved) {
				return true
			}
			if dir == filepath.Dir(dir) {
				return false
			}
		}
	})
}
