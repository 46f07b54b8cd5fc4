//go:build unix

package chrome

import (
	"os"
	"os/exec"
)

// givePipes passes them as descriptors 3 and 4, where Chrome looks for them.
func givePipes(cmd *exec.Cmd, commands, replies *os.File) {
	cmd.ExtraFiles = []*os.File{commands, replies}
}
