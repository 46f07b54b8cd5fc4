package files

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/agent/toolbox/place"
)

var (
	errReadOnly = errors.New("it is read-only; if it should change, first make it writable (chmod u+w)")
	errRaced    = errors.New("another program changed it just now; read it again, then redo your change")
)

// Replace makes content the whole of a file, for a tool that writes another format. The gate has judged path.
func Replace(env *tool.Env, path string, content []byte) error {
	c, err := load(env, path)
	if err != nil {
		return err
	}
	c.after, c.exists = content, true
	return save(env, []*change{c})
}

// save makes all changes or none. Whatever is likely to fail, a full disk above
// all, fails while the new contents are still temporary files.
func save(env *tool.Env, changes []*change) (err error) {
	var all []*staged
	defer func() {
		for _, s := range slices.Backward(all) {
			s.close(env, err != nil)
		}
	}()
	for _, c := range changes {
		s := &staged{change: c, name: filepath.Base(c.path)}
		all = append(all, s)
		if err := s.prepare(env); err != nil {
			return notSaved(env, c, err)
		}
	}
	for i, s := range all {
		if err := s.commit(); err != nil {
			return errors.Join(notSaved(env, s.change, err), restore(env, changes[:i]))
		}
	}
	return nil
}

func notSaved(env *tool.Env, c *change, err error) error {
	return fmt.Errorf("could not write %w", place.Explain(context.Background(), env, c.path, err))
}

// restore takes back changes that were committed before another failed.
func restore(env *tool.Env, changes []*change) (failures error) {
	for _, c := range slices.Backward(changes) {
		back, err := load(env, c.path)
		if err == nil && !bytes.Equal(back.before, c.after) {
			err = errRaced
		}
		if err == nil {
			if back.after, back.exists = c.before, c.info != nil; back.exists {
				back.mode = c.info.Mode()
			}
			err = save(env, []*change{back})
		}
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s was changed and could not be put back: %w", c.shown, err))
		}
	}
	return failures
}

// A staged change waits beside its file.
type staged struct {
	*change
	dir        *os.Root
	name, temp string
	made       []string
	// inPlace is set when a new file could not stand in for the old: that has
	// other names, or an owner or a folder that is not ours.
	inPlace bool
}

func (s *staged) prepare(env *tool.Env) (err error) {
	if s.info == nil {
		s.dir, s.made, err = place.MakeDir(env, filepath.Dir(s.path))
	} else {
		s.dir, err = place.OpenDir(env, filepath.Dir(s.path))
	}
	if err != nil {
		return err
	}
	if s.info != nil && (s.info.Mode().Perm()&0o222 == 0 || !writable(s.path)) {
		return errReadOnly
	}
	if !s.exists {
		return nil
	}
	perm := fs.FileMode(0o666)
	if s.mode != 0 {
		perm = 0o600
	}
	name := ".oa-tmp-" + rand.Text()
	temp, err := s.dir.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if s.inPlace = s.info != nil && errors.Is(err, fs.ErrPermission); s.inPlace {
		return nil
	}
	if err != nil {
		return err
	}
	s.temp = name
	_, err = temp.Write(s.after)
	if s.info != nil {
		s.inPlace = !inherit(temp, s.path, s.info)
	}
	// Some file systems have no modes, and refuse to set the one that they show.
	if info, statErr := temp.Stat(); err == nil && s.mode != 0 && (statErr != nil || info.Mode() != s.mode) {
		err = temp.Chmod(s.mode)
	}
	return errors.Join(err, temp.Sync(), temp.Close())
}

func (s *staged) commit() error {
	err := s.checkUntouched()
	switch {
	case err != nil:
	case !s.exists:
		err = s.dir.Remove(s.name)
	case s.inPlace:
		err = s.overwrite()
	default:
		if err = s.dir.Rename(s.temp, s.name); err == nil {
			s.temp = ""
		} else if s.info != nil && isMountPoint(err) {
			err = s.overwrite()
		}
	}
	if err != nil {
		return err
	}
	// The change is made, so a system that cannot sync a folder has not failed it.
	if dir, err := s.dir.Open("."); err == nil {
		_ = dir.Sync()
		dir.Close()
	}
	return nil
}

// checkUntouched looks once more, as an editor may have saved while the new content was synced.
func (s *staged) checkUntouched() error {
	file, info, err := place.OpenIn(s.dir, s.name, os.O_RDONLY)
	if errors.Is(err, fs.ErrNotExist) {
		if s.info == nil {
			return nil
		}
		return errRaced
	}
	if err != nil {
		return err
	}
	defer file.Close()
	if now, err := readWhole(file, info); err != nil || s.info == nil || !bytes.Equal(now, s.before) {
		return errRaced
	}
	return nil
}

// overwrite is not atomic, so the synced temporary file stays until it is done.
func (s *staged) overwrite() error {
	file, info, err := place.OpenIn(s.dir, s.name, os.O_WRONLY)
	if err != nil {
		return err
	}
	defer file.Close()
	put := func(content []byte) error {
		if _, err := file.WriteAt(content, 0); err != nil {
			return err
		}
		return errors.Join(file.Truncate(int64(len(content))), file.Sync())
	}
	if err = put(s.after); err == nil && s.mode != info.Mode() {
		err = file.Chmod(s.mode)
	}
	if err != nil {
		return errors.Join(err, put(s.before))
	}
	return nil
}

func (s *staged) close(env *tool.Env, failed bool) {
	if s.dir != nil {
		if s.temp != "" {
			_ = s.dir.Remove(s.temp)
		}
		s.dir.Close()
	}
	if !failed {
		return
	}
	for _, dir := range slices.Backward(s.made) {
		if parent, err := place.OpenDir(env, filepath.Dir(dir)); err == nil {
			_ = parent.Remove(filepath.Base(dir))
			parent.Close()
		}
	}
}
