package jobs

import "time"

const (
	// lateAfter is how long after its time a run counts as late, and missedAfter when SkipMissed gives it up.
	lateAfter   = time.Minute
	missedAfter = 5 * time.Minute
	// catchUpYield is how long a catch-up lets runs that are on time go first.
	catchUpYield = 10 * time.Minute
	// claimsAtOnce keeps one pass from holding the store for long. The next follows at once.
	claimsAtOnce = 64
)

// claimDue gives every due time that has come its line of history.
func (c *change) claimDue() error {
	due, err := all(c, scanJob, selectJobs+`WHERE next <= ? AND fault = '' ORDER BY next LIMIT ?`, c.now.UnixMilli(), claimsAtOnce)
	if err != nil {
		return err
	}
	for _, r := range due {
		if err := c.claim(r); err != nil {
			return err
		}
	}
	return nil
}

// claim moves a job past the present. Of the due times on the way, at most the last gets a run.
func (c *change) claim(r *row) error {
	if r.State == Unreadable {
		return c.setAside(r)
	}
	cal, err := calendarOf(c, r, c.zone)
	if err != nil {
		return err
	}
	open, err := c.stillOpen(r)
	if err != nil {
		return err
	}
	earlier, latest := cal.spans(r.Next, c.now)
	switch {
	case r.State != Active:
	case open != nil:
		err = c.behind(r, open, cal.including(earlier, latest))
	case r.SkipMissed && c.now.Sub(latest) > missedAfter:
		err = c.miss(r, cal.including(earlier, latest))
	default:
		err = c.catchUp(r, earlier, latest)
	}
	if err != nil {
		return err
	}
	r.plan(cal, c.now)
	return c.save(r)
}

// stillOpen returns the job's open run, unless that has waited so long that the job gives it up.
func (c *change) stillOpen(r *row) (*record, error) {
	open, err := openRun(c, r.ID)
	if err != nil || open == nil || !c.tooLate(r, open) {
		return open, err
	}
	return nil, c.giveUp(r, open)
}

func (c *change) tooLate(r *row, rec *record) bool {
	return r.SkipMissed && rec.Outcome == Waiting && !rec.ByHand() && !rec.underWay(r) && c.now.Sub(rec.Due) > missedAfter
}

// underWay tells whether a part of the run has been done, or it has only been put off for its model's sake.
// One whose record cannot be read may be, and is not written over as if it were new.
func (rec *record) underWay(r *row) bool {
	return rec.Outcome == Running || rec.lane != r.firstLane() || rec.Early > 0 || rec.Garbled
}

func (s Spec) firstLane() lane {
	if s.Command != "" {
		return commandLane
	}
	return modelLane
}

func (c *change) giveUp(r *row, rec *record) error {
	rec.Outcome = Missed
	if err := c.saveRun(rec); err != nil {
		return err
	}
	return c.tellMissed(r, rec.Due)
}

// behind accounts for due times that came while a run was open.
func (c *change) behind(r *row, open *record, spans []span) error {
	if open.underWay(r) {
		return c.skip(r, spans)
	}
	open.CatchesUp += total(spans)
	if err := c.saveRun(open); err != nil {
		return err
	}
	return c.account(r, Merged, spans)
}

// skip keeps to one line for all that came during one run.
func (c *change) skip(r *row, spans []span) error {
	if len(spans) == 1 && !spans[0].about && r.spent.IsZero() {
		grown, err := c.affected(`UPDATE job_runs SET until = ?, count = count + ? WHERE outcome = 'skipped' AND id = (SELECT max(id) FROM job_runs WHERE job = ?)`,
			spans[0].last.UnixMilli(), spans[0].count, r.ID)
		if err != nil || grown > 0 {
			return err
		}
	}
	return c.account(r, Skipped, spans)
}

func (c *change) miss(r *row, spans []span) error {
	if err := c.account(r, Missed, spans); err != nil {
		return err
	}
	return c.tellMissed(r, r.Next)
}

func (c *change) catchUp(r *row, earlier []span, latest time.Time) error {
	rec := &record{Run: Run{Due: latest, Count: 1}, place: c.now.UnixMilli()}
	outcome := Missed
	if !r.SkipMissed {
		outcome, rec.CatchesUp = Merged, total(earlier)
	}
	if err := c.account(r, outcome, earlier); err != nil || latest.IsZero() {
		return err
	}
	if c.now.Sub(latest) > lateAfter && !r.SkipMissed {
		rec.place += catchUpYield.Milliseconds()
	}
	return c.queue(r, rec)
}

// queue adds a run. The caller saves the job.
func (c *change) queue(r *row, rec *record) error {
	rec.Job, rec.Outcome, rec.Until, rec.lane = r.ID, Waiting, rec.Due, r.firstLane()
	err := c.saveRun(rec)
	r.lastRun = rec.ID
	return err
}

// account records due times that get no run of their own.
func (c *change) account(r *row, outcome Outcome, spans []span) error {
	for _, s := range spans {
		line := Run{Job: r.ID, Outcome: outcome, Due: s.first, Until: s.last, Count: s.count, Report: Report{About: s.about}}
		if err := c.saveRun(&record{Run: line}); err != nil {
			return err
		}
	}
	return nil
}

func total(spans []span) (count int) {
	for _, s := range spans {
		count += s.count
	}
	return count
}
