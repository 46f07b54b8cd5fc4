package proc

import (
	"errors"
	"fmt"
	"os/exec"
	"syscall"
	"time"
)

// A tree is a running program with its descendants.
type tree interface {
	pid() int
	// terminate asks the processes to end and kill makes them. Neither blocks.
	terminate()
	kill()
	// wait returns when none is left. It is called once.
	wait() outcome
}

type outcome struct {
	err        error
	stragglers bool
}

// A Child is a program that a Manager started.
type Child struct {
	tree    tree
	done    chan struct{}
	outcome outcome
}

// Pid returns the program's process id.
func (c *Child) Pid() int { return c.tree.pid() }

// Done is closed when the program and all its descendants have ended.
func (c *Child) Done() <-chan struct{} { return c.done }

// Wait blocks until Done. The error is an *ExitError if the program failed.
func (c *Child) Wait() error {
	<-c.done
	return c.outcome.err
}

// LeftStragglers blocks until Done and reports whether the program exited
// while descendants still ran. Those were ended.
func (c *Child) LeftStragglers() bool {
	<-c.done
	return c.outcome.stragglers
}

// Stop asks the program and its descendants to end, and kills them after
// grace. It returns when they are gone, or a few seconds later at most.
func (c *Child) Stop(grace time.Duration) {
	if c.endsWithin(0) {
		return
	}
	if grace > 0 {
		c.tree.terminate()
		if c.endsWithin(grace) {
			return
		}
	}
	c.tree.kill()
	c.endsWithin(killWait)
}

func (c *Child) endsWithin(d time.Duration) bool {
	select {
	case <-c.done:
		return true
	case <-time.After(d):
		return false
	}
}

// An ExitError says how a program failed.
type ExitError struct {
	// Code is the exit status, or 128 plus Signal as a shell reports it.
	Code int
	// Signal is the signal that ended the program, or 0.
	Signal syscall.Signal
}

func (e *ExitError) Error() string {
	if e.Signal != 0 {
		return "signal: " + e.Signal.String()
	}
	return fmt.Sprintf("exit status %d", e.Code)
}

func statusError(status syscall.WaitStatus) error {
	switch {
	case status.Signaled():
		return &ExitError{Code: 128 + int(status.Signal()), Signal: status.Signal()}
	case status.ExitStatus() != 0:
		return &ExitError{Code: status.ExitStatus()}
	}
	return nil
}

// waitError translates the result of exec.Cmd.Wait.
func waitError(err error) error {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return statusError(exit.Sys().(syscall.WaitStatus))
	}
	if errors.Is(err, exec.ErrWaitDelay) {
		return nil
	}
	return err
}

func sysAttr(cmd *exec.Cmd) *syscall.SysProcAttr {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	return cmd.SysProcAttr
}
