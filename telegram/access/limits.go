package access

import (
	"database/sql"
	"fmt"
	"time"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/telegram/botapi"
)

// admissionsKept is longer than Telegram keeps an update, so that a message which is handled again is known.
const admissionsKept = 48 * time.Hour

// today is the owner's day, which ends at their midnight.
func today() string { return time.Now().Format(time.DateOnly) }

// Admit counts a message of the public against its sender's limits. Call it once for an album.
// A refusal comes with a notice for the sender, in plain text, only the first time: a flood must not be answered by one.
// A message that was admitted before a crash is admitted again, and counts once.
func (k *Keeper) Admit(m *botapi.Message) (admitted bool, notice string, err error) {
	c, err := k.owner()
	if err != nil {
		return false, "", err
	}
	user := person(m)
	// The rate goes by when messages were sent: those that gathered while oa was down are no flood.
	sent := m.Date
	if sent <= 0 {
		sent = time.Now().Unix()
	}
	err = k.db.Write(store.Committed, func(tx *sql.Tx) error {
		var known bool
		var recent int
		if err := tx.QueryRow(`SELECT coalesce(max(chat = ?3 AND message = ?4), 0), coalesce(sum(sent > ?5 - 60 AND sent <= ?5), 0)
			FROM telegram_admitted WHERE bot = ?1 AND user = ?2`, k.bot, user, m.Chat.ID, m.ID, sent).Scan(&known, &recent); err != nil {
			return err
		}
		if admitted = known; known {
			return nil
		}
		u, err := k.usage(tx, user)
		if err != nil {
			return err
		}
		switch rate := messagesPerMinute.Get(c.Settings); {
		case u.exhausted(c.Settings) != "":
			notice, err = k.tellOfTokens(tx, u, c.Settings)
		case rate > 0 && recent >= rate && sent-u.toldOfRate >= 60:
			notice = fmt.Sprintf("That is too fast: I take %d a minute from each person. Wait a minute, and send the rest again.", rate)
			_, err = tx.Exec(`INSERT INTO telegram_usage (bot, user, day, told_of_rate) VALUES (?1, ?2, ?3, ?4)
				ON CONFLICT DO UPDATE SET told_of_rate = ?4`, k.bot, user, today(), sent)
		case rate == 0 || recent < rate:
			admitted, err = true, k.record(tx, m, sent)
		}
		return err
	})
	if err != nil {
		return false, "", err
	}
	return admitted, notice, nil
}

func (k *Keeper) record(tx *sql.Tx, m *botapi.Message, sent int64) error {
	if _, err := tx.Exec(`DELETE FROM telegram_admitted WHERE sent < ?`, sent-int64(admissionsKept.Seconds())); err != nil {
		return err
	}
	if _, err := tx.Exec(`DELETE FROM telegram_usage WHERE bot = ? AND day < ?`, k.bot, today()); err != nil {
		return err
	}
	_, err := tx.Exec(`INSERT INTO telegram_admitted VALUES (?, ?, ?, ?, ?)`, k.bot, person(m), m.Chat.ID, m.ID, sent)
	return err
}

// Spend adds the tokens of one request to the day of a user of the public. When that uses up their share, or all the public's,
// spent is set and the turn should be stopped; notice is as for Admit.
func (k *Keeper) Spend(user int64, tokens int) (spent bool, notice string, err error) {
	c, err := k.owner()
	if err != nil {
		return false, "", err
	}
	err = k.db.Write(store.Committed, func(tx *sql.Tx) error {
		if _, err := tx.Exec(`INSERT INTO telegram_usage (bot, user, day, tokens) VALUES (?1, ?2, ?3, ?4)
			ON CONFLICT DO UPDATE SET tokens = tokens + ?4`, k.bot, user, today(), max(tokens, 0)); err != nil {
			return err
		}
		u, err := k.usage(tx, user)
		if spent = u.exhausted(c.Settings) != ""; spent && err == nil {
			notice, err = k.tellOfTokens(tx, u, c.Settings)
		}
		return err
	})
	return spent, notice, err
}

// A usage is one user's day.
type usage struct {
	user           int64
	tokens, public int
	toldOfTokens   bool
	toldOfRate     int64
}

func (k *Keeper) usage(tx *sql.Tx, user int64) (u usage, err error) {
	u.user = user
	err = tx.QueryRow(`SELECT coalesce(sum(tokens), 0), coalesce(sum(tokens * (user = ?3)), 0),
		coalesce(max(told_of_tokens * (user = ?3)), 0), coalesce(max(told_of_rate * (user = ?3)), 0)
		FROM telegram_usage WHERE bot = ?1 AND day = ?2`, k.bot, today(), user).Scan(&u.public, &u.tokens, &u.toldOfTokens, &u.toldOfRate)
	return u, err
}

// exhausted says which share is used up, if one is.
func (u usage) exhausted(settings *config.Values) string {
	if limit := tokensPerDay.Get(settings); limit > 0 && u.tokens >= limit {
		return "You have used up your share for today."
	}
	if limit := publicTokensPerDay.Get(settings); limit > 0 && u.public >= limit {
		return "I have done all that I may for today."
	}
	return ""
}

func (k *Keeper) tellOfTokens(tx *sql.Tx, u usage, settings *config.Values) (string, error) {
	if u.toldOfTokens {
		return "", nil
	}
	_, err := tx.Exec(`INSERT INTO telegram_usage (bot, user, day, told_of_tokens) VALUES (?, ?, ?, 1)
		ON CONFLICT DO UPDATE SET told_of_tokens = 1`, k.bot, u.user, today())
	now := time.Now()
	midnight := time.Date(now.Year(), now.Month(), now.Day()+1, 0, 0, 0, 0, now.Location())
	wait := "within an hour"
	if hours := int((midnight.Sub(now) + time.Hour - 1) / time.Hour); hours > 1 {
		wait = fmt.Sprintf("in %d hours", hours)
	}
	return u.exhausted(settings) + " I answer again " + wait + ".", err
}

// PublicTokens returns what the public has spent today, and what it may; 0 is no limit.
func (k *Keeper) PublicTokens() (spent, limit int, err error) {
	c, err := k.owner()
	if err != nil {
		return 0, 0, err
	}
	err = k.db.Each(func(rows *sql.Rows) error { return rows.Scan(&spent) },
		`SELECT coalesce(sum(tokens), 0) FROM telegram_usage WHERE bot = ? AND day = ?`, k.bot, today())
	return spent, publicTokensPerDay.Get(c.Settings), err
}
