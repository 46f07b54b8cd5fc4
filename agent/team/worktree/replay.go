package worktree

import (
	"bytes"
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"
)

// uncommitted is the message of a Base that is no commit of the owner's.
const uncommitted = "Record the uncommitted work\n"

// Root returns the project's folder.
func (r *Repo) Root() string { return filepath.Join(r.top, r.prefix) }

// A rawCommit is a commit as git stores it.
type rawCommit struct {
	parent ID
	// people holds the author's and the committer's lines, with their dates.
	people, message string
}

func (r *Repo) rawCommit(ctx context.Context, id ID) (c rawCommit, err error) {
	if err := check(id); err != nil {
		return c, err
	}
	var out bytes.Buffer
	err = r.store.stream(ctx, nil, &out, "cat-file", "commit", string(id))
	header, message, _ := strings.Cut(out.String(), "\n\n")
	for line := range strings.SplitSeq(header, "\n") {
		switch key, value, _ := strings.Cut(line, " "); {
		case key == "parent" && c.parent == "":
			c.parent = ID(value)
		case key == "author", key == "committer":
			c.people += line + "\n"
		}
	}
	c.message = message
	return c, err
}

// rewrite stores c with the files of a state after some edits. The same arguments give the same ID.
func (t *Tree) rewrite(ctx context.Context, c rawCommit, state ID, edits []edit) (ID, error) {
	tree, err := t.repo.edited(ctx, state, edits)
	if err != nil {
		return "", err
	}
	text := "tree " + string(tree) + "\n"
	if c.parent != "" {
		text += "parent " + string(c.parent) + "\n"
	}
	id, err := t.repo.store.feed(ctx, text+c.people+"\n"+c.message, "hash-object", "-t", "commit", "-w", "--stdin")
	if err != nil {
		return "", err
	}
	return ID(id), t.repo.setRef(ctx, t.ref(ID(id)), ID(id))
}

// Replay returns a copy of a commit on top of onto, with only its changes to the paths that are wanted. Those files are taken whole.
// The copy has the commit's message, author and dates, so replaying it again gives the same ID. No file changes and Head stays.
func (t *Tree) Replay(ctx context.Context, onto, commit ID, wanted func(path string) bool) (ID, error) {
	r := t.repo
	r.mu.Lock()
	defer r.mu.Unlock()
	c, err := r.rawCommit(ctx, commit)
	if err != nil {
		return "", err
	}
	edits, err := r.edits(ctx, c.parent, commit)
	if err != nil {
		return "", err
	}
	if err := check(onto); err != nil {
		return "", err
	}
	if c.parent, err = r.store.resolve(ctx, string(onto)); err != nil {
		return "", err
	}
	return t.rewrite(ctx, c, c.parent, slices.DeleteFunc(edits, func(e edit) bool { return !wanted(strings.TrimPrefix(e.path, r.prefix)) }))
}

// BaseWith returns a Base as it would be if only the wanted paths had had uncommitted changes, and whether any had.
// If none had, that is the owner's own commit. Like Replay, it always gives the same ID.
func (t *Tree) BaseWith(ctx context.Context, base ID, wanted func(path string) bool) (id ID, dirty bool, err error) {
	r := t.repo
	r.mu.Lock()
	defer r.mu.Unlock()
	c, err := r.rawCommit(ctx, base)
	if err != nil {
		return "", false, err
	}
	if base, err = r.store.resolve(ctx, string(base)); err != nil || c.message != uncommitted {
		return base, false, err
	}
	before := c.parent
	if before == "" {
		empty, err := r.store.text(ctx, "mktree")
		if before = ID(empty); err != nil {
			return "", false, err
		}
	}
	edits, err := r.edits(ctx, base, before)
	if err != nil {
		return "", false, err
	}
	undone := slices.DeleteFunc(slices.Clone(edits), func(e edit) bool { return wanted(strings.TrimPrefix(e.path, r.prefix)) })
	if len(undone) == len(edits) && c.parent != "" {
		return c.parent, false, nil
	}
	id, err = t.rewrite(ctx, c, base, undone)
	return id, true, err
}

// Patch writes all that differs between two states, binary files too, for `git apply`.
func (r *Repo) Patch(ctx context.Context, from, to ID, w io.Writer) error {
	if err := check(from, to); err != nil {
		return err
	}
	return r.store.stream(ctx, nil, w, r.diffArgs(from, to, "--patch", "--binary", "--no-renames")...)
}
