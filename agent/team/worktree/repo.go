package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/oa/oa/internal/atomicfile"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/inertgit"
	"github.com/oa/oa/internal/ondisk"
	"github.com/oa/oa/internal/project"
	"github.com/oa/oa/internal/sandbox"
	"github.com/oa/oa/internal/subtree"
)

// Links is the setting that declares the ignored folders which a worktree needs.
var Links = config.Strings("worktree.links", []string{".venv", "venv", "node_modules", "data"},
	"Ignored folders of the project that are linked, read-only, into each worktree.").Guarded().Check(func(paths []string) error {
	for _, path := range paths {
		if !filepath.IsLocal(path) || filepath.Clean(path) == "." {
			return fmt.Errorf("%q is no folder inside the project; give one such as data", path)
		}
	}
	return nil
})

const (
	// rawAttributes outrank any .gitattributes, so that no filter runs and no diff is hidden.
	rawAttributes = "* -text -eol -ident !filter !diff !merge !working-tree-encoding\n"
	// litter is left by running a project's tests, whether or not it ignores that.
	litter = "__pycache__/\n.pytest_cache/\n.mypy_cache/\n.ruff_cache/\n.DS_Store\n*.oa-rejected\n"
)

// An ID names a commit or a checkpoint: a state of all the files.
type ID string

// Short is the ID as people write it.
func (id ID) Short() string { return string(id[:min(len(id), 7)]) }

// check keeps an ID that was read from a project's file from being taken for an option.
func check(ids ...ID) error {
	for _, id := range ids {
		if len(id) < 7 || strings.Trim(string(id), "0123456789abcdef") != "" {
			return fmt.Errorf("%.50q names no commit", string(id))
		}
	}
	return nil
}

// locks holds a *sync.Mutex for each store. Only the daemon uses stores, so a lock file that git left in one is stale.
var locks sync.Map

// A Repo is a project with its store. It is safe for concurrent use, and so are several for one project.
type Repo struct {
	mu *sync.Mutex
	// folder holds the store, the worktrees and their build caches.
	folder string
	// top is the root of the owner's repository, or of the project if it has none. prefix leads from there to the project: "" or "sub/".
	top, prefix string
	links       []string
	hidden      []string
	store       git
	// owner is nil for a project without git.
	owner *git
}

// Folder returns where the worktrees of all projects lie.
func Folder(home config.Home) string { return filepath.Join(home.Dir, "worktrees") }

func folderOf(home config.Home, root string) string {
	return filepath.Join(Folder(home), filepath.Base(home.ProjectDir(root)))
}

// Used reports whether a project has a store, and creates none.
func Used(home config.Home, root string) bool { return ondisk.IsDir(folderOf(home, root)) }

// projectFile, in a store, holds the root of its project.
const projectFile = "oa-project"

// Projects lists the roots of the projects that have a store. Some may be gone.
func Projects(home config.Home) (roots []string) {
	folders, _ := os.ReadDir(Folder(home))
	for _, folder := range folders {
		if root := readPlain(filepath.Join(Folder(home), folder.Name(), "store", projectFile)); root != "" {
			roots = append(roots, root)
		}
	}
	return roots
}

// Open returns the project at root, a real path, and creates its store if it has none. Nil settings are the defaults.
func Open(ctx context.Context, home config.Home, root string, settings *config.Values) (*Repo, error) {
	if !ondisk.IsDir(root) {
		return nil, fmt.Errorf("the project %s is gone; put it back", root)
	}
	program, err := findGit(home, root, settings)
	if err != nil {
		return nil, err
	}
	r := &Repo{folder: folderOf(home, root), top: root}
	lock, _ := locks.LoadOrStore(r.folder, new(sync.Mutex))
	r.mu = lock.(*sync.Mutex)
	r.mu.Lock()
	defer r.mu.Unlock()

	env := slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "GIT_") })
	plain := git{program, root, slices.Concat(env, inertgit.Variables(), []string{"LC_ALL=C", "GIT_NO_REPLACE_OBJECTS=1"})}
	if err := r.findOwner(ctx, plain); err != nil {
		return nil, err
	}
	r.hidden = hiddenIn(r.top, home)
	for _, link := range Links.Get(settings) {
		r.links = append(r.links, r.prefix+filepath.ToSlash(filepath.Clean(link)))
	}
	r.store = plain.with("GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_DIR="+r.inStore())
	r.store.dir = r.folder
	if err := r.prepareStore(ctx); err != nil {
		return nil, fmt.Errorf("prepare %s: %w", r.inStore(), err)
	}
	return r, nil
}

// HasGit reports whether the project is in a repository of the owner's. If not, its branches are in the store alone.
func (r *Repo) HasGit() bool { return r.owner != nil }

func (r *Repo) inStore(parts ...string) string {
	return filepath.Join(append([]string{r.folder, "store"}, parts...)...)
}

// findGit passes over the folders in which a command could have planted one.
func findGit(home config.Home, root string, settings *config.Values) (string, error) {
	writable := slices.Concat(sandbox.BuildCaches(os.Getenv), project.SharedOf(settings, root, config.UserHome(os.Getenv)), []string{root, Folder(home)})
	dirs := append(filepath.SplitList(os.Getenv("PATH")), "/usr/bin", "/usr/local/bin", "/opt/homebrew/bin")
	dirs = slices.DeleteFunc(dirs, func(dir string) bool { return !filepath.IsAbs(dir) })
	for _, dir := range subtree.OutOfReach(dirs, func(path string) bool { return subtree.Deepest(path, writable...) != "" }) {
		if program, err := exec.LookPath(filepath.Join(dir, "git")); err == nil {
			return program, nil
		}
	}
	return "", errors.New("worktrees need git, also for a project that does not use it; install git")
}

func (r *Repo) findOwner(ctx context.Context, g git) error {
	root := r.top
	top, err := g.text(ctx, "rev-parse", "--show-toplevel")
	if err != nil {
		if ctx.Err() != nil || ondisk.Exists(filepath.Join(root, ".git")) {
			return fmt.Errorf("%w; see what `git status` says in %s", err, root)
		}
		return nil
	}
	if top = filepath.Clean(top); top != root {
		// A repository further up counts only if the project is part of it. One of the home folder never does.
		tracked, err := g.text(ctx, "ls-files")
		if tracked == "" || !subtree.Within(top, root) || subtree.Within(top, config.UserHome(os.Getenv)) {
			return err
		}
		sub, _ := filepath.Rel(top, root)
		r.top, r.prefix = top, filepath.ToSlash(sub)+"/"
	}
	g.dir, r.owner = top, &g
	return nil
}

// prepareStore also brings up to date what the store takes from the owner's repository.
func (r *Repo) prepareStore(ctx context.Context) error {
	format, exclude := "sha1", litter
	files := map[string]string{"info/attributes": rawAttributes, projectFile: filepath.Join(r.top, r.prefix)}
	if r.owner == nil {
		for _, link := range r.links {
			exclude += pattern(link)
		}
	} else {
		out, err := r.owner.text(ctx, "rev-parse", "--show-object-format", "--git-common-dir")
		if err != nil {
			return err
		}
		var common string
		if format, common, _ = strings.Cut(out, "\n"); !filepath.IsAbs(common) {
			common = filepath.Join(r.top, common)
		}
		global, _ := r.owner.text(ctx, "config", "--global", "--path", "core.excludesFile")
		exclude += readPlain(global) + "\n" + readPlain(filepath.Join(common, "info", "exclude")) + "\n"
		files["objects/info/alternates"] = filepath.ToSlash(filepath.Join(common, "objects")) + "\n"
		if shallow := readPlain(filepath.Join(common, "shallow")); shallow != "" {
			files["shallow"] = shallow
		}
	}
	files["info/exclude"] = exclude
	_ = os.Remove(r.inStore(goneFile))
	if !ondisk.Exists(r.inStore("info", "attributes")) {
		if err := errors.Join(removeAll(r.inStore()), os.MkdirAll(r.folder, 0o700)); err != nil {
			return err
		}
		if err := r.store.do(ctx, "init", "--quiet", "--bare", "--template=", "--object-format="+format); err != nil {
			return err
		}
		if err := os.MkdirAll(r.inStore("info"), 0o700); err != nil {
			return err
		}
	}
	for name, content := range files {
		if readPlain(r.inStore(name)) != content {
			if err := atomicfile.Write(r.inStore(name), []byte(content), 0o600); err != nil {
				return err
			}
		}
	}
	return nil
}

// pattern is the line of an ignore file that matches one path.
func pattern(path string) string {
	return "/" + strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `, "\n", "?").Replace(path) + "\n"
}

// readPlain returns "" for what is no plain file.
func readPlain(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxFile {
		return ""
	}
	data, _ := os.ReadFile(path)
	return string(data)
}

// setRef points a ref of the store at id, or deletes it if that is "".
func (r *Repo) setRef(ctx context.Context, name string, id ID) error {
	_ = os.Remove(r.inStore(name + ".lock"))
	if id == "" {
		_ = os.Remove(r.inStore("packed-refs.lock"))
		return r.store.do(ctx, "update-ref", "-d", name)
	}
	return r.store.do(ctx, "update-ref", name, string(id))
}

// commit records a tree. A signed commit is the owner's, where git knows who they are.
func (r *Repo) commit(ctx context.Context, tree, parent ID, message string, signed bool) (ID, error) {
	var name, email string
	if signed && r.owner != nil {
		name, _ = r.owner.text(ctx, "config", "user.name")
		email, _ = r.owner.text(ctx, "config", "user.email")
	}
	name, email = cmp.Or(name, "oa"), cmp.Or(email, "oa@localhost")
	g := r.store.with("GIT_AUTHOR_NAME="+name, "GIT_COMMITTER_NAME="+name, "GIT_AUTHOR_EMAIL="+email, "GIT_COMMITTER_EMAIL="+email)
	args := []string{"commit-tree", string(tree)}
	if parent != "" {
		args = append(args, "-p", string(parent))
	}
	id, err := g.feed(ctx, strings.ReplaceAll(message, "\x00", ""), args...)
	return ID(id), err
}
