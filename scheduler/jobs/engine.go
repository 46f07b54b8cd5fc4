package jobs

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/scheduler/alarm"
	"github.com/oa/oa/scheduler/desk"
	"github.com/oa/oa/scheduler/post"
)

// A Desk is the part of desk.Desk that does a job's work.
type Desk interface {
	Settings(m desk.Maker) (*config.Values, error)
	Run(ctx context.Context, w desk.Work) (desk.Result, error)
	Fate(key string) (desk.Result, error)
	MayRun(m desk.Maker, command string) error
	Command(ctx context.Context, w desk.Work, command string) (desk.Printed, error)
}

// A Post is the part of post.Office that takes notices.
type Post interface {
	PutFrom(tx *sql.Tx, from post.Source, n desk.Notice) error
	Withdraw(tx *sql.Tx, source string) (bool, error)
	Ring()
}

// Config is what an Engine works with.
type Config struct {
	DB    *store.DB
	Desk  Desk
	Post  Post
	Clock alarm.Clock
	// Zone returns the owner's zone as it is now.
	Zone func() *time.Location
	// Changed, if set, is called when Busy, Pending, Count or Running may have changed.
	Changed func()
}

// An Engine keeps the jobs and, in Serve, runs them. Its methods may be called from any goroutine, also before Serve.
type Engine struct {
	Config
	bell     chan struct{}
	load     atomic.Pointer[load]
	settings atomic.Pointer[settingsRead]

	// mu is held for the whole of a change, so that memory and the tables move together. It guards the rest.
	mu sync.Mutex
	// going holds the runs that have been started and whose end is not yet recorded, by job.
	going map[int64]*attempt
	// waiters holds, by run, those who will pass on its result themselves.
	waiters map[int64]chan Run
	// next is the earliest due time.
	next  time.Time
	steps steps
	// zoneSeen is the zone for which every job has been planned.
	zoneSeen zoneMark
	// trouble is why the last pass failed.
	trouble error
}

// New returns an engine for the jobs that are stored.
func New(c Config) *Engine {
	e := &Engine{Config: c, bell: make(chan struct{}, 1), going: map[int64]*attempt{}, waiters: map[int64]chan Run{}}
	var l load
	// If this fails so will Serve, which reports it. Until then Pending errs towards staying.
	_, _ = l.survey(c.DB, true)
	e.load.Store(&l)
	e.settings.Store(&settingsRead{})
	return e
}

// A settingsRead is empty until the settings have been asked for.
type settingsRead struct {
	values *config.Values
	known  bool
}

// currentSettings gives the defaults while the owner's cannot be read.
func (e *Engine) currentSettings() *config.Values {
	read := e.settings.Load()
	if read.known {
		return read.values
	}
	values, err := e.Desk.Settings(desk.Maker{})
	if err != nil {
		return nil
	}
	// A Reconfigure in the meantime wins.
	e.settings.CompareAndSwap(read, &settingsRead{values, true})
	return values
}

// Reconfigure has the settings and the owner's zone read again.
func (e *Engine) Reconfigure() {
	e.settings.Store(&settingsRead{})
	e.ring()
}

func (e *Engine) ring() {
	select {
	case e.bell <- struct{}{}:
	default:
	}
}

// storeRetry is the pause before a failed pass is tried again.
const storeRetry = 5 * time.Second

// Serve runs the jobs until ctx ends. Runs that are then going are cut short, and the next Serve takes them up.
func (e *Engine) Serve(ctx context.Context) (err error) {
	if err := e.takeUp(); err != nil {
		return fmt.Errorf("take up the jobs: %w", err)
	}
	life, end := context.WithCancelCause(context.WithoutCancel(ctx))
	crew := &crew{life: life}
	defer func() {
		end(desk.ErrClosing)
		crew.Wait()
		err = errors.Join(err, e.commit((*change).settleEnded))
	}()
	for ctx.Err() == nil {
		until, failure := e.pass(crew)
		if failure != nil {
			// To return would cut short the runs that are going, for what may be a passing want of room.
			if !e.Busy() {
				return fmt.Errorf("run the jobs: %w", failure)
			}
			until = e.Clock.Now().Add(storeRetry)
		}
		if e.Clock.Wait(ctx, until, e.bell) != nil {
			break
		}
	}
	return ctx.Err()
}

// A crew is the goroutines of one Serve.
type crew struct {
	sync.WaitGroup
	life context.Context
}

// pass does all that is to be done now in one commit, and says when to look again.
func (e *Engine) pass(crew *crew) (until time.Time, err error) {
	err = e.commit(func(c *change) error {
		e.steps.notice(c.now)
		for _, step := range []func() error{c.settleEnded, c.followClock, c.followZone, c.claimDue} {
			if err := step(); err != nil {
				return err
			}
		}
		return c.fillLanes(crew)
	})
	e.mu.Lock()
	defer e.mu.Unlock()
	e.trouble = err
	return e.steps.waitFor(e.next), err
}
