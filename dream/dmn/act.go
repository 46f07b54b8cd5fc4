package dmn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/dream/lucid"
	"github.com/oa/oa/dream/proposal"
	"github.com/oa/oa/dream/research"
	"github.com/oa/oa/dream/research/logbook"
	"github.com/oa/oa/dream/shift"
	"github.com/oa/oa/dream/trial"
)

const (
	// changeSource begins the Source of the lucid changes that tasks make.
	changeSource    = "dmn/"
	experimentTries = 5
	maxFinding      = 2000
)

// act does the chosen task. One that comes to nothing is no failure of the cycle's.
func (c *round) act(r *shift.Run, t Task) (shift.End, error) {
	r.Say("Chose (%s, %d%%): %s", t.Category, t.Confidence, t.Title)
	r.Doing("%s", t.Title)
	do := c.findOut
	switch {
	case t.Category == Social:
		do = c.message
	case t.Category == Autoresearch:
		do = c.experiment
	case t.Edits:
		do = c.change
	}
	var o Outcome
	if err := do(r, &t, &o); err != nil {
		return shift.End{}, err
	}
	o.Task, o.Summary = new(t.stored()), fmt.Sprintf("%s (%s, %d%%): %s", t.Title, t.Category, t.Confidence, shift.OneLine(t.Result, 300))
	for _, e := range t.Evidence {
		o.Notes = append(o.Notes, "Evidence: "+e.String())
	}
	err := r.Do("finish", func(context.Context) error {
		if err := errors.Join(c.saveTasks(c.maker.Project, t.stored()), r.Publish(o), r.Report(c.describe(t, maxFinding))); err != nil || t.State != Done {
			return err
		}
		// With no To it goes to the owner, and never to a chat in which others read.
		notice := desk.Notice{Key: r.Key("notice"), Title: "While idle: " + t.Title, Text: c.describe(t, maxFinding), Priority: "low", At: c.Clock.Now()}
		if t.Category == Social {
			notice.Text, notice.Priority = proposal.Plain(t.Plan), ""
		}
		return c.Desk.Tell(notice)
	})
	if t.State != Done {
		return shift.Ended(shift.Done, "its task came to nothing"), err
	}
	return shift.Ended(shift.Done, "its task is done"), err
}

// message leaves the telling to act. No model is given a way to send anything.
func (c *round) message(_ *shift.Run, t *Task, _ *Outcome) error {
	t.State, t.Result = Done, "Told you: "+t.Plan
	return nil
}

func (c *round) orders(t *Task) string {
	return t.brief() + listed("The owner's standing orders", c.Orders)
}

func (c *round) change(r *shift.Run, t *Task, o *Outcome) error {
	record, err := c.Lucid.Implement(r.In("change"), lucid.Proposal{Title: t.Title, Text: c.orders(t), Source: fmt.Sprint(changeSource, t.Shift)}, false)
	if t.State, t.Change, t.Result = Failed, record.ID, record.Line(); record.State == lucid.Ready {
		t.State, o.Branch, o.Flags = Done, record.Branch, record.Flagged
	}
	return err
}

func (c *round) experiment(r *shift.Run, t *Task, o *Outcome) error {
	out, err := c.Lab.Drive(r.In("experiment"), research.Plan{Tries: experimentTries})
	if err != nil {
		return err
	}
	kept := 0
	for _, run := range out.Runs {
		if site, _ := out.Experiment.Site(); run.Status == logbook.Kept && run.Site == nil {
			kept, o.Branch, o.Flags = kept+1, site.Branch, append(o.Flags, run.Flags...)
		}
	}
	t.State, t.Result = Done, fmt.Sprintf("Runs: %d. Changes kept: %d. It ended because %s; see `/autoresearch status`.", len(out.Runs), kept, out.Reason)
	if out.State == shift.Failed {
		t.State = Failed
	}
	return nil
}

func (c *round) findOut(r *shift.Run, t *Task, _ *Outcome) (err error) {
	result := desk.Result{State: desk.Complete}
	if text := t.Title + "\n" + c.orders(t); c.model.Guided {
		result.Answer, err = c.ask(r, "find out", findPrompt, text, "", 300)
	} else {
		result, err = c.investigate(r, text)
	}
	if t.State, t.Result = Done, "Finding, unchecked: "+shift.OneLine(result.Answer, maxFinding); result.State != desk.Complete || strings.TrimSpace(result.Answer) == "" {
		t.State, t.Result = Failed, "Nothing was found out: "+cmp.Or(result.Error, "the model gave no answer")
	}
	return err
}

// investigate may run commands in a worktree that is then thrown away. With no sandbox, it only reads.
func (c *round) investigate(r *shift.Run, text string) (desk.Result, error) {
	turn := desk.Turn{Place: desk.Place{Origin: desk.DMN}, Task: findPrompt + "\n" + text, Rounds: mostRounds, Source: c.source(r)}
	if c.NoSandbox == "" {
		bench, err := trial.Open(r, trial.Site{Home: c.Lucid.Home, Name: c.source(r)}, trial.Guard{})
		if err != nil {
			return desk.Result{}, err
		}
		r.OnEnd(func(ctx context.Context, _ shift.End) error { return bench.Remove(ctx) })
		turn.Place = bench.Place
	}
	return r.Turn("find out", turn)
}

// windUp settles a task that the cycle's end has cut short. One that used up the cycle's own budget would do so again.
func (c *round) windUp(r *shift.Run, end shift.End) error {
	tasks, err := c.Tasks(c.maker.Project)
	at := slices.IndexFunc(tasks, func(t Task) bool { return t.Shift == r.Shift().ID && t.State == Running })
	if at < 0 {
		return err
	}
	t, left := tasks[at], r.Left()
	if t.State, t.Result = Interrupted, "It ended because "+end.Reason; left.Time <= 0 || left.Tokens <= 0 || left.Money <= 0 {
		t.State = Failed
	}
	return errors.Join(c.saveTasks(c.maker.Project, t), r.Publish(Outcome{Summary: fmt.Sprintf("%s (%s) was cut short", t.Title, t.Category), Task: &t}))
}
