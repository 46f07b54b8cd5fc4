package history_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/oa/oa/agent/compact"
	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/models/chat"
)

func texts(messages []*chat.Message) []string {
	var all []string
	for _, m := range messages {
		all = append(all, fmt.Sprintf("%s %q %v %s", m.Role, m.Text, m.Calls, m.CallID))
	}
	return all
}

func wantPaired(t rapid.TB, messages []*chat.Message) {
	t.Helper()
	var open []chat.Call
	for i, m := range messages {
		switch {
		case m.Role == chat.ToolRole && len(open) > 0 && open[0].ID == m.CallID:
			open = open[1:]
		case m.Role == chat.ToolRole || len(open) > 0 || i > 0 && m.Role == messages[i-1].Role:
			t.Fatalf("message %d is out of place: %q", i, texts(messages))
		default:
			open = m.Calls
		}
	}
	if len(open) > 0 {
		t.Fatalf("%v have no result", open)
	}
}

// A life takes a conversation through random events, and checks each request against the last.
type life struct {
	store *history.Store
	c     *history.Conversation
	sent  []string
	steps int
	// answered is set once the newest message has had a reply with no call.
	answered bool
}

func (l *life) text(t *rapid.T) string {
	l.steps++
	return fmt.Sprint("#", l.steps, "\xff") + strings.Repeat(" word", rapid.SampledFrom([]int{0, 30, 400}).Draw(t, "words"))
}

func (l *life) request(t *rapid.T) {
	if entries := l.c.Entries(); entries[len(entries)-1].Kind == history.Reply {
		must(t, l.c.Tell("go on"))
	}
	messages := l.c.Request()
	wantPaired(t, messages)
	now := texts(messages)
	if len(now) < len(l.sent) || !slices.Equal(now[:len(l.sent)], l.sent) {
		t.Fatalf("was %q\nnow %q", l.sent, now)
	}
	// A task that has its answer is over, and need not stay whole.
	if newest := l.c.LastSaid(); !l.answered && !slices.ContainsFunc(messages, func(m *chat.Message) bool { return strings.Contains(m.Text, newest) }) {
		t.Fatalf("the newest message is gone: %q", now)
	}
	l.sent = now
}

func (l *life) reload(t *rapid.T) {
	prefix := l.c.Prefix()
	c, err := l.store.Load(l.c.ID)
	must(t, err)
	if l.c = c; fmt.Sprint(c.Prefix()) != fmt.Sprint(prefix) {
		t.Fatalf("the prefix was %v, and is %v", prefix, c.Prefix())
	}
}

// round may be stopped or crash after any of its calls.
func (l *life) round(t *rapid.T) {
	l.request(t)
	ids := []string{"a", "b", "c"}[:rapid.IntRange(0, 3).Draw(t, "calls")]
	reply := callTo(ids...)
	reply.Text, l.answered = l.text(t), l.answered || len(ids) == 0
	must(t, l.c.Append(reply))
	for _, id := range ids[:rapid.IntRange(0, len(ids)).Draw(t, "answered")] {
		must(t, l.c.Append(result(id, l.text(t))))
	}
	if rapid.Bool().Draw(t, "crash") {
		l.reload(t)
	} else {
		must(t, l.c.Mend())
	}
}

func (l *life) trim(t *rapid.T) {
	limit := rapid.IntRange(50, 2000).Draw(t, "limit")
	before := l.c.Size()
	outcome, err := compact.Run(l.c, compact.Plan{
		Mode: rapid.SampledFrom(compact.Modes).Draw(t, "mode"), Threshold: limit * 3 / 4, Limit: limit, Recent: 6,
		Pressed: rapid.Bool().Draw(t, "pressed"), Display: filepath.ToSlash,
	})
	must(t, err)
	fits := outcome > compact.TooLarge
	switch after := l.c.Size(); {
	case fits && after.Tokens > limit, !fits && after != before:
		t.Fatalf("fits %t: from %v to %v for %d", fits, before, after, limit)
	case fits:
		l.sent = nil
	}
}

func TestF09F10RequestsArePairedAndOnlyGrow(t *testing.T) {
	_, s := open(t)
	rapid.Check(t, func(t *rapid.T) {
		l := &life{store: s, c: begin(t, s, "task", rapid.Bool().Draw(t, "native"))}
		t.Repeat(map[string]func(*rapid.T){
			"round": l.round, "failed request": l.request, "reload": l.reload, "trim": l.trim,
			"note": func(t *rapid.T) { must(t, l.c.Tell("note")) },
			"message": func(t *rapid.T) {
				l.answered = false
				must(t, l.c.Post(*said(l.text(t))))
				_, err := l.c.Receive()
				must(t, err)
			},
		})
		l.request(t)
	})
}
