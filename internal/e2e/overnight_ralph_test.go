//go:build linux

package e2e

import (
	"strings"
	"syscall"
	"testing"

	"github.com/oa/oa/internal/testkit/modelserver"
)

func TestRalphF05IsNotDoneUntilTheFileIsThere(t *testing.T) {
	w := newWorld(t)
	w.write("out", "a file where the folder should be")
	claim := modelserver.Say("The summary is ready.")
	w.model.queue(call("file_write", "path", "out/summary.md", "content", "text\n"), claim, claim, claim)
	first := w.start(`/ralph "save a summary as out/summary.md" --completion "out/summary.md exists" --max-iterations 1`).exits(3)
	w.holds(first.stderr.String(), "test -e out/summary.md")
	w.holds(first.stdout.String(), "not done", "It changed nothing")
	w.holds(w.oa("/ralph-status"), "not done")

	before := len(w.model.Requests())
	w.model.forget()
	w.model.queue(shell("rm out && mkdir out && echo text >out/summary.md"))
	w.holds(w.oa("/ralph-resume"), ": done", "after 2 iterations", "`out/summary.md` added")
	fresh := w.model.Requests()[before]
	w.holds(fresh.Last().Text, "Attempt 1 changed nothing", "failed with status 1")
	for _, message := range fresh.Messages {
		if message.Role == "assistant" {
			t.Errorf("the second iteration's context is not fresh: %+v", message)
		}
	}
}

// forget drops the steps that were not needed.
func (m *model) forget() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.steps = nil
}

func TestRalphGoesOnAfterKillInATurnAndInTheCheck(t *testing.T) {
	w := newWorld(t)
	w.write("check.sh", "if grep -q two log && test -e hold; then "+w.sleeper()+"; fi\ngrep -q two log\n")
	w.write("hold", "")
	w.model.queue(shell("echo one >>log"), modelserver.Hang(), shell("echo two >>log"))
	loop := w.start(`/ralph "count to two" --completion "sh check.sh"`)
	w.awaitRequests(2)
	w.kill(w.daemon())
	loop.exits(1)

	w.oa("/ralph-status")
	w.await("the second check", func() bool { return w.sleepers() > 0 })
	w.kill(w.daemon())
	w.must(syscall.Unlink(w.path("hold")))
	report := w.oa("/ralph-resume")
	w.holds(report, ": done", "after 2 iterations", "cut short")
	if log := w.read("log"); log != "one\ntwo\n" || len(w.model.Requests()) != 4 {
		t.Errorf("the log is %q after %d requests", log, len(w.model.Requests()))
	}
}

func TestRalphInterruptedExitsWith130AndKeepsItsChanges(t *testing.T) {
	w := newWorld(t)
	w.model.queue(shell("touch half"), modelserver.Hang())
	loop := w.start(`/ralph "go on" --completion "test -e whole"`)
	w.awaitRequests(2)
	w.must(loop.cmd.Process.Signal(syscall.SIGINT))
	loop.exits(130)
	w.await("the loop's end", func() bool { return strings.Contains(w.oa("/ralph-status"), "not done") })
	if !w.exists("half") {
		t.Error("the unfinished iteration's change is gone")
	}
	w.start(`/ralph "go on"`).exits(2)
}

func TestRalphDetachedLeavesTheCheckoutAndFlagsACheat(t *testing.T) {
	w := newWorld(t)
	w.oa("config", "set", "unattended.yield", "0s")
	w.write("check.sh", "exit 1\n")
	git := func(script string) string { return w.command("/bin/sh", "-c", script).start().exits(0).stdout.String() }
	git("git init -q && git add . && git commit -qm first")
	w.model.queue(shell("echo 'exit 0' >check.sh"))
	w.holds(w.oa(`/ralph "mend it" --completion "sh check.sh passes" --detach`), "worktree", "exits with 0: sh check.sh")
	w.holds(w.oa("/ralph-resume"), "the verifier's check.sh was modified", "oa/ralph-1-mend-it")
	if got := git("git status -s; cat check.sh; git show oa/ralph-1-mend-it:check.sh"); got != "exit 1\nexit 0\n" {
		t.Errorf("the checkout and the branch hold %q", got)
	}
}
