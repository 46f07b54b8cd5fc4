package agent

import (
	"context"
	"errors"
	"sync"
)

// ErrBehind ends a watch whose client has stopped reading.
var ErrBehind = errors.New("the client fell too far behind")

// A mailbox queues values for one reader, so that no writer waits for it.
type mailbox[T any] struct {
	// limit, when set, is how many may wait before the reader is given up.
	limit int

	mu     sync.Mutex
	queue  []T
	end    error
	queued chan struct{}
}

func newMailbox[T any](limit int) *mailbox[T] {
	return &mailbox[T]{limit: limit, queued: make(chan struct{}, 1)}
}

func (m *mailbox[T]) put(value T) {
	m.change(func() {
		if m.queue = append(m.queue, value); m.limit > 0 && len(m.queue) > m.limit {
			m.queue, m.end = nil, ErrBehind
		}
	})
}

// shut makes Next fail with why, once all has been read.
func (m *mailbox[T]) shut(why error) { m.change(func() { m.end = why }) }

func (m *mailbox[T]) change(do func()) {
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
func (m *mailbox[T]) Next(ctx context.Context) ([]T, error) {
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
