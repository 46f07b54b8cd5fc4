package jobs

import (
	"database/sql"
	"time"

	"github.com/oa/oa/scheduler/when"
)

const (
	// believeAfter is how long a clock must stay back before jobs follow it. One that has lost its battery is usually set sooner.
	believeAfter = 10 * time.Minute
	// sleepSize is the least gap in the passing of time that counts as a sleep.
	sleepSize = 30 * time.Second
	// A step back of farBack or more is told to the owner.
	farBack = 24 * time.Hour
)

// steps is what the engine knows of the unevenness of time.
type steps struct {
	// highest is the latest moment to which any job has been moved.
	highest time.Time
	// backSince is set while the clock is behind highest, to the earliest that it has shown.
	backSince time.Time
	// The last pass was at wall, or at steady by Go's clock, and asked to be woken at until.
	wall, steady, until time.Time
	// woke is when, by Go's clock, the engine started or the machine last woke.
	woke time.Time
}

func (s *steps) reached(t time.Time) { s.highest = later(s.highest, t) }

func (s *steps) notice(now time.Time) {
	// Go's clock stops during a suspend on some systems. On the others, a sleep shows as a wait that ended late.
	slept := now.Sub(s.wall)-time.Since(s.steady) > sleepSize || !s.until.IsZero() && now.Sub(s.until) > sleepSize
	s.wall, s.steady = now, time.Now()
	if slept || s.woke.IsZero() {
		s.woke = s.steady
	}
	switch {
	case !now.Before(s.highest):
		s.backSince = time.Time{}
	case s.backSince.IsZero() || now.Before(s.backSince):
		s.backSince = now
	}
}

// waitFor returns when the engine has to look again, given the earliest due time.
func (s *steps) waitFor(next time.Time) time.Time {
	s.until = next
	if believe := s.backSince.Add(believeAfter); !s.backSince.IsZero() && (next.IsZero() || believe.Before(next)) {
		s.until = believe
	}
	if s.until.Before(s.wall) && !s.until.IsZero() {
		// More is due already, which is no sign of a sleep.
		s.until = s.wall
	}
	return s.until
}

// followClock brings the jobs back to a clock that went back and has stayed there. Until then they wait for it to catch up.
func (c *change) followClock() error {
	s := &c.e.steps
	back := s.backSince
	if back.IsZero() || c.now.Sub(back) < believeAfter {
		return nil
	}
	ahead, err := all(c, scanJob, selectJobs+`WHERE through > ?`, c.now.UnixMilli())
	if err != nil {
		return err
	}
	c.then(func() { s.highest, s.backSince = c.now, time.Time{} })
	for _, r := range ahead {
		if err := c.rewind(r, back); err != nil {
			return err
		}
	}
	if len(ahead) == 0 || s.highest.Sub(back) < farBack {
		return nil
	}
	return c.tellClockWentBack(s.highest, back)
}

const neverBegun = `outcome IN ('merged', 'missed', 'skipped', 'paused')`

// rewind gives a job back its due times after a moment, but for those that have had a run.
func (c *change) rewind(r *row, back time.Time) error {
	if r.State == Unreadable {
		return nil
	}
	returned, err := c.affected(`DELETE FROM job_runs WHERE job = ? AND due > ? AND `+neverBegun, r.ID, back.UnixMilli())
	if err != nil {
		return err
	}
	cut, err := all(c, scanRun, selectRuns+`WHERE job = ? AND until > ? AND `+neverBegun, r.ID, back.UnixMilli())
	if err != nil {
		return err
	}
	for _, rec := range cut {
		for _, kept := range (calendar{schedule: r.Schedule, zone: c.zone}).every(rec.Due, back) {
			rec.Until, rec.Count, rec.About = kept.last, kept.count, kept.about
		}
		if err := c.saveRun(rec); err != nil {
			return err
		}
	}
	if r.spent, err = first(c, scanMoment, `SELECT max(due) FROM job_runs WHERE job = ? AND count > 0`, r.ID); err != nil {
		return err
	}
	if r.State == Done && r.Problem == "" && returned > 0 {
		r.State = Active
	}
	if earlier := reachingBack(r.Schedule, r.through, back); earlier != r.Schedule {
		r.Schedule = earlier
		if err := c.saveWhole(r); err != nil {
			return err
		}
	}
	r.through = back
	return c.replan(r, back)
}

// reachingBack moves the start of a schedule that had begun, or was about to, to before back. Its times stay among the new ones.
// Otherwise "every 30 minutes", if it was asked for while the clock was years ahead, would wait for those years.
func reachingBack(s when.Schedule, reached, back time.Time) when.Schedule {
	start, err := time.Parse(time.RFC3339, s.Start)
	if err != nil || !start.After(back) {
		return s
	}
	const day = 24 * 60 * 60
	// A step of the schedule takes at most period seconds.
	period := max(int64(s.Stride), 1) * map[string]int64{"day": day, "week": 7 * day, "month": 31 * day, "year": 366 * day}[s.Unit]
	if s.Cron == "" {
		period = s.Seconds
	}
	if start.Unix() > reached.Unix()+period+1 {
		return s
	}
	behind := start.Unix() - back.Unix()
	switch {
	case period == 0:
		start = back
	case s.Unit == "month" || s.Unit == "year":
		// Four years keep a 29 February what it is.
		years := 4 * max(s.Stride, 1)
		start = start.AddDate(-years*(int(behind/(365*day))/years+1), 0, 0)
	default:
		start = time.Unix(start.Unix()-(behind/period+1)*period, 0).In(start.Location())
	}
	s.Start = start.Format(time.RFC3339)
	return s
}

func (c *change) replan(r *row, from time.Time) error {
	cal, err := calendarOf(c, r, c.zone)
	if err != nil {
		return err
	}
	r.plan(cal, from)
	return c.save(r)
}

func scanMoment(rows *sql.Rows) (time.Time, error) {
	var ms sql.NullInt64
	err := rows.Scan(&ms)
	return moment(ms), err
}
