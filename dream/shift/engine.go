package shift

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/scheduler/alarm"
)

// Config is what an Engine needs.
type Config struct {
	DB   *store.DB
	Desk desk.Desk
	// Clock is the machine's if nil.
	Clock alarm.Clock
	// Changed, when set, hears that the answer of Busy, AlwaysOn, Unattended or Waiting may have changed.
	Changed func()
	// Dead, when set, is asked at each write, and once it says yes nothing more is stored. point is set before and after a synced one. It is for shifttest.
	Dead func(point bool) bool
}

// An Engine runs the shifts of all kinds. With none running, it has no goroutine and no timer.
type Engine struct {
	c Config
	// admitting is held from the decision to run a shift until it has its job, and guards recovered and closing.
	admitting          sync.Mutex
	recovered, closing bool

	mu        sync.Mutex
	kinds     map[string]Kind
	jobs      map[int64]*job
	listeners []func(Shift)
}

// ErrRunning means that one of that kind is running in the project already.
var ErrRunning = errors.New("only one runs at a time in a project")

const (
	// mostCrashes is how many crashes a shift goes on after while it finishes no step. At hopeless, not even its report is tried.
	mostCrashes = 3
	hopeless    = mostCrashes + 2
	// longBreak is how long an attended shift can be down and still go on by itself.
	longBreak  = 10 * time.Minute
	afterBreak = "oa was down for a while, and it works in your checkout, so it waits to be resumed"
)

// New returns an engine with no kinds.
func New(c Config) *Engine {
	if c.Clock == nil {
		c.Clock = alarm.System()
	}
	if c.Changed == nil {
		c.Changed = func() {}
	}
	return &Engine{c: c, kinds: map[string]Kind{}, jobs: map[int64]*job{}}
}

// Register adds kinds. All must be there before Serve.
func (e *Engine) Register(kinds ...Kind) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, kind := range kinds {
		e.kinds[kind.Name] = kind
	}
}

// OnEnded calls back with each shift that has ended or paused. Its followers and Close wait for the call, so that must wait for neither.
func (e *Engine) OnEnded(ended func(Shift)) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.listeners = append(e.listeners, ended)
}

// Serve goes on with the shifts that were running. When ctx ends it interrupts all, for the next daemon to go on with.
func (e *Engine) Serve(ctx context.Context) error {
	if err := e.Recover(); err != nil {
		return err
	}
	<-ctx.Done()
	e.Close()
	return ctx.Err()
}

// Recover is the first half of Serve.
func (e *Engine) Recover() error {
	e.admitting.Lock()
	defer e.admitting.Unlock()
	if e.recovered {
		return nil
	}
	// These are listed first, since one that was started before Serve may end at any moment.
	own := e.running()
	left, err := e.load(`state = 'running'`)
	for _, rec := range left {
		if slices.ContainsFunc(own, func(j *job) bool { return j.id == rec.ID }) {
			continue
		}
		if rec.Restarts++; !rec.Closed {
			rec.Crashes++
		}
		switch rec.Closed = false; {
		case rec.Ending != nil:
		case rec.Crashes > mostCrashes:
			rec.Ending = &End{Failed, fmt.Sprintf("oa went down %d times at the same step; see daemon.log in oa's home", rec.Crashes)}
		case rec.Attended && e.c.Clock.Now().Sub(rec.Updated) > longBreak:
			rec.Ending = &End{Paused, afterBreak}
		}
		err = errors.Join(err, e.relaunch(rec))
	}
	e.recovered = err == nil
	return err
}

// Close is the second half of Serve.
func (e *Engine) Close() {
	e.admitting.Lock()
	e.closing, e.recovered = true, true
	e.admitting.Unlock()
	jobs := e.running()
	for _, j := range jobs {
		j.cancel(desk.ErrClosing)
	}
	for _, j := range jobs {
		<-j.done
	}
}

// Start stores a shift and sets it going. spec is stored as JSON, for Run.Spec. With ErrRunning, it returns the one that is in the way.
func (e *Engine) Start(o Order, spec any) (Shift, error) {
	e.admitting.Lock()
	defer e.admitting.Unlock()
	kind := e.kind(o.Kind)
	if kind.Work == nil {
		return Shift{}, fmt.Errorf("there is no kind of work called %q", o.Kind)
	}
	if other, err := e.admit(o.Kind, o.Maker.Project); err != nil {
		return other, err
	}
	if o.Automatic {
		if err := e.Held(o.Kind, o.Maker.Project); err != nil {
			return Shift{}, err
		}
	}
	settings, err := e.c.Desk.Settings(o.Maker)
	if err != nil {
		return Shift{}, err
	}
	now := e.c.Clock.Now()
	o.Budget, o.Subject = o.Budget.filled(settings), OneLine(o.Subject, 200)
	rec := record{Shift: Shift{Order: o, End: End{State: Running}, Title: cmp.Or(kind.Title, kind.Name), Started: now, Updated: now}}
	if rec.Spec, err = json.Marshal(spec); err != nil {
		return Shift{}, err
	}
	err = e.c.DB.Write(store.Synced, func(tx *sql.Tx) error {
		err := tx.QueryRow(`INSERT INTO shifts (kind, project, state, updated, record) VALUES (?, ?, 'running', 0, '') RETURNING id`, o.Kind, o.Maker.Project).Scan(&rec.ID)
		if err != nil {
			return err
		}
		return rec.save(tx)
	})
	if err != nil {
		return Shift{}, err
	}
	e.launch(rec)
	return rec.Shift, nil
}

// A Renewal is what changes when a shift is resumed.
type Renewal struct {
	// Maker is who resumes it. The rest of the work has their rights.
	Maker desk.Maker
	// Budget is for the rest of the work. A zero field keeps what is left, or gives the settings' value anew if nothing is.
	Budget Budget
	// Spec, unless nil, replaces the shift's. The steps that are in the journal must still follow from it.
	Spec any
}

// Resume goes on with a shift that is paused, or that ended before it was done.
func (e *Engine) Resume(id int64, with Renewal) (Shift, error) {
	e.admitting.Lock()
	defer e.admitting.Unlock()
	rec, err := e.record(id)
	if err != nil {
		return Shift{}, err
	}
	if rec.State == Done {
		return rec.Shift, fmt.Errorf("%s is done, so there is nothing to resume", rec.Name())
	}
	if other, err := e.admit(rec.Kind, rec.Maker.Project); err != nil {
		return other, err
	}
	if with.Maker.Project != rec.Maker.Project {
		return rec.Shift, fmt.Errorf("%s belongs to %s; resume it from there", rec.Name(), rec.Maker.Project)
	}
	settings, err := e.c.Desk.Settings(with.Maker)
	if err == nil && with.Spec != nil {
		rec.Spec, err = json.Marshal(with.Spec)
	}
	if err != nil {
		return rec.Shift, err
	}
	now, old, fresh := e.c.Clock.Now(), rec.Budget, Budget{}.filled(settings)
	rec.Budget = Budget{
		Time:   renewed(old.Time, rec.Spent.Time, with.Budget.Time, fresh.Time),
		Tokens: renewed(old.Tokens, rec.Spent.Tokens, with.Budget.Tokens, fresh.Tokens),
		Money:  renewed(old.Money, rec.Spent.Money, with.Budget.Money, fresh.Money),
		Until:  with.Budget.Until,
	}
	if rec.Budget.Until.IsZero() && old.Until.After(now) {
		rec.Budget.Until = old.Until
	}
	if !rec.Budget.Until.IsZero() && with.Budget.Time == 0 && old.Time <= rec.Spent.Time {
		rec.Budget.Time = 0
	}
	rec.Maker, rec.End, rec.Ending, rec.Crashes, rec.Automatic, rec.Updated = with.Maker, End{State: Running}, nil, 0, false, now
	rec.Resumes++
	err = e.c.DB.Write(store.Synced, func(tx *sql.Tx) error {
		if err := tx.QueryRow(`SELECT coalesce(max(seq), 0) FROM shift_lines WHERE shift = ?`, id).Scan(&rec.ResumedAt); err != nil {
			return err
		}
		return rec.save(tx)
	})
	if err == nil {
		e.launch(rec)
	}
	return rec.Shift, err
}

func renewed[T int | float64 | time.Duration](bound, spent, more, fresh T) T {
	if more == 0 && spent < bound {
		return bound
	}
	return spent + cmp.Or(more, fresh)
}

// admit refuses a second shift of a kind in a project, and any while the daemon stops.
func (e *Engine) admit(kind, project string) (Shift, error) {
	if e.closing {
		return Shift{}, desk.ErrClosing
	}
	others, err := e.load(`kind = ? AND project = ? AND state = 'running'`, kind, project)
	if err != nil || len(others) == 0 {
		return Shift{}, err
	}
	return others[0].Shift, fmt.Errorf("%s is still running, and %w", others[0].Name(), ErrRunning)
}

// relaunch stores a record that has changed, and runs the shift.
func (e *Engine) relaunch(rec record) error {
	err := e.c.DB.Write(store.Synced, rec.save)
	if err == nil {
		e.launch(rec)
	}
	return err
}

func (e *Engine) launch(rec record) {
	j := newJob(e, rec)
	e.mu.Lock()
	e.jobs[rec.ID] = j
	e.mu.Unlock()
	e.c.Changed()
	go func() {
		j.run()
		e.announce(j.Shift())
		e.mu.Lock()
		if e.jobs[rec.ID] == j {
			delete(e.jobs, rec.ID)
		}
		e.mu.Unlock()
		close(j.done)
		e.c.Changed()
	}()
}

func (e *Engine) announce(s Shift) {
	if s.State == Running {
		return
	}
	e.mu.Lock()
	listeners := e.listeners
	e.mu.Unlock()
	for _, ended := range listeners {
		ended(s)
	}
}

// Stop ends a shift that is running or paused, and returns once it has wound up. reason completes "It ended because …".
func (e *Engine) Stop(ctx context.Context, id int64, reason string) (Shift, error) {
	return e.interrupt(ctx, id, End{Stopped, reason})
}

// Pause is Stop for work that is meant to go on.
func (e *Engine) Pause(ctx context.Context, id int64, reason string) (Shift, error) {
	return e.interrupt(ctx, id, End{Paused, reason})
}

func (e *Engine) interrupt(ctx context.Context, id int64, end End) (Shift, error) {
	j, err := e.windUp(id, end)
	if err != nil {
		return Shift{}, err
	}
	if j != nil {
		select {
		case <-j.done:
		case <-ctx.Done():
			return j.Shift(), ctx.Err()
		}
	}
	return e.Get(id)
}

// StopAll stops whatever runs in a project, or with "" in any, and returns those shifts.
func (e *Engine) StopAll(ctx context.Context, project, reason string) ([]Shift, error) {
	shifts, err := e.List(Filter{Project: project, State: Running})
	for i, s := range shifts {
		stopped, failure := e.Stop(ctx, s.ID, reason)
		shifts[i], err = stopped, errors.Join(err, failure)
	}
	return shifts, err
}

// windUp halts a shift, and returns its job if it has one.
func (e *Engine) windUp(id int64, end End) (*job, error) {
	e.admitting.Lock()
	defer e.admitting.Unlock()
	if j := e.job(id); j != nil {
		j.halt(end)
		return j, nil
	}
	rec, err := e.record(id)
	if err != nil || rec.State != Running && (rec.State != Paused || end.State == Paused) {
		return nil, err
	}
	if _, err := e.admit(rec.Kind, rec.Maker.Project); err != nil && rec.State == Paused {
		rec.End, rec.Updated = end, e.c.Clock.Now()
		return nil, e.c.DB.Write(store.Synced, rec.save)
	}
	// It is run once more, with no new step, so that its kind can clear up and report.
	rec.End, rec.Ending = End{State: Running}, &end
	err = e.relaunch(rec)
	return e.job(id), err
}

// Busy reports whether a shift is at work, and not merely waiting.
func (e *Engine) Busy() bool {
	return slices.ContainsFunc(e.running(), func(j *job) bool { return j.waits.Load() == 0 })
}

// AlwaysOn reports whether a shift is running.
func (e *Engine) AlwaysOn() bool { return len(e.running()) > 0 }

// Unattended reports whether a shift needs the machine awake.
func (e *Engine) Unattended() bool { return e.AlwaysOn() }

// Waiting names the shifts that are put off while no daemon runs.
func (e *Engine) Waiting() (names []string) {
	for _, j := range e.running() {
		names = append(names, j.Shift().Name())
	}
	slices.Sort(names)
	return names
}

func (e *Engine) running() []*job {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Collect(maps.Values(e.jobs))
}

func (e *Engine) job(id int64) *job {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.jobs[id]
}

func (e *Engine) kind(name string) Kind {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.kinds[name]
}
