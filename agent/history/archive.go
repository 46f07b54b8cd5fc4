package history

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/oa/oa/internal/store"
)

func entryID(id int64) string   { return "e" + strconv.FormatInt(id, 10) }
func archiveID(id int64) string { return "a" + strconv.FormatInt(id, 10) }

// Clip returns text within about limit bytes. Of a longer text it keeps the head
// and the tail, and archives the whole for Retrieve.
func (s *Store) Clip(session, text string, limit int) (string, error) {
	if len(text) <= limit+shortResult {
		return text, nil
	}
	var id int64
	err := s.db.Write(store.Committed, func(tx *sql.Tx) error {
		return tx.QueryRow(`INSERT INTO archive (session, text) VALUES (?, ?) RETURNING id`, session, []byte(text)).Scan(&id)
	})
	return clip(text, limit, archiveID(id)), err
}

func clip(text string, limit int, id string) string {
	head, tail := Boundary(text, limit/2), Boundary(text, len(text)-limit/2)
	// Whole lines read better, where keeping to them loses little.
	if at := strings.LastIndexByte(text[:head], '\n'); at > head*3/4 {
		head = at + 1
	}
	if at := strings.IndexByte(text[tail:], '\n'); at >= 0 && at < limit/8 {
		tail += at + 1
	}
	return fmt.Sprintf("%s\n[%d of %d bytes cut here; memex_retrieve(id=%q, offset=%d) has them.]\n%s",
		strings.TrimSuffix(text[:head], "\n"), tail-head, len(text), id, head, text[tail:])
}

// Boundary moves a byte offset back to the start of its character.
func Boundary(text string, at int) int {
	at = min(at, len(text))
	for back := 0; back < utf8.UTFMax && at > 0 && at < len(text) && !utf8.RuneStart(text[at]); back++ {
		at--
	}
	return at
}

// Retrieve returns a text that was cut or left out. A conversation reaches only
// its own; session "" is the owner, who reaches all.
func (s *Store) Retrieve(session, id string) (string, error) {
	query := `SELECT text FROM archive WHERE id = ?2 AND ?1 IN ('', session)`
	ofEntry := strings.HasPrefix(id, "e")
	if ofEntry {
		query = `SELECT body FROM entries WHERE id = ?2 AND ?1 IN ('', session)`
	}
	var text string
	found := false
	err := s.db.Each(func(rows *sql.Rows) error {
		found = true
		return rows.Scan(&text)
	}, query, session, strings.TrimLeft(id, "ae"))
	switch {
	case err != nil:
	case !found:
		err = fmt.Errorf("nothing is stored as %q; use the id from the note where the text was cut", id)
	case ofEntry:
		var entry Entry
		err = json.Unmarshal([]byte(text), &entry)
		text = entry.Text
	}
	return text, err
}
