//go:build unix

package proc

import (
	"bytes"
	"os"
	"syscall"
	"time"
)

// markVariable is inherited by a child's descendants, so that they can be
// recognised after their ancestors are gone.
const markVariable = "_OA_CHILD"

// A process is a row of the system's process table. Within one boot, pid and
// started together are never used twice.
type process struct {
	pid, parent, group int
	started            uint64
}

func alive(pid int, started uint64) bool {
	p, ok := lookup(pid)
	return ok && p.started == started
}

// signal sends sig unless the id now belongs to another process.
func (p process) signal(sig syscall.Signal) {
	// On Linux the handle pins the process, so that nothing can change after the check.
	handle, err := os.FindProcess(p.pid)
	if err != nil {
		return
	}
	if alive(p.pid, p.started) {
		_ = handle.Signal(sig)
	}
	_ = handle.Release()
}

func signalAll(processes []process, sig syscall.Signal) {
	for _, p := range processes {
		p.signal(sig)
	}
}

// killAll kills until list finds nothing, since its processes may be forking.
func killAll(list func() []process) {
	for deadline := time.Now().Add(killWait); time.Now().Before(deadline); time.Sleep(killPoll) {
		found := list()
		if len(found) == 0 {
			return
		}
		signalAll(found, syscall.SIGKILL)
	}
}

// descendants lists the living processes that isRoot picks and all below them,
// parents first, and never this process.
func descendants(isRoot func(process) bool) []process {
	var found []process
	children := map[int][]process{}
	for _, p := range processes() {
		switch {
		case p.pid == os.Getpid():
		case isRoot(p):
			found = append(found, p)
		default:
			children[p.parent] = append(children[p.parent], p)
		}
	}
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i].pid]...)
	}
	return found
}

func hasMark(pid int, mark string) bool {
	return mark != "" && bytes.Contains(environOf(pid), []byte(markVariable+"="+mark+"\x00"))
}
