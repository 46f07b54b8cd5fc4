package jobs

import (
	"database/sql"
	"encoding/json"
	"time"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/store"
)

// A change is one transaction, at one moment, in one zone and under one set of settings.
type change struct {
	e        *Engine
	tx       *sql.Tx
	now      time.Time
	zone     *time.Location
	settings *config.Values

	// prepared pays when many jobs are due at once. The statements end with the transaction.
	prepared map[string]*sql.Stmt
	// after holds what must happen only if the commit does.
	after []func()
	// recount is set when the number of active jobs may have changed.
	recount bool
}

// commit makes a change, synced, with the engine locked. apply must not call the desk.
func (e *Engine) commit(apply func(*change) error) error {
	c := &change{e: e, zone: e.Zone(), settings: e.currentSettings(), prepared: map[string]*sql.Stmt{}}
	before := e.load.Load()
	err := e.write(c, apply)
	if *e.load.Load() != *before && e.Changed != nil {
		e.Changed()
	}
	return err
}

func (e *Engine) write(c *change, apply func(*change) error) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	l := *e.load.Load()
	var next time.Time
	err := e.DB.Write(store.Synced, func(tx *sql.Tx) (err error) {
		c.tx, c.now = tx, e.Clock.Now().Truncate(time.Millisecond)
		if err = apply(c); err == nil {
			next, err = l.survey(c, c.recount || !l.counted)
		}
		return err
	})
	if err != nil {
		return err
	}
	for _, act := range c.after {
		act()
	}
	e.next, l.running = next, len(e.going)
	e.load.Store(&l)
	return nil
}

// manage is commit for a change from outside, which the loop has to look at.
func (e *Engine) manage(apply func(*change) error) error {
	defer e.ring()
	return e.commit(apply)
}

func (c *change) then(act func()) { c.after = append(c.after, act) }

func (c *change) statement(text string) (*sql.Stmt, error) {
	if c.prepared[text] == nil {
		statement, err := c.tx.Prepare(text)
		if err != nil {
			return nil, err
		}
		c.prepared[text] = statement
	}
	return c.prepared[text], nil
}

func (c *change) result(text string, args ...any) (sql.Result, error) {
	statement, err := c.statement(text)
	if err != nil {
		return nil, err
	}
	return statement.Exec(args...)
}

func (c *change) exec(text string, args ...any) error {
	_, err := c.result(text, args...)
	return err
}

func (c *change) affected(text string, args ...any) (int64, error) {
	result, err := c.result(text, args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

func (c *change) insert(text string, args ...any) (id int64, err error) {
	result, err := c.result(text, args...)
	if err != nil {
		return 0, err
	}
	return result.LastInsertId()
}

// Each calls scan for every row of a query.
func (c *change) Each(scan func(*sql.Rows) error, query string, args ...any) error {
	statement, err := c.statement(query)
	if err != nil {
		return err
	}
	rows, err := statement.Query(args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// save writes how a job stands, and leaves its Spec alone.
func (c *change) save(r *row) error {
	c.recount = c.recount || r.State != r.stored
	r.stored = r.State
	through := r.through
	c.then(func() { c.e.steps.reached(through) })
	return c.exec(`UPDATE jobs SET state = ?, problem = ?, next = ?, utc_offset = ?, through = ?, spent = ?, failures = ?, last_run = ? WHERE id = ?`,
		string(r.State), r.Problem, stamp(r.Next), r.offset, r.through.UnixMilli(), stamp(r.spent), r.Failures, r.lastRun, r.ID)
}

// saveRun adds a line to the history, or writes one that is there.
func (c *change) saveRun(rec *record) error {
	text, err := json.Marshal(detail{&rec.Report, &rec.progress})
	if err != nil {
		return err
	}
	if rec.ID != 0 {
		return c.exec(`UPDATE job_runs SET outcome = ?, until = ?, count = ?, lane = ?, detail = ? WHERE id = ?`,
			string(rec.Outcome), rec.Until.UnixMilli(), rec.Count, int(rec.lane), string(text), rec.ID)
	}
	rec.ID, err = c.insert(`INSERT INTO job_runs (job, outcome, due, until, count, lane, place, detail) VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
		rec.Job, string(rec.Outcome), rec.Due.UnixMilli(), rec.Until.UnixMilli(), rec.Count, int(rec.lane), rec.place, string(text))
	return err
}
