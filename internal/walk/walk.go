// Package walk lists a project's files as git sees them, with no need for git
// or a repository. It honours ignore files, leaves out .git, never follows a
// symbolic link, and gives the same order every time.
//
// It does not read git's index, so an ignored file is left out even when it is
// tracked, and it does enter nested repositories, under their own rules.
package walk

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// An Entry is one file, link or folder.
type Entry struct {
	// Path is relative to the root, with forward slashes.
	Path string
	// Type holds the type bits alone: 0 for a regular file.
	Type fs.FileMode
	// Info is the result of lstat, with Options.Stat.
	Info fs.FileInfo
}

// Options adjust a walk. The zero value lists everything but folders and ignored files.
type Options struct {
	// Skip lists absolute paths to leave out with all below them. One that is
	// the root, or lies above it, has no effect.
	Skip []string
	// Top is the highest folder whose .gitignore counts when the root is in no repository.
	Top string
	// Getenv finds HOME and XDG_CONFIG_HOME, for the global excludes file. Nil means os.Getenv.
	Getenv func(string) string
	// Stat fills Entry.Info.
	Stat bool
	// Dirs lists folders too, each just before its content.
	Dirs bool
	// NoIgnore lists ignored files too.
	NoIgnore bool
	// Unreadable is told, in order, of each folder that could not be listed.
	Unreadable func(path string, err error)
	// Omitted is told of each name that a listed folder held and the walk left out, as an Entry's Path.
	Omitted func(path string)
	// Enough is asked, from several goroutines, before a folder below the root is listed, and leaves it out if true.
	// Which folders those are may differ from one walk to the next.
	Enough func(found int) bool
}

// Files lists what lies below the folder root, in the byte order of the paths.
// A root that is itself ignored was asked for by name, so only the ignore files
// inside it count.
func Files(ctx context.Context, root string, opts Options) ([]Entry, error) {
	root, err := filepath.Abs(root)
	if err != nil {
		return nil, err
	}
	if opts.Getenv == nil {
		opts.Getenv = os.Getenv
	}
	w := &walker{Options: opts, root: root, skip: map[string]bool{}, spare: make(chan struct{}, runtime.GOMAXPROCS(0))}
	for _, path := range opts.Skip {
		if rel, err := filepath.Rel(root, path); err == nil {
			w.skip[filepath.ToSlash(rel)] = true
		}
	}
	var outer *ruleSet
	if !opts.NoIgnore {
		outer = outerRules(root, opts.Top, opts.Getenv)
	}
	top := &folder{}
	w.read(ctx, top, outer)
	w.running.Wait()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if top.err != nil {
		return nil, top.err
	}
	return w.flatten(make([]Entry, 0, top.size()), top), nil
}

type walker struct {
	Options
	root    string
	skip    map[string]bool
	spare   chan struct{}
	running sync.WaitGroup
	found   atomic.Int64
}

// A folder is filled by one goroutine and read only after all have ended.
type folder struct {
	// prefix is "" for the root and ends in a slash below it.
	prefix  string
	entries []Entry
	omitted []string
	// below has one element for each folder among the entries, in their order.
	below []*folder
	err   error
}

func (w *walker) read(ctx context.Context, f *folder, rules *ruleSet) {
	if ctx.Err() != nil || f.prefix != "" && w.Enough != nil && w.Enough(int(w.found.Load())) {
		return
	}
	dir := filepath.Join(w.root, filepath.FromSlash(f.prefix))
	found, err := os.ReadDir(dir)
	if f.err = err; err != nil {
		return
	}
	if !w.NoIgnore {
		rules = w.rulesIn(dir, f.prefix, found, rules)
	}
	f.entries, f.omitted = w.keep(f.prefix, found, rules)
	w.found.Add(int64(len(f.entries)))
	for _, entry := range f.entries {
		if !entry.Type.IsDir() {
			continue
		}
		child := &folder{prefix: entry.Path + "/"}
		f.below = append(f.below, child)
		select {
		case w.spare <- struct{}{}:
			w.running.Go(func() {
				w.read(ctx, child, rules)
				<-w.spare
			})
		default:
			w.read(ctx, child, rules)
		}
	}
}

// rulesIn adds a folder's own rules, using its listing to save two failed opens.
func (w *walker) rulesIn(dir, prefix string, found []fs.DirEntry, rules *ruleSet) *ruleSet {
	find := func(name string) (int, bool) {
		return slices.BinarySearchFunc(found, name, func(e fs.DirEntry, name string) int { return strings.Compare(e.Name(), name) })
	}
	at := scope{trim: len(prefix)}
	if _, ok := find(".git"); ok && prefix != "" {
		rules = repositoryRules(dir, at, w.Getenv)
	}
	if i, ok := find(ignoreFile); ok && found[i].Type().IsRegular() {
		rules = rules.with(filepath.Join(dir, ignoreFile), at)
	}
	return rules
}

func (w *walker) keep(prefix string, found []fs.DirEntry, rules *ruleSet) (entries []Entry, omitted []string) {
	entries = make([]Entry, 0, len(found))
	for _, item := range found {
		entry := Entry{Path: prefix + item.Name(), Type: item.Type()}
		if item.Name() == ".git" || w.skip[entry.Path] || rules.ignores(entry.Path, item.Name(), item.IsDir()) {
			if w.Omitted != nil {
				omitted = append(omitted, entry.Path)
			}
			continue
		}
		if w.Stat && (w.Dirs || !item.IsDir()) {
			var err error
			if entry.Info, err = item.Info(); err != nil {
				continue // It was removed after the listing.
			}
		}
		entries = append(entries, entry)
	}
	// A folder sorts as its content does, so joining the folders sorts the whole.
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.sortKey(), b.sortKey()) })
	return entries, omitted
}

func (e Entry) sortKey() string {
	if e.Type.IsDir() {
		return e.Path + "/"
	}
	return e.Path
}

func (f *folder) size() int {
	n := len(f.entries)
	for _, child := range f.below {
		n += child.size()
	}
	return n
}

func (w *walker) flatten(all []Entry, f *folder) []Entry {
	if f.err != nil && w.Unreadable != nil {
		w.Unreadable(strings.TrimSuffix(f.prefix, "/"), f.err)
	}
	for _, path := range f.omitted {
		w.Omitted(path)
	}
	below := f.below
	for _, entry := range f.entries {
		if w.Dirs || !entry.Type.IsDir() {
			all = append(all, entry)
		}
		if entry.Type.IsDir() {
			all, below = w.flatten(all, below[0]), below[1:]
		}
	}
	return all
}
