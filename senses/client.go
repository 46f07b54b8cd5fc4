package senses

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"time"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/proc"
	"github.com/oa/oa/internal/secrets"
	"github.com/oa/oa/internal/trusted"
	"github.com/oa/oa/internal/version"
	"github.com/oa/oa/senses/wire"
)

const (
	// idleTime keeps the models loaded from one call of a task to the next.
	idleTime = time.Minute
	// helloPatience ends the wait for a program that does not speak the protocol.
	helloPatience = 30 * time.Second
)

// A Client runs oa-senses: it starts on the first call, and again after a crash or an idle minute. The manager's Close ends it.
type Client struct {
	children *proc.Manager
	idleTime time.Duration

	mu sync.Mutex
	// running has more than one child only when callers differ in what they have installed.
	running map[childKey]*child
}

// One process can load only one runtime.
type childKey struct{ program, runtime string }

type child struct {
	*proc.Child
	conn   *wire.Conn
	stderr proc.Tail
	// calls and idle are guarded by the client's mutex.
	calls int
	idle  *time.Timer
}

// NewClient starts nothing yet.
func NewClient(children *proc.Manager) *Client {
	return &Client{children: children, idleTime: idleTime, running: map[childKey]*child{}}
}

// A Link is what one caller needs to make calls for a job.
type Link struct {
	// Parts go into the requests.
	Parts wire.Parts

	client  *Client
	program string
	environ []string
}

// Link finds what a job needs, and runs nothing. If something is missing, the error is a *feature.NeedsSetup.
func (c *Client) Link(caller *feature.Caller, job Job) (Link, error) {
	found, err := locate(caller, job)
	return c.link(caller, found), err
}

func (c *Client) link(caller *feature.Caller, found kit) Link {
	environ := append(childEnviron(caller), runtimeLibraries(caller, found.Runtime)...)
	return Link{Parts: found.Parts, client: c, program: found.program, environ: environ}
}

// Pid returns the process id of a running child, or 0.
func (l Link) Pid() int { return l.client.pid() }

// childEnviron leads to the caller's sound server, and holds none of its keys.
func childEnviron(c *feature.Caller) []string {
	_, login := secrets.ToolEnviron(c.Environ)
	return append(login, "PATH="+trusted.Path(c))
}

// Call is wire.Call on the link's child. If that dies meanwhile, the error ends with the last that it wrote.
func Call[Request, Event, Result any](ctx context.Context, l Link, op wire.Op[Request, Event, Result], r Request, onEvent func(Event)) (result Result, err error) {
	key := childKey{l.program, l.Parts.Runtime}
	ch, err := l.client.hold(ctx, key, l.environ)
	if err != nil {
		return result, err
	}
	defer l.client.release(key, ch)
	result, err = wire.Call(ctx, ch.conn, op, r, onEvent)
	return result, ch.explain(err)
}

func (c *Client) hold(ctx context.Context, key childKey, environ []string) (ch *child, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if ch = c.running[key]; ch == nil || ch.gone() {
		if ch, err = c.start(ctx, key.program, environ); err != nil {
			return nil, err
		}
		c.running[key] = ch
	}
	if ch.calls++; ch.idle != nil {
		ch.idle.Stop()
	}
	return ch, nil
}

func (c *Client) release(key childKey, ch *child) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if ch.calls--; ch.calls > 0 {
		return
	}
	ch.idle = time.AfterFunc(c.idleTime, func() {
		c.mu.Lock()
		unused := ch.calls == 0
		if unused && c.running[key] == ch {
			delete(c.running, key)
		}
		c.mu.Unlock()
		if unused {
			ch.Stop(0)
		}
	})
}

// pid returns the process id of a running child, or 0.
func (c *Client) pid() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, ch := range c.running {
		if !ch.gone() {
			return ch.Pid()
		}
	}
	return 0
}

func (c *Client) start(ctx context.Context, program string, environ []string) (*child, error) {
	stdin, requests, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	replies, stdout, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, stdin.Close(), requests.Close())
	}
	ch := new(child)
	cmd := exec.Command(program, "serve")
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = filepath.Dir(program), environ, stdin, stdout, &ch.stderr
	ch.Child, err = c.children.Start(cmd)
	_, _ = stdin.Close(), stdout.Close()
	ch.conn = wire.Dial(replies, requests)
	go func() {
		<-ch.conn.Closed()
		_, _ = requests.Close(), replies.Close()
	}()
	if err == nil {
		if err = ch.greet(ctx, program); err != nil {
			ch.Stop(0)
		}
	}
	if err != nil && ctx.Err() == nil {
		err = &feature.NeedsSetup{Feature: featureName, Cause: err}
	}
	return ch, err
}

func (ch *child) greet(ctx context.Context, program string) error {
	ctx, cancel := context.WithTimeoutCause(ctx, helloPatience, fmt.Errorf("%s does not answer", program))
	defer cancel()
	theirs, err := wire.Call(ctx, ch.conn, wire.Hello, wire.None{}, nil)
	if err != nil {
		return ch.explain(err)
	}
	ours := wire.Identity{Protocol: wire.Protocol, Version: version.Name()}
	if !belongTogether(ours, theirs) {
		return fmt.Errorf("%s is version %s (protocol %d), and oa is %s (protocol %d)", program, theirs.Version, theirs.Protocol, ours.Version, ours.Protocol)
	}
	return nil
}

// belongTogether has only the protocol to go by for a build with no version.
func belongTogether(a, b wire.Identity) bool {
	return a.Protocol == b.Protocol && (a.Version == b.Version || a.Version == version.Devel || b.Version == version.Devel)
}

func (ch *child) gone() bool {
	select {
	case <-ch.conn.Closed():
		return true
	default:
		return false
	}
}

func (ch *child) explain(err error) error {
	if !errors.Is(err, wire.ErrClosed) {
		return err
	}
	ch.Stop(time.Second)
	how := "with status 0"
	if exit := ch.Wait(); exit != nil {
		how = exit.Error()
	}
	if last := ch.stderr.String(); last != "" {
		return fmt.Errorf("oa-senses ended (%s): %s", how, last)
	}
	return fmt.Errorf("oa-senses ended (%s)", how)
}
