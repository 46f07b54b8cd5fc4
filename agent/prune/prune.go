// Package prune deletes what the owner no longer wants kept of the history.
//
// It works in short transactions and can be cut off anywhere: the next round goes on. It leaves alone
// a conversation that is in use. Where a part of one goes, a word on that stays.
package prune

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/oa/oa/agent/recall"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/retain"
	"github.com/oa/oa/internal/store"
)

// All are kept for ever unless the owner says otherwise, since earlier releases promised that.
var (
	keepEvents        = config.Retention("retention.events", config.Forever, "Days to keep what a task showed, for the terminal's past and `oa export`.")
	keepArchives      = config.Retention("retention.archives", config.Forever, "Days to keep the whole of a tool's output that the model saw cut.")
	keepMedia         = config.Retention("retention.media", config.Forever, "Days to keep the pictures and screenshots in conversations.")
	keepConversations = config.Retention("retention.conversations", config.Forever, "Days after its last task until a conversation is deleted whole.")
)

// Settings returns the retentions of the history.
func Settings() []config.Setting {
	return []config.Setting{keepEvents, keepArchives, keepMedia, keepConversations}
}

// Tables come after those of the history and of recall.
var Tables = store.Tables{Part: "prune", Steps: []string{`
-- When each archived text was stored. The row goes with the text. One from before is as old as the result
-- that was cut from it, or as its conversation's last turn, or else counts from now.
CREATE TABLE archive_ages (archive INTEGER PRIMARY KEY, time INTEGER NOT NULL) STRICT;
INSERT INTO archive_ages SELECT id, coalesce(
	(SELECT time FROM recall_cuts WHERE archive = a.id), (SELECT max(started) FROM turns WHERE session = a.session), unixepoch() * 1000) FROM archive a;
CREATE TRIGGER archive_aged AFTER INSERT ON archive BEGIN INSERT INTO archive_ages VALUES (new.id, unixepoch() * 1000); END;
CREATE INDEX archive_by_session ON archive (session);
`}}

// A Pruner prunes the history of one store.
type Pruner struct {
	DB    *store.DB
	Index *recall.Index
	// WhileIdle calls change unless the conversation is in use, and lets no turn begin meanwhile.
	WhileIdle func(session string, change func() error) error
	// Forget drops what else is known of a conversation that is about to be deleted.
	Forget func(session string) error
}

// Prune runs one round, and names what it deleted. A kind that fails holds up no other.
func (p Pruner) Prune(ctx context.Context, r retain.Round) (deleted []string, err error) {
	forgot := false
	for _, kind := range []struct {
		key       config.Key[config.Days]
		one, many string
		indexed   bool
		prune     func(p Pruner, ctx context.Context, before int64) (int, error)
	}{
		{keepConversations, "conversation", "conversations", true, Pruner.conversations},
		{keepEvents, "task's events", "tasks' events", false, Pruner.events},
		{keepArchives, "archived output", "archived outputs", true, Pruner.archives},
		{keepMedia, "picture", "pictures", false, Pruner.pictures},
	} {
		before, limited := r.Before(kind.key)
		if !limited {
			continue
		}
		careful, failure := p.sparingMisdated(before, r.Now)
		var count int
		if failure == nil {
			count, failure = kind.prune(careful, ctx, before.UnixMilli())
		}
		if err = errors.Join(err, failure); count > 0 {
			deleted, forgot = append(deleted, english.Plural(count, kind.one, kind.many)), forgot || kind.indexed
		}
	}
	if forgot {
		err = errors.Join(err, p.Index.Pack(ctx))
	}
	return deleted, err
}

// sparingMisdated returns a Pruner that leaves alone the conversations which were held while the clock was behind.
// A turn is no older than one that was stored before it. Turns from the future prove nothing, or they would stop all pruning for years.
func (p Pruner) sparingMisdated(before, now time.Time) (Pruner, error) {
	misdated := map[string]bool{}
	err := p.DB.Each(func(rows *sql.Rows) error {
		var session string
		err := rows.Scan(&session)
		misdated[session] = true
		return err
	}, `SELECT session FROM turns WHERE started < ?1 AND id > (SELECT min(id) FROM turns WHERE started BETWEEN ?1 AND ?2)`,
		before.UnixMilli(), max(now.UnixMilli(), time.Now().UnixMilli()))
	whileIdle := p.WhileIdle
	p.WhileIdle = func(session string, change func() error) error {
		if misdated[session] {
			return nil
		}
		return whileIdle(session, change)
	}
	return p, err
}

// Newest returns when the last turn before a time began, or zero.
func (p Pruner) Newest(before time.Time) (newest time.Time, err error) {
	err = p.DB.Each(func(rows *sql.Rows) error {
		var started int64
		err := rows.Scan(&started)
		newest = time.UnixMilli(started)
		return err
	}, `SELECT started FROM turns WHERE started < ? ORDER BY id DESC LIMIT 1`, before.UnixMilli())
	return newest, err
}

// A row is something that may be deleted, and the conversation that it belongs to.
type row struct {
	id      int64
	session string
}

// each calls prune for the rows of a query, while their conversations are idle, and adds up its counts.
// The query selects an id and a conversation, in the order of the ids, from those above ?1. args follow from ?2.
func (p Pruner) each(ctx context.Context, prune func(row) (int, error), query string, args ...any) (total int, err error) {
	return eachRow(ctx, p.DB, func(r row) (count int, err error) {
		err = p.WhileIdle(r.session, func() (err error) {
			count, err = prune(r)
			return err
		})
		return count, err
	}, query, args...)
}

func eachRow(ctx context.Context, db *store.DB, prune func(row) (int, error), query string, args ...any) (total int, err error) {
	for after := int64(0); ; {
		var batch []row
		err := db.Each(func(rows *sql.Rows) error {
			var r row
			err := rows.Scan(&r.id, &r.session)
			batch = append(batch, r)
			return err
		}, query+` LIMIT 200`, append([]any{after}, args...)...)
		if err != nil || len(batch) == 0 {
			return total, err
		}
		for _, r := range batch {
			if ctx.Err() != nil {
				return total, ctx.Err()
			}
			count, err := prune(r)
			if total += count; err != nil {
				return total, err
			}
			after = r.id
		}
	}
}

// change runs statements that take the same argument, in one transaction. It counts as one deletion.
func (p Pruner) change(argument any, statements ...string) (int, error) {
	err := p.DB.Write(store.Committed, func(tx *sql.Tx) error {
		for _, statement := range statements {
			if _, err := tx.Exec(statement, argument); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	return 1, nil
}
