package cli

import (
	"os"

	"golang.org/x/sys/unix"
)

func discardTyped(keys *os.File) {
	_ = unix.IoctlSetPointerInt(int(keys.Fd()), unix.TIOCFLUSH, unix.TCIFLUSH)
}
