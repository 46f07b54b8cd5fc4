//go:build linux

package e2e

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/internal/testkit/modelserver"
)

// crash kills the daemon under a task, and checks that the client and the next daemon make the same offer.
func (w *world) crash(task *client, want history.Offer) {
	w.Helper()
	w.kill(w.daemon())
	done := task.exits(1).done()
	session := w.sessions()[0]
	if session.Status != history.Interrupted || session.Offer != want || done.Said() != "" {
		w.Errorf("want the offer %s; got %+v after %+v", want, session, done)
	}
	w.holds(done.Error, "stopped unexpectedly", session.Advice())
	w.holds(w.oa("status"), session.Advice())
}

func (w *world) sentOnce(texts ...string) {
	w.Helper()
	for _, text := range texts {
		if body := string(w.model.last().Body); strings.Count(body, text) != 1 {
			w.Errorf("want %q once in:\n%s", text, body)
		}
	}
}

func TestKillBeforeTheModelAnswers(t *testing.T) {
	w := newWorld(t)
	w.model.queue(modelserver.Hang())
	task := w.start("--json", "my only copy")
	w.awaitRequests(1)
	w.crash(task, history.Retry)
	w.holds(w.oa("/retry"), lastWord)
	w.sentOnce("my only copy")
}

func TestKillInMidStream(t *testing.T) {
	w := newWorld(t)
	w.model.queue(modelserver.Say("Half of the answer is ").ThenHang())
	w.crash(w.start("--json", "my only copy").shows("Half"), history.Continue)
	if answer := w.oa("/continue"); answer != lastWord+"\n" {
		t.Errorf("the answer is %q", answer)
	}
	w.sentOnce("my only copy")
}

func TestKillWithAMessageWaiting(t *testing.T) {
	w := newWorld(t)
	w.model.queue(modelserver.Hang())
	task := w.start("--json", "my only copy")
	w.awaitRequests(1)
	steering := w.start("--json", "--continue", "my second thought").shows(`"type":"user"`)
	w.crash(task, history.Retry)
	steering.exits(1)
	w.oa("/retry")
	w.sentOnce("my only copy", "my second thought")
}

func TestF27KillInAChangingCall(t *testing.T) {
	t.Parallel()
	for _, sandbox := range []string{"bubblewrap", "landlock", "none"} {
		t.Run(sandbox, func(t *testing.T) {
			w := newWorld(t)
			w.setenv("OA_SANDBOX="+sandbox, "OA_ALLOW=shell")
			pay := shell("echo paid >> ledger; (setsid " + w.sleeper() + " &); " + w.sleeper())
			w.model.queue(call("background_run", "command", "sh -c '"+w.sleeper()+" & wait'"), pay)
			task := w.start("--json", "pay the bill")
			w.await("three children", func() bool { return w.sleepers() == 3 })
			w.crash(task, history.Continue)
			w.await("the children's end", func() bool { return w.sleepers() == 0 })

			// Not even a model that asks for it again gets the call run unchecked.
			w.model.queue(pay)
			w.oa("/continue")
			w.sentOnce("Outcome unknown")
			if ledger := w.read("ledger"); ledger != "paid\n" {
				t.Errorf("the ledger holds %q", ledger)
			}
		})
	}
}

func TestKillAtRandomPoints(t *testing.T) {
	t.Parallel()
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { killAtRandom(t, rand.New(rand.NewPCG(seed, 1))) })
	}
}

func killAtRandom(t *testing.T, random *rand.Rand) {
	const kills, rounds = 10, 4
	// The model asks for a new entry in each round, so one that is in the ledger twice was run twice by oa.
	var allowance atomic.Int64
	w := newWorldIn(t, "", modelserver.Config{Script: func(r *modelserver.Request) modelserver.Step {
		if allowance.Add(-1) < 0 {
			return modelserver.Say(lastWord)
		}
		return modelserver.Calls(modelserver.Say("Next."), shell(fmt.Sprintf("echo entry-%d >> ledger", r.Index)))
	}})
	w.setenv("OA_ALLOW=shell")
	w.oa("hello")
	var acknowledged []string
	for i := range kills {
		w.sessions()
		daemon, before, message := w.daemon(), len(w.model.Requests()), fmt.Sprintf("message %d.", i)
		allowance.Store(rounds)
		task := w.start("--json", "--continue", message).shows(`"type":"user"`)
		acknowledged = append(acknowledged, message)
		w.awaitRequests(before + random.IntN(rounds+2))
		time.Sleep(time.Duration(random.IntN(30_000)) * time.Microsecond)
		w.kill(daemon)
		if done, session := task.done(), w.sessions()[0]; session.Status != history.Complete && (session.Offer == "" || done.Status == history.Complete) {
			t.Fatalf("kill %d leaves %+v after %+v", i, session, done)
		}
	}
	allowance.Store(0)
	w.oa("--continue", "sum up")
	w.sentOnce(acknowledged...)
	entries := strings.Fields(w.read("ledger"))
	if slices.Sort(entries); len(entries) == 0 || len(slices.Compact(slices.Clone(entries))) != len(entries) {
		t.Errorf("the ledger holds %q", entries)
	}
	for _, entry := range entries {
		w.sentOnce("echo " + entry + " ")
	}
	w.holds(w.start("doctor").wait().stdout.String(), "state.db is whole")
}

// fullDisk runs in a mount namespace of its own, with oa's home on a small tmpfs.
const fullDisk = `
mkdir "$OA_HOME" && mount -t tmpfs -o size=4m,mode=700 tmpfs "$OA_HOME" || exit 77
trap 'oa shutdown' EXIT
step() { echo "== $1"; shift; "$@" 2>&1; echo "status $?"; }
step before oa 'stored before'
cat /dev/zero > "$OA_HOME/filler" 2>/dev/null
step running oa --continue 'never stored'
step setting oa config set maxTurns 7
oa shutdown
cat /dev/zero >> "$OA_HOME/filler" 2>/dev/null
step starting oa --continue 'never stored'
rm "$OA_HOME/filler"
step after oa --continue 'stored after'
`

func TestFullDisk(t *testing.T) {
	w := newWorld(t)
	if err := exec.Command("unshare", "-rm", "true").Run(); err != nil {
		t.Skip("no private mount namespace:", err)
	}
	run := w.command("unshare", "-rm", "sh", "-c", fullDisk).start().wait()
	if run.cmd.ProcessState.ExitCode() == 77 {
		t.Skip("no tmpfs:", &run.stderr)
	}
	steps := strings.Split(run.exits(0).stdout.String(), "== ")[1:]
	if len(steps) != 5 {
		t.Fatalf("%s%s", &run.stdout, &run.stderr)
	}
	for _, step := range steps[1:4] {
		w.holds(strings.ToLower(step), "status 1", "disk", "free")
	}
	w.holds(steps[4], "status 0")
	w.sentOnce("stored before", "stored after")
	if strings.Contains(string(w.model.last().Body), "never stored") {
		t.Error("a message that was refused reached the model")
	}
}
