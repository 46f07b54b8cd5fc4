package history

import (
	"database/sql"
	"encoding/json"
	"errors"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/oa/oa/internal/store"
)

// Over returns a Store for a feature that reads the history. The daemon has called Open.
func Over(db *store.DB) *Store { return &Store{db} }

// A Record is an entry of any branch, with where and when it was stored.
type Record struct {
	Entry
	Session, Project, Origin string
	Time                     time.Time
}

// MemexID returns the id that Retrieve takes.
func (r Record) MemexID() string { return EntryID(r.ID) }

// RecordsAfter returns the entries that follow an id, oldest first, until they fill about size bytes.
func (s *Store) RecordsAfter(id int64, size int) ([]Record, error) {
	return s.records(size, `e.id > ? ORDER BY e.id`, id)
}

// Records returns the entries with these ids.
func (s *Store) Records(ids []int64) ([]Record, error) {
	list, _ := json.Marshal(ids) // Numbers always encode.
	return s.records(0, `e.id IN (SELECT value FROM json_each(?))`, string(list))
}

// ChangedSince returns the files that a conversation's calls have changed since a time, with repeats.
func (s *Store) ChangedSince(session string, since time.Time) ([]string, error) {
	records, err := s.records(0, `e.session = ? AND e.time >= ? AND instr(e.body, '"changed":') ORDER BY e.id`, session, since.UnixMilli())
	var paths []string
	for _, r := range records {
		paths = append(paths, r.Changed...)
	}
	return paths, err
}

var errEnough = errors.New("enough was read")

// records stops after size bytes, unless that is 0.
func (s *Store) records(size int, clauses string, args ...any) ([]Record, error) {
	var records []Record
	var bodies [][]byte
	read := 0
	err := s.db.Each(func(rows *sql.Rows) error {
		var r Record
		var stored int64
		var body []byte
		if err := rows.Scan(&r.ID, &r.Session, &r.Project, &r.Origin, &stored, &body); err != nil {
			return err
		}
		r.Time = time.UnixMilli(stored)
		records, bodies = append(records, r), append(bodies, body)
		if read += len(body); size > 0 && read >= size {
			return errEnough
		}
		return nil
	}, `SELECT e.id, e.session, s.project, s.origin, e.time, e.body FROM entries e JOIN sessions s ON s.id = e.session WHERE `+clauses, args...)
	if err != nil && !errors.Is(err, errEnough) {
		return nil, err
	}
	// Decoding comes after the query, which holds up writers.
	for i, body := range bodies {
		// A damaged entry reads as empty, so that it hides no other. Loading its conversation reports it.
		_ = json.Unmarshal(body, &records[i].Entry)
	}
	return records, nil
}

// An Archived is a text that was too long for the model, or a part of one.
type Archived struct {
	ID int64
	// Project and Origin are "" for a call that belongs to no conversation.
	Session, Project, Origin, Text string
}

// MemexID returns the id that Retrieve takes.
func (a Archived) MemexID() string { return archiveID(a.ID) }

// ArchivedAfter returns the first text that follows an id. Its ID is 0 when there is none.
func (s *Store) ArchivedAfter(id int64) (Archived, error) {
	return s.archived(`a.text`, `a.id > ? ORDER BY a.id LIMIT 1`, id)
}

// ArchivedPart returns size bytes of a text.
func (s *Store) ArchivedPart(id int64, start, size int) (Archived, error) {
	return s.archived(`substr(a.text, ?, ?)`, `a.id = ?`, start+1, size, id)
}

func (s *Store) archived(text, clauses string, args ...any) (a Archived, err error) {
	err = s.db.Each(func(rows *sql.Rows) error { return rows.Scan(&a.ID, &a.Session, &a.Project, &a.Origin, &a.Text) },
		`SELECT a.id, a.session, coalesce(s.project, ''), coalesce(s.origin, ''), `+text+` FROM archive a LEFT JOIN sessions s ON s.id = a.session WHERE `+clauses, args...)
	return a, err
}

var cutNote = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`memex_retrieve\(id="a(\d+)"`) })

// CutFrom returns the ID of the archived text that a result is the head and tail of, or 0.
func (e Entry) CutFrom() int64 {
	if e.Kind != Result || !strings.Contains(e.Text, "memex_retrieve") {
		return 0
	}
	var id int64
	if match := cutNote().FindStringSubmatch(e.Text); match != nil {
		id, _ = strconv.ParseInt(match[1], 10, 64)
	}
	return id
}
