// Package alarmtest has a wall clock that can be suspended and set.
package alarmtest

import (
	"context"
	"sync"
	"time"
)

// A Clock is an alarm.Clock that runs with package time. Under testing/synctest, time.Sleep therefore moves it
// and synctest.Wait lets its waiters finish. Make it inside the bubble.
type Clock struct {
	mu sync.Mutex
	// The clock showed shown when package time showed at.
	shown, at time.Time
	// stepped is closed and replaced at each step.
	stepped chan struct{}
}

// New returns a clock that shows start.
func New(start time.Time) *Clock {
	return &Clock{shown: start.Round(0), at: time.Now(), stepped: make(chan struct{})}
}

// Now returns what the clock shows.
func (c *Clock) Now() time.Time {
	now, _ := c.read()
	return now
}

func (c *Clock) read() (time.Time, <-chan struct{}) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.shown.Add(time.Since(c.at)), c.stepped
}

// Wait returns at until, on wake, and at a Sleep or a Jump.
func (c *Clock) Wait(ctx context.Context, until time.Time, wake <-chan struct{}) error {
	now, stepped := c.read()
	var rung <-chan time.Time
	if !until.IsZero() {
		if !until.After(now) {
			return ctx.Err()
		}
		timer := time.NewTimer(until.Sub(now))
		defer timer.Stop()
		rung = timer.C
	}
	select {
	case <-ctx.Done():
	case <-wake:
	case <-stepped:
	case <-rung:
	}
	return ctx.Err()
}

// Sleep suspends the machine for d: the wall clock moves on, and Go's timers do not. It returns at once.
func (c *Clock) Sleep(d time.Duration) { c.Jump(d) }

// Jump sets the clock forward by d, or back if d is negative.
func (c *Clock) Jump(d time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.shown = c.shown.Add(d)
	close(c.stepped)
	c.stepped = make(chan struct{})
}
