package cli

import (
	"os"

	"golang.org/x/sys/windows"
)

func discardTyped(keys *os.File) { _ = windows.FlushConsoleInputBuffer(windows.Handle(keys.Fd())) }
