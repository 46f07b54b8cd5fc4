package worktree

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// partial is the name under which a file is written before it takes its place.
const partial = ".oa-partial"

// write makes the edits to the files in dir. With force, what stands in their way is removed.
func (r *Repo) write(ctx context.Context, dir string, edits []edit, force bool) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	edits = slices.DeleteFunc(slices.Clone(edits), func(e edit) bool { return e.isSubmodule() || isGitPath(e.path) })
	look := newLook(dir)
	var wanted []edit
	var ids strings.Builder
	for _, e := range edits {
		if e.to.exists() {
			wanted = append(wanted, e)
			ids.WriteString(e.to.id + "\n")
		} else if info := look.at(e.path); info != nil && !info.IsDir() {
			if err := root.Remove(e.path); err != nil {
				return err
			}
			for parent := path.Dir(e.path); len(parent) >= len(r.prefix) && parent != "." && root.Remove(parent) == nil; {
				parent = path.Dir(parent)
			}
		}
	}
	if len(wanted) == 0 {
		return nil
	}
	blobs, sink := io.Pipe()
	defer blobs.Close()
	go func() {
		sink.CloseWithError(r.store.stream(ctx, strings.NewReader(ids.String()), sink, "cat-file", "--batch"))
	}()
	in := bufio.NewReader(blobs)
	for _, e := range wanted {
		var id string
		var size int64
		if _, err := fmt.Fscanf(in, "%s blob %d\n", &id, &size); err != nil {
			return fmt.Errorf("read the recorded %s: %w", e.path, err)
		}
		if err := place(root, e, in, size, force); err != nil {
			return fmt.Errorf("write %s: %w", filepath.Join(dir, e.path), err)
		}
		if _, err := in.Discard(1); err != nil {
			return err
		}
	}
	return nil
}

// place puts one file in its place, whole or not at all.
func place(root *os.Root, e edit, content io.Reader, size int64, force bool) error {
	if err := makeFolder(root, path.Dir(e.path), force); err != nil {
		return err
	}
	temp := path.Join(path.Dir(e.path), partial)
	_ = root.RemoveAll(temp)
	old, _ := root.Lstat(e.path)
	err := create(root, temp, e.to.mode, old, content, size)
	if err == nil && old != nil && old.IsDir() {
		if err = root.Remove(e.path); err != nil && force {
			err = root.RemoveAll(e.path)
		}
	}
	if err == nil {
		err = root.Rename(temp, e.path)
	}
	if err != nil {
		_ = root.Remove(temp)
	}
	return err
}

func create(root *os.Root, name, mode string, old fs.FileInfo, content io.Reader, size int64) error {
	if mode == modeLink {
		var target strings.Builder
		if _, err := io.CopyN(&target, content, size); err != nil {
			return err
		}
		return root.Symlink(target.String(), name)
	}
	perm := fs.FileMode(0o666)
	replaces := old != nil && old.Mode().IsRegular()
	if replaces {
		perm = old.Mode().Perm() &^ 0o111
	}
	if mode == modeProgram {
		perm |= perm & 0o444 >> 2
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	if _, err = io.CopyN(file, content, size); err == nil && replaces {
		err = errors.Join(file.Chmod(perm), file.Sync())
	}
	return errors.Join(err, file.Close())
}

// makeFolder never follows a link, which might lead into .git.
func makeFolder(root *os.Root, name string, force bool) error {
	if name == "." {
		return nil
	}
	if err := makeFolder(root, path.Dir(name), force); err != nil {
		return err
	}
	if info, err := root.Lstat(name); err == nil && info.IsDir() {
		return nil
	} else if err == nil && force {
		_ = root.Remove(name)
	}
	return root.Mkdir(name, 0o777)
}

// Apply makes in the owner's files the changes that lead from one state to another, and stages and commits nothing.
// If a file concerned is in neither state it returns a *ConflictError. On any error the files are left as they were.
func (r *Repo) Apply(ctx context.Context, from, to ID) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	edits, err := r.edits(ctx, from, to)
	if err != nil {
		return err
	}
	var paths []string
	for _, e := range edits {
		paths = append(paths, e.path)
	}
	// What an Apply wrote before a crash has to be recognised, whatever its name.
	now, err := r.snapshotCheckout(ctx, paths...)
	if err != nil {
		return err
	}
	present, err := r.entries(ctx, now.tree)
	if err != nil {
		return err
	}
	edits = slices.DeleteFunc(edits, func(e edit) bool { return present[e.path] == e.to })
	touched := map[string]bool{}
	for _, e := range edits {
		touched[e.path] = true
	}
	look := newLook(r.top)
	var conflicts []string
	var back []edit
	for _, e := range edits {
		if present[e.path] != e.from || inTheWay(look, e, touched) {
			conflicts = append(conflicts, strings.TrimPrefix(e.path, r.prefix))
		}
		back = append(back, edit{e.path, e.to, e.from})
	}
	if len(conflicts) > 0 {
		return &ConflictError{conflicts}
	}
	// Half of a change is worse than either whole, so from here on nothing stops it.
	ctx = context.WithoutCancel(ctx)
	if err := r.write(ctx, r.top, edits, false); err != nil {
		return errors.Join(err, r.write(ctx, r.top, back, false))
	}
	return nil
}

// inTheWay reports whether an edit would destroy or pass through something unrecorded, such as an ignored file.
func inTheWay(l look, e edit, touched map[string]bool) bool {
	if info := l.at(e.path); info != nil && !info.IsDir() {
		return !e.from.exists() || info.Size() > maxFile
	}
	for dir := path.Dir(e.path); dir != "."; dir = path.Dir(dir) {
		if info := l.at(dir); info != nil && !info.IsDir() && !touched[dir] {
			return true
		}
	}
	return false
}
