package daemon

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/agent/toolbox/shell"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/scheduler/desk"
)

const (
	shellTool = "shell"
	// printedBytes bounds what is kept of a command's output, and given to a model.
	printedBytes = 16 << 10
	// commandTime is for work with no budget of its own.
	commandTime = 10 * time.Minute
)

func shellArgs(command string, unsandboxed bool) string {
	args, _ := json.Marshal(struct {
		Command     string `json:"command"`
		Unsandboxed bool   `json:"unsandboxed"`
	}{command, unsandboxed})
	return string(args)
}

// commandCall returns the call that a command would be inside the sandbox, and outside it.
func (d *daemon) commandCall(command string) (inside, outside *tool.Call, err error) {
	tools := d.agent.Tools()
	run := tools[slices.IndexFunc(tools, func(t *tool.Tool) bool { return t.Name == shellTool })]
	if inside, err = run.Prepare(&tool.Env{}, shellArgs(command, false)); err == nil {
		outside, err = run.Prepare(&tool.Env{}, shellArgs(command, true))
	}
	return inside, outside, err
}

// A typedGate is for a job's command that the owner typed. It asks nothing, and every refusal holds.
type typedGate struct{ *gate }

func (g typedGate) Check(spec tool.Spec, access tool.Access) policy.Decision {
	decision := g.gate.Check(spec, access)
	if decision.Verdict != policy.Ask || !g.job.kept.Typed || access.Unsandboxed {
		return decision
	}
	own := *g.rights.Load()
	own.Origin, own.Owner, own.Parent = policy.Terminal, true, nil
	// The policies of the job's own origins have been applied, and the terminal's are not about it.
	own.Tools = policy.ToolPolicies{}
	return own.Check(spec, access)
}

// judgeCommand returns the arguments with which a job's command runs. It leaves the sandbox only by a rule that names it.
func (d *daemon) judgeCommand(g *gate, command string) (args string, err error) {
	inside, outside, err := d.commandCall(command)
	if err != nil {
		return "", err
	}
	if g.Check(outside.Spec, outside.Access).Verdict == policy.Allow {
		return shellArgs(command, true), nil
	}
	switch decision := (typedGate{g}).Check(inside.Spec, inside.Access); decision.Verdict {
	case policy.Allow:
		return shellArgs(command, false), nil
	case policy.Ask:
		return "", feature.Usagef("the command needs approval, and a job's command cannot ask: %s. "+
			"The user can type it into /schedule themselves, or it can be part of a task, which asks when it runs", decision.Reason)
	default:
		return "", feature.Usagef("the command is refused: %s", decision.Reason)
	}
}

func (d jobDesk) MayRun(m desk.Maker, command string) error {
	j, err := d.openJob(desk.Work{Maker: m})
	if err != nil || command == "" {
		return err
	}
	g, err := d.newGate(j.caller, j.grant(""))
	if err == nil {
		_, err = d.judgeCommand(g, command)
	}
	return err
}

func (d jobDesk) Command(ctx context.Context, w desk.Work, command string) (desk.Printed, error) {
	release, alive := d.life.hold()
	defer release()
	if !alive {
		return desk.Printed{}, desk.ErrClosing
	}
	j, err := d.openJob(w)
	if err != nil {
		return desk.Printed{}, err
	}
	at, err := d.openSite(j.caller, j.grant("job-"+rand.Text()))
	if err != nil {
		return desk.Printed{}, err
	}
	defer at.close()
	g := at.Gate.(*gate)
	args, err := d.judgeCommand(g, command)
	if err != nil {
		return desk.Printed{}, errors.New(at.Redact(err.Error()))
	}
	// No conversation could fetch what a limit would put in the archive.
	at.Gate, at.Env.Limit, at.Env.CommandTime = typedGate{g}, math.MaxInt32, cmp.Or(w.Budget.Time, commandTime)
	outcome := d.agent.RunTool(ctx, at.Site, shellTool, args)
	run, ran := outcome.Data.(shell.Run)
	switch {
	case !ran && errors.Is(context.Cause(ctx), desk.ErrClosing):
		return desk.Printed{}, desk.ErrClosing
	case !ran:
		return desk.Printed{}, errors.New(outcome.Output)
	}
	output := at.Redact(run.Output)
	digest := sha256.Sum256(append([]byte(output), run.Missing...))
	return desk.Printed{Output: bothEnds(output), Digest: hex.EncodeToString(digest[:]), Failure: failureOf(run, at.Env.CommandTime)}, nil
}

func failureOf(run shell.Run, limit time.Duration) string {
	switch {
	case run.TimedOut:
		return fmt.Sprintf("it was stopped after its budget of %s", limit)
	case run.Cancelled:
		return "it was stopped"
	case run.ExitCode < 0:
		return "it was killed"
	case run.ExitCode != 0:
		return fmt.Sprintf("exit status %d", run.ExitCode)
	}
	return ""
}

func bothEnds(output string) string {
	if len(output) <= printedBytes {
		return output
	}
	head, tail := history.Boundary(output, printedBytes/2), history.Boundary(output, len(output)-printedBytes/2)
	return fmt.Sprintf("%s\n[%d bytes left out]\n%s", output[:head], tail-head, output[tail:])
}
