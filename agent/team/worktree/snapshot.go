package worktree

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// maxFile is the size above which a file is not recorded. One of the owner's is linked into the worktree instead.
const maxFile = 100 << 20

const (
	modeNone      = "000000"
	modeProgram   = "100755"
	modeLink      = "120000"
	modeSubmodule = "160000"
)

// A snapshot is the checkout's files at one moment.
type snapshot struct {
	tree ID
	// apart lists what is not recorded, and so is linked: submodules, other repositories, huge files and untracked secrets.
	apart []string
}

// at returns git for the files in dir, with an index that remembers which of them have been read.
func (r *Repo) at(dir, index string) git {
	_ = os.Remove(index + ".lock")
	g := r.store.with("GIT_WORK_TREE="+dir, "GIT_INDEX_FILE="+index)
	g.dir = dir
	return g
}

func (r *Repo) checkoutIndex() string { return r.inStore("checkout.index") }

// snapshotCheckout records the paths in also even if they are ignored or look secret.
func (r *Repo) snapshotCheckout(ctx context.Context, also ...string) (snapshot, error) {
	s, err := r.readCheckout(ctx, also)
	if err != nil && ctx.Err() == nil && os.Remove(r.checkoutIndex()) == nil {
		// The index may be torn, or name an object that the owner's git has since pruned.
		return r.readCheckout(ctx, also)
	}
	return s, err
}

func (r *Repo) readCheckout(ctx context.Context, also []string) (s snapshot, err error) {
	g := r.at(r.top, r.checkoutIndex())
	lister := r.at(r.top, r.inStore("no.index"))
	if r.owner != nil {
		lister = *r.owner
	}
	staged, err := lister.list(ctx, "ls-files", "-z", "--stage")
	if err != nil {
		return s, err
	}
	untracked, err := lister.list(ctx, "ls-files", "-z", "--others", "--exclude-standard", "--exclude-from="+r.inStore("info", "exclude"))
	if err != nil {
		return s, err
	}
	var paths, submodules []string
	for _, entry := range staged {
		_, name, _ := strings.Cut(entry, "\t")
		if strings.HasPrefix(entry, modeSubmodule) {
			submodules, s.apart = append(submodules, entry), append(s.apart, name)
		} else {
			paths = append(paths, name)
		}
	}
	for _, name := range untracked {
		if repository, ok := strings.CutSuffix(name, "/"); ok {
			s.apart = append(s.apart, repository)
		} else if r.owner != nil && looksSecret(name) {
			// Recorded, it would be in every branch.
			s.apart = append(s.apart, name)
		} else {
			paths = append(paths, name)
		}
	}
	known, err := g.list(ctx, "ls-files", "-z")
	if err != nil {
		return s, err
	}
	huge, err := record(ctx, g, known, slices.DeleteFunc(append(paths, also...), r.isHidden))
	if err != nil {
		return s, err
	}
	if err := g.each(ctx, submodules, "update-index", "-z", "--index-info"); err != nil {
		return s, err
	}
	tree, err := g.text(ctx, "write-tree")
	return snapshot{ID(tree), slices.DeleteFunc(append(s.apart, huge...), r.isHidden)}, err
}

// record brings an index that holds known up to date with those of paths that are files. It leaves huge ones as they were.
func record(ctx context.Context, g git, known, paths []string) (huge []string, err error) {
	look := newLook(g.dir)
	var add []string
	stays := map[string]bool{}
	for _, name := range paths {
		switch info := look.at(name); {
		case info == nil || stays[name] || isGitPath(name) || info.Mode().Type()&^fs.ModeSymlink != 0:
		case info.Size() > maxFile:
			huge, stays[name] = append(huge, name), true
		default:
			add, stays[name] = append(add, name), true
		}
	}
	gone := slices.DeleteFunc(slices.Clone(known), func(name string) bool { return stays[name] })
	if err := g.each(ctx, gone, "update-index", "-z", "--force-remove", "--stdin"); err != nil {
		return nil, err
	}
	return huge, g.each(ctx, add, "update-index", "-z", "--add", "--remove", "--replace", "--stdin")
}

func isGitPath(name string) bool {
	return strings.Contains("/"+strings.ToLower(name)+"/", "/.git/")
}

// A look finds files without passing through a link.
type look struct {
	dir     string
	folders map[string]bool
}

func newLook(dir string) look { return look{dir, map[string]bool{".": true}} }

// at returns nil for what is not there.
func (l look) at(name string) fs.FileInfo {
	if !l.isFolder(path.Dir(name)) {
		return nil
	}
	info, _ := os.Lstat(filepath.Join(l.dir, name))
	return info
}

func (l look) isFolder(name string) bool {
	is, known := l.folders[name]
	if !known {
		info := l.at(name)
		is = info != nil && info.IsDir()
		l.folders[name] = is
	}
	return is
}

// files records the tree's files as they are.
func (t *Tree) files(ctx context.Context) (ID, error) {
	r := t.repo
	if t.state.Checkout {
		s, err := r.snapshotCheckout(ctx)
		return s.tree, err
	}
	if err := t.mend(); err != nil {
		return "", err
	}
	g := r.at(t.top, t.inRecord("files.index"))
	tracked, err := g.list(ctx, "ls-files", "-z")
	if err != nil {
		return "", err
	}
	untracked, err := t.untracked(ctx, g)
	if err != nil {
		return "", err
	}
	tracked = slices.DeleteFunc(tracked, t.isFixed)
	if _, err := record(ctx, g, tracked, slices.Concat(tracked, untracked)); err != nil {
		return "", err
	}
	tree, err := g.text(ctx, "write-tree")
	return ID(tree), err
}

// untracked takes the .git out of each repository that was made in the worktree, whose files git would pass over.
func (t *Tree) untracked(ctx context.Context, g git) ([]string, error) {
	for {
		names, err := g.list(ctx, "ls-files", "-z", "--others", "--exclude-standard")
		names = slices.DeleteFunc(names, t.isFixed)
		nested := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !strings.HasSuffix(name, "/") })
		if err != nil || len(nested) == 0 {
			return names, err
		}
		for _, name := range nested {
			dotGit := filepath.Join(t.top, name, ".git")
			if _, err := os.Lstat(dotGit); err != nil {
				return nil, err
			}
			if err := removeAll(dotGit); err != nil {
				return nil, err
			}
		}
	}
}

// isFixed reports whether a path from the top is one that work in the tree cannot change.
func (t *Tree) isFixed(name string) bool {
	return !strings.HasPrefix(name, t.repo.prefix) ||
		slices.ContainsFunc(t.state.Links, func(link string) bool { return name == link || strings.HasPrefix(name, link+"/") })
}

// mend puts back the .git file and the links, and takes away what would stop git: pipes, and files that cannot be read.
func (t *Tree) mend() error {
	if info, err := os.Lstat(t.top); err != nil || !info.IsDir() {
		if err := errors.Join(removeAll(t.top), os.MkdirAll(t.top, 0o700)); err != nil {
			return err
		}
	}
	unlock(t.top)
	root, err := os.OpenRoot(t.top)
	if err != nil {
		return err
	}
	defer root.Close()
	pointer := "gitdir: " + filepath.ToSlash(t.inRecord()) + "\n"
	if info, err := root.Lstat(".git"); err != nil || !info.Mode().IsRegular() || readPlain(filepath.Join(t.top, ".git")) != pointer {
		if err := errors.Join(root.RemoveAll(".git"), root.WriteFile(".git", []byte(pointer), 0o644)); err != nil {
			return err
		}
	}
	if err := makeFolder(root, path.Clean(t.repo.prefix), true); err != nil {
		return err
	}
	for _, link := range t.state.Links {
		target := filepath.Join(t.repo.top, link)
		if err := makeFolder(root, path.Dir(link), true); err != nil {
			return err
		}
		if now, _ := root.Readlink(link); now != target {
			if err := errors.Join(root.RemoveAll(link), root.Symlink(target, link)); err != nil {
				return err
			}
		}
	}
	return nil
}

// unlock makes all below dir accessible, and deletes what is no file, folder or link.
func unlock(dir string) {
	_ = filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type()&fs.ModeSymlink != 0 {
			return nil
		}
		needed := fs.FileMode(0o400)
		if entry.IsDir() {
			needed = 0o700
		} else if !entry.Type().IsRegular() {
			_ = os.Remove(name)
		}
		if info, err := entry.Info(); err == nil && info.Mode()&needed != needed {
			_ = os.Chmod(name, info.Mode().Perm()|needed)
		}
		return nil
	})
}

// removeAll also removes write-protected folders, as a Go module cache has.
func removeAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	unlock(dir)
	return os.RemoveAll(dir)
}
