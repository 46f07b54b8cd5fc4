//go:build !unix

package undo

import (
	"io/fs"
	"os"
)

// keepOwner has nothing to do where a new file takes its rights from its folder.
func keepOwner(*os.Root, string, fs.FileInfo) {}
