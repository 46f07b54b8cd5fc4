package store

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
)

const (
	createNotes = `CREATE TABLE notes (text TEXT)`
	addNote     = `INSERT INTO notes (text) VALUES (?)`
)

func notes(steps ...string) Tables { return Tables{"notes", append([]string{createNotes}, steps...)} }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("error %v, want %q", err, part)
	}
}

func open(t *testing.T, path string, parts ...Tables) *DB {
	t.Helper()
	db, err := Open(path, parts...)
	must(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

// seeded returns the path of a closed store with one note.
func seeded(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "state #1 %20.db")
	db := open(t, path, notes())
	must(t, errors.Join(db.Exec(Synced, addNote, "kept"), db.Close()))
	return path
}

func count(t *testing.T, db *DB) (n int) {
	t.Helper()
	must(t, db.Each(func(rows *sql.Rows) error { return rows.Scan(&n) }, `SELECT count(*) FROM notes`))
	return n
}

func backups(path string) []string {
	found, _ := filepath.Glob(path + ".*.bak")
	return found
}

func TestMigrationKeepsDataAndAPrivateBackup(t *testing.T) {
	path := seeded(t)
	if must(t, open(t, path, notes()).Close()); len(backups(path)) != 0 {
		t.Error("a backup was made with nothing to migrate")
	}
	db := open(t, path, notes(`ALTER TABLE notes ADD COLUMN tag TEXT`), Tables{"more", []string{`CREATE TABLE more (x)`}})
	must(t, errors.Join(db.Exec(Committed, `UPDATE notes SET tag = 'a'`), db.Exec(Committed, `INSERT INTO more VALUES (1)`), db.Check()))
	copies := backups(path)
	if len(copies) != 1 || count(t, db) != 1 || count(t, open(t, copies[0], notes())) != 1 {
		t.Fatalf("backups: %v", copies)
	}
	for _, file := range []string{path, path + "-wal", copies[0]} {
		if info, err := os.Stat(file); err != nil || runtime.GOOS != "windows" && info.Mode() != 0o600 {
			t.Errorf("%s: %v, %v", file, info, err)
		}
	}
}

func TestFailedMigrationChangesNothing(t *testing.T) {
	path := seeded(t)
	_, err := Open(path, notes(`DELETE FROM notes`, `NOT SQL`))
	if wantError(t, err, "migrate notes"); count(t, open(t, path, notes())) != 1 || len(backups(path)) != 0 {
		t.Errorf("the note is gone, or there are backups: %v", backups(path))
	}
}

func TestNewerFileIsRefused(t *testing.T) {
	for _, change := range []string{`UPDATE versions SET version = 9`, `PRAGMA user_version = 99`} {
		path := seeded(t)
		db := open(t, path, notes())
		must(t, errors.Join(db.Exec(Synced, change), db.Close()))
		_, err := Open(path, notes())
		wantError(t, err, "newer oa")
	}
}

func TestDamagedFileIsNamedAndLeftAlone(t *testing.T) {
	// The first offset is the header's, and the second the notes' page.
	for _, offset := range []int{0, 3 * 4096} {
		path := seeded(t)
		damaged, err := os.ReadFile(path)
		must(t, err)
		copy(damaged[offset:], "this is not what SQLite wrote")
		must(t, os.WriteFile(path, damaged, 0o600))
		db, err := Open(path, notes())
		if err == nil {
			err = errors.Join(db.Check(), db.Close())
		}
		wantError(t, err, "is damaged")
		if after, _ := os.ReadFile(path); !bytes.Equal(after, damaged) {
			t.Error("the file was changed")
		}
	}
}

func TestFullDiskNamesTheRepairAndPasses(t *testing.T) {
	db := open(t, seeded(t), notes())
	long := strings.Repeat("x", 1<<16)
	for _, durability := range []Durability{Committed, Synced} {
		before := count(t, db)
		must(t, db.Exec(durability, `PRAGMA max_page_count = 1`))
		wantError(t, db.Exec(durability, addNote, long), "free some space")
		wantError(t, db.Write(durability, func(tx *sql.Tx) error {
			_, err := tx.Exec(addNote+`, (?)`, "short", long)
			return err
		}), "free some space")
		must(t, errors.Join(db.Exec(durability, `PRAGMA max_page_count = 100000`), db.Exec(durability, addNote, long), db.Check()))
		if got := count(t, db); got != before+1 {
			t.Errorf("%d notes, after %d", got, before)
		}
	}
}

func TestWriteThatPanicsIsRolledBack(t *testing.T) {
	db := open(t, seeded(t), notes())
	func() {
		defer func() { _ = recover() }()
		_ = db.Write(Committed, func(tx *sql.Tx) error {
			_, err := tx.Exec(addNote, "lost")
			panic(fmt.Sprint(err))
		})
	}()
	if got := count(t, db); got != 1 {
		t.Errorf("%d notes", got)
	}
}

func TestWritersTakeTurnsOnARelativePath(t *testing.T) {
	t.Chdir(t.TempDir())
	db := open(t, "state.db", notes())
	var writers sync.WaitGroup
	for i := range 40 {
		writers.Go(func() {
			if err := errors.Join(db.Exec(i%2 == 0, addNote, "x"), db.Check()); err != nil {
				t.Error(err)
			}
		})
	}
	if writers.Wait(); count(t, db) != 40 {
		t.Errorf("%d notes", count(t, db))
	}
}
