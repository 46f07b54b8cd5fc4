package remote

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/telegram/botapi"
	"github.com/oa/oa/telegram/outbox"
)

// ErrNoAdmin is Tell's error while there is nobody to tell.
var ErrNoAdmin = errors.New("the Telegram bot has no admin yet; name one with `/telegram --admin USERID`")

// The kinds of held outreach.
const toldKind, taskKind = "told", "task"

// The starts of a letter's key, and of the text of one that is late.
const outreachKey, heldSince = "outreach:", "🕒 _Held since "

// Tell sends Markdown to the admin's private chat, or holds it until the quiet hours end. It is stored when Tell returns,
// in one commit with also, which may be nil.
func (r *Remote) Tell(also func(*sql.Tx) error, markdown string) error {
	if strings.TrimSpace(markdown) == "" {
		return errors.New("there is nothing to tell")
	}
	return r.hold(also, heldText{kind: toldKind, text: markdown})
}

// hold stores outreach for sendDue. All of it takes this way, so that nothing overtakes what was held before.
func (r *Remote) hold(also func(*sql.Tx) error, h heldText) error {
	if r.cfg.Admin() == 0 {
		return ErrNoAdmin
	}
	defer r.work.Put(func() error {
		r.holding = true
		return nil
	})
	return r.cfg.DB.Write(store.Synced, func(tx *sql.Tx) error {
		_, err := tx.Exec(`INSERT INTO telegram_held (bot, kind, at, text, notice) VALUES (?, ?, ?, ?, ?)`, r.cfg.Bot, h.kind, time.Now().UnixMilli(), h.text, h.notice)
		if err != nil || also == nil {
			return err
		}
		return also(tx)
	})
}

// lookAgain is how often the clock and the settings are read while something is held. One long timer would
// miss a changed setting, and stand still while the computer sleeps.
const lookAgain = time.Minute

// sendDue sends the outreach whose time has come, and returns when to look again: never, if nothing waits.
func (r *Remote) sendDue(now time.Time) (next time.Time) {
	if r.holding {
		held, err := r.loadHeld()
		report(err)
		r.holding = len(held) > 0 || err != nil
	}
	if !r.holding && len(r.waiting) == 0 {
		return time.Time{}
	}
	settings, admin := r.cfg.Settings(), botapi.Place{Chat: r.cfg.Admin()}
	h, _ := parseHours(quietHours.Get(settings))
	later := now.Truncate(lookAgain).Add(lookAgain)
	if admin.Chat == 0 || r.quiet(h, now) {
		return later
	}
	if r.holding {
		if err := r.release(now, admin, settings, h); err != nil {
			report(err)
			next = later
		}
	}
	if tellApprovals.Get(settings) {
		next = earlier(next, r.showWaiting(now, admin, approvalGrace.Get(settings)))
	}
	return next
}

// earlier takes the zero time for never.
func earlier(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

type heldText struct {
	id, at     int64
	kind, text string
	// notice is the JSON of a Notice, without its Text.
	notice string
}

func (r *Remote) loadHeld() (list []heldText, err error) {
	err = r.cfg.DB.Each(func(rows *sql.Rows) error {
		var h heldText
		err := rows.Scan(&h.id, &h.at, &h.kind, &h.text, &h.notice)
		list = append(list, h)
		return err
	}, `SELECT id, at, kind, text, notice FROM telegram_held WHERE bot = ? AND NOT bounced ORDER BY id`, r.cfg.Bot)
	return list, err
}

// release hands all that is held to the outbox. The phone rings once for it.
func (r *Remote) release(now time.Time, admin botapi.Place, settings *config.Values, h hours) error {
	held, err := r.loadHeld()
	if err != nil || len(held) == 0 {
		return err
	}
	rung := false
	for _, one := range held {
		forget := func(tx *sql.Tx) error {
			_, err := tx.Exec(`DELETE FROM telegram_held WHERE id = ?`, one.id)
			return err
		}
		since := ""
		if at := time.UnixMilli(one.at); now.Sub(at) > lookAgain && !strings.HasPrefix(one.text, heldSince) {
			since = heldSince + at.In(r.zone(h)).Format("Mon 15:04") + "_\n\n"
		}
		var n Notice
		switch {
		case one.kind == taskKind && !tellTasks.Get(settings):
			err = r.cfg.Outbox.Post(forget)
		case json.Unmarshal([]byte(one.notice), &n) == nil:
			if n.To.Chat != admin.Chat {
				// Another has become the admin meanwhile.
				n.To = admin
			}
			n.Text, n.Silent, rung = one.text, n.Silent || rung, rung || !n.Silent
			err = r.sendNotice(forget, n, since)
		default:
			err = r.cfg.Outbox.Post(forget, outbox.Letter{To: admin, Key: fmt.Sprint(outreachKey, one.id), Text: since + one.text, Form: outbox.Markdown, Silent: rung})
			rung = true
		}
		if err != nil {
			return err
		}
	}
	r.holding = false
	return nil
}
