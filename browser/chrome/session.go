package chrome

import (
	"context"
	"slices"
	"sync"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/target"
)

// A Session is the line to one target: the browser, a tab, a cross-origin frame or a worker. It is a cdp.Session.
type Session struct {
	ID target.SessionID
	// Target is as it was when the session began.
	Target target.Info
	// Parent is the session that attached to this one, or nil for the browser's.
	Parent *Session

	conn *conn
	done chan struct{}
	// err is guarded by the connection's lock.
	err error

	mu       sync.Mutex
	handlers map[string][]*handler
}

type handler func(jsonv2.Value)

func newSession(c *conn, parent *Session, id target.SessionID, info target.Info) *Session {
	return &Session{ID: id, Target: info, Parent: parent, conn: c, done: make(chan struct{}), handlers: map[string][]*handler{}}
}

// Done is closed when the target has gone, or the browser.
func (s *Session) Done() <-chan struct{} { return s.done }

// Err returns ErrDetached or ErrGone once Done is closed, and nil before.
func (s *Session) Err() error {
	s.conn.mu.Lock()
	defer s.conn.mu.Unlock()
	return s.err
}

// Child returns the session that a Target.attachedToTarget event or a Target.attachToTarget reply names, or nil if it has ended.
// Attach with Flatten.
func (s *Session) Child(id target.SessionID) *Session { return s.conn.session(id) }

// Call serves cdp.Call. Chrome's own refusal is a *cdproto.Error.
func (s *Session) Call(ctx context.Context, method string, params, result any) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return s.conn.send(s, method, params).wait(ctx, result)
}

// Subscribe serves cdp.Events. Its events are queued, so their reader may block.
func (s *Session) Subscribe(method string) (<-chan jsonv2.Value, func()) {
	var mu sync.Mutex
	var queue []jsonv2.Value
	events, arrived, cancelled := make(chan jsonv2.Value), make(chan struct{}, 1), make(chan struct{})
	stop := s.handle(method, func(params jsonv2.Value) {
		mu.Lock()
		queue = append(queue, params)
		mu.Unlock()
		select {
		case arrived <- struct{}{}:
		default:
		}
	})
	go func() {
		defer close(events)
		defer stop()
		for ended := false; !ended; {
			select {
			case <-arrived:
			case <-s.done:
				ended = true
			case <-cancelled:
				return
			}
			mu.Lock()
			batch := queue
			queue = nil
			mu.Unlock()
			for _, params := range batch {
				select {
				case events <- params:
				case <-cancelled:
					return
				}
			}
		}
	}()
	return events, sync.OnceFunc(func() { close(cancelled) })
}

// On calls handle for each such event of the session, until stop. handle must not block.
func On[E any](s *Session, event cdp.Event[E], handle func(E)) (stop func()) {
	return s.handle(event.Method, func(params jsonv2.Value) {
		if e, ok := decode[E](params); ok {
			handle(e)
		}
	})
}

// A Pending is a command that was sent. Nobody need wait for it.
type Pending[R any] struct{ reply *reply }

// Send queues a command and returns at once. Commands reach Chrome in the order of their sending, so several can share a round trip.
func Send[P, R any](s *Session, command cdp.Command[P, R], params P) Pending[R] {
	return Pending[R]{s.conn.send(s, command.Method, params)}
}

// Done is closed when Wait would not block.
func (p Pending[R]) Done() <-chan struct{} { return p.reply.done }

// Wait returns the command's result.
func (p Pending[R]) Wait(ctx context.Context) (R, error) {
	var result R
	err := p.reply.wait(ctx, &result)
	return result, err
}

func (s *Session) handle(method string, h handler) (stop func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.handlers[method] = append(s.handlers[method], &h)
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		// dispatch may be reading the old list.
		s.handlers[method] = slices.DeleteFunc(slices.Clone(s.handlers[method]), func(other *handler) bool { return other == &h })
	}
}

func (s *Session) dispatch(method string, params jsonv2.Value) {
	s.mu.Lock()
	handlers := s.handlers[method]
	s.mu.Unlock()
	for _, h := range handlers {
		(*h)(params)
	}
}

// below reports whether s is top or was attached through it.
func (s *Session) below(top *Session) bool {
	for ; s != nil; s = s.Parent {
		if s == top {
			return true
		}
	}
	return false
}

// Close closes a tab without asking its page, and returns when it has gone.
func (s *Session) Close(ctx context.Context) error {
	Send(s.conn.root, target.CloseTarget, target.CloseTargetParams{TargetID: s.Target.TargetID})
	select {
	case <-s.done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
