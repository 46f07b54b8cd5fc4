package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/proc"
	"github.com/oa/oa/internal/sandbox"
)

const (
	defaultTimeout = 2 * time.Minute
	maxTimeout     = 10 * time.Minute
	// stopGrace lets a program remove its lock files before it is killed.
	stopGrace = 500 * time.Millisecond
	// viewEvery is how often a running program's output is offered. One that ends sooner shows only its result.
	viewEvery = 250 * time.Millisecond
)

// A job is one program to run.
type job struct {
	// argv[0] is an absolute path.
	argv    []string
	dir     string
	environ []string
	stdin   io.Reader
	// stdout, further and nice are those of Streams.
	stdout  io.Writer
	further []string
	nice    bool
	// policy is nil for a job that runs outside the sandbox.
	policy *sandbox.Policy
}

// A Run is how a program ended. It is the Data of shell and code_sandbox.
type Run struct {
	Output   string  `json:"output"`
	ExitCode int     `json:"exit_code"`
	Seconds  float64 `json:"seconds"`
	// TimedOut and Cancelled say that it was stopped, and Truncated that the middle of Output is missing.
	TimedOut  bool `json:"timed_out,omitempty"`
	Cancelled bool `json:"cancelled,omitempty"`
	Truncated bool `json:"truncated,omitempty"`
	Sandboxed bool `json:"sandboxed"`
	// Stragglers is set if it left processes behind, which were ended.
	Stragglers bool `json:"stragglers,omitempty"`
	// Reverted lists the git hooks and settings that it changed, which were put back.
	Reverted []string `json:"reverted,omitempty"`
	// Missing changes with the part that a truncated Output lacks.
	Missing []byte `json:"-"`

	timeout time.Duration
	// raw is Output as the program wrote it.
	raw string
}

func timeLimit(seconds float64) (time.Duration, error) {
	switch {
	case seconds < 0:
		return 0, fmt.Errorf("timeout is %g; give a number of seconds above 0, or leave it out", seconds)
	case seconds == 0:
		return defaultTimeout, nil
	}
	return time.Duration(min(seconds, maxTimeout.Seconds()) * float64(time.Second)), nil
}

// confined returns policy, or nil where no sandbox works. The gate asks in that case.
func (b *Toolbox) confined(policy sandbox.Policy) *sandbox.Policy {
	if b.box.Kind() == sandbox.None {
		return nil
	}
	return &policy
}

func (b *Toolbox) start(j job, output io.Writer) (*sandbox.Process, error) {
	if !exists(j.dir) {
		return nil, fmt.Errorf("the working folder %s no longer exists; create it again or start oa in another", j.dir)
	}
	cmd := exec.Command(j.argv[0], j.argv[1:]...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = j.dir, j.stdin, output, output
	cmd.Env = slices.Concat(j.environ, strings.Fields(unattended), j.further, []string{"PWD=" + j.dir})
	if j.stdout != nil {
		cmd.Stdout = io.MultiWriter(output, j.stdout)
	}
	if j.policy != nil {
		return b.box.Start(cmd, *j.policy)
	}
	child, err := b.procs.Start(cmd)
	return &sandbox.Process{Child: child}, err
}

// run runs j to its end, its timeout or the end of ctx. Only a failure to start is an error.
func (b *Toolbox) run(ctx context.Context, j job, timeout time.Duration) (Run, error) {
	if err := context.Cause(ctx); err != nil {
		return Run{}, err
	}
	output, began := newCapture(), time.Now()
	p, err := b.start(j, output)
	if err != nil {
		return Run{}, err
	}
	if j.nice {
		p.NiceSession(niceness)
	}
	run := Run{ExitCode: -1, Sandboxed: j.policy != nil, timeout: timeout}
	run.wait(ctx, p.Done(), output)
	p.Stop(stopGrace)
	select {
	case <-p.Done():
		run.record(p.Finish())
	default:
		// The kernel holds it, as on a dead network drive. The turn must go on.
		go p.Finish()
	}
	if run.raw, run.Truncated = output.text(); run.Truncated {
		run.Missing = output.restDigest()
	}
	run.Output = plainText(run.raw)
	run.Seconds = time.Since(began).Round(time.Millisecond).Seconds()
	return run, nil
}

// wait shows the output so far to whoever watches, until the program has ended or has to.
func (r *Run) wait(ctx context.Context, done <-chan struct{}, output *capture) {
	var tick <-chan time.Time
	view, timeout := tool.ViewerOf(ctx), time.After(r.timeout)
	if view != nil {
		tick = time.Tick(viewEvery)
	}
	for !r.stopped() {
		select {
		case <-done:
			return
		case <-tick:
			view(output.recent)
		case <-timeout:
			r.TimedOut = true
		case <-ctx.Done():
			r.Cancelled = true
		}
	}
}

func (r *Run) record(outcome sandbox.Outcome) {
	r.Stragglers, r.Reverted = outcome.Stragglers, outcome.Reverted
	if exit, ok := errors.AsType[*proc.ExitError](outcome.Err); ok {
		r.ExitCode = exit.Code
	} else if outcome.Err == nil {
		r.ExitCode = 0
	}
}

func (r *Run) stopped() bool { return r.TimedOut || r.Cancelled }

func (r *Run) failed() bool { return r.ExitCode != 0 || r.stopped() || len(r.Reverted) > 0 }

func (r *Run) ending() string {
	switch {
	case r.TimedOut:
		return fmt.Sprintf("timed out after %g s and was stopped", r.timeout.Seconds())
	case r.Cancelled:
		return "cancelled"
	}
	return fmt.Sprintf("exit status %d", r.ExitCode)
}

// result puts the notes and the status last, where clipping keeps them.
func (r *Run) result(notes ...string) tool.Result {
	return tool.Result{Output: withNotes(r.Output, append(notes, r.ending())...), Data: *r, Failed: r.failed()}
}

func withNotes(output string, notes ...string) string {
	var lines []string
	if output = strings.TrimRight(output, "\n"); output != "" {
		lines = append(lines, output)
	}
	for _, note := range notes {
		lines = append(lines, "["+note+"]")
	}
	return strings.Join(lines, "\n")
}
