//go:build unix

package chrome

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
)

// clearDeadLock reads Chrome's lock, a link to HOST-PID, and removes it if its owner has died.
func clearDeadLock(profile string) error {
	lock := filepath.Join(profile, "SingletonLock")
	if owner, err := os.Readlink(lock); err == nil {
		cut := strings.LastIndexByte(owner, '-')
		pid, _ := strconv.Atoi(owner[cut+1:])
		here, _ := os.Hostname()
		switch {
		case pid <= 0, cut <= 0:
		case owner[:cut] == here && isBrowser(pid):
			return fmt.Errorf("the profile %s is %w (process %d); close that browser first", profile, ErrInUse, pid)
		// A machine's name can change, and a folder can be shared with another machine. Only a socket left here tells them apart.
		case owner[:cut] != here && !abandoned(filepath.Join(profile, "SingletonSocket")):
			return fmt.Errorf("the profile %s is %w, on %s; close that browser, or if there is none remove %s", profile, ErrInUse, owner[:cut], lock)
		}
	}
	for _, name := range []string{"SingletonLock", "SingletonSocket", "SingletonCookie"} {
		if err := os.Remove(filepath.Join(profile, name)); err != nil && !errors.Is(err, os.ErrNotExist) {
			return err
		}
	}
	return nil
}

// isBrowser errs towards yes. After a reboot the number may be any program's.
func isBrowser(pid int) bool {
	if errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) {
		return false
	}
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return err != nil || regexp.MustCompile(`(?i)\(.*(chrom|edge|brave|vivaldi|opera|browser).*\) [^Z]`).Match(status)
}

func abandoned(socket string) bool {
	path, _ := os.Readlink(socket)
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: path})
	if err == nil {
		_ = conn.Close()
	}
	return errors.Is(err, syscall.ECONNREFUSED)
}
