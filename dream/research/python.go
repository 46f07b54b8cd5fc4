package research

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/oa/oa/dream/research/logbook"
)

// editableFolders returns the project's folders that its virtual environment imports from, as `pip install -e` and `uv sync` arrange.
func editableFolders(f logbook.Folder) (folders []string) {
	for _, lib := range []string{".venv/lib", "venv/lib"} {
		for _, python := range f.Names(lib) {
			packages := path.Join(lib, python, "site-packages")
			for _, name := range f.Names(packages) {
				if strings.HasPrefix(name, "__editable__") && strings.HasSuffix(name, "_finder.py") {
					folders = append(folders, f.Path("."))
				}
				if path.Ext(name) != ".pth" {
					continue
				}
				text, _ := f.Text(path.Join(packages, name))
				for line := range strings.Lines(text) {
					if folder, err := filepath.Rel(f.Project, strings.TrimSpace(line)); err == nil && filepath.IsLocal(folder) {
						folders = append(folders, folder)
					}
				}
			}
		}
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}

// pythonEnv makes Python run the worktree's code as it now is.
func (s *study) pythonEnv() []string {
	// Its cache is taken for fresh if a file has the same size and second, which swapped files can have.
	env := []string{"PYTHONDONTWRITEBYTECODE=1"}
	var folders []string
	for _, folder := range s.Editable {
		folders = append(folders, filepath.Join(s.bench.Place.Dir, folder))
	}
	if len(folders) > 0 {
		// The linked environment would import the checkout's code, and no change would ever show.
		env = append(env, "PYTHONPATH="+strings.Join(folders, string(os.PathListSeparator)))
	}
	return env
}
