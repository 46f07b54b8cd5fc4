package cycle

import (
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"encoding/json"
	"strings"
	"time"

	"github.com/oa/oa/internal/store"
)

// Tables hold, for each project, how far dreams have got and when they start by themselves.
// dream_seen has the digests of the passages, leads and pairs of memories that have been dealt with.
var Tables = store.Tables{Part: "dreams", Steps: []string{`
CREATE TABLE dream_marks (project TEXT PRIMARY KEY, record TEXT NOT NULL) STRICT;
CREATE TABLE dream_triggers (project TEXT PRIMARY KEY, record TEXT NOT NULL) STRICT;
CREATE TABLE dream_seen (
	project TEXT NOT NULL,
	digest  TEXT NOT NULL,
	expires INTEGER,
	PRIMARY KEY (project, digest)
) STRICT, WITHOUT ROWID;`}}

// rereadAfter is when an unchanged passage counts as unread again.
const rereadAfter = 90 * 24 * time.Hour

// A mark is the project as the last finished cycle found it.
type mark struct {
	// Files maps each path to a digest, and Facts has those of the owner's memories.
	Files map[string]string `json:"files"`
	Facts []string          `json:"facts"`
	// Talked is the end of the newest conversation that was seen.
	Talked time.Time `json:"talked"`
}

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:8])
}

func (s *Service) mark(project string) (m mark, err error) {
	err = s.DB.Each(func(rows *sql.Rows) error { return scanJSON(rows, &m) }, `SELECT record FROM dream_marks WHERE project = ?`, project)
	return m, err
}

// advance moves the mark, and notes what a cycle has read.
func (s *Service) advance(project string, to mark, read []string) error {
	text, err := json.Marshal(to)
	if err != nil {
		return err
	}
	now := s.Clock.Now()
	return s.DB.Write(store.Synced, func(tx *sql.Tx) error {
		if _, err := tx.Exec(`DELETE FROM dream_seen WHERE expires < ?`, now.Unix()); err != nil {
			return err
		}
		for _, key := range read {
			if _, err := tx.Exec(`INSERT OR REPLACE INTO dream_seen VALUES (?, ?, ?)`, project, key, now.Add(rereadAfter).Unix()); err != nil {
				return err
			}
		}
		_, err := tx.Exec(`INSERT OR REPLACE INTO dream_marks VALUES (?, ?)`, project, string(text))
		return err
	})
}

// settle notes something as dealt with for good.
func (s *Service) settle(project, key string) error {
	return s.DB.Exec(store.Synced, `INSERT OR REPLACE INTO dream_seen VALUES (?, ?, NULL)`, project, key)
}

func (s *Service) seen(project string) (map[string]bool, error) {
	seen := map[string]bool{}
	return seen, s.DB.Each(func(rows *sql.Rows) error {
		var key string
		err := rows.Scan(&key)
		seen[key] = true
		return err
	}, `SELECT digest FROM dream_seen WHERE project = ?`, project)
}

// triggers returns a project's trigger, or with "" all.
func (s *Service) triggers(project string) (found []trigger, err error) {
	err = s.DB.Each(func(rows *sql.Rows) error {
		found = append(found, trigger{})
		return scanJSON(rows, &found[len(found)-1])
	}, `SELECT record FROM dream_triggers WHERE ?1 IN ('', project) ORDER BY project`, project)
	return found, err
}

func (s *Service) saveTrigger(t trigger) error {
	text, err := json.Marshal(t)
	if err != nil {
		return err
	}
	return s.DB.Exec(store.Synced, `INSERT OR REPLACE INTO dream_triggers VALUES (?, ?)`, t.Maker.Project, string(text))
}

func scanJSON[T any](rows *sql.Rows, into *T) error {
	var text []byte
	if err := rows.Scan(&text); err != nil {
		return err
	}
	return json.Unmarshal(text, into)
}
