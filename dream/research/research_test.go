package research

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/dream/desk/desktest"
	"github.com/oa/oa/dream/research/logbook"
	"github.com/oa/oa/dream/shift"
	"github.com/oa/oa/dream/shift/shifttest"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/project"
)

const (
	// costs is a project whose metric is the number in a file.
	costs = `echo 100 >cost; echo 'echo "METRIC cost=$(cat cost) ms"' >autoresearch.sh; echo 'test ! -e wrong' >autoresearch.checks.sh; `
	inGit = `git init -q; git add .; git commit -qm start; `
)

// A world is a project whose model runs one script a turn, and then claims a gain.
type world struct {
	*testing.T
	dir  string
	home config.Home
	desk *desktest.Desk
	rig  *shifttest.Rig
	lab  *Lab
}

func newWorld(t *testing.T, newRig shifttest.Maker, setup string, turns ...string) *world {
	t.Helper()
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("there is no bash")
	}
	w := &world{T: t, home: config.Home{Dir: t.TempDir()}}
	w.dir, _ = filepath.EvalSymlinks(t.TempDir())
	w.sh(setup)
	w.desk = desktest.New(w.dir)
	w.desk.Values = new(config.Values)
	w.desk.OnRun = func(_ context.Context, turn desk.Turn) (desk.Result, error) {
		n := len(w.desk.Turns())
		if n <= len(turns) {
			w.sh("cd " + turn.Dir + "; " + turns[n-1])
		}
		return desk.Result{Answer: fmt.Sprintf("Change %d\nMETRIC cost=1", n), Changed: []string{"shell"}}, nil
	}
	wire := func(r *shifttest.Rig) { w.lab = New(Config{Home: w.home, Desk: w.desk, Engine: r.Engine}) }
	if newRig != nil {
		w.rig = newRig(w.desk, wire)
	} else {
		t.Parallel()
		w.rig = shifttest.New(t, w.desk, wire)
	}
	return w
}

func (w *world) sh(script string) string {
	cmd := exec.Command("bash", "-c", script)
	cmd.Dir = w.dir
	cmd.Env = append(os.Environ(), "GIT_AUTHOR_NAME=A", "GIT_AUTHOR_EMAIL=a@example.com", "GIT_COMMITTER_NAME=A", "GIT_COMMITTER_EMAIL=a@example.com")
	out, _ := cmd.CombinedOutput()
	return strings.TrimSpace(string(out))
}

// do runs a command to the end of any loop that it starts, and returns all that it says, or its error.
func (w *world) do(line string) string {
	ctx, followed := desk.WithFollower(w.Context())
	text, err := Commands(func() *Lab { return w.lab })[0].Run(ctx, &feature.Caller{Project: project.Project{Root: w.dir}}, line)
	if err != nil {
		return "error: " + err.Error()
	}
	if followed() != nil {
		s, _ := w.rig.Engine.Latest(Kind, w.dir)
		s = w.rig.Wait(s.ID)
		text += "\n" + strings.Join(w.rig.Said(s.ID), "\n") + "\n" + s.Report
	}
	return text
}

func (w *world) tool(name, args string) string {
	t, _ := tool.NewRegistry(w.lab.Tools()...).Find(name)
	call, err := t.Prepare(&tool.Env{Project: w.dir, Dir: w.dir}, args)
	var result tool.Result
	if err == nil {
		result, err = call.Run(w.Context())
	}
	if err != nil {
		return "error: " + err.Error()
	}
	return result.Output
}

func (w *world) trust() {
	if err := project.NewTrust(w.home).Approve(w.dir); err != nil {
		w.Fatal(err)
	}
}

func (w *world) holds(text string, parts ...string) {
	w.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			w.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// logged checks the outcomes of the current experiment's runs, and returns it.
func (w *world) logged(want string) logbook.Experiment {
	w.Helper()
	book, err := logbook.Read(w.dir)
	var got []string
	for _, run := range book.Current().Runs {
		got = append(got, outcomeWord(run))
	}
	if err != nil || strings.Join(got, " ") != want {
		w.Fatalf("the log has %v, %v; want %s\n%s", got, err, want, w.do("status"))
	}
	return book.Current()
}

func TestALoopKeepsGainsOnItsBranchAndLeavesTheCheckout(t *testing.T) {
	w := newWorld(t, nil, costs+inGit, "echo 90 >cost", "echo 95 >cost", "echo 1 >cost; touch wrong", "echo x >cost", "", "echo 80 >cost")
	w.holds(w.do(`create "Cheaper" --max-iterations 6`), "no noise in 3 runs", "Forecast: at most", "from 100 ms to 80 ms, 20.0% better", "nothing was changed", "also holds your uncommitted work")
	site, _ := w.logged("kept kept discarded checks_failed crashed discarded kept").Site()
	w.holds(w.sh("git log -1 --format='%s %(trailers)' "+site.Branch), "Change 6", `Autoresearch-Result: {"runId":`, `Autoresearch-Metrics: [{"name":"cost","value":80,"unit":"ms","higherIsBetter":false}]`)
	if got := w.sh("git status --short | grep -v autoresearch; git log --oneline | wc -l | tr -d ' '; cat cost"); got != "1\n100" {
		t.Errorf("the checkout has changed: %s", got)
	}
	w.holds(w.do("finalize"), "cost")
	w.holds(w.do("export")+w.sh("cat autoresearch.dashboard.html"), "Change 6")
}

func TestChangesToTheHarnessAreRefused(t *testing.T) {
	setup := costs + `echo 'sh bench.sh' >>autoresearch.sh; touch bench.sh cost_test.py ref; printf '## Off Limits\r\n- **ref** - the answers\r\n' >autoresearch.md; `
	for name, ignore := range map[string]string{"recorded": "", "ignored": "echo 'autoresearch.*' >.gitignore; "} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, nil, setup+ignore+inGit, "echo 'echo METRIC cost=1' >autoresearch.sh", "echo 1 >cost; rm autoresearch.checks.sh",
				"echo 'echo METRIC cost=1' >bench.sh", "echo 1 >cost; rm cost_test.py", "echo 1 | tee cost ref", "echo 99 >cost")
			w.do("resume --max-iterations 6")
			e := w.logged("kept discarded discarded discarded discarded discarded kept")
			for _, run := range e.Runs[1:6] {
				w.holds(run.Reason, "refused")
			}
			w.holds(standing(e), "to 99 ms")
		})
	}
}

func TestNoiseIsNotKeptAndAGainIs(t *testing.T) {
	w := newWorld(t, nil, costs, "touch a", "touch b", "touch c", "echo 90 >cost", "touch d")
	random := rand.New(rand.NewPCG(1, 1))
	w.desk.OnExec = func(_ context.Context, c desk.Command) (desk.Exit, error) {
		text, _ := os.ReadFile(filepath.Join(c.Dir, "cost"))
		cost, err := strconv.ParseFloat(strings.TrimSpace(string(text)), 64)
		fmt.Fprintln(c.Stdout, "METRIC cost="+fmt.Sprint(cost*(1+0.02*random.NormFloat64())))
		return desk.Exit{}, err
	}
	w.holds(w.do("resume --max-iterations 5"), "% in 5 runs", "re-runs of each")
	if e := w.logged("kept discarded discarded discarded kept discarded"); len(e.Kept()[0].Samples) < 4 {
		t.Errorf("the gain was kept on %v", e.Kept()[0].Samples)
	}
}

func TestTimeouts(t *testing.T) {
	w := newWorld(t, nil, costs+`echo '{"checks_timeout_seconds": 7, "maxIterations": 3}' >autoresearch.config.json`, "touch 10m0s", "touch 7s")
	w.desk.OnExec = func(ctx context.Context, c desk.Command) (desk.Exit, error) {
		if _, err := os.Stat(filepath.Join(c.Dir, c.Timeout.String())); err == nil {
			return desk.Exit{Status: desk.TimedOut}, nil
		}
		return desktest.Shell(ctx, c)
	}
	w.holds(w.do("resume"), "did not end within 10m", "the 3 runs that maxIterations")
	if e := w.logged("kept crashed checks_failed"); e.Runs[1].ExitCode != 124 || e.Runs[2].ExitCode != 124 {
		t.Errorf("runs: %+v", e.Runs)
	}
}

func TestABaselineThatFailsSaysWhy(t *testing.T) {
	w := newWorld(t, nil, "")
	w.holds(w.do("create"), "needs a goal")
	w.holds(w.do("create faster"), "Wrote autoresearch.md", "Now write autoresearch.sh")
	w.holds(w.do(`create faster --benchmark "printf partial; test -e input || { echo no input >&2; exit 3; }"`), "there is no baseline", "status 3", "no input")
	w.holds(w.do(`create faster --benchmark true`), "never overwritten")
	w.sh("touch input")
	w.holds(w.do("resume"), "gives wall_seconds = ", "changed nothing 5 times")
	w.holds(w.do("stauts"), "the nearest is status")
}

func TestHooksSteerAndAnotherProgramsSessionGoesOn(t *testing.T) {
	w := newWorld(t, nil, `mkdir -p sub/autoresearch.hooks; echo '{"workingDir":"sub"}' >autoresearch.config.json; cd sub; echo 100 >cost
printf '\xef\xbb\xbf#!/bin/bash\r\ncd "$(dirname "$0")"\r\necho METRIC other=1\r\necho "METRIC cost=$(cat cost)"\r\n' >autoresearch.sh
printf '%s\r\n' '{"type":"config","name":"Theirs","metricName":"cost","bestDirection":"higher"}' '{"run":7,"metric":50,"status":"keep"}' >autoresearch.jsonl
printf '%s\n' '- [x] done' '- raise it' >autoresearch.ideas.md; cd autoresearch.hooks
echo 'cat; wc -l <autoresearch.jsonl; echo 0 >cost; yes é | head -9000' >before.sh
echo 'grep -q run_entry && echo "{\"message\": \"go on\"}"' >after.sh; chmod +x *`, "expr $(cat cost) + 10 >cost")
	w.trust()
	w.do("resume --max-iterations 1")
	w.holds(standing(w.logged("kept kept kept")), "from 50 to 110")
	task := w.desk.Turns()[0].Task
	w.holds(task, "The change to try: raise it", "say: go on\n", `"next_run":9,"last_run":{"run":8,"status":"keep","metric":100`, `"baseline_metric":50,"best_metric":100,"run_count":2,"goal":"Theirs"`, "3\né")
	if len(task) > hookOutput+1000 {
		t.Errorf("the task has %d bytes", len(task))
	}
}

func TestAnotherProgramsRunsAreFinalized(t *testing.T) {
	w := newWorld(t, nil, costs+inGit+`log() { echo "{\"run\":$1,\"metric\":$(cat cost),\"status\":\"keep\",\"commit\":\"$(git rev-parse --short HEAD)\"}" >>autoresearch.jsonl; }
log 1; echo 90 >cost; git add .; git commit -qm ninety; log 2`)
	text := w.do("finalize")
	if files := w.sh("git diff --name-only HEAD~ $(git branch --list 'oa/review-*')"); files != "cost" {
		t.Errorf("the branch changes %q:\n%s", files, text)
	}
}

func TestAModelThatCallsNoTools(t *testing.T) {
	w := newWorld(t, nil, costs+"touch aaa; echo '- halve the number' >autoresearch.ideas.md", "echo 50 >cost", "echo 40 >cost")
	w.desk.Size = desk.Model{Window: 2048, Guided: true}
	w.desk.OnAsk = func(context.Context, feature.Question) (desk.Answer, error) {
		return desk.Answer{Text: `Sure: {"file": "cost", "change": "lower it"}`}, nil
	}
	w.do("resume --max-iterations 2")
	w.logged("kept kept kept")
	w.holds(w.desk.Turns()[0].Task+w.desk.Turns()[1].Task, "Change cost: halve the number", ": lower it")
	w.holds(w.desk.Questions()[1].Text, "halve the number (kept)")
}

func TestPauseDropsHalfATryAndDamageBlocks(t *testing.T) {
	w := newWorld(t, nil, costs, "echo 90 >cost", "echo 1 >cost", "touch other")
	script, working := w.desk.OnRun, make(chan struct{})
	w.desk.OnRun = func(ctx context.Context, turn desk.Turn) (desk.Result, error) {
		result, err := script(ctx, turn)
		if len(w.desk.Turns()) == 2 {
			close(working)
			<-ctx.Done()
		}
		return result, err
	}
	text, err := w.lab.act(desk.Detach(w.Context()), &feature.Caller{Project: project.Project{Root: w.dir}}, "resume", "--max-iterations 2")
	if w.holds(text, "Run 1, kept: baseline", forecastMark); err != nil {
		t.Fatal(err)
	}
	<-working
	w.holds(w.do("clear")+w.tool("run_experiment", "{}"), "in use by Experiment 1")
	w.holds(w.do("pause"), "is paused", "to 90 ms")
	w.sh("echo garbage >>autoresearch.jsonl")
	w.holds(w.do("resume"), "error", "line 4", "restore automatic")
	w.holds(w.do("restore"), "with 2 runs")
	w.holds(w.do("resume"), "no better than 90 ms", "tried 1 change")
	w.logged("kept kept discarded")

	w.sh("echo '# changed' >>autoresearch.sh")
	w.holds(w.do("resume --max-iterations 1"), "a new segment begins")
	w.logged("kept discarded")
}

func TestAFailedCommitLeavesTheRunPending(t *testing.T) {
	w := newWorld(t, nil, costs+inGit, "echo 90 >cost")
	// The commit has to write this index, and nothing before it does.
	index := filepath.Join(w.home.Dir, "worktrees", "*", "store", "worktrees", treePrefix+"*", "index")
	script := w.desk.OnRun
	w.desk.OnRun = func(ctx context.Context, turn desk.Turn) (desk.Result, error) {
		if len(w.desk.Turns()) == 1 {
			w.sh("index=$(echo " + index + "); rm $index; mkdir -p $index/blocked")
		}
		return script(ctx, turn)
	}
	w.holds(w.do("resume --max-iterations 1"), "run 2 is pending", "could not be committed")
	w.logged("kept pending")
	w.sh("rm -r " + index)
	w.do("resume --max-iterations 1")
	site, _ := w.logged("kept kept discarded").Site()
	w.holds(w.sh("git show "+site.Branch+":cost"), "90")
}

func TestTheLoopByHand(t *testing.T) {
	w := newWorld(t, nil, costs+inGit)
	w.holds(w.tool("init_experiment", `{"name": "Cheaper"}`), "baseline")
	w.holds(w.tool("log_experiment", `{"decision": "keep"}`), "call run_experiment first")
	w.holds(w.tool("run_experiment", `{"command": "./autoresearch.sh; echo METRIC cost=1"}`), "only ./autoresearch.sh")
	w.holds(w.tool("run_experiment", `{"command": "time bash autoresearch.sh"}`), "cost = 100 ms")
	w.holds(w.tool("log_experiment", `{"status": "keep"}`), "already")
	w.sh("echo 90 >cost")
	w.holds(w.tool("run_experiment", "{}"), "pending", "a real gain")
	w.holds(w.tool("log_experiment", `{"status": "keep", "description": "ninety", "metric": 1}`), "kept: ninety. cost = 90 ms")
	w.sh("echo 95 >cost; echo mine >new")
	w.tool("run_experiment", "{}")
	w.holds(w.tool("log_experiment", `{"decision": "keep"}`), "cannot be kept")
	w.tool("log_experiment", `{"decision": "retry"}`)
	w.sh("echo 96 >cost")
	w.tool("run_experiment", "{}")
	w.sh("touch later")
	w.holds(w.tool("log_experiment", `{"decision": "discard"}`), "Taken back: cost, new.")
	w.holds(w.sh("cat cost .autoresearch.backups/discarded/*/new.txt; ls new later; git log --oneline | wc -l | tr -d ' '"), "90\nmine", "No such file", "later\n1")
	w.logged("kept kept retried discarded")
	w.sh("echo 'echo METRIC cost=1' >autoresearch.sh")
	w.holds(w.tool("run_experiment", "{}"), "refused")
}

func TestACrashAtAnyStepLosesNoRunAndLogsNoneTwice(t *testing.T) {
	// All the hundred points take minutes. An odd stride falls both before and after a step.
	stride := 9
	if os.Getenv("OA_EACH_CRASH") != "" {
		stride = 1
	}
	t.Parallel()
	shifttest.EachCrash(t, stride, func(t *testing.T, newRig shifttest.Maker) {
		w := newWorld(t, newRig, costs, "echo 90 >cost", "echo 95 >cost")
		if s := w.rig.Run(shift.Order{Kind: Kind, Maker: w.desk.Maker}, spec{Tries: 2}); s.State != shift.Done {
			t.Fatal(s.Report)
		}
		e := w.logged("kept kept discarded")
		site, _ := e.Site()
		commits := w.sh("git --git-dir $(echo " + w.home.Dir + "/worktrees/*/store) rev-list " + site.Base + ".." + site.Branch)
		if lines := w.sh("grep -c . autoresearch.jsonl"); lines != "4" || commits != e.Head() || len(w.desk.Turns()) != 2 {
			t.Errorf("%s lines, %d turns, and commits %q for %s", lines, len(w.desk.Turns()), commits, e.Head())
		}
	})
}

func TestADiscardByHandLeavesCommitsAndLaterEdits(t *testing.T) {
	w := newWorld(t, nil, costs+"echo old | tee pulled both; "+inGit+"echo mine >draft")
	w.tool("run_experiment", "{}")
	w.sh("echo new | tee pulled both; git commit -qam work; echo try | tee both draft edited; echo 120 >cost")
	w.tool("run_experiment", "{}")
	w.sh("echo later >edited")
	w.holds(w.tool("log_experiment", `{"decision": "discard"}`), "Taken back: both, cost, draft.", "after the run: edited.")
	w.holds(w.sh("cat pulled both cost draft edited"), "new\nnew\n100\nmine\nlater")
}

func TestAnEditOfTheHarnessBeginsASegmentAndLosesNoGain(t *testing.T) {
	w := newWorld(t, nil, costs+"mkdir autoresearch.harness; echo 30 >autoresearch.harness/seconds", "echo 90 >cost")
	w.do("resume --max-iterations 1")
	w.sh("echo 60 >autoresearch.harness/seconds")
	w.holds(w.do("resume --max-iterations 1"), "a new segment begins", "finalize 1")
	w.holds(w.do("finalize 2")+w.do("finalize 3"), "nothing to review", "the log has 2 segments")
	w.do("finalize")
	w.holds(w.sh("cat .oa/review/*.patch"), "+90")
}
