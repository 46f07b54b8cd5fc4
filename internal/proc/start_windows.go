package proc

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Main does nothing: a job object needs no keeper.
func Main() {}

// Self returns a path that runs this program, or the version that replaced it.
func Self() (string, error) { return os.Executable() }

// ledger is empty because the kernel ends a job when its owner dies.
type ledger struct{}

func openLedger(string) (ledger, error) { return ledger{}, nil }

// DetachThen is Detach, and calls ended if the program ends before this process does.
func DetachThen(cmd *exec.Cmd, ended func(error)) error {
	flags := uint32(windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP)
	// Terminals and SSH servers run their programs in a job. Asking to leave
	// one that does not allow it would fail the start.
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	err := windows.QueryInformationJobObject(0, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)), nil)
	if err == nil && limits.BasicLimitInformation.LimitFlags&windows.JOB_OBJECT_LIMIT_BREAKAWAY_OK != 0 {
		flags |= windows.CREATE_BREAKAWAY_FROM_JOB
	}
	sysAttr(cmd).CreationFlags |= flags
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() { ended(cmd.Wait()) }()
	return nil
}

// jobTree is a program in a job object of its own.
type jobTree struct {
	cmd     *exec.Cmd
	process windows.Handle

	mu  sync.Mutex
	job windows.Handle
}

func startTree(cmd *exec.Cmd, _ ledger) (tree, error) {
	job, err := newJob()
	if err != nil {
		return nil, fmt.Errorf("start %s: create a job object: %w", cmd.Path, err)
	}
	// It starts suspended so that it cannot start a process before it is in the job.
	sysAttr(cmd).CreationFlags |= windows.CREATE_SUSPENDED | windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW
	if err := cmd.Start(); err != nil {
		_ = windows.CloseHandle(job)
		return nil, err
	}
	t := &jobTree{cmd: cmd, job: job}
	if err := t.enrol(); err != nil {
		_ = cmd.Process.Kill()
		t.wait()
		return nil, fmt.Errorf("start %s: put it in a job object: %w", cmd.Path, err)
	}
	return t, nil
}

func newJob() (windows.Handle, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return 0, err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	if _, err := windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits))); err != nil {
		return 0, errors.Join(err, windows.CloseHandle(job))
	}
	return job, nil
}

func (t *jobTree) enrol() (err error) {
	const access = windows.PROCESS_SET_QUOTA | windows.PROCESS_TERMINATE | windows.PROCESS_SUSPEND_RESUME | windows.SYNCHRONIZE
	if t.process, err = windows.OpenProcess(access, false, uint32(t.pid())); err != nil {
		return err
	}
	if err := windows.AssignProcessToJobObject(t.job, t.process); err != nil {
		return err
	}
	// os/exec closes the handle of the first thread, which ResumeThread would need.
	status, _, _ := windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess").Call(uintptr(t.process))
	if status != 0 {
		return windows.NTStatus(status)
	}
	return nil
}

func (t *jobTree) pid() int { return t.cmd.Process.Pid }

// terminate kills, since a process with no console and no window cannot be asked.
func (t *jobTree) terminate() { t.kill() }

func (t *jobTree) kill() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.job != 0 {
		_ = windows.TerminateJobObject(t.job, 1)
	}
}

func (t *jobTree) wait() outcome {
	if t.process != 0 {
		_, _ = windows.WaitForSingleObject(t.process, windows.INFINITE)
		_ = windows.CloseHandle(t.process)
	}
	stragglers := !t.empties()
	t.mu.Lock()
	_ = windows.CloseHandle(t.job)
	t.job = 0
	t.mu.Unlock()
	return outcome{waitError(t.cmd.Wait()), stragglers}
}

// empties reports whether the job's last processes, its console host among them, end by themselves.
func (t *jobTree) empties() bool {
	var accounting struct {
		_      [4]int64
		_, _   uint32
		active uint32
		_      uint32
	}
	for deadline := time.Now().Add(settle); time.Now().Before(deadline); time.Sleep(killPoll) {
		err := windows.QueryInformationJobObject(t.job, windows.JobObjectBasicAccountingInformation,
			uintptr(unsafe.Pointer(&accounting)), uint32(unsafe.Sizeof(accounting)), nil)
		if err != nil || accounting.active == 0 {
			return true
		}
	}
	return false
}
