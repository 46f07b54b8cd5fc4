package wire

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync"
	"time"
)

// ErrClosed means that the other end went away before it gave the result.
var ErrClosed = errors.New("the connection closed")

// cancelPatience is how long a cancelled request may take to stop, since one step of a model cannot be interrupted.
const cancelPatience = 2 * time.Second

// inboxBytes is some 15 seconds of sound. No other kind of event comes near it.
const inboxBytes = 4 << 20

// A Conn is the asking end. It is safe for concurrent use.
type Conn struct {
	requests frameWriter
	closed   chan struct{}

	mu      sync.Mutex
	lastID  uint64
	inboxes map[uint64]*inbox
	// room is signalled when an inbox is emptied or given up.
	room sync.Cond
}

// An inbox lets a slow reader hold up no other request until it has inboxBytes.
// Then no reply is read, which in turn holds back the worker.
type inbox struct {
	frames []frame
	bytes  int
	filled chan struct{}
}

// Dial reads replies until they end.
func Dial(replies io.Reader, requests io.Writer) *Conn {
	c := &Conn{requests: frameWriter{out: requests}, closed: make(chan struct{}), inboxes: map[uint64]*inbox{}}
	c.room.L = &c.mu
	go func() {
		defer close(c.closed)
		readFrames(replies, c.deliver)
	}()
	return c
}

// Closed is closed when the replies have ended.
func (c *Conn) Closed() <-chan struct{} { return c.closed }

func (c *Conn) deliver(f frame) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for c.inboxes[f.ID] != nil && c.inboxes[f.ID].bytes >= inboxBytes {
		c.room.Wait()
	}
	if box := c.inboxes[f.ID]; box != nil {
		box.frames, box.bytes = append(box.frames, f), box.bytes+len(f.Body)
		select {
		case box.filled <- struct{}{}:
		default:
		}
	}
}

// Call makes a request. onEvent may be nil, and runs on the caller's goroutine. A result may come with an error.
// When ctx ends, the error is its cause and the result is the one that the work stopped with.
func Call[Request, Event, Result any](ctx context.Context, c *Conn, op Op[Request, Event, Result], r Request, onEvent func(Event)) (Result, error) {
	var outcome Result
	body, err := json.Marshal(r)
	if err != nil {
		return outcome, err
	}
	var unreadable error
	last, err := c.exchange(ctx, frame{Kind: request, Op: string(op), Body: body}, func(body json.RawMessage) {
		var e Event
		if unreadable = cmp.Or(unreadable, json.Unmarshal(body, &e)); unreadable == nil && onEvent != nil {
			onEvent(e)
		}
	})
	if last.Error != "" {
		err = errors.New(last.Error)
	}
	if last.Body != nil {
		unreadable = cmp.Or(unreadable, json.Unmarshal(last.Body, &outcome))
	}
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return outcome, cmp.Or(err, unreadable)
}

// exchange sends a request and returns the frame of its result.
func (c *Conn) exchange(ctx context.Context, f frame, onEvent func(json.RawMessage)) (frame, error) {
	if ctx.Err() != nil {
		return frame{}, ctx.Err()
	}
	box := &inbox{filled: make(chan struct{}, 1)}
	c.mu.Lock()
	c.lastID++
	f.ID = c.lastID
	c.inboxes[f.ID] = box
	c.mu.Unlock()
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.inboxes, f.ID)
		c.room.Signal()
	}()
	if c.requests.write(f) != nil {
		return frame{}, ErrClosed
	}
	var impatient <-chan time.Time
	for cancelled, closed := ctx.Done(), false; !closed; {
		select {
		case <-box.filled:
		case <-c.closed:
			closed = true
		case <-cancelled:
			cancelled, impatient = nil, time.After(cancelPatience)
			_ = c.requests.write(frame{ID: f.ID, Kind: cancel})
		case <-impatient:
			return frame{}, ctx.Err()
		}
		for _, reply := range c.empty(box) {
			if reply.Kind == result {
				return reply, nil
			}
			onEvent(reply.Body)
		}
	}
	return frame{}, ErrClosed
}

func (c *Conn) empty(box *inbox) (frames []frame) {
	c.mu.Lock()
	defer c.mu.Unlock()
	frames, box.frames, box.bytes = box.frames, nil, 0
	c.room.Signal()
	return frames
}
