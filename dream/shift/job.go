package shift

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/internal/store"
)

// windUpTime bounds what a kind does at its end.
const windUpTime = 2 * time.Minute

// A job is a shift while this daemon runs it.
type job struct {
	e      *Engine
	id     int64
	ctx    context.Context
	cancel context.CancelCauseFunc
	done   chan struct{}
	// began is when this daemon took it up.
	began time.Time
	waits atomic.Int32
	// refused is set once a step has not run because of a halt. What the kind returns after that does not count.
	refused atomic.Bool

	mu  sync.Mutex
	rec record
	// rec.Spent.Time is counted up to charged.
	charged time.Time
	journal map[string]entry
	taken   map[string]bool
	// said counts the lines of earlier daemons that the kind has yet to say again.
	said     map[saying]int
	minors   int
	failures int
	atEnd    []func(context.Context, End) error
	news     chan struct{}
}

// A halt is the error of every step once the shift has to end.
type halt struct{ End }

func (h *halt) Error() string { return h.Reason }

// Halted reports whether a step's error means that the shift is ending or being interrupted: its budget is spent, it was stopped,
// or the daemon is closing. Return such an error at once. Any other is the step's own failure, and the work may go on.
func Halted(err error) bool {
	_, ok := errors.AsType[*halt](err)
	return ok || errors.Is(err, desk.ErrClosing)
}

func newJob(e *Engine, rec record) *job {
	j := &job{
		e: e, id: rec.ID, rec: rec, done: make(chan struct{}), began: e.c.Clock.Now(), charged: time.Now(),
		journal: map[string]entry{}, taken: map[string]bool{}, said: map[saying]int{}, news: make(chan struct{}),
	}
	j.ctx, j.cancel = context.WithCancelCause(context.Background())
	if rec.Ending != nil {
		j.cancel(&halt{*rec.Ending})
	}
	return j
}

// Shift returns the record as it is now.
func (j *job) Shift() Shift {
	j.mu.Lock()
	defer j.mu.Unlock()
	s := j.rec.Shift
	if s.State == Running {
		s.Spent.Time += time.Since(j.charged)
	}
	return s
}

// halt makes the shift end. The first reason stands.
func (j *job) halt(end End) {
	if j.ctx.Err() != nil {
		return
	}
	// If this is not stored, a crash in the next moments sets the shift going again, within its budget.
	_ = j.write(store.Synced, func(rec *record) {
		if j.ctx.Err() == nil {
			rec.Ending = &end
			j.cancel(&halt{end})
		}
	}, nil)
}

// broken halts a shift whose journal cannot be kept, since nothing that it did would be safe from a crash.
func (j *job) broken(err error) error {
	j.cancel(&halt{End{Failed, err.Error()}})
	return j.halted()
}

// halted returns why no new step may begin, or nil.
func (j *job) halted() error {
	if j.checkTime(); j.ctx.Err() == nil {
		return nil
	}
	j.refused.Store(true)
	return context.Cause(j.ctx)
}

// dead reports whether a test has killed the daemon.
func (j *job) dead(point bool) bool {
	if j.e.c.Dead == nil || !j.e.c.Dead(point) {
		return false
	}
	j.cancel(desk.ErrClosing)
	j.refused.Store(true)
	return true
}

// write changes the record, charges the time, and stores that and also in one commit. Either function may be nil.
func (j *job) write(durability store.Durability, change func(*record), also func(*sql.Tx) error) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	point := durability == store.Synced
	if j.dead(point) {
		return desk.ErrClosing
	}
	now := time.Now()
	if j.rec.State == Running {
		j.rec.Spent.Time, j.rec.Updated, j.charged = j.rec.Spent.Time+now.Sub(j.charged), j.e.c.Clock.Now(), now
	}
	if change != nil {
		change(&j.rec)
	}
	err := j.e.c.DB.Write(durability, func(tx *sql.Tx) error {
		if also != nil {
			if err := also(tx); err != nil {
				return err
			}
		}
		return j.rec.save(tx)
	})
	if j.dead(point) {
		return desk.ErrClosing
	}
	return err
}

// run returns when the shift has ended, or has been left for the next daemon.
func (j *job) run() {
	r := &Run{job: j}
	var watching sync.WaitGroup
	watching.Go(r.watchTime)
	end, err := r.work()
	cause := context.Cause(j.ctx)
	j.cancel(&halt{end})
	watching.Wait()

	halted, isHalt := errors.AsType[*halt](cause)
	switch cut := cause != nil && (err != nil || j.refused.Load()); {
	case cut && isHalt:
		end = halted.End
	case cut, errors.Is(err, desk.ErrClosing):
		_ = j.write(store.Synced, func(rec *record) { rec.Closed = true }, nil)
		return
	case err != nil:
		end = End{Failed, err.Error()}
	}
	if end.State == "" || end.State == Running {
		end.State = Done
	}
	j.finish(end, err)
}

func (r *Run) work() (end End, err error) {
	defer rescue(&err)
	s := r.Shift()
	kind := r.e.kind(s.Kind)
	switch {
	case kind.Work == nil:
		return end, fmt.Errorf("this version of oa has no work of the kind %q", s.Kind)
	case r.rec.Crashes >= hopeless:
		return end, context.Cause(r.ctx)
	}
	if err := r.loadJournal(); err != nil {
		return end, err
	}
	if s.Restarts > 0 && r.ctx.Err() == nil {
		r.aside("going on from the last finished step")
	}
	return kind.Work(r)
}

// rescue turns a kind's panic into its failure, so that the daemon lives.
func rescue(err *error) {
	if p := recover(); p != nil {
		slog.Error("unattended work panicked", "panic", p, "stack", string(debug.Stack()))
		*err = fmt.Errorf("a fault in oa: %v; daemon.log in oa's home has the details", p)
	}
}

// finish lets the kind wind up, tells the owner, and stores the end last, so that a crash repeats the first two and loses neither.
func (j *job) finish(end End, failure error) {
	ctx, cancel := context.WithTimeout(context.Background(), windUpTime)
	defer cancel()
	for _, atEnd := range slices.Backward(j.atEnd) {
		if j.dead(true) {
			return
		}
		err := func() (err error) {
			defer rescue(&err)
			return atEnd(ctx, end)
		}()
		if err != nil {
			end.Reason += "; winding up failed: " + err.Error()
		}
	}
	if j.dead(true) {
		return
	}
	if err := j.tell(end); err != nil {
		slog.Warn("the end of unattended work was not told", "shift", j.id, "err", err)
	}
	err := j.write(store.Synced, func(rec *record) { rec.End, rec.Ending, rec.Doing = end, nil, "" }, func(tx *sql.Tx) (err error) {
		if end.State == Done {
			_, err = tx.Exec(`DELETE FROM shift_steps WHERE shift = ?`, j.id)
		} else if step, ok := errors.AsType[*StepError](failure); ok {
			// Resuming tries the fatal step again, where the journal would only repeat its error.
			_, err = tx.Exec(`UPDATE shift_steps SET entry = json_remove(entry, '$.error') WHERE shift = ? AND name = ?`, j.id, step.Step)
		}
		return err
	})
	if err != nil && !errors.Is(err, desk.ErrClosing) {
		slog.Error("the end of unattended work was not stored", "shift", j.id, "err", err)
	}
}

// tell gives notice of an end that the owner did not cause. Of a row of automatic failures, only the first is told.
func (j *job) tell(end End) error {
	s := j.Shift()
	s.End = end
	byOwner := end.State == Stopped || end.State == Paused && end.Reason != afterBreak
	if end.State != Failed && (byOwner || j.e.kind(s.Kind).Silent) {
		return nil
	}
	text := cmp.Or(s.Report, s.Subject)
	if s.Automatic && end.State == Failed {
		before, err := j.e.load(`kind = ? AND project = ? AND id < ? ORDER BY id DESC LIMIT 1`, s.Kind, s.Maker.Project, s.ID)
		if err != nil || len(before) > 0 && before[0].Automatic && before[0].State == Failed {
			return err
		}
		text = strings.TrimSpace(fmt.Sprintf("After %d failures in a row it starts no more by itself until you are back. This is the only notice.\n\n%s", mostFailures, s.Report))
	}
	return j.e.c.Desk.Tell(desk.Notice{
		Key: s.NoticeKey(), To: s.Maker, At: j.e.c.Clock.Now(),
		Title: OneLine(s.Headline(), 300), Text: text,
	})
}

func (j *job) loadJournal() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	err := j.e.c.DB.Each(func(rows *sql.Rows) error {
		var name string
		var text []byte
		var noted entry
		if err := rows.Scan(&name, &text); err != nil {
			return err
		}
		if err := json.Unmarshal(text, &noted); err != nil {
			return fmt.Errorf("the journal is damaged at step %q: %w", name, err)
		}
		j.journal[name] = noted
		return nil
	}, `SELECT name, entry FROM shift_steps WHERE shift = ?`, j.id)
	if err != nil {
		return err
	}
	return j.e.c.DB.Each(func(rows *sql.Rows) error {
		var line saying
		err := rows.Scan(&line.scope, &line.text)
		j.said[line]++
		return err
	}, `SELECT scope, text FROM shift_lines WHERE shift = ? AND NOT minor`, j.id)
}
