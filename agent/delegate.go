package agent

import (
	"context"
	"math"

	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/agent/tool"
)

// A Starter is a turn that waits in a call of its own for a sub-agent. The call must run alone.
// A nil one stands for a call outside any turn.
type Starter struct{ turn *turn }

type starterKey struct{}

// StarterOf returns the turn whose call ctx runs, or nil.
func StarterOf(ctx context.Context) *Starter {
	starter, _ := ctx.Value(starterKey{}).(*Starter)
	return starter
}

// Yield gives up the model, which on a one-slot engine the sub-agent could else never have.
func (s *Starter) Yield() {
	if s != nil {
		s.turn.Model.Yield()
	}
}

// Notify shows a line to those who follow the turn.
func (s *Starter) Notify(text string) {
	if s != nil {
		s.turn.emitText(EventNotice, s.turn.Redact(text))
	}
}

// Narrow cuts a sub-agent's budget down to what is left of the starter's.
func (s *Starter) Narrow(b *Budget) {
	if s == nil || s.turn.Budget == nil {
		return
	}
	own := s.turn.Budget
	tokens, money := own.Spent()
	if own.Tokens > 0 {
		b.Tokens = min(b.Tokens, max(own.Tokens-tokens, 1))
	}
	if own.Money > 0 {
		b.Money = min(b.Money, max(own.Money-money, math.SmallestNonzeroFloat64))
	}
}

// askStarter puts a sub-agent's question to whoever can answer the turn that started it.
func (t *turn) askStarter(ctx context.Context, call *tool.Call, decision policy.Decision) (err error) {
	starter := t.Starter.turn
	t.waitForPerson(func() { err = starter.putQuestionUntil(ctx, call, decision) })
	if t.redirected = starter.redirected; t.redirected {
		// The message that came in place of an answer is for the starter, which has to read it first.
		t.cancel(errStopped)
	}
	return err
}

// Changed returns the absolute paths that the turn has changed, once the feed has given the done event.
func (f *Feed) Changed() []string { return f.turn.deeds.changed }
