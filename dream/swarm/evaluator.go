package swarm

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/oa/oa/dream/research/logbook"
	"github.com/oa/oa/dream/shift"
)

// evaluate records a run, and for a gain asks what it teaches.
func (c *crew) evaluate(r *shift.Run, run logbook.Run) error {
	if err := c.remember(r, "record", c.absorb); err != nil || run.Status != logbook.Kept || run.Site != nil {
		return err
	}
	facts := struct {
		logbook.Header
		Change, Evidence string
	}{c.e.Header, run.Description, c.evidence(run)}
	answer, err := ask[struct{ Insight string }](r, "evaluator", facts,
		`{"type":"object","required":["insight"],"properties":{"insight":{"type":"string","maxLength":200}}}`)
	insight := Note{Text: sentence(answer.Insight), By: evaluator, Experiment: c.e.Name, Run: run.Number, Evidence: facts.Evidence}
	if err != nil || insight.Text == "" {
		return err
	}
	r.Say("%s: %s", evaluator, insight.Text)
	return c.remember(r, "insight", func(m *Memory) { m.ArchitecturalInsights = add(m.ArchitecturalInsights, insight) })
}

func (c *crew) evidence(run logbook.Run) string {
	text := fmt.Sprintf("run %d, %s", run.Number, run.Status)
	if run.Value != nil {
		text += " at " + c.e.Format(*run.Value)
	}
	if run.Reason != "" {
		text += ": " + run.Reason
	}
	return shift.OneLine(text, 300)
}

func (c *crew) mark(run logbook.Run) string {
	return cmp.Or(run.ID, fmt.Sprintf("%s-%d-%d", c.e.Name, c.e.Segment, run.Number))
}

// absorb brings the memory up to the log, whoever made its runs. It takes in each once.
func (c *crew) absorb(m *Memory) {
	seen := slices.IndexFunc(c.e.Runs, func(run logbook.Run) bool { return c.mark(run) == m.LastRun })
	for _, run := range c.e.Runs[seen+1:] {
		if run.Decision == logbook.Pending && run.Number == c.e.Last().Number {
			break
		}
		c.record(m, run)
		m.LastRun = c.mark(run)
	}
	m.BestConfig = nil
	best, found := c.e.Best()
	if !found {
		return
	}
	baseline, _ := c.e.Baseline()
	site, _ := c.e.Site()
	m.BestConfig = &Best{
		Experiment: c.e.Name, Metric: c.e.Metric, Value: *best.Value, Baseline: *baseline.Value, Run: best.Number, Commit: best.Commit, Branch: site.Branch,
		Changes: []string{},
	}
	for _, run := range last(c.e.Kept(), mostLogged) {
		m.BestConfig.Changes = append(m.BestConfig.Changes, shift.OneLine(run.Description, longestText))
	}
}

func (c *crew) record(m *Memory, run logbook.Run) {
	text := cmp.Or(shift.OneLine(run.Description, longestText), fmt.Sprintf("Run %d", run.Number))
	key := gist(text)
	again := slices.ContainsFunc(last(m.ExperimentLog, recent), func(old Entry) bool { return old.Experiment == c.e.Name && gist(old.Hypothesis) == key })
	m.ExperimentLog = append(m.ExperimentLog, Entry{c.e.Name, run.Number, text, string(run.Status), run.Value, shift.OneLine(run.Reason, 300)})
	m.HypothesisQueue = slices.DeleteFunc(m.HypothesisQueue, func(n Note) bool { return gist(n.Text) == key && cmp.Or(n.Experiment, c.e.Name) == c.e.Name })
	baseline, _ := c.e.Baseline()
	// A try that changed nothing says nothing of its idea, which may have one more.
	untried := run.Status == logbook.Discarded && run.Value == nil && len(run.Files)+len(run.Refused) == 0 && !again
	if run.Status == logbook.Kept || run.Status == logbook.Completed || run.Number < baseline.Number || baseline.Value == nil || untried {
		return
	}
	failed := Note{Text: text, By: evaluator, Experiment: c.e.Name, Run: run.Number, Evidence: c.evidence(run)}
	if len(c.tried) > 0 && run.ID == c.tried[len(c.tried)-1].ID {
		failed.Change = c.change
	}
	m.FailedApproaches = add(m.FailedApproaches, failed)
}
