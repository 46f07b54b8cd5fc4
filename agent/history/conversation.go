package history

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/internal/store"
)

// A Conversation is one loaded history. It belongs to the goroutine that runs
// its turn; only Post may be called from another.
type Conversation struct {
	ID, Project string
	// Chat and Label are those of Session. They count if they are set before the first turn.
	Chat, Label string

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
	left     []leftFile
	// rewound is set while the store has yet to learn of a Rewind.
	rewound bool
}

// Entries returns the whole chain. The caller must not change it.
func (c *Conversation) Entries() []Entry { return c.entries }

// Prefix returns the frozen prefix, whose Key is "" before the first Freeze.
func (c *Conversation) Prefix() Prefix { return c.prefix }

// Planning reports whether the conversation only reads until its plan is approved.
func (c *Conversation) Planning() bool { return c.planning }

// Freeze replaces the prefix, at the cost of the engine's cache.
func (c *Conversation) Freeze(prefix Prefix) error {
	// Requests use the stored form from the start, so that a reload changes no byte.
	var stored Prefix
	text := encode(prefix)
	if err := json.Unmarshal([]byte(text), &stored); err != nil {
		return fmt.Errorf("a tool's parameters are not valid JSON: %w", err)
	}
	if err := c.db.Exec(store.Committed, `UPDATE sessions SET prefix = ? WHERE id = ?`, text, c.ID); err != nil {
		return err
	}
	c.prefix, c.view = stored, view{sent: c.view.sent}
	return nil
}

// Append adds entries to the chain, all or none.
func (c *Conversation) Append(entries ...Entry) error {
	return c.appendWith(entries, nil)
}

// Begin syncs the fact that a changing call of the last reply is about to run.
// Without a result after it, a later Load reports the call's outcome as unknown.
func (c *Conversation) Begin(callID, name string) error {
	return c.db.Exec(store.Synced, `INSERT OR IGNORE INTO begun_calls VALUES (?, ?, ?)`, c.newest(Reply).ID, callID, name)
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

const insertEntry = `INSERT INTO entries (session, parent, turn, time, body) VALUES (?, ?, ?, ?, ?)`

func (c *Conversation) appendWith(entries []Entry, also func(*sql.Tx) error) error {
	before := len(c.entries)
	insertAll := func(exec func(statement string, args ...any) (sql.Result, error)) error {
		for _, e := range entries {
			e = e.storable()
			added, err := exec(insertEntry, c.ID, c.head(), c.turn, time.Now().UnixMilli(), encode(e))
			if err != nil {
				return err
			}
			if e.ID, err = added.LastInsertId(); err != nil {
				return err
			}
			c.entries = append(c.entries, e)
		}
		return nil
	}
	if len(entries) == 1 && also == nil {
		return insertAll(c.db.Insert)
	}
	err := c.db.Write(store.Committed, func(tx *sql.Tx) error {
		if err := insertAll(tx.Exec); err != nil || also == nil {
			return err
		}
		return also(tx)
	})
	if err != nil {
		c.entries = c.entries[:before]
	}
	return err
}

// encode cannot fail: these types hold only strings, numbers and valid JSON.
func encode[T Entry | Prefix | trim | []leftFile | Overrides](value T) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return strings.TrimSuffix(text.String(), "\n")
}
