//go:build !linux && !darwin

package undo

import "io/fs"

const plainOnly = 0

// stampOf has no change time or inode here, so the mode stands in to show a chmod.
func stampOf(info fs.FileInfo) stamp {
	modified := info.ModTime().UnixNano()
	return stamp{Size: info.Size(), Modified: modified, Changed: modified, Device: uint64(info.Mode())}
}
