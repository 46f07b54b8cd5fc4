package agent

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/assets"
)

// maxRenewals bounds keepGoing, since no work may run without a budget.
const maxRenewals = 10

// nextRound comes before each request. It honours a pause, a stop and the limits, and takes in waiting messages.
func (t *turn) nextRound() error {
	t.holdWhilePaused()
	if t.ctx.Err() != nil {
		return context.Cause(t.ctx)
	}
	if _, err := t.receive(); err != nil {
		return err
	}
	if err := t.spendRound(); err != nil {
		return err
	}
	// A server takes a request that ends with the model's own words as text to be completed.
	if entries := t.conv.Entries(); entries[len(entries)-1].Kind == history.Reply {
		if err := t.conv.Tell(assets.Prompt("resume")); err != nil {
			return err
		}
	}
	return errors.Join(t.tellMoved(), t.advise())
}

// receive moves waiting messages into the history, and reports whether there were any.
func (t *turn) receive() (bool, error) {
	messages, err := t.takeMail()
	if err != nil || len(messages) == 0 {
		return false, err
	}
	if t.resumed && t.rounds == 0 {
		t.task, t.deeds = "", deeds{}
	}
	for _, message := range messages {
		t.task = strings.TrimSpace(t.task + "\n" + message.Text)
	}
	t.hear(messages)
	// The user may have removed what blocked the model.
	t.watch.Forgive()
	t.received++
	if opening := t.opening; opening != "" {
		t.opening = ""
		err = t.conv.Tell(opening)
	}
	return true, errors.Join(err, t.tellMoved(), t.attachMentions(messages), t.brief())
}

// maxMoved is how many files a note names.
const maxMoved = 10

// tellMoved says once which of the conversation's changes are no longer on disk.
// A guided model is shown each file afresh, and needs no note.
func (t *turn) tellMoved() error {
	moved := t.moved
	if t.moved = nil; len(moved) == 0 || t.style == guidedStyle {
		return nil
	}
	var names []string
	for _, path := range moved[:min(len(moved), maxMoved)] {
		names = append(names, t.Env.Display(path))
	}
	if len(moved) > maxMoved {
		names = append(names, "and others")
	}
	return t.conv.Tell(assets.Prompt("files-moved", "files", strings.Join(names, ", ")))
}

func (t *turn) spendRound() error {
	if err := t.Budget.overdrawn(); err != nil {
		return err
	}
	rounds := maxTurns.Get(t.Settings)
	outOfRounds := t.rounds >= rounds*(t.renewals+1)
	if outOfRounds || t.clock.expired() {
		if !t.renews() || t.renewals == maxRenewals || !t.watch.Advanced() {
			return t.limitReached(outOfRounds, t.renewals)
		}
		t.renewals++
		t.rounds = rounds * t.renewals
		t.clock.stop()
		t.startClock()
		t.emitText(EventNotice, fmt.Sprintf("Reached the limit and going on (%d of %d).", t.renewals, maxRenewals))
		if err := t.conv.Tell(assets.Prompt("keep-going")); err != nil {
			return err
		}
	}
	t.rounds++
	return nil
}

// startClock arms the time limit. With keepGoing the limit is looked at between
// rounds, and only a round that outlasts a second stretch is broken off.
func (t *turn) startClock() {
	limit := t.timeLimit()
	grace := time.Duration(0)
	if t.renews() {
		grace = limit
	}
	// The timer has a goroutine of its own, which must not read the turn's counts.
	renewals := t.renewals
	t.clock = startClock(limit, grace, func() { t.cancel(t.limitReached(false, renewals)) })
}

func (t *turn) limitReached(outOfRounds bool, renewals int) error {
	limit := fmt.Sprintf("%s (--max-time)", maxTime.Get(t.Settings))
	if outOfRounds {
		limit = fmt.Sprintf("%d model requests (--max-turns)", maxTurns.Get(t.Settings))
	}
	advice := "; `oa /resume` goes on with it"
	switch {
	case t.Budget != nil && outOfRounds:
		advice = "; raise maxTurns, or give the job a smaller task"
	case t.Budget != nil:
		return budgetError(t.timeLimit().String())
	case !keepGoing.Get(t.Settings):
		advice += ", and --keep-going renews the limit"
	case renewals == maxRenewals:
		advice = fmt.Sprintf(" and has used all %d renewals", maxRenewals) + advice
	default:
		advice = " with no progress to renew it for" + advice
	}
	return limitError("the task is not finished: it reached its limit of " + limit + advice)
}
