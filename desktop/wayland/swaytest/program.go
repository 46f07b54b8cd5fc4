//go:build linux

package swaytest

import (
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// A Program runs until its test ends at most. Its output is kept, so it never waits for a reader.
type Program struct {
	PID            int
	t              testing.TB
	name           string
	stdout, stderr transcript
	done           chan struct{}
}

type transcript struct {
	mu   sync.Mutex
	text []byte
	// read is how much of text has been returned as lines.
	read int
}

func (t *transcript) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, p...)
	return len(p), nil
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.text)
}

func (t *transcript) line() (string, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	line, _, whole := strings.Cut(string(t.text[t.read:]), "\n")
	if whole {
		t.read += len(line) + 1
	}
	return line, whole
}

// Command prepares a program for RunCommand, or skips the test if it is not installed.
func (s *Session) Command(name string, args ...string) *exec.Cmd {
	s.t.Helper()
	Need(s.t, name)
	cmd := exec.Command(name, args...)
	cmd.Env, cmd.Dir = s.Environ(), s.Home
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
	return cmd
}

// Run starts a program in the session.
func (s *Session) Run(name string, args ...string) *Program {
	s.t.Helper()
	return s.RunCommand(s.Command(name, args...))
}

// RunCommand is Run for the result of Command. A test that fails shows the end of the program's output.
func (s *Session) RunCommand(cmd *exec.Cmd) *Program {
	s.t.Helper()
	p := &Program{t: s.t, name: cmd.Args[0], done: make(chan struct{})}
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &p.stdout, &p.stderr, 100*time.Millisecond
	if err := cmd.Start(); err != nil {
		s.t.Fatal(err)
	}
	p.PID = cmd.Process.Pid
	go func() {
		defer close(p.done)
		_ = cmd.Wait()
	}()
	s.t.Cleanup(func() {
		p.Kill()
		if out, errs := p.Output(), p.stderr.String(); s.t.Failed() && out+errs != "" {
			s.t.Logf("%s printed:\n%s%s", p.name, out[max(len(out)-1500, 0):], errs[max(len(errs)-1500, 0):])
		}
	})
	return p
}

// Kill ends the program and its process group at once.
func (p *Program) Kill() {
	if !p.Ended() {
		_ = syscall.Kill(-p.PID, syscall.SIGKILL)
		<-p.done
	}
}

// Ended reports whether it has.
func (p *Program) Ended() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

func (p *Program) mustLive() {
	p.t.Helper()
	if p.Ended() {
		p.t.Fatalf("%s has ended", p.name)
	}
}

// Output returns all that it has printed so far.
func (p *Program) Output() string { return p.stdout.String() }

// Wait returns its output once it has ended.
func (p *Program) Wait() string {
	p.t.Helper()
	Until(p.t, "the end of "+p.name, p.Ended)
	return p.Output()
}

// Await passes over lines of its output until one starts with prefix, and returns the rest of that one.
func (p *Program) Await(prefix string) (rest string) {
	p.t.Helper()
	Until(p.t, p.name+" to print "+prefix, func() (found bool) {
		ended := p.Ended()
		for line, ok := p.stdout.line(); ok; line, ok = p.stdout.line() {
			if rest, found = strings.CutPrefix(line, prefix); found {
				return true
			}
		}
		if ended {
			p.t.Fatalf("%s ended without printing %s", p.name, prefix)
		}
		return false
	})
	return rest
}
