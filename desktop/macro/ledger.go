package macro

import (
	"crypto/sha256"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/internal/table"
)

// Tables hold what became of each row. They hold no cell, only a hash of them.
var Tables = store.Tables{Part: "macro", Steps: []string{`
CREATE TABLE macro_rows (
	macro  TEXT NOT NULL,
	file   TEXT NOT NULL,
	key    TEXT NOT NULL,
	state  TEXT NOT NULL,
	detail TEXT NOT NULL,
	PRIMARY KEY (macro, file, key)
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

// rows knows a row by the cells that are used, so that sorting the file, adding to it or filling a column of notes repeats nothing.
// A row that was entered before the macro or the columns changed is known by all its cells.
func (l ledger) rows(t table.Table, steps []Step) ([]Row, error) {
	known := map[string]Row{}
	err := l.db.Each(func(found *sql.Rows) error {
		var r Row
		err := found.Scan(&r.key, &r.State, &r.Detail)
		used, whole := splitKey(r.key)
		known[used], known[whole] = r, r
		return err
	}, `SELECT key, state, detail FROM macro_rows WHERE macro = ? AND file = ?`, l.macro, l.file)

	var used []int
	for _, step := range steps {
		for _, name := range step.names() {
			if at := columnAt(t.Columns, name); at >= 0 && !slices.Contains(used, at) {
				used = append(used, at)
			}
		}
	}
	// Equal rows are told apart by how many came before.
	twins := map[string]int{}
	hash := func(kind string, cells []string) string {
		sum := sha256.Sum256(fmt.Appendf(nil, "%q", cells))
		name := fmt.Sprintf("%s%x", kind, sum[:12])
		twins[name]++
		return fmt.Sprint(name, ".", twins[name])
	}
	rows := make([]Row, len(t.Rows))
	for i, cells := range t.Rows {
		var inUse []string
		for _, at := range used {
			inUse = append(inUse, cells[at])
		}
		byUse, byAll := hash("u", inUse), hash("a", cells)
		r, ok := known[byUse]
		if !ok {
			r, ok = known[byAll]
		}
		if !ok {
			r = Row{State: Todo, key: byUse + " " + byAll}
		}
		r.Number, r.cells = i+1, cells
		rows[i] = r
	}
	return rows, err
}

func splitKey(key string) (used, whole string) {
	used, whole, _ = strings.Cut(key, " ")
	return used, whole
}

func (l ledger) mark(r *Row, state State, detail string) error {
	err := l.db.Exec(store.Synced, `INSERT OR REPLACE INTO macro_rows VALUES (?, ?, ?, ?, ?)`, l.macro, l.file, r.key, state, detail)
	if err == nil {
		r.State, r.Detail = state, detail
	}
	return err
}
