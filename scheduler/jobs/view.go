package jobs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/internal/suggest"
)

// List returns every job, oldest first, those that are done or cannot be read included.
func (e *Engine) List() ([]Job, error) {
	rows, err := all(e.DB, scanJob, selectJobs+`ORDER BY id`)
	if err != nil {
		return nil, err
	}
	runs, err := all(e.DB, scanRun, selectRuns+`WHERE id IN (SELECT last_run FROM jobs)`)
	if err != nil {
		return nil, err
	}
	last := make(map[int64]*Run, len(runs))
	for _, rec := range runs {
		last[rec.Job] = &rec.Run
	}
	jobs := make([]Job, len(rows))
	for i, r := range rows {
		r.Last = last[r.ID]
		jobs[i] = r.Job
	}
	return jobs, nil
}

// Get returns a job by its number.
func (e *Engine) Get(id int64) (Job, error) {
	r, err := loadJob(e.DB, id)
	if err != nil {
		return Job{}, err
	}
	last, err := first(e.DB, scanRun, selectRuns+`WHERE id = ?`, r.lastRun)
	if last != nil {
		r.Last = &last.Run
	}
	return r.Job, err
}

// Find returns a job by its number, or by its name in any letter case. Of namesakes it takes the one that is not done, or the newest.
func (e *Engine) Find(numberOrName string) (Job, error) {
	text := strings.ToLower(strings.Join(strings.Fields(numberOrName), " "))
	if id, ok := number(text); ok {
		return e.Get(id)
	}
	id, err := first(e.DB, scanNumber, `SELECT id FROM jobs WHERE name = ? AND name != '' ORDER BY state = 'done', id DESC LIMIT 1`, text)
	if err != nil {
		return Job{}, err
	} else if id != 0 {
		return e.Get(id)
	}
	rows, err := all(e.DB, scanJob, selectJobs+`WHERE name != ''`)
	if err != nil {
		return Job{}, err
	}
	names := make([]string, len(rows))
	for i, r := range rows {
		names[i] = r.Name
	}
	return Job{}, fmt.Errorf("%w called %q%s", ErrNoJob, numberOrName, cmp.Or(suggest.Hint(text, names), "; `/schedule list` shows the jobs"))
}

// History returns the newest lines of a job's history, or with id 0 of all jobs', newest first. A limit of 0 is none.
func (e *Engine) History(id int64, limit int) ([]Run, error) {
	if limit <= 0 {
		limit = -1
	}
	where := `WHERE ?1 = 0`
	if id != 0 {
		if _, err := loadJob(e.DB, id); err != nil {
			return nil, err
		}
		where = `WHERE job = ?1`
	}
	records, err := all(e.DB, scanRun, selectRuns+where+` ORDER BY id DESC LIMIT ?2`, id, limit)
	if err != nil {
		return nil, err
	}
	runs := make([]Run, len(records))
	for i, rec := range records {
		runs[i] = rec.Run
	}
	return runs, nil
}

// Upcoming returns the soonest due times up to until (zero: any), at most limit of them. A job may be there more than once.
func (e *Engine) Upcoming(until time.Time, limit int) ([]Occasion, error) {
	// A job that is not among the first by its next time has no time among the first.
	rows, err := all(e.DB, scanJob, selectJobs+`WHERE next IS NOT NULL AND fault = '' ORDER BY next, id LIMIT ?`, max(limit, 0))
	if err != nil {
		return nil, err
	}
	zone := e.Zone()
	var soonest []Occasion
	for _, r := range rows {
		cal, err := calendarOf(e.DB, r, zone)
		if err != nil {
			return nil, err
		}
		for t := r.Next; !t.IsZero() && (until.IsZero() || !t.After(until)); t = cal.dueAfter(t) {
			at, _ := slices.BinarySearchFunc(soonest, t, func(o Occasion, t time.Time) int { return cmp.Or(o.At.Compare(t), -1) })
			if at >= limit {
				break
			}
			soonest = slices.Insert(soonest[:min(len(soonest), limit-1)], at, Occasion{t.In(zone), r.Job})
		}
	}
	return soonest, nil
}
