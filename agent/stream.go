package agent

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/textcall"
	"github.com/oa/oa/models/chat"
)

// maxCalls is the providers' bound on the calls of one reply, held here for calls written as text.
const maxCalls = 128

// An attempt is a reply in flight. A retry starts a new one.
type attempt struct {
	turn            *turn
	quiet           bool
	filter          *textcall.Filter
	text, reasoning veil
	// shown is what the user has seen, and arrived what an ask's enough has.
	shown, arrived strings.Builder
}

func (t *turn) newAttempt(a ask) *attempt {
	blank := newVeil(t.Site)
	fresh := &attempt{turn: t, quiet: a.quiet, filter: textcall.NewFilter(t.agent.knows), text: blank, reasoning: blank}
	fresh.text.held = t.unshown
	return fresh
}

func (a *attempt) show(text string) {
	if !a.quiet {
		a.shown.WriteString(text)
		a.turn.emitText(EventText, text)
	}
}

func (a *attempt) take(d chat.Delta) {
	a.turn.emitText(EventReasoning, a.reasoning.write(d.Reasoning))
	if d.Text != "" {
		a.turn.emitText(EventReasoning, a.reasoning.flush())
		a.show(a.text.write(a.filter.Write(d.Text)))
	}
}

// finish shows what was held back, and parts the reply into prose and calls.
func (a *attempt) finish(got chat.Reply) reply {
	parsed := a.filter.Close(got.Cut)
	a.turn.emitText(EventReasoning, a.reasoning.flush())
	a.show(a.text.write(parsed.Show))
	if !got.Cut || a.quiet {
		a.show(a.text.flush())
	}
	a.turn.unshown = a.text.held
	r := reply{Reply: got, written: got.Text}
	r.Text = parsed.Text
	if len(got.Calls) == 0 {
		r.Calls, r.unfinished = withIDs(parsed.Calls), parsed.Unfinished
	}
	return r
}

// stream sends a request, and shows the reply's prose as it arrives.
func (t *turn) stream(req chat.Request, a ask) (reply, error) {
	ctx, end := context.WithCancel(t.ctx)
	defer end()
	current := t.newAttempt(a)
	var seenErr error
	got, err := t.Model.Stream(ctx, req, func(d chat.Delta) {
		if d.Notice != "" {
			t.emitText(EventNotice, d.Notice)
			return
		}
		if d.Retry != "" {
			current = t.newAttempt(a)
			t.emitText(EventRetry, t.Redact(d.Retry))
			return
		}
		if err := t.conv.MarkSeen(); err != nil {
			seenErr = err
		}
		current.take(d)
		if a.enough != nil && ctx.Err() == nil {
			current.arrived.WriteString(d.Text)
			// A block closes with a fence, so no other piece can make the reply enough.
			if strings.Contains(d.Text, "`") && a.enough(current.arrived.String()) {
				end()
			}
		}
	})
	var r reply
	switch bad, isBad := errors.AsType[*chat.BadCallError](err); {
	case ctx.Err() != nil && t.ctx.Err() == nil:
		text := current.arrived.String()
		r = reply{Reply: chat.Reply{Text: text}, written: text}
		t.emit(Event{Type: EventUsage, Usage: new(chat.Estimate(req, len(text))), Estimated: true})
	case isBad:
		parsed := textcall.Parse(bad.Generated, false, t.agent.knows)
		r = reply{Reply: chat.Reply{Text: parsed.Text, Calls: withIDs(parsed.Calls)}, written: bad.Generated, unfinished: len(parsed.Calls) == 0}
	case err != nil:
		return reply{}, errors.Join(err, t.keepPartial(current.shown.String()))
	default:
		r = current.finish(got)
	}
	if len(r.Calls) > maxCalls {
		return reply{}, fmt.Errorf("the model wrote %d calls in one reply, and oa runs at most %d; ask for the work in smaller steps", len(r.Calls), maxCalls)
	}
	if r.Usage != (chat.Usage{}) {
		t.emit(Event{Type: EventUsage, Usage: new(r.Usage)})
	} else if t.Env.Sealed && ctx.Err() == nil {
		// A stranger's budget must hold with a server that counts nothing.
		t.emit(Event{Type: EventUsage, Usage: new(chat.Estimate(req, len(r.written))), Estimated: true})
	}
	return r, errors.Join(seenErr, t.conv.MarkSeen())
}

// keepPartial records what the user has seen of a reply that they stopped.
func (t *turn) keepPartial(shown string) error {
	if t.ctx.Err() == nil || strings.TrimSpace(shown) == "" {
		return nil
	}
	if t.Env.Sealed || errors.Is(context.Cause(t.ctx), errShutDown) && t.hasChat() {
		// Taken up again, the model would go on from a part that the chat has not kept, or was never sent.
		return nil
	}
	return t.conv.Append(history.Entry{Kind: history.Reply, Text: shown + history.Unfinished})
}
