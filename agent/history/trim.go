package history

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/oa/oa/internal/store"
)

// A Compaction says what requests leave out, and what stands in its place. The
// entries themselves stay in the store. Its JSON form is stored, so fields only get added.
type Compaction struct {
	// ElidedTo is the id up to which long results, arguments and notes are
	// replaced by a pointer to them, and images are left out, except those of Pictured.
	ElidedTo int64 `json:"elided_to,omitempty"`
	Pictured int64 `json:"pictured,omitempty"`
	// DroppedTo is the id up to which steps are left out. In their place come
	// Preface and the messages in Kept on the user's side, Account on the
	// model's, and Bridge on the user's again. So nothing that a tool wrote is
	// ever shown as the user's word.
	DroppedTo int64   `json:"dropped_to,omitempty"`
	Preface   string  `json:"preface,omitempty"`
	Kept      []int64 `json:"kept,omitempty"`
	Account   string  `json:"account,omitempty"`
	Bridge    string  `json:"bridge,omitempty"`
	// Summaries are those in Account, for the next compaction to carry over.
	Summaries []Summary `json:"summaries,omitempty"`
	// Cap, when set, is the most bytes shown of a result or an attached file up to the id CappedTo.
	Cap      int   `json:"cap,omitempty"`
	CappedTo int64 `json:"capped_to,omitempty"`
	// Left is the estimated size of the request just afterwards.
	Left int `json:"left,omitempty"`
}

// A Summary stands for the steps up to the id To that no earlier one covers.
type Summary struct {
	To   int64  `json:"to"`
	Text string `json:"text"`
}

// Compaction returns the one in force.
func (c *Conversation) Compaction() Compaction { return Compaction(c.trim) }

// SizeWith estimates the next request under another compaction.
func (c *Conversation) SizeWith(other Compaction) Size {
	trial := Conversation{prefix: c.prefix, entries: c.entries, trim: trim(other)}
	return trial.Size()
}

// Compact puts a compaction in force, at the cost of the engine's cache.
func (c *Conversation) Compact(next Compaction) error {
	next.Left = c.SizeWith(next).Tokens
	// Requests use the stored form from the start, so that a reload changes no byte.
	var stored trim
	text := encode(trim(next))
	if err := json.Unmarshal([]byte(text), &stored); err != nil {
		return err
	}
	err := c.db.Exec(store.Committed, `INSERT INTO compactions (session, entry, state) VALUES (?, ?, ?)`,
		c.ID, c.entries[len(c.entries)-1].ID, text)
	if err == nil {
		c.trim, c.view = stored, view{}
	}
	return err
}

// restoreTrim loads the newest trim that was made on the chain.
func (c *Conversation) restoreTrim() error {
	var newest []byte
	err := c.db.Each(func(rows *sql.Rows) error {
		var entry int64
		var state []byte
		err := rows.Scan(&entry, &state)
		if _, onChain := c.find(entry); onChain {
			newest = state
		}
		return err
	}, `SELECT entry, state FROM compactions WHERE session = ? ORDER BY id`, c.ID)
	if c.trim = (trim{}); err != nil || newest == nil {
		return err
	}
	return json.Unmarshal(newest, &c.trim)
}

func (c *Conversation) find(id int64) (at int, found bool) {
	return slices.BinarySearchFunc(c.entries, id, func(e Entry, id int64) int { return cmp.Compare(e.ID, id) })
}

// A trim is a compaction as it shapes entries.
type trim Compaction

const (
	// shortResult is the length under which a pointer would save nothing.
	shortResult = 200
	// shortNote is the length under which a note is an instruction, and not material such as a file.
	shortNote = 600
)

func pointer(id int64) string {
	return fmt.Sprintf("[Left out; memex_retrieve(id=%q) has it.]", EntryID(id))
}

// Shrinks reports whether a Cap applies to an entry: it is material to read, and no instruction.
func (e Entry) Shrinks() bool { return e.Kind == Result || e.Attached != "" }

// shown returns an entry as requests hold it.
func (t trim) shown(e Entry) Entry {
	if e.ID > t.ElidedTo {
		if e.Shrinks() && e.ID <= t.CappedTo && len(e.Text) > t.Cap+shortResult {
			e.Text = clip(e.Text, t.Cap, EntryID(e.ID))
		}
		return e
	}
	switch {
	case e.Kind == Reply:
		return elideCalls(e)
	case e.Kind == Result && (e.Failed || e.Unknown):
		// What went wrong may still have to be mended.
		if len(e.Text) > 2*shortResult {
			e.Text = e.Status() + ": " + Excerpt(e.Text, shortResult) + "\n" + pointer(e.ID)
		}
	case e.Attached != "" && len(e.Text) > shortNote:
		e.Text = e.Attached + ": " + pointer(e.ID)
	case e.Kind == Result && len(e.Text) > shortResult, e.Kind == Note && len(e.Text) > shortNote:
		e.Text = pointer(e.ID)
	}
	if len(e.Images) > 0 && e.ID != t.Pictured {
		e.Text, e.Images = e.Text+"\n[An image was left out.]", nil
	}
	return e
}

func elideCalls(reply Entry) Entry {
	reply.Calls = slices.Clone(reply.Calls)
	elided := false
	for i, call := range reply.Calls {
		if len(call.Args) > 2*shortResult {
			reply.Calls[i].Args, elided = elideArgs(call.Args, reply.ID), true
		}
	}
	switch {
	case !elided || len(reply.Written) <= shortResult:
	case strings.Contains(reply.Written, reply.Calls[0].Name):
		// The calls are spelled out again, from the shorter arguments.
		reply.Written = ""
	default:
		// A guided model wrote plain text, and must not be shown a call.
		reply.Written = pointer(reply.ID)
	}
	return reply
}

// elideArgs keeps the short arguments, such as a path. The result is an object, as servers demand.
func elideArgs(args string, id int64) string {
	var fields map[string]json.RawMessage
	if json.Unmarshal([]byte(args), &fields) != nil {
		return "{}"
	}
	for name, value := range fields {
		if len(value) > shortResult {
			fields[name], _ = json.Marshal(pointer(id))
		}
	}
	short, _ := json.Marshal(fields)
	return string(short)
}
