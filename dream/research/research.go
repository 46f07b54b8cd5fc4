// Package research runs experiments: it tries one change after another, and keeps those that make a benchmark better.
//
// All measuring happens in the experiment's worktree, in the sandbox, as the steps of a shift. Of the owner's checkout,
// the loop writes only the log and what is derived from it. What a model says is never a metric.
package research

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/dream/research/logbook"
	"github.com/oa/oa/dream/shift"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
)

// Kind is the name of the shifts that /autoresearch starts. Those of HandKind serve one call of a tool.
const (
	Kind     = "autoresearch"
	HandKind = "autoresearch-call"
)

// An Action is a part of /autoresearch, and of the tool of that name, that another package carries out.
type Action func(ctx context.Context, c *feature.Caller, args string) (string, error)

// Config is what a Lab needs.
type Config struct {
	Home   config.Home
	Desk   desk.Desk
	Engine *shift.Engine
	// CallerOf is feature.Host's.
	CallerOf func(ctx context.Context) *feature.Caller
}

// A Lab runs the experiments of all projects, one at a time in each.
type Lab struct {
	// Setup prepares a training project, while no loop runs. It is set before the first command.
	Setup Action

	c  Config
	mu sync.Mutex
	// holders names, for each project, the work that is using its log and worktree.
	holders map[string]string
}

// New registers the kinds with the engine.
func New(c Config) *Lab {
	l := &Lab{c: c, holders: map[string]string{}}
	c.Engine.Register(shift.Kind{Name: Kind, Title: "Experiment", Work: l.work}, shift.Kind{Name: HandKind, Title: "Experiment run", Work: l.workByHand, Silent: true})
	return l
}

// A Brief is what a proposer knows. All of it comes from steps, so it is the same after a restart.
type Brief struct {
	logbook.Experiment
	// Number is the run's. Place is the worktree, which holds the best files so far.
	Number int
	Place  desk.Place
	// Notes is autoresearch.md. Ideas are those of autoresearch.ideas.md that no run has been called by.
	Notes string
	Ideas []string
	// Steer is what the hooks have said since the last try.
	Steer string
	// Scope lists the files that are likely to be worth changing, from Place.Dir, best first.
	Scope []string
}

// A Proposal says what a proposer has changed.
type Proposal struct {
	// Description is one line, for the log and the commit. Hypothesis may say more.
	Description, Hypothesis string
}

// ErrNoIdea is a proposer's way to end the loop. Return it bare, not from inside a step.
var ErrNoIdea = errors.New("there is nothing more to try")

// A Plan says how to drive the loop.
type Plan struct {
	// Tries bounds the changes of this drive. With 0, maxIterations and the shift's budget do.
	Tries int
	Web   bool
	// Propose changes the files at b.Place, by steps of r. With nil it is Propose, with no idea given.
	Propose func(r *shift.Run, b Brief) (Proposal, error)
	// Screen, when set, sees a change before it is measured, and may take steps of r. With a veto, it is discarded unmeasured.
	Screen func(r *shift.Run, p Proposal, diff string) (veto string, err error)
	// Observe, when set, sees each run once it is in the log, the baseline too. It may take steps of r, and is called again after a restart.
	Observe func(r *shift.Run, e logbook.Experiment, run logbook.Run) error
}

// An Outcome is how a drive ended.
type Outcome struct {
	shift.End
	Experiment logbook.Experiment
	// Runs are those of this drive.
	Runs []logbook.Run
}

// ErrBusy means that other work is running the project's experiment.
var ErrBusy = errors.New("the experiment is in use")

// hold claims a project's experiment until release is called.
func (l *Lab) hold(project, holder string) (release func(), err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if other := l.holders[project]; other != "" {
		return nil, fmt.Errorf("%w by %s; `/autoresearch pause` stops a loop, and `/dream stop` a dream", ErrBusy, other)
	}
	l.holders[project] = holder
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.holders, project)
	}, nil
}

// Holder names the work that is running a project's experiment, or returns "".
func (l *Lab) Holder(project string) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.holders[project]
}

// Has reports whether a project has an experiment that can be driven: a benchmark, with or without a log.
func Has(project string) bool {
	f, err := logbook.Open(project)
	return err == nil && f.Has(logbook.BenchmarkFile)
}

// Projects lists those in which /autoresearch or its tools have run. logbook.Read returns their experiments.
func (l *Lab) Projects() (projects []string, err error) {
	for _, kind := range []string{Kind, HandKind} {
		shifts, failure := l.c.Engine.List(shift.Filter{Kind: kind})
		for _, s := range shifts {
			projects = append(projects, s.Maker.Project)
		}
		err = errors.Join(err, failure)
	}
	slices.Sort(projects)
	return slices.Compact(projects), err
}
