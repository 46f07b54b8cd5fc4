package swarm

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/oa/oa/dream/research/logbook"
	"github.com/oa/oa/dream/shift"
)

// plateau is how many runs in a row without a gain call for another direction.
const plateau = 4

// barren counts the latest runs that were not kept.
func (c *crew) barren() (n int) {
	for n < len(c.e.Runs) && c.e.Runs[len(c.e.Runs)-1-n].Status != logbook.Kept {
		n++
	}
	return n
}

func (c *crew) stuck() bool { return c.barren() >= plateau }

// trouble says what about a run calls for an analysis, or returns "".
func (c *crew) trouble(run logbook.Run) string {
	baseline, _ := c.e.Baseline()
	switch barren := c.barren(); {
	case run.Status == logbook.Crashed || run.Status == logbook.ChecksFailed:
		return run.Reason
	case baseline.Seconds > 0 && run.Seconds > 2*baseline.Seconds+5:
		return fmt.Sprintf("the benchmark took %.0f s, and %.0f s at the baseline", run.Seconds, baseline.Seconds)
	case barren > 0 && barren%plateau == 0:
		return fmt.Sprintf("%d runs in a row brought no gain", barren)
	}
	return ""
}

// watch looks at each run, and has the model analyse one that is in trouble. Detached, that goes on beside the Researcher's next change.
func (c *crew) watch(r *shift.Run, run logbook.Run) error {
	trouble := c.trouble(run)
	if trouble == "" {
		return nil
	}
	facts := analysis{
		Header: c.e.Header, Change: run.Description, Trouble: trouble, Output: strings.ToValidUTF8(run.Output[max(len(run.Output)-1000, 0):], ""),
		Failed: bullets(last(about(c.e.Name, c.memory.FailedApproaches), plateau)),
	}
	analyse := func() error { return facts.make(r, c.store, run.Number) }
	if !c.Detach {
		return analyse()
	}
	var done sync.WaitGroup
	var err error
	done.Go(func() { err = analyse() })
	c.aside = func() error {
		done.Wait()
		return err
	}
	return nil
}

// rejoin waits for a detached analysis.
func (c *crew) rejoin() error {
	wait := c.aside
	if c.aside = nil; wait == nil {
		return nil
	}
	return wait()
}

// An analysis has its own copy of all that it needs, since the crew goes on meanwhile.
type analysis struct {
	logbook.Header
	Change, Trouble, Output, Failed string
}

func (a analysis) make(r *shift.Run, s store, run int) error {
	answer, err := ask[struct{ Cause, Next string }](r, "monitor", a,
		`{"type":"object","required":["cause","next"],"properties":{"cause":{"type":"string","maxLength":200},"next":{"type":"string","maxLength":200}}}`)
	cause := Note{Text: sentence(answer.Cause), By: monitor, Experiment: a.Name, Run: run, Evidence: shift.OneLine(fmt.Sprintf("run %d: %s", run, a.Trouble), 300)}
	if err != nil || cause.Text == "" {
		return err
	}
	r.Say("%s: %s (%s)", monitor, cause.Text, cause.Evidence)
	return r.Do("note", func(context.Context) error {
		_, err := s.update(func(m *Memory) {
			m.ArchitecturalInsights = add(m.ArchitecturalInsights, cause)
			if next := sentence(answer.Next); next != "" && !holds(about(a.Name, m.HypothesisQueue), next) && !holds(about(a.Name, m.FailedApproaches), next) {
				m.HypothesisQueue = append(m.HypothesisQueue, Note{Text: next, By: monitor, Experiment: a.Name})
			}
		})
		return err
	})
}
