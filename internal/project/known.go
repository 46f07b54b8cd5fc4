package project

import (
	"os"
	"path/filepath"

	"github.com/oa/oa/internal/config/statefile"
)

// Roots lists the trusted projects.
func (t Trust) Roots() []string {
	roots := []string{workspaceDir(t.home)}
	dir := filepath.Dir(t.home.ProjectDir(roots[0]))
	// A record that cannot be read is reported in its own project.
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if r, err := statefile.ReadJSON[record](filepath.Join(dir, entry.Name(), "trust.json")); err == nil && r.Root != "" {
			roots = append(roots, r.Root)
		}
	}
	return roots
}
