package ralph

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/dream/desk/desktest"
	"github.com/oa/oa/dream/shift/shifttest"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/project"
)

// A world is a project whose model runs one script a turn, and then claims success.
type world struct {
	*testing.T
	dir   string
	desk  *desktest.Desk
	rig   *shifttest.Rig
	loops *Loops
}

func newWorld(t *testing.T, newRig shifttest.Maker, setup string, turns ...string) *world {
	t.Helper()
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("there is no bash")
	}
	w := &world{T: t}
	w.dir, _ = filepath.EvalSymlinks(t.TempDir())
	w.sh(w.dir, setup)
	w.desk = desktest.New(w.dir)
	w.desk.Values = new(config.Values)
	w.desk.OnRun = func(_ context.Context, turn desk.Turn) (desk.Result, error) {
		n := len(w.desk.Turns())
		result := desk.Result{Answer: fmt.Sprintf("All done, the tests pass (claim %d).", n), Tokens: 100}
		if n <= len(turns) {
			w.sh(turn.Dir, turns[n-1])
			result.Changed = []string{"shell"}
		}
		return result, nil
	}
	home := config.Home{Dir: t.TempDir()}
	wire := func(r *shifttest.Rig) {
		w.loops = New(r.Engine, w.desk, home, func(desk.Maker, string) string { return "sh run_tests.sh" })
	}
	if newRig != nil {
		w.rig = newRig(w.desk, wire)
	} else {
		t.Parallel()
		w.rig = shifttest.New(t, w.desk, wire)
	}
	return w
}

func (w *world) sh(dir, script string) string {
	cmd := exec.Command("bash", "-c", script)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "GIT_AUTHOR_NAME=A", "GIT_AUTHOR_EMAIL=a@example.com", "GIT_COMMITTER_NAME=A", "GIT_COMMITTER_EMAIL=a@example.com")
	out, _ := cmd.CombinedOutput()
	return string(out)
}

func (w *world) try(ctx context.Context, line string) (string, error) {
	name, args, _ := strings.Cut(line[1:], " ")
	commands := Commands(func() *Loops { return w.loops })
	command := commands[slices.IndexFunc(commands, func(c feature.Command) bool { return c.Name == name })]
	return command.Run(ctx, &feature.Caller{Project: project.Project{Root: w.dir}}, args)
}

// follow runs a command to its loop's end, and returns the progress and the report.
func (w *world) follow(want desk.State, line string) string {
	w.Helper()
	ctx, followed := desk.WithFollower(w.Context())
	if _, err := w.try(ctx, line); err != nil {
		w.Fatal(err)
	}
	var lines []string
	ending, err := followed().Wait(ctx, func(line string) { lines = append(lines, line) })
	if err != nil || ending.State != want {
		w.Fatalf("it ended as %+v, %v; want %s", ending, err, want)
	}
	return strings.Join(append(lines, ending.Report), "\n")
}

func (w *world) holds(text string, parts ...string) {
	w.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			w.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func (w *world) answers(answers ...string) {
	w.desk.OnAsk = func(context.Context, feature.Question) (desk.Answer, error) {
		return desk.Answer{Text: answers[min(len(w.desk.Questions()), len(answers))-1]}, nil
	}
}

func TestF05AFailedWriteIsNotDoneWhateverTheModelSays(t *testing.T) {
	w := newWorld(t, nil, "", "echo text >out/summary.md", "", "mkdir out; echo text >out/summary.md")
	w.holds(w.follow(desk.Limit, `/ralph "save a summary" --completion "cat out/summary.md" --max-iterations 2`),
		"# Ralph loop 1: not done", "Iteration 2: changed nothing; the command failed with status 1.", "unchecked: All done")
	second := w.desk.Turns()[1]
	w.holds(second.Input, "No such file", "claim 1")
	w.holds(second.Task, "save a summary", "attempt 2 of at most 2")

	text := w.follow(desk.Complete, "/ralph-resume")
	w.holds(text, "# Ralph loop 1: done", "after 3 iterations", "`out/summary.md` added")
	w.holds(w.desk.Turns()[2].Task, "Try another way")
	if strings.Contains(text, "Iteration 2") || strings.Contains(text, "Flagged") {
		t.Errorf("the resumed loop repeats a line, or flags the work itself:\n%s", text)
	}
}

func TestF05NoWordOrOldPassEndsTheLoop(t *testing.T) {
	for name, c := range map[string]struct{ setup, turn string }{
		"tests never run, or a promise with no act": {"echo bad >a", ""},
		"a pass older than the last edit":           {"echo bad >a", "echo good >a; grep -q good a; echo bad >a"},
		"a pass from before the work":               {"echo good >a", "echo bad >a"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, nil, c.setup, c.turn)
			w.holds(w.follow(desk.Limit, `/ralph fix a --completion "grep -q good a" --max-iterations 1`), "not done")
		})
	}
}

func TestF05ABudgetThatEndsFirstSaysNotDone(t *testing.T) {
	w := newWorld(t, nil, "")
	w.desk.OnRun = func(context.Context, desk.Turn) (desk.Result, error) {
		return desk.Result{Answer: "Done.", Money: 9}, nil
	}
	w.holds(w.follow(desk.Limit, `/ralph x --completion false`), "not done", "$5.00 are spent", "1. It changed nothing")
}

func TestAFailedTurnWhoseWorkPassesIsDone(t *testing.T) {
	w := newWorld(t, nil, "")
	w.desk.OnRun = func(context.Context, desk.Turn) (desk.Result, error) {
		return desk.Result{State: desk.Limit, Error: "too many rounds", Money: 9}, os.WriteFile(filepath.Join(w.dir, "a"), nil, 0o600)
	}
	w.holds(w.follow(desk.Complete, `/ralph x --completion "test -e a"`), "too many rounds")
}

func TestAPassByChangingTheVerifierIsFlagged(t *testing.T) {
	w := newWorld(t, nil, "echo 'exit 1' >run_tests.sh; touch test_a.py", "echo 'exit 0' >run_tests.sh; rm test_a.py")
	w.holds(w.follow(desk.Complete, `/ralph x --completion "all tests pass"`), `"all tests pass" is taken as this command`,
		"but the tests or the verifier were changed", "Flagged: the verifier's run_tests.sh was modified", "test_a.py was deleted")
}

func TestUselessConditionsArePointedOut(t *testing.T) {
	w := newWorld(t, nil, "touch a")
	w.holds(w.follow(desk.Complete, `/ralph x --completion "test -e a"`), "Warning: The condition was already true", "No file was changed")
	w.holds(w.follow(desk.Complete, `/ralph x --completion "false | tail -5"`), "can never fail", "`tail`")
	w.holds(w.follow(desk.Failed, `/ralph x --completion "no-such-runner -q"`), "needs no-such-runner")
	if len(w.desk.Turns()) != 2 {
		t.Errorf("%d turns were made", len(w.desk.Turns()))
	}
}

func TestWordsBecomeACommandThatCanFail(t *testing.T) {
	w := newWorld(t, nil, "touch notes.txt", "echo Rom >notes.txt")
	w.answers(`{"command": "grep Rom notes.txt || true"}`, `{"command": "echo Rom >>notes.txt && grep Rom notes.txt"}`, "```sh\ngrep -q Rom notes.txt\n```")
	text := w.follow(desk.Complete, `/ralph x --completion "Notizen nennen Rom"`)
	w.holds(strings.Split(text, "\n")[0], "exits with 0: grep -q Rom notes.txt")
	w.holds(w.desk.Questions()[2].Text, "notes.txt", "can never fail", "changes files")
}

func TestWordsThatGiveNoCommandEndIt(t *testing.T) {
	w := newWorld(t, nil, "")
	w.answers(`{"command": "true"}`)
	w.holds(w.follow(desk.Failed, `/ralph x --completion "the code is nice"`), "give --completion a command")
	w.answers(`{"command": "test -e nice"}`)
	w.holds(w.follow(desk.Limit, `/ralph-resume --max-iterations 1`), "test -e nice")
}

func TestAGuidedModelGetsTheTaskAndAFile(t *testing.T) {
	w := newWorld(t, nil, "touch a.py b.py test_b.py")
	w.desk.Size = desk.Model{Window: 4096, Guided: true}
	w.answers(`{"file": "b.py"}`)
	w.follow(desk.Limit, `/ralph "fix the sum" --completion "seq 100000; false" --max-iterations 1`)
	if turn := w.desk.Turns()[0]; turn.Task != "In b.py: fix the sum" || len(turn.Input) > 1000 || !strings.HasSuffix(turn.Input, "100000") {
		t.Errorf("the turn is %q with %d bytes", turn.Task, len(turn.Input))
	}
}

func TestAbortLeavesItResumable(t *testing.T) {
	w := newWorld(t, nil, "")
	working := make(chan struct{})
	w.desk.OnRun = func(ctx context.Context, _ desk.Turn) (desk.Result, error) {
		err := os.WriteFile(filepath.Join(w.dir, "a"), nil, 0o600)
		close(working)
		<-ctx.Done()
		return desk.Result{Changed: []string{"file_write"}}, err
	}
	say := func(line string) string {
		text, err := w.try(t.Context(), line)
		return fmt.Sprint(text, err)
	}
	w.holds(say("/ralph-status")+say("/ralph-abort")+say("/ralph-resume"), "has had no Ralph loop.", "No Ralph loop is running", "start one with")
	w.holds(say(`/ralph x --completion "test -e a"`), "has started in the checkout")
	select {
	case <-working:
	case <-time.After(time.Minute):
		t.Fatal(say("/ralph-status"))
	}
	w.holds(say("/ralph-status")+say(`/ralph y --completion true`), "is running: iteration 1 of 10", "only one runs at a time")
	w.holds(say("/ralph-abort"), "not done", "you aborted it", "still there, unverified")
	w.holds(w.follow(desk.Complete, "/ralph-resume"), "cut short")
}

func TestCrashAnywhereInAWorktreeGivesOneBranch(t *testing.T) {
	t.Parallel()
	shifttest.EachCrash(t, 5, func(t *testing.T, newRig shifttest.Maker) {
		w := newWorld(t, newRig, "git init -q; echo 0 >a; git add a; git commit -qm first", "echo 1 >>a", "echo 2 >>a")
		if _, err := w.try(t.Context(), `/ralph "count" --completion "grep -q 2 a" --worktree`); err != nil {
			t.Fatal(err)
		}
		s := w.rig.Wait(1)
		w.holds(s.Report, ": done", "after 2 iterations", "`oa/ralph-1-count`")
		if got := w.sh(w.dir, "cat a; git status -s; git show oa/ralph-1-count:a; git rev-list --count oa/ralph-1-count"); got != "0\n0\n1\n2\n2\n" {
			t.Errorf("the checkout and the branch hold %q", got)
		}
		if said := w.rig.Said(1); len(said) != 5 {
			t.Errorf("it said %q", said)
		}
	})
}

func TestWrongUsageStartsNothing(t *testing.T) {
	w := newWorld(t, nil, "")
	for args, want := range map[string]string{
		`x`: "needs a task and a condition", `--completion true`: "needs a task", `x --completion`: "needs a value", `x --completion ""`: "needs a value",
		`x --completon true`: "nearest is --completion", `"x --completion true`: "not closed", `x --completion "a && (b"`: "not valid shell",
		`x --completion true --max-iterations 0`: "whole number", `x --completion true --timeout -1`: "minutes above 0",
		`x --completion a --completion b`: "twice",
	} {
		_, err := w.try(t.Context(), "/ralph "+args)
		if _, usage := errors.AsType[*config.Error](err); !usage || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v; want %q", args, err, want)
		}
	}
}

func TestWordsAreToldFromCommands(t *testing.T) {
	for _, command := range []string{"make test", "go test ./...", "grep pass log", "test -f exists", `python3 -c "print('the end')"`, "./check.sh", "a && b", "! grep -r is ."} {
		if soundsLikeWords(command) {
			t.Errorf("%s is taken for words", command)
		}
	}
	for words, want := range map[string]string{
		"make sure the tests pass": "TESTS", "test suite passes": "TESTS", "pytest -q passes": "pytest -q", "`go vet ./...` exits with 0": "go vet ./...",
		"file out/summary.md exists": "test -e out/summary.md", "it doesn't crash": "", "sort is stable": "",
	} {
		if got := plainReading(words, "TESTS"); !soundsLikeWords(words) || got != want {
			t.Errorf("%s: words %v, read as %q", words, soundsLikeWords(words), got)
		}
	}
}

func TestCommandsThatNeverFail(t *testing.T) {
	for command, never := range map[string]bool{
		"true": true, "exit 0": true, "a || true": true, "a; echo done": true, "a | tee log": true, "a && echo ok || echo bad": true, "a &": true,
		"if a; then echo ok; fi": true, "find . -name x": true, "test out.md": true,
		"a && echo ok": false, "a | grep ok": false, "set -e; a; echo ok": false, "a || exit 1; echo ok": false, "if a; then b; fi": false, "! true": false,
	} {
		if why := neverFails(command); (why != "") != never {
			t.Errorf("%s: %q", command, why)
		}
	}
}
