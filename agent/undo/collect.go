package undo

import (
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/internal/store"
)

// collect drops the oldest turns beyond the byte limit, and rewrites the pack
// once a quarter of it is garbage. No call may be running.
func (p *project) collect() error {
	if p.pack.written < p.pack.live+p.pack.live/2+p.limits.slackBytes {
		return nil
	}
	keep, size, err := p.retain()
	if err != nil {
		return err
	}
	if size > p.pack.written*3/4 {
		return p.pack.setLive(p.pack.written)
	}
	// The turns that were dropped must not come back after a power cut, with their contents gone.
	if err := p.db.Exec(store.Synced, `UPDATE undo_steps SET position = position + 1 WHERE project = ?`, p.key); err != nil {
		return err
	}
	path, temp := p.pack.path, p.base+tempSuffix
	defer os.Remove(temp)
	if err := p.pack.copyTo(temp, keep); err != nil {
		return err
	}
	p.pack.close()
	p.pack = nil
	return os.Rename(temp, path)
}

const tempSuffix = ".tmp"

// retain returns the contents that the tree and the kept turns need. The latest turn is always kept.
func (p *project) retain() (keep map[string]bool, size int64, err error) {
	steps, err := p.steps()
	if err = errors.Join(err, p.loadTree()); err != nil {
		return nil, 0, err
	}
	keep = map[string]bool{}
	mark := func(s state) {
		if s.Kind == file && !keep[s.Content] {
			keep[s.Content], size = true, size+itemHeader+p.pack.index[s.Content].size
		}
	}
	for _, s := range p.tree.states {
		mark(s)
	}
	// What jobs have changed is dropped first, so that a busy one costs the owner no turn.
	steps = slices.Concat(within(slices.Clone(steps), nil), slices.DeleteFunc(steps, func(s step) bool { return !s.apart }))
	limit := size + p.limits.historyBytes
	for _, s := range steps {
		// Dropping a turn that waits for /redo would let a later one be redone without it.
		if size > limit && !s.undone {
			err = p.db.Exec(store.Committed, `DELETE FROM undo_steps WHERE id = ?`, s.id)
		} else {
			err = eachDecoded(p.db, func(r record) {
				for _, ch := range r.Changes {
					mark(ch.Before)
					mark(ch.After)
				}
			}, `SELECT data FROM undo_records WHERE step = ?`, s.id)
		}
		if err != nil {
			return nil, 0, err
		}
	}
	return keep, size, nil
}

// sweep forgets the projects that have long been unused. What it cannot remove waits for the next sweep.
func (j *Journal) sweep() {
	inUse := map[string]bool{}
	for _, p := range j.projects {
		inUse[p.key] = true
	}
	entries, _ := os.ReadDir(j.dir)
	for _, entry := range entries {
		key, isPack := strings.CutSuffix(entry.Name(), packSuffix)
		if !isPack || inUse[key] {
			continue
		}
		if info, err := entry.Info(); err != nil || time.Since(info.ModTime()) < j.limits.unused {
			continue
		}
		err := j.db.Write(store.Committed, func(tx *sql.Tx) error {
			for _, table := range []string{"undo_steps", "undo_trees", "undo_calls"} {
				if _, err := tx.Exec(`DELETE FROM `+table+` WHERE project = ?`, key); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return
		}
		for _, suffix := range []string{aliveSuffix, tempSuffix, packSuffix} {
			_ = os.Remove(filepath.Join(j.dir, key+suffix))
		}
	}
}
