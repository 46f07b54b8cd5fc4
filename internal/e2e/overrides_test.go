//go:build linux

package e2e

import (
	"strings"
	"testing"

	"github.com/oa/oa/internal/testkit/modelserver"
)

func write(path string) modelserver.Step { return call("file_write", "path", path, "content", "x") }

func TestASteeringMessageNarrowsTheTask(t *testing.T) {
	w := newWorld(t)
	gate := make(chan struct{})
	w.model.queue(write("first").When(gate), write("second"))
	task := w.start("--max-turns", "2", "go on")
	w.awaitRequests(1)
	w.start("--approval", "readonly", "--model", "other", "--max-turns", "2", "--allow", "shell", "--continue", "only look").
		shows("mode is now readonly").shows("goes on without --model, --allow.")
	w.start("--approval", "auto", "--continue", "or not").shows("goes on without --approval.")
	if status := w.oa("/status"); !strings.Contains(status, "readonly") {
		t.Errorf("the status hides the task's mode:\n%s", status)
	}
	close(gate)
	task.exits(3)

	w.model.queue(write("third"))
	w.start("/resume").wait()
	if w.exists("first") || w.exists("second") || w.exists("third") || len(w.model.Requests()) < 3 {
		t.Errorf("a write landed, or was never tried:\n%s", &task.stderr)
	}
}

func TestAChoiceInTheTerminalBeatsATasksFlags(t *testing.T) {
	w := newWorldIn(t, "", modelserver.Config{API: modelserver.OpenAI})
	w.model.queue(modelserver.Fail(400, "broken"), write("note"))
	w.start("--approval", "readonly", "--model", "other", "go on").exits(1)
	p := w.inTmux(100, 30).rests().sends("/approvals auto").sees("mode is now auto")
	p.sends("/model scripted").sees("model is now scripted").sends("/resume").sees(lastWord)
	if !w.exists("note") || w.model.last().Model != "scripted" {
		t.Errorf("the task went on with %s and its old mode:\n%s", w.model.last().Model, p.screen())
	}
}
