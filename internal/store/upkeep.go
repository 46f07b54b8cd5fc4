package store

import (
	"context"
	"database/sql"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const backupLayout, backupSuffix = "20060102-150405.000", ".bak"

// PruneBackups deletes the copies that were made before a time, but never the newest, and counts them.
func (db *DB) PruneBackups(before time.Time) (deleted int, err error) {
	type backup struct {
		name string
		made time.Time
	}
	dir := filepath.Dir(db.path)
	entries, err := os.ReadDir(dir)
	var backups []backup
	for _, entry := range entries {
		stamp, ours := strings.CutPrefix(entry.Name(), filepath.Base(db.path)+".")
		made, err := time.Parse(backupLayout+backupSuffix, stamp)
		// A crash in the middle of a backup leaves an empty file, which must not count as the newest.
		if info, statErr := entry.Info(); ours && err == nil && statErr == nil && info.Size() > 0 {
			backups = append(backups, backup{entry.Name(), made})
		}
	}
	slices.SortFunc(backups, func(a, b backup) int { return b.made.Compare(a.made) })
	for i, b := range backups {
		if i > 0 && b.made.Before(before) {
			if err := os.Remove(filepath.Join(dir, b.name)); err != nil {
				return deleted, err
			}
			deleted++
		}
	}
	return deleted, err
}

// Reclaim gives the room of deleted rows back to the disk, in short steps, and returns its size.
// A file from before oa could do that is rewritten whole, once, which holds up all writers: mayHoldUp says whether it may now.
func (db *DB) Reclaim(ctx context.Context, mayHoldUp func() bool) (freed int64, err error) {
	const incremental, worthwhile, step = 2, 256 << 10, "PRAGMA incremental_vacuum(256)"
	before, err := db.room()
	if err != nil || before.free < worthwhile {
		return 0, err
	}
	if before.vacuuming != incremental {
		if !mayHoldUp() {
			return 0, nil
		}
		err = db.maintain(ctx, "PRAGMA auto_vacuum = INCREMENTAL", "VACUUM")
	}
	now := before
	for err == nil && now.free > 0 {
		last := now
		if err = db.maintain(ctx, step); err == nil {
			now, err = db.room()
		}
		if now == last {
			break
		}
	}
	if err != nil {
		return 0, err
	}
	// The file shrinks when the log is written into it, and the log has grown by as much as was moved.
	return before.size - now.size, db.maintain(ctx, "PRAGMA wal_checkpoint(TRUNCATE)", "PRAGMA shrink_memory")
}

type room struct{ size, free, vacuuming int64 }

func (db *DB) room() (r room, err error) {
	err = db.Each(func(rows *sql.Rows) error { return rows.Scan(&r.size, &r.free, &r.vacuuming) },
		`SELECT page_count * page_size, freelist_count * page_size, auto_vacuum
		FROM pragma_page_count, pragma_freelist_count, pragma_page_size, pragma_auto_vacuum`)
	return r, err
}

// maintain reads each statement's rows to their end, since a vacuum moves one page for each.
func (db *DB) maintain(ctx context.Context, statements ...string) error {
	db.writing.Lock()
	defer db.writing.Unlock()
	for _, statement := range statements {
		if err := drain(db.synced.QueryContext(ctx, statement)); err != nil {
			return db.explain(err)
		}
	}
	return nil
}

func drain(rows *sql.Rows, err error) error {
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		continue
	}
	return rows.Err()
}
