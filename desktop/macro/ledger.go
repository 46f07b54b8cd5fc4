package macro

import (
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/internal/table"
)

// Tables hold what became of each row, by a hash of its cells, and the columns whose step was guessed.
var Tables = store.Tables{Part: "macro", Steps: []string{`
CREATE TABLE macro_rows (
	macro  TEXT NOT NULL,
	file   TEXT NOT NULL,
	key    TEXT NOT NULL,
	state  TEXT NOT NULL,
	detail TEXT NOT NULL,
	PRIMARY KEY (macro, file, key)
) WITHOUT ROWID`, `
CREATE TABLE macro_columns (
	macro TEXT NOT NULL,
	file  TEXT NOT NULL,
	name  TEXT NOT NULL,
	PRIMARY KEY (macro, file, name)
) WITHOUT ROWID`}}

// A State is what became of a row.
type State string

// The states.
const (
	// Todo is a row that has not been submitted or tried.
	Todo State = "todo"
	Done State = "done"
	// Failed stopped before it was submitted, and is tried again.
	Failed State = "failed"
	// Unknown may have been submitted, and is never tried again by itself.
	Unknown State = "unknown"
)

// A Row is one of a table's, numbered from 1 below the heading.
type Row struct {
	Number int    `json:"row"`
	State  State  `json:"state"`
	Detail string `json:"detail,omitempty"`

	key   string
	cells []string
}

// A ledger is the record of one macro with one file.
type ledger struct {
	db          *store.DB
	macro, file string
}

// usedColumns returns the places of the columns that some steps take.
func usedColumns(columns []string, steps []Step) (used []int) {
	for _, step := range steps {
		for _, name := range step.names() {
			if at := columnAt(columns, name); at >= 0 && !slices.Contains(used, at) {
				used = append(used, at)
			}
		}
	}
	return used
}

// rows knows a row by all its cells, or failing that by those that are used. So sorting the file, adding to it,
// filling a column of notes or changing the macro repeats nothing. A record stands for one row.
func (l ledger) rows(t table.Table, used []int) ([]Row, error) {
	// A key is the hash of the used cells, that of all, and a number that tells equal rows apart.
	byHash, free := map[string][]*Row{}, map[*Row]bool{}
	taken := map[string]bool{}
	err := l.db.Each(func(found *sql.Rows) error {
		r := new(Row)
		err := found.Scan(&r.key, &r.State, &r.Detail)
		for hash := range strings.FieldsSeq(r.key) {
			byHash[hash] = append(byHash[hash], r)
		}
		free[r], taken[r.key] = true, true
		return err
	}, `SELECT key, state, detail FROM macro_rows WHERE macro = ? AND file = ? ORDER BY length(key), key`, l.macro, l.file)

	hashes := make([][2]string, len(t.Rows))
	for i, cells := range t.Rows {
		var inUse []string
		for _, at := range used {
			inUse = append(inUse, cells[at])
		}
		hashes[i] = [2]string{hash("a", cells), hash("u", inUse)}
	}
	rows := make([]Row, len(t.Rows))
	for kind := range 2 {
		for i := range rows {
			records := byHash[hashes[i][kind]]
			if at := slices.IndexFunc(records, func(r *Row) bool { return free[r] }); at >= 0 && rows[i].key == "" {
				rows[i], free[records[at]] = *records[at], false
			}
		}
	}
	twins := map[string]int{}
	for i := range rows {
		for name := hashes[i][1] + " " + hashes[i][0]; rows[i].key == ""; twins[name]++ {
			if key := fmt.Sprint(name, " ", twins[name]); !taken[key] {
				rows[i] = Row{State: Todo, key: key}
			}
		}
		rows[i].Number, rows[i].cells = i+1, t.Rows[i]
	}
	return rows, err
}

func hash(kind string, cells []string) string {
	cells = slices.Clone(cells)
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", cells))
	return fmt.Sprintf("%s%x", kind, sum[:12])
}

// guess records the columns that were bound by their first cell, and fails if one that was so before no longer binds.
// Its field would get the recorded text in every row.
func (l ledger) guess(columns []string, used []int, guessed []string) error {
	err := l.db.Each(func(found *sql.Rows) error {
		var name string
		err := found.Scan(&name)
		if at := columnAt(columns, name); at >= 0 && !slices.Contains(used, at) {
			return fmt.Errorf("the column %s went to the step that types its first cell, and that cell has changed; write {%[1]s} as that step's text", name)
		}
		return err
	}, `SELECT name FROM macro_columns WHERE macro = ? AND file = ?`, l.macro, l.file)
	for _, name := range guessed {
		err = errors.Join(err, l.db.Exec(store.Synced, `INSERT OR IGNORE INTO macro_columns VALUES (?, ?, ?)`, l.macro, l.file, name))
	}
	return err
}

func (l ledger) mark(r *Row, state State, detail string) error {
	err := l.db.Exec(store.Synced, `INSERT OR REPLACE INTO macro_rows VALUES (?, ?, ?, ?, ?)`, l.macro, l.file, r.key, state, detail)
	if err == nil {
		r.State, r.Detail = state, detail
	}
	return err
}
