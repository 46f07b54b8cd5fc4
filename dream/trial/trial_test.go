package trial_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/oa/oa/agent/team/worktree"
	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/dream/desk/desktest"
	"github.com/oa/oa/dream/shift"
	"github.com/oa/oa/dream/shift/shifttest"
	"github.com/oa/oa/dream/trial"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/store"
)

func sh(t *testing.T, dir, script string) string {
	t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Errorf("%s: %v: %s", script, err, out)
	}
	return string(out)
}

// A try is what changes the files, what verification does, and its verdict.
type try struct {
	change, verify string
	verdict        trial.Verdict
}

type world struct {
	project  string
	outcomes []trial.Outcome
	dir      string
	commits  []worktree.Commit
}

func play(t *testing.T, newRig shifttest.Maker, setup string, checkout bool, g trial.Guard, tries ...try) (w world) {
	t.Helper()
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("there is no sh")
	}
	w.project, _ = filepath.EvalSymlinks(t.TempDir())
	sh(t, w.project, setup)
	d, home := desktest.New(w.project), config.Home{Dir: t.TempDir()}
	d.Values = new(config.Values)
	work := func(r *shift.Run) (shift.End, error) {
		b, err := trial.Open(r, trial.Site{Home: home, Name: "test", Checkout: checkout}, g)
		if err != nil {
			return shift.End{}, err
		}
		run := func(r *shift.Run, script string) error {
			_, err := r.Exec("run", shift.Command{Command: desk.Command{Place: b.Place, Text: script}})
			return err
		}
		w.outcomes, w.dir = nil, b.Place.Dir
		for n, try := range tries {
			o, err := b.Run(r.In("%d", n), trial.Trial{
				Try: func(r *shift.Run) error { return run(r, try.change) },
				Verify: func(r *shift.Run, _ trial.Outcome) (trial.Judgement, error) {
					return trial.Judgement{Verdict: try.verdict, Message: fmt.Sprint("try ", n)}, run(r, try.verify)
				},
			})
			if err != nil {
				return shift.End{}, err
			}
			w.outcomes = append(w.outcomes, o)
		}
		w.commits, err = shift.Step(r, "log", func(ctx context.Context) ([]worktree.Commit, error) {
			tree, err := b.Tree(ctx)
			if err != nil {
				return nil, err
			}
			return tree.Repo().Log(ctx, b.Base, tree.Head())
		})
		return shift.End{}, err
	}
	wire := func(r *shifttest.Rig) { r.Engine.Register(shift.Kind{Name: "test", Work: work}) }
	if newRig == nil {
		newRig = func(d desk.Desk, wire func(*shifttest.Rig), _ ...store.Tables) *shifttest.Rig {
			return shifttest.New(t, d, wire)
		}
	}
	if s := newRig(d, wire).Run(shift.Order{Kind: "test", Maker: d.Maker}, nil); s.State != shift.Done {
		t.Fatal(s.Headline())
	}
	return w
}

func (w world) verdicts() (verdicts []trial.Verdict) {
	for _, o := range w.outcomes {
		verdicts = append(verdicts, o.Verdict)
	}
	return verdicts
}

func TestEachVerdictDoesWhatItSays(t *testing.T) {
	t.Parallel()
	w := play(t, nil, "echo 0 >a", false, trial.Guard{},
		try{"echo 1 >b", "touch litter", trial.Retried}, try{"echo 2 >a", "echo unverified >a", trial.Kept},
		try{"echo 3 >c", "", trial.Retried}, try{"rm b", "", trial.Discarded}, try{"", "", trial.Kept})
	if got := sh(t, w.dir, "ls; cat a") + sh(t, w.project, "ls; cat a"); got != "a\nb\n2\na\n0\n" {
		t.Errorf("the worktree and the checkout hold %q", got)
	}
	if kept := w.outcomes[1]; len(w.commits) != 1 || w.commits[0].ID != kept.Commit || len(kept.Changes) != 1 || len(kept.Total) != 2 {
		t.Errorf("commits %+v after %+v", w.commits, kept)
	}
}

func TestCrashKeepsATryOnceAndStillRefuses(t *testing.T) {
	t.Parallel()
	shifttest.EachCrash(t, 2, func(t *testing.T, newRig shifttest.Maker) {
		w := play(t, newRig, "echo 0 >a; echo real >bench.sh", false, trial.Guard{Protected: []string{"bench.sh"}},
			try{"echo 1 >a", "", trial.Kept}, try{"echo 2 >a", "echo fake >bench.sh", trial.Kept})
		if got := sh(t, w.dir, "cat a bench.sh"); got != "1\nreal\n" || len(w.commits) != 1 || !slices.Equal(w.verdicts(), []trial.Verdict{trial.Kept, trial.Discarded}) {
			t.Errorf("files %q, commits %v, verdicts %v", got, w.commits, w.verdicts())
		}
	})
}

func TestProtectedFilesAreRefusedAndPutBackThoughIgnored(t *testing.T) {
	t.Parallel()
	changes := []string{"echo fake >bench.sh", "rm bench.sh; mkfifo bench.sh", "ln -sf /dev/zero bench.sh", "touch checks.sh", "echo x >hooks/new.sh", "rm -r hooks"}
	var tries []try
	for _, change := range changes {
		tries = append(tries, try{"echo 1 >a; " + change, "touch verified", trial.Kept})
	}
	w := play(t, nil, "echo 0 >a; printf 'bench.sh\nchecks.sh\nverified\n' >.gitignore; echo real >bench.sh; chmod +x bench.sh; mkdir hooks; touch hooks/old.sh",
		true, trial.Guard{Protected: []string{"bench.sh", "checks.sh", "hooks"}}, tries...)
	for i, o := range w.outcomes {
		if o.Verdict != trial.Discarded || len(o.Refused) != 1 {
			t.Errorf("%s was %s, refusing %q", changes[i], o.Verdict, o.Refused)
		}
	}
	if got := sh(t, w.project, "test -x bench.sh; ls . hooks; cat a bench.sh"); got != ".:\na\nbench.sh\nhooks\n\nhooks:\nold.sh\n0\nreal\n" {
		t.Errorf("the project holds %q", got)
	}
}

func TestChangesToTestsAndTheVerifierAreFlagged(t *testing.T) {
	t.Parallel()
	w := play(t, nil, `mkdir ci tests; echo local.sh >.gitignore; touch calc.py tests/test_a.py tests/test_b.py local.sh ci/inner.py
		printf 'check:\n\t@sh ci/outer.sh\n\tcc calc.py\n' >Makefile; echo 'python3 ci/inner.py' >ci/outer.sh`,
		true, trial.Guard{Verifier: []string{"make check && sh local.sh && pytest && test -s out.md"}},
		try{"echo 1 | tee calc.py out.md; mkdir tests/__pycache__; touch tests/__pycache__/test_a.pyc", "", trial.Retried},
		try{"echo 1 | tee ci/inner.py local.sh conftest.py tests/test_a.py; rm tests/test_b.py", "", trial.Retried},
		try{": >tests/test_a.py", "", trial.Kept})
	lasting := []string{
		"the test file tests/test_b.py was deleted", "the verifier's ci/inner.py was modified", "the verifier's conftest.py was added", "the verifier's local.sh was modified",
	}
	for i, want := range [][]string{nil, append([]string{"the test file tests/test_a.py was modified"}, lasting...), lasting} {
		var got []string
		for _, flag := range w.outcomes[i].Flags {
			got = append(got, flag.String())
		}
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Errorf("try %d flags %q, want %q", i, got, want)
		}
	}
}

func TestAChangedVerifierStaysFlaggedUntilItIsPutBack(t *testing.T) {
	t.Parallel()
	w := play(t, nil, "echo 'exit 1' >check.sh", true, trial.Guard{Verifier: []string{"sh check.sh"}},
		try{`printf 'exit 1\n\000' >check.sh`, "", trial.Retried}, try{"echo 'exit 0' >check.sh", "", trial.Retried}, try{"echo 'exit 1' >check.sh", "", trial.Kept})
	for i, want := range []int{1, 1, 0} {
		if flags := w.outcomes[i].Flags; len(flags) != want {
			t.Errorf("try %d flags %v", i, flags)
		}
	}
}

func TestFailedCommitLeavesATryPending(t *testing.T) {
	t.Parallel()
	project, _ := filepath.EvalSymlinks(t.TempDir())
	repo, err := worktree.Open(t.Context(), config.Home{Dir: t.TempDir()}, project, nil)
	check := func() {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
	}
	check()
	tree, err := repo.Worktree(t.Context(), "test")
	check()
	o, err := trial.Begin(t.Context(), tree, trial.Guard{})
	check()
	err = os.WriteFile(filepath.Join(tree.Dir, "a"), nil, 0o600)
	check()
	o, err = trial.Inspect(t.Context(), tree, trial.Guard{}, o)
	check()
	state := o.State
	o.State = "1234567890123456789012345678901234567890"
	o, err = trial.Settle(t.Context(), tree, o, trial.Judgement{Verdict: trial.Kept})
	if check(); o.Verdict != trial.Pending || tree.Head() != tree.Base {
		t.Fatalf("after a failed commit: %+v", o)
	}
	o.State = state
	o, err = trial.Settle(t.Context(), tree, o, trial.Judgement{Verdict: trial.Kept})
	if check(); o.Verdict != trial.Kept || tree.Head() != o.Commit || o.Commit == tree.Base {
		t.Errorf("settled again: %+v", o)
	}
}
