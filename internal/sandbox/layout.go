package sandbox

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/oa/oa/internal/envlist"
	"github.com/oa/oa/internal/ondisk"
	"github.com/oa/oa/internal/subtree"
)

// A Policy says what one command may touch. Whatever it does not name can be
// read and not written. Where folders nest, the innermost decides.
type Policy struct {
	// Write lists the folders that it may change, with symbolic links resolved.
	Write []string
	// Read lists folders that it may read although they lie in a hidden or private one.
	Read []string
	// Hidden lists the files and folders that it may not read.
	Hidden []string
	// Temp is an existing folder that becomes its TMPDIR.
	Temp string
	// Caches lets it write the build caches that its environment names.
	Caches bool
	// Offline cuts it off from the network.
	Offline bool
	// NoSocket also cuts it off from the daemon.
	NoSocket bool
	// Confined keeps it to Write and Temp. The repository of a worktree can only be read, and it gets build caches of its own.
	Confined bool
	// GPU lets it reach the machine's GPUs.
	GPU bool
}

// An access is what a rule allows. Of two rules for one path the greater wins.
type access int

const (
	// exposed is readable where the system's own layout would hide it.
	exposed access = iota
	// private is replaced by the command's temporary folder.
	private
	hidden
	readable
	writable
	// frozen is readable inside a writable folder.
	frozen
)

type rule struct {
	Path   string
	Access access
}

// A layout is a Policy worked out for this moment's file system.
type layout struct {
	// Rules has outer folders before inner ones once sort was called.
	Rules   []rule
	Temp    string
	Socket  string
	Offline bool
	GPU     bool

	repositories []repository
	// cache holds the build caches of a confined command, if they outlast it.
	cache string
}

func (s *Sandbox) layOut(policy Policy, environ []string) *layout {
	l := &layout{Temp: resolve(policy.Temp), Offline: policy.Offline, GPU: policy.GPU}
	for _, path := range policy.Hidden {
		l.add(resolve(path), hidden)
	}
	isHidden := (&layout{Rules: slices.Clone(l.Rules)}).hides
	for _, dir := range policy.Read {
		dir = resolve(dir)
		l.addStore(findRepository(dir).outside, dir)
		l.add(dir, readable)
	}
	for _, dir := range policy.Write {
		// A folder that has turned into a link since it was granted leads somewhere else.
		if resolve(dir) != dir {
			continue
		}
		repo := findRepository(dir)
		// Git runs unconfined in the repositories that oa keeps in its hidden home.
		if policy.Confined || isHidden(repo.outside) && filepath.Base(repo.outside) == storeName {
			l.addStore(repo.outside, dir)
			repo.outside = ""
		}
		// A project that is a subfolder of its repository is built with the rest of the worktree.
		for top := filepath.Dir(dir); policy.Confined && isHidden(top) && top != filepath.Dir(top); top = filepath.Dir(top) {
			if store := findRepository(top).outside; isStore(store, top) {
				l.addStore(store, top)
				l.add(top, readable)
				break
			}
		}
		l.add(dir, writable)
		l.add(repo.outside, writable)
		l.repositories = append(l.repositories, repo)
	}
	l.add(l.Temp, writable)
	var protected []string
	for _, dir := range s.options.Protected {
		protected = append(protected, cmp.Or(resolve(dir), dir))
	}
	if policy.Confined {
		l.add(l.cache, writable)
	} else if policy.Caches {
		l.addCaches(envlist.Getter(environ), protected)
	}
	for _, dir := range protected {
		l.freeze(dir)
	}
	if !policy.NoSocket {
		l.Socket = resolve(s.options.Socket)
	}
	return l
}

// MayWrite returns a test of whether a command with this policy and environment could change a real path.
func (s *Sandbox) MayWrite(policy Policy, environ []string) func(path string) bool {
	l := s.layOut(policy, environ)
	return func(path string) bool { return l.governing(path).Access == writable }
}

// add passes over "", which stands for a path that does not exist.
func (l *layout) add(path string, a access) {
	if path != "" {
		l.Rules = append(l.Rules, rule{path, a})
	}
}

// freeze takes away the right to write path, and never grants one to read it.
func (l *layout) freeze(path string) {
	if path = resolve(path); path != "" && l.governing(path).Access == writable {
		l.add(path, frozen)
	}
}

func (l *layout) hides(path string) bool { return l.governing(path).Access == hidden }

// governing returns the rule that decides about path.
func (l *layout) governing(path string) rule {
	best := rule{Access: readable}
	for _, r := range l.Rules {
		if subtree.Within(r.Path, path) && (len(r.Path) > len(best.Path) || r.Path == best.Path && r.Access > best.Access) {
			best = r
		}
	}
	return best
}

// sort puts outer folders first and keeps the winning rule of each path.
func (l *layout) sort() {
	slices.SortFunc(l.Rules, func(a, b rule) int { return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(b.Access, a.Access)) })
	l.Rules = slices.CompactFunc(l.Rules, func(a, b rule) bool { return a.Path == b.Path })
}

// resolve returns the real path of what exists, and otherwise "".
func resolve(path string) string {
	// Most candidates do not exist, which one call finds out.
	if !filepath.IsAbs(path) || !ondisk.Exists(path) {
		return ""
	}
	resolved, _ := filepath.EvalSymlinks(path)
	return resolved
}
