package dmn

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/oa/oa/dream/cycle"
	"github.com/oa/oa/dream/proposal"
	"github.com/oa/oa/dream/shift"
)

// groundsFor lists the sources of which a category has to cite one. It is nil for what is no category.
func groundsFor(category Category) []Source {
	switch category {
	case Directed:
		return []Source{FromDirective}
	case Autoresearch:
		return []Source{FromExperiment}
	case Social:
		return []Source{FromDirective, FromTalk, FromItem, FromMemory}
	case Exploration, Capability, Maintenance:
		return []Source{FromDirective, FromFile, FromCommit, FromTalk, FromMemory, FromItem}
	}
	return nil
}

// prune has code and then a critic attack each candidate, stores them all, and returns the best that is left, or nil.
func (c *round) prune(r *shift.Run, candidates []candidate) (*Task, error) {
	r.Doing("pruning")
	tasks, err := shift.Step(r, "check", func(ctx context.Context) ([]Task, error) { return c.check(ctx, r, candidates) })
	if err != nil {
		return nil, err
	}
	var best *Task
	for i := range tasks {
		t := &tasks[i]
		if t.Result == "" {
			if err := c.criticise(r.In("candidate %d", i+1), t); err != nil {
				return nil, err
			}
		}
		if t.Result == "" && (best == nil || t.rank() > best.rank()) {
			best = t
		}
	}
	var stored []Task
	for i := range tasks {
		if t := &tasks[i]; t != best {
			if t.Result == "" {
				t.Result = "another was better"
			}
			r.Say("Pruned %q: %s", t.Title, t.Result)
			stored = append(stored, t.stored())
		}
	}
	if best != nil {
		best.State = Running
		stored = append(stored, best.stored())
	}
	return best, r.Do("select", func(context.Context) error { return c.saveTasks(c.maker.Project, stored...) })
}

// rank puts the owner's orders first.
func (t Task) rank() int {
	if t.Category == Directed {
		return t.Confidence + 100
	}
	return t.Confidence
}

// check turns candidates into tasks, and gives a Result to each that it prunes.
func (c *round) check(ctx context.Context, r *shift.Run, candidates []candidate) (tasks []Task, _ error) {
	view, viewErr := cycle.Look(ctx, c.maker, c.Readable)
	earlier, earlierErr := c.settled()
	if err := errors.Join(viewErr, earlierErr); err != nil {
		return nil, err
	}
	for i, given := range candidates {
		t := Task{
			Key: r.Key(fmt.Sprint("candidate ", i+1)), Shift: r.Shift().ID, At: c.Now, State: Pruned, Confidence: percentOf(given.Confidence),
			Category: Category(strings.ToLower(shift.OneLine(string(given.Category), 20))), Title: shift.OneLine(given.Title, 72), Plan: shift.OneLine(given.Plan, 1000),
		}
		t.Edits = given.Edits && !slices.Contains([]Category{Exploration, Social, Autoresearch}, t.Category)
		if t.Evidence, t.Result = c.resolve(view, given); t.Result == "" {
			t.Result = c.fault(t, earlier)
		}
		if t.Result == "" {
			earlier = append(earlier, proposal.Proposal{Idea: t.idea()})
		}
		tasks = append(tasks, t)
	}
	return tasks, nil
}

// percentOf also takes a fraction, which models give whatever they are asked for.
func percentOf(confidence float64) int {
	if confidence < 1 {
		confidence *= 100
	}
	return int(min(max(confidence+0.5, 0), 100))
}

// settled returns all that must not come again: tasks, what a critic has lately pruned, dreams' proposals and other lucid changes.
func (c *round) settled() ([]proposal.Proposal, error) {
	earlier, proposalsErr := c.Proposals.Earlier(c.maker.Project)
	tasks, tasksErr := c.Tasks(c.maker.Project)
	changes, changesErr := c.Lucid.List(c.maker.Project)
	for _, t := range tasks {
		// An experiment is worth going on with once the project has changed, which its evidence sees to.
		if t.tried() && t.Category != Autoresearch || t.Criticised && c.Now.Sub(t.At) < day {
			earlier = append(earlier, proposal.Proposal{Idea: t.idea()})
		}
	}
	for _, change := range changes {
		if !strings.HasPrefix(change.Proposal.Source, changeSource) {
			earlier = append(earlier, proposal.Proposal{Idea: proposal.Idea{Title: change.Proposal.Title}})
		}
	}
	return earlier, errors.Join(proposalsErr, tasksErr, changesErr)
}

// resolve returns what a candidate cites, or says what of that is not there.
func (c *round) resolve(view cycle.View, given candidate) (cited []Evidence, fault string) {
	add := func(e Evidence) {
		if !slices.ContainsFunc(cited, func(other Evidence) bool { return other.Key == e.Key }) {
			cited = append(cited, e)
		}
	}
	if given.File != "" && given.Quote != "" {
		line, ok := view.Locate(proposal.Citation{Path: given.File, Quote: given.Quote})
		if !ok {
			return nil, "it quotes a line that is not in " + shift.OneLine(given.File, 80)
		}
		e := lineEvidence(line)
		e.Context = view.Around(line.Path, line.Line, c.contextSize())
		add(e)
	}
	for _, name := range given.Evidence[:min(len(given.Evidence), 3)] {
		var number int
		if _, err := fmt.Sscanf(strings.ToUpper(name), "E%d", &number); err != nil || number < 1 || number > len(c.Evidence) {
			return cited, fmt.Sprintf("it cites %q, which does not exist", shift.OneLine(name, 40))
		}
		e := c.Evidence[number-1]
		if _, ok := view.Locate(e.Line); e.Line.Path != "" && !ok {
			return cited, "it cites " + e.Name + ", which has changed since"
		}
		add(e)
	}
	return cited, ""
}

func (c *round) fault(t Task, earlier []proposal.Proposal) string {
	var cited []string
	for _, e := range t.Evidence {
		cited = append(cited, e.Name, e.Text, e.Context)
	}
	terms := t.idea().Terms()
	switch {
	case len(t.Evidence) == 0:
		return "it cites no evidence"
	case groundsFor(t.Category) == nil:
		return "it has no known category"
	case !t.cites(groundsFor(t.Category)...):
		return "its evidence does not bear out its category"
	case t.Title == "" || len(proposal.TermsOf(t.Plan)) < 3:
		return "it says too little"
	case t.Category != Autoresearch && terms.Shared(proposal.TermsOf(strings.Join(cited, " "))) == 0:
		return "it is not about its evidence"
	case t.Edits && c.NoEdits != "":
		return c.NoEdits
	case t.Category == Social && c.NoSocial != "":
		return c.NoSocial
	case t.Confidence < c.Least:
		return fmt.Sprintf("its confidence is below %d%% (dmn.minConfidence)", c.Least)
	}
	if p, repeats := proposal.Repeated(t.idea(), earlier); repeats {
		return fmt.Sprintf("it repeats %q", shift.OneLine(p.Title, 72))
	}
	return ""
}

const verdictSchema = `{"type":"object","properties":{"objection":{"type":"string","maxLength":240},"verdict":{"type":"string","enum":["keep","drop"]},` +
	confidenceSchema + `},"required":["objection","verdict","confidence"],"additionalProperties":false}`

// criticise asks in a conversation of its own, which has not seen the author's reasons. Only a clear yes keeps the task.
func (c *round) criticise(r *shift.Run, t *Task) error {
	text := fmt.Sprintf("Task (%s): %s\n%s", t.Category, t.Title, t.brief()) + listed("The owner's standing orders", c.Orders) + listed("Dealt with already", c.Earlier)
	reply, err := c.ask(r, "criticise", criticisePrompt, text, verdictSchema, 200)
	if err != nil {
		return err
	}
	answer, _ := cycle.Decode[struct {
		Objection, Verdict string
		Confidence         float64
	}](reply)
	verdict := strings.ToLower(answer.Verdict)
	if verdict != "keep" && verdict != "drop" {
		t.Result = "the critic's answer could not be read"
		return nil
	}
	if t.Confidence = min(t.Confidence, percentOf(answer.Confidence)); verdict == "drop" || t.Confidence < c.Least {
		t.Result, t.Criticised = "the critic objects: "+shift.OneLine(answer.Objection, 240), true
	}
	return nil
}
