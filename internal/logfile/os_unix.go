//go:build unix

package logfile

import (
	"os"

	"golang.org/x/sys/unix"
)

func open(path string, flag int) (*os.File, error) { return os.OpenFile(path, flag, 0o600) }

func setStderr(file *os.File) error { return unix.Dup2(int(file.Fd()), unix.Stderr) }
