package remote

import (
	"database/sql"
	"errors"
	"strings"
	"time"

	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/telegram/botapi"
	"github.com/oa/oa/telegram/outbox"
)

// mostBounced is how many texts are kept for an admin who may have blocked the bot for good.
const mostBounced = 20

// Undelivered is for the outbox's hook of that name. A bot cannot write to someone who has never written to it,
// or has blocked it. What was meant for the admin is then kept until Reached.
func (r *Remote) Undelivered(letter outbox.Letter, cause error) {
	switch {
	case !botapi.Unreachable(cause):
	case strings.HasPrefix(letter.Key, outreachKey):
		report(r.keepBounced(letter.Text))
		r.work.Put(func() error {
			r.bounced = true
			return nil
		})
	case strings.HasPrefix(letter.Key, approvalKey):
		r.work.Put(func() error {
			r.unshown = append(r.unshown[max(len(r.unshown)-mostBounced, 0):], letter.Key)
			return nil
		})
	}
}

func (r *Remote) keepBounced(markdown string) error {
	return r.cfg.DB.Write(store.Synced, func(tx *sql.Tx) error {
		_, err := tx.Exec(`INSERT INTO telegram_held (bot, kind, at, text, bounced) VALUES (?, ?, ?, ?, 1)`, r.cfg.Bot, toldKind, time.Now().UnixMilli(), markdown)
		if err != nil {
			return err
		}
		_, err = tx.Exec(`DELETE FROM telegram_held WHERE id IN
			(SELECT id FROM telegram_held WHERE bot = ? AND bounced ORDER BY id DESC LIMIT -1 OFFSET ?)`, r.cfg.Bot, mostBounced)
		return err
	})
}

// Reached says that the admin has written in their private chat, which the bot can therefore write to. It never waits.
func (r *Remote) Reached() {
	r.work.Put(func() error { return errors.Join(r.showUnshown(), r.freeBounced()) })
}

func (r *Remote) freeBounced() error {
	if !r.bounced {
		return nil
	}
	err := r.cfg.DB.Exec(store.Committed, `UPDATE telegram_held SET bounced = 0 WHERE bot = ? AND bounced`, r.cfg.Bot)
	r.bounced, r.holding = err != nil, true
	return err
}

func (r *Remote) showUnshown() error {
	r.keyboards.Lock()
	defer r.keyboards.Unlock()
	for ; len(r.unshown) > 0; r.unshown = r.unshown[1:] {
		found, err := r.load(`state = 'open' AND key = ?`, r.unshown[0])
		if len(found) > 0 {
			err = r.save(nil, found[0], "")
		}
		if err != nil {
			return err
		}
	}
	return nil
}
