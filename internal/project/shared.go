package project

import (
	"path/filepath"

	"github.com/oa/oa/internal/config"
)

// SharedFolders widens what the agent may change beyond the project.
var SharedFolders = config.Strings("sharedFolders", nil, "Folders outside the project that the agent may work in.").Guarded()

// SharedOf returns the shared folders that exist, absolute and with their links resolved.
func SharedOf(v *config.Values, root, userHome string) []string {
	var shared []string
	for _, folder := range SharedFolders.Get(v) {
		if folder = config.ExpandHome(folder, userHome); !filepath.IsAbs(folder) {
			folder = filepath.Join(root, folder)
		}
		if resolved, err := filepath.EvalSymlinks(folder); err == nil {
			shared = append(shared, resolved)
		}
	}
	return shared
}
