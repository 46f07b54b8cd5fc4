// Package proc starts child processes that cannot outlive their owner.
//
// A child has a session of its own and no terminal. It and all its descendants
// end when it exits, when it is stopped, and when this process dies, kill -9
// included. On Unix a keeper (this program, run again) stands between the two
// and watches a socket; on Windows a job object does the same. Whatever escapes
// even that is written in a ledger and ended by the next Open.
package proc

import (
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"sync"
	"time"
)

const (
	// closeGrace is how long Close lets children shut down by themselves.
	closeGrace = 2 * time.Second
	// killWait bounds the wait for a killed process, which the kernel may hold
	// in uninterruptible I/O for ever.
	killWait = 3 * time.Second
	// pipeWait bounds the wait for output pipes that a stranger holds open.
	pipeWait = time.Second
	// settle is how long descendants get to finish after the program has exited
	// (the tee in `make > >(tee log)`), and again after being asked to end.
	settle = 200 * time.Millisecond
	// killPoll spaces the checks on processes that are about to be gone.
	killPoll = 5 * time.Millisecond
)

// ErrClosed is returned by Start after Close.
var ErrClosed = errors.New("oa is shutting down")

// Detach starts cmd so that it outlives this process and its terminal.
func Detach(cmd *exec.Cmd) error { return DetachThen(cmd, func(error) {}) }

// A Manager owns a set of children.
type Manager struct {
	ledger ledger

	// starting is held for reading during a start, so that Close sees every child.
	starting sync.RWMutex
	closed   bool

	mu       sync.Mutex
	children map[*Child]struct{}
}

// Open ends the processes that a dead owner left in ledgerDir, and returns a
// Manager that records its children there. "" keeps no ledger.
func Open(ledgerDir string) (*Manager, error) {
	l, err := openLedger(ledgerDir)
	if err != nil {
		return nil, fmt.Errorf("open the process ledger: %w", err)
	}
	return &Manager{ledger: l, children: map[*Child]struct{}{}}, nil
}

// Start runs cmd, which belongs to the Child from then on: do not use its
// Process or call its Wait. Read output through a Writer or an os.Pipe, since
// the end of the child closes a StdoutPipe at once.
func (m *Manager) Start(cmd *exec.Cmd) (*Child, error) {
	return m.adopt(cmd, func() (tree, error) { return startTree(cmd, m.ledger) })
}

func (m *Manager) adopt(cmd *exec.Cmd, start func() (tree, error)) (*Child, error) {
	m.starting.RLock()
	defer m.starting.RUnlock()
	if m.closed {
		return nil, ErrClosed
	}
	if cmd.Err != nil {
		return nil, cmd.Err
	}
	if cmd.WaitDelay == 0 {
		cmd.WaitDelay = pipeWait
	}
	t, err := start()
	if err != nil {
		return nil, err
	}
	child := &Child{tree: t, done: make(chan struct{})}
	m.mu.Lock()
	m.children[child] = struct{}{}
	m.mu.Unlock()
	go func() {
		child.outcome = t.wait()
		m.mu.Lock()
		delete(m.children, child)
		m.mu.Unlock()
		close(child.done)
	}()
	return child, nil
}

// Close stops every child and refuses new ones.
func (m *Manager) Close() {
	m.starting.Lock()
	m.closed = true
	m.starting.Unlock()

	m.mu.Lock()
	children := slices.Collect(maps.Keys(m.children))
	m.mu.Unlock()
	var stops sync.WaitGroup
	for _, child := range children {
		stops.Go(func() { child.Stop(closeGrace) })
	}
	stops.Wait()
}
