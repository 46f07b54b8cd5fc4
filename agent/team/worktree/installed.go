package worktree

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/oa/oa/internal/envlist"
	"github.com/oa/oa/internal/subtree"
)

// Environ makes Python in the worktree at dir import that, where environ or an editable install leads to the checkout.
// Checks would otherwise judge the owner's code, and no change would ever show.
func Environ(environ []string, checkout, dir string) []string {
	inherited := filepath.SplitList(envlist.Get(environ, "PYTHONPATH"))
	var folders []string
	for _, folder := range slices.Concat(inherited, editable(environ, checkout)) {
		if sub, err := filepath.Rel(checkout, folder); err == nil && filepath.IsLocal(sub) && !slices.Contains(folders, filepath.Join(dir, sub)) {
			folders = append(folders, filepath.Join(dir, sub))
		}
	}
	if len(folders) == 0 {
		return environ
	}
	return append(slices.Clip(environ), "PYTHONPATH="+strings.Join(append(folders, inherited...), string(os.PathListSeparator)))
}

// editable lists the folders that the project's virtual environments import from, as `pip install -e` and `uv sync` arrange.
func editable(environ []string, checkout string) (folders []string) {
	for _, env := range []string{
		filepath.Join(checkout, ".venv"), filepath.Join(checkout, "venv"), envlist.Get(environ, "VIRTUAL_ENV"), envlist.Get(environ, "CONDA_PREFIX"),
	} {
		if !filepath.IsAbs(env) {
			continue
		}
		for _, python := range namesIn(filepath.Join(env, "lib")) {
			packages := filepath.Join(env, "lib", python, "site-packages")
			for _, name := range namesIn(packages) {
				if filepath.Ext(name) == ".pth" || strings.HasPrefix(name, "__editable__") && strings.HasSuffix(name, "_finder.py") {
					folders = append(folders, importedBy(filepath.Join(packages, name))...)
				}
			}
		}
	}
	return folders
}

// importedBy reads a .pth file, whose lines are folders, or a finder, whose MAPPING quotes the path of each package.
func importedBy(file string) (folders []string) {
	for line := range strings.Lines(readPlain(file)) {
		if filepath.Ext(file) == ".pth" {
			folders = append(folders, strings.TrimSpace(line))
		} else if strings.HasPrefix(line, "MAPPING") {
			for quoted := range strings.SplitSeq(line, "'") {
				folders = append(folders, filepath.Dir(quoted))
			}
		}
	}
	return slices.DeleteFunc(folders, func(folder string) bool { return !filepath.IsAbs(folder) })
}

// Workspaces lists the project's folders that its node_modules links to. In a worktree those links still lead to the checkout.
func Workspaces(checkout string) (folders []string) {
	modules := filepath.Join(checkout, "node_modules")
	for todo := namesIn(modules); len(todo) > 0; todo = todo[1:] {
		name := todo[0]
		if name[0] == '@' && filepath.Dir(name) == "." {
			for _, inner := range namesIn(filepath.Join(modules, name)) {
				todo = append(todo, filepath.Join(name, inner))
			}
		} else if target, _ := filepath.EvalSymlinks(filepath.Join(modules, name)); subtree.Within(checkout, target) && !subtree.Within(modules, target) {
			sub, _ := filepath.Rel(checkout, target)
			folders = append(folders, filepath.ToSlash(sub))
		}
	}
	return folders
}

func namesIn(dir string) (names []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}
