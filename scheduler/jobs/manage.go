package jobs

import (
	"context"
	"fmt"
	"time"

	"github.com/oa/oa/scheduler/desk"
)

// alter applies a change to a job that can be read and that by may touch, and returns the job as it then is.
func (e *Engine) alter(id int64, by desk.Maker, far reach, apply func(*change, *row) error) (job Job, err error) {
	err = e.manage(func(c *change) error {
		r, err := loadJob(c, id)
		if err != nil {
			return err
		}
		if r.State == Unreadable {
			return r.unreadable()
		}
		if err := c.mayTouch(r, by, far); err != nil {
			return err
		}
		err = apply(c, r)
		job = r.Job
		return err
	})
	return job, err
}

func errDone(r *row) error {
	return fmt.Errorf("job %d is done, and has no time to come; run it by hand, or give it a new schedule", r.ID)
}

// Pause keeps a job from running until Resume. A run that is under way goes on, and so do the jobs that it made.
func (e *Engine) Pause(id int64, by desk.Maker) (Job, error) {
	return e.alter(id, by, itselfToo, func(c *change, r *row) error {
		if r.State == Done {
			return errDone(r)
		}
		r.State, r.Next = Paused, time.Time{}
		if err := c.save(r); err != nil {
			return err
		}
		open, err := openRun(c, id)
		if err != nil || open == nil || open.underWay(r) || open.ByHand() {
			return err
		}
		open.Outcome = WhilePaused
		return c.saveRun(open)
	})
}

// Resume lets a job run again from its next time. A one-time job whose time has passed meanwhile runs now.
// For a job that is active, it lets times that had their run before the clock went back have another.
func (e *Engine) Resume(id int64, by desk.Maker) (Job, error) {
	return e.alter(id, by, notItself, func(c *change, r *row) error {
		switch {
		case r.State == Done:
			return errDone(r)
		case r.State == Active:
			if r.spent.IsZero() {
				return nil
			}
			if err := c.closeBooks(r); err != nil {
				return err
			}
			r.spent, r.through = time.Time{}, later(r.through, c.now)
		case !r.Schedule.Once():
			if err := c.closeBooks(r); err != nil {
				return err
			}
		}
		r.State, r.Problem, r.Failures = Active, "", 0
		return c.replan(r, r.through)
	})
}

// Delete stops and removes a job with its history, and all the jobs that descend from it. It returns them, that one first.
// A job that deletes itself is only done: its run ends and is delivered, and what it made stays.
func (e *Engine) Delete(id int64, by desk.Maker) (deleted []Job, err error) {
	err = e.manage(func(c *change) error {
		r, err := loadJob(c, id)
		if err != nil {
			return err
		}
		if err := c.mayTouch(r, by, itselfToo); err != nil {
			return err
		}
		if by.Job == id && r.State != Unreadable {
			r.State, r.Next, r.Problem = Done, time.Time{}, "it ended itself"
			deleted = []Job{r.Job}
			return c.save(r)
		}
		below, err := c.descendants(id)
		if err != nil {
			return err
		}
		for _, r := range append([]*row{r}, below...) {
			if err := c.remove(r.ID); err != nil {
				return err
			}
			deleted = append(deleted, r.Job)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return deleted, nil
}

func (c *change) remove(id int64) error {
	open, err := openRun(c, id)
	if err != nil {
		return err
	}
	c.recount = true
	c.then(func() {
		if a := c.e.going[id]; a != nil {
			a.stop(errStopped)
		}
		if open != nil && c.e.waiters[open.ID] != nil {
			open.Outcome, open.Error = Stopped, "the job was deleted"
			c.e.waiters[open.ID] <- open.Run
			delete(c.e.waiters, open.ID)
		}
	})
	if _, err := c.e.Post.Withdraw(c.tx, sourceOf(id).Name); err != nil {
		return err
	}
	return c.exec(`DELETE FROM jobs WHERE id = ?`, id)
}

// Stop ends a job's run that is waiting or running. The job keeps its times.
func (e *Engine) Stop(id int64, by desk.Maker) error {
	_, err := e.alter(id, by, itselfToo, func(c *change, r *row) error {
		open, err := openRun(c, id)
		if err != nil {
			return err
		} else if open == nil {
			return fmt.Errorf("job %d is not running; pause it to keep it from its next time", id)
		}
		if a := e.going[id]; a != nil {
			c.then(func() {
				if a.stop(errStopped); a.ending != nil {
					a.ending.cause = errStopped
				}
			})
			return nil
		}
		if err := c.forgetOwed(id); err != nil {
			return err
		}
		open.Outcome = Stopped
		return c.finish(r, open)
	})
	return err
}

// RunNow puts a run at the head of the queue, also for a job that is paused or done. Its result is delivered as any other.
func (e *Engine) RunNow(id int64, by desk.Maker) (Run, error) { return e.runNow(id, by, nil) }

// RunAndWait is RunNow that returns the run when it has ended, in place of a notice. If ctx ends first the run goes on, and is delivered.
func (e *Engine) RunAndWait(ctx context.Context, id int64, by desk.Maker) (Run, error) {
	ended := make(chan Run, 1)
	run, err := e.runNow(id, by, ended)
	if err != nil {
		return run, err
	}
	select {
	case run = <-ended:
		return run, nil
	case <-ctx.Done():
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	delete(e.waiters, run.ID)
	select {
	case run = <-ended:
		return run, nil
	default:
		return run, ctx.Err()
	}
}

func (e *Engine) runNow(id int64, by desk.Maker, waiter chan Run) (Run, error) {
	rec := &record{}
	_, err := e.alter(id, by, notItself, func(c *change, r *row) error {
		open, err := openRun(c, id)
		if err != nil {
			return err
		} else if open != nil {
			return fmt.Errorf("job %d already has a run that is %s, and never overlaps itself; wait for that, or stop it", id, open.Outcome)
		}
		if by.Job != 0 {
			if err := c.chargeFamily(r); err != nil {
				return err
			}
		}
		rec.Due = c.now
		if err := c.queue(r, rec); err != nil {
			return err
		}
		if waiter != nil {
			c.then(func() { e.waiters[rec.ID] = waiter })
		}
		return c.save(r)
	})
	return rec.Run, err
}
