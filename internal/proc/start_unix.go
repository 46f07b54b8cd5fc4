//go:build unix

package proc

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// DetachThen is Detach, and calls ended if the program ends before this process does.
func DetachThen(cmd *exec.Cmd, ended func(error)) error {
	sysAttr(cmd).Setsid = true
	cmd.Env = slices.DeleteFunc(cmd.Environ(), func(entry string) bool { return strings.HasPrefix(entry, markVariable+"=") })
	if err := cmd.Start(); err != nil {
		return err
	}
	// Reaping it leaves no zombie if it ends first.
	go func() { ended(cmd.Wait()) }()
	return nil
}

// keptTree is a program that runs under a keeper.
type keptTree struct {
	keeper  *exec.Cmd
	control *net.UnixConn
	reports *json.Decoder
	entry   *entry
	program int
}

func startTree(cmd *exec.Cmd, l ledger) (tree, error) {
	self, err := Self()
	if err != nil {
		return nil, err
	}
	control, keeperEnd, err := controlPair()
	if err != nil {
		return nil, fmt.Errorf("start %s: %w", cmd.Path, err)
	}
	t := &keptTree{keeper: cmd, control: control, reports: json.NewDecoder(control), entry: l.newEntry()}

	path, args := cmd.Path, cmd.Args
	if len(args) == 0 {
		args = []string{path}
	}
	cmd.Env = append(cmd.Environ(), t.entry.variable())
	cmd.Path, cmd.Args = self, append([]string{"oa-keeper", keeperFlag, strconv.Itoa(len(cmd.ExtraFiles)), path}, args...)
	cmd.ExtraFiles = append(slices.Clip(cmd.ExtraFiles), keeperEnd)
	attr := sysAttr(cmd)
	attr.Setsid, attr.Setpgid = true, false
	if cmd.Cancel != nil {
		cmd.Cancel = func() error { t.kill(); return nil }
	}
	err = cmd.Start()
	_ = keeperEnd.Close()
	if err != nil {
		_ = control.Close()
		return nil, startError(path, cmd.Dir, err)
	}

	var started report
	if err := t.reports.Decode(&started); err != nil {
		return nil, fmt.Errorf("start %s: its keeper ended early (does main call proc.Main?): %w", path, errors.Join(err, t.wait().err))
	}
	if started.Errno != 0 {
		t.wait()
		return nil, &fs.PathError{Op: "start", Path: path, Err: started.Errno}
	}
	t.program = started.Pid
	t.entry.record(started.Pid)
	return t, nil
}

// startError names the real program, or the folder if that is what is missing.
func startError(path, dir string, err error) error {
	if _, statErr := os.Stat(dir); dir != "" && statErr != nil {
		err = statErr
	} else if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("start %s: %w", path, err)
}

func controlPair() (*net.UnixConn, *os.File, error) {
	// macOS cannot set close-on-exec atomically, and a leaked end would keep a keeper alive.
	syscall.ForkLock.RLock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(fds[0])
		syscall.CloseOnExec(fds[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, nil, err
	}
	ours, theirs := os.NewFile(uintptr(fds[0]), "keeper"), os.NewFile(uintptr(fds[1]), "owner")
	defer ours.Close()
	conn, err := net.FileConn(ours)
	if err != nil {
		return nil, nil, errors.Join(err, theirs.Close())
	}
	return conn.(*net.UnixConn), theirs, nil
}

func (t *keptTree) pid() int { return t.program }

func (t *keptTree) terminate() { _, _ = t.control.Write([]byte{0}) }

// kill looks to the keeper exactly like the death of this process.
func (t *keptTree) kill() { _ = t.control.CloseWrite() }

func (t *keptTree) wait() outcome {
	defer t.entry.erase()
	defer t.control.Close()
	var final report
	if t.reports.Decode(&final) != nil {
		// Someone killed the keeper, so its work falls to us.
		t.entry.sweep()
		return outcome{err: waitError(t.keeper.Wait())}
	}
	if err := waitError(t.keeper.Wait()); err != nil && statusError(final.Status) == nil {
		return outcome{err, final.Stragglers}
	}
	return outcome{statusError(final.Status), final.Stragglers}
}
