package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/agent/undo"
)

// An Outcome is a call's result as the model reads it.
type Outcome struct {
	// Tool is the tool that the call's name stood for, or "" when there is none.
	Tool string
	tool.Result
	// Err is the tool's own error, which Output has in words.
	Err error

	call    *tool.Call
	refused bool
	// declined is set if the refusal was the user's.
	declined bool
	took     time.Duration
}

// acted reports whether a changing call succeeded.
func (o Outcome) acted() bool { return !o.Failed && o.call.Changes() }

func anyFailed(outcomes []Outcome) bool {
	return slices.ContainsFunc(outcomes, func(o Outcome) bool { return o.Failed })
}

// RunTool runs one call outside any turn, through the gate. What would ask is refused.
func (a *Agent) RunTool(ctx context.Context, site Site, name, args string) Outcome {
	call, _, err := a.prepare(site, name, args)
	if err == nil {
		err = judge(site, call, nil)
	}
	if err != nil {
		return failure(site, call, err)
	}
	ctx = permitting(ctx, call, site, func(_ *tool.Call, decision policy.Decision) error { return cannotAsk(decision) })
	return a.execute(ctx, site, call, newCallID(), "oa tool "+call.Name)
}

// prepare finds a tool and repairs its arguments. It returns the call that will
// run, which for use_tool is the one inside, and the call as it should have been written.
func (a *Agent) prepare(site Site, name, args string) (call, written *tool.Call, err error) {
	env := site.Env
	found, err := a.find(site, name)
	if err != nil {
		return nil, nil, err
	}
	if written, err = found.Prepare(env, args); err != nil || found.Name != useTool {
		return written, written, err
	}
	var inner useArgs
	if err := json.Unmarshal(written.Args, &inner); err != nil {
		return nil, written, err
	}
	if found, err = a.find(site, inner.Name); err != nil {
		return nil, written, err
	}
	call, err = found.Prepare(env, string(inner.Args))
	return call, written, err
}

// find refuses a sealed chat a tool that it may not use before the arguments are read, since even reading them looks at this machine.
func (a *Agent) find(site Site, name string) (*tool.Tool, error) {
	found, err := a.tools.Find(name)
	if err == nil && site.Env.Sealed && !site.Gate.Offers(found.Spec) {
		return nil, refusal(cmp.Or(site.Gate.Check(found.Spec, tool.Access{}).Reason, found.Name+" is not available here"))
	}
	return found, err
}

func failure(site Site, call *tool.Call, err error) Outcome {
	_, refused := errors.AsType[refusal](err)
	o := Outcome{Result: tool.Result{Output: site.Redact(err.Error()), Failed: true}, call: call, refused: refused}
	_, o.declined = errors.AsType[declined](err)
	site.screen(call, &o.Result)
	if call != nil {
		o.Tool = call.Name
	}
	return o
}

// execute runs a call that the gate has passed. Changes go into the journal under step, which one undo takes back.
func (a *Agent) execute(ctx context.Context, site Site, call *tool.Call, step, label string) Outcome {
	started := time.Now()
	var result tool.Result
	var err error
	run := func() {
		defer survive(&err)
		result, err = call.Run(context.WithValue(ctx, gateKey{}, site.Gate))
	}
	if call.Changes() && !site.Env.Sealed {
		changed, trackErr := a.journal.Track(ctx, site.Env, step, label, call.Access, run)
		result.Changed = append(result.Changed, changed...)
		if errors.Is(trackErr, undo.ErrNotRun) {
			err = trackErr
		} else if trackErr != nil {
			result.Output += "\n(This may not be undoable: " + trackErr.Error() + ")"
		}
	} else {
		run()
	}
	if err != nil {
		result.Failed, result.Output = true, strings.TrimSpace(result.Output+"\n"+err.Error())
	}
	result.Output, result.Diff = site.Redact(result.Output), site.Redact(result.Diff)
	site.screen(call, &result)
	var unstored error
	if result.Output, unstored = a.history.Clip(site.Env.Session, result.Output, site.Env.Limit); unstored != nil {
		if site.Env.Sealed {
			unstored = errors.New("the store failed")
		}
		result.Output += "\n(The part that was cut could not be stored: " + unstored.Error() + ")"
	}
	expose(site, call, &result)
	o := Outcome{Tool: call.Name, Result: result, Err: err, call: call, took: time.Since(started)}
	_, o.refused = errors.AsType[refusal](err)
	_, o.declined = errors.AsType[declined](err)
	return o
}

// permitting lets a running call come before the gate again, with what it has found that it will touch.
func permitting(ctx context.Context, call *tool.Call, site Site, ask func(*tool.Call, policy.Decision) error) context.Context {
	if !call.Permits {
		return ctx
	}
	return tool.WithPermit(ctx, func(access tool.Access) (asked bool, err error) {
		known := *call
		known.Access = access
		err = judge(site, &known, func(decision policy.Decision) error {
			asked = true
			return ask(&known, decision)
		})
		return asked, err
	})
}
