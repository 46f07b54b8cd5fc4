package media

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/agent/toolbox/place"
	"github.com/oa/oa/internal/walk"
)

// searchTime bounds the walk of one folder, which may be all of a user's documents.
const searchTime = 5 * time.Second

// An entry is a file or folder that may be sent or listed.
type entry struct {
	// path is absolute, and shown is as a message names it.
	path, shown string
	folder      bool
	size        int64
	changed     time.Time
}

// A fit is how well a name matches.
type fit int

const (
	noFit fit = iota
	wordsFit
	partFit
	stemFit
	nameFit
)

// search returns what a name fits best in the project and the shared folders, newest first. It shows nothing that
// the rules keep from a search. What git ignores, such as a build's output, counts by its full name, or where nothing else fits.
func search(ctx context.Context, env *tool.Env, name string) []entry {
	found, best := searchAmong(ctx, env, name, false)
	if best == noFit || best < nameFit && filepath.Ext(name) != "" {
		if ignored, better := searchAmong(ctx, env, name, true); best == noFit || better == nameFit {
			found = ignored
		}
	}
	slices.SortStableFunc(found, func(a, b entry) int { return b.changed.Compare(a.changed) })
	return found
}

func searchAmong(ctx context.Context, env *tool.Env, name string, ignored bool) (found []entry, best fit) {
	name = strings.Trim(folded(filepath.ToSlash(name)), "/")
	seen := map[string]bool{}
	for _, folder := range openFolders(env) {
		var late atomic.Bool
		timer := time.AfterFunc(searchTime, func() { late.Store(true) })
		all, _ := place.Walk(ctx, env, folder, walk.Options{Dirs: true, NoIgnore: ignored, Enough: func(int) bool { return late.Load() }})
		timer.Stop()
		for _, e := range all {
			fits, at := fitOf(name, folded(e.Path)), filepath.Join(folder, e.Path)
			if fits == noFit || fits < best || seen[at] {
				continue
			}
			if candidate, ok := entryAt(env, at); ok {
				if seen[at] = true; fits > best {
					found, best = nil, fits
				}
				found = append(found, candidate)
			}
		}
	}
	return found, best
}

// folded makes one of the spellings that a phone and a file system may differ in.
func folded(name string) string { return strings.ToLower(norm.NFC.String(name)) }

func fitOf(name, relative string) fit {
	base := path.Base(relative)
	words := strings.Fields(name)
	lacks := func(word string) bool { return !strings.Contains(relative, word) }
	switch pattern, _ := path.Match(name, base); {
	case len(words) == 0:
		return noFit
	case strings.HasSuffix("/"+relative, "/"+name):
		return nameFit
	case strings.HasSuffix("/"+strings.TrimSuffix(relative, path.Ext(base)), "/"+name):
		return stemFit
	case pattern, strings.Contains(base, name):
		return partFit
	case !slices.ContainsFunc(words, lacks) && slices.ContainsFunc(words, func(word string) bool { return strings.Contains(base, path.Base(word)) }):
		return wordsFit
	}
	return noFit
}

// entryAt is false for anything but a file or folder in sight, a link to one included.
func entryAt(env *tool.Env, at string) (entry, bool) {
	target, err := env.Resolve(at)
	if err != nil || !place.Visible(env, target) || env.Readable != nil && !env.Readable(target) {
		return entry{}, false
	}
	info, err := os.Stat(target)
	if err != nil || info.Mode().Type()&^fs.ModeDir != 0 {
		return entry{}, false
	}
	shown := at
	if tool.Within(env.Project, at) {
		shown = env.Display(at)
	}
	return entry{path: at, shown: shown, folder: info.IsDir(), size: info.Size(), changed: info.ModTime()}, true
}

// list returns a folder's entries: the files, newest first, and then the folders.
func list(env *tool.Env, folder string) ([]entry, error) {
	all, err := place.List(env, folder)
	var files, folders []entry
	for _, e := range all {
		switch found, ok := entryAt(env, filepath.Join(folder, e.Name())); {
		case !ok || strings.HasPrefix(e.Name(), "."):
		case found.folder:
			folders = append(folders, found)
		default:
			files = append(files, found)
		}
	}
	slices.SortStableFunc(files, func(a, b entry) int { return b.changed.Compare(a.changed) })
	return append(files, folders...), err
}
