package undo

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/walk"
)

var errHuge = errors.New("the project is too large to track")

// A sighting is a path that may differ from the tree.
type sighting struct {
	path string
	info fs.FileInfo
	// now is what is there, and kept what the tree will say. They differ for a
	// path that has just come to be ignored.
	now, kept state
}

// isTemporary matches the files of an atomic write in progress.
func isTemporary(path string) bool { return strings.HasPrefix(filepath.Base(path), tempPrefix) }

func (p *project) hide(hidden []string) {
	hidden = append(slices.Clip(hidden), filepath.Dir(p.base))
	hidden = slices.DeleteFunc(hidden, func(path string) bool { return path == p.root || !tool.Within(p.root, path) })
	if !slices.Equal(hidden, p.hidden) {
		p.hidden = hidden
		p.watch.distrust()
	}
}

func (p *project) isHidden(path string) bool {
	return slices.ContainsFunc(p.hidden, func(hidden string) bool { return tool.Within(hidden, path) })
}

// scan finds what differs from the tree, by the watch where that is enough and otherwise by a walk.
func (p *project) scan(ctx context.Context) ([]sighting, error) {
	if touched, exact := p.watch.drain(p.root); exact {
		if paths, enough := p.knownAmong(touched); enough {
			return p.revisit(paths)
		}
	}
	p.watch.distrust()
	return p.walk(ctx)
}

// knownAmong picks the paths to look at again. It gives up on whatever needs
// the ignore rules: a new name, a folder, or a change to the rules themselves.
func (p *project) knownAmong(touched map[string]bool) (paths []string, enough bool) {
	for path, created := range touched {
		old, known := p.tree.states[path]
		info, err := os.Lstat(path)
		switch {
		case isTemporary(path) || p.isHidden(path) || !known && isGone(err):
			continue
		case !known, filepath.Base(path) == ".gitignore", old.Kind == ignored && (created || err != nil):
			return nil, false
		case old.Kind != ignored && (old.Kind == folder || old.Kind == unreadable || err == nil && info.IsDir()):
			return nil, false
		case old.Stamp.Links > 1 && old.Kind == file, err == nil && !info.IsDir() && stampOf(info).Links > 1:
			// A new name may have been given to a file that had only one.
			return nil, false
		}
		paths = append(paths, path)
	}
	for path := range p.tree.linked {
		if info, err := os.Lstat(path); err != nil || !p.isCurrent(path, info) {
			paths = append(paths, path)
		}
	}
	return paths, true
}

func (p *project) revisit(paths []string) ([]sighting, error) {
	sightings := make([]sighting, len(paths))
	for i, path := range paths {
		now := ignoredState(path)
		if p.tree.states[path].Kind != ignored {
			var err error
			if now, err = p.observe(path); err != nil {
				return nil, err
			}
		}
		sightings[i] = sighting{path: path, now: now, kept: now}
	}
	return sightings, nil
}

func ignoredState(path string) state {
	info, err := lstat(path)
	if err != nil {
		return state{}
	}
	return state{Kind: ignored, Stamp: stampOf(info)}
}

// isCurrent reports whether the tree's state for path can be believed without reading it.
func (p *project) isCurrent(path string, info fs.FileInfo) bool {
	old := p.tree.states[path]
	if old.Kind == file {
		if _, saved := p.pack.index[old.Content]; !saved {
			return false
		}
	}
	return old.Kind != absent && old.Kind != ignored && !old.Racy && old.Stamp == stampOf(info)
}

// list also returns the folders that could not be read, and the names that the walk saw and left out.
func (p *project) list(ctx context.Context) (entries []walk.Entry, closed, omitted map[string]bool, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, p.limits.walkTime, errHuge)
	defer cancel()
	closed, omitted = map[string]bool{}, map[string]bool{}
	entries, err = walk.Files(ctx, p.root, walk.Options{Skip: p.hidden, Stat: true, Dirs: true,
		Unreadable: func(path string, _ error) { closed[filepath.Join(p.root, path)] = true },
		Omitted:    func(path string) { omitted[filepath.Join(p.root, path)] = true },
	})
	if isGone(err) {
		return nil, closed, omitted, nil
	}
	var total int64
	for _, entry := range entries {
		if size := entry.Info.Size(); entry.Type.IsRegular() && size <= p.limits.fileBytes {
			total += size
		}
	}
	if len(entries) > p.limits.treeFiles || total > p.limits.treeBytes {
		err = errHuge
	}
	return entries, closed, omitted, err
}

func (p *project) walk(ctx context.Context) ([]sighting, error) {
	entries, closed, omitted, err := p.list(ctx)
	if err != nil {
		return nil, err
	}
	listed := make(map[string]bool, len(entries)+1)
	listed[p.root] = true
	folders, stirred := []string{p.root}, map[string]bool{p.root: true}
	var sightings []sighting
	prefix := strings.TrimSuffix(p.root, string(filepath.Separator)) + string(filepath.Separator)
	for _, entry := range entries {
		path := prefix + filepath.FromSlash(entry.Path)
		listed[path] = true
		open := entry.Type.IsDir() && !closed[path]
		if open {
			folders = append(folders, path)
		}
		if isTemporary(path) || p.isCurrent(path, entry.Info) {
			continue
		}
		if sightings = append(sightings, sighting{path: path, info: entry.Info}); open {
			stirred[path] = true
		}
	}
	if err := p.captureAll(ctx, sightings, closed); err != nil {
		return nil, err
	}
	for path := range p.unlisted(listed, omitted, stirred) {
		dir := filepath.Dir(path)
		if listed[dir] && !closed[dir] && !omitted[path] {
			// It was not there. One that has come since is not ignored for that, and the next scan finds it.
			sightings = append(sightings, sighting{path: path})
			continue
		}
		s, err := p.sightUnlisted(path, listed[dir])
		if err != nil {
			return nil, err
		}
		sightings = append(sightings, s)
	}
	p.watch.cover(folders)
	return sightings, nil
}

func (p *project) captureAll(ctx context.Context, sightings []sighting, closed map[string]bool) error {
	var next atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for range min(len(sightings), runtime.GOMAXPROCS(0), 8) {
		group.Go(func() (err error) {
			var buffer bytes.Buffer
			for i := next.Add(1) - 1; i < int64(len(sightings)) && err == nil; i = next.Add(1) - 1 {
				if ctx.Err() != nil {
					return context.Cause(ctx)
				}
				s := &sightings[i]
				if s.now, err = p.capture(s.path, s.info, &buffer); closed[s.path] {
					s.now.Kind = unreadable
				}
				s.kept = s.now
			}
			return err
		})
	}
	return group.Wait()
}

// unlisted returns the paths that the walk left out: those of the tree, and
// those in the folders whose names have changed. Knowing what is ignored keeps
// a change of the rules from making old files look new.
func (p *project) unlisted(listed, omitted, stirred map[string]bool) map[string]bool {
	paths := map[string]bool{}
	for path := range p.tree.states {
		if !listed[path] {
			paths[path] = true
		}
	}
	for path := range omitted {
		if stirred[filepath.Dir(path)] && !isTemporary(path) {
			paths[path] = true
		}
	}
	return paths
}

func (p *project) sightUnlisted(path string, parentListed bool) (s sighting, err error) {
	s = sighting{path: path, now: ignoredState(path)}
	if parentListed {
		s.kept = s.now
	}
	if old := p.tree.states[path]; old.Kind != absent && !old.Kind.opaque() && !p.isHidden(path) {
		s.now, err = p.observe(path)
	}
	return s, err
}
