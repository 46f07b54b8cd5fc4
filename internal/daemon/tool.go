package daemon

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/senses"
)

// ownerResultBytes bounds what `oa tool` prints, as the largest tier bounds what a model reads.
const ownerResultBytes = 40_000

func (d *daemon) runTool(ctx context.Context, call api.ToolCall) (api.ToolResult, error) {
	defer d.dashboards.ring()
	// A command's folder, flags and variables are the model's to choose, so none of them counts.
	if at := commandSite(ctx); at != nil {
		return toolResult(*at, d.agent.RunTool(ctx, *at, call.Name, call.Args), nil), nil
	}
	origin, err := policy.ParseOrigin(cmp.Or(call.Origin, string(policy.Terminal)))
	if err != nil {
		return api.ToolResult{}, feature.Usagef("--origin: %v", err)
	}
	c, err := d.caller(call.Place)
	if err != nil {
		return api.ToolResult{}, err
	}
	at, err := d.openSite(c, grant{session: tool.OwnerSession + c.Project.Root, origin: origin, owner: call.Origin == "", allow: call.Allow})
	if err != nil {
		return api.ToolResult{}, err
	}
	defer at.close()
	at.Env.Limit = ownerResultBytes
	outcome := d.agent.RunTool(ctx, at.Site, call.Name, call.Args)
	if need, ok := errors.AsType[*feature.NeedsSetup](outcome.Err); ok {
		return api.ToolResult{}, need
	}
	if need, ok := errors.AsType[*api.Error](outcome.Err); ok && need.Code == api.NeedsTrust {
		return api.ToolResult{}, need
	}
	return toolResult(at.Site, outcome, at.notices), nil
}

// act is feature.Host.Act.
func (d *daemon) act(ctx context.Context, c *feature.Caller, name, args string) (tool.Result, error) {
	g := grant{session: tool.OwnerSession + c.Project.Root, origin: policy.Terminal, owner: true}
	if c.Spoken {
		g.origin = policy.Voice
	}
	at, err := d.openSite(c, g)
	if err != nil {
		return tool.Result{}, err
	}
	defer at.close()
	if at.Env.Limit = ownerResultBytes; c.Spoken && !senses.Approve.Get(c.Settings) {
		at.Gate = spokenGate{at.Gate.(*gate)}
	}
	if c.Chat != "" {
		at.Gate = chatActGate{at.Gate.(*gate)}
	}
	outcome := d.agent.RunTool(ctx, at.Site, name, args)
	if need, ok := errors.AsType[*feature.NeedsSetup](outcome.Err); ok {
		return outcome.Result, need
	}
	if outcome.Failed {
		return outcome.Result, errors.New(outcome.Output)
	}
	return outcome.Result, nil
}

func callerOf(ctx context.Context) *feature.Caller {
	if g, ok := agent.GateOf(ctx).(interface{ Caller() *feature.Caller }); ok {
		return g.Caller()
	}
	return nil
}

func toolResult(at agent.Site, outcome agent.Outcome, notices []string) api.ToolResult {
	result := api.ToolResult{OK: !outcome.Failed, Output: outcome.Output, Notices: notices}
	if data, err := json.Marshal(outcome.Data); err == nil {
		if redacted := []byte(at.Redact(string(data))); json.Valid(redacted) {
			result.Data = redacted
		}
	}
	return result
}
