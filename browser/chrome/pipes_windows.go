package chrome

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
)

// givePipes passes them as handles, since Windows has no numbered descriptors. Those of os.Pipe can be inherited.
func givePipes(cmd *exec.Cmd, commands, replies *os.File) {
	cmd.SysProcAttr = &syscall.SysProcAttr{AdditionalInheritedHandles: []syscall.Handle{syscall.Handle(commands.Fd()), syscall.Handle(replies.Fd())}}
	cmd.Args = append(cmd.Args, fmt.Sprintf("--remote-debugging-io-pipes=%d,%d", commands.Fd(), replies.Fd()))
}
