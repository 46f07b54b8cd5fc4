package history

import (
	"database/sql"
	"encoding/json"
	"time"

	"github.com/oa/oa/agent/exposure"
	"github.com/oa/oa/internal/store"
)

// noReply stands in for an answer that never came. Many templates refuse two
// user messages in a row, and joining them would rewrite one that was sent.
const noReply = "(I was interrupted before I answered.)"

// BeginTurn syncs a new turn and its message, which may then be acknowledged.
// With no message the turn takes up the last one.
func (c *Conversation) BeginTurn(message *Entry, planning bool) error {
	return c.BeginKeyed("", message, planning)
}

// BeginKeyed is BeginTurn with a key for Fate, which is stored in the same commit.
func (c *Conversation) BeginKeyed(key string, message *Entry, planning bool) error {
	now := time.Now().UnixMilli()
	seen := message == nil && c.seen
	var turn int64
	err := c.db.Write(store.Synced, func(tx *sql.Tx) error {
		if !c.stored {
			if _, err := tx.Exec(`INSERT INTO sessions (id, project, origin, title, created, chat, label) VALUES (?, ?, ?, ?, ?, ?, ?)`,
				c.ID, c.Project, c.origin, Title(message.Text), now, c.Chat, c.Label); err != nil {
				return err
			}
		}
		if _, err := tx.Exec(`UPDATE sessions SET planning = ? WHERE id = ?`, planning, c.ID); err != nil {
			return err
		}
		if c.rewound {
			if err := c.moveHead(tx, c.head()); err != nil {
				return err
			}
		}
		err := tx.QueryRow(`INSERT INTO turns (session, started, status, seen, planning, takes_up) VALUES (?, ?, ?, ?, ?, ?) RETURNING id`,
			c.ID, now, Running, seen, planning, message == nil).Scan(&turn)
		if err != nil {
			return err
		}
		return c.post(tx, turn, key, message)
	})
	if err == nil {
		c.stored, c.planning, c.turn, c.seen, c.rewound = true, planning, turn, seen, false
	}
	return err
}

// MarkSeen records that the model has begun to answer this turn.
func (c *Conversation) MarkSeen() error {
	if c.seen {
		return nil
	}
	c.seen = true
	return c.db.Exec(store.Committed, `UPDATE turns SET seen = 1 WHERE id = ?`, c.turn)
}

// EndTurn syncs how the turn ended, and with that all that it recorded.
func (c *Conversation) EndTurn(status Status) error { return c.EndWith(status, "") }

// EndWith is EndTurn with the reason why the turn did not complete.
func (c *Conversation) EndWith(status Status, why string) error {
	return c.db.Exec(store.Synced, `UPDATE turns SET status = ?, error = ? WHERE id = ?`, status, why, c.turn)
}

// Post syncs a message that arrives during a turn. It waits in the inbox, since
// nothing may come between a call and its result.
func (c *Conversation) Post(message Entry) error { return c.PostKeyed("", &message) }

// PostKeyed is Post with a key for Fate. With no message, the key alone joins the turn.
func (c *Conversation) PostKeyed(key string, message *Entry) error {
	return c.db.Write(store.Synced, func(tx *sql.Tx) error { return c.post(tx, c.turn, key, message) })
}

func (c *Conversation) post(tx *sql.Tx, turn int64, key string, message *Entry) error {
	if err := storeKey(tx, key, turn); err != nil || message == nil {
		return err
	}
	_, err := tx.Exec(`INSERT INTO inbox (session, turn, body) VALUES (?, ?, ?)`, c.ID, turn, encode(*message))
	return err
}

// Receive moves the waiting messages into the chain and returns them.
func (c *Conversation) Receive() ([]Entry, error) {
	var messages []Entry
	var newest int64
	var turns []int64
	err := c.db.Each(func(rows *sql.Rows) error {
		var body []byte
		var turn int64
		if err := rows.Scan(&newest, &turn, &body); err != nil {
			return err
		}
		messages, turns = append(messages, Entry{}), append(turns, turn)
		return json.Unmarshal(body, &messages[len(messages)-1])
	}, `SELECT id, turn, body FROM inbox WHERE session = ? ORDER BY id`, c.ID)
	if err != nil || len(messages) == 0 {
		return nil, err
	}
	return messages, c.appendWith(c.afterSent(messages), func(tx *sql.Tx) error {
		// A message belongs to the turn that showed it, although a later one may be the first to read it.
		for i, e := range c.entries[len(c.entries)-len(messages):] {
			if _, err := tx.Exec(`UPDATE entries SET turn = ?1 WHERE id = ?2 AND turn != ?1`, turns[i], e.ID); err != nil {
				return err
			}
		}
		_, err := tx.Exec(`DELETE FROM inbox WHERE session = ? AND id <= ?`, c.ID, newest)
		return err
	})
}

// Tell adds a note from oa to the model.
func (c *Conversation) Tell(note string) error { return c.TellWith(note, exposure.Record{}) }

// TellWith is Tell for a note that may repeat untrusted text.
func (c *Conversation) TellWith(note string, exposed exposure.Record) error {
	return c.Append(c.afterSent([]Entry{{Kind: Note, Text: note, Exposure: exposed}})...)
}

// afterSent puts a stand-in reply before entries that would follow an unanswered request.
func (c *Conversation) afterSent(entries []Entry) []Entry {
	if n := len(c.entries); n == 0 || n > c.view.sent || c.entries[n-1].Kind == Reply {
		return entries
	}
	return append([]Entry{{Kind: Reply, Text: noReply}}, entries...)
}
