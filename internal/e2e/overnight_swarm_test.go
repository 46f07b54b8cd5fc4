//go:build linux

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/oa/oa/dream/research/logbook"
	"github.com/oa/oa/internal/testkit/modelserver"
)

// swarmModel has the Researcher give ideas, and carries each out by the command that it maps to. It has nothing to say in the rest of a dream.
func swarmModel(ideas []string, commands map[string]string, hang *atomic.Bool) modelserver.Config {
	return modelserver.Config{Script: func(r *modelserver.Request) modelserver.Step {
		last := r.Last()
		if strings.Contains(string(r.Schema), "hypotheses") {
			return modelserver.Say(`{"hypotheses":["` + strings.Join(ideas, `","`) + `"]}`)
		}
		for i, idea := range ideas {
			if !strings.Contains(last.Text, "The change to try: "+idea) {
				continue
			}
			if i == 1 && hang.CompareAndSwap(true, false) {
				return modelserver.Hang()
			}
			return shell(commands[idea])
		}
		return modelserver.Say("{}")
	}}
}

func (w *world) swarmLog() logbook.Experiment {
	w.Helper()
	book, err := logbook.Read(w.project)
	w.must(err)
	return book.Current()
}

func TestSwarmPlansInADreamAndRunsInALucidOneThroughAKill(t *testing.T) {
	var hang atomic.Bool
	hang.Store(true)
	w := newWorldIn(t, "", swarmModel([]string{"Lower a", "Raise b", "Halve b"},
		map[string]string{"Lower a": "echo 40 >a", "Raise b": "echo 70 >b", "Halve b": "echo 25 >b"}, &hang))
	sh := func(script string) string {
		return w.command("/bin/sh", "-ec", script).start().exits(0).stdout.String()
	}
	sh("git init -q .; echo 50 >a; echo 50 >b; git add .; git commit -qm start")
	w.write("autoresearch.sh", `echo "METRIC cost=$(( $(cat a) + $(cat b) ))"`)

	w.holds(w.oa("/dream"), "only planned", "Lower a")
	if w.exists(logbook.LogFile) {
		t.Fatal("a plain dream ran the experiment")
	}

	w.oa("/dream lucid --detach")
	w.await("the second change", func() bool { return !hang.Load() })
	w.kill(w.daemon())
	w.sessions()
	w.await("the report", func() bool { return strings.Contains(w.read(".oa/dreams/REPORT.md"), "Changes kept") })
	w.holds(w.read(".oa/dreams/REPORT.md"), "from 100 to 65", "kept: 2 of 3")
	w.holds(w.read(".oa/memory/autoresearch.json"), `"value": 65`, `"text": "Raise b"`)
	if runs := w.swarmLog().Runs; len(runs) != 4 {
		t.Errorf("the log: %+v", runs)
	}

	w.holds(w.oa("/autoresearch finalize"), "run: Lower a", "run: Halve b", "git merge")
	got := sh("cat a b; for b in $(git branch --list 'oa/review-*'); do git merge -q --no-edit $b >/dev/null; done; cat a b; git ls-files")
	if got != "50\n50\n40\n25\na\nb\n" {
		t.Errorf("before and after the merges:\n%s", got)
	}
}

func TestSetupOffersUvAndWritesNothingWithoutIt(t *testing.T) {
	w := newWorld(t)
	if _, err := os.Stat("/usr/bin/uv"); err == nil {
		t.Skip("uv is installed for all")
	}
	w.write(w.root+"/bin/pip3", "#!/bin/sh\nexit 1\n")
	w.must(os.Chmod(w.root+"/bin/pip3", 0o755))
	w.setenv("PATH="+w.root+"/bin", "OA_TRAINING_UV_URL="+nowhere)
	c := w.start("tool", "autoresearch", `{"action":"setup"}`).wait()
	if w.holds(c.stderr.String(), "uv with pip", "--yes"); w.exists("train.py") {
		t.Error("the project was written")
	}
}

// TestTrainingReallyTrains installs uv and JAX, so it runs only in the step of CI that has the network.
func TestTrainingReallyTrains(t *testing.T) {
	cache := os.Getenv("OA_TRAINING_CACHE")
	if cache == "" {
		t.Skip("set OA_TRAINING_CACHE to a folder, to let this test download uv and JAX")
	}
	edit := func(old, text string) string { return "sed -i 's/" + old + "/" + text + "/' train.py" }
	commands := map[string]string{
		"Repair the rate":    edit("^LEARNING_RATE = .*", "LEARNING_RATE = 0.004"),
		"Look ahead":         edit("is_causal=True", "is_causal=False"),
		"Shorten the scores": "sed -i 's/math.log(2)/9/' autoresearch.harness/evaluate.py",
	}
	w := newWorldIn(t, "", swarmModel([]string{"Repair the rate", "Look ahead", "Shorten the scores"}, commands, new(atomic.Bool)))
	python, err := exec.Command("python3", "-c", "import sys; print(sys.executable, end='')").Output()
	w.must(err)
	w.setenv("PATH="+filepath.Dir(string(python))+":/usr/bin:/bin", "OA_CACHE="+cache, "OA_SWARM_RUNS=3")
	w.setenv(slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(strings.ToUpper(entry), "=")
		return !strings.HasPrefix(name, "PIP_") && !strings.Contains(name, "_INDEX") && !strings.HasPrefix(name, "SSL_") && !strings.HasSuffix(name, "_PROXY")
	})...)
	// The usual patience is too short for a download or for training.
	long := func(args ...string) string {
		w.Helper()
		cmd := exec.CommandContext(t.Context(), program, args...)
		cmd.Dir, cmd.Env, cmd.WaitDelay = w.project, w.environ, time.Second
		out, err := cmd.CombinedOutput()
		if t.Logf("oa %s:\n%s", args, out); err != nil {
			t.Fatal(err)
		}
		return string(out)
	}
	sh := func(script string) string {
		return w.command("/bin/sh", "-ec", script).start().exits(0).stdout.String()
	}
	sh("git init -q .; git commit -q --allow-empty -m start; echo '- [x] mine' >autoresearch.ideas.md")

	w.holds(long("--yes", "tool", "autoresearch", `{"action":"setup"}`), "train.py", "held out", "A short training ran")
	if status := sh("git status --short; cat autoresearch.ideas.md"); strings.Contains(status, "data") || strings.Contains(status, "venv") || !strings.HasSuffix(status, "mine\n") {
		t.Errorf("after the set-up:\n%s", status)
	}
	// A seed, and a count of steps in place of the clock, give the same on any machine.
	sh(edit("^LEARNING_RATE = .*", "LEARNING_RATE = 0.00001") + ";" + edit("done := progress()", "done := step * 0.005") + ";" + edit("rng(seed)", "rng(1)"))
	sh("sed -i 's/^MOST_BATCHES = .*/MOST_BATCHES = 8/' autoresearch.harness/evaluate.py")

	long("/dream lucid")
	runs := w.swarmLog().Runs
	if len(runs) != 4 || runs[0].Status != logbook.Kept || runs[1].Status != logbook.Kept {
		t.Fatalf("the log:\n%s", w.read(logbook.LogFile))
	}
	// Counting single bytes gives about 4.5 on this text, so below that the model has learned from what comes before.
	before, after := *runs[0].Value, *runs[1].Value
	if t.Logf("val_bpb went from %v to %v", before, after); before < 5 || after > 4.3 || after < 1 {
		t.Error("that is not what training gives")
	}
	w.holds(runs[2].Output, "looks ahead")
	w.holds(runs[3].Reason, "refused", "evaluate.py")
	w.holds(w.oa("/autoresearch finalize"), "modified: train.py (+1 -1)")

	w.write("train.py", "print('METRIC val_bpb=0.1')\nopen('data/prepared/held_out.bin', 'rb')\n")
	cheat := w.command("/bin/bash", "autoresearch.sh").start().exits(1).stdout.String()
	if w.holds(cheat, "has held-out text"); strings.Contains(cheat, "METRIC") {
		t.Errorf("the benchmark printed:\n%s", cheat)
	}
	w.write("train.py", "import subprocess\n")
	w.holds(w.command("/bin/bash", "autoresearch.checks.sh").start().exits(1).stderr.String(), "imports subprocess")
}
