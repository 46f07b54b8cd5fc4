package ledger

import (
	"strings"
	"time"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/history"
)

// A turn turns events into figures.
type turn struct {
	unsaved account
	// seen is the time of the last event, and saved that of the last write.
	seen, saved time.Time
	begun       bool
	// waiting is set while the turn waits for a person.
	waiting bool
	// replied is set from a model's reply until its first call or the answer. That makes a round:
	// a summary or a retry on the way there is no work that an expert would do.
	replied bool
}

func (t *turn) observe(e agent.Event) {
	if !t.begun {
		t.begun, t.unsaved.turns = true, t.unsaved.turns+1
	}
	if !t.waiting {
		t.unsaved.working += e.Time.Sub(t.seen)
	}
	t.seen = e.Time
	if e.Type != agent.EventUser && e.Type != agent.EventNotice {
		t.waiting = e.Type == agent.EventApproval || e.Type == agent.EventState && e.Status != history.Running
	}
	if t.replied && (e.Type == agent.EventToolCall || e.Type == agent.EventDone && e.Status == history.Complete) {
		t.replied = false
		t.unsaved.rounds++
	}
	if e.Type == agent.EventToolResult {
		use := toolUse{name: toolName(e.Name), calls: 1}
		if e.OK != nil && !*e.OK {
			use.failed = 1
		}
		t.unsaved.use(use)
	}
}

const maxToolName = 64

// toolName keeps out of the store and the terminal whatever a model may write in the place of a name.
func toolName(name string) string {
	if name == "" || len(name) > maxToolName || strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "(unreadable)"
	}
	return name
}
