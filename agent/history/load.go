package history

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/oa/oa/models/chat"
)

// What the model reads in place of a result that was never recorded.
const (
	OutcomeUnknown = "Outcome unknown: oa was interrupted while this call ran, so it may or may not have taken effect. " +
		"It was not run again. Check before you repeat it."
	NotRun = "Not run: the turn was interrupted first."
)

// Load reads a conversation and answers the calls that a crash left open.
func (s *Store) Load(id string) (*Conversation, error) {
	c := &Conversation{db: s.db, ID: id}
	err := s.db.Each(func(rows *sql.Rows) error {
		var prefix, left []byte
		c.stored = true
		if err := rows.Scan(&c.Project, &c.origin, &c.planning, &prefix, &left, &c.seen, &c.turn); err != nil {
			return err
		}
		return errors.Join(json.Unmarshal(prefix, &c.prefix), json.Unmarshal(left, &c.left))
	}, `SELECT project, origin, s.planning, prefix, left_files, seen, t.id FROM sessions s JOIN turns t ON t.session = s.id
		WHERE s.id = ? ORDER BY t.id DESC LIMIT 1`, id)
	if err != nil {
		return nil, err
	}
	if !c.stored {
		return nil, &NotFoundError{ID: id}
	}
	if c.entries, err = s.entries(id); err != nil {
		return nil, err
	}
	if err := c.restoreTrim(); err != nil {
		return nil, err
	}
	c.view.sent = len(c.entries)
	return c, c.Mend()
}

// Transcript returns the branch in use, waiting messages included, and changes nothing.
func (s *Store) Transcript(id string) ([]Entry, error) {
	entries, err := s.entries(id)
	if err != nil {
		return nil, err
	}
	waiting, err := s.waiting(id)
	return append(entries, waiting...), err
}

func (s *Store) waiting(id string) ([]Entry, error) {
	return s.read(`SELECT 0, body FROM inbox WHERE session = ? ORDER BY id`, id)
}

func (s *Store) entries(id string) ([]Entry, error) {
	return s.read(withChain+`SELECT id, body FROM chain JOIN entries USING (id) ORDER BY id`, id)
}

func (s *Store) read(query, session string) ([]Entry, error) {
	var entries []Entry
	err := s.db.Each(func(rows *sql.Rows) error {
		var entry Entry
		var body sql.RawBytes
		if err := rows.Scan(&entry.ID, &body); err != nil {
			return err
		}
		if err := json.Unmarshal(body, &entry); err != nil {
			return fmt.Errorf("entry %d of conversation %s is damaged: %w", entry.ID, session, err)
		}
		entries = append(entries, entry)
		return nil
	}, query, session)
	return entries, err
}

// Mend records a result for each call of the last reply that has none.
func (c *Conversation) Mend() error {
	at := len(c.entries) - 1
	for at >= 0 && c.entries[at].Kind == Result {
		at--
	}
	if at < 0 {
		return nil
	}
	open := unanswered(c.entries[at].Calls, c.entries[at+1:])
	if len(open) == 0 {
		return nil
	}
	begun := map[string]bool{}
	err := c.db.Each(func(rows *sql.Rows) error {
		var call string
		err := rows.Scan(&call)
		begun[call] = true
		return err
	}, `SELECT call FROM begun_calls WHERE reply = ?`, c.entries[at].ID)
	if err != nil {
		return err
	}
	results := make([]Entry, len(open))
	for i, call := range open {
		results[i] = missingResult(call, begun[call.ID])
	}
	return c.Append(results...)
}

func unanswered(calls []chat.Call, results []Entry) []chat.Call {
	return slices.DeleteFunc(slices.Clone(calls), func(call chat.Call) bool {
		return slices.ContainsFunc(results, func(result Entry) bool { return result.CallID == call.ID })
	})
}

func missingResult(call chat.Call, begun bool) Entry {
	result := Entry{Kind: Result, CallID: call.ID, CallName: call.Name, Failed: true, Text: NotRun}
	if begun {
		result.Text, result.Unknown = OutcomeUnknown, true
	}
	return result
}

// Doubtful returns the calls of the last round that ran tools whose outcome is unknown.
func (c *Conversation) Doubtful() []chat.Call {
	for at, reply := range slices.Backward(c.entries) {
		if len(reply.Calls) == 0 {
			continue
		}
		known := slices.DeleteFunc(slices.Clone(c.entries[at+1:]), func(e Entry) bool { return e.Unknown })
		return unanswered(reply.Calls, known)
	}
	return nil
}
