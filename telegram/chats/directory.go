package chats

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"strings"

	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/telegram/botapi"
	"github.com/oa/oa/telegram/desk"
)

// enter returns the name of the chat at a place, and makes the chat if it is new. The admin's private chat is another than the
// one that the same person has with lesser rights, so that a former admin keeps nothing of the owner's.
func (c *Chats) enter(tx *sql.Tx, at botapi.Place, rank desk.Rank) (name string, err error) {
	admin := rank == desk.Admin
	err = tx.QueryRow(`SELECT name FROM telegram_chats WHERE bot = ? AND chat = ? AND topic = ? AND admin = ? ORDER BY rowid LIMIT 1`,
		c.cfg.Bot.ID, at.Chat, at.Topic, admin).Scan(&name)
	if !errors.Is(err, sql.ErrNoRows) {
		return name, err
	}
	kind := "c"
	if admin {
		kind = "a"
	}
	name = strings.ReplaceAll(fmt.Sprintf("b%d%s%dt%d", c.cfg.Bot.ID, kind, at.Chat, at.Topic), "-", "n")
	_, err = tx.Exec(`INSERT OR IGNORE INTO telegram_chats (name, bot, chat, topic, admin) VALUES (?, ?, ?, ?, ?)`,
		name, c.cfg.Bot.ID, at.Chat, at.Topic, admin)
	return name, err
}

func (c *Chats) stored(condition string, args ...any) (chats []*chat, err error) {
	err = c.cfg.DB.Each(func(rows *sql.Rows) error {
		ch, thread := &chat{}, []byte(nil)
		if err := rows.Scan(&ch.name, &ch.place.Chat, &ch.place.Topic, &ch.admin, &thread); err != nil {
			return err
		}
		if err := json.Unmarshal(thread, &ch.thread); err != nil {
			log.Printf("telegram: the record of chat %s is damaged, so it begins a new conversation: %v", ch.name, err)
		}
		chats = append(chats, ch)
		return nil
	}, `SELECT name, chat, topic, admin, thread FROM telegram_chats WHERE `+condition+` AND bot = ?`, append(args, c.cfg.Bot.ID)...)
	return chats, err
}

func (ch *chat) write(tx *sql.Tx) error {
	thread, err := json.Marshal(ch.thread)
	if err == nil {
		_, err = tx.Exec(`UPDATE telegram_chats SET thread = ?, following = ? WHERE name = ?`, string(thread), ch.Follows+ch.Watching != "", ch.name)
	}
	return err
}

// PlaceOf returns where the chat that a desk.Party names is now.
func (c *Chats) PlaceOf(chat string) (botapi.Place, bool) {
	found, err := c.stored(`name = ?`, chat)
	if err != nil || len(found) == 0 {
		return botapi.Place{}, false
	}
	return found[0].place, true
}

// Titles returns those of the groups in which a bot has answered, by id. It works while the bridge is off.
func Titles(db *store.DB, bot botapi.User) (map[int64]string, error) {
	groups, err := (&Chats{cfg: Config{DB: db, Bot: bot}}).stored(`chat < 0`)
	titles := map[int64]string{}
	for _, ch := range groups {
		if ch.Label != "" {
			titles[ch.place.Chat] = strings.TrimSuffix(ch.Label, fmt.Sprintf(" #%d", ch.place.Topic))
		}
	}
	return titles, err
}

// Migrate moves a group's conversation, its place in the allow list and its waiting letters to the supergroup that it became.
// Doing so twice is harmless.
func (c *Chats) Migrate(from, to int64) error {
	// The settings come last: until the store has the new id, a waiting message would seem to be from a group that is not served.
	if err := c.moveChats(from, to); err != nil {
		return err
	}
	return c.cfg.Access.Migrate(from, to)
}

func (c *Chats) moveChats(from, to int64) error {
	// A group that was never served has nothing to move, and must not cost a row.
	found, err := c.stored(`(chat = ? OR former = ?)`, from, from)
	if err != nil || len(found) == 0 {
		return err
	}
	if err := c.cfg.Outbox.Migrate(from, to); err != nil {
		return err
	}
	err = c.cfg.DB.Exec(store.Synced, `UPDATE telegram_chats SET former = chat, chat = ? WHERE bot = ? AND chat = ?`, to, c.cfg.Bot.ID, from)
	if e := c.engine.Load(); e != nil && err == nil {
		e.do(func() { e.move(from, to) })
	}
	return err
}

// successor returns a group's id as it is now. A send can learn of a migration before the group's last messages are polled.
func (c *Chats) successor(group int64) (int64, error) {
	found, err := c.stored(`former = ?`, group)
	if len(found) > 0 {
		return found[0].place.Chat, err
	}
	return group, err
}

func (e *engine) move(from, to int64) {
	for _, ch := range e.chats {
		if ch.place.Chat == from {
			ch.stopTyping()
			ch.place.Chat = to
		}
	}
}
