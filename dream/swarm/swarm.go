// Package swarm has five roles run a project's experiment during a dream, on the loop of package research.
//
// The Researcher proposes and makes changes, the Critic keeps bad ones from being measured, the Evaluator records what was measured,
// the Monitor looks into what went wrong, and the Flow Maintainer says what comes next and when to stop. They share one file.
// No role can keep or discard a measured run: the loop does that alone, and tells them afterwards.
package swarm

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/dream/research"
	"github.com/oa/oa/dream/research/logbook"
	"github.com/oa/oa/dream/shift"
	"github.com/oa/oa/internal/config"
)

var (
	mostRuns = config.Int("swarm.runs", 5, 0, "How many changes the swarm tries in each cycle of a lucid dream. 0 switches the swarm off.")
	detach   = config.Bool("swarm.detachMonitor", true, "Whether the swarm's Monitor makes its analyses while the Researcher goes on.")
)

// Settings returns those of the swarm.
func Settings() []config.Setting { return []config.Setting{mostRuns, detach} }

// A Night is the dream in which the swarm works.
type Night struct {
	// Lucid allows commands. Without it the swarm only plans.
	Lucid bool
	Web   bool
	// Question is the dream's, if it has one.
	Question string
}

// A Service runs the swarms of all projects.
type Service struct {
	Lab *research.Lab
	// Readable returns the test of whether a maker's rules let a file of the project be read. With nil, all may be.
	Readable func(m desk.Maker) (func(path string) bool, error)

	// mu guards the memory files.
	mu sync.Mutex
}

// A crew is the five roles in one cycle. Its fields follow from steps alone.
type crew struct {
	*Service
	Night
	setting
	store store
	// e and memory are as they were last seen. change is the fingerprint of the diff that is being judged.
	e      logbook.Experiment
	memory Memory
	change string
	// tried holds this cycle's runs, without the baseline.
	tried []logbook.Run
	// stopped is why the Flow Maintainer ended the work, and aside waits for a Monitor that is detached.
	stopped string
	aside   func() error
}

// A setting is how things stood when the cycle began.
type setting struct {
	Runs   int
	Detach bool
}

// REM does the swarm's part of a cycle, in steps of r, and returns a line for the report: "" where there is no experiment.
// Its error is a halt, beside which the line says how far it came. Any other fault is in the line, so that the dream can go on.
func (s *Service) REM(r *shift.Run, n Night) (note string, _ error) {
	// As one step, a finished swarm does not claim the experiment again when the dream is resumed.
	stored, err := shift.Step(r, "swarm", func(context.Context) (_ string, err error) {
		note, err = s.work(r, n)
		return note, err
	})
	return cmp.Or(stored, note), err
}

func (s *Service) work(r *shift.Run, n Night) (_ string, err error) {
	c := &crew{Service: s, Night: n, store: store{&s.mu, r.Maker().Project}}
	c.setting, err = shift.Step(r, "setting", func(context.Context) (setting, error) {
		values, err := r.Settings()
		if err != nil || !research.Has(r.Maker().Project) {
			return setting{}, err
		}
		return setting{mostRuns.Get(values), detach.Get(values)}, nil
	})
	if err != nil || c.Runs == 0 {
		return "", err
	}
	var ending string
	if n.Lucid {
		ending, err = c.run(r)
	} else {
		err = c.plan(r)
		ending = "The swarm has only planned: `/dream lucid` runs the experiment."
	}
	switch {
	case shift.Halted(err):
		ending = "The dream ended before the swarm had finished."
	case err != nil:
		ending, err = "The swarm could not go on: "+strings.TrimSuffix(shift.OneLine(err.Error(), 500), ".")+".", nil
	}
	for _, line := range append(c.store.damage(), ending) {
		r.Say("%s", line)
	}
	return c.note(ending), err
}

// run drives the loop, and says why it ended.
func (c *crew) run(r *shift.Run) (string, error) {
	out, err := c.Lab.Drive(r.In("loop"), research.Plan{Tries: c.Runs, Web: c.Web, Propose: c.propose, Screen: c.screen, Observe: c.observe})
	if waited := c.rejoin(); err == nil {
		err = waited
	}
	if len(out.Experiment.Runs) > 0 {
		c.e = out.Experiment
	}
	if err == nil {
		err = c.remember(r, "close", c.absorb)
	}
	if c.stopped != "" {
		out.Reason = c.stopped
	}
	return "The swarm stopped because " + strings.TrimSuffix(shift.OneLine(out.Reason, 500), ".") + ".", err
}

// observe hands a logged run to the Evaluator and the Monitor.
func (c *crew) observe(r *shift.Run, e logbook.Experiment, run logbook.Run) error {
	if err := c.rejoin(); err != nil {
		return err
	}
	if c.e = e; run.Site == nil {
		c.tried = append(c.tried, run)
	}
	if err := c.evaluate(r.In("evaluator"), run); err != nil {
		return err
	}
	return c.watch(r.In("monitor"), run)
}

// remember is a step that changes the memory. A crash may repeat the change.
func (c *crew) remember(r *shift.Run, name string, change func(*Memory)) error {
	m, err := shift.Step(r, name, func(context.Context) (Memory, error) {
		m, err := c.store.update(change)
		// The journal need not hold, for each step, the part that no role reads.
		m.ExperimentLog = last(m.ExperimentLog, recent)
		return m, err
	})
	if err == nil {
		c.memory = m
	}
	return err
}

// note puts first what the owner has to act on, since the report may cut it.
func (c *crew) note(ending string) string {
	var parts []string
	if len(c.store.damage()) > 0 {
		parts = append(parts, MemoryPath+" was damaged; it is kept beside the new one.")
	}
	if len(c.e.Runs) > 0 {
		standing, _, _ := strings.Cut(research.Summary(c.e), "\n")
		parts = append(parts, standing)
	}
	// A later cycle's note replaces this one, so each speaks for the whole experiment.
	var flags []string
	for _, run := range c.e.Kept() {
		flags = append(flags, run.Flags...)
	}
	if slices.Sort(flags); len(flags) > 0 {
		parts = append(parts, "Look at this: "+strings.Join(slices.Compact(flags), "; ")+".")
	}
	kept := 0
	for _, run := range c.tried {
		if run.Status == logbook.Kept {
			kept++
		}
	}
	if len(c.tried) > 0 {
		parts = append(parts, fmt.Sprintf("Changes kept: %d of %d.", kept, len(c.tried)))
	}
	if site, _ := c.e.Site(); len(c.e.Kept()) > 0 && site.NoGit {
		parts = append(parts, "`/autoresearch finalize` writes the best as patches.")
	} else if len(c.e.Kept()) > 0 {
		parts = append(parts, "The best is on "+site.Branch+".")
	}
	parts = append(parts, ending)
	if queue := c.queue(c.memory); len(queue) > 0 {
		parts = append(parts, fmt.Sprintf("Next, of %d queued: %s", len(queue), queue[0].Text))
	}
	return shift.OneLine(strings.Join(parts, " "), 1200)
}
