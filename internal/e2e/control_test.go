//go:build linux

package e2e

import (
	"strings"
	"syscall"
	"testing"

	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/internal/testkit/modelserver"
)

func TestSecondClientSteers(t *testing.T) {
	w := newWorld(t)
	gate := make(chan struct{})
	w.model.queue(call("list_directory").When(gate))
	first := w.start("look around")
	w.awaitRequests(1)

	// A client that only steers needs no model of its own, and its going does not stop the task.
	w.setenv("OA_BACKEND_URL=")
	leaving := w.start("--json", "--continue", "skip the tests").shows(`"type":"user"`)
	w.must(leaving.cmd.Process.Kill())
	leaving.wait()
	staying := w.start("--json", "--continue", "and be brief").shows(`"type":"user"`)
	close(gate)

	w.holds(first.exits(0).stdout.String(), lastWord)
	w.holds(staying.exits(0).done().Said(), lastWord)
	w.holds(string(w.model.last().Body), "skip the tests", "and be brief")
	w.must(w.model.last().Extends(w.model.Requests()[0]))
}

func TestPauseWaitsForResume(t *testing.T) {
	w := newWorld(t)
	gate := make(chan struct{})
	w.model.queue(call("list_directory").When(gate))
	task := w.start("look around")
	w.awaitRequests(1)
	w.oa("/pause")
	close(gate)
	task.shows("Paused")
	w.await("the paused status", func() bool { return w.sessions()[0].Status == history.Paused })
	w.holds(w.oa("/status"), "paused (/resume goes on)")
	w.holds(w.oa("status"), "paused", "/resume")
	w.holds(w.start("sessions").exits(0).stderr.String(), "/resume")
	w.holds(w.oa("another conversation gets the model meanwhile"), lastWord)
	if n := len(w.model.Requests()); n != 2 {
		t.Errorf("%d requests while paused, want 2", n)
	}
	w.holds(w.oa("/resume"), lastWord)
	w.holds(task.exits(0).stdout.String(), lastWord)
}

func TestTaskStopsWithItsChildren(t *testing.T) {
	signal := func(s syscall.Signal) func(*client) {
		return func(c *client) { c.w.must(c.cmd.Process.Signal(s)) }
	}
	t.Parallel()
	for name, stop := range map[string]func(*client){
		"interrupt": signal(syscall.SIGINT), "hang-up": signal(syscall.SIGHUP), "kill": signal(syscall.SIGKILL),
		"stop command": func(c *client) { c.w.oa("/stop") }, "shutdown": func(c *client) { c.w.oa("shutdown") },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.model.queue(call("background_run", "command", w.sleeper()), shell(w.sleeper()), modelserver.Say("Taken up."))
			task := w.start("--json", "--allow", "shell", "wait")
			w.await("both commands", func() bool { return w.sleepers() == 2 })
			stop(task)
			if task.wait(); name != "kill" && task.exits(130).done().Status != history.Stopped {
				t.Errorf("the task ends with %+v", task.done())
			}
			w.await("the end of the task", func() bool { return w.sleepers() == 0 && w.sessions()[0].Status == history.Stopped })
			w.holds(w.oa("/resume"), "Taken up.")
		})
	}
}

func TestNarrowerSettingsReachARunningTask(t *testing.T) {
	t.Parallel()
	for name, narrow := range map[string][]string{
		"mode":         {"/approvals readonly"},
		"blocked tool": {"config", "set", "toolPolicies.blockedTools.file_write", "*"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			gate := make(chan struct{})
			w.model.queue(call("file_write", "path", "before", "content", "x"), call("file_write", "path", "after", "content", "x").When(gate))
			task := w.start("--approval", "auto", "go on")
			w.awaitRequests(2)
			w.oa(narrow...)
			close(gate)
			if task.wait(); !w.exists("before") || w.exists("after") {
				t.Errorf("only the first write may land:\n%s", task.stderr.String())
			}
		})
	}
}

func TestAWiderModeWaitsForTheNextTask(t *testing.T) {
	w := newWorld(t)
	w.oa("/approvals readonly")
	gate := make(chan struct{})
	w.model.queue(call("file_write", "path", "note", "content", "x").When(gate))
	task := w.start("go on")
	w.awaitRequests(1)
	w.oa("/approvals auto")
	close(gate)
	if task.wait(); w.exists("note") {
		t.Error("a task that began read-only wrote a file")
	}
}

func TestBackgroundCommandsEndWithTheirTask(t *testing.T) {
	w := newWorld(t)
	w.setenv("OA_ALLOW=shell")
	w.write("note", "old\n")
	w.model.queue(call("file_read", "path", "note"), shell(`echo kept-$((6*7)) >"$TMPDIR/x"`), call("background_run", "command", w.sleeper()))
	task := w.start("start the site").exits(0)
	w.holds(task.stderr.String(), "still running, and ended with the task:\n  "+w.sleeper())
	if strings.Contains(task.stderr.String(), lastWord) || w.sleepers() > 0 {
		t.Errorf("%d commands are left, and stderr has:\n%s", w.sleepers(), task.stderr.String())
	}

	w.model.queue(call("file_write", "path", "note", "content", "new\n"), shell(`cat "$TMPDIR/x"`), call("background_run", "command", w.sleeper()))
	next := w.start("--json", "--continue", "go on").exits(0)
	w.holds(next.stdout.String(), "kept-42", "ended with the task")
	w.holds(next.done().Said(), lastWord)
	w.holds(w.read("note"), "new")

	w.oa("tool", "background_run", `{"command":"`+w.sleeper()+`"}`)
	w.oa("hello")
	w.await("the owner's own command", func() bool { return w.sleepers() == 1 })
	w.holds(w.oa("status"), "background tasks are running")
}

func TestAQueuedTaskSaysSo(t *testing.T) {
	w := newWorldIn(t, "", modelserver.Config{API: modelserver.LlamaCpp})
	gate := make(chan struct{})
	w.model.queue(modelserver.Say("First.").When(gate))
	first := w.start("one")
	w.awaitRequests(1)
	second := w.start("two").shows("Waiting for the model")
	close(gate)
	first.exits(0)
	w.holds(second.exits(0).stdout.String(), lastWord)
}
