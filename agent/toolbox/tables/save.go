package tables

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/agent/toolbox/place"
	"github.com/oa/oa/agent/toolbox/textfile"
)

// An existing file is the one that a call would replace. info is nil if there is none.
type existing struct {
	info fs.FileInfo
	// content is only the start of a very large one.
	content []byte
}

func findExisting(env *tool.Env, path string) (existing, error) {
	file, info, err := place.Open(env, path)
	if errors.Is(err, fs.ErrNotExist) {
		return existing{}, nil
	}
	if err != nil {
		return existing{}, err
	}
	defer file.Close()
	if info.Mode().Perm()&0o222 == 0 {
		return existing{}, errors.New("it is read-only; choose another path, or first make it writable (chmod u+w)")
	}
	content, err := io.ReadAll(io.LimitReader(file, textfile.MaxSize))
	return existing{info, content}, err
}

// save is atomicfile.Write inside the very folder that the gate judged, whatever link has appeared since.
func save(env *tool.Env, path string, content []byte, old fs.FileInfo) error {
	dir, _, err := place.MakeDir(env, filepath.Dir(path))
	if err != nil {
		return err
	}
	defer dir.Close()
	name := ".oa-tmp-" + rand.Text()
	temp, err := dir.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if old != nil {
		// Some file systems have no modes.
		_ = temp.Chmod(old.Mode().Perm())
	}
	_, err = temp.Write(content)
	if err = errors.Join(err, temp.Sync(), temp.Close()); err == nil {
		err = dir.Rename(name, filepath.Base(path))
	}
	if err != nil {
		_ = dir.Remove(name)
		return err
	}
	// The file is in place, so a system that cannot sync a folder has not failed.
	if folder, err := dir.Open("."); err == nil {
		_ = folder.Sync()
		folder.Close()
	}
	return nil
}
