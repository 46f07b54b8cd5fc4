package swarm

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/dream/research"
	"github.com/oa/oa/dream/research/logbook"
	"github.com/oa/oa/dream/research/noise"
	"github.com/oa/oa/dream/shift"
)

const (
	// recent is how many of the latest entries a role looks back on.
	recent = 8
	// rounds is how often the Researcher is asked before the swarm gives up.
	rounds = 2
	// leastTokens are those that a change and the end of the dream need.
	leastTokens = 5000
)

// queue returns the hypotheses in the order in which they are to be tried: the owner's first.
// Theirs are tried even if they have failed before, since they asked for that.
func (c *crew) queue(m Memory) []Note {
	var owners, ours []Note
	failed := about(c.e.Name, m.FailedApproaches)
	for _, n := range about(c.e.Name, m.HypothesisQueue) {
		if n.By == "" {
			owners = append(owners, n)
		} else if !holds(failed, n.Text) {
			ours = append(ours, n)
		}
	}
	return append(owners, ours...)
}

// tidy takes in the log, and drops what has failed since it was queued.
func (c *crew) tidy(m *Memory) {
	c.absorb(m)
	m.HypothesisQueue = slices.DeleteFunc(m.HypothesisQueue, func(n Note) bool { return n.By != "" && holds(about(n.Experiment, m.FailedApproaches), n.Text) })
}

// next chooses the hypothesis to try, or returns research.ErrNoIdea. It stays in the queue until its run is logged, so a halt loses none.
func (c *crew) next(r *shift.Run, b research.Brief) (string, error) {
	left, err := shift.Step(r, "budget", func(context.Context) (shift.Spent, error) { return r.Available() })
	if err != nil {
		return "", err
	}
	if needed := c.timeForAGain(); left.Time < needed {
		return "", c.stop(r, fmt.Sprintf("proving a gain takes %s, and %s are left", shift.Span(needed), shift.Span(left.Time)))
	}
	if left.Tokens < leastTokens {
		return "", c.stop(r, "the dream's tokens are nearly spent")
	}
	if err := c.remember(r, "tidy", c.tidy); err != nil {
		return "", err
	}
	ideas := slices.DeleteFunc(slices.Clone(b.Ideas), func(idea string) bool { return holds(about(c.e.Name, c.memory.FailedApproaches), idea) })
	if queue := c.queue(c.memory); len(ideas) > 0 && (len(queue) == 0 || queue[0].By != "") {
		return ideas[0], nil
	}
	if err := c.fill(r, b, 1); err != nil {
		return "", err
	}
	if queue := c.queue(c.memory); len(queue) > 0 {
		return shift.OneLine(queue[0].Text, 1000), nil
	}
	return "", c.stop(r, "the Researcher had no idea that has not failed; add some to hypothesis_queue in "+MemoryPath)
}

func (c *crew) stop(r *shift.Run, reason string) error {
	c.stopped = reason
	r.Say("%s: stopping, since %s.", maintainer, reason)
	return research.ErrNoIdea
}

// timeForAGain is the least that a run takes if it is to be kept.
func (c *crew) timeForAGain() time.Duration {
	best, _ := c.e.Best()
	runs := 1 + 2*noise.LeastPairs
	if noise.Steady(c.e.Readings()) {
		runs = 3
	}
	return time.Duration((float64(runs)*best.Seconds + best.ChecksSeconds) * float64(time.Second))
}

// fill has the Researcher work until so many hypotheses are queued, or it has had its rounds.
func (c *crew) fill(r *shift.Run, b research.Brief, wanted int) (err error) {
	var refused []Note
	for round := 1; round <= rounds && err == nil && len(c.queue(c.memory)) < wanted; round++ {
		refused, err = c.imagine(r.In("round %d", round), b, refused)
	}
	return err
}

// plan is all that the swarm does in a dream that may run nothing: it brings the memory up to date, and stocks the queue.
func (c *crew) plan(r *shift.Run) error {
	b, err := shift.Step(r, "brief", func(context.Context) (research.Brief, error) { return checkoutBrief(r.Maker().Project) })
	if err != nil {
		return err
	}
	c.e = b.Experiment
	if err := c.remember(r, "tidy", c.tidy); err != nil {
		return err
	}
	return c.fill(r, b, perRound-1)
}

// checkoutBrief describes the experiment from the owner's files, and changes none.
func checkoutBrief(project string) (b research.Brief, err error) {
	f, err := logbook.Open(project)
	if err != nil {
		return b, err
	}
	book, err := f.Sound()
	if err != nil {
		return b, err
	}
	notes, err := f.Text(logbook.NotesFile)
	b = research.Brief{Experiment: book.Current(), Notes: head(notes, 16<<10), Place: desk.Place{Dir: filepath.Join(project, f.Sub)}}
	b.Scope = research.InScope(notes)
	if kept := b.Kept(); len(b.Scope) == 0 && len(kept) > 0 && f.Sub == "" {
		b.Scope = kept[len(kept)-1].Files
	}
	return b, err
}
