package shift

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/oa/oa/internal/retain"
	"github.com/oa/oa/internal/store"
)

// Tables hold the shifts, their journals and their progress. Times are Unix milliseconds.
// The index shifts_running is what makes it impossible for two of a kind to run in a project.
var Tables = store.Tables{Part: "shifts", Steps: []string{`
CREATE TABLE shifts (
	id      INTEGER PRIMARY KEY AUTOINCREMENT,
	kind    TEXT NOT NULL,
	project TEXT NOT NULL,
	state   TEXT NOT NULL,
	updated INTEGER NOT NULL,
	record  TEXT NOT NULL,
	report  TEXT NOT NULL DEFAULT ''
) STRICT;
CREATE UNIQUE INDEX shifts_running ON shifts (kind, project) WHERE state = 'running';
CREATE INDEX shifts_updated ON shifts (updated);
CREATE TABLE shift_steps (
	shift INTEGER NOT NULL REFERENCES shifts ON DELETE CASCADE,
	name  TEXT NOT NULL,
	entry TEXT NOT NULL,
	PRIMARY KEY (shift, name)
) STRICT;
CREATE TABLE shift_lines (
	seq   INTEGER PRIMARY KEY AUTOINCREMENT,
	shift INTEGER NOT NULL REFERENCES shifts ON DELETE CASCADE,
	at    INTEGER NOT NULL,
	scope TEXT NOT NULL,
	text  TEXT NOT NULL,
	minor INTEGER NOT NULL
) STRICT;
CREATE INDEX shift_lines_shift ON shift_lines (shift, seq);`}}

// A record is a shift with the engine's own bookkeeping.
type record struct {
	Shift
	// Ending is set once it has been halted, so that a crash while it winds up does not set it going again.
	Ending *End `json:"ending,omitempty"`
	// Crashes counts those since it last finished a step. Closed is set when the daemon left it in good order.
	Crashes int  `json:"crashes,omitempty"`
	Closed  bool `json:"closed,omitempty"`
}

func (rec *record) save(tx *sql.Tx) error {
	text, err := json.Marshal(rec)
	if err == nil {
		_, err = tx.Exec(`UPDATE shifts SET state = ?, updated = ?, record = ? WHERE id = ?`, rec.State, rec.Updated.UnixMilli(), string(text), rec.ID)
	}
	return err
}

// A Filter chooses shifts. A zero field chooses all.
type Filter struct {
	Kind, Project string
	State         State
	// Since leaves out those that had ended by then.
	Since time.Time
	Limit int
}

// ErrNoShift means that there is none with that number, or none of that kind in the project.
var ErrNoShift = errors.New("there is no such work")

// List returns shifts, the newest first.
func (e *Engine) List(f Filter) ([]Shift, error) {
	records, err := e.load(`?1 IN ('', kind) AND ?2 IN ('', project) AND ?3 IN ('', state) AND (updated >= ?4 OR state = 'running') ORDER BY id DESC LIMIT ?5`,
		f.Kind, f.Project, f.State, f.Since.UnixMilli(), cmp.Or(f.Limit, -1))
	shifts := make([]Shift, len(records))
	for i, rec := range records {
		shifts[i] = e.current(rec)
	}
	return shifts, err
}

// Get returns one shift.
func (e *Engine) Get(id int64) (Shift, error) {
	rec, err := e.record(id)
	return e.current(rec), err
}

// Latest returns the shift of a kind that runs in a project, or else the newest.
func (e *Engine) Latest(kind, project string) (Shift, error) {
	records, err := e.load(`kind = ? AND project = ? ORDER BY state = 'running' DESC, id DESC LIMIT 1`, kind, project)
	if err != nil || len(records) == 0 {
		return Shift{}, cmp.Or(err, ErrNoShift)
	}
	return e.current(records[0]), nil
}

// current adds the time of the step that is under way.
func (e *Engine) current(rec record) Shift {
	if j := e.job(rec.ID); j != nil && rec.State == Running {
		rec.Spent = j.Shift().Spent
	}
	return rec.Shift
}

func (e *Engine) record(id int64) (record, error) {
	records, err := e.load(`id = ?`, id)
	if err != nil || len(records) == 0 {
		return record{}, cmp.Or(err, fmt.Errorf("%w: number %d", ErrNoShift, id))
	}
	return records[0], nil
}

func (e *Engine) load(where string, args ...any) (records []record, err error) {
	err = e.c.DB.Each(func(rows *sql.Rows) error {
		var rec record
		var row Shift
		var text []byte
		if err := rows.Scan(&row.ID, &row.Kind, &row.Maker.Project, &row.State, &text, &row.Report); err != nil {
			return err
		}
		if err := json.Unmarshal(text, &rec); err != nil {
			// One bad row must not hide the others, nor block its project.
			row.Title, row.Reason = row.Kind, "its record cannot be read: "+err.Error()
			rec = record{Shift: row, Ending: &End{Failed, row.Reason}, Crashes: hopeless}
		}
		rec.ID, rec.Report = row.ID, row.Report
		records = append(records, rec)
		return nil
	}, `SELECT id, kind, project, state, record, report FROM shifts WHERE `+where, args...)
	return records, err
}

// Lines returns a shift's progress after the line with that Seq.
func (e *Engine) Lines(id, after int64) (lines []Line, err error) {
	err = e.c.DB.Each(func(rows *sql.Rows) error {
		var line Line
		var at int64
		err := rows.Scan(&line.Seq, &at, &line.Text, &line.Minor)
		line.At = time.UnixMilli(at)
		lines = append(lines, line)
		return err
	}, `SELECT seq, at, text, minor FROM shift_lines WHERE shift = ? AND seq > ? ORDER BY seq`, id, after)
	return lines, err
}

// Prune deletes the shifts that ended before the retention, and says how many. A paused one stays.
func (e *Engine) Prune(ctx context.Context, round retain.Round) (string, error) {
	before, ok := round.Before(keepShifts)
	if !ok {
		return "", nil
	}
	old, err := e.load(`updated < ? AND state NOT IN ('running', 'paused')`, before.UnixMilli())
	for _, rec := range old {
		if err = cmp.Or(err, ctx.Err()); err == nil {
			err = e.c.DB.Exec(store.Committed, `DELETE FROM shifts WHERE id = ? AND state != 'running'`, rec.ID)
		}
	}
	if err != nil || len(old) == 0 {
		return "", err
	}
	return english.Plural(len(old), "record", "") + " of unattended work", nil
}
