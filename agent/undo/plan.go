package undo

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
)

// An edit takes one path from its present state to another.
type edit struct {
	path     string
	from, to state
	// inPlace is set when the turn wrote into a file that has other names too.
	inPlace bool
}

type plan struct {
	// edits has each folder before its content.
	edits     []edit
	conflicts []Skipped
	left      map[string]bool
}

func (pl *plan) leave(path, reason string) {
	pl.conflicts, pl.left[path] = append(pl.conflicts, Skipped{path, reason}), true
}

// plan checks every change against the disk before anything is touched, and
// saves what it finds there. A path that is already as wanted needs no edit,
// which lets an interrupted move be run again.
func (p *project) plan(ctx context.Context, changes []change, d direction) (*plan, error) {
	pl := &plan{left: map[string]bool{}}
	targets := map[string]state{}
	for _, ch := range changes {
		now, err := p.observe(ch.Path)
		if err = errors.Join(err, context.Cause(ctx), p.pack.flush()); err != nil {
			return nil, err
		}
		want, expected := ch.Before, ch.After
		if d == forward {
			want, expected = expected, want
		}
		if now.same(want) {
			continue
		}
		reason, err := p.objection(ch, now, expected, want, targets)
		if err != nil {
			return nil, err
		}
		if reason != "" {
			pl.leave(ch.Path, reason)
			continue
		}
		shared := now.Kind == file && want.Kind == file && now.Stamp.Links > 1 && ch.Before.Stamp.identity() == ch.After.Stamp.identity()
		pl.edits, targets[ch.Path] = append(pl.edits, edit{ch.Path, now, want, shared}), want
	}
	pl.edits = slices.DeleteFunc(pl.edits, func(e edit) bool {
		blocked := e.from.Kind == folder && e.to.Kind != folder && e.to.Kind != absent && !willEmpty(e.path, targets)
		if blocked {
			pl.leave(e.path, "a folder with other files is in its place")
		}
		return blocked
	})
	return pl, nil
}

// objection says why a path cannot be given the wanted state, or returns "".
func (p *project) objection(ch change, now, expected, want state, targets map[string]state) (string, error) {
	switch {
	case ch.Contested:
		return "also changed outside the turn's calls", nil
	case want.Kind != absent && !isReachable(ch.Path, targets):
		return "a link or a file has taken the place of its folder", nil
	case !now.same(expected) && now.Kind == absent:
		return "deleted since", nil
	case !now.same(expected):
		return "changed since", nil
	case want.Kind != file:
		return "", nil
	}
	_, err := p.pack.get(want.Content)
	if errors.Is(err, errDamaged) {
		return err.Error(), nil
	}
	return "", err
}

// isReachable reports whether every parent of path will be a real folder, or missing.
func isReachable(path string, targets map[string]state) bool {
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if target, planned := targets[dir]; planned {
			return target.Kind == folder
		}
		if info, err := lstat(dir); err == nil && !info.IsDir() {
			return false
		}
	}
	return true
}

func willEmpty(dir string, targets map[string]state) bool {
	entries, err := os.ReadDir(dir)
	return err == nil && !slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		path := filepath.Join(dir, entry.Name())
		target, planned := targets[path]
		return !planned || target.Kind != absent || entry.IsDir() && !willEmpty(path, targets)
	})
}
