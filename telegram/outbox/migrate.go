package outbox

import (
	"database/sql"
	"fmt"
	"log/slog"
	"time"

	"github.com/oa/oa/internal/store"
)

// Migrate sends a group's waiting and future letters to the supergroup that it became. A second call does nothing.
// It waits for the group's request in flight. After a restart, Telegram's answer to a send tells of the move again.
func (o *Outbox) Migrate(from, to int64) error {
	o.mu.Lock()
	old := o.lane(from)
	o.mu.Unlock()
	old.turn <- struct{}{}
	defer func() { <-old.turn }()
	err := o.tables.db.Write(store.Committed, func(tx *sql.Tx) error {
		o.mu.Lock()
		to = o.current(to)
		valid := to != from && to != 0
		if valid {
			o.moved[from] = to
		}
		o.mu.Unlock()
		if !valid {
			return fmt.Errorf("chat %d cannot become chat %d", from, to)
		}
		return o.tables.move(tx, from, to)
	})
	if err != nil {
		return fmt.Errorf("move letters to a supergroup: %w", err)
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	l := o.lane(to)
	for _, d := range old.drafts {
		if letter := o.readdress(d.letter); l.draftOf(letter) == nil {
			l.drafts = append(l.drafts, &draft{letter: letter, after: d.after})
		}
	}
	for topic, t := range old.typists {
		if l.typists[topic] == nil {
			l.typists[topic], t.due = t, time.Time{}
		}
	}
	old.drafts, old.job, old.retry = nil, nil, backoff{}
	clear(old.typists)
	o.wake(old)
	o.wake(l)
	return nil
}

// follow acts on Telegram's word that a group has moved.
func (o *Outbox) follow(from, to int64) {
	if err := o.Migrate(from, to); err != nil {
		slog.Warn("telegram: cannot follow a group yet", "error", err)
	} else if o.hooks.Migrated != nil {
		o.hooks.Migrated(from, to)
	}
}

// current needs o.mu.
func (o *Outbox) current(chat int64) int64 {
	for o.moved[chat] != 0 {
		chat = o.moved[chat]
	}
	return chat
}

// readdress needs o.mu. In the supergroup, the id of the message to reply to is that of another one.
func (o *Outbox) readdress(letter Letter) Letter {
	if chat := o.current(letter.To.Chat); chat != letter.To.Chat {
		letter.To.Chat, letter.ReplyTo = chat, 0
	}
	return letter
}
