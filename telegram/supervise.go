package telegram

import (
	"context"
	"errors"
	"fmt"
	"log"
	"runtime/debug"
	"sync"
	"time"
)

// A part is a piece of the bridge that runs until its context ends.
type part struct {
	name  string
	serve func(context.Context) error
}

// faults keeps the last failure of a part, for the status.
type faults struct {
	mu   sync.Mutex
	last error
	at   time.Time
}

// supervise runs parts, starts each again when it fails or panics, and returns when all have ended with ctx.
// The daemon's supervisor would restart them all for one, and give up waiting for a slow one, which the next line must not overlap.
func (f *faults) supervise(ctx context.Context, parts ...part) error {
	var all sync.WaitGroup
	for _, p := range parts {
		all.Go(func() {
			for failures := 1; ; failures++ {
				began := time.Now()
				err := p.run(ctx)
				if ctx.Err() != nil {
					return
				}
				if time.Since(began) > longestRetry {
					failures = 1
				}
				f.note(fmt.Errorf("the %s failed, and is started again: %w", p.name, err))
				if sleep(ctx, backoff(failures, firstRetry, longestRetry), nil); ctx.Err() != nil {
					return
				}
			}
		})
	}
	all.Wait()
	return ctx.Err()
}

func (p part) run(ctx context.Context) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			log.Printf("telegram: panic in the %s: %v\n%s", p.name, cause, debug.Stack())
			err = errors.New("a bug in oa, of which daemon.log has the trace")
		}
	}()
	if err = p.serve(ctx); err == nil {
		err = errors.New("it ended early")
	}
	return err
}

func (f *faults) note(err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.last == nil || f.last.Error() != err.Error() {
		log.Printf("telegram: %v", err)
	}
	f.last, f.at = err, time.Now()
}

// recent returns a failure until its part has been seen to stay up.
func (f *faults) recent() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if time.Since(f.at) > 2*longestRetry {
		return nil
	}
	return f.last
}
