package history

import (
	"database/sql"
	"fmt"
	"slices"
	"time"

	"github.com/oa/oa/internal/store"
)

// withChain names the entries of the branch that conversation ?1 is on.
const withChain = `
WITH RECURSIVE chain (id) AS (
	SELECT iif(newest > head_after, newest, head) FROM sessions, (SELECT max(id) AS newest FROM entries WHERE session = ?1) WHERE id = ?1
	UNION ALL SELECT parent FROM entries JOIN chain USING (id)
) `

func (c *Conversation) moveHead(tx *sql.Tx, head int64) error {
	_, err := tx.Exec(`UPDATE sessions SET head = ?2, head_after = (SELECT max(id) FROM entries WHERE session = ?1) WHERE id = ?1`, c.ID, head)
	return err
}

func (c *Conversation) head() int64 {
	if len(c.entries) == 0 {
		return 0
	}
	return c.entries[len(c.entries)-1].ID
}

// Messages returns those of entries that a person said.
func Messages(entries []Entry) []Entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool { return e.Kind != Said })
}

// Rewind goes back to just before the user's nth message, counted from 1, and returns that.
// The next BeginTurn starts a branch there; without one, the conversation stays where it was.
func (c *Conversation) Rewind(n int) (Entry, error) {
	// A message that still waits belongs to the branch that is left.
	if _, err := c.Receive(); err != nil {
		return Entry{}, err
	}
	messages := Messages(c.entries)
	if n < 1 || n > len(messages) {
		return Entry{}, fmt.Errorf("there is no message %d; `oa /edit` lists the %d of this conversation", n, len(messages))
	}
	message := messages[n-1]
	err := c.db.Each(func(rows *sql.Rows) error { return rows.Scan(&c.planning) },
		`SELECT t.planning FROM entries e JOIN turns t ON t.id = e.turn WHERE e.id = ?`, message.ID)
	if err != nil {
		return Entry{}, err
	}
	at := slices.IndexFunc(c.entries, func(e Entry) bool { return e.ID == message.ID })
	c.entries, c.view, c.rewound = c.entries[:at:at], view{sent: at}, true
	return message, c.restoreTrim()
}

// A Node is a message of the user's, and all that followed it up to the next.
type Node struct {
	Text string
	// Answer is the last reply in that stretch.
	Answer string
	// Next holds the messages that followed, oldest first: more than one where the history forks.
	Next []*Node
	// Branch numbers the branch that the message is on, from 1. The oldest way on from a fork keeps its number.
	Branch int
	// Current marks the end of the branch in use.
	Current bool

	end int64
}

// Tree returns a conversation's first messages: more than one if that was edited.
func (s *Store) Tree(id string) ([]*Node, error) {
	var head int64
	if err := s.db.Each(func(rows *sql.Rows) error { return rows.Scan(&head) }, withChain+`SELECT ifnull(max(id), 0) FROM chain`, id); err != nil {
		return nil, err
	}
	root, branches := &Node{Branch: 1}, 1
	nodeOf := map[int64]*Node{0: root}
	follow := func(before *Node, text string) *Node {
		node := &Node{Text: text, Branch: before.Branch}
		if before.Next = append(before.Next, node); len(before.Next) > 1 {
			branches++
			node.Branch = branches
		}
		return node
	}
	err := s.db.Each(func(rows *sql.Rows) error {
		var id, parent int64
		var e Entry
		err := rows.Scan(&id, &parent, &e.Kind, &e.Text)
		node := nodeOf[parent]
		if e.Kind == Said {
			node = follow(node, e.Text)
		} else if e.Text != "" && e.Text != noReply {
			node.Answer = e.Text
		}
		nodeOf[id], node.end = node, id
		return err
	}, `SELECT id, parent, body ->> 'kind', iif(body ->> 'kind' IN (?2, ?3), substr(ifnull(body ->> 'text', ''), 1, 500), '')
		FROM entries WHERE session = ?1 ORDER BY id`, id, Said, Reply)
	if err != nil {
		return nil, err
	}
	waiting, err := s.waiting(id)
	current := nodeOf[head]
	for _, message := range waiting {
		current = follow(current, message.Text)
	}
	current.Current = true
	return root.Next, err
}

// Ends returns the last message of each branch, in the order of their numbers.
func Ends(nodes []*Node) []*Node {
	var ends []*Node
	for todo := slices.Clone(nodes); len(todo) > 0; todo = todo[1:] {
		if todo = append(todo, todo[0].Next...); len(todo[0].Next) == 0 {
			ends = append(ends, todo[0])
		}
	}
	slices.SortFunc(ends, func(a, b *Node) int { return a.Branch - b.Branch })
	return ends
}

// Switch moves a conversation that is in no turn to the end of another branch.
func (s *Store) Switch(id string, branch int) error {
	c, err := s.Load(id)
	if err != nil {
		return err
	}
	tree, err := s.Tree(id)
	if err != nil {
		return err
	}
	ends := Ends(tree)
	if branch < 1 || branch > len(ends) {
		return fmt.Errorf("there is no branch %d; `oa /tree` shows the %d of this conversation", branch, len(ends))
	}
	target := ends[branch-1]
	if target.Current {
		return nil
	}
	if _, err := c.Receive(); err != nil {
		return err
	}
	return s.db.Write(store.Synced, func(tx *sql.Tx) error {
		// A conversation stands as its last turn does, so the branch's own is repeated.
		_, err := tx.Exec(`INSERT INTO turns (session, started, status, seen, planning)
			SELECT t.session, ?, status, seen, planning FROM turns t JOIN entries e ON e.turn = t.id WHERE e.id = ?`, time.Now().UnixMilli(), target.end)
		if err != nil {
			return err
		}
		_, err = tx.Exec(`UPDATE sessions SET planning = (SELECT planning FROM turns WHERE session = ?1 ORDER BY id DESC LIMIT 1) WHERE id = ?1`, id)
		if err != nil {
			return err
		}
		return c.moveHead(tx, target.end)
	})
}
