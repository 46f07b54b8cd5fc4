package training

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/oa/oa/dream/research/logbook"
)

//go:embed project/*.py project/*.md project/*.sh project/*.toml project/autoresearch.harness/*.py
var starter embed.FS

// harness holds the starter's evaluation. It is written first, so it also marks a set-up that was cut short.
const harness = logbook.HarnessFolder

// packages are those of project/pyproject.toml, for a project that has a file of that name already.
const packages = "'jax>=0.7' flatbuffers numpy"

func has(root *os.Root, name string) bool {
	_, err := root.Lstat(name)
	return err == nil
}

// ownersWork returns the file which shows that the project has training or an experiment of its own, or "".
func ownersWork(root *os.Root) string {
	if has(root, harness) {
		return ""
	}
	folder, _ := logbook.Open(root.Name())
	for _, name := range []string{"train.py", logbook.BenchmarkFile, logbook.NotesFile, logbook.ChecksFile, logbook.LogFile} {
		for _, name := range []string{name, folder.Path(name)} {
			if has(root, name) {
				return name
			}
		}
	}
	return ""
}

// starterFiles lists the starter project, with the harness first.
func starterFiles() []string {
	inner, _ := fs.Glob(starter, "project/"+harness+"/*")
	outer, _ := fs.Glob(starter, "project/*")
	names := slices.Concat(inner, outer)
	for i := range names {
		names[i] = strings.TrimPrefix(names[i], "project/")
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == harness })
}

// missingFiles lists what a set-up would write.
func missingFiles(root *os.Root) []string {
	if ownersWork(root) != "" {
		return nil
	}
	// A pyproject.toml would take over from the way in which the project declares its packages.
	declared := has(root, "requirements.txt") || has(root, "setup.py") || has(root, "setup.cfg")
	return slices.DeleteFunc(starterFiles(), func(name string) bool { return has(root, name) || name == "pyproject.toml" && declared })
}

// create writes a file of the starter, and fails rather than replace anything.
func create(root *os.Root, name string) error {
	content, err := starter.ReadFile("project/" + name)
	if err != nil {
		return err
	}
	mode := fs.FileMode(0o644)
	if path.Ext(name) == ".sh" {
		mode = 0o755
	}
	if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	f, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = f.Write(content)
	if err = errors.Join(err, f.Close()); err != nil {
		return errors.Join(fmt.Errorf("write %s: %w", name, err), root.Remove(name))
	}
	return nil
}

// declaresProject tells a pyproject.toml that uv can sync from one that only holds the settings of tools.
func declaresProject(root *os.Root) bool {
	if info, err := root.Stat("pyproject.toml"); err != nil || !info.Mode().IsRegular() || info.Size() > 1<<20 {
		return false
	}
	text, _ := root.ReadFile("pyproject.toml")
	for line := range strings.Lines(string(text)) {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "[project]") || strings.HasPrefix(line, "[tool.uv.workspace]") {
			return true
		}
	}
	return false
}
