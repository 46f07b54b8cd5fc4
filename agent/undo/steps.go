package undo

import (
	"bytes"
	"database/sql"
	"encoding/gob"
	"errors"
	"slices"
	"strings"

	"github.com/oa/oa/internal/store"
)

// Tables is the journal's share of the state file. Each data column holds a
// gob, which unlike JSON keeps file names that are not UTF-8.
var Tables = store.Tables{Part: "undo", Steps: []string{`
CREATE TABLE undo_steps (
	id       INTEGER PRIMARY KEY,
	project  TEXT NOT NULL,
	turn     TEXT NOT NULL,
	label    TEXT NOT NULL,
	position INTEGER NOT NULL,
	-- 0 while the turn has changed only ignored paths.
	counts   INTEGER NOT NULL,
	undone   INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX undo_steps_by_project ON undo_steps (project, position);
CREATE TABLE undo_records (
	id   INTEGER PRIMARY KEY,
	step INTEGER NOT NULL REFERENCES undo_steps ON DELETE CASCADE,
	data BLOB NOT NULL
) STRICT;
CREATE INDEX undo_records_by_step ON undo_records (step);
CREATE TABLE undo_trees (id INTEGER PRIMARY KEY, project TEXT NOT NULL, data BLOB NOT NULL) STRICT;
CREATE INDEX undo_trees_by_project ON undo_trees (project);
CREATE TABLE undo_calls (id INTEGER PRIMARY KEY, project TEXT NOT NULL, data BLOB NOT NULL) STRICT;
`, `ALTER TABLE undo_steps ADD COLUMN apart INTEGER NOT NULL DEFAULT 0`}}

// A step is a turn on a project's stack.
type step struct {
	id                    int64
	turn, label           string
	counts, undone, apart bool
}

func (s step) isApart() bool { return s.apart }

// A record is what one call of a turn changed.
type record struct {
	Changes []change
	// Untracked is set when a command ran in a project beyond the limits.
	Untracked bool
	// Overlaps is set when another turn's command ran at the same time.
	Overlaps bool
	// Interrupted is set when the daemon died during a command.
	Interrupted bool
}

func (p *project) insertRecord(tx *sql.Tx, scope Scope, r record) error {
	counts := r.Untracked || slices.ContainsFunc(r.Changes, func(ch change) bool { return !ch.isIgnored() })
	if counts {
		if _, err := tx.Exec(`DELETE FROM undo_steps WHERE project = ? AND undone AND apart = ?`, p.key, scope.Apart); err != nil {
			return err
		}
	}
	const top = `(SELECT coalesce(max(position), 0) + 1 FROM undo_steps WHERE project = ?1)`
	var id int64
	err := tx.QueryRow(`UPDATE undo_steps SET counts = counts OR ?3, position = iif(?3, `+top+`, position)
		WHERE project = ?1 AND turn = ?2 AND turn != '' AND NOT undone RETURNING id`, p.key, scope.Turn, counts).Scan(&id)
	if errors.Is(err, sql.ErrNoRows) {
		err = tx.QueryRow(`INSERT INTO undo_steps (project, turn, counts, label, apart, position) VALUES (?1, ?2, ?3, ?4, ?5, `+top+`) RETURNING id`,
			p.key, scope.Turn, counts, shorten(scope.Label), scope.Apart).Scan(&id)
		if err == nil {
			_, err = tx.Exec(`DELETE FROM undo_steps WHERE id IN
				(SELECT id FROM undo_steps WHERE project = ? AND counts = ? AND apart = ? ORDER BY position DESC LIMIT -1 OFFSET ?)`,
				p.key, counts, scope.Apart, p.limits.turns)
		}
	}
	if err == nil {
		_, err = tx.Exec(`INSERT INTO undo_records (step, data) VALUES (?, ?)`, id, encode(r))
	}
	return err
}

func shorten(label string) string {
	const most = 60
	runes := []rune(strings.Join(strings.Fields(label), " "))
	if len(runes) > most {
		return string(runes[:most]) + "…"
	}
	return string(runes)
}

// steps returns the project's stack, latest first.
func (p *project) steps() (steps []step, err error) {
	err = p.db.Each(func(rows *sql.Rows) error {
		var s step
		err := rows.Scan(&s.id, &s.turn, &s.label, &s.counts, &s.undone, &s.apart)
		steps = append(steps, s)
		return err
	}, `SELECT id, turn, label, counts, undone, apart FROM undo_steps WHERE project = ? ORDER BY position DESC`, p.key)
	return steps, err
}

// net joins a turn's records into one, with each path once and in order.
func (p *project) net(s step) (record, error) {
	var all record
	at := map[string]int{}
	err := eachDecoded(p.db, func(r record) {
		all.Untracked, all.Overlaps, all.Interrupted = all.Untracked || r.Untracked, all.Overlaps || r.Overlaps, all.Interrupted || r.Interrupted
		for _, ch := range r.Changes {
			i, seen := at[ch.Path]
			if !seen {
				at[ch.Path], all.Changes = len(all.Changes), append(all.Changes, ch)
				continue
			}
			// A gap between two calls is an edit by someone else, which going back to the start would wipe out.
			first := &all.Changes[i]
			first.Contested = first.Contested || ch.Contested || !first.After.same(ch.Before)
			if first.After.Kind == movedIn && ch.After.Kind != absent {
				ch.After.Kind = movedIn
			}
			first.After = ch.After
		}
	}, `SELECT data FROM undo_records WHERE step = ? ORDER BY id`, s.id)
	all.Changes = slices.DeleteFunc(all.Changes, func(ch change) bool { return ch.Before.same(ch.After) })
	slices.SortFunc(all.Changes, func(a, b change) int { return strings.Compare(a.Path, b.Path) })
	return all, err
}

func encode[T record | *call | map[string]state](value T) []byte {
	var out bytes.Buffer
	_ = gob.NewEncoder(&out).Encode(value) // These types always encode.
	return out.Bytes()
}

func decode[T any](data []byte, into *T) error {
	return gob.NewDecoder(bytes.NewReader(data)).Decode(into)
}

func eachDecoded[T any](db *store.DB, use func(T), query string, args ...any) error {
	return db.Each(func(rows *sql.Rows) error {
		var data sql.RawBytes
		var value T
		if err := rows.Scan(&data); err != nil {
			return err
		}
		err := decode(data, &value)
		if err == nil {
			use(value)
		}
		return err
	}, query, args...)
}
