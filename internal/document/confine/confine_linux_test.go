package confine

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/oa/oa/internal/envlist"
	"github.com/oa/oa/internal/proc"
	"github.com/oa/oa/internal/sandbox"
)

func TestMain(m *testing.M) {
	proc.Main()
	sandbox.Main()
	os.Exit(m.Run())
}

func runner(t *testing.T, environ ...string) Runner {
	children, err := proc.Open("")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(children.Close)
	return Runner{Children: children, Getenv: envlist.Getter(environ)}
}

func script(text string) Job {
	return Job{Program: "/bin/sh", Args: []string{"-c", text}, Input: strings.NewReader("input\n"), Time: 10 * time.Second, MaxOutput: 4096}
}

func TestAProgramGetsItsInputALimitOnMemoryAndNoSecret(t *testing.T) {
	t.Setenv("OWN_KEY", "hunter2")
	out, _, err := runner(t, "CLIENT_KEY=hunter2").Run(t.Context(), script("cat; ulimit -v; env"))
	if err != nil || !strings.HasPrefix(string(out), "input\n2097152\n") || strings.Contains(string(out), "hunter2") {
		t.Errorf("%s, %v", out, err)
	}
}

func TestAProgramIsEndedAtItsLimits(t *testing.T) {
	if _, _, err := runner(t).Run(t.Context(), script("while :; do echo more; done")); !errors.Is(err, ErrTooMuchOutput) {
		t.Errorf("endless output: %v", err)
	}
	for text, limit := range map[string]time.Duration{"while :; do :; done": 900 * time.Millisecond, "sleep 600": 10 * time.Millisecond} {
		job := script(text)
		job.Time = limit
		if _, _, err := runner(t).Run(t.Context(), job); !errors.Is(err, ErrTooSlow) {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestAConfinedProgramSeesNothingOfTheHome(t *testing.T) {
	home := t.TempDir()
	r := runner(t, "HOME="+home)
	box, err := sandbox.New(r.Children, sandbox.Options{})
	if err := errors.Join(err, os.WriteFile(filepath.Join(home, "diary"), []byte("private"), 0o600)); err != nil {
		t.Fatal(err)
	}
	if r.Sandbox = box; box.Kind() == sandbox.None {
		t.Skip("no sandbox works here")
	}
	out, _, _ := r.Run(t.Context(), script("cat; cat "+home+"/diary"))
	if string(out) != "input\n" {
		t.Errorf("it wrote %q", out)
	}
}
