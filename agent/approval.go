package agent

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/agent/tool"
)

// An Answer settles an approval.
type Answer string

// The answers.
const (
	Once Answer = "once"
	// ForTask allows what Always would, until the turn ends.
	ForTask Answer = "task"
	Always  Answer = "always"
	No      Answer = "no"
)

// Instead is the answer that a message gives: no, and do what it says. Agent.Answer does not take it.
const Instead Answer = "instead"

// A question is an approval that waits for its answer.
type question struct {
	event    Event
	decision policy.Decision
	answer   chan Answer
}

// Answer settles the approval that a turn is waiting for. The caller has checked that it speaks for the owner.
func (a *Agent) Answer(session, id string, answer Answer) error {
	return a.AnswerIf(session, id, answer, func(policy.Decision) error { return nil })
}

// AnswerIf is Answer for one who may not approve everything. If may refuses their yes, the question stays open.
func (a *Agent) AnswerIf(session, id string, answer Answer, may func(policy.Decision) error) error {
	if !slices.Contains([]Answer{Once, ForTask, Always, No}, answer) {
		return fmt.Errorf("%q is no answer; give %s, %s, %s or %s", answer, Once, ForTask, Always, No)
	}
	t, err := a.turnOf(session)
	if err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.question == nil || t.question.event.ID != id {
		return errors.New("that question is no longer open")
	}
	if answer != No {
		if err := may(t.question.decision); err != nil {
			return err
		}
	}
	t.question.answer <- answer
	t.question = nil
	return nil
}

// Asking reports whether any conversation is waiting for an approval.
func (a *Agent) Asking() bool { return a.asking.Load() > 0 }

// redirect refuses the open approval for a message, which says what to do instead. A bare yes
// may have been typed before the question was in sight, so it settles nothing. It needs t.mu.
func (t *turn) redirect(message string) {
	word := strings.ToLower(strings.Trim(message, " \t\n.!"))
	if t.question != nil && !slices.Contains([]string{"y", "yes", "a", "always"}, word) {
		t.question.answer <- Instead
		t.question = nil
	}
}

// abandonQuestion refuses the open approval, unless a client still follows the turn or the owner's phone has the question.
func (t *turn) abandonQuestion() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.question != nil && len(t.feeds) == 0 && !t.fromChat && t.afar() == 0 {
		t.question.answer <- ""
		t.question = nil
	}
}

// A refusal is the gate's no, in words for the model.
type refusal string

func (r refusal) Error() string { return "Refused, and not run: " + string(r) + "." }

// A declined is a refusal that came from the user, and so is no failure of the agent.
type declined struct{ refusal }

func (d declined) Unwrap() error { return d.refusal }

// judge asks the gate, and passes a question on to ask. With no ask, a question is a refusal that names the flag.
func judge(site Site, call *tool.Call, ask func(policy.Decision) error) (err error) {
	defer func() {
		if err == nil {
			site.Exposure.Reach(call.Access)
		}
	}()
	decision := site.Gate.Check(call.Spec, call.Access)
	switch {
	case decision.Verdict == policy.Allow:
		return nil
	case decision.Verdict == policy.Deny:
		return refusal(decision.Reason)
	case ask != nil:
		return ask(decision)
	}
	return cannotAsk(decision)
}

func cannotAsk(decision policy.Decision) error {
	reason := decision.Reason + ". That needs the user's approval, and there is no terminal to ask in"
	if flags := decision.Flags(); flags != "" {
		reason += "; the user can run oa again with " + flags
	}
	return refusal(reason)
}

func (t *turn) permit(call *tool.Call) error {
	return judge(t.Site, call, func(decision policy.Decision) error { return t.putQuestion(call, decision) })
}

func (t *turn) putQuestion(call *tool.Call, decision policy.Decision) error {
	return t.putQuestionUntil(t.ctx, call, decision)
}

// putQuestionUntil waits no longer than ctx, which is that of the turn whose call it is.
func (t *turn) putQuestionUntil(ctx context.Context, call *tool.Call, decision policy.Decision) error {
	if t.Starter != nil {
		return t.askStarter(ctx, call, decision)
	}
	if !t.CanAsk && (t.Env.Sealed || !t.hasChat()) {
		t.noteUnasked(call, decision)
		return cannotAsk(decision)
	}
	return t.askOwner(ctx, call, decision)
}

// maxUnasked is how many refusals the end of a turn repeats.
const maxUnasked = 5

// noteUnasked keeps a refusal for the end of the turn, since the model's answer may pass over it.
func (t *turn) noteUnasked(call *tool.Call, decision policy.Decision) {
	repair := "Give the task in a terminal to approve it."
	if flags := decision.Flags(); flags != "" {
		repair = "To allow it, add " + flags
	}
	text := t.Redact("A " + call.Name + " call was refused, as oa had no terminal to ask in. " + repair)
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.unasked) < maxUnasked && !slices.ContainsFunc(t.unasked, func(e Event) bool { return e.Said() == text }) {
		t.unasked = append(t.unasked, Event{Type: EventNotice, Name: call.Name, Text: &text})
	}
}

func (t *turn) askOwner(ctx context.Context, call *tool.Call, decision policy.Decision) error {
	event := Event{Type: EventApproval, ID: strings.ToLower(rand.Text()), Name: call.Name, Args: t.shownArgs(string(call.Args)), Folder: t.Env.Dir}
	event.Text = new(t.Redact(decision.Reason))
	for _, rule := range decision.Grants {
		event.Rules = append(event.Rules, t.Redact(rule.String()))
	}
	if err := t.preview(call, &event); err != nil {
		return err
	}
	q := &question{event, decision, make(chan Answer, 1)}
	t.agent.asking.Add(1)
	defer t.agent.asking.Add(-1)
	t.mu.Lock()
	t.question = q
	t.broadcast(event)
	t.mu.Unlock()

	var answer Answer
	t.waitForPerson(func() {
		timeout := time.NewTimer(t.patience())
		defer timeout.Stop()
		select {
		case answer = <-q.answer:
		case <-timeout.C:
		case <-ctx.Done():
		}
	})
	t.mu.Lock()
	t.question = nil
	if len(q.answer) > 0 {
		// Answer accepted it just as the wait ended.
		answer = <-q.answer
	}
	t.announce(Event{Type: EventSettled, ID: event.ID, Answer: answer})
	t.mu.Unlock()

	switch answer {
	case Always:
		if err := t.Gate.Grant(decision.Grants); err != nil {
			t.emitText(EventNotice, "Allowed this once only, because the rule could not be saved: "+err.Error())
		}
		return nil
	case Once, ForTask:
		if answer == ForTask {
			decision.ForTask = slices.Concat(decision.ForTask, decision.Grants)
		}
		if keeper, ok := t.Gate.(interface{ Keep(policy.Decision) }); ok {
			keeper.Keep(decision)
		}
		return nil
	case No:
		return declined{"the user said no. Do not try it another way; ask what they want instead"}
	case Instead:
		t.redirected = true
		return declined{"the user said no for now, by writing a message in place of an answer. It follows; do what it says instead. " +
			"If it only asks about this call, answer it, and then you may make the call again"}
	}
	return declined{refusal(decision.Reason + ". The user was asked and gave no answer, which means no")}
}
