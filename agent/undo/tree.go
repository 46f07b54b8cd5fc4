package undo

import (
	"database/sql"
	"maps"
	"path/filepath"
)

// A tree is every path of a project as last seen, with the ignored ones that
// lie directly in a listed folder. It is the stat cache and the state before
// the running command in one. It is stored as a series of differences.
type tree struct {
	states map[string]state
	// linked holds the files with several names, which can change with no event in their folder.
	linked map[string]bool
	// stored counts the states in the stored series, and rows its length.
	stored, rows int
}

func (t *tree) apply(updates map[string]state) {
	t.stored, t.rows = t.stored+len(updates), t.rows+1
	for path, s := range updates {
		delete(t.linked, path)
		if s.Kind == absent {
			delete(t.states, path)
			continue
		}
		if t.states[path] = s; s.Kind == file && s.Stamp.Links > 1 {
			t.linked[path] = true
		}
	}
}

// hasOpaqueParent reports whether the tree cannot know what was at path.
func (t *tree) hasOpaqueParent(path string) bool {
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if s, ok := t.states[dir]; ok {
			return s.Kind == ignored || s.Kind == unreadable
		}
	}
	return false
}

func (p *project) loadTree() error {
	if p.tree != nil {
		return nil
	}
	t := &tree{states: map[string]state{}, linked: map[string]bool{}}
	err := eachDecoded(p.db, t.apply, `SELECT data FROM undo_trees WHERE project = ? ORDER BY id`, p.key)
	if err == nil {
		p.tree = t
	}
	return err
}

const maxTreeRows = 256

// storeTree appends updates to the series, or starts it anew once it is long.
func (p *project) storeTree(tx *sql.Tx, updates map[string]state) error {
	if len(updates) == 0 {
		return nil
	}
	if t := p.tree; t.rows > maxTreeRows || t.stored > 2*len(t.states)+maxTreeRows {
		if _, err := tx.Exec(`DELETE FROM undo_trees WHERE project = ?`, p.key); err != nil {
			return err
		}
		whole := maps.Clone(t.states)
		maps.Copy(whole, updates)
		updates, t.stored, t.rows = whole, len(t.states), 0
	}
	_, err := tx.Exec(`INSERT INTO undo_trees (project, data) VALUES (?, ?)`, p.key, encode(updates))
	return err
}
