package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/agent/progress"
	"github.com/oa/oa/assets"
	"github.com/oa/oa/models/chat"
)

// A stopError ends a turn at the user's wish.
type stopError string

func (e stopError) Error() string { return string(e) }

const errStopped = stopError("the task was stopped; `oa /resume` goes on with it")

// errShutDown ends the turns of a daemon that exits.
var errShutDown = fmt.Errorf("%w", errStopped)

// A limitError ends a turn that ran into a bound.
type limitError string

func (e limitError) Error() string { return string(e) }

// A turn is the work from one message to its answer. One goroutine runs it.
type turn struct {
	*Setup
	controls
	agent  *Agent
	conv   *history.Conversation
	ctx    context.Context
	cancel context.CancelCauseFunc
	ended  chan struct{}
	origin policy.Origin
	client string
	// chat and label are those of the message that began it, and title is its start.
	chat, label, title string

	info  chat.Info
	tier  tier
	style string
	meter meter
	// noSchema is set once the server has refused to force one.
	noSchema bool
	// unshown is the end of a cut reply, held back because it may be the start of a secret.
	unshown string

	// task is what the user has said in this turn, and opening a note to follow the first message.
	task, opening string
	resumed       bool
	// received counts the times that messages came in.
	received int
	// moved holds the files that have changed since the last turn left them, until the model is told.
	moved   []string
	started time.Time
	// firstEntry is where the turn begins in the history.
	firstEntry int
	clock      *clock
	rounds     int
	renewals   int
	watch      progress.Watch
	deeds      deeds
	// doubtful holds the calls of an earlier turn whose outcome is unknown, until the model has looked.
	doubtful []chat.Call
	// redirected is set once a message has answered an approval: the rest of that reply is not run.
	redirected bool
	// first is the message that began the turn, which chooses the packs of a new prefix.
	first string
	// failure is why it did not complete. Others read it after the last event.
	failure error
}

func newTurn(a *Agent, conv *history.Conversation, setup *Setup, m Message) *turn {
	t := &turn{Setup: setup, agent: a, conv: conv, ended: make(chan struct{}), started: time.Now(), resumed: m.Text == ""}
	t.ctx, t.cancel = context.WithCancelCause(context.Background())
	t.mail, t.doubtful, t.firstEntry = true, conv.Doubtful(), len(conv.Entries())
	t.moved, t.origin, t.client, t.first = conv.Moved(), m.Origin, m.Client, m.Text
	t.chat, t.label, t.fromChat = m.Chat, m.Label, m.Chat != ""
	t.title = history.Title(setup.Redact(cmp.Or(m.Text, conv.LastSaid())))
	t.recallExposure()
	if m.Plan == PlanBegin || m.Plan == PlanKeep && conv.Planning() {
		t.opening = assets.Prompt("plan")
	} else if m.Plan == PlanApprove {
		// The task is still the one that was planned.
		t.opening, t.task = assets.Prompt("plan-approved"), conv.LastSaid()
	}
	if t.resumed {
		t.task, t.deeds = conv.LastSaid(), recall(conv.Entries())
	}
	return t
}

func (t *turn) run() {
	t.startClock()
	t.spareQueueTime()
	answer, err := t.converse()
	t.clock.stop()
	t.mu.Lock()
	t.closing = true
	t.mu.Unlock()
	if err != nil && t.ctx.Err() != nil {
		err = context.Cause(t.ctx)
	}
	status := statusOf(err)
	t.failure = err
	if stored := errors.Join(t.conv.Mend(), t.leave(), t.end(status, err)); stored != nil && err == nil {
		status, err = history.Failed, stored
	}
	done := Event{Type: EventDone, Status: status, Text: new(t.Redact(answer))}
	if err != nil {
		done.Error = t.Redact(err.Error())
	}
	t.cancel(nil)
	model := t.Model.Identity()
	if t.Parting != nil {
		t.emitText(EventNotice, t.Parting())
	}
	t.Close()
	t.mu.Lock()
	for _, notice := range t.unasked {
		t.broadcast(notice)
	}
	done = t.record(done)
	t.mu.Unlock()
	// No watch may see the conversation's next turn begin before this one has ended.
	t.agent.mu.Lock()
	delete(t.agent.running, t.conv.ID)
	if t.meter.fixed > 0 {
		t.agent.fixedCounts[model] = t.meter.fixed
	}
	t.mu.Lock()
	t.deliver(done)
	t.mu.Unlock()
	t.agent.mu.Unlock()
	close(t.ended)
}

// end records how the turn ended. Nobody in a chat or a job asked for a shutdown, so there it counts as a crash, and the turn is taken up again.
func (t *turn) end(status history.Status, cause error) error {
	switch {
	case cause == nil:
		return t.conv.EndTurn(status)
	case errors.Is(cause, errShutDown) && t.toldFromStore():
		return t.conv.EndTurn(history.Interrupted)
	}
	return t.conv.EndWith(status, t.Redact(cause.Error()))
}

// leave notes how the changed files stand, unless the model has yet to hear of the last difference.
func (t *turn) leave() error {
	if len(t.moved) > 0 {
		return nil
	}
	return t.conv.Leave(t.deeds.changed)
}

func statusOf(err error) history.Status {
	_, limited := errors.AsType[limitError](err)
	_, stopped := errors.AsType[stopError](err)
	switch {
	case err == nil:
		return history.Complete
	case stopped:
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
		// A guide works from the project's files, of which a sealed chat has none.
		if t.style == guidedStyle && !t.Env.Sealed {
			answer, err = t.guide()
		} else {
			answer, err = t.work(nil)
		}
		if err == nil {
			err = t.keepAnswer(answer)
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
