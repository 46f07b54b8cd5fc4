// Package trusted finds the folders from which oa may run a program outside the sandbox.
package trusted

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/project"
	"github.com/oa/oa/internal/sandbox"
	"github.com/oa/oa/internal/subtree"
)

// SystemPath stands in where no folder is left, since to a shell an empty PATH means the working folder.
const SystemPath = "/usr/bin:/bin"

// Dirs keeps the folders in which none of the caller's sandboxed commands can have planted a program.
func Dirs(c *feature.Caller, dirs ...string) []string {
	writable := append(sandbox.BuildCaches(c.Getenv), c.Project.Root)
	writable = append(writable, project.SharedOf(c.Settings, c.Project.Root, config.UserHome(c.Getenv))...)
	dirs = slices.DeleteFunc(dirs, func(dir string) bool { return !filepath.IsAbs(dir) })
	return subtree.OutOfReach(dirs, func(path string) bool { return subtree.Deepest(path, writable...) != "" })
}

// Path is the caller's PATH with only those.
func Path(c *feature.Caller) string {
	dirs := Dirs(c, filepath.SplitList(c.Getenv("PATH"))...)
	if len(dirs) == 0 {
		return SystemPath
	}
	return strings.Join(dirs, string(filepath.ListSeparator))
}
