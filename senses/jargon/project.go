package jargon

import (
	"cmp"
	"context"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/internal/config/statefile"
	"github.com/oa/oa/internal/walk"
	"github.com/oa/oa/senses/wire"
)

// limits bound the work on a huge project. What is recent or near its top comes first.
type limits struct {
	listed, files, mentions, identifiers int
	fileSize                             int64
	// time is for the listing, and as much again for the reading.
	time time.Duration
}

func usualLimits() limits {
	return limits{listed: 100_000, files: 10_000, mentions: 400_000, identifiers: 50_000, fileSize: 512 << 10, time: 5 * time.Second}
}

// foreignFolders hold the code of others, whether git ignores them or not.
const foreignFolders = " node_modules vendor __pycache__ .venv venv site-packages .oa "

// A project is what was found in a folder. It does not change once it is made.
type project struct {
	root string
	// files are by their path below root.
	files map[string]*file
	table *table
}

// A file that is not code has no info.
type file struct {
	info     fs.FileInfo
	mentions []mention
}

// readProject reads only the files that differ from those of old. What cannot be read is left out.
func readProject(j wire.Jargon, old *project, most limits) *project {
	p := &project{root: j.Project, files: map[string]*file{}}
	paths := listProject(j, most)
	deadline, mentions, changed := time.Now().Add(most.time), 0, len(paths) != len(old.files)
	for _, name := range paths {
		f, known := old.files[name], true
		if f == nil {
			f, known = new(file), false
		}
		if mentions < most.mentions && listed(codeExtensions, extensionOf(name)) && time.Now().Before(deadline) {
			f = f.refreshed(filepath.Join(j.Project, name), most.fileSize)
		}
		p.files[name], mentions, changed = f, mentions+len(f.mentions), changed || !known || f != old.files[name]
	}
	if p.table = old.table; changed {
		p.table = newTable(append(p.paths(), p.identifiers(most.identifiers)...), old.table)
	}
	return p
}

func listProject(j wire.Jargon, most limits) (paths []string) {
	if j.Project == "" {
		return nil
	}
	hidden := slices.Clone(j.Hidden)
	for _, name := range j.Hidden {
		if target, err := filepath.EvalSymlinks(name); err == nil {
			hidden = append(hidden, target)
		}
	}
	deadline := time.Now().Add(most.time)
	entries, _ := walk.Files(context.Background(), j.Project, walk.Options{
		Skip: hidden, Enough: func(found int) bool { return found >= most.listed || time.Now().After(deadline) },
	})
	for _, entry := range entries {
		// A link may lead anywhere, and what it leads to inside the project is listed anyway.
		if entry.Type.IsRegular() && !slices.ContainsFunc(strings.Split(entry.Path, "/"), func(part string) bool {
			return listed(foreignFolders, part) || looksLikeKey(part) || !fitsEntry(part)
		}) {
			paths = append(paths, entry.Path)
		}
	}
	recent := recentPaths(j)
	slices.SortStableFunc(paths, func(a, b string) int {
		return cmp.Or(recent[b]-recent[a], strings.Count(a, "/")-strings.Count(b, "/"))
	})
	return paths[:min(len(paths), most.files)]
}

// recentPaths numbers the recent files from 1, the newest highest.
func recentPaths(j wire.Jargon) map[string]int {
	ranks := map[string]int{}
	for i, name := range j.Recent {
		if below, err := filepath.Rel(j.Project, name); err == nil {
			name = below
		}
		ranks[path.Clean(filepath.ToSlash(name))] = i + 1
	}
	return ranks
}

// refreshed returns f itself if the file is as it was.
func (f *file) refreshed(name string, largest int64) *file {
	info, err := os.Lstat(name)
	switch {
	case err != nil || !info.Mode().IsRegular():
		return new(file)
	case f.info != nil && f.info.Size() == info.Size() && f.info.ModTime().Equal(info.ModTime()):
		return f
	case info.Size() > largest:
		return &file{info: info}
	}
	text, _, err := statefile.Head(name, int(largest))
	if err != nil || !isWritten(text) {
		return &file{info: info}
	}
	return &file{info, slices.Clone(mentionsIn(string(text), listed(dashedExtensions, extensionOf(name))))}
}

// endings returns the ways to name a file or a folder: alone, and with more and more of the folders above it.
func endings(name string) (all []string) {
	const mostParts = 4
	for i := len(name) - 1; i >= 0 && len(all) < mostParts; i-- {
		if i == 0 || name[i-1] == '/' {
			all = append(all, name[i:])
		}
	}
	return all
}

func (p *project) paths() (names []name) {
	found := map[string]name{}
	add := func(text string, form form) {
		found[text] = name{text: text, form: form, count: found[text].count + 1}
	}
	kin := map[string]int32{}
	for file := range p.files {
		kin[path.Ext(file)]++
		for _, text := range endings(file) {
			add(text, fileName)
		}
		for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
			for _, text := range endings(dir) {
				add(text, folderName)
			}
		}
	}
	for _, n := range found {
		// README.md is "the read me".
		if stem := strings.TrimSuffix(n.text, path.Ext(n.text)); n.form == fileName && stem != n.text && len(stem) > 3 && stem == strings.ToUpper(stem) {
			names = append(names, name{text: n.text, said: stem, form: fileName, count: n.count})
		}
		n.kin = kin[path.Ext(n.text)]
		names = append(names, n)
	}
	return names
}

func (p *project) identifiers(most int) []name {
	// A name of the project's own counts for more than one that it only uses.
	const declaration = 3
	found := map[string]name{}
	for _, f := range p.files {
		for _, m := range f.mentions {
			n := name{text: m.name.Value(), form: identifier}
			if n.count = found[n.text].count + m.count; m.declared {
				n.count += declaration
			}
			found[n.text] = n
		}
	}
	names := slices.SortedFunc(maps.Values(found), func(a, b name) int { return cmp.Or(cmp.Compare(b.count, a.count), strings.Compare(a.text, b.text)) })
	return names[:min(len(names), most)]
}
