// Package queue decides whose request an endpoint serves next: the owner's,
// then other people's, then background work, each class in order of arrival.
//
// A turn keeps its slot between requests, because an engine that changes
// conversation loses its cached prompt. Only the owner takes a slot from
// another turn, and does so at once; the request that was cancelled runs again
// by itself when a slot is free.
package queue

import (
	"context"
	"errors"
	"slices"
	"sync"
)

// A Priority is a turn's class. A lower one is served first.
type Priority int

// The classes, in the order served.
const (
	Owner Priority = iota
	Other
	Background
)

var (
	// ErrPreempted is the cause with which a request is cancelled when the owner takes its slot.
	ErrPreempted = errors.New("the owner's turn took the model")
	// ErrLeft is what Do returns for a ticket that has left.
	ErrLeft = errors.New("the turn has left the model's queue")
)

// A Queue shares one endpoint's slots. The zero value has no limit.
type Queue struct {
	mu    sync.Mutex
	slots int
	// holders are in order of admission, and waiters in order of service.
	holders, waiters []*Ticket
}

// New returns a queue with this many slots; 0 means no limit.
func New(slots int) *Queue { return &Queue{slots: slots} }

// SetSlots changes the limit; 0 means none. Lowering it breaks off no turn.
func (q *Queue) SetSlots(slots int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.slots = slots
	q.admit()
}

// Join returns a ticket for one turn. It holds no slot until its first Do, and must end with Leave.
func (q *Queue) Join(priority Priority) *Ticket {
	return &Ticket{queue: q, priority: priority, busy: make(chan struct{}, 1), wake: make(chan struct{}, 1)}
}

// admit hands out slots until the first waiter can have none.
func (q *Queue) admit() {
	for len(q.waiters) > 0 {
		next := q.waiters[0]
		if q.slots > 0 && len(q.holders) >= q.slots {
			if next.priority != Owner || !q.preempt() {
				return
			}
			continue
		}
		q.waiters = slices.Delete(q.waiters, 0, 1)
		q.holders = append(q.holders, next)
		next.displaced = false
		next.signal()
	}
}

// preempt takes a slot from the turn that loses least by it: the lowest class,
// then one with no request in flight, then the latest admitted.
func (q *Queue) preempt() bool {
	var victim *Ticket
	for _, t := range q.holders {
		switch {
		case t.priority == Owner:
		case victim == nil, t.priority > victim.priority,
			t.priority == victim.priority && (t.cancel == nil || victim.cancel != nil):
			victim = t
		}
	}
	if victim == nil {
		return false
	}
	q.holders = without(q.holders, victim)
	victim.displaced = true
	if victim.cancel != nil {
		victim.cancel(ErrPreempted)
	}
	// Its place is taken now, or a short turn of the owner's could end and
	// admit another while this one is still unwinding.
	if victim.active {
		q.enqueue(victim)
	}
	return true
}

// enqueue puts t last in its class, or first when the owner displaced it.
func (q *Queue) enqueue(t *Ticket) {
	at := slices.IndexFunc(q.waiters, func(w *Ticket) bool {
		return w.priority > t.priority || w.priority == t.priority && t.displaced
	})
	if at < 0 {
		at = len(q.waiters)
	}
	q.waiters = slices.Insert(q.waiters, at, t)
}

func without(tickets []*Ticket, t *Ticket) []*Ticket {
	return slices.DeleteFunc(tickets, func(other *Ticket) bool { return other == t })
}

// A Ticket is one turn's claim on the endpoint. Its methods may be called from
// any goroutine; requests on one ticket run one at a time.
type Ticket struct {
	// OnWait, if set before the first Do, is called on Do's goroutine each time it has to wait for a slot.
	OnWait func()

	queue    *Queue
	priority Priority
	busy     chan struct{}
	wake     chan struct{}

	// The rest is guarded by queue.mu.
	active    bool                    // a Do is waiting or running
	cancel    context.CancelCauseFunc // set while a request is in flight
	displaced bool                    // lost its slot to the owner, and has had none since
	yielding  bool                    // gives the slot up when Do returns
	left      bool
}

// Do waits for a slot and runs request in it. If the owner takes the slot,
// request's context is cancelled with ErrPreempted and, unless it succeeded
// anyway, request is run again from its start. The slot is kept on return.
func (t *Ticket) Do(ctx context.Context, request func(context.Context) error) error {
	select {
	case t.busy <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	defer t.finish()
	for {
		attempt, err := t.acquire(ctx)
		if err != nil {
			return err
		}
		err = request(attempt)
		t.queue.mu.Lock()
		t.endAttempt()
		t.queue.mu.Unlock()
		if err == nil || !errors.Is(context.Cause(attempt), ErrPreempted) {
			return err
		}
	}
}

// acquire returns a context for one attempt once t holds a slot.
func (t *Ticket) acquire(ctx context.Context) (context.Context, error) {
	for waited := false; ; waited = true {
		if attempt, err := t.tryAcquire(ctx); attempt != nil || err != nil {
			return attempt, err
		}
		if !waited && t.OnWait != nil {
			t.OnWait()
		}
		select {
		case <-t.wake:
		case <-ctx.Done():
		}
	}
}

func (t *Ticket) tryAcquire(ctx context.Context) (context.Context, error) {
	q := t.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if t.left {
		return nil, ErrLeft
	}
	t.active = true
	if !slices.Contains(q.holders, t) && !slices.Contains(q.waiters, t) {
		q.enqueue(t)
		q.admit()
	}
	if !slices.Contains(q.holders, t) {
		return nil, nil
	}
	attempt, cancel := context.WithCancelCause(ctx)
	t.cancel = cancel
	return attempt, nil
}

func (t *Ticket) endAttempt() {
	if t.cancel != nil {
		t.cancel(nil)
		t.cancel = nil
	}
}

func (t *Ticket) finish() {
	q := t.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	t.endAttempt()
	t.active = false
	q.waiters = without(q.waiters, t)
	if t.yielding {
		t.release()
	}
	<-t.busy
}

// Yield gives the slot up while the turn waits for a person or a slow tool;
// the next Do queues again. During a Do it takes effect when that returns.
func (t *Ticket) Yield() {
	t.queue.mu.Lock()
	defer t.queue.mu.Unlock()
	t.release()
}

// Leave ends the turn. A request in flight keeps its slot until it returns,
// and a Do that is waiting, or comes later, fails with ErrLeft.
func (t *Ticket) Leave() {
	t.queue.mu.Lock()
	defer t.queue.mu.Unlock()
	t.left = true
	t.release()
	t.signal()
}

func (t *Ticket) release() {
	if t.yielding = t.active; t.yielding {
		return
	}
	t.displaced = false
	t.queue.holders = without(t.queue.holders, t)
	t.queue.admit()
}

func (t *Ticket) signal() {
	select {
	case t.wake <- struct{}{}:
	default:
	}
}
