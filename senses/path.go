package senses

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

// systemPath stands in where no folder is left, since to a shell an empty PATH means the working folder.
const systemPath = "/usr/bin:/bin"

// trusted keeps the folders in which none of the caller's sandboxed commands can have planted a program.
func trusted(c *feature.Caller, dirs ...string) []string {
	writable := append(sandbox.BuildCaches(c.Getenv), c.Project.Root)
	writable = append(writable, project.SharedOf(c.Settings, c.Project.Root, config.UserHome(c.Getenv))...)
	dirs = slices.DeleteFunc(dirs, func(dir string) bool { return !filepath.IsAbs(dir) })
	return subtree.OutOfReach(dirs, func(path string) bool { return subtree.Deepest(path, writable...) != "" })
}

// trustedPath is the PATH for all that voice looks for or runs, none of which is sandboxed.
func trustedPath(c *feature.Caller) string {
	dirs := trusted(c, filepath.SplitList(c.Getenv("PATH"))...)
	if len(dirs) == 0 {
		return systemPath
	}
	return strings.Join(dirs, string(filepath.ListSeparator))
}
