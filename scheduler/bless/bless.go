// Package bless is blessed mode: until it is stopped, the model stays warm and works through due reminders and attention items.
//
// Its runs are background work, so the model queue serves every waiting message before them. Each edition of an item is worked on
// at most once. A run that a crash cut off is made again only if it had changed nothing.
package bless

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"sync"
	"time"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/scheduler/alarm"
	"github.com/oa/oa/scheduler/desk"
	"github.com/oa/oa/scheduler/post"
	"github.com/oa/oa/scheduler/reminders"
)

// Tables hold the blessing, while there is one, and the runs that the day's budget counts.
var Tables = store.Tables{Part: "bless", Steps: []string{`
CREATE TABLE blessing (
	id    INTEGER PRIMARY KEY CHECK (id = 1),
	maker TEXT NOT NULL,
	since INTEGER NOT NULL
);
CREATE TABLE blessed_runs (
	key     TEXT PRIMARY KEY,
	item    INTEGER NOT NULL,
	edition INTEGER NOT NULL,
	started INTEGER NOT NULL,
	state   TEXT NOT NULL,
	took    INTEGER NOT NULL DEFAULT 0,
	tokens  INTEGER NOT NULL DEFAULT 0,
	money   REAL NOT NULL DEFAULT 0
);
CREATE INDEX blessed_runs_started ON blessed_runs (started);`}}

// A Desk is the part of desk.Desk that blessed mode needs.
type Desk interface {
	Settings(m desk.Maker) (*config.Values, error)
	MayRun(m desk.Maker, command string) error
	Within(m, limit desk.Maker) (desk.Maker, error)
	Run(ctx context.Context, w desk.Work) (desk.Result, error)
	Fate(key string) (desk.Result, error)
	KeepWarm(ctx context.Context, m desk.Maker) error
}

// Config is what a Mode works with.
type Config struct {
	DB        *store.DB
	Desk      Desk
	Post      *post.Office
	Reminders *reminders.Book
	Clock     alarm.Clock
	// Zone returns the owner's time zone as it is now.
	Zone func() *time.Location
	// Changed, if set, is called when the answer of On or Busy may have changed.
	Changed func()
	// Idle, if set, is work for when nothing is queued. It is called once each time the queue runs empty, and must return soon
	// after ctx ends, which is when an item arrives or the blessing ends. It keeps a budget of its own.
	Idle func(ctx context.Context, blesser desk.Maker)
}

// A Mode is blessed mode, on or off. Its methods may be called from any goroutine, also before Serve.
type Mode struct {
	c    Config
	bell chan struct{}

	mu sync.Mutex
	// blessing is nil while the mode is off. It is replaced, never changed.
	blessing *blessing
	hand     *hand
	warmth   warmth
	// unready is set from the first try of an outage until a run has ended.
	unready *outage
}

type blessing struct {
	by    desk.Maker
	since time.Time
}

// A hand is the run in hand.
type hand struct {
	item reminders.Item
	stop context.CancelCauseFunc
}

// New returns the mode as it was left.
func New(c Config) *Mode {
	m := &Mode{c: c, bell: make(chan struct{}, 1)}
	// Serve loads it again, and reports a failure.
	_ = m.load()
	c.Reminders.Watch(m.Ring)
	return m
}

func (m *Mode) load() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.c.DB.Each(func(rows *sql.Rows) error {
		var maker []byte
		var since int64
		if err := rows.Scan(&maker, &since); err != nil {
			return err
		}
		b := &blessing{since: time.UnixMilli(since)}
		if err := json.Unmarshal(maker, &b.by); err != nil {
			return fmt.Errorf("the stored blessing cannot be read (%w); `/bless` makes a new one and `/bless stop` removes it", err)
		}
		m.blessing = b
		return nil
	}, `SELECT maker, since FROM blessing`)
}

// Start switches the mode on, or hands it to a new blesser, and returns what to tell them.
func (m *Mode) Start(by desk.Maker) (string, error) {
	if by.Job != 0 {
		return "", errors.New("unattended work cannot start blessed mode; the owner does that with /bless")
	}
	if err := m.c.Desk.MayRun(by, ""); err != nil {
		return "", fmt.Errorf("start blessed mode: %w", err)
	}
	// The queue is counted first, since the work begins at once.
	queue, err := m.queue()
	if err != nil {
		return "", err
	}
	was, err := m.replace(&blessing{by: by, since: m.c.Clock.Now()})
	if err != nil {
		return "", err
	}
	if was {
		status, err := m.Status()
		return status + "\nIts rights and its warm model are now those of this request.", err
	}
	log.Printf("blessed mode is on")
	return welcome(len(queue), m.limits()), nil
}

// Stop switches the mode off and ends the run in hand.
func (m *Mode) Stop() (wasOn bool, err error) {
	if wasOn, err = m.replace(nil); wasOn && err == nil {
		log.Printf("blessed mode is off")
	}
	return wasOn, err
}

var errUnblessed = errors.New("blessed mode was stopped")

func (m *Mode) replace(b *blessing) (wasOn bool, err error) {
	defer m.changed()
	defer m.Ring()
	m.mu.Lock()
	defer m.mu.Unlock()
	wasOn = m.blessing != nil
	if b == nil {
		// The work stops even if the disk will not take the word.
		if m.blessing, m.unready = nil, nil; m.hand != nil {
			m.hand.stop(errUnblessed)
		}
		if err := m.c.DB.Exec(store.Synced, `DELETE FROM blessing`); err != nil {
			return wasOn, fmt.Errorf("blessed mode is off, but may be on again after a restart: %w", err)
		}
		return wasOn, nil
	}
	if wasOn {
		b.since = m.blessing.since
	}
	maker, err := json.Marshal(b.by)
	if err == nil {
		err = m.c.DB.Exec(store.Synced, `INSERT OR REPLACE INTO blessing (id, maker, since) VALUES (1, ?, ?)`, string(maker), b.since.UnixMilli())
	}
	if err == nil {
		m.blessing, m.unready = b, nil
	}
	return wasOn, err
}

func (m *Mode) current() *blessing {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.blessing
}

// On says whether the mode is on.
func (m *Mode) On() bool { return m.current() != nil }

// Busy says whether an item is being worked on.
func (m *Mode) Busy() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.hand != nil
}

// Ring has the mode look at its queue and its settings again. It never blocks.
func (m *Mode) Ring() {
	select {
	case m.bell <- struct{}{}:
	default:
	}
}

func (m *Mode) changed() {
	if m.c.Changed != nil {
		m.c.Changed()
	}
}

// Prune forgets the runs that began before a time, but none that today's budget counts.
func (m *Mode) Prune(_ context.Context, before time.Time) error {
	today, _ := m.today()
	return m.c.DB.Exec(store.Committed, `DELETE FROM blessed_runs WHERE started < ? AND state != 'running'`, min(before.UnixMilli(), today.UnixMilli()))
}
