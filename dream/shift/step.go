package shift

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/internal/store"
)

// An entry is a step in the journal. It is finished once it has a result or an error.
type entry struct {
	Result json.RawMessage `json:"result,omitempty"`
	Error  string          `json:"error,omitempty"`
	// Tries counts those that came to nothing, or for a command that may run only once, those that began.
	Tries int `json:"tries,omitempty"`
}

// A StepError is a step's own failure. Only its text is kept, so that it is the same after a restart:
// put what the work has to decide by in the step's result.
type StepError struct{ Step, Text string }

func (e *StepError) Error() string { return e.Text }

// A step is one that is under way.
type step struct {
	*Run
	name string
	entry
	// cost is charged with the next entry, in the same commit.
	cost Spent
	// recovered is set when the result is that of an earlier daemon's work.
	recovered bool
}

// Step does something of the kind's own, once, and returns its result through JSON.
// A crash before that is stored makes it run again, so do must be safe to repeat. It may take steps itself.
func Step[T any](r *Run, name string, do func(ctx context.Context) (T, error)) (T, error) {
	return journalled(r, name, func(*step) (result T, err error) {
		if err := r.halted(); err != nil {
			return result, err
		}
		return do(r.ctx)
	})
}

// Do is Step with no result.
func (r *Run) Do(name string, do func(ctx context.Context) error) error {
	_, err := Step(r, name, func(ctx context.Context) (struct{}, error) { return struct{}{}, do(ctx) })
	return err
}

// Now is the time as a step.
func (r *Run) Now(name string) (time.Time, error) {
	return Step(r, name, func(context.Context) (time.Time, error) { return r.e.c.Clock.Now(), nil })
}

// Sleep is a step that waits.
func (r *Run) Sleep(name string, d time.Duration) error {
	return r.Do(name, func(context.Context) error { return r.wait(d) })
}

func journalled[T any](r *Run, name string, do func(*step) (T, error)) (result T, err error) {
	s := &step{Run: r, name: r.scope + name}
	r.mu.Lock()
	twice := r.taken[s.name]
	r.taken[s.name], s.entry = true, r.journal[s.name]
	delete(r.journal, s.name)
	r.mu.Unlock()
	if twice {
		return result, r.broken(fmt.Errorf("a fault in oa: two steps are called %q", s.name))
	}
	if s.Result == nil && s.Error == "" {
		if err := s.settle(do(s)); err != nil {
			return result, err
		}
	}
	if s.Error != "" {
		return result, &StepError{s.name, s.Error}
	}
	// A fresh result goes through JSON too, so that what does not survive it shows without a crash.
	if err := json.Unmarshal(s.Result, &result); err != nil {
		return result, r.broken(fmt.Errorf("the journal is damaged at step %q: %w", s.name, err))
	}
	return result, nil
}

// settle stores how a step ended, unless a halt cut it short.
func (s *step) settle(result any, failure error) error {
	if errors.Is(failure, desk.ErrClosing) {
		s.cancel(desk.ErrClosing)
	}
	if failure != nil && s.ctx.Err() != nil {
		return s.halted()
	}
	if failure == nil {
		s.Result, failure = json.Marshal(result)
	}
	if failure != nil {
		s.Error = cmp.Or(failure.Error(), "it failed")
	}
	return s.note()
}

// note syncs the entry and its cost.
func (s *step) note() error {
	text, err := json.Marshal(s.entry)
	if err == nil {
		err = s.write(store.Synced, func(rec *record) {
			rec.Spent.Tokens, rec.Spent.Money, s.cost = rec.Spent.Tokens+s.cost.Tokens, rec.Spent.Money+s.cost.Money, Spent{}
			if (s.Result != nil || s.Error != "") && !s.recovered {
				rec.Crashes = 0
			}
		}, func(tx *sql.Tx) error {
			_, err := tx.Exec(`INSERT OR REPLACE INTO shift_steps (shift, name, entry) VALUES (?, ?, ?)`, s.id, s.name, string(text))
			return err
		})
	}
	if err != nil {
		return s.broken(err)
	}
	return nil
}

// wait returns early with a halt. Meanwhile a newer daemon may take over.
func (j *job) wait(d time.Duration) error {
	j.waits.Add(1)
	j.e.c.Changed()
	defer j.e.c.Changed()
	defer j.waits.Add(-1)
	for until := j.e.c.Clock.Now().Add(d); j.ctx.Err() == nil && j.e.c.Clock.Now().Before(until); {
		_ = j.e.c.Clock.Wait(j.ctx, until, nil)
	}
	return j.halted()
}
