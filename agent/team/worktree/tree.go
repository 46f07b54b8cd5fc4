package worktree

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/oa/oa/internal/atomicfile"
	"github.com/oa/oa/internal/ondisk"
)

// stateFile is written last, so a record without one is what a crash has left.
const stateFile = "oa.json"

// A Tree is a folder of files with a history in the store: a worktree, or the owner's checkout.
// No command may be running in it during a call.
type Tree struct {
	Name string
	// Dir is the project's root within it: the working folder, and the one folder that may be written.
	Dir string
	// Base is the owner's files as they were when it was made. If nothing was uncommitted, that is their HEAD.
	Base ID

	repo  *Repo
	top   string
	state state
}

type state struct {
	Base     ID   `json:"base"`
	Checkout bool `json:"checkout,omitempty"`
	// Links lead from the top.
	Links []string `json:"links,omitempty"`
}

// Repo returns the project of which it is a tree.
func (t *Tree) Repo() *Repo { return t.repo }

// InCheckout reports whether the tree is the owner's own files.
func (t *Tree) InCheckout() bool { return t.state.Checkout }

// ShowCommand returns the command with which the owner prints a FILE as it is in Base.
func (t *Tree) ShowCommand() string {
	quote := func(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
	return "git --git-dir " + quote(t.repo.inStore()) + " show " + quote(t.Base.Short()+":"+t.repo.prefix+"FILE")
}

func (t *Tree) inRecord(parts ...string) string {
	return t.repo.inStore(append([]string{"worktrees", t.Name}, parts...)...)
}

func (r *Repo) tree(name string, s state) *Tree {
	t := &Tree{Name: name, Base: s.Base, repo: r, top: filepath.Join(r.folder, "trees", name), state: s}
	if s.Checkout {
		t.top = r.top
	}
	t.Dir = filepath.Join(t.top, r.prefix)
	return t
}

func checkName(name string) error {
	if name == "" || len(name) > 100 || name[0] == '-' || strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz0123456789-_") != "" {
		return fmt.Errorf("%q cannot name a worktree; use letters, digits, - and _", name)
	}
	return nil
}

// Worktree returns the worktree of a name. If there is none, it makes one from the owner's files as they are now.
func (r *Repo) Worktree(ctx context.Context, name string) (*Tree, error) {
	return r.open(ctx, name, false)
}

// Checkout returns the owner's own files as a Tree, with a history of that name. Only its Reset and Merge change them.
func (r *Repo) Checkout(ctx context.Context, name string) (*Tree, error) {
	return r.open(ctx, name, true)
}

// Find returns a tree that exists, or an error that is fs.ErrNotExist.
func (r *Repo) Find(name string) (*Tree, error) {
	if err := checkName(name); err != nil {
		return nil, err
	}
	data, err := os.ReadFile(r.inStore("worktrees", name, stateFile))
	if err != nil {
		return nil, err
	}
	var s state
	if err := json.Unmarshal(data, &s); err != nil {
		return nil, fmt.Errorf("read the record of worktree %s: %w", name, err)
	}
	return r.tree(name, s), nil
}

func (r *Repo) open(ctx context.Context, name string, checkout bool) (*Tree, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	t, err := r.Find(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if t, err = r.create(ctx, name, checkout); err != nil {
			return nil, errors.Join(fmt.Errorf("make worktree %s: %w", name, err), r.remove(name))
		}
	case err != nil:
		return nil, err
	case t.state.Checkout != checkout:
		return nil, fmt.Errorf("%s names both a worktree and the checkout", name)
	case !checkout && !ondisk.IsDir(t.top):
		if err := t.reset(ctx, t.Head()); err != nil {
			return nil, err
		}
	}
	return t, nil
}

func (r *Repo) create(ctx context.Context, name string, checkout bool) (*Tree, error) {
	if err := r.remove(name); err != nil {
		return nil, err
	}
	now, err := r.snapshotCheckout(ctx)
	if err != nil {
		return nil, err
	}
	s := state{Checkout: checkout}
	if s.Base, err = r.baseOf(ctx, now.tree); err != nil {
		return nil, err
	}
	if !checkout {
		if s.Links, err = r.linked(ctx, now); err != nil {
			return nil, err
		}
	}
	t := r.tree(name, s)
	if err := errors.Join(os.MkdirAll(t.inRecord(), 0o700), r.setRef(ctx, t.ref(s.Base), s.Base)); err != nil {
		return nil, err
	}
	if err := t.setHead(ctx, s.Base); err != nil {
		return nil, err
	}
	if !checkout {
		if err := t.fill(ctx); err != nil {
			return nil, err
		}
	}
	data, err := json.Marshal(s)
	if err != nil {
		return nil, err
	}
	return t, atomicfile.Write(t.inRecord(stateFile), data, 0o600)
}

// baseOf returns the owner's HEAD if it has this tree, and otherwise a commit on top of it.
func (r *Repo) baseOf(ctx context.Context, tree ID) (head ID, err error) {
	if r.owner != nil {
		if head, err = r.owner.resolve(ctx, "HEAD"); err != nil {
			return "", err
		}
	}
	if head != "" {
		if committed, err := r.store.resolve(ctx, string(head)+"^{tree}"); err != nil || committed == tree {
			return head, err
		}
	}
	return r.commit(ctx, tree, head, uncommitted, true)
}

// linked lists what a worktree links to: what is ignored in the declared folders, and what the snapshot set apart.
func (r *Repo) linked(ctx context.Context, now snapshot) ([]string, error) {
	look := newLook(r.top)
	recorded, err := r.store.list(ctx, "ls-tree", "-r", "-t", "-z", "--name-only", string(now.tree))
	if err != nil {
		return nil, err
	}
	isRecorded := map[string]bool{}
	for _, name := range recorded {
		isRecorded[name] = true
	}
	links := now.apart
	for todo := slices.Clone(r.links); len(todo) > 0; todo = todo[1:] {
		switch name := todo[0]; {
		case look.at(name) == nil || isGitPath(name):
		case !isRecorded[name]:
			links = append(links, name)
		case look.isFolder(name) && !slices.Contains(now.apart, name):
			children, _ := os.ReadDir(filepath.Join(r.top, name))
			for _, child := range children {
				if !slices.Contains(strings.Fields(litter), child.Name()+"/") {
					todo = append(todo, name+"/"+child.Name())
				}
			}
		}
	}
	slices.Sort(links)
	links = slices.Compact(links)
	return slices.DeleteFunc(slices.Clone(links), func(name string) bool {
		return slices.ContainsFunc(links, func(outer string) bool { return strings.HasPrefix(name, outer+"/") })
	}), nil
}

// fill writes a new worktree's files, and what makes git know it.
func (t *Tree) fill(ctx context.Context) error {
	r := t.repo
	err := errors.Join(os.MkdirAll(t.top, 0o700), os.WriteFile(t.inRecord("commondir"), []byte("../..\n"), 0o600),
		os.WriteFile(t.inRecord("gitdir"), []byte(filepath.ToSlash(t.top)+"/.git\n"), 0o600))
	if err != nil {
		return err
	}
	entries, err := r.entries(ctx, t.Base)
	if err != nil {
		return err
	}
	var edits []edit
	for name, e := range entries {
		if !slices.Contains(t.state.Links, name) {
			edits = append(edits, edit{path: name, to: e})
		}
	}
	if err := r.write(ctx, t.top, edits, true); err != nil {
		return err
	}
	return errors.Join(t.mend(), r.at(t.top, t.inRecord("files.index")).do(ctx, "read-tree", string(t.Base)))
}

// Linked lists the real paths outside Dir that work in the tree has to read, and may not write.
func (t *Tree) Linked() (paths []string) {
	if t.top != t.Dir && !t.state.Checkout {
		paths = append(paths, t.top)
	}
	for _, link := range t.state.Links {
		// One that is a link itself may lead to what is hidden.
		target := filepath.Join(t.repo.top, link)
		if resolved, _ := filepath.EvalSymlinks(target); resolved == target {
			paths = append(paths, target)
		}
	}
	return paths
}

// Head returns the last commit that was made in the tree, or its Base.
func (t *Tree) Head() ID { return ID(strings.TrimSpace(readPlain(t.inRecord("HEAD")))) }

// setHead also writes the index that a command's own `git status` and `git diff` compare with.
func (t *Tree) setHead(ctx context.Context, id ID) error {
	if !t.state.Checkout {
		g := t.repo.at(t.repo.folder, t.inRecord("index"))
		if err := g.do(ctx, "read-tree", string(id)); err != nil {
			return err
		}
		if len(t.state.Links) > 0 {
			tracked, err := g.list(ctx, "ls-files", "-z")
			if err != nil {
				return err
			}
			tracked = slices.DeleteFunc(tracked, func(name string) bool { return !slices.Contains(t.state.Links, name) })
			if err := g.each(ctx, tracked, "update-index", "-z", "--skip-worktree", "--stdin"); err != nil {
				return err
			}
		}
	}
	return atomicfile.Write(t.inRecord("HEAD"), []byte(id+"\n"), 0o600)
}

func (t *Tree) ref(id ID) string { return "refs/trees/" + t.Name + "/" + string(id) }

// keep makes a commit that lasts as long as the Tree.
func (t *Tree) keep(ctx context.Context, tree, parent ID, message string, signed bool) (ID, error) {
	id, err := t.repo.commit(ctx, tree, parent, message, signed)
	if err != nil {
		return "", err
	}
	return id, t.repo.setRef(ctx, t.ref(id), id)
}

// Checkpoint records the files as they are, but for ignored ones. If they are those of Head, it returns that.
func (t *Tree) Checkpoint(ctx context.Context) (ID, error) {
	t.repo.mu.Lock()
	defer t.repo.mu.Unlock()
	tree, err := t.files(ctx)
	if err != nil {
		return "", err
	}
	head := t.Head()
	if committed, err := t.repo.store.resolve(ctx, string(head)+"^{tree}"); err != nil || committed == tree {
		return head, err
	}
	return t.keep(ctx, tree, head, "Checkpoint\n", false)
}

// Commit makes a state, usually a checkpoint, the commit after Head, and moves Head to it. It runs no hook,
// changes no file, and is in the store alone until Repo.Branch names it. On an error Head stays.
func (t *Tree) Commit(ctx context.Context, state ID, message string, trailers ...Trailer) (ID, error) {
	if err := check(state); err != nil {
		return "", err
	}
	t.repo.mu.Lock()
	defer t.repo.mu.Unlock()
	id, err := t.keep(ctx, state+"^{tree}", t.Head(), withTrailers(message, trailers), true)
	if err != nil {
		return "", err
	}
	return id, t.setHead(ctx, id)
}

// Reset makes the files those of a state. Ignored files stay, and so does Head.
func (t *Tree) Reset(ctx context.Context, to ID) error {
	if err := check(to); err != nil {
		return err
	}
	t.repo.mu.Lock()
	defer t.repo.mu.Unlock()
	return t.reset(ctx, to)
}

func (t *Tree) reset(ctx context.Context, to ID) error {
	if t.state.Checkout {
		if err := t.resetIgnores(ctx, to); err != nil {
			return err
		}
	}
	now, err := t.files(ctx)
	if err != nil {
		return err
	}
	if err := t.move(ctx, now, to); err != nil || t.state.Checkout {
		return err
	}
	// With a .gitignore put back, the files come to light that a changed one had hidden.
	if now, err = t.files(ctx); err != nil {
		return err
	}
	return t.move(ctx, now, to)
}

// resetIgnores puts back the .gitignore files alone. The owner's files that a changed one had brought to light would count as new, and be deleted.
func (t *Tree) resetIgnores(ctx context.Context, to ID) error {
	now, err := t.files(ctx)
	if err != nil {
		return err
	}
	edits, err := t.repo.edits(ctx, now, to)
	if err != nil {
		return err
	}
	return t.repo.write(ctx, t.top, slices.DeleteFunc(edits, func(e edit) bool { return path.Base(e.path) != ".gitignore" }), false)
}

func (t *Tree) move(ctx context.Context, now, to ID) error {
	edits, err := t.repo.edits(ctx, now, to)
	if err != nil || len(edits) == 0 {
		return err
	}
	edits = slices.DeleteFunc(edits, func(e edit) bool { return t.isFixed(e.path) })
	if err := t.repo.write(ctx, t.top, edits, !t.state.Checkout); err != nil || t.state.Checkout {
		return err
	}
	return t.repo.at(t.top, t.inRecord("files.index")).do(ctx, "read-tree", "--reset", "-i", string(to))
}

// Clean deletes from a worktree all that a checkpoint would not hold, so that checks judge the recorded files alone.
// It leaves a Checkout as it is.
func (t *Tree) Clean(ctx context.Context) error {
	if t.state.Checkout {
		return nil
	}
	t.repo.mu.Lock()
	defer t.repo.mu.Unlock()
	if _, err := t.files(ctx); err != nil {
		return err
	}
	others, err := t.repo.at(t.top, t.inRecord("files.index")).list(ctx, "ls-files", "-z", "--others")
	for _, name := range slices.DeleteFunc(others, t.isFixed) {
		err = errors.Join(err, removeAll(filepath.Join(t.top, name)))
	}
	return err
}
