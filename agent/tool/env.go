package tool

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/oa/oa/internal/envlist"
	"github.com/oa/oa/internal/subtree"
)

// An Env is the place where a conversation's calls run.
type Env struct {
	// Session names the conversation. A tool keys its own state by it.
	Session string
	// Project is the project's root and Dir the working folder inside it.
	// Both are absolute, with symbolic links resolved.
	Project, Dir string
	// Shared lists the other folders that the owner has opened to the agent.
	Shared []string
	// Hidden lists the paths that no tool may read: oa's home and the owner's
	// credentials. Project and Shared stay visible when they lie below one.
	Hidden []string
	// Readable, when set, says whether a search may show a file that it came upon.
	Readable func(path string) bool
	// Environ is the client's environment without its secrets, and with the
	// conversation's own token.
	Environ []string
	// LoginEnviron is Environ with the display, the session bus and the SSH
	// agent, for a command that was allowed to leave the sandbox.
	LoginEnviron []string
	// Limit is the most bytes of one result that the model will read.
	Limit int
	// Sees is set when the model can be shown pictures.
	Sees bool
	// PublicOnly is set for an origin that may reach no local or private address, by any route.
	PublicOnly bool
	// Stranger, when set, reports whether only untrusted text has named a host. Such a host may not be a local or private one.
	Stranger func(host string) bool
	// Offline, when set, reports whether sandboxed commands are cut off from the network at this moment.
	Offline func() bool
	// InPerson is set when the request is the owner's, at the desk or in their private chat. Only then may their sign-ins be used.
	InPerson bool
	// Sealed is set for a chat that others speak or read in. Project is then that chat's own folder, and nothing
	// else of this machine may show: not even whether a path exists.
	Sealed bool
	// Unattended is set for a job. Its changes are kept apart from the owner's in the undo journal.
	Unattended bool
	// Confined is set for a dream or other work that may change only Writable, if that. Its commands can read Project and Shared,
	// and the undo journal keeps nothing of it.
	Confined bool
	Writable string
	// Checkout is the project that a worktree was made of, when Project is one. Its files are no stranger's.
	Checkout string
	// CommandTime, when set, is how long a command may run, whatever its call says.
	CommandTime time.Duration
	// DryRun is set by Call.Preview: the tool says what it would do, and changes nothing.
	DryRun bool
}

// MayBePrivate reports whether a host that a call names, with its port, may turn out to be at a local or private address.
func (e *Env) MayBePrivate(host string) bool {
	return !e.PublicOnly && (e.Stranger == nil || !e.Stranger(host))
}

// OwnerSession begins the Env.Session of the owner's own calls, which belong to no conversation.
const OwnerSession = "tool:"

// Getenv returns a variable of Environ.
func (e *Env) Getenv(name string) string { return envlist.Get(e.Environ, name) }

// Resolve makes path absolute and resolves its symbolic links, also where its
// last parts do not exist yet.
func (e *Env) Resolve(path string) (string, error) {
	if e.Sealed && !Within(e.Project, path) && (!filepath.IsLocal(path) || filepath.Base(path) != path) {
		return "", errors.New("this chat is not allowed to use any file but those that were shared in it, each by its name alone")
	}
	if home := e.Getenv("HOME"); home != "" && (path == "~" || strings.HasPrefix(path, "~/")) {
		path = filepath.Join(home, path[1:])
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(e.Dir, path)
	}
	return resolveLinks(filepath.Clean(path), maxLinks)
}

// Display shortens an absolute path for the model, as seen from the working folder.
func (e *Env) Display(path string) string {
	if rel, err := filepath.Rel(e.Dir, path); err == nil && Within(e.Project, path) {
		return filepath.ToSlash(rel)
	}
	return path
}

// Within reports whether path is root or lies below it. Both are clean and absolute.
func Within(root, path string) bool { return subtree.Within(root, path) }

const maxLinks = 40

// otherForm returns the file that has a missing path's name in another Unicode form, as one from macOS may, or "".
func otherForm(path string) string {
	dir, name := filepath.Split(path)
	for _, form := range []norm.Form{norm.NFC, norm.NFD} {
		if other := form.String(name); other != name {
			_, missing := os.Lstat(path)
			if _, err := os.Lstat(dir + other); err == nil && missing != nil {
				return dir + other
			}
		}
	}
	return ""
}

func resolveLinks(path string, linksLeft int) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if !errors.Is(err, fs.ErrNotExist) || filepath.Dir(path) == path {
		return resolved, err
	}
	parent, err := resolveLinks(filepath.Dir(path), linksLeft)
	if err != nil {
		return "", err
	}
	path = filepath.Join(parent, filepath.Base(path))
	if other := otherForm(path); other != "" {
		return resolveLinks(other, linksLeft)
	}
	// A write through a dangling link lands on its target, so the gate must see that.
	target, err := os.Readlink(path)
	if err != nil {
		return path, nil
	}
	if linksLeft == 0 {
		return "", &fs.PathError{Op: "resolve", Path: path, Err: errors.New("too many symbolic links")}
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(parent, target)
	}
	return resolveLinks(filepath.Clean(target), linksLeft-1)
}
