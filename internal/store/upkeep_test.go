package store

import (
	"database/sql"
	"os"
	"path/filepath"
	"testing"
)

func TestReclaimShrinksNewFilesAndThoseOfEarlierReleases(t *testing.T) {
	for _, earlier := range []bool{false, true} {
		must := func(err error) {
			if t.Helper(); err != nil {
				t.Fatal(err)
			}
		}
		path := filepath.Join(t.TempDir(), "state.db")
		if earlier {
			pool, err := connect(path, "FULL")
			must(err)
			must(pool.Close())
		}
		db, err := Open(path, Tables{Part: "test", Steps: []string{`CREATE TABLE t (id INTEGER PRIMARY KEY, data BLOB)`}})
		must(err)
		defer db.Close()
		for range 2 {
			must(db.Exec(Committed, `INSERT INTO t (data) VALUES (zeroblob(5000000)), ('kept')`))
			must(db.Exec(Committed, `DELETE FROM t WHERE data IS NOT 'kept'`))
			freed, err := db.Reclaim(t.Context(), func() bool { return false })
			if must(err); (freed == 0) != earlier {
				t.Errorf("earlier %v: while work runs, %d bytes are freed", earlier, freed)
			}
			_, err = db.Reclaim(t.Context(), func() bool { return true })
			must(err)
			for _, file := range []string{path, path + "-wal"} {
				if info, err := os.Stat(file); err != nil || info.Size() > 100_000 {
					t.Errorf("earlier %v: %v, %v", earlier, info, err)
				}
			}
			earlier = false
		}
		rows := 0
		must(db.Each(func(*sql.Rows) error { rows++; return nil }, `SELECT 1 FROM t`))
		if must(db.Check()); rows != 2 {
			t.Errorf("%d rows are left", rows)
		}
	}
}
