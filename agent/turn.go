package agent

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"
	"time"

	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/progress"
	"github.com/oa/oa/assets"
	"github.com/oa/oa/models/chat"
)

var errStopped = errors.New("the task was stopped; `oa /resume` goes on with it")

// A limitError ends a turn that ran into a bound.
type limitError string

func (e limitError) Error() string { return string(e) }

// maxRenewals bounds keepGoing, since no work may run without a budget.
const maxRenewals = 10

// A turn is the work from one message to its answer. One goroutine runs it.
type turn struct {
	*Setup
	controls
	agent  *Agent
	conv   *history.Conversation
	ctx    context.Context
	cancel context.CancelCauseFunc
	ended  chan struct{}

	info  chat.Info
	tier  tier
	style string
	meter meter
	// noSchema is set once the server has refused to force one.
	noSchema bool

	// task is what the user has said in this turn, and opening a note to follow the first message.
	task, opening string
	resumed       bool
	started       time.Time
	// firstEntry is where the turn begins in the history.
	firstEntry int
	clock      *clock
	rounds     int
	renewals   int
	watch      progress.Watch
	deeds      deeds
	// doubtful holds the calls of an earlier turn whose outcome is unknown, until the model has looked.
	doubtful []chat.Call
}

func newTurn(a *Agent, conv *history.Conversation, setup *Setup, m Message) *turn {
	t := &turn{Setup: setup, agent: a, conv: conv, ended: make(chan struct{}), started: time.Now(), resumed: m.Text == ""}
	t.ctx, t.cancel = context.WithCancelCause(context.Background())
	t.mail, t.doubtful, t.firstEntry = true, conv.Doubtful(), len(conv.Entries())
	if m.Plan == PlanBegin || m.Plan == PlanKeep && conv.Planning() {
		t.opening = assets.Prompt("plan")
	} else if m.Plan == PlanApprove {
		// The task is still the one that was planned.
		t.opening, t.task = assets.Prompt("plan-approved"), conv.LastSaid()
	}
	if t.resumed {
		t.task = conv.LastSaid()
	}
	return t
}

func (t *turn) run() {
	t.startClock()
	answer, err := t.converse()
	t.clock.stop()
	t.mu.Lock()
	t.closing = true
	t.mu.Unlock()
	if err != nil && t.ctx.Err() != nil {
		err = context.Cause(t.ctx)
	}
	status := statusOf(err)
	if stored := errors.Join(t.conv.Mend(), t.conv.EndTurn(status)); stored != nil && err == nil {
		status, err = history.Failed, stored
	}
	done := Event{Type: EventDone, Status: status, Text: new(t.Redact(answer))}
	if err != nil {
		done.Error = t.Redact(err.Error())
	}
	t.cancel(nil)
	t.Close()
	t.agent.mu.Lock()
	delete(t.agent.running, t.conv.ID)
	t.agent.mu.Unlock()
	t.emit(done)
	close(t.ended)
}

func statusOf(err error) history.Status {
	_, limited := errors.AsType[limitError](err)
	switch {
	case err == nil:
		return history.Complete
	case errors.Is(err, errStopped):
		return history.Stopped
	case limited:
		return history.Limit
	}
	return history.Failed
}

// converse works until the model has answered and no message is waiting.
func (t *turn) converse() (answer string, err error) {
	defer survive(&err)
	for _, notice := range t.Notices {
		t.emitText(EventNotice, notice)
	}
	if t.info, err = t.Model.Info(t.ctx); err != nil {
		return "", err
	}
	if err := t.adoptPrefix(); err != nil {
		return "", err
	}
	for {
		if t.style == guidedStyle {
			answer, err = t.guide()
		} else {
			answer, err = t.work(nil)
		}
		if !errors.Is(err, errStartOver) && (err != nil || t.close()) {
			return answer, err
		}
	}
}

// survive turns a panic into an error, so that one bad turn or tool does not end every conversation.
func survive(err *error) {
	if cause := recover(); cause != nil {
		debug.PrintStack()
		*err = fmt.Errorf("oa has a bug (%v); please report it with the end of daemon.log in oa's home", cause)
	}
}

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
		return t.conv.Tell(assets.Prompt("resume"))
	}
	return nil
}

// receive moves waiting messages into the history, and reports whether there were any.
func (t *turn) receive() (bool, error) {
	if !t.takeMail() {
		return false, nil
	}
	messages, err := t.conv.Receive()
	if err != nil || len(messages) == 0 {
		return false, err
	}
	if t.resumed && t.rounds == 0 {
		t.task = ""
	}
	for _, message := range messages {
		t.task = strings.TrimSpace(t.task + "\n" + message.Text)
	}
	if opening := t.opening; opening != "" {
		t.opening = ""
		err = t.conv.Tell(opening)
	}
	return true, err
}

func (t *turn) spendRound() error {
	rounds := maxTurns.Get(t.Settings)
	outOfRounds := t.rounds >= rounds*(t.renewals+1)
	if outOfRounds || t.clock.expired() {
		if !keepGoing.Get(t.Settings) || t.renewals == maxRenewals || !t.watch.Advanced() {
			return t.limitReached(outOfRounds)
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
	limit := maxTime.Get(t.Settings)
	grace := time.Duration(0)
	if keepGoing.Get(t.Settings) {
		grace = limit
	}
	t.clock = startClock(limit, grace, func() { t.cancel(t.limitReached(false)) })
}

func (t *turn) limitReached(outOfRounds bool) error {
	limit := fmt.Sprintf("%s (--max-time)", maxTime.Get(t.Settings))
	if outOfRounds {
		limit = fmt.Sprintf("%d model requests (--max-turns)", maxTurns.Get(t.Settings))
	}
	return limitError("the task is not finished: it reached its limit of " + limit + "; `oa /resume` goes on with it, and --keep-going renews the limit")
}
