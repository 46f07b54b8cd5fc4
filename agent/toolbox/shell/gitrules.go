package shell

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/oa/oa/agent/tool"
)

// showsContent reports whether the call prints the text of files that it does not name as its path.
func (a gitArgs) showsContent() bool { return a.Action == "diff" || a.Action == "show" }

// pathInRef returns the path of REV:path, :path or :STAGE:path.
func pathInRef(ref string) (path string, found bool) {
	if strings.HasPrefix(ref, ":/") {
		return "", false // This searches commit messages.
	}
	if len(ref) > 2 && ref[0] == ':' && ref[2] == ':' && '0' <= ref[1] && ref[1] <= '3' {
		return ref[3:], true
	}
	// A colon in braces belongs to a time or a search, as in HEAD@{10:00}.
	depth := 0
	for i, r := range ref {
		switch {
		case r == '{':
			depth++
		case r == '}' && depth > 0:
			depth--
		case r == ':' && depth == 0:
			return ref[i+1:], true
		}
	}
	return "", false
}

// filesInRef returns the file that the ref names, as written and with links resolved.
func (a gitArgs) filesInRef(env *tool.Env) ([]string, error) {
	name, found := pathInRef(a.Ref)
	if !found {
		return nil, nil
	}
	if a.Action != "show" || strings.Contains(strings.ReplaceAll(a.Ref, "../", ""), "..") {
		return nil, fmt.Errorf("ref %q names a file, which only show takes, one at a time; give the commit or range as ref and the file as path", a.Ref)
	}
	base := gitTop(env)
	if strings.HasPrefix(name, "./") || strings.HasPrefix(name, "../") {
		base = env.Dir
	}
	written := filepath.Join(base, name)
	resolved, err := env.Resolve(written)
	return slices.Compact([]string{written, resolved}), err
}

// gitTop returns the folder from which git counts paths.
func gitTop(env *tool.Env) string {
	for dir := env.Dir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if exists(dir, ".git") {
			return dir
		}
	}
	return env.Project
}

// checkNamesCommits refuses a file or folder given by its hash, which has no path for the rules to judge.
func (a gitArgs) checkNamesCommits(git gitRunner) error {
	if _, named := pathInRef(a.Ref); named || a.Ref == "" || !a.showsContent() {
		return nil
	}
	for end := range strings.SplitSeq(a.Ref, "..") {
		kind, err := git("cat-file", "-t", "--", strings.TrimLeft(end, ".^")+"^{}")
		if err != nil {
			return err
		}
		if strings.HasSuffix(kind.raw, "blob\n") || strings.HasSuffix(kind.raw, "tree\n") {
			return fmt.Errorf("ref %q is no commit; name a file as COMMIT:path, or set path", a.Ref)
		}
	}
	return nil
}

// unreadable lists the files of a diff or a commit that the rules keep from a
// search, as git names them. The call's own path has been through the gate.
func (a gitArgs) unreadable(env *tool.Env, git gitRunner, path string) (names []string, err error) {
	if _, named := pathInRef(a.Ref); named || env.Readable == nil || !a.showsContent() {
		return nil, nil
	}
	argv := strings.Fields(a.Action + " --format= --name-only --no-renames" + inertDiff)
	if a.Ref != "" {
		argv = append(argv, a.Ref)
	}
	if argv = append(argv, "--"); a.Path != "" {
		argv = append(argv, path)
	}
	list, err := git(argv...)
	if err != nil {
		return nil, err
	}
	if list.Truncated || list.failed() {
		return nil, fmt.Errorf("list the changed files: %.500s; check ref, or narrow it with path", withNotes(list.Output, list.ending()))
	}
	top := gitTop(env)
	for name := range strings.FieldsFuncSeq(list.raw, func(r rune) bool { return r == '\n' }) {
		if plain, err := strconv.Unquote(name); err == nil && name[0] == '"' {
			name = plain
		}
		if file := filepath.Join(top, name); file != path && !env.Readable(file) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// excluding rewrites the arguments of diff or show to leave out the named files.
func excluding(argv, names []string) []string {
	end := slices.Index(argv, "--") + 1
	options := []string{"--no-literal-pathspecs", argv[0]}
	if argv[0] == "show" {
		// A commit is shown even if none of its files is.
		options = append(options, "--full-history", "--sparse")
	}
	wanted := ":/"
	if end < len(argv) {
		wanted = ":(literal)" + argv[end]
	}
	argv = slices.Concat(options, argv[1:end], []string{wanted})
	for _, name := range names {
		argv = append(argv, ":(top,literal,exclude)"+name)
	}
	return argv
}
