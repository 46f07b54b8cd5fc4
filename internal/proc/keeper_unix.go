//go:build unix

package proc

import (
	"encoding/json"
	"errors"
	"os"
	"os/signal"
	"runtime"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// keeperFlag marks a run as keeper. It looks like a flag so that a test binary
// which forgot Main refuses it and does not run its tests again.
const keeperFlag = "-oa.keeper"

// A report goes from keeper to owner: one at the start and one at the end.
// The owner sends a byte to terminate, and closes its side to kill.
type report struct {
	Pid        int                `json:"pid,omitempty"`
	Errno      syscall.Errno      `json:"errno,omitempty"`
	Status     syscall.WaitStatus `json:"status,omitempty"`
	Stragglers bool               `json:"stragglers,omitempty"`
}

// Main takes over, and never returns, when this process was started as a
// keeper or a guardian. Call it first in main and in TestMain.
func Main() {
	if len(os.Args) == 2 && os.Args[1] == guardianFlag {
		guard()
		syscall.Exit(0)
	}
	// oa-keeper -oa.keeper EXTRA_FILES PATH ARGV0 ARG...
	if len(os.Args) < 5 || os.Args[1] != keeperFlag {
		return
	}
	extraFiles, err := strconv.Atoi(os.Args[2])
	if err != nil {
		os.Exit(2)
	}
	keep(3+extraFiles, os.Args[3], os.Args[4:])
	// os.Exit would add the race detector's and the coverage tool's exit work to every command.
	syscall.Exit(0)
}

type keeper struct {
	program int
	mark    string
	// exited delivers the program's status. childless is closed when no child is left to reap.
	exited    chan syscall.WaitStatus
	childless chan struct{}
	// terminate carries requests to end. orphaned is closed when the owner is gone or wants a kill.
	terminate chan os.Signal
	orphaned  chan struct{}
}

// keep runs the program with the descriptors below controlFD, and returns when
// it and all its descendants have ended.
func keep(controlFD int, path string, argv []string) {
	// The program's parent-death signal follows the thread that starts it.
	runtime.LockOSThread()
	syscall.CloseOnExec(controlFD)
	control := os.NewFile(uintptr(controlFD), "owner")
	reports := json.NewEncoder(control)
	k := &keeper{
		mark:   os.Getenv(markVariable),
		exited: make(chan syscall.WaitStatus, 1), childless: make(chan struct{}),
		terminate: make(chan os.Signal, 1), orphaned: make(chan struct{}),
	}
	signal.Notify(k.terminate, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)

	var err error
	if k.program, err = spawn(controlFD, path, argv); err != nil {
		errno := syscall.EINVAL
		errors.As(err, &errno)
		_ = reports.Encode(report{Errno: errno})
		return
	}
	_ = reports.Encode(report{Pid: k.program})
	go k.reap()
	go k.listen(control)
	_ = reports.Encode(k.supervise())
}

func spawn(descriptors int, path string, argv []string) (int, error) {
	files := make([]uintptr, descriptors)
	for fd := range files {
		files[fd] = uintptr(fd)
	}
	pid, err := syscall.ForkExec(path, argv, &syscall.ProcAttr{Env: os.Environ(), Files: files, Sys: becomeKeeper()})
	if err != nil {
		return 0, err
	}
	// While the keeper holds a pipe, the other end never sees the program close it.
	if null, err := syscall.Open(os.DevNull, syscall.O_RDWR, 0); err == nil {
		for fd := range descriptors {
			_ = unix.Dup2(null, fd)
		}
	}
	return pid, nil
}

func (k *keeper) reap() {
	defer close(k.childless)
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		if err != nil && !errors.Is(err, syscall.EINTR) {
			return
		}
		if pid == k.program {
			select {
			case k.exited <- status:
			default:
			}
		}
	}
}

func (k *keeper) listen(control *os.File) {
	defer close(k.orphaned)
	for {
		if _, err := control.Read(make([]byte, 1)); err != nil {
			return
		}
		k.terminate <- syscall.SIGTERM
	}
}

func (k *keeper) supervise() report {
	patience := settle
	for {
		select {
		case <-k.terminate:
			signalAll(k.family(), syscall.SIGTERM)
			// A launcher script dies at once. Its server has until the owner's grace ends.
			patience = time.Minute
		case <-k.orphaned:
			killAll(k.family)
			status := <-k.exited
			k.emptiesWithin(settle, nil)
			return report{Status: status}
		case status := <-k.exited:
			if k.emptiesWithin(patience, k.orphaned) {
				return report{Status: status}
			}
			signalAll(k.family(), syscall.SIGTERM)
			if !k.emptiesWithin(settle, k.orphaned) {
				killAll(k.family)
				k.emptiesWithin(settle, nil)
			}
			return report{Status: status, Stragglers: true}
		}
	}
}

// emptiesWithin reports whether every descendant ends before d is over or abort is closed.
func (k *keeper) emptiesWithin(d time.Duration, abort <-chan struct{}) bool {
	deadline := time.After(d)
	// Where orphans come to the keeper, having no child means having no descendant.
	for wake := k.childless; ; {
		var poll <-chan time.Time
		if wake == nil {
			poll = time.After(killPoll)
		}
		select {
		case <-wake:
			wake = nil
		case <-poll:
		case <-deadline:
			return false
		case <-abort:
			return false
		}
		if adoptsOrphans || len(k.family()) == 0 {
			return true
		}
	}
}

// family lists the keeper's living descendants.
func (k *keeper) family() []process {
	self := os.Getpid()
	return descendants(func(p process) bool {
		return p.parent == self || !adoptsOrphans && (p.group == k.program || hasMark(p.pid, k.mark))
	})
}
