package shell

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// scratchPrefix starts the name of all that a Toolbox puts in its folder, and so of all that it removes.
const scratchPrefix = "cmd-"

// A scratch is the real path of the folder that holds the temporary folders.
type scratch string

func openScratch(dir string) (scratch, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err == nil {
		scratch(dir).clear()
	}
	return scratch(dir), err
}

// sessionDir is short, because programs put sockets in it, whose paths end at about 100 bytes.
func (s scratch) sessionDir(session string) string {
	sum := sha256.Sum256([]byte(session))
	return filepath.Join(string(s), fmt.Sprintf("%s%x", scratchPrefix, sum[:6]))
}

func (s scratch) newDir() (string, error) {
	if err := os.MkdirAll(string(s), 0o700); err != nil {
		return "", err
	}
	return os.MkdirTemp(string(s), scratchPrefix)
}

func (s scratch) clear() {
	entries, _ := os.ReadDir(string(s))
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), scratchPrefix) {
			removeTree(filepath.Join(string(s), entry.Name()))
		}
	}
}

// removeTree also removes read-only folders, such as those of a Go module cache.
func removeTree(dir string) {
	if os.RemoveAll(dir) == nil {
		return
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(dir)
}
