package jobs

import (
	"database/sql"
	"fmt"
	"strings"
	"time"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/scheduler/when"
)

// A load is how much there is to do. It is kept in memory, since the daemon asks often and under its own locks.
type load struct {
	active, running int
	// open is set if a run is waiting or running, and counted once the tables have been read.
	open, counted bool
}

// survey brings l up to date, and returns the earliest due time.
func (l *load) survey(from reader, recount bool) (time.Time, error) {
	const coming = ` FROM jobs WHERE next IS NOT NULL AND fault = ''`
	var next sql.NullInt64
	err := from.Each(func(rows *sql.Rows) error { return rows.Scan(&next, &l.open) },
		`SELECT (SELECT min(next)`+coming+`), EXISTS (SELECT 1 FROM job_runs WHERE outcome IN ('waiting', 'running'))`)
	if err == nil && recount {
		var active int64
		active, err = first(from, scanNumber, `SELECT count(*)`+coming)
		l.active, l.counted = int(active), err == nil
	}
	return moment(next), err
}

// Busy tells whether a run is going. Runs that wait their turn are stored, and need not keep this daemon from making way for a newer one.
func (e *Engine) Busy() bool { return e.Running() > 0 }

// Running counts the runs that are going.
func (e *Engine) Running() int { return e.load.Load().running }

// Count counts the active jobs.
func (e *Engine) Count() int { return e.load.Load().active }

// Pending tells whether any run is still to come or to end.
func (e *Engine) Pending() bool {
	l := e.load.Load()
	return l.active > 0 || l.open || !l.counted
}

// Status is the jobs' line of `oa status`.
func (e *Engine) Status() feature.Status {
	var paused, failing, unreadable, waiting int
	err := e.DB.Each(func(rows *sql.Rows) error { return rows.Scan(&paused, &failing, &unreadable, &waiting) }, `SELECT
		count(*) FILTER (WHERE state = 'paused' AND problem = '' AND fault = ''), count(*) FILTER (WHERE state = 'paused' AND problem != '' AND fault = ''),
		count(*) FILTER (WHERE fault != ''), (SELECT count(*) FROM job_runs WHERE outcome = 'waiting') FROM jobs`)
	e.mu.Lock()
	next, trouble := e.next, e.trouble
	e.mu.Unlock()
	if err == nil {
		err = trouble
	}
	if err != nil {
		return feature.Status{Name: "jobs", State: "failing", Detail: err.Error()}
	}
	status := feature.Status{Name: "jobs", Healthy: unreadable == 0, State: "idle"}
	if e.Busy() {
		status.State = "running"
	} else if e.Pending() {
		status.State = "waiting"
	}
	var parts []string
	for _, part := range []struct {
		count int
		words string
	}{
		{e.Count(), "active"}, {e.Running(), "running"}, {waiting, "queued"}, {paused, "paused"},
		{failing, "paused after failing"}, {unreadable, "unreadable (see `/schedule list`)"},
	} {
		if part.count > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", part.count, part.words))
		}
	}
	if !next.IsZero() {
		parts = append(parts, "next "+when.Say(next, e.Clock.Now(), e.Zone()))
	}
	status.Detail = strings.Join(parts, ", ")
	return status
}
