// Package store keeps the daemon's state in one SQLite file.
//
// A write is either synced before it returns, so that it survives a power cut,
// or only committed, which survives the death of the process at a tenth of the
// cost. A synced write also syncs every write before it.
package store

import (
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// Durability says whether a write waits for the disk.
type Durability bool

// The two kinds of write.
const (
	Committed Durability = false
	Synced    Durability = true
)

// A DB is the open state file.
type DB struct {
	path string
	// Each pool has one connection, because "synchronous" is set per connection.
	quick, synced *sql.DB
	// writing makes writers take turns, and guards prepared.
	writing  sync.Mutex
	prepared map[preparedKey]*sql.Stmt
}

// Open opens or creates the file and brings the tables of every part up to date.
func Open(path string, parts ...Tables) (*DB, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, fmt.Errorf("open the store: %w", err)
	}
	// SQLite would create the file readable by all, and gives its log the same mode.
	f, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, fmt.Errorf("open the store: %w; check that the folder can be written and the disk has room", err)
	}
	var first []string
	if info, err := f.Stat(); err == nil && info.Size() == 0 {
		// Only a file with nothing in it can be given this without being rewritten.
		first = []string{"auto_vacuum(INCREMENTAL)"}
	}
	_ = f.Close()
	db := &DB{path: path, prepared: map[preparedKey]*sql.Stmt{}}
	if db.quick, err = connect(path, "NORMAL", first...); err != nil {
		return nil, db.explain(err)
	}
	if db.synced, err = connect(path, "FULL"); err != nil {
		return nil, errors.Join(db.explain(err), db.quick.Close())
	}
	if err := db.migrate(parts); err != nil {
		return nil, errors.Join(db.explain(err), db.Close())
	}
	return db, nil
}

func connect(path, synchronous string, first ...string) (*sql.DB, error) {
	options := url.Values{"_txlock": {"immediate"}, "_pragma": append(first,
		"busy_timeout(5000)", "journal_mode(WAL)", "foreign_keys(1)", "fullfsync(1)", "synchronous("+synchronous+")",
	)}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options.Encode()}
	pool, err := sql.Open("sqlite", address.String())
	if err != nil {
		return nil, err
	}
	pool.SetMaxOpenConns(1)
	if err := pool.Ping(); err != nil {
		_ = pool.Close()
		return nil, err
	}
	return pool, nil
}

// Close closes the file.
func (db *DB) Close() error { return errors.Join(db.synced.Close(), db.quick.Close()) }

func (db *DB) pool(durability Durability) *sql.DB {
	if durability == Synced {
		return db.synced
	}
	return db.quick
}

// Write runs change in one transaction. It must use only tx.
func (db *DB) Write(durability Durability, change func(tx *sql.Tx) error) error {
	db.writing.Lock()
	defer db.writing.Unlock()
	tx, err := db.pool(durability).Begin()
	if err != nil {
		return db.explain(err)
	}
	// A panic in change must not keep the only connection.
	defer func() { _ = tx.Rollback() }()
	if err := change(tx); err != nil {
		return db.explain(err)
	}
	return db.explain(tx.Commit())
}

// Exec is Write for a single statement. It stays prepared, so its text must be a constant.
func (db *DB) Exec(durability Durability, statement string, args ...any) error {
	_, err := db.exec(durability, statement, args)
	return err
}

// Insert is a Committed Exec that returns its result, which holds the new row's id.
func (db *DB) Insert(statement string, args ...any) (sql.Result, error) {
	return db.exec(Committed, statement, args)
}

type preparedKey struct {
	durability Durability
	statement  string
}

func (db *DB) exec(durability Durability, statement string, args []any) (sql.Result, error) {
	db.writing.Lock()
	defer db.writing.Unlock()
	key := preparedKey{durability, statement}
	if db.prepared[key] == nil {
		prepared, err := db.pool(durability).Prepare(statement)
		if err != nil {
			return nil, db.explain(err)
		}
		db.prepared[key] = prepared
	}
	result, err := db.prepared[key].Exec(args...)
	return result, db.explain(err)
}

// Each calls scan for every row of a query. scan must not use db.
func (db *DB) Each(scan func(*sql.Rows) error, query string, args ...any) error {
	rows, err := db.quick.Query(query, args...)
	if err != nil {
		return db.explain(err)
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return db.explain(err)
		}
	}
	return db.explain(rows.Err())
}

// Shrink gives back the memory of the page cache.
func (db *DB) Shrink() error {
	_, err := db.quick.Exec("PRAGMA shrink_memory")
	return db.explain(err)
}

// Check reads the whole file and reports the first damage that it finds.
func (db *DB) Check() error {
	var verdict string
	if err := db.quick.QueryRow("PRAGMA quick_check(1)").Scan(&verdict); err != nil {
		return db.explain(err)
	}
	if verdict != "ok" {
		return db.damaged(errors.New(verdict))
	}
	return nil
}

// explain adds the repair to the errors that a user can do something about.
func (db *DB) explain(err error) error {
	cause, ok := errors.AsType[*sqlite.Error](err)
	if !ok {
		return err
	}
	switch cause.Code() & 0xff {
	case sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR:
		return fmt.Errorf("cannot write %s: the disk is full or failing (%w); free some space and try again", db.path, err)
	case sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN:
		return fmt.Errorf("cannot write %s (%w); make its folder writable, or set OA_HOME to one that is", db.path, err)
	case sqlite3.SQLITE_BUSY:
		return fmt.Errorf("another program holds %s locked (%w); close it and try again", db.path, err)
	case sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB:
		return db.damaged(err)
	}
	return fmt.Errorf("%s: %w", db.path, err)
}

func (db *DB) damaged(err error) error {
	return fmt.Errorf("%s is damaged (%w); restore a backup, or move it aside to start with no history", db.path, err)
}
