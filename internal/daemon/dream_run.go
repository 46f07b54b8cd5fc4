package daemon

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/toolbox/shell"
	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/internal/display"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/models/provider"
	"github.com/oa/oa/models/queue"
	jobs "github.com/oa/oa/scheduler/desk"
)

func (d dreamDesk) Run(ctx context.Context, t desk.Turn) (desk.Result, error) {
	w := jobs.Work{
		Maker: t.Maker, Job: t.Maker.Job, Label: t.Label, Key: cmp.Or(t.Key, "turn/"+rand.Text()),
		Task: t.Task, Input: t.Input, Budget: t.Budget,
	}
	return jobDesk(d).run(ctx, w, func(w jobs.Work) (*job, error) {
		j, err := d.openPlace(w, t.Place)
		if err != nil {
			return nil, err
		}
		o := j.overnight
		o.source, o.progress, o.nested = cmp.Or(t.Source, w.Key), t.Progress, agent.GateOf(ctx) != nil
		if t.Rounds > 0 {
			j.caller, err = j.caller.With("maxTurns", strconv.Itoa(t.Rounds))
		}
		return j, err
	})
}

func (o *overnight) equip(setup *agent.Setup) {
	setup.Gate = unaskedGate{setup.Gate.(*gate)}
	setup.Companions = append(setup.Companions, agent.Companion{Observe: func(e agent.Event) {
		switch {
		case e.Type == agent.EventToolCall && o.progress != nil:
			o.progress(strings.TrimSpace("→ " + e.Name + " " + history.Title(display.Gist(e.Args))))
		case e.Type == agent.EventApproval, e.Type == agent.EventSettled:
			if f := o.follower(); f != nil {
				f.pass(e)
			}
		}
	}})
}

// working holds the daemon for work that is no turn, and returns the work's caller.
func (d dreamDesk) working(m desk.Maker) (_ *feature.Caller, release func(), err error) {
	release, alive := d.life.hold()
	if !alive {
		return nil, release, desk.ErrClosing
	}
	j, err := d.openJob(jobs.Work{Maker: m})
	if err != nil {
		return nil, release, err
	}
	return j.caller, release, nil
}

func (d dreamDesk) Ask(ctx context.Context, m desk.Maker, q feature.Question) (answer desk.Answer, _ error) {
	c, release, err := d.working(m)
	defer release()
	if err != nil {
		return answer, err
	}
	redactor, err := c.Redactor()
	if err != nil {
		return answer, err
	}
	q.System, q.Text = redactor.Redact(q.System), redactor.Redact(q.Text)
	text, err := d.ask(ctx, c, q)
	answer.Text = redactor.Redact(text)
	answer.Tokens, answer.Money = c.Tab.Total()
	return answer, d.modelError(ctx, err)
}

// modelError tells an outage, which may pass, from other failures, and holds no secret.
func (d dreamDesk) modelError(ctx context.Context, err error) error {
	switch {
	case err == nil, errors.Is(err, feature.ErrNoSpareSlot):
		return err
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case provider.Unready(err):
		return fmt.Errorf("%w: %s", desk.ErrUnready, d.redact(err.Error()))
	}
	return errors.New(d.redact(err.Error()))
}

func (d dreamDesk) Model(ctx context.Context, m desk.Maker) (desk.Model, error) {
	c, release, err := d.working(m)
	defer release()
	if err != nil {
		return desk.Model{}, err
	}
	lease, err := d.models.Open(ctx, c, queue.Background)
	if err != nil {
		return desk.Model{}, d.modelError(ctx, err)
	}
	defer lease.Close()
	// A server that does not say may have little room.
	const assumedWindow = 8192
	info, err := lease.Info(ctx)
	return desk.Model{Window: cmp.Or(info.Window, assumedWindow), Guided: agent.IsGuided(c.Settings, info)}, d.modelError(ctx, err)
}

// killed is the status that a shell gives a command which a signal has ended.
const killed = 137

func (d dreamDesk) Exec(ctx context.Context, c desk.Command) (desk.Exit, error) {
	release, alive := d.life.hold()
	defer release()
	if !alive {
		return desk.Exit{}, desk.ErrClosing
	}
	j, err := d.openPlace(jobs.Work{Maker: c.Maker, Job: c.Maker.Job}, c.Place)
	if err != nil {
		return desk.Exit{}, err
	}
	at, err := d.openSite(j.caller, j.grant("job-"+rand.Text()))
	if err != nil {
		return desk.Exit{}, err
	}
	defer at.close()
	g := at.Gate.(*gate)
	args, err := d.judgeCommand(g, c.Text)
	if err != nil {
		return desk.Exit{}, errors.New(at.Redact(err.Error()))
	}
	if c.GPU {
		takeBack, err := d.models.LendGPU(ctx, j.caller)
		defer takeBack()
		// The run may fit beside the model.
		logError(err)
	}
	streams := shell.Streams{Environ: c.Env, GPU: c.GPU, Nice: !c.Measured && c.Origin != desk.Starter}
	if c.Stdin != nil {
		streams.Stdin = bytes.NewReader(c.Stdin)
	}
	if c.Stdout != nil {
		lines := &redactedLines{to: c.Stdout, redact: at.Redact}
		defer lines.close()
		streams.Stdout = lines
	}
	at.Gate, at.Env.Limit, at.Env.CommandTime = typedGate{g}, math.MaxInt32, cmp.Or(c.Timeout, commandTime)
	outcome := d.agent.RunTool(shell.WithStreams(ctx, streams), at.Site, shellTool, args)
	run, ran := outcome.Data.(shell.Run)
	if !ran || run.Cancelled {
		return desk.Exit{}, cmp.Or(context.Cause(ctx), errors.New(outcome.Output))
	}
	exit := desk.Exit{Status: run.ExitCode, Output: bothEnds(at.Redact(run.Output)), Took: time.Duration(run.Seconds * float64(time.Second))}
	if run.TimedOut {
		exit.Status = desk.TimedOut
	} else if run.ExitCode < 0 {
		exit.Status = killed
	}
	return exit, nil
}

// redactedLines passes a stream on by whole lines, so that no secret slips through in two parts.
type redactedLines struct {
	mu      sync.Mutex
	to      io.Writer
	redact  func(string) string
	pending []byte
}

// longestLine bounds what is held back of a stream with no line ends.
const longestLine = 1 << 20

func (r *redactedLines) Write(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.pending = append(r.pending, p...)
	if end := bytes.LastIndexByte(p, '\n'); end >= 0 {
		r.pass(len(r.pending) - len(p) + end + 1)
	} else if len(r.pending) > longestLine {
		r.pass(len(r.pending))
	}
	return len(p), nil
}

func (r *redactedLines) pass(n int) {
	// A reader that has had enough must not break the command's pipe.
	_, _ = io.WriteString(r.to, r.redact(string(r.pending[:n])))
	r.pending = append(r.pending[:0], r.pending[n:]...)
}

// close passes on the last line. A process that the kernel still holds then writes to nothing.
func (r *redactedLines) close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.pending) > 0 {
		r.pass(len(r.pending))
	}
	r.to = io.Discard
}
