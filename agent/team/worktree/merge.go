package worktree

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A ConflictError names the files that both sides have changed in ways that do not fit together.
type ConflictError struct{ Paths []string }

func (e *ConflictError) Error() string {
	return "conflict in " + strings.Join(e.Paths[:min(len(e.Paths), 10)], ", ")
}

// Merge brings into the tree's files the changes that lead from one state to another, or returns a *ConflictError and
// changes nothing. In a new worktree this rebases them onto the owner's present files.
func (t *Tree) Merge(ctx context.Context, from, to ID) error {
	r := t.repo
	r.mu.Lock()
	defer r.mu.Unlock()
	edits, err := r.edits(ctx, from, to)
	if err != nil {
		return err
	}
	now, err := t.files(ctx)
	if err != nil {
		return err
	}
	ours, err := r.entries(ctx, now)
	if err != nil {
		return err
	}
	var conflicts []string
	var merged []edit
	for _, e := range edits {
		result, fits, err := r.mergeFile(ctx, e.from, ours[e.path], e.to)
		switch {
		case err != nil:
			return err
		case !fits || t.isFixed(e.path):
			conflicts = append(conflicts, e.path)
		case result.exists():
			merged, ours[e.path] = append(merged, edit{path: e.path, to: result}), result
		default:
			merged = append(merged, edit{path: e.path})
			delete(ours, e.path)
		}
	}
	for name := range ours {
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			if ours[dir].exists() {
				conflicts = append(conflicts, dir)
			}
		}
	}
	if len(conflicts) > 0 {
		for i, name := range conflicts {
			conflicts[i] = strings.TrimPrefix(name, r.prefix)
		}
		slices.Sort(conflicts)
		return &ConflictError{slices.Compact(conflicts)}
	}
	tree, err := r.edited(ctx, now, merged)
	if err != nil {
		return err
	}
	return t.move(ctx, now, tree)
}

func (r *Repo) mergeFile(ctx context.Context, base, ours, theirs entry) (result entry, fits bool, err error) {
	if ours == base || ours == theirs {
		return theirs, true, nil
	}
	args := []string{"merge-file", "--stdout", "--quiet"}
	for i, side := range []entry{ours, base, theirs} {
		if !strings.HasPrefix(side.mode, "100") {
			return entry{}, false, nil
		}
		content, err := r.blob(ctx, side.id)
		if err != nil {
			return entry{}, false, err
		}
		name := filepath.Join(r.folder, []string{"ours", "base", "theirs"}[i])
		defer os.Remove(name)
		if err := os.WriteFile(name, content, 0o600); err != nil {
			return entry{}, false, err
		}
		args = append(args, name)
	}
	var text bytes.Buffer
	if err := r.store.stream(ctx, nil, &text, args...); exitCode(err) > 0 {
		return entry{}, false, nil
	} else if err != nil {
		return entry{}, false, err
	}
	if result.mode = theirs.mode; theirs.mode == base.mode {
		result.mode = ours.mode
	}
	result.id, err = r.store.feed(ctx, text.String(), "hash-object", "-w", "--stdin", "--no-filters")
	return result, true, err
}

// edited returns the tree of a state after some edits.
func (r *Repo) edited(ctx context.Context, id ID, edits []edit) (ID, error) {
	index := r.inStore("edited.index")
	defer os.Remove(index)
	g := r.at(r.folder, index)
	if err := g.do(ctx, "read-tree", string(id)); err != nil {
		return "", err
	}
	var lines []string
	for _, e := range edits {
		lines = append(lines, cmp.Or(e.to.mode, "0")+" "+cmp.Or(e.to.id, strings.Repeat("0", len(id)))+"\t"+e.path)
	}
	if err := g.each(ctx, lines, "update-index", "-z", "--index-info"); err != nil {
		return "", err
	}
	tree, err := g.text(ctx, "write-tree")
	return ID(tree), err
}

// Pick returns a commit on top of onto in which some paths are as they are in from. It changes no file and does not move Head.
func (t *Tree) Pick(ctx context.Context, onto, from ID, paths []string, message string, trailers ...Trailer) (ID, error) {
	r := t.repo
	r.mu.Lock()
	defer r.mu.Unlock()
	edits, err := r.edits(ctx, onto, from)
	if err != nil {
		return "", err
	}
	if onto, err = r.store.resolve(ctx, string(onto)); err != nil {
		return "", err
	}
	edits = slices.DeleteFunc(edits, func(e edit) bool { return !slices.Contains(paths, strings.TrimPrefix(e.path, r.prefix)) })
	tree, err := r.edited(ctx, onto, edits)
	if err != nil {
		return "", err
	}
	return t.keep(ctx, tree, onto, withTrailers(message, trailers), true)
}
