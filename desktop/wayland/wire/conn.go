//go:build linux

// Package wire speaks Wayland's wire format: requests out, events in, and the registry of globals.
// It knows no other interface. oa needs a few dozen opcodes, which is less than the bindings that would name them.
package wire

import (
	"context"
	"fmt"
	"net"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/oa/oa/desktop/screen"
)

// Patience bounds every wait for the compositor.
const Patience = 5 * time.Second

// ErrSilent means that Patience has run out.
var ErrSilent = fmt.Errorf("the Wayland compositor gave no answer in %v; see whether the desktop is frozen or on another console", Patience)

// wl_display, its requests and its events.
const (
	display ID = 1

	displaySync, displayGetRegistry = 0, 1
	displayError, displayDeleteID   = 0, 1
)

// A Handler takes an object's events, on the connection's one reading goroutine. It may send, but must not wait.
type Handler func(*Event)

// A Conn is a client's connection. Sending reports no error: the first failure ends the connection, and every wait returns it.
type Conn struct {
	Socket *net.UnixConn
	alive  context.Context
	end    context.CancelCauseFunc
	// registry is set before any event is read.
	registry ID

	// sending keeps new ids in the order in which the compositor expects them.
	sending sync.Mutex

	mu       sync.Mutex
	handlers map[ID]Handler
	last     ID
	free     []ID
	globals  []Global
}

// Dial connects to the socket at path, and returns once the globals are known.
func Dial(ctx context.Context, path string) (*Conn, error) {
	socket, err := (&net.Dialer{Timeout: Patience}).DialContext(ctx, "unix", path)
	if err != nil {
		return nil, err
	}
	c := &Conn{Socket: socket.(*net.UnixConn), last: display, handlers: map[ID]Handler{}}
	c.alive, c.end = context.WithCancelCause(context.Background())
	c.handlers[display] = c.onDisplay
	c.registry = c.Create(display.Do(displayGetRegistry, New{}), c.onRegistry)
	go c.read()
	if err := c.Sync(ctx); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// Close ends the connection, and with it every object.
func (c *Conn) Close() { c.fail(net.ErrClosed) }

func (c *Conn) fail(cause error) {
	c.end(fmt.Errorf("%w (%w)", screen.ErrGone, cause))
	_ = c.Socket.Close()
}

// Context ends with the connection.
func (c *Conn) Context() context.Context { return c.alive }

func (c *Conn) read() {
	reader := Reader{Socket: c.Socket}
	for {
		e, err := reader.Next()
		if err != nil {
			c.fail(err)
			return
		}
		c.mu.Lock()
		handle := c.handlers[e.Object]
		c.mu.Unlock()
		if handle != nil {
			handle(e)
		}
	}
}

func (c *Conn) onDisplay(e *Event) {
	switch id := e.ID(); e.Opcode {
	case displayError:
		e.Uint()
		c.fail(fmt.Errorf("the compositor says: %s", e.Text()))
	case displayDeleteID:
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.handlers, id)
		c.free = append(c.free, id)
	}
}

// Handle takes the events of an object that the compositor made.
func (c *Conn) Handle(id ID, on Handler) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.handlers[id] = on
}

// Create sends a request that has a [New] argument, and returns that object. on may be nil.
func (c *Conn) Create(r Request, on Handler) ID {
	c.sending.Lock()
	defer c.sending.Unlock()
	c.mu.Lock()
	var id ID
	if n := len(c.free); n > 0 {
		id, c.free = c.free[n-1], c.free[:n-1]
	} else {
		c.last++
		id = c.last
	}
	c.handlers[id] = on
	c.mu.Unlock()
	r.args[slices.Index(r.args, Arg(New{}))] = id
	c.write(r)
	return id
}

// Send writes the requests at once, so that the compositor gets all or none of them even if this process is killed.
func (c *Conn) Send(requests ...Request) {
	c.sending.Lock()
	defer c.sending.Unlock()
	c.write(requests...)
}

func (c *Conn) write(requests ...Request) {
	var rights []byte
	for _, r := range requests {
		for _, arg := range r.args {
			if file, ok := arg.(File); ok {
				rights = append(rights, unix.UnixRights(int(file.Fd()))...)
			}
		}
	}
	data := Encode(requests...)
	_ = c.Socket.SetWriteDeadline(time.Now().Add(Patience))
	n, _, err := c.Socket.WriteMsgUnix(data, rights, nil)
	if err == nil && n < len(data) {
		_, err = c.Socket.Write(data[n:])
	}
	if err != nil {
		// The reader may yet find the compositor's own reason for hanging up.
		time.AfterFunc(100*time.Millisecond, func() { c.fail(err) })
	}
}

// Sync returns once the compositor has handled every request so far, and the events that they caused have been handled here.
func (c *Conn) Sync(ctx context.Context) error {
	done := make(chan struct{}, 1)
	c.Create(display.Do(displaySync, New{}), func(*Event) { Offer(done, struct{}{}) })
	_, err := Await(ctx, c, done)
	return err
}

// Offer is how a Handler passes a value to [Await]. One that finds no room is dropped.
func Offer[T any](to chan<- T, value T) {
	select {
	case to <- value:
	default:
	}
}

// Await receives, unless ctx or the connection ends or the compositor stays silent.
func Await[T any](ctx context.Context, c *Conn, from <-chan T) (value T, err error) {
	select {
	case value = <-from:
	case <-ctx.Done():
		err = ctx.Err()
	case <-c.alive.Done():
		err = context.Cause(c.alive)
	case <-time.After(Patience):
		err = ErrSilent
	}
	return value, err
}
