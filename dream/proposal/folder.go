package proposal

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"

	"github.com/oa/oa/internal/atomicfile"
	"github.com/oa/oa/internal/project"
)

const (
	folderName = "dreams"
	// Folder holds a project's proposals, their index and the report.
	Folder = project.DirName + "/" + folderName
	// maxFile bounds what is read of a file there.
	maxFile = 4 << 20
)

// errUnfit is for what is no regular file of a sane size.
var errUnfit = errors.New("is no regular file, or is too large")

// openFolder refuses a link in the folder's place, through which a dream would write somewhere else.
func openFolder(root string, create bool) (*os.Root, error) {
	dir := project.StatePath(root, folderName)
	if _, err := os.Stat(root); err != nil {
		return nil, err
	}
	for _, path := range []string{filepath.Dir(dir), dir} {
		if info, err := os.Lstat(path); err == nil && !info.IsDir() {
			return nil, fmt.Errorf("%s is a link or a file, and dreams write only into a real folder; move it away", path)
		}
	}
	if create {
		if _, err := project.StateDir(root, folderName); err != nil {
			return nil, err
		}
	}
	return os.OpenRoot(dir)
}

// Prepare makes a project's Folder, or says why nothing can be written there.
func Prepare(root string) error {
	dir, err := openFolder(root, true)
	if err != nil {
		return err
	}
	return dir.Close()
}

// WriteFile replaces a file in a project's Folder at one stroke. A link in its place is replaced, and not followed.
func WriteFile(root, name, text string) error {
	dir, err := openFolder(root, true)
	if err != nil {
		return err
	}
	defer dir.Close()
	return write(dir, name, text)
}

func write(dir *os.Root, name, text string) error {
	temp := ".new-" + rand.Text()
	file, err := dir.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	if err = cmp.Or(err, file.Sync(), file.Close()); err == nil {
		err = dir.Rename(temp, name)
	}
	if err != nil {
		_ = dir.Remove(temp)
		return fmt.Errorf("write %s/%s: %w", Folder, name, err)
	}
	return atomicfile.SyncDir(dir.Name())
}

// ReadRegular returns the text of a regular file of at most limit bytes. It follows no link, and waits on no pipe.
func ReadRegular(dir *os.Root, name string, limit int64) (string, error) {
	info, err := dir.Lstat(name)
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() || info.Size() > limit {
		return "", fmt.Errorf("%s %w", name, errUnfit)
	}
	file, err := dir.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "", err
	}
	defer file.Close()
	if opened, err := file.Stat(); err != nil || !os.SameFile(info, opened) {
		return "", fmt.Errorf("%s %w", name, errUnfit)
	}
	data, err := io.ReadAll(io.LimitReader(file, limit))
	return string(data), err
}
