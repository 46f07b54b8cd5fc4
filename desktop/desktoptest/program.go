package desktoptest

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
	"sync"

	"github.com/oa/oa/internal/proc"
)

// A Program runs on a Desktop. Its output is kept, so it never waits for a reader.
type Program struct {
	*proc.Child
	name           string
	stdout, stderr transcript
}

// Command prepares a program for RunCommand, for a caller that adds to Env or sets Stdin.
func (d *Desktop) Command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Env, cmd.Dir = d.Environ(), d.Home
	return cmd
}

// Run starts a program, which lasts until Close at most.
func (d *Desktop) Run(name string, args ...string) (*Program, error) {
	return d.RunCommand(d.Command(name, args...))
}

// RunCommand is Run for the result of Command.
func (d *Desktop) RunCommand(cmd *exec.Cmd) (_ *Program, err error) {
	p := &Program{name: cmd.Args[0]}
	if err := Missing(p.name); err != nil {
		return nil, err
	}
	p.stdout.grew = make(chan struct{}, 1)
	cmd.Stdout, cmd.Stderr = &p.stdout, &p.stderr
	if p.Child, err = d.children.Start(cmd); err != nil {
		return nil, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.programs = append(d.programs, p)
	return p, nil
}

// Output runs a program to its end, and returns what it printed.
func (d *Desktop) Output(name string, args ...string) (string, error) {
	p, err := d.Run(name, args...)
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	defer context.AfterFunc(ctx, p.Kill)()
	if err := p.Wait(); err != nil {
		return "", fmt.Errorf("%s: %w: %s", name, err, p.Errors())
	}
	return p.stdout.rest(), nil
}

// Line returns the next line of output. It fails when the program or ctx ends first, or after a minute.
func (p *Program) Line(ctx context.Context) (string, error) { return p.Await(ctx, "") }

// Await passes over lines until one starts with prefix, and returns the rest of that one. It fails as Line does.
func (p *Program) Await(ctx context.Context, prefix string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for ended := false; ; {
		for line, ok := p.stdout.line(); ok; line, ok = p.stdout.line() {
			if rest, found := strings.CutPrefix(line, prefix); found {
				return rest, nil
			}
		}
		if ended {
			return "", fmt.Errorf("%s ended without a line that starts with %q: %s", p.name, prefix, p.Errors())
		}
		select {
		case <-p.stdout.grew:
		case <-p.Done():
			ended = true
		case <-ctx.Done():
			return "", fmt.Errorf("%s printed no line that starts with %q: %w: %s", p.name, prefix, ctx.Err(), p.Errors())
		}
	}
}

// Lines returns the lines that have not been read yet, without waiting.
func (p *Program) Lines() (lines []string) {
	for line, ok := p.stdout.line(); ok; line, ok = p.stdout.line() {
		lines = append(lines, line)
	}
	return lines
}

// Errors returns all that the program wrote to its standard error.
func (p *Program) Errors() string { return p.stderr.rest() }

// Kill ends the program and its descendants as a crash would.
func (p *Program) Kill() { p.Stop(0) }

// A transcript is output that has not been read yet.
type transcript struct {
	mu     sync.Mutex
	unread string
	grew   chan struct{}
}

func (t *transcript) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.unread += string(data)
	select {
	case t.grew <- struct{}{}:
	default:
	}
	return len(data), nil
}

func (t *transcript) line() (string, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	line, rest, whole := strings.Cut(t.unread, "\n")
	if whole {
		t.unread = rest
	}
	return line, whole
}

func (t *transcript) rest() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.unread
}
