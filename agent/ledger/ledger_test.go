package ledger

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/models/chat"
)

// A bench drives a ledger with events at times of its own.
type bench struct {
	*testing.T
	*Ledger
	caller *feature.Caller
	// prices are dollars a token, by model.
	prices  map[string]float64
	now     time.Time
	observe func(agent.Event)
}

func newBench(t *testing.T) *bench {
	db, err := store.Open(filepath.Join(t.TempDir(), "state.db"), tables)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	b := &bench{T: t, caller: &feature.Caller{Session: "a"}, prices: map[string]float64{"cheap": 0.25, "dear": 2}}
	b.restart(db)
	return b
}

// restart drops all that is not in the store, as a crash does.
func (b *bench) restart(db *store.DB) {
	b.Ledger = &Ledger{Price: func(_ *config.Values, _, model string, u chat.Usage, _ int) (float64, string) {
		if each, ok := b.prices[model]; ok && u.Prompt > 0 {
			return each * float64(u.Prompt+u.Output), "listed"
		}
		return 0, ""
	}}
	if _, err := b.start(feature.Host{DB: db}); err != nil {
		b.Fatal(err)
	}
}

func (b *bench) begin() {
	b.observe = b.Join(agent.Occasion{Caller: b.caller}).Observe
	b.now = b.turns[b.caller.Session].seen
}

func (b *bench) after(wait time.Duration, e agent.Event) {
	b.now = b.now.Add(wait)
	e.Time = b.now
	b.observe(e)
}

func (b *bench) reply(model string, in, out int) {
	b.Record(b.caller, Request{Host: "example.com", Model: model, Usage: chat.Usage{Prompt: in, Output: out}})
}

func (b *bench) call(tool string, takes time.Duration) {
	b.after(0, agent.Event{Type: agent.EventToolCall, Name: tool})
	b.after(takes, agent.Event{Type: agent.EventToolResult, Name: tool, OK: new(true)})
}

var done = agent.Event{Type: agent.EventDone, Status: history.Complete}

func (b *bench) vitals() (v agent.Vitals) {
	b.Gauge(b.caller, &v)
	return v
}

func (b *bench) shows(command int, parts ...string) {
	b.Helper()
	text, err := b.commands()[command].Run(b.Context(), b.caller, "")
	for _, part := range parts {
		if err != nil || !strings.Contains(text, part) {
			b.Errorf("%q is missing from:\n%s\n%v", part, text, err)
		}
	}
}

const cost, stats = 0, 1

func TestExpIsExpertTimeOverWorkingTime(t *testing.T) {
	b := newBench(t)
	b.begin()
	if v := b.vitals(); v.Exp != nil {
		t.Errorf("Exp is %g before any round", *v.Exp)
	}
	b.reply("cheap", 1, 1)
	b.call("file_read", time.Second)
	b.Record(b.caller, Request{Model: "cheap", Aside: true})
	if v := b.vitals(); v.Exp != nil {
		t.Errorf("Exp is %g after a second of work", *v.Exp)
	}
	b.call("not_in_the_table", 2*time.Second)
	b.reply("cheap", 1, 1)
	b.after(time.Second, agent.Event{Type: agent.EventToolCall, Name: "shell"})
	b.after(0, agent.Event{Type: agent.EventApproval})
	b.after(time.Hour, agent.Event{Type: agent.EventUser})
	b.after(time.Hour, agent.Event{Type: agent.EventToolResult, Name: "shell", OK: new(false)})
	b.after(0, agent.Event{Type: agent.EventState, Status: history.Paused})
	b.after(time.Hour, agent.Event{Type: agent.EventState, Status: history.Running})
	b.reply("cheap", 1, 1)
	b.after(time.Second, done)

	tools := expertPace().Tools
	want := float64(tools["file_read"]+20+tools["shell"]+3*5+3*15) / 5
	if v := b.vitals(); v.Exp == nil || *v.Exp != want {
		t.Errorf("Exp is %v, want %g", v.Exp, want)
	}
	b.shows(stats, "Rounds      3", "Requests    4", "Working     5s", "Tool calls  3 (1 failed)", "shell 1 (1 failed)")
}

func TestFiguresAreWrittenSeldomAndCountedOnce(t *testing.T) {
	b := newBench(t)
	stored := func() int {
		a, err := read(b.db, "a", false)
		if err != nil {
			t.Fatal(err)
		}
		return total(a.spent).input
	}
	b.begin()
	for range 10 {
		b.reply("cheap", 100, 4)
		b.call("shell", time.Second)
	}
	if got := b.vitals().In; got != 1000 || stored() != 0 {
		t.Errorf("%d tokens are shown and %d stored after ten quick rounds", got, stored())
	}
	b.call("shell", saveEvery)
	b.reply("dear", 10, 1)
	if got := b.vitals().In; got != 1010 || stored() != 1000 {
		t.Errorf("%d tokens are shown and %d stored after a slow round", got, stored())
	}
	b.after(0, done)
	if len(b.turns) != 0 {
		t.Error("an ended turn is kept")
	}
	b.restart(b.db)
	if v := b.vitals(); v.In != 1010 || v.Out != 41 || *v.Cost != 282 || v.Model != "dear" {
		t.Errorf("after a restart: %+v", v)
	}
	b.caller = &feature.Caller{Session: "b"}
	b.reply("dear", 1, 1)
	b.shows(cost, "This conversation\n  Total: $4.00", "All conversations\n  Total: $286.00", "cheap at example.com: $260.00 (listed)\n    10 requests, 1,000 in, 40 out")
}

func TestUnknownIsNeverZero(t *testing.T) {
	b := newBench(t)
	b.reply("cheap", 4, 0)
	b.reply("new", 3, 1)
	if v := b.vitals(); v.Cost != nil {
		t.Errorf("a model with no price costs %g", *v.Cost)
	}
	b.shows(cost, "Total: unknown; the known part is $1.00", "new at example.com: unknown (no price is known)", `"provider": "example.com", "model": "new"`)

	b.prices["new"], b.prices["cheap"] = 1, 100
	if v := b.vitals(); v.Cost == nil || *v.Cost != 5 {
		t.Errorf("a new price must fill the gap and leave the past alone: %v", v.Cost)
	}
	b.reply("cheap", 0, 0)
	if v := b.vitals(); v.Cost != nil {
		t.Errorf("a reply with no counts costs %g", *v.Cost)
	}
	b.shows(cost, "cheap at example.com: unknown; the known part is $1.00 (listed; no counts to price)\n    2 requests, 4 in, 0 out; unknown for 1 request")
	b.reply("mute", 0, 0)
	b.shows(cost, "unknown (no counts to price)\n    1 request, unknown: the server gives no counts")
}

func TestATurnMayJoinBeforeTheLastHasEnded(t *testing.T) {
	b := newBench(t)
	b.begin()
	b.reply("cheap", 1, 0)
	first := b.observe
	b.begin()
	first(agent.Event{Type: agent.EventDone, Status: history.Complete, Time: b.now})
	b.reply("cheap", 2, 0)
	b.call("\x1b[2J", 0)
	b.after(0, agent.Event{Type: agent.EventDone, Status: history.Stopped})
	b.shows(stats, "Turns       2", "Rounds      2", "3 in", "(unreadable) 1")
}
