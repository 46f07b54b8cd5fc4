package history

import (
	"database/sql"
	"errors"
	"strings"

	"github.com/oa/oa/internal/store"
)

// A Fate is what became of a message that was stored with a key: its turn, and the turns that took that up.
type Fate struct {
	// Status is that of the last of them, or "" if no message has the key. Error says why it did not complete.
	Status          Status
	Error           string
	Session, Origin string
	// Keys are those of all the messages that the turns took, in order.
	Keys []string
	// Changed names the changing calls that had begun, whether or not they have a result. For an interrupted message it
	// has those of all later turns too, since whoever went on in that conversation may have had it carried out.
	Changed []string
	Answers []string
}

// withSpan names the turns of the key ?1: its own, and those after it up to the next that has a message of its own.
const withSpan = `WITH first AS (SELECT t.id, t.session FROM message_keys k JOIN turns t ON t.id = k.turn WHERE k.key = ?1),
	span AS (SELECT t.* FROM turns t JOIN first f ON t.session = f.session AND t.id >= f.id WHERE NOT EXISTS (
		SELECT 1 FROM turns n WHERE n.session = f.session AND n.id > f.id AND n.id <= t.id AND NOT n.takes_up)) `

// Fate looks up a message by its key.
func (s *Store) Fate(key string) (f Fate, err error) {
	// The status comes first: what is read after a turn has ended is all that it left.
	err = s.db.Each(func(rows *sql.Rows) error { return rows.Scan(&f.Status, &f.Error, &f.Session, &f.Origin) },
		withSpan+`SELECT t.status, t.error, s.id, s.origin FROM span t JOIN sessions s ON s.id = t.session ORDER BY t.id DESC LIMIT 1`, key)
	if err != nil {
		return f, err
	}
	if f.Status == "" {
		return s.spentFate(key)
	}
	texts := func(into *[]string, query string) error {
		return s.db.Each(func(rows *sql.Rows) error {
			*into = append(*into, "")
			return rows.Scan(&(*into)[len(*into)-1])
		}, withSpan+query, key)
	}
	acted := `e.turn IN (SELECT id FROM span)`
	if f.Status == Interrupted {
		acted = `e.turn >= (SELECT id FROM first)`
	}
	return f, errors.Join(
		texts(&f.Keys, `SELECT key FROM message_keys WHERE turn IN (SELECT id FROM span) ORDER BY id`),
		texts(&f.Answers, `SELECT text FROM answers WHERE turn IN (SELECT id FROM span) ORDER BY entry`),
		texts(&f.Changed, `SELECT b.name FROM entries e JOIN begun_calls b ON b.reply = e.id
			WHERE e.session = (SELECT session FROM first) AND `+acted+` ORDER BY e.id`))
}

// spentFate is what is still known of a message whose conversation has been deleted.
func (s *Store) spentFate(key string) (f Fate, err error) {
	err = s.db.Each(func(rows *sql.Rows) error {
		var complete bool
		f = Fate{Status: Complete, Keys: []string{key}}
		err := rows.Scan(&f.Session, &complete)
		if !complete {
			f.Status, f.Error = Failed, "it did not finish, and its conversation has since been deleted (retention.conversations)"
		}
		return err
	}, `SELECT session, complete FROM spent_keys WHERE key = ?`, key)
	return f, err
}

// EndsKeyed reports whether a conversation's last turn, or one that it takes up, has a message with a key.
func (s *Store) EndsKeyed(session string) (keyed bool, err error) {
	err = s.db.Each(func(rows *sql.Rows) error { return rows.Scan(&keyed) },
		`SELECT EXISTS (SELECT 1 FROM turns t JOIN message_keys k ON k.turn = t.id
			WHERE t.session = ?1 AND t.id >= (SELECT max(id) FROM turns WHERE session = ?1 AND NOT takes_up))`, session)
	return keyed, err
}

func storeKey(tx *sql.Tx, key string, turn int64) error {
	if key == "" {
		return nil
	}
	_, err := tx.Exec(`INSERT INTO message_keys (key, turn) VALUES (?, ?)`, key, turn)
	return err
}

// KeepAnswer records that the conversation's last entry finished an answer. Saying so twice records it once.
func (c *Conversation) KeepAnswer(text string) error {
	return c.db.Write(store.Committed, func(tx *sql.Tx) error { return c.keepAnswer(tx, text) })
}

// AppendAnswer is Append and KeepAnswer in one commit. A model that found its answer in the history would never give it again.
func (c *Conversation) AppendAnswer(reply Entry, text string) error {
	return c.appendWith([]Entry{reply}, func(tx *sql.Tx) error { return c.keepAnswer(tx, text) })
}

func (c *Conversation) keepAnswer(tx *sql.Tx, text string) error {
	_, err := tx.Exec(`INSERT OR IGNORE INTO answers (entry, turn, text) VALUES (?, ?, ?)`, c.head(), c.turn, strings.ToValidUTF8(text, "\uFFFD"))
	return err
}

// answered holds for a turn that ends with an answer and has no message waiting: all that it lacks is the record of its end.
const answered = `EXISTS (SELECT 1 FROM answers a WHERE a.turn = turns.id AND a.entry = (SELECT max(id) FROM entries WHERE session = turns.session))
	AND NOT EXISTS (SELECT 1 FROM inbox WHERE session = turns.session)`
