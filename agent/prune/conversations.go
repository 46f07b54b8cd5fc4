package prune

import (
	"context"
	"database/sql"
	"slices"

	"github.com/oa/oa/agent/recall"
)

// expired selects the conversations that nothing has been added to since ?2. Two kinds stay all the same:
// the holders of the newest turn and entry, whose ids would be given out again though the index and the undo journal know them,
// and one that a crash cut short while a chat or a job has yet to ask what became of its message.
const expired = `SELECT t.id, t.session FROM turns t
	WHERE t.id > ?1 AND t.started < ?2 AND t.id = (SELECT max(id) FROM turns WHERE session = t.session)
	AND ifnull((SELECT time FROM entries WHERE session = t.session ORDER BY id DESC LIMIT 1), 0) < ?2
	AND t.id < (SELECT max(id) FROM turns) AND t.session IS NOT (SELECT session FROM entries ORDER BY id DESC LIMIT 1)
	AND NOT (t.status = 'interrupted' AND EXISTS (SELECT 1 FROM message_keys WHERE turn = t.id))`

func (p Pruner) conversations(ctx context.Context, before int64) (int, error) {
	return p.each(ctx, func(last row) (int, error) {
		// It may have gone on since it was listed.
		still := false
		err := p.DB.Each(func(*sql.Rows) error { still = true; return nil }, expired+` AND t.id = ?3`, 0, before, last.id)
		if err != nil || !still {
			return 0, err
		}
		return p.conversation(ctx, last.session)
	}, expired+` ORDER BY t.id`, before)
}

// conversation deletes the bulky parts one by one, and then the rest at once, so that it opens until it is gone.
func (p Pruner) conversation(ctx context.Context, session string) (count int, err error) {
	_, err = eachRow(ctx, p.DB, func(a row) (int, error) { return p.archive(ctx, a.id) },
		`SELECT id, session FROM archive WHERE id > ?1 AND session = ?2 AND length(text) > 0 ORDER BY id`, session)
	if err != nil {
		return 0, err
	}
	var entries []int64
	_, err = eachRow(ctx, p.DB, func(e row) (int, error) {
		entries = append(entries, e.id)
		return 0, nil
	}, `SELECT id, session FROM entries WHERE id > ?1 AND session = ?2 ORDER BY id`, session)
	if err != nil {
		return 0, err
	}
	err = p.Index.Forgetting(ctx, func(forget recall.Forgetter) (err error) {
		const atOnce = 32
		for some := range slices.Chunk(entries, atOnce) {
			if err := forget.Entries(ctx, some); err != nil {
				return err
			}
		}
		if err = p.Forget(session); err == nil {
			count, err = p.change(session, deletions...)
		}
		return err
	})
	return count, err
}

// deletions are in the order that the foreign keys allow.
var deletions = []string{
	`DELETE FROM begun_calls WHERE reply IN (SELECT id FROM entries WHERE session = ?)`,
	`DELETE FROM answers WHERE turn IN (SELECT id FROM turns WHERE session = ?)`,
	`INSERT OR REPLACE INTO spent_keys SELECT k.key, t.session, t.status = 'complete' FROM turns t JOIN message_keys k ON k.turn = t.id WHERE t.session = ?`,
	`DELETE FROM message_keys WHERE turn IN (SELECT id FROM turns WHERE session = ?)`,
	`DELETE FROM events WHERE turn IN (SELECT id FROM turns WHERE session = ?)`,
	`DELETE FROM compactions WHERE session = ?`,
	`DELETE FROM inbox WHERE session = ?`,
	`DELETE FROM entries WHERE session = ?`,
	`DELETE FROM turns WHERE session = ?`,
	`DELETE FROM sessions WHERE id = ?`,
}
