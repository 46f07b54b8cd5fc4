package daemon

import (
	"context"
	"database/sql"
	"time"

	"github.com/oa/oa/internal/retain"
	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/scheduler/desk"
)

var toldTables = store.Tables{Part: "notices", Steps: []string{`
CREATE TABLE notices_told (key TEXT NOT NULL, way TEXT NOT NULL, at INTEGER NOT NULL, PRIMARY KEY (key, way)) STRICT, WITHOUT ROWID;
`}}

// pressed is recorded like a way, for a desktop notification whose button the owner has used.
const pressed desk.Via = "pressed"

// toldLife is how long the record lasts. A notice that has waited longer than that may raise its sign once more.
const toldLife = 30 * 24 * time.Hour

// A toldRecord knows by which ways each notice has gone, so that neither a retry nor a restart repeats it there.
type toldRecord struct{ db *store.DB }

func (t toldRecord) of(key string) (map[desk.Via]bool, error) {
	ways := map[desk.Via]bool{}
	err := t.db.Each(func(rows *sql.Rows) error {
		var way desk.Via
		err := rows.Scan(&way)
		ways[way] = true
		return err
	}, `SELECT way FROM notices_told WHERE key = ?`, key)
	return ways, err
}

// entry returns the change that note commits.
func (toldRecord) entry(key string, way desk.Via) func(*sql.Tx) error {
	return func(tx *sql.Tx) error {
		_, err := tx.Exec(`INSERT OR IGNORE INTO notices_told VALUES (?, ?, ?)`, key, string(way), time.Now().UnixMilli())
		return err
	}
}

func (t toldRecord) note(key string, way desk.Via) error {
	return t.db.Write(store.Committed, t.entry(key, way))
}

func (t toldRecord) prune(_ context.Context, r retain.Round) (string, error) {
	return "", t.db.Exec(store.Committed, `DELETE FROM notices_told WHERE at < ?`, r.Now.Add(-toldLife).UnixMilli())
}
