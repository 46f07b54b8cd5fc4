// Package place turns the paths that a model writes into places on disk. A path
// is resolved once, for the gate, and what is opened later is that very place
// or nothing. A wrong path is answered with the right one, never redirected.
package place

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/subtree"
	"github.com/oa/oa/internal/walk"
)

// Judged maps the paths in a call's arguments to the places that the gate saw.
// An argument type fills one in its Access method, for its tool to use.
type Judged map[string]string

// resolve returns the places of names, each once.
func (j *Judged) resolve(env *tool.Env, names ...string) ([]string, error) {
	*j = Judged{}
	var paths []string
	for _, name := range names {
		if err := checkIsNoAddress(strings.TrimSpace(name)); err != nil {
			return nil, err
		}
		path, err := env.Resolve(name)
		if err != nil {
			return nil, fmt.Errorf("cannot use the path %q: %w", name, err)
		}
		if err := checkInvented(env, name, path); err != nil {
			return nil, err
		}
		if (*j)[name] = path; !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths, nil
}

// checkIsNoAddress refuses a URL, which would pass for a path in a folder named "http:".
func checkIsNoAddress(name string) error {
	scheme, rest, found := strings.Cut(name, "://")
	switch scheme = strings.ToLower(scheme); {
	case found && (scheme == "http" || scheme == "https"):
		return fmt.Errorf("%s is a web address, not the path of a file; read it with web_fetch", name)
	case found && scheme == "file":
		if plain, err := url.PathUnescape(rest); err == nil {
			rest = plain
		}
		return fmt.Errorf("%s is an address; call again with the path %q", name, rest)
	}
	return nil
}

// Reading returns the access of a call that reads name.
func (j *Judged) Reading(env *tool.Env, name string) (tool.Access, error) {
	paths, err := j.resolve(env, name)
	if path, missed := missesPrivateTemp(env, name); missed {
		if err == nil {
			err = Explain(context.Background(), env, path, fs.ErrNotExist)
		}
		err = fmt.Errorf("%w\nCommands have a private /tmp and $TMPDIR. If one wrote this file, read it with shell: cat \"%s\"", err, name)
	}
	return tool.Access{Reads: paths}, err
}

// Writing returns the access of a call that writes names.
func (j *Judged) Writing(env *tool.Env, names ...string) (tool.Access, error) {
	if slices.ContainsFunc(names, func(name string) bool { return strings.TrimSpace(name) == "" }) {
		return tool.Access{}, errors.New("path is empty; name the file")
	}
	paths, err := j.resolve(env, names...)
	return tool.Access{Writes: paths}, err
}

func openFolders(env *tool.Env) []string { return append([]string{env.Project}, env.Shared...) }

// home returns the deepest of the project and the shared folders that holds path, or "".
func home(env *tool.Env, path string) string { return subtree.Deepest(path, openFolders(env)...) }

func hidden(env *tool.Env, path string) bool {
	return subtree.Hidden(path, env.Hidden, openFolders(env))
}

// Visible reports whether path lies in the project or a shared folder and is not hidden.
func Visible(env *tool.Env, path string) bool { return home(env, path) != "" && !hidden(env, path) }

// Walk lists the folder dir without what env hides or its rules keep from a search.
func Walk(ctx context.Context, env *tool.Env, dir string, opts walk.Options) ([]walk.Entry, error) {
	opts.Skip, opts.Top, opts.Getenv = env.Hidden, home(env, dir), env.Getenv
	entries, err := walk.Files(ctx, dir, opts)
	if env.Readable != nil {
		entries = slices.DeleteFunc(entries, func(e walk.Entry) bool { return !env.Readable(filepath.Join(dir, e.Path)) })
	}
	return entries, err
}

// Room returns how many bytes a result may use, leaving space for a closing note.
func Room(env *tool.Env) int {
	const fallback, note = 16_000, 240
	limit := cmp.Or(env.Limit, fallback)
	return max(limit-note, limit/2, 8)
}

func parts(path string) []string {
	return strings.FieldsFunc(filepath.ToSlash(path), func(r rune) bool { return r == '/' || r == '\\' })
}
