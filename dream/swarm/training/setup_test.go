//go:build unix

package training

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/dream/desk/desktest"
	"github.com/oa/oa/internal/feature"
)

// setUp runs a set-up among some files, with commands that do nothing. Those that hold failing fail.
func setUp(t *testing.T, dir string, nvidia bool, failing string, files ...string) (p prepared, commands string, err error) {
	for _, file := range files {
		name, text, _ := strings.Cut(file, "=")
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	d := desktest.New(dir)
	d.OnExec = func(_ context.Context, c desk.Command) (desk.Exit, error) {
		if text, isUV := strings.CutPrefix(c.Text, "'uv' "); isUV {
			commands += text + "\n"
		}
		if c.GPU != strings.Contains(c.Text, "--smoke") {
			t.Errorf("%s has GPU %v", c.Text, c.GPU)
		}
		if failing != "" && strings.Contains(c.Text, failing) {
			return desk.Exit{Status: 1, Output: "no route to the index"}, nil
		}
		return desk.Exit{Output: "train: device: cpu\n"}, nil
	}
	p, err = setup{desk: d, place: desk.Place{Dir: dir}, uv: "uv", nvidia: nvidia}.run(t.Context(), []string{"./.venv/"})
	for _, file := range files {
		name, text, _ := strings.Cut(file, "=")
		if now, _ := os.ReadFile(filepath.Join(dir, name)); string(now) != text {
			t.Errorf("%s was overwritten", name)
		}
	}
	return p, commands, err
}

func TestTheOwnersTrainingGetsOnlyAnEnvironment(t *testing.T) {
	for want, files := range map[string][]string{
		"venv .venv\n": {"autoresearch.sh=mine", "pyproject.toml=[tool.ruff]"},
		"venv .venv\npip install --python .venv -r requirements.txt\n": {"train.py=mine", "requirements.txt=torch"},
		"sync --inexact\n":          {"train.py=mine", "pyproject.toml=[project]"},
		"sync --inexact --frozen\n": {"train.py=mine", "pyproject.toml=[project]", "uv.lock=mine"},
	} {
		if p, commands, err := setUp(t, t.TempDir(), true, "", files...); err != nil || commands != want || len(p.Written) > 0 || p.Found == "" {
			t.Errorf("with %v: %+v, %v, after\n%s", files, p, err, commands)
		}
	}
}

func TestAFailedSetUpGoesOnAndReplacesNothing(t *testing.T) {
	dir := t.TempDir()
	p, _, err := setUp(t, dir, false, "pip install", "pyproject.toml=[project]", "autoresearch.ideas.md=mine")
	if err == nil || !strings.Contains(err.Error(), "no route to the index") || !slices.Contains(p.Written, "train.py") {
		t.Fatalf("%+v, %v", p, err)
	}
	os.Remove(dir + "/autoresearch.sh")
	p, commands, err := setUp(t, dir, true, "", "train.py=improved")
	if err != nil || !slices.Equal(p.Written, []string{"autoresearch.sh"}) || !strings.Contains(commands, "jax[cuda12]") {
		t.Errorf("again: %+v, %v, after\n%s", p, err, commands)
	}
	if text := p.text(true); !strings.Contains(text, "JAX could not use") || !strings.Contains(text, "worktree.links lacks data") {
		t.Errorf("it says:\n%s", text)
	}
}

func TestNothingIsWrittenWithoutPythonOrTheRightTo(t *testing.T) {
	for failing, needsSetup := range map[string]bool{"python find": true, "mktemp -d .": false} {
		dir := t.TempDir()
		_, _, err := setUp(t, dir, false, failing)
		_, needs := errors.AsType[*feature.NeedsSetup](err)
		if files, _ := os.ReadDir(dir); err == nil || needs != needsSetup || len(files) > 0 {
			t.Errorf("%s: %v, with %v", failing, err, files)
		}
	}
}
