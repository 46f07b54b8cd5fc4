package lucid

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strings"

	"github.com/oa/oa/agent/team/worktree"
	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/dream/shift"
	"github.com/oa/oa/dream/trial"
	"github.com/oa/oa/internal/store"
)

var (
	//go:embed prompts/implement.md
	implementPrompt string
	//go:embed prompts/checked.md
	checkedPrompt string
	//go:embed prompts/again.md
	againPrompt string
)

const (
	treePrefix = "lucid-"
	// maxFeedback is how much of a failure the next try is shown, and maxClaim how much of a model's answer is kept.
	maxFeedback = 2500
	maxClaim    = 2000
)

// An implementation is one proposal's work. Its record is stored when that has ended.
type implementation struct {
	*Service
	Record
	bench *trial.Bench
	plan  plan
	// state is the files after the last try.
	state worktree.ID
}

// MayImplement says why a maker could have nothing implemented, as where there is no sandbox.
func (s *Service) MayImplement(m desk.Maker) error {
	return s.Desk.MayRun(desk.Place{Maker: m, Origin: desk.Lucid})
}

// Implement carries out one proposal as steps of r, which must be a part of the run of its own: r.In("proposal %d", n).
// The record is Ready or Discarded. An error is a halt, or means that the work could not be tried, as when the model is down.
func (s *Service) Implement(r *shift.Run, p Proposal, web bool) (Record, error) {
	p.Title = shift.OneLine(cmp.Or(p.Title, p.Text), maxTitle)
	begun, err := shift.Step(r, "record", func(context.Context) (Record, error) {
		return s.add(r.Key("record"), Record{Project: r.Maker().Project, Shift: r.Shift().ID, Proposal: p, State: Working, Web: web})
	})
	if err != nil {
		return begun, err
	}
	r.OnEnd(func(ctx context.Context, end shift.End) error {
		if end.State == shift.Paused {
			return nil
		}
		return s.abandon(ctx, begun.ID, "the work ended first, because "+end.Reason)
	})
	r.Say("Implementing: %s", p.Title)
	r.Doing("implementing %s", p.Title)
	work := &implementation{Service: s, Record: begun}
	failure := work.try(r)
	if shift.Halted(failure) {
		return begun, failure
	}
	if failure != nil {
		work.Commit, work.Reason = "", failure.Error()
	}
	done, err := shift.Step(r, "finish", work.finish)
	if err != nil {
		return begun, err
	}
	r.Say("%s", done.Line())
	return done, failure
}

func treeOf(id int64) string { return fmt.Sprint(treePrefix, id) }

func (w *implementation) try(r *shift.Run) (err error) {
	if w.bench, err = trial.Open(r, trial.Site{Home: w.Home, Name: treeOf(w.ID), Web: w.Web}, trial.Guard{}); err != nil {
		return err
	}
	w.Base = w.bench.Base
	if w.plan, err = w.planFor(r, w.bench, ""); err != nil {
		return err
	}
	before, err := w.plan.run(r, "checks before", w.bench.Place, nil)
	if err != nil {
		return err
	}
	w.Checks = Checks{Command: w.plan.Command, FailedBefore: before.failed()}
	if before.failed() {
		r.Say("Before any change, %s.", before.Words())
	}
	// What the checks have left behind is no part of the change.
	err = r.Do("tidy", func(ctx context.Context) error {
		tree, err := w.bench.Tree(ctx)
		if err != nil {
			return err
		}
		return tree.Reset(ctx, w.Base)
	})
	for n := 1; err == nil; n++ {
		var o trial.Outcome
		if o, err = w.attempt(r.In("try %d", n), n >= w.plan.Attempts); err != nil {
			break
		}
		w.state, w.Commit, w.Files, w.Reason, w.Flagged = o.State, o.Commit, o.Total, o.Reason, nil
		for _, flag := range o.Flags {
			w.Flagged = append(w.Flagged, flag.String())
		}
		if o.Verdict != trial.Retried {
			break
		}
		r.Say("Try %d: %s.", n, o.Reason)
	}
	return err
}

func (w *implementation) turn() desk.Turn {
	text := w.Proposal.Text
	if first, rest, _ := strings.Cut(text, "\n"); strings.TrimSpace(strings.TrimLeft(first, "#")) == w.Proposal.Title {
		text = strings.TrimSpace(rest)
	}
	prompt, turn := implementPrompt, desk.Turn{Place: w.bench.Place}
	if w.plan.Command != "" {
		prompt += checkedPrompt
	}
	if w.Reason != "" {
		prompt += againPrompt
	}
	if w.Checks.failed() {
		turn.Input = tail(w.Checks.Output, maxFeedback)
	}
	turn.Task = strings.NewReplacer("{title}", w.Proposal.Title, "{proposal}", text, "{command}", w.plan.Command, "{reason}", w.Reason).Replace(prompt)
	return turn
}

func (w *implementation) attempt(r *shift.Run, last bool) (trial.Outcome, error) {
	var result desk.Result
	return w.bench.Run(r, trial.Trial{
		Clean: true,
		Try: func(r *shift.Run) (err error) {
			if result, err = r.Turn("implement", w.turn()); err == nil && result.Unready {
				err = errors.New(result.Error)
			}
			w.Claim = tail(result.Answer, maxClaim)
			return err
		},
		Verify: func(r *shift.Run, o trial.Outcome) (trial.Judgement, error) {
			j := trial.Judgement{Verdict: trial.Retried}
			if last || len(o.Changes) == 0 {
				j.Verdict = trial.Discarded
			}
			unfinished := "the model did not finish: " + shift.OneLine(cmp.Or(result.Error, string(result.State)), 300)
			if len(o.Total) == 0 {
				if j.Verdict, j.Reason = trial.Discarded, "no file was changed"; result.State != desk.Complete {
					j.Reason += "; " + unfinished
				}
				return j, nil
			}
			checks, err := w.plan.run(r, "checks", w.bench.Place, o.Total)
			checks.FailedBefore = w.Checks.FailedBefore
			switch w.Checks = checks; {
			case checks.failed():
				j.Reason = checks.Words()
			case result.State != desk.Complete:
				// Half of a change often passes too.
				j.Reason = unfinished
			default:
				j = trial.Judgement{Verdict: trial.Kept, Message: w.Proposal.Title + "\n\nMade by oa in a lucid dream: " + checks.Words() + "."}
			}
			return j, err
		},
	})
}

// finish can be repeated: the worktree goes only once the record is stored.
func (w *implementation) finish(ctx context.Context) (Record, error) {
	repo, unopened := w.repo(ctx, w.Project)
	done, err := w.update(w.ID, func(stored *Record) error {
		if stored.State != Working {
			return nil
		}
		*stored = w.Record
		if stored.State = Discarded; unopened != nil || w.state == "" {
			return ctx.Err()
		}
		diff, err := repo.Diff(ctx, w.Base, w.state)
		if err != nil {
			return err
		}
		if w.Commit != "" {
			if stored.Caution, err = repo.Caution(ctx, w.Base); err != nil {
				return err
			}
			branch := fmt.Sprintf("oa/dream-%d-%s", w.ID, worktree.Slug(w.Proposal.Title))
			if err := repo.Branch(ctx, branch, w.Commit); err != nil {
				stored.Reason = "its branch could not be made: " + err.Error()
			} else {
				stored.State, stored.Branch, stored.NoGit = Ready, branch, !repo.HasGit()
			}
		}
		return cmp.Or(ctx.Err(), w.DB.Exec(store.Committed, `UPDATE lucid_changes SET diff = ? WHERE id = ?`, diff, w.ID))
	})
	if err == nil && unopened == nil {
		// Pruning gets what is left.
		_ = repo.Remove(treeOf(w.ID))
	}
	return done, err
}

var errSettled = errors.New("it has ended already")

// abandon discards a record whose work will not go on.
func (s *Service) abandon(ctx context.Context, id int64, reason string) error {
	r, err := s.update(id, func(r *Record) error {
		if r.State != Working {
			return errSettled
		}
		r.State, r.Reason = Discarded, reason
		return nil
	})
	if errors.Is(err, errSettled) {
		return nil
	} else if err != nil {
		return err
	}
	repo, err := s.repo(ctx, r.Project)
	if err != nil {
		return err
	}
	return repo.Remove(treeOf(id))
}
