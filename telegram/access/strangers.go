package access

import (
	"database/sql"
	"strings"
	"time"
	"unicode"

	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/telegram/botapi"
)

const strangersKept = 8

// A Stranger is someone who addressed the bot and was not served. Nothing of what they wrote is kept.
type Stranger struct {
	User int64
	// Group is 0 for a private chat.
	Group int64
	// Name and Title, the group's, are theirs to choose. They are short, and safe to print.
	Name, Title string
	Seen        time.Time
}

func (k *Keeper) noteStranger(m *botapi.Message) error {
	if _, addressed := k.Address(m); !addressed || person(m) == 0 {
		return nil
	}
	return k.noteSender(m)
}

// noteSender keeps the names of a message's sender and group.
func (k *Keeper) noteSender(m *botapi.Message) error {
	name := strings.TrimSpace(m.From.FirstName + " " + m.From.LastName)
	if m.From.Username != "" {
		name = "@" + m.From.Username
	}
	var chat botapi.Chat
	if !private(m.Chat) {
		chat = m.Chat
	}
	return k.db.Write(store.Committed, func(tx *sql.Tx) error {
		if _, err := tx.Exec(`REPLACE INTO telegram_strangers VALUES (?, ?, ?, ?, ?, ?)`,
			k.bot, m.From.ID, chat.ID, printable(name), printable(chat.Title), time.Now().Unix()); err != nil {
			return err
		}
		_, err := tx.Exec(`DELETE FROM telegram_strangers WHERE bot = ?1 AND rowid NOT IN
			(SELECT rowid FROM telegram_strangers WHERE bot = ?1 ORDER BY rowid DESC LIMIT ?2)`, k.bot, strangersKept)
		return err
	})
}

// printable keeps a name from moving the cursor, turning the line round, or filling it.
func printable(name string) string {
	const longest = 32
	runes := []rune(strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return -1
		}
		return r
	}, name))
	if len(runes) > longest {
		return string(runes[:longest-1]) + "…"
	}
	return string(runes)
}

// Strangers lists the last who were turned away and still would be, newest first.
func (k *Keeper) Strangers() (strangers []Stranger, err error) {
	rules := k.Rules()
	err = k.db.Each(func(rows *sql.Rows) error {
		var s Stranger
		var seen int64
		if err := rows.Scan(&s.User, &s.Group, &s.Name, &s.Title, &seen); err != nil {
			return err
		}
		s.Seen = time.Unix(seen, 0)
		chat := botapi.Chat{ID: s.User, Type: "private"}
		if s.Group != 0 {
			chat = botapi.Chat{ID: s.Group, Type: "group"}
		}
		if rules.Rank(s.User, chat) == "" {
			strangers = append(strangers, s)
		}
		return nil
	}, `SELECT user, chat, name, title, seen FROM telegram_strangers WHERE bot = ? ORDER BY rowid DESC`, k.bot)
	return strangers, err
}

// Titles returns those of the groups that were lately turned away, opened or closed, by id.
func (k *Keeper) Titles() (map[int64]string, error) {
	titles := map[int64]string{}
	return titles, k.db.Each(func(rows *sql.Rows) error {
		var group int64
		var title string
		err := rows.Scan(&group, &title)
		titles[group] = title
		return err
	}, `SELECT chat, title FROM telegram_strangers WHERE bot = ? AND chat != 0 ORDER BY rowid`, k.bot)
}
