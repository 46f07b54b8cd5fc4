//go:build linux

package e2e

import (
	"context"
	"os/exec"
	"strings"
	"sync"
	"syscall"

	"github.com/oa/oa/agent"
)

// An output can be read while a process writes to it.
type output struct {
	mu   sync.Mutex
	text strings.Builder
}

func (o *output) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(data)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// A client is one run of a program, with no terminal unless it is given one.
type client struct {
	w              *world
	cmd            *exec.Cmd
	stdout, stderr output
}

func (w *world) command(path string, args ...string) *client {
	ctx, cancel := context.WithTimeout(w.Context(), 2*patience)
	w.Cleanup(cancel)
	c := &client{w: w, cmd: exec.CommandContext(ctx, path, args...)}
	c.cmd.Dir, c.cmd.Env, c.cmd.Stdout, c.cmd.Stderr = w.project, w.environ, &c.stdout, &c.stderr
	c.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return c
}

func (c *client) start() *client {
	c.w.Helper()
	c.w.must(c.cmd.Start())
	return c
}

func (w *world) start(args ...string) *client { return w.command(program, args...).start() }

// oa runs the program to a good end, and returns its stdout.
func (w *world) oa(args ...string) string {
	w.Helper()
	return w.start(args...).exits(0).stdout.String()
}

func (c *client) wait() *client {
	if c.cmd.ProcessState == nil {
		_ = c.cmd.Wait()
	}
	return c
}

func (c *client) exits(status int) *client {
	c.w.Helper()
	if got := c.wait().cmd.ProcessState.ExitCode(); got != status {
		c.w.Fatalf("%q exits with %d, want %d\nstdout: %s\nstderr: %s", c.cmd.Args[1:], got, status, &c.stdout, &c.stderr)
	}
	return c
}

// shows waits for text on stdout or stderr.
func (c *client) shows(text string) *client {
	c.w.Helper()
	c.w.await(text, func() bool { return strings.Contains(c.stdout.String()+c.stderr.String(), text) })
	return c
}

// events returns what a finished run with --json printed, and checks what every stream promises.
func (c *client) events() []agent.Event {
	c.w.Helper()
	var events []agent.Event
	for line := range strings.Lines(c.wait().stdout.String()) {
		events = append(events, decode[agent.Event](c.w, line))
	}
	if len(events) == 0 {
		c.w.Fatalf("no events; stderr: %s", &c.stderr)
	}
	for i, e := range events {
		if e.Seq != i+1 || e.Time.IsZero() || (e.Type == agent.EventDone) != (i == len(events)-1) {
			c.w.Fatalf("event %d is out of order:\n%s", i+1, &c.stdout)
		}
	}
	return events
}

func (c *client) done() agent.Event {
	c.w.Helper()
	events := c.events()
	return events[len(events)-1]
}

// A result is how one tool call ended.
type result struct {
	ok     bool
	output string
}

// task runs a task that must complete, and returns the results of its calls.
func (w *world) task(args ...string) []result {
	w.Helper()
	return w.start(append([]string{"--json"}, args...)...).exits(0).results()
}

func (c *client) results() (results []result) {
	for _, e := range c.events() {
		if e.Type == agent.EventToolResult {
			results = append(results, result{*e.OK, *e.Output})
		}
	}
	return results
}
