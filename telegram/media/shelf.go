package media

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	"github.com/oa/oa/internal/store"
)

// Tables list the files on disk with when each is to go. They belong to no bot, since files outlive a change of token.
var Tables = store.Tables{Part: "telegram-media", Steps: []string{
	`CREATE TABLE telegram_files (path TEXT PRIMARY KEY, due INTEGER NOT NULL) WITHOUT ROWID`,
}}

// retryRemoval is the wait for a file that could not be deleted, as on Windows while a program has it open.
const retryRemoval = time.Minute

// A shelf keeps files until they are due.
type shelf struct {
	db   *store.DB
	wake chan struct{}

	mu   sync.Mutex
	held map[string]bool
}

func newShelf(db *store.DB) *shelf {
	return &shelf{db: db, wake: make(chan struct{}, 1), held: map[string]bool{}}
}

// put saves data under a name that is free. However long its life, the file stays until it is released.
func (s *shelf) put(folder, stem, extension string, data []byte, life time.Duration) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	path := filepath.Join(folder, stem+extension)
	for n := 2; ; n++ {
		if _, err := os.Lstat(path); err != nil {
			break
		}
		path = filepath.Join(folder, stem+"-"+strconv.Itoa(n)+extension)
	}
	// The row comes first, so that no crash leaves a file that nothing would delete.
	err := s.db.Exec(store.Synced, `INSERT OR REPLACE INTO telegram_files VALUES (?, ?)`, path, time.Now().Add(life).UnixMilli())
	if err != nil {
		return "", err
	}
	defer s.nudge()
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return "", err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(path)
		return "", err
	}
	s.held[path] = true
	return path, nil
}

func (s *shelf) release(path string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.held, path)
	s.nudge()
}

func (s *shelf) nudge() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// serve has a timer only while there is a file to wait for.
func (s *shelf) serve(ctx context.Context) error {
	for {
		next, err := s.sweep(time.Now())
		if err != nil {
			return fmt.Errorf("delete the files received on Telegram: %w", err)
		}
		var due <-chan time.Time
		if !next.IsZero() {
			// A timer stands still while the machine sleeps.
			due = time.After(min(max(time.Until(next), time.Millisecond), 5*time.Minute))
		}
		select {
		case <-due:
		case <-s.wake:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// sweep deletes what is due, and returns when to look again, if ever.
func (s *shelf) sweep(now time.Time) (next time.Time, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	dues := map[string]time.Time{}
	err = s.db.Each(func(rows *sql.Rows) error {
		var path string
		var due int64
		err := rows.Scan(&path, &due)
		dues[path] = time.UnixMilli(due)
		return err
	}, `SELECT path, due FROM telegram_files`)
	if err != nil {
		return next, err
	}
	for path, due := range dues {
		if s.held[path] {
			continue
		}
		if !due.After(now) {
			if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
				log.Printf("a file received on Telegram could not be deleted: %v", err)
				due = now.Add(retryRemoval)
			} else if err := s.db.Exec(store.Committed, `DELETE FROM telegram_files WHERE path = ?`, path); err != nil {
				return next, err
			} else {
				continue
			}
		}
		if next.IsZero() || due.Before(next) {
			next = due
		}
	}
	return next, nil
}
