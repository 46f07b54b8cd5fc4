package lucid

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/oa/oa/agent/team/worktree"
	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/dream/shift"
	"github.com/oa/oa/dream/trial"
	"github.com/oa/oa/internal/feature"
)

// AcceptKind is the kind of the shifts that Accept starts.
const AcceptKind = "accept"

// maxRebases bounds how often accepting begins again because the owner has just edited one of its files.
const maxRebases = 3

func (r Record) awaitsDecision() error {
	if r.State != Ready {
		return feature.Usagef("change %d is %s, and not waiting for review; `/dream review` lists those that are", r.ID, r.State)
	}
	return nil
}

// Accept starts the shift that rebases a change onto the maker's present files, tests it again, and makes it in
// their checkout, uncommitted. Unless that ends as Done, the checkout is as it was and the record stays Ready.
func (s *Service) Accept(m desk.Maker, id int64) (shift.Shift, error) {
	r, err := s.Get(id)
	if err != nil {
		return shift.Shift{}, err
	}
	if r.Project != m.Project {
		return shift.Shift{}, feature.Usagef("change %d belongs to %s; accept it there", id, r.Project)
	}
	if err := cmp.Or(r.awaitsDecision(), s.MayImplement(m)); err != nil {
		return shift.Shift{}, err
	}
	started, err := s.Engine.Start(shift.Order{Kind: AcceptKind, Maker: m, Subject: r.Proposal.Title, Attended: true}, id)
	if errors.Is(err, shift.ErrRunning) {
		err = fmt.Errorf("%q is being accepted, and %w; try again when that has ended", started.Subject, err)
	}
	return started, err
}

func (s *Service) accept(r *shift.Run) (shift.End, error) {
	var id int64
	if err := r.Spec(&id); err != nil {
		return shift.End{}, err
	}
	rec, err := shift.Step(r, "record", func(context.Context) (Record, error) { return s.Get(id) })
	if err != nil {
		return shift.End{}, err
	}
	var result landing
	for n := 1; n == 1 || result.Overtaken && n <= maxRebases; n++ {
		if result, err = s.rebase(r.In("rebase %d", n), rec, fmt.Sprintf("accept-%d-%d", r.Shift().ID, n)); err != nil {
			return shift.End{}, err
		}
	}
	if result.Refusal != "" {
		_, err := s.update(id, func(stored *Record) error {
			if stored.State == Ready {
				stored.Reason = result.Refusal
			}
			return nil
		})
		report := fmt.Sprintf("Change %d was not accepted: %s. Your files are as they were.\n", id, result.Refusal)
		if result.Checks.failed() {
			report += "\n" + fenced("", tail(result.Checks.Output, maxFeedback))
		}
		return shift.Ended(shift.Failed, "%s", result.Refusal), cmp.Or(err, r.Report(report))
	}
	report := fmt.Sprintf("Accepted change %d: %s\n\nOn top of your present work: %s. It is in your files now, not staged or committed.\n\n%s%s",
		id, rec.Proposal.Title, result.Checks.Words(), fileList(result.Files), result.Note)
	return shift.Ended(shift.Done, "the change is in your files"), r.Report(report)
}

// A landing is how one try to accept ended.
type landing struct {
	// Refusal says why nothing was changed. Overtaken is set if another try may do.
	Refusal   string
	Overtaken bool
	Checks    Checks
	Files     []worktree.Change
	Note      string
}

func (s *Service) rebase(r *shift.Run, rec Record, name string) (result landing, err error) {
	bench, err := trial.Open(r, trial.Site{Home: s.Home, Name: name, Web: rec.Web}, trial.Guard{})
	if err != nil {
		return result, err
	}
	r.OnEnd(func(ctx context.Context, end shift.End) error {
		if end.State == shift.Paused {
			return nil
		}
		return bench.Remove(ctx)
	})
	p, err := s.planFor(r, bench, rec.Checks.Command)
	if err != nil {
		return result, err
	}
	r.Say("Rebasing change %d onto your present files.", rec.ID)
	o, err := bench.Run(r, trial.Trial{
		Try: func(r *shift.Run) (err error) {
			result.Refusal, err = shift.Step(r, "merge", func(ctx context.Context) (string, error) { return merge(ctx, bench, rec) })
			return err
		},
		Verify: func(r *shift.Run, o trial.Outcome) (j trial.Judgement, err error) {
			if result.Refusal != "" {
				return trial.Judgement{Verdict: trial.Discarded, Reason: result.Refusal}, nil
			}
			if result.Checks, err = p.run(r, "checks", bench.Place, o.Total); result.Checks.failed() {
				return trial.Judgement{Verdict: trial.Discarded, Reason: "on top of your present work, " + result.Checks.Words()}, err
			}
			return trial.Judgement{Verdict: trial.Kept, Message: rec.Proposal.Title}, err
		},
	})
	if result.Refusal, result.Files = o.Reason, o.Total; err != nil || o.Verdict != trial.Kept {
		return result, err
	}
	return shift.Step(r, "land", func(ctx context.Context) (landing, error) { return s.land(ctx, rec.ID, bench.Base, o.Commit, result) })
}

// merge returns why the change does not fit, or "".
func merge(ctx context.Context, bench *trial.Bench, rec Record) (string, error) {
	tree, err := bench.Tree(ctx)
	if err != nil {
		return "", err
	}
	// The owner may have added to the branch, or deleted it.
	tip, err := tree.Repo().Tip(ctx, rec.Branch)
	if err = cmp.Or(err, tree.Reset(ctx, tree.Base)); err != nil {
		return "", err
	}
	tip = cmp.Or(tip, rec.Commit)
	if grows, err := tree.Repo().Grows(ctx, tip, rec.Base); err != nil {
		return "", err
	} else if !grows {
		// Its difference from Base would then delete the uncommitted work that Base holds.
		return "its branch has been rewritten; merge " + rec.Branch + " with git, or delete it to accept the change as oa made it", nil
	}
	err = tree.Merge(ctx, rec.Base, tip)
	if conflict, ok := errors.AsType[*worktree.ConflictError](err); ok {
		return "it conflicts with your work in " + names(conflict.Paths), nil
	}
	return "", err
}

func (s *Service) land(ctx context.Context, id int64, from, to worktree.ID, result landing) (landing, error) {
	rec, err := s.Get(id)
	if err != nil {
		return result, err
	}
	repo, err := s.repo(ctx, rec.Project)
	if err != nil {
		return result, err
	}
	// The change may delete or replace what is in no commit.
	before, err := repo.Checkout(ctx, fmt.Sprintf("before-change-%d-%s", id, from.Short()))
	if err != nil {
		return result, err
	}
	rec, err = s.update(id, func(r *Record) error {
		if r.State == Accepted {
			return nil
		}
		if err := r.awaitsDecision(); err != nil {
			return err
		}
		result.Checks.FailedBefore = false
		r.State, r.Reason, r.Checks = Accepted, "", result.Checks
		return repo.Apply(ctx, from, to)
	})
	if conflict, ok := errors.AsType[*worktree.ConflictError](err); ok {
		result.Refusal, result.Overtaken = "it would overwrite what you have in "+names(conflict.Paths), true
		return result, repo.Remove(before.Name)
	} else if err != nil {
		return result, err
	}
	if slices.ContainsFunc(result.Files, func(c worktree.Change) bool { return c.Status != worktree.Added }) {
		result.Note = "\nTo see a file as it was before: `" + before.ShowCommand() + "`\n"
	}
	if err := repo.DeleteBranch(context.WithoutCancel(ctx), rec.Branch); err != nil {
		result.Note += fmt.Sprintf("\nThe branch stays (%v).\n", err)
	}
	s.announce(rec)
	return result, nil
}

// Reject marks a Ready change as rejected and deletes its branch, unless the owner has worked on that. It returns a line that says so.
func (s *Service) Reject(ctx context.Context, id int64, reason string) (string, error) {
	done := fmt.Sprintf("Rejected change %d and deleted its branch.", id)
	r, err := s.update(id, func(r *Record) error {
		if err := r.awaitsDecision(); err != nil {
			return err
		}
		r.State, r.Reason = Rejected, shift.OneLine(reason, 500)
		repo, err := s.repo(ctx, r.Project)
		if err == nil {
			err = repo.DeleteBranch(ctx, r.Branch)
		}
		if err != nil {
			done = fmt.Sprintf("Rejected change %d. The branch stays (%v).", id, err)
		}
		return ctx.Err()
	})
	if err != nil {
		return "", err
	}
	s.announce(r)
	return done, nil
}

func names(paths []string) string { return shift.OneLine(strings.Join(paths, ", "), 300) }
