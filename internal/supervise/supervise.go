// Package supervise keeps the parts of the daemon running. A part that fails or panics is started
// again alone, after a pause that grows, and a failure that repeats is logged once.
package supervise

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"runtime/debug"
	"slices"
	"sync"
	"time"
)

const (
	firstPause   = 100 * time.Millisecond
	longestPause = 30 * time.Second
	// steadyAfter is how long a part has to stay up before its failures are over.
	steadyAfter = time.Minute
)

// A Part runs until ctx ends. To return sooner is a failure.
type Part struct {
	// Name is what `oa status` and the log call it, such as "jobs".
	Name  string
	Serve func(ctx context.Context) error
}

// A Supervisor runs parts and knows their health. The zero value is ready, and it is safe for concurrent use.
type Supervisor struct {
	// Name, if set before the first use, is put before its lines in the log.
	Name string

	mu    sync.Mutex
	parts []*record
}

// Run runs parts, and returns when all have ended with ctx. A part may itself call Run, for parts that it needs only for a time.
func (s *Supervisor) Run(ctx context.Context, parts ...Part) error {
	var all sync.WaitGroup
	for _, p := range parts {
		s.change(p.Name, func(r *record) { r.State = Running })
		all.Go(func() { s.keep(ctx, p) })
	}
	all.Wait()
	return ctx.Err()
}

func (s *Supervisor) keep(ctx context.Context, p Part) {
	defer s.change(p.Name, func(r *record) { r.State, r.NextTry = ended, time.Time{} })
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		began := time.Now()
		trace, err := p.run(ctx)
		if ctx.Err() != nil && trace == nil {
			return
		}
		if time.Since(began) >= steadyAfter {
			pause = firstPause
		}
		s.change(p.Name, func(r *record) {
			r.State, r.NextTry = Restarting, time.Now().Add(pause)
			s.fail(r, fmt.Errorf("the part %q failed, and is started again: %w", p.Name, err), err, trace)
		})
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
		s.change(p.Name, func(r *record) { r.State, r.NextTry, r.Restarts = Running, time.Time{}, r.Restarts+1 })
	}
}

func (p Part) run(ctx context.Context) (trace []byte, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			trace, err = debug.Stack(), fmt.Errorf("a bug in oa (%v), of which `oa logs` has the trace", cause)
		}
	}()
	if err = p.Serve(ctx); err == nil {
		err = errors.New("it ended early")
	}
	return nil, err
}

// Note records a failure that the part has survived.
func (s *Supervisor) Note(part string, err error) {
	s.change(part, func(r *record) { s.fail(r, err, err, nil) })
}

// Try calls work as a part would be run, once: an error or a panic is noted, unless ctx has ended.
func (s *Supervisor) Try(ctx context.Context, part string, work func() error) {
	done := errors.New("done")
	trace, err := Part{Serve: func(context.Context) error { return cmp.Or(work(), done) }}.run(ctx)
	if !errors.Is(err, done) && (ctx.Err() == nil || trace != nil) {
		s.change(part, func(r *record) { s.fail(r, fmt.Errorf("%s: %w", part, err), err, trace) })
	}
}

func (s *Supervisor) change(name string, change func(*record)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	at := slices.IndexFunc(s.parts, func(r *record) bool { return r.Name == name })
	if at < 0 {
		at, s.parts = len(s.parts), append(s.parts, &record{Health: Health{Name: name, State: ended}})
	}
	change(s.parts[at])
}

func (s *Supervisor) log(name, text string) {
	if s.Name != "" && s.Name != name {
		text = s.Name + ": " + text
	}
	log.Print(text)
}
