//go:build unix

package undo

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner gives a new file the owner and group of the one it replaces, where the system allows that.
func keepOwner(dir *os.Root, name string, old fs.FileInfo) {
	if sys := old.Sys().(*syscall.Stat_t); int(sys.Uid) != os.Geteuid() || int(sys.Gid) != os.Getegid() {
		_ = dir.Lchown(name, int(sys.Uid), int(sys.Gid))
	}
}
