package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/oa/oa/agent/compact"
	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/assets"
)

// deepThreshold is the percentage of the window at which a deep conversation is compacted.
const deepThreshold = 85

// assumedWindow sizes what /compact keeps when the server names no window.
const assumedWindow = 32768

// requestLimit is the largest request that leaves room for a reply.
func requestLimit(window, replyTokens int) int { return window - min(replyTokens, window/8) }

func (t *turn) threshold(window int) int {
	if Deep.Get(t.Settings) {
		return window * deepThreshold / 100
	}
	return window * t.tier.threshold / 100
}

// due reports whether the next request has reached the threshold. Each compaction
// costs the engine its cache, so where little could be left out, the request has to grow first.
func (t *turn) due() bool {
	window := t.info.Window
	left := t.meter.tokens(history.Size{Tokens: t.conv.Compaction().Left})
	return window > 0 && t.fill().Tokens > max(t.threshold(window), left+window/5, t.meter.notBefore)
}

// makeRoom compacts if the user has asked for that, the request passes a limit, or it is due and may.
// It is pressed after the server has refused the request.
func (t *turn) makeRoom(replyTokens int, mayBeDue, pressed bool) error {
	limit := requestLimit(t.info.Window, replyTokens)
	over := func() bool { return t.info.Window > 0 && t.fill().Tokens > limit }
	mode := compact.Default
	var asked *compact.Mode
	if mayBeDue {
		asked = t.meter.asked.Swap(nil)
	}
	switch {
	case asked != nil:
		mode = *asked
	case !pressed && !over() && (!mayBeDue || !t.due()):
		return nil
	}
	plan := t.planCompaction(mode, replyTokens)
	if plan.Pressed = pressed || asked != nil; asked == nil {
		plan.Gain = min(plan.Limit, t.conv.Size().Tokens) / 8
	}
	outcome, report, err := t.compact(plan)
	switch {
	case err != nil:
		return err
	case outcome == compact.TooLarge:
		return t.tooLarge()
	case outcome == compact.Needless:
		t.meter.notBefore = t.fill().Tokens + t.info.Window/16
		if asked != nil {
			t.emitText(EventNotice, report)
		}
		return nil
	}
	t.meter.notBefore = 0
	t.emitText(EventNotice, report)
	if !mayBeDue {
		// The guide's question has to come last.
		return nil
	}
	if err := t.remind(); err != nil || !over() {
		return err
	}
	return t.makeRoom(replyTokens, false, false)
}

// remind tells again what went with the steps that were left out.
func (t *turn) remind() error {
	if note := assets.Prompt("plan"); t.conv.Planning() && !t.conv.Holds(note) {
		if err := t.conv.Tell(note); err != nil {
			return err
		}
	}
	return t.brief()
}

func (t *turn) planCompaction(mode compact.Mode, replyTokens int) compact.Plan {
	window := cmp.Or(t.info.Window, max(assumedWindow, 2*t.fill().Tokens))
	plan := compact.Plan{
		Mode: mode, Threshold: t.meter.estimate(t.threshold(window)), Limit: t.meter.estimate(requestLimit(window, replyTokens)),
		Recent: t.tier.recent, Deep: Deep.Get(t.Settings), Plain: t.style == guidedStyle, Display: t.Env.Display,
	}
	// A guided model invents more than it notes, so it is asked only by name of a mode.
	if t.Model != nil && summaryTimeout.Get(t.Settings) > 0 && !t.meter.noSummary && (!plan.Plain || mode != compact.Default) {
		plan.Summarise = t.summarise
	}
	return plan
}

// compact carries out a plan, and returns what to tell the user.
func (t *turn) compact(plan compact.Plan) (compact.Outcome, string, error) {
	before := t.fill().Tokens
	t.meter.summaryFault = ""
	outcome, err := compact.Run(t.conv, plan)
	t.meter.compacted = t.meter.compacted || outcome != compact.Needless
	var how string
	switch outcome {
	case compact.Needless:
		return outcome, fmt.Sprintf("Nothing to compact: %d tokens before and after.", before), err
	case compact.TooLarge:
		return outcome, fmt.Sprintf("Nothing was compacted: what has to stay of these %d tokens does not fit the window of %d.", before, t.info.Window), err
	case compact.Elided:
		how = "Left old tool output out"
	case compact.Dropped:
		how = "Left older steps out"
	case compact.Digested:
		how = "Left older steps out, with a digest in their place"
		if why := t.whyNoSummary(plan); why != "" {
			how += " (" + why + ")"
		}
	case compact.Summarised:
		how = "Left older steps out, with a summary in their place"
	}
	return outcome, fmt.Sprintf("Compacted from %d to %d tokens. %s; nothing is deleted.", before, t.fill().Tokens, how), err
}

// whyNoSummary explains a digest where the user had reason to expect a summary.
func (t *turn) whyNoSummary(plan compact.Plan) string {
	switch {
	case t.meter.summaryFault != "":
		return "the model's summary was of no use: " + t.meter.summaryFault
	case plan.Mode == compact.Default || !plan.Mode.AsksModel() || plan.Summarise != nil:
		return ""
	case t.Model == nil:
		return "there is no model to write a summary"
	case summaryTimeout.Get(t.Settings) <= 0:
		return "summaries are off: summaryTimeout is 0"
	case t.meter.noSummary:
		return "an earlier summary took longer than summaryTimeout"
	}
	return "the task's answer does not wait for a summary"
}

// Compact makes room in a conversation, and returns what to tell the user. A running turn does it
// at its next round. An idle conversation gets no turn from it, and its Setup may have no Model.
func (a *Agent) Compact(ctx context.Context, session string, mode compact.Mode, prepare func() (*Setup, error)) (string, error) {
	for {
		t, starting, err := a.claim(session)
		switch {
		case err != nil:
			return "", err
		case t == nil && starting == nil:
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			a.mu.Lock()
			a.compacting[session] = cancel
			a.mu.Unlock()
			// Close must not wait for a summary, which ends with its client's request.
			a.starts.Done()
			defer a.reopen(session)
			return a.compactIdle(ctx, session, mode, prepare)
		case t != nil && t.askToCompact(mode):
			return "The running task will be compacted at its next round, and will say how much that saved.", nil
		case t != nil:
			starting = t.ended
		}
		select {
		case <-starting:
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}
}

// reopen is the rest of release: it lets in the messages that wait for a claimed conversation.
func (a *Agent) reopen(session string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	close(a.starting[session])
	delete(a.starting, session)
	delete(a.compacting, session)
}

// stopCompacting ends the /compact of an idle conversation, and reports whether there was one.
func (a *Agent) stopCompacting(session string) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	cancel, found := a.compacting[session]
	if found {
		cancel()
	}
	return found
}

func (t *turn) askToCompact(mode compact.Mode) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.closing {
		t.meter.asked.Store(&mode)
	}
	return !t.closing
}

func (a *Agent) compactIdle(ctx context.Context, session string, mode compact.Mode, prepare func() (*Setup, error)) (report string, err error) {
	defer survive(&err)
	conv, err := a.history.Load(session)
	if err != nil {
		return "", err
	}
	setup, err := prepare()
	if err != nil {
		return "", err
	}
	defer setup.Close()
	t := newTurn(a, conv, setup, Message{Origin: policy.Terminal})
	defer t.cancel(nil)
	defer context.AfterFunc(ctx, func() { t.cancel(errors.New("the compaction was stopped, and nothing has changed")) })()
	// The last turn knew the real window, so the model is not even started unless a summary is needed.
	prefix := conv.Prefix()
	if t.Model == nil || t.Model.Identity() == prefix.Gauge.Model {
		t.info.Window, t.meter.prior = prefix.Gauge.Window, prefix.Gauge.Scale
	}
	if t.info.Window == 0 && t.Model != nil {
		// A model that cannot be reached leaves the window unknown, and the digest serves.
		t.info, _ = t.Model.Info(t.ctx)
	}
	t.use(prefix)
	plan := t.planCompaction(mode, t.tier.replyTokens)
	plan.Pressed = true
	if _, report, err = t.compact(plan); err != nil {
		return "", err
	}
	if t.Model != nil && t.Model.Identity() != prefix.Gauge.Model {
		// The gauge is the earlier model's until a turn has run on this one.
		return report, nil
	}
	return report, t.keepGauge()
}

// settleWindow comes as a turn ends. It honours a /compact for which there was no round left.
func (t *turn) settleWindow() {
	var err error
	if mode := t.meter.asked.Swap(nil); mode != nil {
		plan := t.planCompaction(*mode, t.tier.replyTokens)
		// The answer must not wait for a summary.
		plan.Pressed, plan.Summarise = true, nil
		var report string
		if _, report, err = t.compact(plan); err == nil {
			t.emitText(EventNotice, report)
		}
	}
	if err = errors.Join(err, t.keepGauge()); err != nil {
		t.emitText(EventNotice, "The state of the context window could not be stored: "+err.Error())
	}
}
