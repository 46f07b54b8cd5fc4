package local

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/oa/oa/internal/ondisk"
	"github.com/oa/oa/internal/proc"
	"github.com/oa/oa/models/engine"
)

// ServerOptions configure a Server.
type ServerOptions struct {
	Cache    string
	Children *proc.Manager
	// Getenv gives PATH and the GPU variables (see engine.Relevant); the process's own if nil.
	Getenv func(string) string
	// Idle is how long an unused engine keeps its memory; ten minutes if zero, for ever if negative.
	Idle time.Duration
}

// Running is where to send requests for a model.
type Running struct {
	// Backend is "ollama" or "llamacpp".
	Backend string
	// URL has no path. Key is "" for Ollama.
	URL, Key, Model string
}

// Status is a Server's state.
type Status struct {
	// State is "stopped", "starting", "running" or "failed".
	State  string `json:"state"`
	Engine string `json:"engine,omitempty"`
	Model  string `json:"model,omitempty"`
	URL    string `json:"url,omitempty"`
	Pid    int    `json:"pid,omitempty"`
	Error  string `json:"error,omitempty"`
}

// An engine that fails crashLimit times within crashWindow is left alone until the first of them is that old.
const (
	crashLimit  = 3
	crashWindow = time.Minute
)

var errClosed = errors.New("the model server is closed")

// A Server runs one model at a time, since a second would take the memory that the first one's window counts on.
// It starts the engine on first use, again after a crash, and stops it when idle.
type Server struct {
	options ServerOptions
	closing context.Context
	close   context.CancelFunc

	mu       sync.Mutex
	changed  chan struct{} // closed and replaced whenever a waiter should look again
	busy     bool          // an engine is being started or stopped, outside the lock
	starting bool
	process  *engine.Process
	current  target
	users    int
	idle     *time.Timer
	port     int
	key      string
	crashes  []time.Time
	failure  error
}

// A target is what an engine is started for. Any other needs a restart.
type target struct {
	name               string
	engine             engine.Engine
	weights, projector string
	window             int
}

// NewServer starts nothing.
func NewServer(options ServerOptions) *Server {
	if options.Getenv == nil {
		options.Getenv = os.Getenv
	}
	s := &Server{options: options, changed: make(chan struct{})}
	s.closing, s.close = context.WithCancel(context.Background())
	return s
}

// Configure replaces two of the options. getenv holds from the engine's next start, and idle from the end of its next use.
func (s *Server) Configure(getenv func(string) string, idle time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.options.Getenv, s.options.Idle = getenv, idle
}

// SetIdle replaces the idle time, and starts it anew if the engine is not in use.
func (s *Server) SetIdle(idle time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.options.Idle = idle; s.users == 0 {
		s.startIdleTimer()
	}
}

// Acquire returns the address of an engine that serves m, and keeps it running until release
// is called. Call it for each request or attempt: that is when a dead engine is replaced. A
// window of 0 is the model's own. While another model is in use, it waits.
func (s *Server) Acquire(ctx context.Context, m Installed, window int) (_ Running, release func(), err error) {
	launch := m.launch(s.options.Cache, nil)
	if m.dir == "" || !ondisk.Exists(launch.Weights) {
		return Running{}, nil, fmt.Errorf("%s is %w; run `oa models pull %s`", m.Name, ErrNotInstalled, m.Name)
	}
	if launch.Engine, err = m.engine(s.options.Cache); err != nil {
		return Running{}, nil, err
	}
	launch.Window = cmp.Or(window, m.Window)
	want := target{name: m.Name, engine: launch.Engine, weights: launch.Weights, projector: launch.Projector}
	if launch.Engine.Kind == engine.LlamaCpp {
		want.window = launch.Window // Ollama takes it with each request.
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for {
		s.noticeDeath()
		switch {
		case s.closing.Err() != nil:
			err = errClosed
		case s.process != nil && s.current == want:
			s.users++
			s.stopIdleTimer()
			running := Running{Backend: string(want.engine.Kind), URL: s.process.URL, Key: s.process.Key, Model: launch.Model}
			return running, sync.OnceFunc(s.release), nil
		case s.busy || s.users > 0 && s.current != want:
			err = s.wait(ctx)
		default:
			err = s.start(ctx, want, launch)
		}
		if err != nil {
			return Running{}, nil, err
		}
	}
}

// Status never waits for the engine.
func (s *Server) Status() Status {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.noticeDeath()
	status := Status{State: "stopped", Engine: string(s.current.engine.Kind), Model: s.current.name}
	switch {
	case s.process != nil:
		status.State, status.URL, status.Pid = "running", s.process.URL, s.process.Pid()
	case s.failure != nil:
		status.State, status.Error = "failed", s.failure.Error()
	case s.starting:
		status.State = "starting"
	}
	return status
}

// Unload stops the engine once its requests have ended. The next one starts it again.
func (s *Server) Unload(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.busy || s.users > 0 {
		if err := s.wait(ctx); err != nil {
			return err
		}
	}
	s.replace(nil)
	return nil
}

// Close stops the engine, even if it is in use.
func (s *Server) Close() {
	s.close()
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.busy {
		_ = s.wait(context.Background())
	}
	s.replace(nil)
}

// The methods below, but for release, are called with the lock held.

func (s *Server) start(ctx context.Context, want target, launch engine.Launch) (err error) {
	s.crashes = slices.DeleteFunc(s.crashes, func(at time.Time) bool { return want != s.current || time.Since(at) > crashWindow })
	if len(s.crashes) >= crashLimit {
		return fmt.Errorf("%w\nit failed %d times in a minute; run `oa doctor`, or try a smaller model or --context-tokens", s.failure, crashLimit)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.closing, cancel)()
	launch.Port, launch.Key, launch.Getenv = s.port, s.key, s.options.Getenv
	s.current, s.failure, s.starting = want, nil, true
	var started *engine.Process
	s.replace(func() { started, err = engine.Start(ctx, s.options.Children, launch) })
	s.starting = false
	if err == nil {
		s.process, s.port, s.key = started, started.Port, cmp.Or(started.Key, s.key)
	} else if ctx.Err() == nil {
		s.failure, s.crashes = err, append(s.crashes, time.Now())
	}
	return err
}

// replace stops the engine and then runs next, unless nil. It gives up the lock meanwhile.
func (s *Server) replace(next func()) {
	s.stopIdleTimer()
	old := s.process
	s.process, s.busy = nil, true
	s.mu.Unlock()
	if old != nil {
		old.Stop()
	}
	if next != nil {
		next()
	}
	s.mu.Lock()
	s.busy = false
	s.wake()
}

func (s *Server) noticeDeath() {
	if s.process == nil {
		return
	}
	if err := s.process.Err(); err != nil {
		s.process, s.failure, s.crashes = nil, err, append(s.crashes, time.Now())
	}
}

func (s *Server) release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.users--; s.users > 0 {
		return
	}
	s.wake()
	s.startIdleTimer()
}

func (s *Server) startIdleTimer() {
	s.stopIdleTimer()
	if s.options.Idle < 0 || s.process == nil {
		return
	}
	var timer *time.Timer
	timer = time.AfterFunc(cmp.Or(s.options.Idle, 10*time.Minute), func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.idle == timer {
			s.replace(nil)
		}
	})
	s.idle = timer
}

func (s *Server) stopIdleTimer() {
	if s.idle != nil {
		s.idle.Stop()
		s.idle = nil
	}
}

func (s *Server) wait(ctx context.Context) error {
	changed := s.changed
	s.mu.Unlock()
	defer s.mu.Lock()
	select {
	case <-changed:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s *Server) wake() {
	close(s.changed)
	s.changed = make(chan struct{})
}
