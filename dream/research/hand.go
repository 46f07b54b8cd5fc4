package research

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/oa/oa/agent/team/worktree"
	"github.com/oa/oa/dream/research/logbook"
	"github.com/oa/oa/dream/shift"
)

// A call is the spec of a shift that serves run_experiment or, with a Decision, log_experiment.
type call struct {
	Description string           `json:"description,omitempty"`
	Timeouts    timeouts         `json:"timeouts"`
	Decision    logbook.Decision `json:"decision,omitempty"`
	Notes       json.RawMessage  `json:"notes,omitempty"`
}

// A reply is that shift's Data.
type reply struct {
	Run   logbook.Run `json:"run"`
	Text  string      `json:"text,omitempty"`
	Error string      `json:"error,omitempty"`
}

// byHand measures or settles in a shift, so that it is as safe from a crash as the loop, and waits for that.
func (l *Lab) byHand(ctx context.Context, c call) (reply, error) {
	maker, err := l.maker(ctx, false)
	if err != nil {
		return reply{}, err
	}
	s, err := l.c.Engine.Start(shift.Order{Kind: HandKind, Maker: maker, Subject: c.Description, Attended: true}, c)
	if err != nil {
		return reply{}, err
	}
	ended, err := l.c.Engine.Wait(ctx, s.ID)
	if ctx.Err() != nil {
		_, _ = l.c.Engine.Stop(context.WithoutCancel(ctx), s.ID, "its call was interrupted")
	}
	var answer reply
	switch {
	case err != nil:
	case ended.State != shift.Done:
		err = errors.New(ended.Headline())
	case json.Unmarshal(ended.Data, &answer) != nil || answer.Error != "":
		err = errors.New(cmp.Or(answer.Error, "the run left no result"))
	}
	return answer, err
}

// workByHand gives its error to the tool, where a failed shift would also be told to the owner.
func (l *Lab) workByHand(r *shift.Run) (shift.End, error) {
	answer, err := l.serve(r)
	if shift.Halted(err) {
		return shift.End{}, err
	}
	if err != nil {
		return shift.Ended(shift.Done, "%v", err), r.Publish(reply{Error: err.Error()})
	}
	return shift.Ended(shift.Done, "run %d is %s", answer.Run.Number, outcomeWord(answer.Run)), r.Publish(answer)
}

func (l *Lab) serve(r *shift.Run) (answer reply, err error) {
	var c call
	if err := r.Spec(&c); err != nil {
		return answer, err
	}
	release, err := l.hold(r.Maker().Project, r.Shift().Name())
	if err != nil {
		return answer, err
	}
	defer release()
	s, o, err := l.open(r, nil, false)
	if err != nil {
		return answer, err
	}
	var note string
	switch s.timeouts = c.Timeouts; {
	case s.site.Base == "" && c.Decision == "":
		if answer.Run, err = s.baseline(r.In("baseline"), o.Header); answer.Run.Status == logbook.Kept {
			note = o.Why + " It is logged. Now change the files, and call run_experiment again."
		}
	case s.site.Base == "":
		err = errors.New("the experiment's worktree is gone; run_experiment measures a new baseline")
	case c.Decision == "":
		answer.Run, err = s.runCheckout(r, c)
		note = "The change is to " + shift.OneLine(strings.Join(answer.Run.Files, ", "), 500) + ". Call log_experiment: " + map[bool]string{true: "this is a real gain, which may be kept.", false: "discard takes the change back, and retry leaves it to work on."}[answer.Run.Gain]
	default:
		answer.Run, note, err = s.settle(r, c)
	}
	if err == nil && answer.Run.Decision != logbook.Pending {
		err = s.hook(r, after)
	}
	answer.Text = describe(s.e.Header, answer.Run)
	if c.Decision == "" {
		answer.Text += outputOf(answer.Run)
	}
	answer.Text += "\n" + strings.TrimSpace(note+" So far: "+standing(s.e)+".")
	for _, line := range s.skipped {
		answer.Text += "\n" + line
	}
	if len(s.steer) > 0 {
		answer.Text += "\nThe hooks say: " + strings.Join(s.steer, "\n")
	}
	return answer, err
}

// synced returns the owner's files as they were when they last matched a kept run.
func (s *study) synced() worktree.ID {
	_, runs := s.e.Site()
	for _, run := range slices.Backward(runs) {
		if run.Status == logbook.Kept && run.Checkout != "" {
			return worktree.ID(run.Checkout)
		}
	}
	return s.bench.Base
}

// checkout records the owner's files, and names those that differed from synced in a state, or with "" do now.
func (s *study) checkout(ctx context.Context, state worktree.ID) (owners *worktree.Tree, now worktree.ID, files []string, err error) {
	repo, err := s.bench.Repo(ctx)
	if err == nil {
		owners, err = repo.Checkout(ctx, s.site.Tree+"-checkout")
	}
	if err == nil {
		now, err = owners.Checkpoint(ctx)
	}
	if err != nil {
		return nil, "", nil, err
	}
	changes, err := repo.Changes(ctx, s.synced(), cmp.Or(state, now))
	return owners, now, workIn(changes), err
}

// runCheckout measures what has been changed in the checkout, in the worktree, where the best files can be swapped in at no risk to it.
func (s *study) runCheckout(r *shift.Run, c call) (logbook.Run, error) {
	if err := s.rewind(r); err != nil {
		return logbook.Run{}, err
	}
	if last := s.e.Last(); last.Decision == logbook.Pending && last.State != "" {
		if _, err := s.enter(r.In("pending"), decided(last, logbook.Retry)); err != nil {
			return last, err
		}
	}
	if err := s.hook(r, before); err != nil {
		return logbook.Run{}, err
	}
	run, err := s.attempt(r, func(r *shift.Run, run *logbook.Run) error {
		committed, err := shift.Step(r, "head", s.ownersHead)
		if run.Committed = string(committed); err != nil {
			return err
		}
		now, err := shift.Step(r, "copy", s.copyIn)
		run.Checkout, run.Description = string(now), shift.OneLine(c.Description, longestDescription)
		return err
	}, (*meter).change)
	if err != nil {
		return run, err
	}
	if len(run.Files)+len(run.Refused) == 0 {
		return run, errors.New("no file has changed since the last kept run, whose noise is known; change something first")
	}
	return s.enter(r, run)
}

func (s *study) copyIn(ctx context.Context) (worktree.ID, error) {
	owners, now, files, err := s.checkout(ctx, "")
	if err != nil || len(files) == 0 {
		return now, err
	}
	tree, err := s.bench.Tree(ctx)
	if err != nil {
		return "", err
	}
	work, err := owners.Pick(ctx, s.synced(), now, files, "Checkpoint")
	if err == nil {
		err = tree.Merge(ctx, s.synced(), work)
	}
	if conflict, ok := errors.AsType[*worktree.ConflictError](err); ok {
		err = fmt.Errorf("the loop has kept other changes to %s, %s; take those into the checkout, or begin anew with init_experiment", strings.Join(conflict.Paths, ", "), whereKept(s.site))
	}
	return now, err
}

func (s *study) settle(r *shift.Run, c call) (run logbook.Run, note string, err error) {
	run = s.e.Last()
	run.Description = cmp.Or(shift.OneLine(c.Description, longestDescription), run.Description, fmt.Sprintf("Run %d", run.Number))
	if len(c.Notes) > 0 {
		run.Notes = c.Notes
	}
	if err := maySettle(run, c.Decision); err != nil {
		return run, "", err
	}
	if c.Decision == logbook.Discard && run.Checkout != "" {
		if note, err = shift.Step(r, "take back", func(ctx context.Context) (string, error) { return s.takeBack(ctx, run) }); err != nil {
			return run, "", err
		}
	}
	if run, err = s.enter(r, decided(run, c.Decision)); run.Status == logbook.Kept {
		note = "It is committed " + whereKept(s.site) + ", and stays in the checkout."
	}
	return run, note, err
}

func maySettle(run logbook.Run, d logbook.Decision) error {
	switch {
	case run.Decision != logbook.Pending || run.State == "":
		return errors.New("no run waits to be logged; call run_experiment first")
	case d == logbook.Keep && !run.Gain:
		return fmt.Errorf("run %d cannot be kept: %s. Log it as discard or retry", run.Number, run.Reason)
	}
	return nil
}
