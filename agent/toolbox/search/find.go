package search

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/agent/toolbox/place"
	"github.com/oa/oa/internal/walk"
)

type findArgs struct {
	Pattern string `json:"pattern" alias:"glob,name,query"`
	Path    string `json:"path,omitempty" alias:"dir,directory,folder"`
	Offset  int    `json:"offset,omitempty"`
	judged  place.Judged
}

// split moves the pattern's plain leading folders to the path, where the gate sees them.
func (a *findArgs) split() (dir, glob string) {
	base, glob := doublestar.SplitPattern(filepath.ToSlash(a.Pattern))
	switch {
	case glob == "" || base == "." || strings.HasPrefix(base, "!"):
		return a.Path, a.Pattern
	case filepath.IsAbs(base) || strings.HasPrefix(base, "~"):
		return base, "./" + glob
	}
	return filepath.Join(a.Path, base), "./" + glob
}

func (a *findArgs) Access(env *tool.Env) (tool.Access, error) {
	dir, _ := a.split()
	return a.judged.Reading(env, dir)
}

// FindData is the result of glob_find.
type FindData struct {
	// Paths are those on this page. A folder's ends in a slash.
	Paths      []string `json:"paths"`
	Total      int      `json:"total"`
	NextOffset int      `json:"nextOffset,omitempty"`
}

func find(ctx context.Context, env *tool.Env, args findArgs) (tool.Result, error) {
	if args.Pattern == "" {
		return tool.Result{}, errors.New("pattern is empty; give a glob such as *.py")
	}
	dir, glob := args.split()
	root := args.judged[dir]
	wanted, err := compileGlob(glob)
	if err != nil {
		return tool.Result{}, err
	}
	entries, err := walkFolder(ctx, env, root, walk.Options{Dirs: true})
	if err != nil {
		return tool.Result{}, err
	}
	choose := func(wanted func(rel string) bool) []string {
		paths := []string{}
		for _, entry := range entries {
			if wanted(entry.Path) {
				paths = append(paths, env.Display(filepath.Join(root, entry.Path))+slashIf(entry.Type.IsDir()))
			}
		}
		return paths
	}
	paths, note := choose(wanted), ""
	if part := strings.ToLower(glob); len(paths) == 0 && !strings.ContainsAny(part, "*?[{/") {
		paths = choose(func(rel string) bool { return strings.Contains(strings.ToLower(filepath.Base(rel)), part) })
		note = "No name is exactly that. These contain it:\n"
	}
	p, err := pageOf(env, len(paths), args.Offset, func(i int) string { return paths[i] })
	if len(paths) == 0 {
		note = fmt.Sprintf("Nothing in %s matches. An ignored folder is searched only when it is the path.", env.Display(root))
	}
	return tool.Result{Output: note + p.text, Data: FindData{paths[p.from:p.to], len(paths), p.next}}, err
}

func slashIf(isDir bool) string {
	if isDir {
		return "/"
	}
	return ""
}
