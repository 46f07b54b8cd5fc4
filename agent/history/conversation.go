package history

import (
	"database/sql"
	"encoding/json"
	"slices"
	"time"

	"github.com/oa/oa/internal/store"
)

// A Conversation is one loaded history. It belongs to the goroutine that runs
// its turn; only Post may be called from another.
type Conversation struct {
	ID, Project string

	db       *store.DB
	origin   string
	stored   bool
	planning bool
	prefix   Prefix
	trim     trim
	entries  []Entry
	turn     int64
	seen     bool
	view     view
}

// Entries returns the whole chain. The caller must not change it.
func (c *Conversation) Entries() []Entry { return c.entries }

// Prefix returns the frozen prefix, whose Key is "" before the first Freeze.
func (c *Conversation) Prefix() Prefix { return c.prefix }

// Planning reports whether the conversation only reads until its plan is approved.
func (c *Conversation) Planning() bool { return c.planning }

// Freeze replaces the prefix, at the cost of the engine's cache.
func (c *Conversation) Freeze(prefix Prefix) error {
	if err := c.db.Exec(store.Committed, `UPDATE sessions SET prefix = ? WHERE id = ?`, encode(prefix), c.ID); err != nil {
		return err
	}
	c.prefix, c.view = prefix, view{sent: c.view.sent}
	return nil
}

// Append adds entries to the chain, all or none.
func (c *Conversation) Append(entries ...Entry) error {
	return c.appendWith(store.Committed, entries, nil)
}

// Begin syncs the fact that a changing call of the last reply is about to run.
// Without a result after it, a later Load reports the call's outcome as unknown.
func (c *Conversation) Begin(callID string) error {
	return c.db.Exec(store.Synced, `INSERT OR IGNORE INTO begun_calls VALUES (?, ?)`, c.newest(Reply).ID, callID)
}

// LastSaid returns the user's newest message, or "".
func (c *Conversation) LastSaid() string { return c.newest(Said).Text }

func (c *Conversation) newest(kind Kind) Entry {
	for _, e := range slices.Backward(c.entries) {
		if e.Kind == kind {
			return e
		}
	}
	return Entry{}
}

func (c *Conversation) appendWith(durability store.Durability, entries []Entry, also func(*sql.Tx) error) error {
	var parent int64
	if len(c.entries) > 0 {
		parent = c.entries[len(c.entries)-1].ID
	}
	err := c.db.Write(durability, func(tx *sql.Tx) error {
		for i := range entries {
			added, err := tx.Exec(`INSERT INTO entries (session, parent, time, body) VALUES (?, ?, ?, ?)`,
				c.ID, parent, time.Now().UnixMilli(), encode(entries[i]))
			if err != nil {
				return err
			}
			if parent, err = added.LastInsertId(); err != nil {
				return err
			}
			entries[i].ID = parent
		}
		if also != nil {
			return also(tx)
		}
		return nil
	})
	if err == nil {
		c.entries = append(c.entries, entries...)
	}
	return err
}

// encode cannot fail: these types hold only strings, numbers and valid JSON.
func encode[T Entry | Prefix | trim](value T) string {
	text, _ := json.Marshal(value)
	return string(text)
}
