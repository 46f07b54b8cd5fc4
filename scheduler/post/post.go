// Package post keeps notices in state.db until they have reached the owner.
//
// A notice is stored in the transaction of whatever caused it, and is offered until the desk says that it was seen: at once, whenever
// a way to the owner opens, and at the next start. A crash can therefore repeat one, under the same key, but never lose one.
package post

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"sync"
	"sync/atomic"
	"time"

	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/scheduler/alarm"
	"github.com/oa/oa/scheduler/desk"
)

// Tables hold the notices. One that is settled keeps only its key, so that it cannot be put again.
var Tables = store.Tables{Part: "post", Steps: []string{`
CREATE TABLE notices (
	id       INTEGER PRIMARY KEY AUTOINCREMENT,
	key      TEXT NOT NULL UNIQUE,
	way      TEXT NOT NULL,
	source   TEXT NOT NULL,
	history  TEXT NOT NULL,
	priority TEXT NOT NULL,
	notice   TEXT NOT NULL,
	folded   INTEGER NOT NULL DEFAULT 0,
	settled  INTEGER
);
CREATE INDEX notices_unseen ON notices (way, id) WHERE settled IS NULL;
CREATE INDEX notices_source ON notices (source, priority, id) WHERE settled IS NULL;`}}

// A Desk is the part of desk.Desk that reaches the owner.
type Desk interface {
	Deliver(ctx context.Context, n desk.Notice) (seen bool, err error)
	Reachable(opened func()) (stop func())
	Owed(list func() []desk.Notice, shown func(key string) error)
}

// Config is what an Office works with.
type Config struct {
	DB    *store.DB
	Desk  Desk
	Clock alarm.Clock
}

// An Office holds the notices. Its methods may be called from any goroutine, also before Serve.
type Office struct {
	db    *store.DB
	desk  Desk
	clock alarm.Clock
	bell  chan struct{}
	// opened is set from the opening of a way until Serve has noticed.
	opened atomic.Bool
	// started greets the start once. The command that started the daemon may ask before Serve has begun.
	started sync.Once

	mu       sync.Mutex
	greeters []func(Arrival)
	// round counts the times that all unseen notices were to be offered anew.
	round  int
	offers map[int64]offer
}

// New returns an office, which the desk may ask for unseen notices from now on.
func New(c Config) *Office {
	o := &Office{db: c.DB, desk: c.Desk, clock: c.Clock, bell: make(chan struct{}, 1), offers: map[int64]offer{}}
	c.Desk.Owed(o.owed, o.settle)
	return o
}

// A Source is something that sends notices again and again, such as a job.
type Source struct {
	// Name is its own for good, such as "job/12".
	Name string
	// History is the slash command that shows what its earlier notices said, if there is one.
	History string
}

// keptApart is how many unseen notices of one source and priority stay whole.
const keptApart = 3

// Put stores a notice in the caller's transaction. Call Ring after the commit. A key that has been put before is ignored.
func (o *Office) Put(tx *sql.Tx, n desk.Notice) error { return o.PutFrom(tx, Source{}, n) }

// PutFrom is Put for a notice that Withdraw can find. Of a source's unseen notices of one priority only the newest few are kept,
// and the first of those says how many went before.
func (o *Office) PutFrom(tx *sql.Tx, from Source, n desk.Notice) error {
	if n.Key == "" {
		return fmt.Errorf("the notice %q has no key", n.Title)
	}
	if n.At.IsZero() {
		n.At = o.clock.Now()
	}
	body, err := json.Marshal(n)
	if err != nil {
		return fmt.Errorf("store the notice %q: %w", n.Title, err)
	}
	priority := cmp.Or(n.Priority, "normal")
	_, err = tx.Exec(`INSERT INTO notices (key, way, source, history, priority, notice) VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (key) DO NOTHING`,
		n.Key, string(n.To.Via)+"/"+n.To.Chat, from.Name, from.History, priority, string(body))
	if err != nil || from.Name == "" {
		return err
	}
	return o.fold(tx, from.Name, priority)
}

// fold keeps priorities apart, so that routine results never push out the word that a job was paused.
func (o *Office) fold(tx *sql.Tx, source, priority string) error {
	const alike = ` FROM notices WHERE settled IS NULL AND source = ?1 AND priority = ?2 `
	var first, older int64
	err := tx.QueryRow(`SELECT id`+alike+`ORDER BY id DESC LIMIT 1 OFFSET ?3`, source, priority, keptApart-1).Scan(&first)
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	} else if err != nil {
		return err
	}
	if err := tx.QueryRow(`SELECT coalesce(sum(folded + 1), 0)`+alike+`AND id < ?3`, source, priority, first).Scan(&older); err != nil {
		return err
	}
	if _, err := tx.Exec(`UPDATE notices SET folded = folded + ? WHERE id = ?`, older, first); err != nil {
		return err
	}
	_, err = tx.Exec(`UPDATE notices SET notice = '', settled = ?4 WHERE id IN (SELECT id`+alike+`AND id < ?3)`,
		source, priority, first, o.clock.Now().UnixMilli())
	return err
}

// Withdraw takes back a source's unseen notices, and says whether there were any.
func (o *Office) Withdraw(tx *sql.Tx, source string) (bool, error) {
	result, err := tx.Exec(`UPDATE notices SET notice = '', settled = ? WHERE settled IS NULL AND source = ? AND source != ''`, o.clock.Now().UnixMilli(), source)
	if err != nil {
		return false, err
	}
	count, err := result.RowsAffected()
	return count > 0, err
}

// Holds says whether a source has a notice that the owner has not seen.
func (o *Office) Holds(tx *sql.Tx, source string) (bool, error) {
	var holds bool
	err := tx.QueryRow(`SELECT EXISTS (SELECT 1 FROM notices WHERE settled IS NULL AND source = ?)`, source).Scan(&holds)
	return holds, err
}

// Ring has the notices that were put offered. It never blocks.
func (o *Office) Ring() {
	select {
	case o.bell <- struct{}{}:
	default:
	}
}

// Unseen lists the notices that have not reached the owner, oldest first. They stay unseen.
func (o *Office) Unseen() ([]desk.Notice, error) {
	letters, err := o.letters(`TRUE`)
	notices := make([]desk.Notice, len(letters))
	for i, l := range letters {
		notices[i] = l.Notice
	}
	return notices, err
}

// Prune forgets the keys of notices that were settled before a time. An unseen notice is kept however old it is.
func (o *Office) Prune(_ context.Context, before time.Time) error {
	return o.db.Exec(store.Committed, `DELETE FROM notices WHERE settled < ?`, before.UnixMilli())
}

// A letter is an unseen notice as it is shown.
type letter struct {
	id int64
	desk.Notice
}

func (o *Office) letters(where string, args ...any) ([]letter, error) {
	var letters []letter
	err := o.db.Each(func(rows *sql.Rows) error {
		var l letter
		var key, body, history string
		var folded int
		if err := rows.Scan(&l.id, &key, &body, &history, &folded); err != nil {
			return err
		}
		if err := json.Unmarshal([]byte(body), &l.Notice); err != nil {
			// One damaged row must not hold up the rest, nor vanish unsaid.
			log.Printf("notice %s cannot be read: %v", key, err)
			l.Notice = desk.Notice{Key: key, Title: "A stored notice cannot be read", Text: "Its key is `" + key + "`.", At: o.clock.Now()}
		}
		if folded > 0 {
			l.Text = joinParagraphs(l.Text, foldedWords(folded, history))
		}
		letters = append(letters, l)
		return nil
	}, `SELECT id, key, notice, history, folded FROM notices WHERE settled IS NULL AND `+where+` ORDER BY id`, args...)
	return letters, err
}

func foldedWords(count int, history string) string {
	words := fmt.Sprintf("%d earlier notices like this one came while you were away", count)
	if count == 1 {
		words = "1 earlier notice like this one came while you were away"
	}
	if history != "" {
		words += "; see `" + history + "`"
	}
	return words + "."
}

func joinParagraphs(first, second string) string {
	if first == "" {
		return second
	}
	return first + "\n\n" + second
}

// settle is only committed: after a power cut the worst is a notice shown again.
func (o *Office) settle(key string) error {
	return o.db.Exec(store.Committed, `UPDATE notices SET notice = '', settled = ? WHERE key = ? AND settled IS NULL`, o.clock.Now().UnixMilli(), key)
}
