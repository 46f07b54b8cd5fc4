//go:build linux

package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/internal/testkit/modelserver"
)

const loopUntilMade = `/ralph "make the file" --completion "test -e made"`

func makeIt() modelserver.Step { return call("file_write", "path", "made", "content", "x") }

func TestLongWorkIsFollowedToItsEnd(t *testing.T) {
	w := newWorld(t)
	if done := w.start("--json", loopUntilMade+" --max-iterations 1").exits(3).done(); done.Status != history.Limit || done.Error == "" {
		t.Errorf("out of iterations: %+v", done)
	}
	w.model.queue(makeIt())
	c := w.start(loopUntilMade).exits(0)
	w.holds(c.stderr.String(), "Iteration 1", "file_write made")
	report, _, _ := strings.Cut(c.stdout.String(), "\n")
	if again := w.start("/ralph-status").exits(0); report == "" || strings.Contains(c.stderr.String()+again.stderr.String(), report) {
		t.Errorf("the report %q is missing, or shown twice:\n%s%s", report, &c.stderr, &again.stderr)
	}
}

func TestLongWorkStopsWithItsClientOrOnOrder(t *testing.T) {
	w := newWorld(t)
	w.model.queue(modelserver.Hang(), modelserver.Hang())
	c := w.start("--json", loopUntilMade)
	w.awaitRequests(1)
	w.holds(w.oa("status")+w.oa("/status"), "Ralph loop 1")
	w.must(c.cmd.Process.Signal(os.Interrupt))
	if done := c.exits(130).done(); done.Status != history.Stopped {
		t.Errorf("after Ctrl-C: %+v", done)
	}
	w.await("the loop's end", func() bool { return !strings.Contains(w.oa("status"), "Ralph loop") })

	c = w.start(loopUntilMade)
	w.awaitRequests(2)
	w.holds(w.oa("/stop"), "Ralph loop 2")
	c.exits(130)
}

func TestAShutdownLeavesFollowedWorkForTheNextDaemon(t *testing.T) {
	w := newWorld(t)
	w.model.queue(modelserver.Hang(), makeIt())
	c := w.start(loopUntilMade)
	w.awaitRequests(1)
	w.oa("shutdown")
	w.holds(c.exits(1).stderr.String(), "goes on")
	w.sessions()
	w.await("the file", func() bool { return w.exists("made") })
}

func TestFollowedWorkAsksItsClient(t *testing.T) {
	w := newWorld(t)
	w.setenv("OA_APPROVAL=ask")
	w.model.queue(makeIt())
	w.start(loopUntilMade + " --max-iterations 1").exits(3)
	w.holds(string(w.model.last().Body), "cannot ask", "--allow")
	w.model.queue(makeIt())
	w.onTerminal(loopUntilMade).answer("y").exits(0)
}

func TestTUIShowsLongWorkAndGoesOnTalking(t *testing.T) {
	w := newWorld(t)
	w.model.queue(modelserver.Hang(), modelserver.Say("Still here."), makeIt())
	p := w.inTmux(100, 70).sends(loopUntilMade).sees("Iteration 1")
	w.awaitRequests(1)
	p.sends("are you there").sees("Still here.", "file_write made", "◆ Ralph loop 1")
}

func TestTUISaysHowToStopLongWork(t *testing.T) {
	w := newWorld(t)
	w.model.queue(modelserver.Hang())
	p := w.inTmux(100, 40).sends(loopUntilMade).sees("It goes on if you leave", "/stop")
	w.awaitRequests(1)
	p.sends("/stop").sees("Ralph loop 1 was stopped")
}
