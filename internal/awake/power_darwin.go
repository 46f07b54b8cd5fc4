package awake

import (
	"bytes"
	"context"
	"os/exec"
)

// OnMains is false only when the machine is known to run on a battery.
func OnMains(ctx context.Context) bool {
	out, _ := exec.CommandContext(ctx, "/usr/bin/pmset", "-g", "ps").Output()
	return !bytes.Contains(out, []byte("'Battery Power'")) && !bytes.Contains(out, []byte("'UPS Power'"))
}
