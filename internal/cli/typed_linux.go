package cli

import (
	"os"

	"golang.org/x/sys/unix"
)

func discardTyped(keys *os.File) { _ = unix.IoctlSetInt(int(keys.Fd()), unix.TCFLSH, unix.TCIFLUSH) }
