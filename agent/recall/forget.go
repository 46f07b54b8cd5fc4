package recall

import (
	"context"
	"database/sql"
	"slices"

	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/internal/store"
)

// A Forgetter takes texts out of the index. Each must still be in the history, since the index can only drop the words that it is shown.
type Forgetter struct{ x *Index }

// Forgetting calls work while nothing is indexed, so that what it forgets and then deletes cannot come back in between.
func (x *Index) Forgetting(ctx context.Context, work func(Forgetter) error) error {
	select {
	case x.updating <- struct{}{}:
		defer func() { <-x.updating }()
		return work(Forgetter{x})
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Archive forgets an archived text.
func (f Forgetter) Archive(ctx context.Context, id int64) error {
	a, err := f.x.history.ArchivedAfter(id - 1)
	if err != nil || a.ID != id {
		return err
	}
	found, err := f.shelved(archives, projectOf(a), id, func(int) string { return a.Text })
	if err != nil {
		return err
	}
	return f.drop(ctx, found)
}

// Entries forgets messages, calls and results.
func (f Forgetter) Entries(ctx context.Context, ids []int64) error {
	records, err := f.x.history.Records(ids)
	if err != nil {
		return err
	}
	var all []shelved
	for _, r := range records {
		for _, on := range shelvesOf(r.Entry) {
			found, err := f.shelved(on, r.Project, r.ID, func(part int) string { return partText(r.Entry, part) })
			if err != nil {
				return err
			}
			all = append(all, found...)
		}
	}
	return f.drop(ctx, all)
}

func shelvesOf(e history.Entry) []shelf {
	switch {
	case e.Kind == history.Result:
		return []shelf{tools}
	case len(e.Calls) > 0:
		return []shelf{talk, tools}
	}
	return []shelf{talk}
}

// shelved returns a source's passages on one shelf. An entry and an archived text may have the same id, so the shelf is asked.
func (f Forgetter) shelved(on shelf, project string, source int64, textOf func(part int) string) (found []shelved, err error) {
	mark := projectToken(project)
	err = f.x.db.Each(func(rows *sql.Rows) error {
		p := shelved{on: on}
		err := rows.Scan(&p.id, &p.part, &p.start, &p.size)
		found = append(found, p)
		return err
	}, `SELECT id, part, start, size FROM recall_passages p WHERE source = ?
		AND EXISTS (SELECT 1 FROM `+string(on)+`(?) AS shelf WHERE shelf.rowid = p.id)`, source, `"`+mark+`"`)
	for i, p := range found {
		text := textOf(p.part)
		found[i].tokens = tokensOf(mark, text[min(p.start, len(text)):min(p.start+p.size, len(text))])
	}
	return found, err
}

func (f Forgetter) drop(ctx context.Context, all []shelved) error {
	for some := range slices.Chunk(all, batchBytes/passageBytes) {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		err := f.x.db.Write(store.Committed, func(tx *sql.Tx) error {
			for _, p := range some {
				if _, err := tx.Exec(`INSERT INTO `+string(p.on)+` (`+string(p.on)+`, rowid, tokens) VALUES ('delete', ?, ?)`, p.id, p.tokens); err != nil {
					return err
				}
				if _, err := tx.Exec(`DELETE FROM recall_passages WHERE id = ?`, p.id); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Pack frees the room of what was forgotten, in short steps. Until then the index holds each word twice: added, and taken back.
func (x *Index) Pack(ctx context.Context) error {
	const pagesAtOnce = 64
	for _, on := range shelves {
		// A negative count begins a merge of everything, and a positive one goes on with it.
		for pages, worked := -pagesAtOnce, true; worked; pages = pagesAtOnce {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			err := x.db.Write(store.Committed, func(tx *sql.Tx) error {
				var before int64
				if err := tx.QueryRow(`SELECT total_changes()`).Scan(&before); err != nil {
					return err
				}
				if _, err := tx.Exec(`INSERT INTO `+string(on.shelf)+` (`+string(on.shelf)+`, rank) VALUES ('merge', ?)`, pages); err != nil {
					return err
				}
				return tx.QueryRow(`SELECT total_changes() - ? > 1`, before).Scan(&worked)
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}
