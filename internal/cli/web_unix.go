//go:build unix

package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"
)

// awaitForeground returns once the terminal may be read. A background job that read it would be stopped, and its page with it.
func awaitForeground(ctx context.Context) bool {
	// With this, a read that is under way when the job goes to the background only fails.
	signal.Ignore(syscall.SIGTTIN)
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	defer signal.Stop(continued)
	for {
		own, _ := unix.Getpgid(0)
		if group, err := unix.IoctlGetInt(int(os.Stdin.Fd()), unix.TIOCGPGRP); err != nil || group == own {
			return true
		}
		select {
		case <-continued:
		case <-ctx.Done():
			return false
		}
	}
}
