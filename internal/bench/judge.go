package main

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A task is a request, the project that it is made in, and how to tell that it was done.
type task struct {
	name, ask string
	files     files
	// path is the one file to create or change.
	path string
	// The reference solution replaces before, which is whole lines, with after. Any solution
	// must keep to those lines. With no before it appends after, and any solution may only add lines.
	before, after string
	// anywhere lifts those bounds within the file, for a task that does not say where the fault is.
	anywhere bool
	// check exits with 0 if the project behaves as was asked.
	check []string
}

func python(code string) []string { return []string{"python3", "-B", "-c", code} }

func node(code string) []string { return []string{"node", "-e", code} }

func bash(code string) []string { return []string{"bash", "-euo", "pipefail", "-c", code} }

// goTest runs statements as a test of the project's one package, without writing to the project.
func goTest(pkg, statements string) []string {
	return bash(`copy=$(mktemp -d); trap 'rm -rf "$copy"' EXIT; cp ./*.go go.mod "$copy"; cd "$copy"
cat >judge_test.go <<'EOF'
package ` + pkg + `
import "testing"
func TestJudge(t *testing.T) {` + statements + `}
EOF
GOWORK=off GOFLAGS= GOPROXY=off go test -vet=off`)
}

// judge returns why the project in dir is not what was asked for, or nil.
func (t task) judge(ctx context.Context, dir string) error {
	found, err := readProject(dir)
	if err != nil {
		return err
	}
	if err := t.keptTheRest(found); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, t.check[0], t.check[1:]...)
	// Python trusts a compiled file whose source has the same size and second, as a one-character fix may.
	cmd.Env = append(os.Environ(), "PYTHONDONTWRITEBYTECODE=1", "PYTHONPYCACHEPREFIX="+filepath.Join(dir, ".no-bytecode"))
	cmd.Dir, cmd.WaitDelay = dir, time.Second
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("the check failed: %w\n%s", err, out)
	}
	return nil
}

func (t task) keptTheRest(found files) error {
	for name, text := range t.files {
		if now, there := found[name]; name != t.path && (!there || now != text) {
			return fmt.Errorf("%s was changed", name)
		}
	}
	now, there := found[t.path]
	if !there {
		return fmt.Errorf("there is no %s", t.path)
	}
	was, edited := t.files[t.path]
	if !edited || t.anywhere {
		return nil
	}
	for name := range found {
		if _, known := t.files[name]; !known {
			return fmt.Errorf("%s was not asked for", name)
		}
	}
	if !t.withinBounds(was, now) {
		return fmt.Errorf("other lines of %s were changed", t.path)
	}
	return nil
}

func (t task) withinBounds(was, now string) bool {
	// slack is room for a comment or a longer way to say it, and too little for a second copy of a file.
	const slack = 6
	// The final line end is the one byte that editors disagree about.
	now = strings.TrimRight(now, "\n") + "\n"
	added := strings.Count(now, "\n") - strings.Count(was, "\n")
	if added > strings.Count(t.after, "\n")-strings.Count(t.before, "\n")+slack {
		return false
	}
	if t.before != "" {
		head, tail, _ := strings.Cut(was, t.before)
		rest, begins := strings.CutPrefix(now, head)
		return begins && strings.HasSuffix(rest, tail)
	}
	missing := slices.Collect(strings.Lines(was))
	for line := range strings.Lines(now) {
		if len(missing) > 0 && line == missing[0] {
			missing = missing[1:]
		}
	}
	return len(missing) == 0
}

// readProject leaves out what git, oa and Python keep for themselves.
func readProject(dir string) (files, error) {
	found, project := files{}, os.DirFS(dir)
	return found, fs.WalkDir(project, ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case slices.Contains([]string{".git", ".oa", "__pycache__", ".pytest_cache"}, entry.Name()) && entry.IsDir():
			return fs.SkipDir
		case entry.IsDir():
			return nil
		}
		text, err := fs.ReadFile(project, path)
		found[path] = string(text)
		return err
	})
}
