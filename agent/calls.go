package agent

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/progress"
	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/assets"
	"github.com/oa/oa/models/chat"
)

const (
	maxSideBySide = 8
	// slowTool is how long a call may keep other conversations from the model.
	slowTool = 5 * time.Second
	// excerptBytes is how much of an output a message to the user quotes.
	excerptBytes = 300
)

// A pending call is one that the model has asked for.
type pending struct {
	chat.Call
	// prepared is nil when err says why the call cannot run.
	prepared *tool.Call
	err      error
}

func (p pending) changes() bool { return p.prepared != nil && p.prepared.Changes() }

// alone is also true of a call that may put a question as it runs, since a person answers one at a time.
func (p pending) alone() bool { return p.changes() || p.prepared != nil && p.prepared.Permits }

// runCalls records a reply and runs its calls: neighbours that only read side by
// side, and each changing call alone, in the order written.
func (t *turn) runCalls(reply history.Entry) ([]Outcome, error) {
	t.setCalling(true)
	defer t.setCalling(false)
	calls := make([]pending, len(reply.Calls))
	for i, call := range reply.Calls {
		// Results are matched to calls by id.
		if call.ID == "" || slices.ContainsFunc(reply.Calls[:i], func(c chat.Call) bool { return c.ID == call.ID }) {
			call.ID = newCallID()
		}
		calls[i] = t.prepare(call)
		reply.Calls[i] = calls[i].Call
	}
	if err := t.conv.Append(reply); err != nil {
		return nil, err
	}
	yield := time.AfterFunc(slowTool, t.Model.Yield)
	defer yield.Stop()

	t.redirected = false
	var outcomes []Outcome
	for len(outcomes) < len(calls) && t.ctx.Err() == nil {
		done, err := t.runBatch(t.nextBatch(calls[len(outcomes):], len(outcomes) > 0))
		if err != nil {
			return nil, err
		}
		outcomes = append(outcomes, done...)
	}
	if t.ctx.Err() != nil {
		return nil, context.Cause(t.ctx)
	}
	if slices.ContainsFunc(outcomes, func(o Outcome) bool { return o.call != nil && !o.refused }) {
		// The model has looked, and will have read the result before its next call.
		t.doubtful = nil
	}
	return outcomes, t.checkProgress(calls, outcomes)
}

// nextBatch returns the leading calls that only read, or else the first call.
// They are stale once another has run, which may have changed where their paths lead.
func (t *turn) nextBatch(calls []pending, stale bool) []pending {
	for i := range calls {
		if stale {
			calls[i] = t.prepare(calls[i].Call)
		}
		if calls[i].alone() {
			return calls[:max(i, 1)]
		}
	}
	return calls
}

// prepare mends a call. The mended form is what the history keeps, so that the model learns from it.
func (t *turn) prepare(call chat.Call) pending {
	prepared, written, err := t.agent.prepare(t.Site, call.Name, call.Args)
	if written != nil {
		call.Name, call.Args = written.Name, string(written.Args)
	}
	return pending{call, prepared, err}
}

func (t *turn) runBatch(batch []pending) ([]Outcome, error) {
	outcomes := make([]Outcome, len(batch))
	var permitted []int
	for i, p := range batch {
		if err := t.admit(p); err != nil {
			outcomes[i] = failure(t.Site, p.prepared, err)
		} else {
			permitted = append(permitted, i)
		}
	}
	if len(permitted) == 1 && batch[0].changes() {
		// After a crash, the log must show every call that may have had an effect.
		t.log.flush()
		if err := t.conv.Begin(batch[0].ID, shownName(batch[0])); err != nil {
			return nil, err
		}
	}
	t.executeAll(batch, permitted, outcomes)

	results := make([]history.Entry, len(batch))
	for i, o := range outcomes {
		results[i] = history.Entry{Kind: history.Result, CallID: batch[i].ID, CallName: batch[i].Name, Text: o.Output, Images: o.Images, Failed: o.Failed}
		results[i].Acted, results[i].Changed = o.acted(), o.Changed
		if o.Output == "" {
			results[i].Text = "(no output)"
		}
		// The doubt is kept with the refusal, so that it outlives this turn too.
		results[i].Unknown = o.refused && t.inDoubt(batch[i])
		if t.ctx.Err() != nil && o.Failed && !o.refused && batch[i].changes() {
			results[i].Text, results[i].Unknown = o.Output+"\n"+history.OutcomeUnknown, true
		}
		t.deeds.note(o)
		if o.call == nil {
			meant, err := t.agent.tools.Find(batch[i].Name)
			t.deeds.writeFailed = t.deeds.writeFailed || err != nil || meant.Effect == tool.Write
		}
	}
	results[0].Exposure = t.Exposure.TakeUnsaved()
	if err := t.conv.Append(results...); err != nil {
		return nil, err
	}
	for i, o := range outcomes {
		t.emit(Event{Type: EventToolResult, ID: batch[i].ID, Name: shownName(batch[i]), OK: new(!o.Failed), Output: &o.Output, Diff: o.Diff, Declined: o.declined})
	}
	return outcomes, nil
}

func (t *turn) executeAll(batch []pending, permitted []int, outcomes []Outcome) {
	step := t.conv.ID + "-" + strconv.FormatInt(t.started.UnixNano(), 36)
	run := func(i int) {
		ctx := context.WithValue(t.ctx, starterKey{}, &Starter{t})
		if batch[i].prepared.Effect == tool.Command || batch[i].prepared.Group == tool.Senses {
			ctx = tool.WithViewer(ctx, t.viewer(batch[i].ID))
		}
		ctx = permitting(ctx, batch[i].prepared, t.Site, t.putQuestion)
		outcomes[i] = t.agent.execute(ctx, t.Site, batch[i].prepared, step, history.Title(t.task))
	}
	if len(permitted) == 1 {
		run(permitted[0])
		return
	}
	var group errgroup.Group
	group.SetLimit(maxSideBySide)
	for _, i := range permitted {
		group.Go(func() error { run(i); return nil })
	}
	_ = group.Wait()
}

// admit announces a call and returns why it may not run, if it may not.
func (t *turn) admit(p pending) error {
	args := p.Args
	if p.prepared != nil {
		args = string(p.prepared.Args)
	}
	t.emit(Event{Type: EventToolCall, ID: p.ID, Name: shownName(p), Args: t.shownArgs(args)})
	if p.err != nil {
		return p.err
	}
	if t.redirected {
		return declined{"the user said no to an earlier call. Read their message first"}
	}
	if t.inDoubt(p) {
		return refusal("this very call was interrupted before and may have taken effect. Check that first, with another call")
	}
	if err := t.permit(p.prepared); err != nil || t.ctx.Err() == nil {
		return err
	}
	return refusal("the task was stopped")
}

// inDoubt reports whether a call repeats one whose outcome is unknown, directly or through use_tool.
func (t *turn) inDoubt(p pending) bool {
	return p.changes() && slices.ContainsFunc(t.doubtful, func(call chat.Call) bool {
		before := t.prepare(call).prepared
		return before != nil && before.Name == p.prepared.Name && bytes.Equal(before.Args, p.prepared.Args)
	})
}

func shownName(p pending) string {
	if p.prepared != nil {
		return p.prepared.Name
	}
	return p.Name
}

// shownArgs returns arguments as an event carries them: the object, or a string when they are not JSON.
func (t *turn) shownArgs(args string) json.RawMessage {
	if args = t.Redact(args); json.Valid([]byte(args)) {
		return json.RawMessage(args)
	}
	quoted, _ := json.Marshal(args)
	return quoted
}

// checkProgress warns a model that is going in circles, and ends the turn if it goes on.
func (t *turn) checkProgress(calls []pending, outcomes []Outcome) error {
	steps := make([]progress.Step, len(outcomes))
	for i, o := range outcomes {
		steps[i] = progress.Step{
			Tool: shownName(calls[i]), Args: calls[i].Args, Output: o.Output,
			Failed: o.Failed, Changed: len(o.Changed) > 0, Waited: o.took >= slowTool,
		}
	}
	switch verdict, step := t.watch.Round(steps); verdict {
	case progress.Warn:
		return t.conv.Tell(assets.Prompt("stuck", "tool", step.Tool))
	case progress.Stop:
		return fmt.Errorf("the task is not done: it was stopped because the model kept calling %s with no progress. The result each time: %s",
			step.Tool, step.Output[:history.Boundary(step.Output, excerptBytes)])
	case progress.Fine:
	}
	return nil
}
