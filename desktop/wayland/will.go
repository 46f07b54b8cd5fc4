//go:build linux

package wayland

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// executor waits for a line or the end of its input, and then writes $1 to descriptor 3. It stays for as many
// seconds as the line says, or one, since a compositor throws away what it has not read from a socket that has closed.
const executor = `read -r stay; printf "$1" >&3; exec sleep "${stay:-1}"`

// busySeconds is how long a compositor that does not answer gets to read a will.
const busySeconds = "10"

// A will is no proc.Guardian, because that needs a connection of its own, which it drains. A virtual pointer
// exists only on the connection that made it, so the socket is shared, and a second reader would steal oa's events.
type will struct {
	cmd   *exec.Cmd
	input io.Writer
}

// leaveWill has message written to socket if this process dies, by kill -9 too, before it calls revoke or execute.
func leaveWill(socket *net.UnixConn, message []byte) (_ *will, err error) {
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
	input, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return &will{cmd, input}, nil
}

func (w *will) revoke() {
	_ = w.cmd.Process.Kill()
	_ = w.cmd.Wait()
}

// execute has the message written now, and the socket kept open for a busy compositor even if oa closes it or ends.
func (w *will) execute() {
	_, _ = fmt.Fprintln(w.input, busySeconds)
	go func() { _ = w.cmd.Wait() }()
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
