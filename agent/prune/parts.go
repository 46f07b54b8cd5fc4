package prune

import (
	"context"
	"database/sql"

	"github.com/oa/oa/agent/recall"
	"github.com/oa/oa/internal/store"
)

// events leaves each turn one row with no lines, x'00' when packed, which tells a deleted log from one that never was.
// A turn may go on for days, so its age is that of its last entry.
func (p Pruner) events(ctx context.Context, before int64) (int, error) {
	return p.each(ctx, func(turn row) (int, error) {
		return p.change(turn.id, `DELETE FROM events WHERE turn = ?`, `INSERT INTO events (turn, lines) VALUES (?, x'00')`)
	}, `SELECT id, session FROM turns t WHERE id > ?1 AND started < ?2 AND CASE
			WHEN EXISTS (SELECT 1 FROM events WHERE turn = t.id AND length(lines) > 1)
			THEN NOT EXISTS (SELECT 1 FROM entries WHERE session = t.session AND turn = t.id AND time >= ?2) END
		ORDER BY id`, before)
}

func (p Pruner) archives(ctx context.Context, before int64) (int, error) {
	return p.each(ctx, func(a row) (int, error) { return p.archive(ctx, a.id) },
		`SELECT id, session FROM archive_ages CROSS JOIN archive ON id = archive WHERE archive > ?1 AND time < ?2 ORDER BY archive`, before)
}

// archive leaves the row, empty: results name its id, which must not come to mean another text.
func (p Pruner) archive(ctx context.Context, id int64) (count int, err error) {
	err = p.Index.Forgetting(ctx, func(forget recall.Forgetter) (err error) {
		if err = forget.Archive(ctx, id); err == nil {
			count, err = p.change(id, `UPDATE archive SET text = x'' WHERE id = ?`,
				`DELETE FROM archive_ages WHERE archive = ?`, `DELETE FROM recall_cuts WHERE archive = ?`)
		}
		return err
	})
	return count, err
}

// pictureGone goes after the text, so that the places which the index knows stay as they are.
const pictureGone = "\n[A picture was here. It has been deleted, being older than retention.media.]"

// pictures looks at every old entry in each round. It does so a few at a time, since a query holds up the others.
func (p Pruner) pictures(ctx context.Context, before int64) (total int, err error) {
	const atOnce = 200
	var last int64
	err = p.DB.Each(func(rows *sql.Rows) error { return rows.Scan(&last) }, `SELECT ifnull(max(id), 0) FROM entries`)
	for from := int64(0); from < last && err == nil && ctx.Err() == nil; from += atOnce {
		var count int
		count, err = p.each(ctx, p.dropPictures, `SELECT id, session FROM entries WHERE id > max(?1, ?3) AND id <= ?4 AND time < ?2
			AND instr(body, '"images":[') AND CASE WHEN json_valid(body) THEN json_array_length(body, '$.images') END ORDER BY id`, before, from, from+atOnce)
		total += count
	}
	return total, err
}

func (p Pruner) dropPictures(entry row) (count int, err error) {
	err = p.DB.Write(store.Committed, func(tx *sql.Tx) error {
		if err := tx.QueryRow(`SELECT json_array_length(body, '$.images') FROM entries WHERE id = ?`, entry.id).Scan(&count); err != nil {
			return err
		}
		_, err := tx.Exec(`UPDATE entries SET body = json_set(json_remove(body, '$.images'), '$.text', ifnull(body ->> 'text', '') || ?) WHERE id = ?`,
			pictureGone, entry.id)
		return err
	})
	if err != nil {
		return 0, err
	}
	return count, nil
}
