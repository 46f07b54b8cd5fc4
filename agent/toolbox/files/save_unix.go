//go:build linux || darwin

package files

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// writable is asked because a rename would replace a file that this user may not write.
func writable(path string) bool { return !errors.Is(unix.Access(path, unix.W_OK), unix.EACCES) }

// isMountPoint recognises the failed rename over a file that is mounted into a container.
func isMountPoint(err error) bool { return errors.Is(err, unix.EBUSY) }

// inherit gives temp the owner and the extended attributes of the file at path,
// and reports whether it can now take that file's place.
func inherit(temp *os.File, path string, info fs.FileInfo) bool {
	old, ok := info.Sys().(*syscall.Stat_t)
	if !ok || old.Nlink > 1 || temp.Chown(int(old.Uid), int(old.Gid)) != nil {
		return false
	}
	size, err := unix.Llistxattr(path, nil)
	if err != nil || size == 0 {
		return true
	}
	names, value := make([]byte, size), make([]byte, 64<<10)
	if size, err = unix.Llistxattr(path, names); err != nil {
		return false
	}
	for name := range strings.FieldsFuncSeq(string(names[:size]), func(r rune) bool { return r == 0 }) {
		// Labels that only the system may set fail here, and it sets them itself.
		if size, err := unix.Lgetxattr(path, name, value); err == nil {
			_ = unix.Fsetxattr(int(temp.Fd()), name, value[:size], 0)
		}
	}
	return true
}
