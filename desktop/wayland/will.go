//go:build linux

package wayland

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// executor waits for the end of its input, and then writes $1 to descriptor 3.
// It stays a moment, since a compositor throws away what it has not read from a socket that has closed.
const executor = `read -r _; printf "$1" >&3; exec sleep 1`

// leaveWill has message written to socket if this process dies, by kill -9 too, before it calls revoke.
func leaveWill(socket *net.UnixConn, message []byte) (revoke func(), err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("start /bin/sh, which lets go if oa is killed: %w", err)
		}
	}()
	shared, err := duplicate(socket)
	if err != nil {
		return nil, err
	}
	defer shared.Close()
	var escaped strings.Builder
	for _, b := range message {
		fmt.Fprintf(&escaped, `\%03o`, b)
	}
	cmd := exec.Command("/bin/sh", "-c", executor, "oa-will", escaped.String())
	cmd.Env, cmd.Dir, cmd.ExtraFiles = []string{"PATH=/usr/bin:/bin:/run/current-system/sw/bin"}, "/", []*os.File{shared}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if _, err := cmd.StdinPipe(); err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}, nil
}

// duplicate does not use socket.File, since handing that to a child would make the socket block.
func duplicate(socket *net.UnixConn) (*os.File, error) {
	raw, err := socket.SyscallConn()
	if err != nil {
		return nil, err
	}
	var copied int
	if closed := raw.Control(func(fd uintptr) { copied, err = unix.FcntlInt(fd, unix.F_DUPFD_CLOEXEC, 0) }); closed != nil {
		return nil, closed
	}
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(copied), "socket"), nil
}
