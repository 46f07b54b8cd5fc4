package chats

import (
	"database/sql"
	"slices"
	"strconv"
	"time"

	"github.com/oa/oa/telegram/access"
	"github.com/oa/oa/telegram/botapi"
	"github.com/oa/oa/telegram/desk"
)

// A job keeps the rank that it came with, but the owner may take that away at any time, as after losing the phone.
// So it is checked again before each step, at each call of its turn, and as its message grows.

// recheckPause is how long a growing message goes by the last check. Telegram shows no more than an edit a second.
const recheckPause = time.Second

// unreadablePause is the wait before the next try when something cannot be read.
const unreadablePause = 5 * time.Second

// lapsed reports whether all of some jobs have lost their rank. It fails while that cannot be known.
func (e *engine) lapsed(ch *chat, jobs ...*job) (bool, error) {
	owner, err := e.Desk.Caller(desk.Party{Rank: desk.Admin})
	if err != nil {
		return false, err
	}
	rules := access.RulesOf(owner.Settings)
	holdIn := func(id int64) bool {
		at := botapi.Chat{ID: id, Type: "private"}
		if ch.group() {
			at.Type = "supergroup"
		}
		return slices.ContainsFunc(jobs, func(j *job) bool {
			now := rules.Rank(j.Sender, at)
			return now == j.Rank || j.Rank == desk.Public && now != ""
		})
	}
	switch {
	case ch.admin:
		return rules.Admin != ch.place.Chat, nil
	case holdIn(ch.place.Chat):
		return false, nil
	}
	// A group's migration reaches the store, the settings and the engine one after the other.
	var current, former int64
	err = e.DB.Each(func(rows *sql.Rows) error { return rows.Scan(&current, &former) },
		`SELECT chat, former FROM telegram_chats WHERE name = ? AND former IS NOT NULL`, ch.name)
	if slices.Contains(rules.Allow, strconv.FormatInt(former, 10)) {
		current = former
	}
	return err == nil && (current == 0 || !holdIn(current)), err
}

// served reports whether a job's sender still has its rank. If not, the job is dropped, or put off until that is known.
func (e *engine) served(j *job) bool {
	lapsed, err := e.lapsed(j.chat, j)
	if err != nil {
		e.putOff(j, unreadablePause)
	} else if lapsed {
		j.finish()
		e.save(j.chat, j)
	}
	return err == nil && !lapsed
}

// checkRights ends a turn in silence once none of its senders has their rank. A followed one goes on, unseen.
// It reports whether they are known to have it.
func (e *engine) checkRights(t *turn) bool {
	t.moved, t.checked = false, time.Now()
	if t.revoked {
		return false
	}
	lapsed, err := e.lapsed(t.chat, t.jobs...)
	if t.revoked = lapsed; lapsed && t.session != t.chat.Follows {
		e.end(t, desk.Stopped)
	}
	return err == nil && !lapsed
}
