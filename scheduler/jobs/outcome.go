package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/internal/amount"
	"github.com/oa/oa/scheduler/desk"
)

// mostCuts is how often a run that changed nothing is begun again, in case it is what brings oa down.
const mostCuts = 2

const cutShort = "oa stopped during the run"

// takeUp settles the runs that a crash or a shutdown left as running.
func (e *Engine) takeUp() error {
	left, err := all(e.DB, scanRun, selectRuns+`WHERE outcome IN ('waiting', 'running') AND outcome != 'waiting'`)
	if err != nil {
		return err
	}
	attempts := make([]*attempt, len(left))
	for i, rec := range left {
		attempts[i] = &attempt{rec: rec, ending: e.fate(rec)}
	}
	return e.commit(func(c *change) error {
		for _, a := range attempts {
			// An end that the last Serve saw, and could not write, says more than the record.
			if known := e.going[a.rec.Job]; known != nil && known.rec.ID == a.rec.ID {
				continue
			}
			if err := c.settle(a); err != nil {
				return err
			}
		}
		highest, err := first(c, scanMoment, `SELECT max(through) FROM jobs`)
		c.then(func() { e.steps.reached(highest) })
		return err
	})
}

func (e *Engine) fate(rec *record) *ending {
	end := &ending{cause: desk.ErrClosing}
	if rec.lane == commandLane {
		end.printed.Failure = cutShort
		return end
	}
	var err error
	if end.result, err = e.Desk.Fate(rec.key()); err != nil || rec.Garbled {
		// What cannot be shown to have changed nothing is not run again.
		end.result = desk.Result{State: desk.Running}
	}
	return end
}

// settleEnded records the attempts that have ended.
func (c *change) settleEnded() error {
	for _, job := range slices.Sorted(maps.Keys(c.e.going)) {
		if a := c.e.going[job]; a.ending != nil {
			c.then(func() { delete(c.e.going, job) })
			if err := c.settle(a); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *change) settle(a *attempt) error {
	r, err := loadJob(c, a.rec.Job)
	if errors.Is(err, ErrNoJob) {
		return nil
	} else if err != nil {
		return err
	}
	// The commit may fail and be made again, from the same start.
	rec, end := *a.rec, a.ending
	switch {
	case errors.Is(end.cause, errStopped) && end.result.State != desk.Complete:
		rec.Outcome = Stopped
		rec.spend(end.result)
	case errors.Is(end.err, desk.ErrClosing) || end.err != nil && end.cause != nil && errors.Is(end.err, context.Canceled):
		rec.Outcome = Waiting
	case end.err != nil:
		rec.Outcome, rec.Error = Failed, end.err.Error()
	case rec.lane == modelLane:
		rec.conclude(end)
	case end.cause != nil && end.printed.Failure != "":
		rec.Outcome, rec.Error = Interrupted, cutShort+", while its command was running"
	default:
		err = c.compare(r, &rec, a.command, end.printed)
	}
	switch {
	case err != nil:
		return err
	case rec.Outcome == Waiting:
		return c.saveRun(&rec)
	case rec.lane == modelLane && r.Command != "":
		if err := c.discharge(r, &rec, end.result); err != nil {
			return err
		}
	}
	return c.finish(r, &rec)
}

func (rec *record) spend(result desk.Result) {
	rec.Session = cmp.Or(result.Session, rec.Session)
	rec.Untrusted = cmp.Or(result.Untrusted, rec.Untrusted)
	rec.Tokens += result.Tokens
	rec.Money += result.Money
}

// conclude reads the end of a run's conversation.
func (rec *record) conclude(end *ending) {
	result := end.result
	rec.spend(result)
	switch result.State {
	case desk.Complete:
		rec.Outcome, rec.Answer, rec.Quiet = Ran, result.Answer, result.Quiet
		if rec.Failure != "" {
			rec.Outcome, rec.Error = Failed, rec.Failure
		}
	case desk.Stopped:
		rec.Outcome = Stopped
	case desk.Limit:
		rec.Outcome, rec.Answer, rec.Error = Failed, result.Answer, cmp.Or(result.Error, "it used up its budget")
	case desk.Unsent, desk.Interrupted:
		if len(result.Changed) > 0 {
			rec.Outcome, rec.Error = Interrupted, fmt.Sprintf("%s, after it had begun to change things (%s)", cutShort, listed(result.Changed))
		} else if rec.Cut++; rec.Cut > mostCuts {
			rec.Outcome, rec.Error = Interrupted, fmt.Sprintf("%s, %d times over; it changed nothing", cutShort, rec.Cut)
		} else {
			rec.Outcome = Waiting
		}
	case desk.Running:
		rec.Outcome, rec.Error = Interrupted, cutShort+", and what it had done is not known"
	default:
		if end.early {
			rec.Outcome = Waiting
			rec.Early++
		} else {
			rec.Outcome, rec.Error = Failed, cmp.Or(result.Error, "the task failed")
		}
	}
}

func listed(calls []string) string {
	const most = 5
	if len(calls) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(calls[:most], ", "), len(calls)-most)
	}
	return strings.Join(calls, ", ")
}

// finish records the end of a run, with what follows for its job and its notice.
func (c *change) finish(r *row, rec *record) error {
	rec.Ended = c.now
	answer := rec.Answer
	rec.Answer = clip(answer, keptAnswer)
	if err := c.saveRun(rec); err != nil {
		return err
	}
	rec.Answer = answer
	waiter := c.e.waiters[rec.ID]
	c.then(func() {
		logRun(r, rec)
		if waiter != nil {
			waiter <- rec.Run
			delete(c.e.waiters, rec.ID)
		}
	})
	if r.State == Unreadable {
		return c.setAside(r)
	}
	paused, err := c.tally(r, rec)
	switch {
	case err != nil:
		return err
	case paused:
		c.then(func() { log.Printf("%s: paused after %s", logName(r), amount.Of(r.Failures, "failed run")) })
		return c.tellPaused(r, rec)
	case waiter != nil:
		return nil
	}
	return c.tellResult(r, rec)
}

// tally counts the failures in a row, and pauses a job that has had too many.
func (c *change) tally(r *row, rec *record) (paused bool, err error) {
	failures := r.Failures + 1
	switch {
	case rec.Outcome == Ran || r.KeepOn && rec.Failure != "" && rec.Error == rec.Failure:
		failures = 0
	case rec.Outcome == Stopped || rec.ByHand():
		failures = r.Failures
	}
	if failures == r.Failures {
		return false, nil
	}
	r.Failures = failures
	if paused = r.State == Active && failures >= maxFailures.Get(c.settings); paused {
		r.State, r.Next = Paused, time.Time{}
		r.Problem = fmt.Sprintf("%s in a row; the last: %s", amount.Of(failures, "failed run"), rec.Error)
	}
	return paused, c.save(r)
}

// logName leaves out the task and the command, which are the owner's business.
func logName(r *row) string {
	if r.Name == "" {
		return fmt.Sprintf("job %d", r.ID)
	}
	return fmt.Sprintf("job %d %q", r.ID, r.Name)
}

func logRun(r *row, rec *record) {
	line := fmt.Sprintf("%s: %s", logName(r), rec.Outcome)
	if !rec.Started.IsZero() {
		line += fmt.Sprintf(" in %v", max(rec.Ended.Sub(rec.Started), 0))
	}
	if rec.Late {
		line += fmt.Sprintf(" (late by %v)", rec.Started.Sub(rec.Due).Round(time.Second))
	}
	log.Print(line)
}
