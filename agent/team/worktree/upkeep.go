package worktree

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/oa/oa/internal/atomicfile"
	"github.com/oa/oa/internal/config"
)

// An Info describes a tree that exists.
type Info struct {
	Name string
	// Used is when its files were last recorded.
	Used time.Time
	// Bytes is the size of a worktree's own files.
	Bytes int64
}

// List returns the trees, with the least recently used first. Those that a crash left half made are among them.
func (r *Repo) List() (trees []Info) {
	records, _ := os.ReadDir(r.inStore("worktrees"))
	for _, record := range records {
		if info, err := record.Info(); err == nil {
			trees = append(trees, Info{record.Name(), info.ModTime(), sizeOf(filepath.Join(r.folder, "trees", record.Name()))})
		}
	}
	slices.SortFunc(trees, func(a, b Info) int { return a.Used.Compare(b.Used) })
	return trees
}

// Size returns the bytes of the project's worktrees, checkpoints and private build caches.
func (r *Repo) Size() int64 { return sizeOf(r.folder) }

func sizeOf(dir string) (bytes int64) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				bytes += info.Size()
			}
		}
		return nil
	})
	return bytes
}

// Remove deletes a tree with its checkpoints, if it is there. Its branches stay, and so do the files of a Checkout.
func (r *Repo) Remove(name string) error {
	if err := checkName(name); err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.remove(name)
}

func (r *Repo) remove(name string) error {
	if err := os.Remove(r.inStore("worktrees", name, stateFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	// The store's refs are never packed, so each is a file.
	return errors.Join(removeAll(filepath.Join(r.folder, "trees", name)), removeAll(r.inStore("refs", "trees", name)), removeAll(r.inStore("worktrees", name)))
}

// Compact frees the space of checkpoints that no tree or branch needs any more.
func (r *Repo) Compact(ctx context.Context) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	indexes, _ := filepath.Glob(r.inStore("worktrees", "*", "files.index"))
	// Git does not know these indexes, so what they name is given to it.
	args := []string{"prune", "--expire=now", "--"}
	for _, index := range append(indexes, r.checkoutIndex()) {
		if tree, err := r.at(r.folder, index).text(ctx, "write-tree"); err == nil {
			args = append(args, tree)
		}
	}
	return r.store.do(ctx, args...)
}

// DropCaches deletes the build caches that the project's worktrees share. No command may be running in one.
func (r *Repo) DropCaches() error { return removeAll(filepath.Join(r.folder, "cache")) }

// goneFile, in a store, holds the time at which its project was first missed. Open deletes it.
const goneFile = "oa-gone"

// GoneSince returns when a project that is not there now was first missed. It may only be on a disk that is not plugged in.
func GoneSince(home config.Home, root string, now time.Time) (time.Time, error) {
	file := filepath.Join(folderOf(home, root), "store", goneFile)
	if since, err := time.Parse(time.RFC3339, readPlain(file)); err == nil {
		return since, nil
	}
	return now, atomicfile.Write(file, []byte(now.Format(time.RFC3339)), 0o600)
}

// Forget deletes all that is kept for a project that is gone.
func Forget(home config.Home, root string) error {
	folder := folderOf(home, root)
	// The store goes last, so that Projects still finds what a crash has left.
	if err := errors.Join(removeAll(filepath.Join(folder, "trees")), removeAll(filepath.Join(folder, "cache"))); err != nil {
		return err
	}
	return removeAll(folder)
}
