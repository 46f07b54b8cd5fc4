package place

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/ondisk"
)

var errMoved = errors.New("the path was replaced while the call was waiting; call again")

// A NotFileError says that a path is a folder, a pipe, a socket or a device.
type NotFileError struct{ Type fs.FileMode }

func (e *NotFileError) Error() string { return "it is a " + Kind(e.Type) + ", not a file" }

// Kind names a type of directory entry.
func Kind(mode fs.FileMode) string {
	switch {
	case mode.IsRegular():
		return "file"
	case mode.IsDir():
		return "folder"
	case mode&fs.ModeSymlink != 0:
		return "link"
	case mode&fs.ModeNamedPipe != 0:
		return "pipe"
	case mode&fs.ModeSocket != 0:
		return "socket"
	}
	return "device"
}

// OpenDir opens a resolved folder, and fails if a link has appeared on the way to it.
func OpenDir(env *tool.Env, dir string) (*os.Root, error) {
	return descend(env, dir, nil)
}

// MakeDir is OpenDir for a folder that may be missing. Even when it fails it
// returns the folders that it made, outermost first.
func MakeDir(env *tool.Env, dir string) (root *os.Root, made []string, err error) {
	root, err = descend(env, dir, &made)
	return root, made, err
}

func descend(env *tool.Env, dir string, made *[]string) (*os.Root, error) {
	root, at, err := openAnchor(env, dir)
	if err != nil {
		return nil, err
	}
	for name := range strings.FieldsFuncSeq(dir[len(at):], func(r rune) bool { return r == filepath.Separator }) {
		at = filepath.Join(at, name)
		if made != nil {
			if err = root.Mkdir(name, 0o777); err == nil {
				*made = append(*made, at)
			} else if !errors.Is(err, fs.ErrExist) {
				root.Close()
				return nil, err
			}
		}
		next, err := openChild(root, name)
		root.Close()
		if err != nil {
			return nil, err
		}
		root = next
	}
	return root, nil
}

// openAnchor opens the folder that the descent starts from. For an outside path
// that is the nearest one that exists, as those above it may not be readable.
func openAnchor(env *tool.Env, dir string) (*os.Root, string, error) {
	anchor := home(env, dir)
	if anchor == "" {
		for anchor = dir; !ondisk.IsDir(anchor) && anchor != filepath.Dir(anchor); {
			anchor = filepath.Dir(anchor)
		}
		if resolved, err := filepath.EvalSymlinks(anchor); err == nil && resolved != anchor {
			return nil, "", errMoved
		}
	}
	root, err := os.OpenRoot(anchor)
	return root, anchor, err
}

func openChild(parent *os.Root, name string) (*os.Root, error) {
	named, err := parent.Lstat(name)
	switch {
	case err != nil:
		return nil, err
	case named.Mode()&fs.ModeSymlink != 0:
		return nil, errMoved
	case !named.IsDir():
		return nil, fmt.Errorf("%s is a %s, not a folder", name, Kind(named.Mode()))
	}
	child, err := parent.OpenRoot(name)
	if err != nil {
		return nil, err
	}
	if opened, err := child.Stat("."); err != nil || !os.SameFile(named, opened) {
		child.Close()
		return nil, errMoved
	}
	return child, nil
}

// OpenIn opens the regular file name in dir. It follows no link and never waits on a pipe.
func OpenIn(dir *os.Root, name string, flag int) (*os.File, fs.FileInfo, error) {
	named, err := dir.Lstat(name)
	switch {
	case err != nil:
		return nil, nil, err
	case named.Mode()&fs.ModeSymlink != 0:
		return nil, nil, errMoved
	case !named.Mode().IsRegular():
		return nil, nil, &NotFileError{named.Mode().Type()}
	}
	file, err := dir.OpenFile(name, flag|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, err
	}
	opened, err := file.Stat()
	if err != nil || !os.SameFile(named, opened) {
		file.Close()
		return nil, nil, errMoved
	}
	return file, opened, nil
}

// Open opens a resolved path for reading, as OpenDir and OpenIn do.
func Open(env *tool.Env, path string) (*os.File, fs.FileInfo, error) {
	if path == home(env, path) || path == filepath.Dir(path) {
		return nil, nil, &NotFileError{fs.ModeDir}
	}
	dir, err := OpenDir(env, filepath.Dir(path))
	if err != nil {
		return nil, nil, err
	}
	defer dir.Close()
	return OpenIn(dir, filepath.Base(path), os.O_RDONLY)
}

// List returns the entries of a resolved folder by name, without those that env hides.
func List(env *tool.Env, dir string) ([]fs.DirEntry, error) {
	root, err := OpenDir(env, dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	entries, err := fs.ReadDir(root.FS(), ".")
	return slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return hidden(env, filepath.Join(dir, e.Name())) }), err
}
