// Package mailbox passes values from writers that must not wait to a reader that may be slow.
package mailbox

import (
	"context"
	"errors"
	"sync"
)

// ErrBehind ends a box whose reader has stopped reading.
var ErrBehind = errors.New("the client fell too far behind")

// A Box queues values for one reader, so that no writer waits for it.
type Box[T any] struct {
	// limit, when set, is how many may wait before the reader is given up.
	limit int

	mu     sync.Mutex
	queue  []T
	end    error
	queued chan struct{}
}

// New returns an empty box. A limit of 0 is none.
func New[T any](limit int) *Box[T] {
	return &Box[T]{limit: limit, queued: make(chan struct{}, 1)}
}

// Put adds a value.
func (m *Box[T]) Put(value T) {
	m.change(func() {
		if m.queue = append(m.queue, value); m.limit > 0 && len(m.queue) > m.limit {
			m.queue, m.end = nil, ErrBehind
		}
	})
}

// Shut makes Next fail with why, once all has been read.
func (m *Box[T]) Shut(why error) { m.change(func() { m.end = why }) }

func (m *Box[T]) change(do func()) {
	m.mu.Lock()
	if m.end == nil {
		do()
	}
	m.mu.Unlock()
	select {
	case m.queued <- struct{}{}:
	default:
	}
}

// Next waits for values and returns all that are queued.
func (m *Box[T]) Next(ctx context.Context) ([]T, error) {
	for {
		m.mu.Lock()
		values, end := m.queue, m.end
		m.queue = nil
		m.mu.Unlock()
		if len(values) > 0 {
			return values, nil
		}
		if end != nil {
			return nil, end
		}
		select {
		case <-m.queued:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}
