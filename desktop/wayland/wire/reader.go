//go:build linux

package wire

import (
	"errors"
	"io"
	"net"
	"os"

	"golang.org/x/sys/unix"
)

// mostFiles is the number of descriptors that libwayland sends at once.
const mostFiles = 28

// A Reader cuts what arrives on a socket into messages.
type Reader struct {
	Socket  *net.UnixConn
	pending []byte
	fds     []int
}

// Next waits for a message. After an error, descriptors that nobody took are closed.
func (r *Reader) Next() (*Event, error) {
	for {
		var err error
		if len(r.pending) >= headerSize {
			word := order.Uint32(r.pending[4:])
			if size := int(word >> 16); size < headerSize {
				err = errors.New("it does not speak Wayland")
			} else if size <= len(r.pending) {
				e := &Event{Object: ID(order.Uint32(r.pending)), Opcode: uint16(word), body: r.pending[headerSize:size], reader: r}
				r.pending = r.pending[size:]
				return e, nil
			}
		}
		if err == nil {
			err = r.fill()
		}
		if err != nil {
			for _, fd := range r.fds {
				_ = unix.Close(fd)
			}
			r.fds = nil
			return nil, err
		}
	}
}

func (r *Reader) fill() error {
	data, control := make([]byte, 4096), make([]byte, unix.CmsgSpace(4*mostFiles))
	n, controlSize, _, _, err := r.Socket.ReadMsgUnix(data, control)
	if err != nil {
		return err
	}
	if n == 0 {
		return io.EOF
	}
	r.pending = append(r.pending, data[:n]...)
	messages, err := unix.ParseSocketControlMessage(control[:controlSize])
	for _, message := range messages {
		fds, _ := unix.ParseUnixRights(&message)
		r.fds = append(r.fds, fds...)
	}
	return err
}

// Pollable adopts a descriptor from another process, so that deadlines work on it if it is a pipe.
func Pollable(fd int) *os.File {
	_ = unix.SetNonblock(fd, true)
	return os.NewFile(uintptr(fd), "received")
}

// Memory returns a file of that size that lies in no folder, to share with the compositor.
func Memory(size int) (*os.File, error) {
	fd, err := unix.MemfdCreate("oa", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("memfd_create", err)
	}
	file := os.NewFile(uintptr(fd), "shared memory")
	if err := file.Truncate(int64(size)); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
