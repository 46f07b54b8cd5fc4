package proc

import (
	"errors"
	"os/exec"
	"runtime"
	"syscall"
	"time"
)

// StartContained is Start for a program that takes its descendants with it
// when it dies, as bubblewrap with a PID namespace does. That saves the keeper.
// confine, unless nil, first runs on the thread that starts the program, so the
// program inherits its restrictions. The thread ends with the program.
func (m *Manager) StartContained(cmd *exec.Cmd, confine func() error) (*Child, error) {
	return m.adopt(cmd, func() (tree, error) {
		t := &containedTree{entry: m.ledger.newEntry(), ended: make(chan error, 1)}
		cmd.Env = append(cmd.Environ(), t.entry.variable())
		attr := sysAttr(cmd)
		attr.Setsid, attr.Setpgid, attr.Pdeathsig = true, false, syscall.SIGKILL
		started := make(chan error)
		go t.run(cmd, confine, started)
		return t, <-started
	})
}

type containedTree struct {
	entry *entry
	ended chan error
}

func (t *containedTree) run(cmd *exec.Cmd, confine func() error, started chan<- error) {
	// The parent-death signal follows this thread. It is never unlocked, so no
	// other goroutine meets its restrictions.
	runtime.LockOSThread()
	if confine != nil {
		if err := confine(); err != nil {
			started <- err
			return
		}
	}
	if err := cmd.Start(); err != nil {
		started <- startError(cmd.Path, cmd.Dir, err)
		return
	}
	t.entry.record(cmd.Process.Pid)
	started <- nil
	t.ended <- cmd.Wait()
}

func (t *containedTree) pid() int { return t.entry.Program.Pid }

// contents lists what runs inside. Signals go there and not to the container,
// which then ends by itself after reaping them.
func (t *containedTree) contents() []process {
	container := t.entry.Program
	if !alive(container.Pid, container.Started) {
		return nil
	}
	return descendants(func(p process) bool { return p.parent == container.Pid })
}

func (t *containedTree) terminate() { signalAll(t.contents(), syscall.SIGTERM) }

func (t *containedTree) kill() {
	signalAll(t.contents(), syscall.SIGKILL)
	// The container may not have started its contents yet.
	container := process{pid: t.entry.Program.Pid, started: t.entry.Program.Started}
	time.AfterFunc(settle, func() { container.signal(syscall.SIGKILL) })
}

func (t *containedTree) wait() outcome {
	defer t.entry.erase()
	err := waitError(<-t.ended)
	if exit, ok := errors.AsType[*ExitError](err); ok && exit.Signal != 0 {
		// A container killed while it set itself up may not have tied its contents to itself.
		t.entry.sweep()
	}
	return outcome{err: err}
}
