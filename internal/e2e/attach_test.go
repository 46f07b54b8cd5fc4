//go:build linux

package e2e

import (
	"context"
	"slices"
	"sync"
	"testing"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/testkit/modelserver"
)

// A desk speaks to the daemon as the terminal UI does.
type desk struct {
	*world
	client  *api.Client
	session string
	leave   func()

	mu   sync.Mutex
	seen []api.Watched
}

func (w *world) desk(session string) *desk {
	w.oa("trust", "--yes")
	w.oa("sessions")
	client, err := api.OwnerClient(config.Home{Dir: w.home})
	w.must(err)
	return &desk{world: w, client: client, session: session}
}

func (d *desk) say(text string) api.Reply {
	d.Helper()
	reply, err := d.client.Say(d.Context(), api.Submit{Place: api.Place{Dir: d.project, Environ: d.environ}, Text: text, Session: d.session, CanAsk: true})
	d.must(err)
	d.session = reply.Session
	return reply
}

func (d *desk) attach() *desk {
	ctx, cancel := context.WithCancel(d.Context())
	var watching sync.WaitGroup
	watching.Go(func() {
		_ = d.client.Watch(ctx, api.Watch{Session: d.session}, func(e api.Watched) {
			d.mu.Lock()
			defer d.mu.Unlock()
			d.seen = append(d.seen, e)
		})
	})
	d.leave = func() { cancel(); watching.Wait() }
	d.Cleanup(d.leave)
	d.sees(agent.EventAttached)
	return d
}

// sees waits for the next event of a type.
func (d *desk) sees(kind agent.EventType) (found api.Watched) {
	d.Helper()
	d.await(string(kind), func() bool {
		d.mu.Lock()
		defer d.mu.Unlock()
		at := slices.IndexFunc(d.seen, func(e api.Watched) bool { return e.Type == kind })
		if at >= 0 && found.Type == "" {
			found = d.seen[at]
			d.seen = slices.Delete(d.seen, at, at+1)
		}
		return found.Type != ""
	})
	return found
}

func TestWorkAndItsBackgroundCommandsOutliveTheTerminal(t *testing.T) {
	w := newWorld(t)
	gate := make(chan struct{})
	w.model.queue(call("background_run", "command", w.sleeper()), modelserver.Say("Serving.").When(gate))
	first := w.desk("")
	first.say("serve")
	first.attach().sees(agent.EventToolResult)
	first.leave()

	second := w.desk(first.session).attach()
	if message := second.sees(agent.EventUser); !message.Past || message.Said() != "serve" {
		t.Errorf("the second terminal begins with %+v", message)
	}
	close(gate)
	if done := second.sees(agent.EventDone); done.Past || done.Said() != "Serving." {
		t.Errorf("it ends with %+v", done)
	}
	w.oa("--continue", "a one-shot task leaves them too")
	w.holds(second.say("/status").Text, "Background", "sleep")
	w.holds(second.say("/stop").Text, "Stopped these")
	w.await("the end of the command", func() bool { return w.sleepers() == 0 })

	w.oa("shutdown")
	second.sees(agent.EventClosing)
}

func TestModeChosenInATerminalHoldsForItsRunningTask(t *testing.T) {
	w := newWorld(t)
	gate := make(chan struct{})
	w.model.queue(call("file_write", "path", "a", "content", "x").When(gate))
	d := w.desk("")
	d.say("/approvals readonly")
	d.say("write")
	d.attach().say("/approvals auto")
	close(gate)
	if d.sees(agent.EventDone); !w.exists("a") {
		t.Error("the task kept the mode that it began with")
	}
}

func TestNewTerminalResumesButStopsNothingOfAnother(t *testing.T) {
	w := newWorld(t)
	w.model.queue(modelserver.Say("Half").ThenHang())
	task := w.start("--json", "work").shows(`"text"`)
	d := w.desk("")
	if _, err := d.client.Say(t.Context(), api.Submit{Place: api.Place{Dir: w.project, Environ: w.environ}, Text: "/stop"}); err == nil {
		t.Error("/stop in a new terminal ended another's task")
	}
	w.awaitRequests(1)
	w.kill(w.daemon())
	task.wait()

	d = w.desk("")
	if reply := d.say("/resume"); !reply.Working {
		t.Fatalf("/resume after a crash gives %+v", reply)
	}
	// The first end is that of the turn which the crash cut short.
	d.attach().sees(agent.EventDone)
	d.sees(agent.EventDone)
	if reply := d.say("/resume"); len(reply.Choices) != 1 || !reply.Choices[0].Current {
		t.Errorf("with nothing to resume it offers %+v", reply)
	}
}
