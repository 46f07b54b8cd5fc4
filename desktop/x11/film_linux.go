package x11

import (
	"context"
	"errors"
	"net"

	"golang.org/x/sys/unix"
)

// loadFilm passes the server a descriptor. Unlike a System V segment, it has no name that others could open.
func (d *Display) loadFilm(ctx context.Context, size int) (*film, error) {
	const attachDescriptor = 6
	fd, err := unix.MemfdCreate("oa-capture", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	defer unix.Close(fd)
	if err := unix.Ftruncate(fd, int64(size)); err != nil {
		return nil, err
	}
	w, hangUp, err := d.openWire(ctx)
	if err != nil {
		return nil, err
	}
	err = errors.ErrUnsupported
	if local, ok := w.Conn.(*net.UnixConn); ok {
		_, _, err = local.WriteMsgUnix(request(d.opcodes[extShared], attachDescriptor, u32(w.client(), 0)), unix.UnixRights(fd), nil)
	}
	if err == nil {
		err = w.run(nil)
	}
	var pixels []byte
	if err == nil {
		pixels, err = unix.Mmap(fd, 0, size, unix.PROT_READ, unix.MAP_SHARED|unix.MAP_POPULATE)
	}
	if err != nil {
		hangUp()
		return nil, err
	}
	return &film{w, pixels, func() { hangUp(); _ = unix.Munmap(pixels) }}, nil
}
