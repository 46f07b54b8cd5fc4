package project

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/oa/oa/internal/config/statefile"
	"github.com/oa/oa/internal/gitlink"
)

// StateDir returns a folder below .oa, such as "memory", and creates it in such a
// way that git never lists what it holds. A worktree shares the main checkout's.
func StateDir(root, name string) (string, error) {
	root = mainCheckout(root)
	project, err := os.OpenRoot(root)
	if err != nil {
		return "", err
	}
	defer project.Close()
	dir := filepath.Join(DirName, name)
	if err := project.MkdirAll(dir, 0o755); err != nil {
		return "", fmt.Errorf("create %s in %s: %w", dir, root, err)
	}
	// The folder ignores itself, this file included, so no file of the user's has to change.
	ignore := filepath.Join(dir, ".gitignore")
	old, _ := statefile.Read(filepath.Join(root, ignore))
	if !slices.Contains(strings.Fields(string(old)), "*") {
		err = project.WriteFile(ignore, bytes.TrimLeft(append(old, "\n*\n"...), "\n"), 0o644)
	}
	return filepath.Join(root, dir), err
}

// StatePath returns where StateDir would put a folder, and creates nothing.
func StatePath(root, name string) string { return filepath.Join(mainCheckout(root), DirName, name) }

// mainCheckout returns the checkout that root is a git worktree of, or root.
func mainCheckout(root string) string {
	if common := gitlink.CommonDir(root); filepath.Base(common) == ".git" {
		return filepath.Dir(common)
	}
	return root
}
