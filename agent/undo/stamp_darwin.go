package undo

import (
	"io/fs"
	"syscall"
)

// plainOnly keeps an open from following a link or waiting on a pipe that has taken a file's place.
const plainOnly = syscall.O_NOFOLLOW | syscall.O_NONBLOCK

func stampOf(info fs.FileInfo) stamp {
	sys := info.Sys().(*syscall.Stat_t)
	return stamp{sys.Size, sys.Mtimespec.Nano(), sys.Ctimespec.Nano(), uint64(sys.Dev), sys.Ino, uint64(sys.Nlink)}
}
