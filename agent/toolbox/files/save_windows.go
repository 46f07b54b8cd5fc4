package files

import (
	"io/fs"
	"os"

	"golang.org/x/sys/windows"
)

// writable adds nothing to the mode here, which shows the read-only attribute.
func writable(string) bool { return true }

func isMountPoint(error) bool { return false }

// inherit reports whether a new file can take the place of the one at path.
// It takes its access list from the folder.
func inherit(_ *os.File, path string, _ fs.FileInfo) bool {
	file, err := os.Open(path)
	if err != nil {
		return true
	}
	defer file.Close()
	var info windows.ByHandleFileInformation
	return windows.GetFileInformationByHandle(windows.Handle(file.Fd()), &info) != nil || info.NumberOfLinks <= 1
}
