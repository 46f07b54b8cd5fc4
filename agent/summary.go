package agent

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/oa/oa/agent/compact"
	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/progress"
	"github.com/oa/oa/agent/textcall"
	"github.com/oa/oa/models/chat"
)

// summarise is compact.Plan.Summarise. It fails only when the turn is stopped.
func (t *turn) summarise(q compact.Query) (string, error) {
	timeout := summaryTimeout.Get(t.Settings)
	ctx, cancel := context.WithTimeout(t.ctx, timeout)
	defer cancel()
	t.emitText(EventNotice, "Summarising older steps.")
	got, err := t.Model.Stream(ctx, chat.Request{
		Messages:  []*chat.Message{{Role: chat.System, Text: q.System}, {Role: chat.User, Text: t.Redact(q.Text)}},
		MaxTokens: t.meter.tokens(history.Size{Tokens: q.Tokens}), Temperature: new(0.2),
	}, func(d chat.Delta) { t.emitText(EventNotice, d.Notice) })
	if got.Usage != (chat.Usage{}) {
		t.emit(Event{Type: EventUsage, Usage: new(got.Usage)})
	}
	switch {
	case t.ctx.Err() != nil:
		return "", context.Cause(t.ctx)
	case err != nil && ctx.Err() != nil:
		// The next would be as slow.
		t.meter.noSummary = true
		err = fmt.Errorf("it took more than %s (summaryTimeout)", timeout)
	case err == nil:
		err = t.faultOf(got, q.Tokens)
	}
	if err != nil {
		t.meter.summaryFault = history.Excerpt(t.Redact(err.Error()), excerptBytes)
		return "", nil
	}
	// Only its size can keep it from being used now, and the fault is told only then.
	t.meter.summaryFault = "it was longer than the steps that it would replace, or than the room for it"
	return t.Redact(strings.TrimSpace(got.Text)), nil
}

func (t *turn) faultOf(summary chat.Reply, tokens int) error {
	parsed := textcall.Parse(summary.Text, summary.Cut, t.agent.knows)
	switch {
	case len(summary.Calls) > 0 || len(parsed.Calls) > 0 || parsed.Unfinished:
		return errors.New("it was a tool call")
	case progress.Rambling(strings.TrimSpace(summary.Text)):
		return errors.New("it repeated itself")
	case summary.Cut:
		return errors.New("it was cut off")
	case strings.TrimSpace(summary.Text) == "":
		return errors.New("it was empty")
	case history.Measure(summary.Text).Tokens > tokens*6/5:
		return errors.New("it was too long")
	}
	return nil
}
