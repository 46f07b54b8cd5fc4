package undo

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"time"
)

func (p *project) isHuge() bool { return time.Now().Before(p.hugeUntil) }

// refresh brings the tree up to date and lays what changed to the command c.
// With no command running, c is nil and the changes are the owner's.
func (p *project) refresh(ctx context.Context, b *batch, c *call) error {
	if c == nil && p.isHuge() {
		return nil
	}
	if err := p.loadTree(); err != nil {
		return err
	}
	sightings, err := p.scan(ctx)
	huge := errors.Is(err, errHuge)
	if huge {
		p.hugeUntil, err = time.Now().Add(10*time.Minute), nil
		if c != nil {
			// The command itself outgrew the limits. The files known before it can still be restored.
			sightings, err = p.revisit(slices.Collect(maps.Keys(p.tree.states)))
		}
	}
	if err != nil {
		p.watch.distrust()
		return err
	}
	b.tree = map[string]state{}
	for _, s := range sightings {
		if s.kept != p.tree.states[s.path] {
			b.tree[s.path] = s.kept
		}
	}
	if c != nil {
		overlaps := slices.ContainsFunc(p.running, func(other *call) bool { return other.Scans && other.Scope.Turn != c.Scope.Turn })
		b.add(c, record{Changes: p.changesBy(c, sightings), Untracked: huge, Overlaps: overlaps, Interrupted: !c.lastAlive.IsZero()})
	}
	return nil
}

func (p *project) changesBy(c *call, sightings []sighting) []change {
	var changes []change
	for _, s := range sightings {
		ch := change{Path: s.path, Before: p.tree.states[s.path], After: s.now}
		if ch.Before.same(ch.After) || p.belongsElsewhere(c, ch) {
			continue
		}
		if ch.Before.Kind == absent && p.tree.hasOpaqueParent(s.path) {
			if ch.After.Stamp.Changed < p.earliestStart(c).UnixNano() {
				continue
			}
			ch.Before.Kind = ignored
		}
		changes = append(changes, c.own(ch))
	}
	p.markMovedIn(c, changes)
	p.findPeers(changes, sightings)
	return changes
}

// earliestStart returns when the changes that are laid to c may have begun. They include
// those of the commands beside it, which may have started long before.
func (p *project) earliestStart(c *call) time.Time {
	start := c.Started
	for _, other := range p.running {
		if other.Scans && other.Started.Before(start) {
			start = other.Started
		}
	}
	return start.Add(-tick)
}

func (p *project) belongsElsewhere(c *call, ch change) bool {
	// Only a later walk sees a write in an ignored folder, or through a hard link from outside.
	earlier := p.watch.isLocal() && ch.Before.Stamp.Inode != 0 && ch.Before.Stamp.identity() == ch.After.Stamp.identity() &&
		ch.After.Stamp.Changed < p.earliestStart(c).UnixNano()
	return earlier || p.isHidden(ch.Path) || filepath.Base(ch.Path) == ".git" && ch.Before.Kind != absent && ch.After.Kind != absent ||
		slices.ContainsFunc(p.running, func(other *call) bool { return other.names(ch.Path) })
}

// markMovedIn finds the new paths that are old files from an ignored folder or
// from outside. Undo could not put them back there, so it must not delete them.
func (p *project) markMovedIn(c *call, changes []change) {
	tracked, untracked := map[identity]bool{}, map[identity]int64{}
	for _, ch := range changes {
		if ch.Before.Kind.opaque() {
			untracked[ch.Before.Stamp.identity()] = ch.Before.Stamp.Modified
		} else {
			tracked[ch.Before.Stamp.identity()] = true
		}
	}
	moved := map[string]bool{}
	// Sightings come with each folder before its content.
	for i, ch := range changes {
		id := ch.After.Stamp.identity()
		if ch.Before.Kind != absent || ch.After.Kind.opaque() || tracked[id] || id.inode == 0 {
			continue
		}
		modified, wasUntracked := untracked[id]
		onlyName := ch.After.Kind == folder || ch.After.Stamp.Links == 1
		if moved[filepath.Dir(ch.Path)] || wasUntracked && modified == ch.After.Stamp.Modified ||
			onlyName && p.watch.isLocal() && bornBefore(ch.Path, p.earliestStart(c)) {
			moved[ch.Path], changes[i].After.Kind = true, movedIn
		}
	}
}

// findPeers notes, for each hard link among the changes, another name of the same file.
func (p *project) findPeers(changes []change, sightings []sighting) {
	if len(changes) == 0 {
		return
	}
	before, after := map[identity][]string{}, map[identity][]string{}
	for _, path := range slices.Sorted(maps.Keys(p.tree.linked)) {
		id := p.tree.states[path].Stamp.identity()
		before[id] = append(before[id], path)
	}
	for _, s := range sightings {
		if id := s.now.Stamp.identity(); s.now.Kind == file && s.now.Stamp.Links > 1 {
			after[id] = append(after[id], s.path)
		}
	}
	for i := range changes {
		ch := &changes[i]
		ch.Before.Peer = otherThan(ch.Path, before[ch.Before.Stamp.identity()])
		ch.After.Peer = otherThan(ch.Path, after[ch.After.Stamp.identity()])
	}
}

func otherThan(path string, names []string) string {
	for _, name := range names {
		if name != path {
			return name
		}
	}
	return ""
}
