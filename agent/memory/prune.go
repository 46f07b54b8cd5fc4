package memory

import (
	"github.com/oa/oa/agent/recall"
	"github.com/oa/oa/internal/store"
)

// Index returns the search index, which has to forget what is deleted from the history.
func (b *Bank) Index() *recall.Index { return b.index }

// ForgetSummaries deletes the task summaries of a conversation that is being deleted.
func (b *Bank) ForgetSummaries(session string) error {
	return b.host.DB.Exec(store.Committed, `DELETE FROM task_summaries WHERE session = ?`, session)
}
