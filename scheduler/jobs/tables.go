package jobs

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/oa/oa/internal/store"
)

// Tables hold the jobs, their history, and what their commands last printed. Times are Unix milliseconds.
// The index job_runs_open is what makes it impossible for a job to overlap itself.
var Tables = store.Tables{Part: "jobs", Steps: []string{`
CREATE TABLE jobs (
	id         INTEGER PRIMARY KEY AUTOINCREMENT,
	spec       TEXT NOT NULL,
	name       TEXT NOT NULL,
	twin       TEXT NOT NULL,
	created    INTEGER NOT NULL,
	state      TEXT NOT NULL,
	problem    TEXT NOT NULL DEFAULT '',
	fault      TEXT NOT NULL DEFAULT '',
	next       INTEGER,
	utc_offset INTEGER NOT NULL DEFAULT 0,
	through    INTEGER NOT NULL,
	spent      INTEGER,
	failures   INTEGER NOT NULL DEFAULT 0,
	last_run   INTEGER NOT NULL DEFAULT 0,
	parent     INTEGER NOT NULL DEFAULT 0,
	root       INTEGER NOT NULL DEFAULT 0,
	depth      INTEGER NOT NULL DEFAULT 0,
	link       INTEGER NOT NULL DEFAULT 0,
	made       INTEGER NOT NULL DEFAULT 0,
	born       INTEGER NOT NULL DEFAULT 0,
	born_since INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX jobs_next ON jobs (next) WHERE next IS NOT NULL AND fault = '';
CREATE INDEX jobs_twin ON jobs (twin);
CREATE INDEX jobs_name ON jobs (name);
CREATE INDEX jobs_parent ON jobs (parent);
CREATE TABLE job_runs (
	id      INTEGER PRIMARY KEY AUTOINCREMENT,
	job     INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
	outcome TEXT NOT NULL,
	due     INTEGER NOT NULL,
	until   INTEGER NOT NULL,
	count   INTEGER NOT NULL,
	lane    INTEGER NOT NULL,
	place   INTEGER NOT NULL,
	detail  TEXT NOT NULL
) STRICT;
CREATE INDEX job_runs_job ON job_runs (job);
CREATE UNIQUE INDEX job_runs_open ON job_runs (job) WHERE outcome IN ('waiting', 'running');
CREATE INDEX job_runs_queue ON job_runs (lane, place) WHERE outcome = 'waiting';
CREATE TABLE job_outputs (
	job     INTEGER PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
	digest  TEXT NOT NULL,
	failure TEXT NOT NULL,
	output  TEXT NOT NULL,
	owed    TEXT NOT NULL
) STRICT;`}}

// A row is a job with the engine's own bookkeeping.
type row struct {
	Job
	// spec is the Spec as it is stored, and stored the State.
	spec   string
	stored State
	// fault is set once the owner has been told that the row cannot be read. It keeps the job from coming due.
	fault string
	// Every due time up to through has its line of history.
	through time.Time
	// Up to spent there are runs for times after through, which were made before the clock went back.
	spent time.Time
	// offset is that of the owner's zone at Next, in seconds, from which Next can be read as a time of day after the zone has changed.
	offset  int
	lastRun int64
	lineage
}

const selectJobs = `SELECT id, spec, created, state, problem, fault, next, utc_offset, through, spent, failures, last_run,
	parent, root, depth, link, made FROM jobs `

func scanJob(rows *sql.Rows) (*row, error) {
	var r row
	var created, next, through, spent sql.NullInt64
	err := rows.Scan(&r.ID, &r.spec, &created, &r.stored, &r.Problem, &r.fault, &next, &r.offset, &through, &spent, &r.Failures, &r.lastRun,
		&r.Parent, &r.root, &r.depth, &r.link, &r.made)
	if err != nil {
		return nil, err
	}
	r.State, r.Created, r.Next, r.through, r.spent = r.stored, moment(created), moment(next), moment(through), moment(spent)
	if err := r.decode(); err != nil {
		r.Spec, r.State, r.Next, r.Problem = Spec{}, Unreadable, time.Time{}, err.Error()
	}
	return &r, nil
}

func (r *row) decode() error {
	if err := json.Unmarshal([]byte(r.spec), &r.Spec); err != nil {
		return err
	}
	switch {
	case r.Task == "" && r.Command == "":
		return errors.New("it has neither a task nor a command")
	case r.State != Active && r.State != Paused && r.State != Done:
		return fmt.Errorf("its state is %q", r.State)
	}
	return r.Schedule.Check()
}

// A lane is a queue with its own limit, so that slow work of one kind does not hold up the other.
type lane int

const (
	commandLane lane = iota
	modelLane
)

// A record is a line of history with what is needed to go on with it after a restart.
type record struct {
	Run
	progress
	lane lane
	// place orders the lane's queue.
	place int64
}

type progress struct {
	// Failure is how the run's command failed, and Fresh is set if it showed a change that no run before it had seen.
	Failure string `json:"failure,omitempty"`
	Fresh   bool   `json:"fresh,omitempty"`
	// Cut counts the crashes and shutdowns that it met, and Early the tries that came before the model's server was ready.
	Cut   int `json:"cut,omitempty"`
	Early int `json:"early,omitempty"`
	// Garbled is set when the detail could not be read, so that it is not known what the run has done.
	Garbled bool `json:"-"`
}

type detail struct {
	*Report
	*progress
}

// key names the latest try for good.
func (rec *record) key() string { return fmt.Sprintf("job/%d/run/%d/%d", rec.Job, rec.ID, rec.Tries) }

const selectRuns = `SELECT id, job, outcome, due, until, count, lane, place, detail FROM job_runs `

func scanRun(rows *sql.Rows) (*record, error) {
	var rec record
	var due, until int64
	var text []byte
	if err := rows.Scan(&rec.ID, &rec.Job, &rec.Outcome, &due, &until, &rec.Count, &rec.lane, &rec.place, &text); err != nil {
		return nil, err
	}
	rec.Due, rec.Until = time.UnixMilli(due), time.UnixMilli(until)
	if err := json.Unmarshal(text, &detail{&rec.Report, &rec.progress}); err != nil {
		rec.Error, rec.Garbled = "its record cannot be read: "+err.Error(), true
	}
	return &rec, nil
}

func moment(ms sql.NullInt64) time.Time {
	if !ms.Valid {
		return time.Time{}
	}
	return time.UnixMilli(ms.Int64)
}

func stamp(t time.Time) sql.NullInt64 { return sql.NullInt64{Int64: t.UnixMilli(), Valid: !t.IsZero()} }

// A reader is the store or a transaction.
type reader interface {
	Each(scan func(*sql.Rows) error, query string, args ...any) error
}

func all[T any](from reader, scan func(*sql.Rows) (T, error), query string, args ...any) ([]T, error) {
	var found []T
	err := from.Each(func(rows *sql.Rows) error {
		one, err := scan(rows)
		found = append(found, one)
		return err
	}, query, args...)
	return found, err
}

// first returns the zero T if there is no row.
func first[T any](from reader, scan func(*sql.Rows) (T, error), query string, args ...any) (one T, err error) {
	found, err := all(from, scan, query, args...)
	if err != nil || len(found) == 0 {
		return one, err
	}
	return found[0], nil
}

func scanNumber(rows *sql.Rows) (n int64, err error) {
	err = rows.Scan(&n)
	return n, err
}

func loadJob(from reader, id int64) (*row, error) {
	r, err := first(from, scanJob, selectJobs+`WHERE id = ?`, id)
	if err == nil && r == nil {
		err = fmt.Errorf("%w %d; `/schedule list` shows the jobs", ErrNoJob, id)
	}
	return r, err
}

// openRun returns the job's run that is waiting or running, or nil.
func openRun(from reader, job int64) (*record, error) {
	return first(from, scanRun, selectRuns+`WHERE job = ? AND outcome IN ('waiting', 'running')`, job)
}
