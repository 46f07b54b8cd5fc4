package store

import (
	"database/sql"
	"fmt"
	"os"
	"time"
)

// format is the file's own version, kept in PRAGMA user_version.
const format = 1

// Tables are one part's share of the schema.
type Tables struct {
	Part string
	// Steps are SQL scripts, oldest first. A released step never changes: add one.
	Steps []string
}

func (db *DB) migrate(parts []Tables) error {
	versions, err := db.versions()
	if err != nil {
		return err
	}
	behind := false
	for _, part := range parts {
		if versions[part.Part] > len(part.Steps) {
			return db.newer()
		}
		behind = behind || versions[part.Part] < len(part.Steps)
	}
	if !behind {
		return nil
	}
	apply := func(tx *sql.Tx) error { return applySteps(tx, parts, versions) }
	if len(versions) == 0 {
		return db.Write(Synced, apply)
	}
	backup := db.path + "." + time.Now().UTC().Format(backupLayout) + backupSuffix
	if err = db.backUp(backup); err == nil {
		err = db.Write(Synced, apply)
	}
	if err != nil {
		// The file is as it was, and a copy for each failed start would fill the disk.
		_ = os.Remove(backup)
	}
	return err
}

func applySteps(tx *sql.Tx, parts []Tables, versions map[string]int) error {
	const base = `CREATE TABLE IF NOT EXISTS versions (part TEXT PRIMARY KEY, version INTEGER NOT NULL) STRICT; PRAGMA user_version = %d`
	if _, err := tx.Exec(fmt.Sprintf(base, format)); err != nil {
		return err
	}
	for _, part := range parts {
		for _, step := range part.Steps[versions[part.Part]:] {
			if _, err := tx.Exec(step); err != nil {
				return fmt.Errorf("migrate %s: %w", part.Part, err)
			}
		}
		if _, err := tx.Exec(`REPLACE INTO versions VALUES (?, ?)`, part.Part, len(part.Steps)); err != nil {
			return err
		}
	}
	return nil
}

// versions returns how many steps of each part have been applied.
func (db *DB) versions() (map[string]int, error) {
	var found int
	if err := db.quick.QueryRow("PRAGMA user_version").Scan(&found); err != nil {
		return nil, err
	}
	if found > format {
		return nil, db.newer()
	}
	versions := map[string]int{}
	if found == 0 {
		return versions, nil
	}
	return versions, db.Each(func(rows *sql.Rows) error {
		var part string
		var version int
		err := rows.Scan(&part, &version)
		versions[part] = version
		return err
	}, `SELECT part, version FROM versions`)
}

func (db *DB) backUp(path string) error {
	// VACUUM INTO accepts an empty file, which lets the copy be private from its first byte.
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		return fmt.Errorf("back up the store before its upgrade: %w", err)
	}
	if _, err := db.synced.Exec(`VACUUM INTO ?`, path); err != nil {
		return fmt.Errorf("back up the store before its upgrade: %w", err)
	}
	return nil
}

func (db *DB) newer() error {
	return fmt.Errorf("%s was written by a newer oa; upgrade oa, or set OA_HOME to another folder", db.path)
}
