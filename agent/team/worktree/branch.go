package worktree

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
)

// ErrOwnersBranch means that a branch is not oa's to change: the owner made it, has committed to it or has it checked out.
var ErrOwnersBranch = errors.New("it is checked out, or holds work that oa did not put there")

// Branch points a branch of the owner's repository, or of the store if they have none, at a commit.
// The commit then outlasts its Tree.
func (r *Repo) Branch(ctx context.Context, name string, id ID) error {
	if err := check(id); err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	ref, old, err := r.ownBranch(ctx, name)
	if err != nil {
		return err
	}
	// Both values are noted first, so that the branch is known for oa's wherever a crash leaves it.
	if err := errors.Join(r.setRef(ctx, formerRef(name), old), r.setRef(ctx, ref, id)); err != nil || r.owner == nil {
		return err
	}
	pack, sink := io.Pipe()
	defer pack.Close()
	wanted := string(id) + "\n"
	if head, _ := r.owner.resolve(ctx, "HEAD"); head != "" {
		wanted += "^" + string(head) + "\n"
	}
	go func() {
		sink.CloseWithError(r.store.stream(ctx, strings.NewReader(wanted), sink, "pack-objects", "--revs", "--local", "--quiet", "--stdout"))
	}()
	if err := r.owner.stream(ctx, pack, nil, "unpack-objects", "-q"); err != nil {
		return err
	}
	return r.owner.do(ctx, "update-ref", "--no-deref", ref, string(id), string(old))
}

// DeleteBranch deletes a branch that Branch made, if it is still there.
func (r *Repo) DeleteBranch(ctx context.Context, name string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	ref, old, err := r.ownBranch(ctx, name)
	if err == nil && old != "" {
		err = r.owner.do(ctx, "update-ref", "--no-deref", "-d", ref, string(old))
	}
	if err != nil {
		return err
	}
	return errors.Join(r.setRef(ctx, ref, ""), r.setRef(ctx, formerRef(name), ""))
}

// Tip returns the commit that a branch is at now, or "" if there is no such branch.
func (r *Repo) Tip(ctx context.Context, name string) (ID, error) {
	if r.owner == nil {
		return r.store.resolve(ctx, "refs/heads/"+name)
	}
	return r.owner.resolve(ctx, "refs/heads/"+name)
}

// Grows reports whether the commit ancestor is in the history of tip.
func (r *Repo) Grows(ctx context.Context, tip, ancestor ID) (bool, error) {
	if err := check(tip, ancestor); err != nil {
		return false, err
	}
	err := r.store.do(ctx, "merge-base", "--is-ancestor", string(ancestor), string(tip))
	if exitCode(err) == 1 {
		return false, nil
	}
	return err == nil, err
}

func formerRef(branch string) string { return "refs/former/" + branch }

// ownBranch returns a branch's ref, and its value in the owner's repository.
func (r *Repo) ownBranch(ctx context.Context, name string) (ref string, old ID, err error) {
	ref = "refs/heads/" + name
	if err := r.store.do(ctx, "check-ref-format", ref); err != nil {
		return "", "", fmt.Errorf("%q cannot name a branch: %w", name, err)
	}
	if r.owner == nil {
		return ref, "", nil
	}
	found, err := r.owner.text(ctx, "for-each-ref", "--format=%(objectname) %(worktreepath)", ref)
	if err != nil || found == "" {
		return ref, "", err
	}
	value, checkedOut, _ := strings.Cut(found, " ")
	noted, err := r.store.text(ctx, "for-each-ref", "--format=%(objectname)", ref, formerRef(name))
	if err == nil && (checkedOut != "" || !strings.Contains(noted, value)) {
		err = fmt.Errorf("branch %s: %w", name, ErrOwnersBranch)
	}
	return ref, ID(value), err
}

// Slug turns a title into the part of a branch's or a worktree's name.
func Slug(title string) string {
	words := strings.FieldsFunc(strings.ToLower(title), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	slug := strings.Join(words, "-")
	if slug == "" {
		return "work"
	}
	return strings.TrimSuffix(slug[:min(len(slug), 40)], "-")
}
