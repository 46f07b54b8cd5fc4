package remote

import (
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/oa/oa/telegram/botapi"
	"github.com/oa/oa/telegram/markup"
	"github.com/oa/oa/telegram/outbox"
)

type kind string

const (
	pickerKind   kind = "picker"
	questionKind kind = "question"
	cardKind     kind = "card"
	noticeKind   kind = "notice"
)

type state string

const (
	open   state = "open"
	closed state = "closed"
	// lapsed is a card that a restart of the bridge closed. If the daemon lived on, its approval is heard again.
	lapsed state = "lapsed"
)

// A keyboard is a message with buttons, of which one can be pressed.
type keyboard struct {
	// ID is random, and the start of each button's data. Key is that of the letter.
	ID, Key string
	Kind    kind
	State   state
	Expires time.Time
	To      botapi.Place
	ReplyTo int64
	// Text is Markdown.
	Text    string
	Options []option
	Silent  bool `json:",omitempty"`
	// Page is the one of a picker that shows.
	Page int
	// Ref is a Question's, or the ID of a card's approval in its Session.
	Ref, Session string
	// Press is the ID of the query that chose the option with the index Chosen.
	Press  string
	Chosen int
}

// An option's Value is a picker's or a notice's command, or else an answer.
type option struct {
	Label, Value string
	Detail       string `json:",omitempty"`
	Current      bool   `json:",omitempty"`
}

// keptClosed is how long a row outlives its buttons, for a press that is handled again after a long time down.
const keptClosed = 7 * 24 * time.Hour

// present stores and sends a new keyboard, unless its key has one. Either way, also runs.
func (r *Remote) present(also func(*sql.Tx) error, k keyboard, life time.Duration) error {
	r.keyboards.Lock()
	defer r.keyboards.Unlock()
	k.ID, k.State, k.Expires = rand.Text(), open, time.Now().Add(life)
	if k.Key == "" {
		k.Key = "buttons:" + rand.Text()
	}
	known, err := r.load(`key = ?`, k.Key)
	switch {
	case err != nil:
		return err
	case len(known) == 0 || known[0].State == lapsed:
		return r.save(also, k, "")
	case also != nil:
		return r.cfg.Outbox.Post(also)
	}
	return nil
}

// shut takes the buttons away, and ends the message with a line of Markdown.
func (r *Remote) shut(k keyboard, as state, outcome string) error {
	k.State = as
	return r.save(nil, k, outcome)
}

// save stores a keyboard and its message as they now are, in one commit.
func (r *Remote) save(also func(*sql.Tx) error, k keyboard, outcome string) error {
	letter := outbox.Letter{To: k.To, Key: k.Key, ReplyTo: k.ReplyTo, Form: outbox.Markdown, Silent: k.Silent}
	text := strings.TrimRight(markup.CloseFence(k.Text), "\n")
	switch {
	case k.State != open:
		// If the outbox no longer knows the message, a new one is no cause to ring.
		letter.Text, letter.Silent = text+"\n\n"+outcome, true
		k.Text = ""
	case k.Kind == pickerKind:
		letter.Text, letter.Buttons = text+k.legend(), k.page()
	default:
		letter.Text, letter.Buttons = text, slices.Collect(slices.Chunk(k.buttons(0, len(k.Options)), 2))
	}
	body, err := json.Marshal(k)
	if err != nil {
		return err
	}
	return r.cfg.Outbox.Post(func(tx *sql.Tx) error {
		if _, err := tx.Exec(`DELETE FROM telegram_keyboards WHERE expires < ?`, time.Now().Add(-keptClosed).UnixMilli()); err != nil {
			return err
		}
		_, err := tx.Exec(`REPLACE INTO telegram_keyboards VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
			r.cfg.Bot, k.Key, k.ID, k.Kind, k.State, k.Session, k.Expires.UnixMilli(), string(body))
		if err != nil || also == nil {
			return err
		}
		return also(tx)
	}, letter)
}

// load returns this bot's keyboards for which a condition holds.
func (r *Remote) load(condition string, args ...any) (found []keyboard, err error) {
	err = r.cfg.DB.Each(func(rows *sql.Rows) error {
		var body []byte
		var k keyboard
		if err := rows.Scan(&body); err != nil {
			return err
		}
		if err := json.Unmarshal(body, &k); err != nil {
			return fmt.Errorf("read a message's buttons: %w", err)
		}
		found = append(found, k)
		return nil
	}, `SELECT body FROM telegram_keyboards WHERE `+condition+` AND bot = ?`, append(args, r.cfg.Bot)...) //nolint:gosec // Each condition is a constant.
	return found, err
}

// A button's data is its keyboard's ID, one of these, and a number.
const chooses, turns = ".", "/"

func (k keyboard) buttons(from, to int) (list []botapi.Button) {
	for i := from; i < to; i++ {
		label := k.Options[i].Label
		if k.Options[i].Current {
			label = currentMark + label
		}
		list = append(list, botapi.Button{Label: label, Data: k.ID + chooses + strconv.Itoa(i)})
	}
	return list
}

// parseData returns no id for data that no button has.
func parseData(data string) (id, action string, number int) {
	at := strings.IndexAny(data, chooses+turns)
	number, err := strconv.Atoi(data[at+1:])
	if at < 0 || err != nil || number < 0 {
		return "", "", 0
	}
	return data[:at], data[at : at+1], number
}
