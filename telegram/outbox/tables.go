package outbox

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/telegram/botapi"
)

// Tables are the outbox's share of the store. Times are Unix milliseconds.
var Tables = store.Tables{Part: "telegram-outbox", Steps: []string{`
CREATE TABLE telegram_letters (
	id INTEGER PRIMARY KEY AUTOINCREMENT,
	bot INTEGER NOT NULL, chat INTEGER NOT NULL, topic INTEGER NOT NULL,
	key TEXT NOT NULL, body TEXT NOT NULL, posted INTEGER NOT NULL
);
CREATE INDEX telegram_letters_in_order ON telegram_letters (bot, chat, id);
CREATE TABLE telegram_shown (
	bot INTEGER NOT NULL, name TEXT NOT NULL, chat INTEGER NOT NULL, topic INTEGER NOT NULL,
	record TEXT NOT NULL, used INTEGER NOT NULL,
	PRIMARY KEY (bot, name, chat, topic)
) WITHOUT ROWID;
CREATE TABLE telegram_holds (
	bot INTEGER NOT NULL, chat INTEGER NOT NULL, since INTEGER NOT NULL, until INTEGER NOT NULL,
	PRIMARY KEY (bot, chat)
) WITHOUT ROWID;`}}

// A posted letter is one in the store. A draft is one with no id.
type posted struct {
	id int64
	Letter
	Spooled *spooled `json:"file,omitempty"`
}

func (p posted) blank() bool { return p.Spooled == nil && strings.TrimSpace(p.Text) == "" }

const keyedName = "key "

// recordName names the record of what the chat shows of the letter.
func (p posted) recordName() string {
	if p.Key != "" {
		return keyedName + p.Key
	}
	return "letter " + strconv.FormatInt(p.id, 10)
}

// tables are one bot's rows.
type tables struct {
	db  *store.DB
	bot int64
}

func (t tables) insert(tx *sql.Tx, p posted) (id int64, err error) {
	body, err := json.Marshal(p)
	if err != nil {
		return 0, err
	}
	err = tx.QueryRow(`INSERT INTO telegram_letters (bot, chat, topic, key, body, posted) VALUES (?, ?, ?, ?, ?, ?) RETURNING id`,
		t.bot, p.To.Chat, p.To.Topic, p.Key, string(body), time.Now().UnixMilli()).Scan(&id)
	return id, err
}

// front returns a chat's oldest letter, followed by the later ones for the same place and key.
func (t tables) front(chat int64) (letters []posted, err error) {
	err = t.db.Each(func(rows *sql.Rows) error {
		var body []byte
		p := posted{Letter: Letter{To: botapi.Place{Chat: chat}}}
		if err := rows.Scan(&p.id, &p.To.Topic, &p.Key, &body); err != nil {
			return err
		}
		if err := json.Unmarshal(body, &p); err != nil {
			// The chat's later letters must not wait for ever behind this one.
			p.Text, p.Form, p.Buttons, p.Spooled = "A stored reply was damaged and cannot be shown.", Plain, nil, nil
		}
		letters = append(letters, p)
		return nil
	}, `WITH first AS (SELECT id, topic, key FROM telegram_letters WHERE bot = ?1 AND chat = ?2 ORDER BY id LIMIT 1)
		SELECT l.id, l.topic, l.key, l.body FROM first, telegram_letters l
		WHERE l.bot = ?1 AND l.chat = ?2 AND (l.id = first.id OR first.key != '' AND l.key = first.key AND l.topic = first.topic)
		ORDER BY l.id`, t.bot, chat)
	return letters, err
}

// settle removes letters that share a record, and keeps the record only if a later letter can name it.
func (t tables) settle(letters []posted, r *record) error {
	return t.db.Write(store.Committed, func(tx *sql.Tx) error {
		for _, p := range letters {
			if _, err := tx.Exec(`DELETE FROM telegram_letters WHERE id = ?`, p.id); err != nil {
				return err
			}
		}
		p := letters[0]
		if p.Key != "" && len(r.Messages)+len(r.Stale) > 0 {
			return t.putRecord(tx, p.recordName(), p.To, r)
		}
		_, err := tx.Exec(`DELETE FROM telegram_shown WHERE bot = ? AND name = ? AND chat = ? AND topic = ?`,
			t.bot, p.recordName(), p.To.Chat, p.To.Topic)
		return err
	})
}

func (t tables) record(p posted) (*record, error) {
	r := &record{}
	err := t.db.Each(func(rows *sql.Rows) error { return scanRecord(rows, r) },
		`SELECT record FROM telegram_shown WHERE bot = ? AND name = ? AND chat = ? AND topic = ?`,
		t.bot, p.recordName(), p.To.Chat, p.To.Topic)
	return r, err
}

// scanRecord takes a damaged record for an empty one, which repeats a letter and does not lose it.
func scanRecord(rows *sql.Rows, r *record, more ...any) error {
	var text []byte
	if err := rows.Scan(append([]any{&text}, more...)...); err != nil {
		return err
	}
	if json.Unmarshal(text, r) != nil {
		*r = record{}
	}
	return nil
}

func (t tables) saveRecord(p posted, r *record) error {
	return t.db.Write(store.Committed, func(tx *sql.Tx) error { return t.putRecord(tx, p.recordName(), p.To, r) })
}

func (t tables) putRecord(tx *sql.Tx, name string, at botapi.Place, r *record) error {
	text, err := json.Marshal(r)
	if err != nil {
		return err
	}
	_, err = tx.Exec(`INSERT OR REPLACE INTO telegram_shown (bot, name, chat, topic, record, used) VALUES (?, ?, ?, ?, ?, ?)`,
		t.bot, name, at.Chat, at.Topic, string(text), time.Now().UnixMilli())
	return err
}

// placesOf returns where a key is shown or waits to be.
func (t tables) placesOf(key string) (places []botapi.Place, err error) {
	err = t.db.Each(func(rows *sql.Rows) error {
		var at botapi.Place
		err := rows.Scan(&at.Chat, &at.Topic)
		places = append(places, at)
		return err
	}, `SELECT chat, topic FROM telegram_letters WHERE bot = ?1 AND key = ?2
		UNION SELECT chat, topic FROM telegram_shown WHERE bot = ?1 AND name = ?3`, t.bot, key, keyedName+key)
	return places, err
}

func (t tables) newestByChat() (map[int64]int64, error) {
	newest := map[int64]int64{}
	return newest, t.db.Each(func(rows *sql.Rows) error {
		var chat, id int64
		err := rows.Scan(&chat, &id)
		newest[chat] = id
		return err
	}, `SELECT chat, max(id) FROM telegram_letters WHERE bot = ? GROUP BY chat`, t.bot)
}

func (t tables) waiting() (count int, oldest time.Time, err error) {
	var millis int64
	err = t.db.Each(func(rows *sql.Rows) error { return rows.Scan(&count, &millis) },
		`SELECT count(*), coalesce(min(posted), 0) FROM telegram_letters WHERE bot = ?`, t.bot)
	if count > 0 {
		oldest = time.UnixMilli(millis)
	}
	return count, oldest, err
}

func (t tables) hold(chat int64, wait time.Duration) error {
	// The next millisecond, so that rounding never shortens the wait.
	since := time.Now().UnixMilli() + 1
	return t.db.Exec(store.Committed, `INSERT OR REPLACE INTO telegram_holds (bot, chat, since, until) VALUES (?, ?, ?, ?)`,
		t.bot, chat, since, since+wait.Milliseconds())
}

// holds returns how long each chat is still held. A clock that was set back cannot make that more than the whole wait.
func (t tables) holds() (map[int64]time.Duration, error) {
	left := map[int64]time.Duration{}
	return left, t.db.Each(func(rows *sql.Rows) error {
		var chat, millis int64
		err := rows.Scan(&chat, &millis)
		left[chat] = time.Duration(millis) * time.Millisecond
		return err
	}, `SELECT chat, until - max(since, ?2) FROM telegram_holds WHERE bot = ?1 AND until > ?2`, t.bot, time.Now().UnixMilli())
}

// move hands a chat's letters and records to another. A message's id means another message there, so none is kept.
func (t tables) move(tx *sql.Tx, from, to int64) error {
	type named struct {
		name  string
		topic int64
		record
	}
	rows, err := tx.Query(`DELETE FROM telegram_shown WHERE bot = ? AND chat = ? RETURNING record, name, topic`, t.bot, from)
	if err != nil {
		return err
	}
	defer rows.Close()
	var records []named
	for rows.Next() {
		var n named
		if err := scanRecord(rows, &n.record, &n.name, &n.topic); err != nil {
			return err
		}
		records = append(records, n)
	}
	if err := rows.Err(); err != nil {
		return err
	}
	for _, n := range records {
		var taken bool
		err := tx.QueryRow(`SELECT count(*) > 0 FROM telegram_shown WHERE bot = ? AND name = ? AND chat = ? AND topic = ?`,
			t.bot, n.name, to, n.topic).Scan(&taken)
		if err == nil && !taken {
			n.forgetIDs()
			err = t.putRecord(tx, n.name, botapi.Place{Chat: to, Topic: n.topic}, &n.record)
		}
		if err != nil {
			return err
		}
	}
	_, err = tx.Exec(`UPDATE telegram_letters SET chat = ?, body = iif(json_valid(body), json_remove(body, '$.replyTo'), body)
		WHERE bot = ? AND chat = ?`, to, t.bot, from)
	return err
}

// prune deletes, for every bot, the holds that are over and the records unused since a time that no letter can still need.
func (t tables) prune(unusedSince time.Time) error {
	return t.db.Write(store.Committed, func(tx *sql.Tx) error {
		if _, err := tx.Exec(`DELETE FROM telegram_holds WHERE until < ?`, time.Now().UnixMilli()); err != nil {
			return err
		}
		_, err := tx.Exec(`DELETE FROM telegram_shown AS s WHERE used < ?
			AND NOT EXISTS (SELECT 1 FROM telegram_letters l WHERE l.bot = s.bot AND l.chat = s.chat)`, unusedSince.UnixMilli())
		return err
	})
}

// spooledNames returns the copies that the letters of any bot wait to send.
func (t tables) spooledNames() (map[string]bool, error) {
	names := map[string]bool{}
	err := t.db.Each(func(rows *sql.Rows) error {
		var name sql.NullString
		err := rows.Scan(&name)
		names[name.String] = true
		return err
	}, `SELECT json_extract(body, '$.file.copy') FROM telegram_letters WHERE json_valid(body)`)
	if err != nil {
		return nil, fmt.Errorf("list the files that wait: %w", err)
	}
	return names, nil
}
