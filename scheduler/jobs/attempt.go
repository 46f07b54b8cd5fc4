package jobs

import (
	"context"
	"errors"
	"fmt"
	"log"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/oa/oa/scheduler/desk"
)

// An attempt is a run's command, or one try at its task. It has a goroutine, which never touches the store.
type attempt struct {
	rec  *record
	work desk.Work
	// command is "" in the model's lane.
	command string
	stop    context.CancelCauseFunc
	// parked is set while it waits for the owner's approval.
	parked atomic.Bool
	// ending is set, under the engine's lock, when the goroutine is done.
	ending *ending
}

// An ending is how an attempt ended.
type ending struct {
	result  desk.Result
	printed desk.Printed
	// err means that the work was refused, or broke.
	err error
	// cause is why the engine cut it short, if it did.
	cause error
	// early is set if the model's server was not yet ready, and has now had time.
	early bool
}

var errStopped = errors.New("the run was stopped")

// mostParked is how many runs may wait for an approval outside their lanes. The bound keeps a queue from turning into as many questions.
const mostParked = 8

// fillLanes starts waiting runs as far as there is room. They start only once the commit has been synced.
func (c *change) fillLanes(crew *crew) error {
	room := [...]int{commandLane: maxCommands.Get(c.settings), modelLane: maxRuns.Get(c.settings)}
	parked := 0
	for _, a := range c.e.going {
		switch {
		case a.ending != nil:
		case a.parked.Load() && parked < mostParked:
			parked++
		default:
			room[a.rec.lane]--
		}
	}
	for l, free := range room {
		if free <= 0 {
			continue
		}
		waiting, err := all(c, scanRun, selectRuns+`WHERE outcome = 'waiting' AND lane = ? ORDER BY place, id LIMIT ?`, l, free)
		if err != nil {
			return err
		}
		for _, rec := range waiting {
			a, err := c.begin(rec)
			if err != nil {
				return err
			}
			if a == nil {
				c.then(c.e.ring)
			} else {
				c.then(func() { c.e.launch(crew, a) })
			}
		}
	}
	return nil
}

// begin records a run as running. It returns nil for one that has left its lane without.
func (c *change) begin(rec *record) (*attempt, error) {
	r, err := loadJob(c, rec.Job)
	switch {
	case err != nil:
		return nil, err
	case r.State == Unreadable || rec.Garbled:
		rec.Outcome, rec.Error = Failed, "the job or its run cannot be read"
		return nil, c.finish(r, rec)
	case c.tooLate(r, rec):
		return nil, c.giveUp(r, rec)
	}
	a := &attempt{rec: rec, work: desk.Work{Maker: r.Maker, Job: r.ID, Label: r.Label(), Budget: budgetIn(rec.lane, r.Budget, c.settings)}}
	if rec.lane == commandLane {
		a.command = r.Command
	} else if a.work.Task = r.Task; r.Command != "" {
		if a.work.Input, err = c.owed(r.ID); err != nil {
			return nil, err
		}
	}
	if a.command == "" && (a.work.Task == "" || r.Command != "" && a.work.Input == "") {
		// The job was changed while this waited, so it begins again as what the job now is.
		rec.lane, rec.Failure = r.firstLane(), ""
		return nil, c.saveRun(rec)
	}
	if rec.lane == modelLane {
		// A further try gets what the earlier ones left.
		left := &a.work.Budget
		if left.Tokens, left.Money = left.Tokens-rec.Tokens, left.Money-rec.Money; left.Tokens <= 0 || left.Money <= 0 {
			rec.Outcome, rec.Error = Failed, "it was cut short, and had used up its budget by then"
			return nil, c.finish(r, rec)
		}
		rec.Tries++
	}
	if rec.Started.IsZero() || rec.Cut > 0 && !rec.underWay(r) {
		rec.Started, rec.Late = c.now, !rec.ByHand() && c.now.Sub(rec.Due) > lateAfter
	}
	rec.Outcome, a.work.Key = Running, rec.key()
	return a, c.saveRun(rec)
}

// launch is called with the engine locked.
func (e *Engine) launch(crew *crew, a *attempt) {
	ctx, stop := context.WithCancelCause(crew.life)
	a.stop, e.going[a.work.Job] = stop, a
	a.work.Parked = func(parked bool) {
		a.parked.Store(parked)
		e.ring()
	}
	tries := a.rec.Early
	crew.Go(func() {
		defer stop(nil)
		end := e.work(ctx, a)
		if pause, ok := e.patience(end, tries); ok {
			// The lane stays taken, so the queue does not run through a server that is not there.
			select {
			case <-ctx.Done():
			case <-time.After(pause):
			}
			end.early = end.err == nil
		}
		e.mu.Lock()
		end.cause = context.Cause(ctx)
		a.ending = &end
		e.mu.Unlock()
		e.ring()
	})
}

func (e *Engine) work(ctx context.Context, a *attempt) (end ending) {
	defer func() {
		if cause := recover(); cause != nil {
			log.Printf("job %d: panic: %v\n%s", a.work.Job, cause, debug.Stack())
			end = ending{err: errors.New("oa met a fault of its own, which `oa logs` shows")}
		}
	}()
	if a.command != "" {
		if end.printed, end.err = e.Desk.Command(ctx, a.work, a.command); end.err != nil {
			end.err = fmt.Errorf("its command did not run: %w", end.err)
		}
		return end
	}
	end.result, end.err = e.Desk.Run(ctx, a.work)
	return end
}

// startingTime is how long after a start or a waking a model's server may be taken to be still on its way up.
const startingTime = 5 * time.Minute

// startingPauses come before the further tries at such a server.
var startingPauses = [...]time.Duration{5 * time.Second, 15 * time.Second, 45 * time.Second, 2 * time.Minute}

// patience says how long to wait before an attempt that could not begin is made again, if it is to be.
func (e *Engine) patience(end ending, tries int) (pause time.Duration, ok bool) {
	if errors.Is(end.err, desk.ErrClosing) {
		// The desk may close before Serve is told to.
		return time.Second, true
	}
	if !end.result.Unready || end.result.State != desk.Failed || len(end.result.Changed) > 0 || tries >= len(startingPauses) {
		return 0, false
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	return startingPauses[tries], time.Since(e.steps.woke) < startingTime
}
