package senses

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/download"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/install"
	"github.com/oa/oa/internal/proc"
	"github.com/oa/oa/internal/trusted"
	"github.com/oa/oa/senses/wire"
)

// A source is where a part comes from. Its errors complete "NAME is …", except for one in the user's settings.
type source interface {
	// find returns the path of an installed part. It is quick, and runs nothing.
	find(c *feature.Caller) (string, error)
	// verify checks what find has found.
	verify(ctx context.Context, s *setup, path string) error
	// plan returns what installing it takes, which is nothing if the machine has it already.
	plan(ctx context.Context, s *setup) ([]step, error)
}

// A step is one install, download or build.
type step struct {
	what string
	// size is the bytes to download, or 0 if that is unknown or nothing.
	size  int64
	exact bool
	// unasked is set for what the user has agreed to by running oa at all.
	unasked bool
	run     func(ctx context.Context) error
}

func (s step) String() string {
	switch {
	case s.size == 0:
		return s.what
	case s.exact:
		return s.what + " (" + download.Size(s.size) + ")"
	}
	return s.what + " (about " + download.Size(s.size) + ")"
}

// A setup is one run of installs or checks, in a client.
type setup struct {
	*feature.Caller
	console feature.Console
	client  *Client
}

func (s *setup) installer() install.Installer {
	// The user has agreed to the whole plan.
	agreed := func(string) error { return nil }
	getenv := func(name string) string {
		if name == "PATH" {
			return trusted.Path(s.Caller)
		}
		return s.Getenv(name)
	}
	return install.Installer{Cache: s.Home.Cache, Getenv: getenv, Confirm: agreed, Out: s.console.Out, Terminal: s.console.Terminal}
}

// Ensure is Link for a client, which first offers to install what the job lacks.
func (c *Client) Ensure(ctx context.Context, caller *feature.Caller, console feature.Console, job Job) (Link, error) {
	link, err := c.Link(caller, job)
	if _, needed := errors.AsType[*feature.NeedsSetup](err); !needed {
		return link, err
	}
	s := setup{caller, console, c}
	if err := s.install(ctx, job); err != nil {
		return Link{}, err
	}
	return c.Link(caller, job)
}

// setUp installs what is missing or damaged, and sees that it loads.
func setUp(ctx context.Context, c *feature.Caller, console feature.Console) error {
	children, err := proc.Open("")
	if err != nil {
		return err
	}
	defer children.Close()
	// A command that tries another model names it after the job, since it is saved only once it works.
	name, trial, _ := strings.Cut(console.Job, " ")
	if key, value, ok := strings.Cut(trial, "="); ok {
		if c, err = c.With(key, value); err != nil {
			return err
		}
	}
	s, job := setup{c, console, NewClient(children)}, Job(name)
	if err := s.install(ctx, job); err != nil || job != Everything {
		return err
	}
	link, err := s.client.Link(c, job)
	if err != nil {
		return err
	}
	if _, err := Call(ctx, link, wire.Load, link.Parts, nil); err != nil {
		return err
	}
	fmt.Fprintln(console.Out, "Voice is ready.")
	return nil
}

func (s *setup) install(ctx context.Context, job Job) error {
	steps, err := s.plan(ctx, partsFor(job))
	if err != nil || len(steps) == 0 {
		return err
	}
	if err := s.agree(job, steps); err != nil {
		return err
	}
	return s.run(ctx, steps)
}

func (s *setup) agree(job Job, steps []step) error {
	if len(steps) == 0 || len(steps) == 1 && steps[0].unasked {
		return nil
	}
	err := s.console.Confirm(question(job, steps))
	if errors.Is(err, feature.ErrDeclined) {
		return fmt.Errorf("%w; `oa setup %s` asks again", err, job.needsSetup(nil).Feature)
	}
	return err
}

func (s *setup) run(ctx context.Context, steps []step) error {
	unlock, err := download.Lock(ctx, inCache(s.Caller, "setup.lock"), func() {
		fmt.Fprintln(s.console.Out, "Waiting for another oa to finish its set-up.")
	})
	if err != nil {
		return err
	}
	defer unlock()
	for _, step := range steps {
		if err := step.run(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (s *setup) plan(ctx context.Context, parts []part) (steps []step, err error) {
	for _, p := range parts {
		path, err := p.find(s.Caller)
		if err == nil {
			err = p.verify(ctx, s, path)
		}
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case err == nil:
			continue
		case isUsage(err):
			return nil, err
		case !errors.Is(err, errAbsent):
			fmt.Fprintf(s.console.Out, "%s is %v.\n", p.name, err)
		}
		more, err := p.plan(ctx, s)
		if err != nil {
			return nil, err
		}
		steps = append(steps, more...)
	}
	return steps, nil
}

func question(job Job, steps []step) string {
	name := cmp.Or(string(job), featureName)
	var text strings.Builder
	fmt.Fprintf(&text, "%s needs:\n", strings.ToUpper(name[:1])+name[1:])
	var total int64
	for _, s := range steps {
		fmt.Fprintf(&text, "  %s\n", s)
		total += s.size
	}
	if total == 0 {
		return text.String() + "Go ahead?"
	}
	return text.String() + "Install this, downloading about " + download.Size(total) + "?"
}

func isUsage(err error) bool {
	_, ok := errors.AsType[*config.Error](err)
	return ok
}
