package undo

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/oa/oa/internal/atomicfile"
)

const tempPrefix = ".oa-tmp-"

// restore carries out a plan: it clears from the leaves up, builds from the
// root down, and sets the modes of folders last, since they may forbid writing.
func (p *project) restore(edits []edit, report *Report) error {
	r := restorer{project: p, report: report, stirred: map[string]bool{}}
	for _, phase := range []struct {
		do     func(edit) error
		upward bool
	}{{r.unlock, false}, {r.clear, true}, {r.build, false}, {r.relink, false}, {r.lock, true}} {
		order := slices.All(edits)
		if phase.upward {
			order = slices.Backward(edits)
		}
		for _, e := range order {
			if err := phase.do(e); err != nil {
				return fmt.Errorf("%s: %w", report.display(e.path), err)
			}
		}
	}
	for dir := range r.stirred {
		// The folder may have been removed or closed since, and then has nothing to sync.
		_ = atomicfile.SyncDir(dir)
	}
	slices.Sort(report.Removed)
	return nil
}

type restorer struct {
	*project
	report  *Report
	stirred map[string]bool
}

// in calls do with a handle on the folder of path. A link that appears above it
// afterwards cannot lead the handle elsewhere.
func (r *restorer) in(path string, do func(dir *os.Root, name string) error) error {
	parent := filepath.Dir(path)
	dir, err := os.OpenRoot(parent)
	if err != nil {
		return err
	}
	defer dir.Close()
	opened, err := dir.Stat(".")
	if err != nil {
		return err
	}
	if named, err := lstat(parent); err != nil || !os.SameFile(opened, named) {
		return errors.New("a link has taken the place of its folder")
	}
	r.stirred[parent] = true
	return do(dir, filepath.Base(path))
}

var errRaced = errors.New("it changed at this very moment")

// unchanged looks once more, just before a path is replaced or removed.
func (r *restorer) unchanged(e edit, expected state) error {
	if info, err := os.Lstat(e.path); err == nil && !expected.Racy && stampOf(info) == expected.Stamp {
		return nil
	}
	now, err := r.observe(e.path)
	// A write to another name of the same file may have restored it already.
	if err == nil && !now.same(expected) && !now.same(e.to) {
		return errRaced
	}
	return err
}

func (r *restorer) chmod(path string, mode fs.FileMode) error {
	return r.in(path, func(dir *os.Root, name string) error { return dir.Chmod(name, mode) })
}

func (r *restorer) unlock(e edit) error {
	if e.from.Kind != folder || e.from.Mode&0o700 == 0o700 {
		return nil
	}
	return r.chmod(e.path, e.from.Mode|0o700)
}

func (r *restorer) lock(e edit) error {
	if e.to.Kind != folder {
		return nil
	}
	return r.chmod(e.path, e.to.Mode)
}

// mustGo reports whether the present entry cannot simply be renamed over.
func (e edit) mustGo() bool {
	return e.from.Kind != absent && (e.to.Kind == absent || (e.from.Kind == folder) != (e.to.Kind == folder))
}

func (r *restorer) clear(e edit) error {
	if !e.mustGo() {
		return nil
	}
	if e.from.Kind != folder {
		if err := r.unchanged(e, e.from); err != nil {
			return err
		}
	} else if e.to.Kind == absent && !willEmpty(e.path, nil) {
		r.report.Kept = append(r.report.Kept, Skipped{e.path, "the folder holds other files"})
		return r.chmod(e.path, e.from.Mode)
	}
	err := r.in(e.path, func(dir *os.Root, name string) error { return dir.Remove(name) })
	if err == nil && e.to.Kind == absent {
		r.report.Removed = append(r.report.Removed, e.path)
	}
	return err
}

// makeParents brings back folders that someone has removed since.
func (r *restorer) makeParents(path string) error {
	parent := filepath.Dir(path)
	if parent == path || !isMissing(parent) {
		return nil
	}
	if err := r.makeParents(parent); err != nil {
		return err
	}
	return r.in(parent, func(dir *os.Root, name string) error { return dir.Mkdir(name, 0o777) })
}

func (r *restorer) build(e edit) error {
	if e.to.Kind == absent {
		return nil
	}
	if err := r.makeParents(e.path); err != nil {
		return err
	}
	if e.mustGo() {
		e.from = state{}
	}
	err := r.in(e.path, func(dir *os.Root, name string) error {
		switch {
		case e.to.Kind == folder && e.from.Kind == folder:
			return nil
		case e.to.Kind == folder:
			return dir.Mkdir(name, e.to.Mode.Perm()|0o700)
		case e.inPlace:
			return r.overwrite(e, dir, name)
		}
		return r.replace(e, dir, name, func(temp string) error {
			if e.to.Kind == link {
				return dir.Symlink(e.to.Content, temp)
			}
			return r.write(dir, temp, os.O_CREATE|os.O_EXCL, e.to)
		})
	})
	if err == nil {
		r.report.Restored = append(r.report.Restored, e.path)
	}
	return err
}

func (r *restorer) replace(e edit, dir *os.Root, name string, create func(temp string) error) error {
	temp := tempPrefix + rand.Text()
	err := create(temp)
	if err == nil {
		if old, failure := dir.Lstat(name); failure == nil {
			keepOwner(dir, temp, old)
		}
		err = r.unchanged(e, e.from)
	}
	if err == nil {
		err = dir.Rename(temp, name)
	}
	if err != nil {
		_ = dir.Remove(temp)
	}
	return err
}

func (r *restorer) overwrite(e edit, dir *os.Root, name string) error {
	if err := r.unchanged(e, e.from); err != nil {
		return err
	}
	if err := dir.Chmod(name, e.from.Mode|0o200); err != nil {
		return err
	}
	return r.write(dir, name, 0, e.to)
}

func (r *restorer) write(dir *os.Root, name string, flags int, to state) error {
	content, err := r.pack.get(to.Content)
	if err != nil {
		return err
	}
	f, err := dir.OpenFile(name, os.O_WRONLY|flags, 0o600)
	if err != nil {
		return err
	}
	if _, err = f.Write(content); err == nil {
		err = errors.Join(f.Truncate(int64(len(content))), f.Chmod(to.Mode), f.Sync())
	}
	return errors.Join(err, f.Close())
}

// relink joins a restored file to its other name again, where that holds the same content.
func (r *restorer) relink(e edit) error {
	if e.to.Kind != file || e.to.Peer == "" {
		return nil
	}
	own, err := r.observe(e.path)
	peer, peerErr := r.observe(e.to.Peer)
	if err != nil || peerErr != nil || !own.same(peer) || own.Stamp.identity() == peer.Stamp.identity() {
		return errors.Join(err, peerErr)
	}
	e.from = own
	return r.in(e.path, func(dir *os.Root, name string) error {
		return r.replace(e, dir, name, func(temp string) error { return os.Link(e.to.Peer, filepath.Join(dir.Name(), temp)) })
	})
}
