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
	"github.com/oa/oa/dream/trial"
)

// attempt makes a trial, and returns its run undecided. The worktree is as before it, but for a Gain, whose files are left there.
func (s *study) attempt(r *shift.Run, try func(*shift.Run, *logbook.Run) error, judge func(*meter) error) (logbook.Run, error) {
	run := logbook.Run{Number: s.next, Status: logbook.Completed, Decision: logbook.Pending}
	run.Stale = s.e.Last().Stale
	s.bench.Guard = s.guard()
	t := trial.Trial{Verify: func(r *shift.Run, o trial.Outcome) (trial.Judgement, error) {
		run.Files = workIn(o.Total)
		if err := judge(&meter{study: s, r: r, o: o, run: &run}); err != nil && !errors.Is(err, errSettled) {
			return trial.Judgement{}, err
		}
		if run.Gain {
			return trial.Judgement{Verdict: trial.Pending}, nil
		}
		return trial.Judgement{Verdict: trial.Discarded}, nil
	}}
	if try != nil {
		t.Try = func(r *shift.Run) error { return try(r, &run) }
	}
	o, err := s.bench.Run(r, t)
	if err != nil {
		return run, err
	}
	run.Files, run.State = workIn(o.Total), string(o.State)
	if run.Refused = slices.Concat(o.Refused, run.Refused); len(run.Refused) > 0 {
		run.Status, run.Gain, run.Value, run.Metrics, run.Samples, run.Readings = logbook.Completed, false, nil, nil, nil, nil
		run.Reason = "refused, since it changed " + strings.Join(run.Refused, ", ") + ": the benchmark, the checks and what is off limits may not change"
	}
	run.At, err = r.Now("ended")
	run.ID = fmt.Sprintf("%s-%d-%d", strings.TrimPrefix(s.site.Tree, treePrefix), run.Number, run.At.UnixMilli())
	return run, err
}

// workIn returns the changed files that are not the experiment's own.
func workIn(changes []worktree.Change) []string {
	return slices.DeleteFunc(worktree.Paths(changes), logbook.IsOwn)
}

// decided returns a run with what is to become of it.
func decided(run logbook.Run, d logbook.Decision) logbook.Run {
	run.Decision = d
	if run.Gain && d != logbook.Keep && d != logbook.Pending {
		// They are its own, and it will not be the best.
		run.Readings = nil
	}
	switch {
	case d == logbook.Keep:
		run.Status = logbook.Kept
	case d == logbook.Discard && run.Status == logbook.Completed:
		run.Status = logbook.Discarded
	}
	return run
}

// enter commits a run that is to be kept, and logs any. It is one step that no pause interrupts, and a crash repeats without harm.
// If the commit fails, the run is returned and logged as pending.
func (s *study) enter(r *shift.Run, run logbook.Run) (logbook.Run, error) {
	type entered struct {
		Run     logbook.Run
		Warning string
	}
	done, err := shift.Step(r, "enter", func(ctx context.Context) (entered, error) {
		ctx = context.WithoutCancel(ctx)
		tree, err := s.bench.Tree(ctx)
		if err == nil {
			// Nothing is committed that the log cannot take.
			_, err = s.Folder.Sound()
		}
		if err != nil {
			return entered{}, err
		}
		done := entered{Run: run}
		if run.Decision == logbook.Keep {
			if done.Run, err = s.commit(ctx, tree, run); err != nil {
				return done, err
			}
		}
		if err := s.Folder.Append(done.Run); err != nil {
			return done, err
		}
		if done.Run.Status == logbook.Kept && run.Site == nil {
			if err := tree.Repo().Branch(ctx, s.site.Branch, tree.Head()); err != nil {
				done.Warning = fmt.Sprintf("Run %d is committed, but %s was not moved to it: %v", run.Number, s.site.Branch, err)
			}
		}
		return done, nil
	})
	if err != nil {
		return run, err
	}
	s.e.Put(done.Run)
	s.next = max(s.next, run.Number+1)
	r.Say("%s", describe(s.e.Header, done.Run))
	if done.Warning != "" {
		r.Say("%s", done.Warning)
	}
	return done.Run, nil
}

const notCommitted = "; it could not be committed"

func (s *study) commit(ctx context.Context, tree *worktree.Tree, run logbook.Run) (logbook.Run, error) {
	run.Reason, _, _ = strings.Cut(run.Reason, notCommitted)
	if run.Site != nil {
		run.Commit = run.Site.Base
		return run, nil
	}
	result, err := json.Marshal(struct {
		RunID     string           `json:"runId"`
		Iteration int              `json:"iteration"`
		Status    logbook.Status   `json:"status"`
		Decision  logbook.Decision `json:"decision"`
		Samples   []float64        `json:"samples"`
	}{run.ID, run.Number, run.Status, run.Decision, run.Samples})
	metrics, failure := json.Marshal(run.Listed())
	if err != nil || failure != nil {
		return run, errors.Join(err, failure)
	}
	o := trial.Outcome{Head: tree.Head(), State: worktree.ID(run.State)}
	// With no difference left, this very commit was made just before a crash.
	if o.Total, err = tree.Repo().Changes(ctx, o.Head, o.State); err != nil {
		return run, err
	}
	o, err = trial.Settle(ctx, tree, o, trial.Judgement{
		Verdict: trial.Kept, Message: fmt.Sprintf("%s\n\n%s is %s, %s.", run.Description, s.e.Metric, s.e.Format(*run.Value), run.Reason),
		Trailers: []worktree.Trailer{{Key: "Autoresearch-Result", Value: string(result)}, {Key: "Autoresearch-Metrics", Value: string(metrics)}},
	})
	if run.Commit = string(o.Commit); o.Verdict == trial.Pending {
		run.Status, run.Decision, run.Reason = logbook.Completed, logbook.Pending, run.Reason+"; "+o.Reason
	}
	return run, err
}

// baseline measures the checkout's files in a new worktree. Its run is logged whether or not it worked.
func (s *study) baseline(r *shift.Run, header *logbook.Header) (logbook.Run, error) {
	r.Doing("measuring the baseline")
	base, err := shift.Step(r, "prepare", func(ctx context.Context) (worktree.ID, error) {
		tree, err := s.bench.Tree(ctx)
		if err != nil {
			return "", err
		}
		if err := s.lend(tree, harness(s.Folder)...); err != nil {
			return "", err
		}
		state, err := tree.Checkpoint(ctx)
		if err != nil || state == tree.Head() {
			return state, err
		}
		return tree.Commit(ctx, state, "Give the benchmark's scripts plain line ends")
	})
	if err != nil {
		return logbook.Run{}, err
	}
	s.site.Caution, err = shift.Step(r, "caution", func(ctx context.Context) (string, error) {
		repo, err := s.bench.Repo(ctx)
		if err != nil {
			return "", err
		}
		return repo.Caution(ctx, s.bench.Base)
	})
	if err != nil {
		return logbook.Run{}, err
	}
	unnamed := s.e.Metric == "" || s.e.Direction == ""
	run, err := s.attempt(r, nil, (*meter).baseline)
	if err != nil {
		return run, err
	}
	run.Description, s.site.Base = "baseline", string(base)
	decision := logbook.Discard
	if run.Gain {
		decision, run.Gain, run.Site, run.Checkout = logbook.Keep, false, new(s.site), string(s.bench.Base)
	}
	if _, measured := s.e.Baseline(); header != nil || unnamed && !measured && run.Site != nil {
		if header == nil && len(s.e.Runs) > 0 {
			s.e.Segment, s.e.Runs = s.e.Segment+1, nil
		}
		s.e.ID, s.e.Name = strings.TrimPrefix(s.site.Tree, treePrefix), cmp.Or(s.e.Name, title(s.Notes), "experiment")
		if err := r.Do("begin log", func(context.Context) error { return s.Folder.Begin(s.e.Header, run.At) }); err != nil {
			return run, err
		}
	}
	if run, err = s.enter(r, decided(run, decision)); err != nil {
		return run, err
	}
	return run, r.Do("drop trees", func(ctx context.Context) error {
		repo, err := s.bench.Repo(ctx)
		if err != nil {
			return err
		}
		return dropTrees(repo, cmp.Or(run.Site, &logbook.Site{}).Tree)
	})
}
