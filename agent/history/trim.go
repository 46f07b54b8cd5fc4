package history

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/oa/oa/internal/store"
)

// A trim says what requests leave out. The entries themselves stay in the store.
type trim struct {
	// ElidedTo is the id up to which long results are replaced by a pointer to them.
	ElidedTo int64 `json:"elided_to,omitempty"`
	// DroppedTo is the id up to which steps are left out, except the messages in Kept.
	DroppedTo int64   `json:"dropped_to,omitempty"`
	Kept      []int64 `json:"kept,omitempty"`
	// Cap, when set, is the most bytes shown of a result up to the id CappedTo.
	Cap      int   `json:"cap,omitempty"`
	CappedTo int64 `json:"capped_to,omitempty"`
}

// shortResult is the length under which a pointer would save nothing.
const shortResult = 200

func (t trim) drops(e Entry) bool { return e.ID <= t.DroppedTo && !slices.Contains(t.Kept, e.ID) }

func (t trim) shown(result Entry) string {
	switch {
	case len(result.Text) <= shortResult:
		return result.Text
	case result.ID <= t.ElidedTo:
		return fmt.Sprintf("[Left out to fit the context window; memex_retrieve(id=%q) has it.]", entryID(result.ID))
	case result.ID <= t.CappedTo && len(result.Text) > t.Cap:
		return clip(result.Text, t.Cap, entryID(result.ID))
	}
	return result.Text
}

// Trim shrinks the request towards target estimated tokens, and beyond that as
// far as it can until it is within limit. Old tool output goes first, then old
// steps, then the newest results shrink, and last the user's earlier messages
// go. It reports whether the request is now within limit; if not, nothing changes.
func (c *Conversation) Trim(target, limit int) (bool, error) {
	before := c.trim
	older := c.olderSteps()
	c.advance(older, target, func(id int64) { c.trim.ElidedTo = max(c.trim.ElidedTo, id) })
	c.advance(older, target, c.dropTo)
	for size := c.longestResult() / 2; size >= shortResult && c.Size().Tokens > limit; size /= 2 {
		c.retrim(func() { c.trim.Cap, c.trim.CappedTo = size, c.entries[len(c.entries)-1].ID })
	}
	for newest := c.newest(Said).ID; len(c.trim.Kept) > 0 && c.trim.Kept[0] != newest && c.Size().Tokens > limit; {
		c.retrim(func() { c.trim.Kept = c.trim.Kept[1:] })
	}
	if c.Size().Tokens > limit {
		c.retrim(func() { c.trim = before })
		return false, nil
	}
	return true, c.saveTrim()
}

func (c *Conversation) saveTrim() error {
	return c.db.Exec(store.Committed, `INSERT INTO compactions (session, entry, state) VALUES (?, ?, ?)`,
		c.ID, c.entries[len(c.entries)-1].ID, encode(c.trim))
}

// restoreTrim loads the newest trim that was made on the chain.
func (c *Conversation) restoreTrim() error {
	var newest []byte
	err := c.db.Each(func(rows *sql.Rows) error {
		var entry int64
		var state []byte
		err := rows.Scan(&entry, &state)
		if _, onChain := slices.BinarySearchFunc(c.entries, entry, func(e Entry, id int64) int { return cmp.Compare(e.ID, id) }); onChain {
			newest = state
		}
		return err
	}, `SELECT entry, state FROM compactions WHERE session = ? ORDER BY id`, c.ID)
	if c.trim = (trim{}); err != nil || newest == nil {
		return err
	}
	return json.Unmarshal(newest, &c.trim)
}

// olderSteps returns the last id of each step before the newest reply or message.
func (c *Conversation) olderSteps() []int64 {
	var ends []int64
	keep := 0
	for at := 0; at < len(c.entries); {
		if kind := c.entries[at].Kind; kind == Reply || kind == Said && at > 0 && c.entries[at-1].Kind == Reply {
			keep = len(ends)
		}
		at = c.stepEnd(at)
		ends = append(ends, c.entries[at-1].ID)
	}
	return ends[:keep]
}

// advance moves a mark to the first of ids that brings the request to target, or to the last.
func (c *Conversation) advance(ids []int64, target int, mark func(id int64)) {
	if len(ids) == 0 || c.Size().Tokens <= target {
		return
	}
	start := c.trim
	try := func(id int64) {
		c.retrim(func() {
			c.trim = start
			mark(id)
		})
	}
	at, _ := slices.BinarySearchFunc(ids, target, func(id int64, target int) int {
		try(id)
		return target - c.Size().Tokens
	})
	try(ids[min(at, len(ids)-1)])
}

func (c *Conversation) dropTo(id int64) {
	c.trim.Kept = slices.Clone(c.trim.Kept)
	for _, e := range c.entries {
		if e.Kind == Said && e.ID > c.trim.DroppedTo && e.ID <= id {
			c.trim.Kept = append(c.trim.Kept, e.ID)
		}
	}
	c.trim.DroppedTo = max(c.trim.DroppedTo, id)
}

func (c *Conversation) retrim(change func()) {
	change()
	c.view = view{sent: c.view.sent}
}

func (c *Conversation) longestResult() int {
	longest := 0
	for _, e := range c.entries {
		if e.Kind == Result {
			longest = max(longest, len(c.trim.shown(e)))
		}
	}
	return longest
}
