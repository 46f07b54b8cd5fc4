package awake

import (
	"context"
	"os"
	"os/exec"
	"strconv"
)

// take runs caffeinate, which ends by itself when this process does.
func take(context.Context) (hold, error) {
	cmd := exec.Command("/usr/bin/caffeinate", "-i", "-s", "-w", strconv.Itoa(os.Getpid()))
	if err := cmd.Start(); err != nil {
		return hold{}, err
	}
	return hold{release: func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}}, nil
}
