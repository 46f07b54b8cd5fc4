// Package alarm waits for a time of day. Go's own timers count the time that the machine is awake,
// so they ring late after a suspend and take no notice of a clock that is set.
package alarm

import (
	"context"
	"time"
)

// A Clock is the wall clock. It may be used by several goroutines at once.
type Clock interface {
	// Now has no monotonic reading, so that comparing two of its times counts a suspend.
	Now() time.Time
	// Wait returns at until (zero: never), on wake, and when the machine resumes or its clock is set. It may return
	// early, so the caller looks at the time and the zone again. It fails only when ctx has ended.
	Wait(ctx context.Context, until time.Time, wake <-chan struct{}) error
}

const (
	// longestWait is how soon a caller that waits for a time sees a change of the machine's zone, which moves no clock.
	longestWait = time.Minute
	// glanceEvery is how often the wall clock is read where the system cannot be asked to watch it.
	glanceEvery = 5 * time.Second
	// stepSize is the least disagreement of the two clocks that counts as a suspend or a step.
	stepSize = time.Second
)

// System returns the machine's clock.
func System() Clock { return system{} }

// Reporting returns the machine's clock, which calls woke at the end of each wait.
func Reporting(woke func()) Clock { return reporting{woke: woke} }

type reporting struct {
	system
	woke func()
}

func (r reporting) Wait(ctx context.Context, until time.Time, wake <-chan struct{}) error {
	if r.woke != nil {
		defer r.woke()
	}
	return r.system.Wait(ctx, until, wake)
}

type system struct{}

func (system) Now() time.Time { return time.Now().Round(0) }

func (s system) Wait(ctx context.Context, until time.Time, wake <-chan struct{}) error {
	if !until.IsZero() {
		now := s.Now()
		if !until.After(now) {
			return ctx.Err()
		}
		if until = until.Round(0); until.Sub(now) > longestWait {
			until = now.Add(longestWait)
		}
	}
	rung, stop, err := arm(until)
	if err != nil {
		return glance(ctx, s.Now, until, wake)
	}
	defer stop()
	select {
	case <-ctx.Done():
	case <-wake:
	case <-rung:
	}
	return ctx.Err()
}

// glance is Wait on Go's timers alone. With no time to wait for it sets none, since a step then makes nothing due.
func glance(ctx context.Context, now func() time.Time, until time.Time, wake <-chan struct{}) error {
	for {
		before, began := now(), time.Now()
		var tick <-chan time.Time
		if !until.IsZero() {
			left := until.Sub(before)
			if left <= 0 {
				return ctx.Err()
			}
			tick = time.After(min(left, glanceEvery))
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-wake:
			return ctx.Err()
		case <-tick:
		}
		if (now().Sub(before) - time.Since(began)).Abs() >= stepSize {
			return ctx.Err()
		}
	}
}
