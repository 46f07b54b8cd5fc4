package chrome

import (
	"context"
	"errors"
	"sync"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"
)

// Why a call got no reply.
var (
	ErrGone     = errors.New("the browser has stopped")
	ErrDetached = errors.New("the page has closed")
)

// conn carries all sessions over one pipe. chromedp's own Browser cannot: it
// knows only the targets that it attached to itself, and mirrors the DOM of each.
type conn struct {
	pipe chromedp.Transport
	root *Session
	// wake tells the writer that the outbox has messages.
	wake chan struct{}

	mu       sync.Mutex
	lastID   int64
	outbox   []*cdproto.Message
	awaited  map[int64]*reply
	sessions map[target.SessionID]*Session
}

// A reply is filled in once, before done is closed.
type reply struct {
	session *Session
	done    chan struct{}
	result  jsonv2.Value
	err     error
}

func (r *reply) finish(result jsonv2.Value, err error) {
	r.result, r.err = result, err
	close(r.done)
}

func (r *reply) wait(ctx context.Context, result any) error {
	select {
	case <-r.done:
	case <-ctx.Done():
		return ctx.Err()
	}
	if r.err != nil || result == nil || len(r.result) == 0 {
		return r.err
	}
	return jsonv2.Unmarshal(r.result, result, chromedp.DefaultUnmarshalOptions)
}

func newConn(pipe chromedp.Transport) *conn {
	c := &conn{pipe: pipe, wake: make(chan struct{}, 1), awaited: map[int64]*reply{}}
	c.root = newSession(c, nil, "", target.Info{})
	c.sessions = map[target.SessionID]*Session{"": c.root}
	go c.read()
	go c.write()
	return c
}

// send never blocks, not even on a Chrome that has stopped reading.
func (c *conn) send(s *Session, method string, params any) *reply {
	r := &reply{session: s, done: make(chan struct{})}
	message := &cdproto.Message{SessionID: s.ID, Method: cdproto.MethodType(method)}
	if params != nil {
		var err error
		if message.Params, err = jsonv2.Marshal(params, chromedp.DefaultMarshalOptions); err != nil {
			r.finish(nil, err)
			return r
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if s.err != nil {
		r.finish(nil, s.err)
		return r
	}
	c.lastID++
	message.ID = c.lastID
	c.awaited[message.ID] = r
	c.outbox = append(c.outbox, message)
	select {
	case c.wake <- struct{}{}:
	default:
	}
	return r
}

func (c *conn) write() {
	for {
		select {
		case <-c.wake:
		case <-c.root.done:
			return
		}
		c.mu.Lock()
		batch := c.outbox
		c.outbox = nil
		c.mu.Unlock()
		for _, message := range batch {
			if c.pipe.Write(context.Background(), message) != nil {
				_ = c.pipe.Close()
				return
			}
		}
	}
}

func (c *conn) read() {
	defer c.end(c.root, ErrGone)
	defer c.pipe.Close()
	for {
		var message cdproto.Message
		err := c.pipe.Read(context.Background(), &message)
		if _, garbled := errors.AsType[*jsonv2.SyntacticError](err); garbled {
			// One page's message must not cost every conversation its browser.
			continue
		}
		switch {
		case err != nil:
			return
		case message.ID != 0:
			c.answer(&message)
		default:
			c.publish(&message)
		}
	}
}

func (c *conn) answer(message *cdproto.Message) {
	c.mu.Lock()
	r := c.awaited[message.ID]
	delete(c.awaited, message.ID)
	c.mu.Unlock()
	switch {
	case r == nil:
	case message.Error != nil:
		r.finish(nil, message.Error)
	default:
		r.finish(message.Result, nil)
	}
}

func (c *conn) publish(message *cdproto.Message) {
	s := c.session(message.SessionID)
	if s == nil {
		return
	}
	method := string(message.Method)
	switch method {
	case target.AttachedToTarget.Method:
		if e, ok := decode[target.EventAttachedToTarget](message.Params); ok && e.TargetInfo != nil {
			c.mu.Lock()
			c.sessions[e.SessionID] = newSession(c, s, e.SessionID, *e.TargetInfo)
			c.mu.Unlock()
		}
	case target.DetachedFromTarget.Method:
		if e, ok := decode[target.EventDetachedFromTarget](message.Params); ok && e.SessionID != "" {
			defer c.end(c.session(e.SessionID), ErrDetached)
		}
	}
	s.dispatch(method, message.Params)
}

func (c *conn) session(id target.SessionID) *Session {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.sessions[id]
}

// end fails the calls of a session and of those below it, which Chrome will never answer.
func (c *conn) end(top *Session, cause error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for id, s := range c.sessions {
		if s.below(top) {
			delete(c.sessions, id)
			s.err = cause
			close(s.done)
		}
	}
	for id, r := range c.awaited {
		if r.session.err != nil {
			delete(c.awaited, id)
			r.finish(nil, cause)
		}
	}
}

func decode[E any](params jsonv2.Value) (event E, ok bool) {
	ok = len(params) == 0 || jsonv2.Unmarshal(params, &event, chromedp.DefaultUnmarshalOptions) == nil
	return event, ok
}
