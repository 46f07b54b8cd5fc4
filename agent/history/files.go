package history

import (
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
