//go:build linux

package e2e

import (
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
