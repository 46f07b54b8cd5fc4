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

// EntryID is what Retrieve takes for an entry.
func EntryID(id int64) string { return "e" + strconv.FormatInt(id, 10) }

// IndexID is what Retrieve takes for a list of the steps up to an entry.
func IndexID(id int64) string { return "i" + strconv.FormatInt(id, 10) }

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
	kind, number := id[:min(len(id), 1)], strings.TrimLeft(id, "aei")
	query, known := storedAs[kind]
	if !known {
		query = storedAs["a"]
	}
	var text string
	var chain []Entry
	found := false
	err := s.db.Each(func(rows *sql.Rows) error {
		var entry Entry
		found = true
		if err := rows.Scan(&entry.ID, &text); err != nil || query == storedAs["a"] {
			return err
		}
		err := json.Unmarshal([]byte(text), &entry)
		chain = append(chain, entry)
		return err
	}, query, session, number)
	switch {
	case err != nil:
		return "", err
	case !found:
		return "", fmt.Errorf("nothing is stored as %q; use the id from the note where the text was cut", id)
	case text == "":
		return "", fmt.Errorf("the whole text of %q was deleted, being older than retention.archives; only the start and the end that were shown remain, so make the call again if you need more", id)
	case kind == "i":
		return index(chain), nil
	case kind == "e":
		return s.whole(session, chain[0]), nil
	}
	return text, nil
}

// storedAs holds the query for each letter that an id begins with.
var storedAs = map[string]string{
	"a": `SELECT id, text FROM archive WHERE id = ?2 AND ?1 IN ('', session)`,
	"e": `SELECT id, body FROM entries WHERE id = ?2 AND ?1 IN ('', session)`,
	"i": `WITH RECURSIVE chain (id, parent, body) AS (
		SELECT id, parent, body FROM entries WHERE id = ?2 AND ?1 IN ('', session)
		UNION ALL SELECT e.id, e.parent, e.body FROM entries e JOIN chain ON e.id = chain.parent
	) SELECT id, body FROM chain ORDER BY id`,
}

// whole returns an entry's text: a reply with its calls, and a result as it was before Clip.
func (s *Store) whole(session string, e Entry) string {
	if len(e.Calls) > 0 {
		return written(e)
	}
	for rest := e.Text; e.Kind == Result; {
		_, after, marked := strings.Cut(rest, ` bytes cut here; memex_retrieve(id="a`)
		if !marked {
			break
		}
		number, _, _ := strings.Cut(after, `"`)
		_, tail, _ := strings.Cut(after, "\n")
		// A result may only quote such a mark, so the archived text has to end as this one does.
		text, err := s.Retrieve(session, "a"+number)
		if err == nil && tail != "" && strings.HasSuffix(strings.ToValidUTF8(text, "\uFFFD"), tail) {
			return text
		}
		rest = after
	}
	return e.Text
}
