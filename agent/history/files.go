package history

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/oa/oa/internal/store"
)

// A leftFile is a file that the conversation changed, as it stood when the last turn ended.
type leftFile struct {
	Path  string `json:"path"`
	Stamp string `json:"stamp"`
}

// maxLeftFiles bounds the files that each turn looks at as it starts.
const maxLeftFiles = 100

func stamp(path string) string {
	info, err := os.Lstat(path)
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}

// Leave notes, as a turn ends, how the files stand that it or an earlier one changed.
func (c *Conversation) Leave(changed []string) error {
	if len(changed) == 0 && len(c.left) == 0 {
		return nil
	}
	paths := slices.Clone(changed[max(len(changed)-maxLeftFiles, 0):])
	for _, file := range c.left {
		paths = append(paths, file.Path)
	}
	c.left = nil
	for _, path := range paths {
		if len(c.left) < maxLeftFiles && !slices.ContainsFunc(c.left, func(f leftFile) bool { return f.Path == path }) {
			c.left = append(c.left, leftFile{path, stamp(path)})
		}
	}
	return c.db.Exec(store.Committed, `UPDATE sessions SET left_files = ? WHERE id = ?`, encode(c.left), c.ID)
}

// leaveForKilled is Leave for the turns that died after a changing call had begun. Their own changes would pass for the user's.
func (s *Store) leaveForKilled() error {
	var killed []*Conversation
	err := s.db.Each(func(rows *sql.Rows) error {
		c, left := &Conversation{db: s.db}, []byte(nil)
		err := rows.Scan(&c.ID, &left)
		// A damaged record is for Load to report. It must not keep the daemon from starting.
		if err == nil && json.Unmarshal(left, &c.left) == nil {
			killed = append(killed, c)
		}
		return err
	}, `SELECT s.id, s.left_files FROM turns t JOIN sessions s ON s.id = t.session WHERE t.status = ? AND EXISTS (
		SELECT 1 FROM entries e JOIN begun_calls b ON b.reply = e.id WHERE e.session = s.id AND e.turn = t.id)`, Running)
	for _, c := range killed {
		err = errors.Join(err, c.Leave(nil))
	}
	return err
}

// Moved returns the files that are no longer as Leave found them, after an undo or the user's own edit.
func (c *Conversation) Moved() []string {
	var moved []string
	for _, file := range c.left {
		if stamp(file.Path) != file.Stamp {
			moved = append(moved, file.Path)
		}
	}
	return moved
}
