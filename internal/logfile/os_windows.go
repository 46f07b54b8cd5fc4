package logfile

import (
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// open goes through a Root, whose files can be renamed while they are open.
func open(path string, flag int) (*os.File, error) {
	root, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return root.OpenFile(filepath.Base(path), flag, 0o600)
}

func setStderr(file *os.File) error {
	return windows.SetStdHandle(windows.STD_ERROR_HANDLE, windows.Handle(file.Fd()))
}
