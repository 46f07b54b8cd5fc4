// Package reminders keeps reminders and attention items, and has them reach the owner with no model call.
//
// A reminder's coming due and its notice are one commit, so it rings once whatever sleep, clock step or crash lies between.
package reminders

import (
	"context"
	"errors"
	"log"
	"sync"
	"sync/atomic"
	"time"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/scheduler/alarm"
	"github.com/oa/oa/scheduler/desk"
	"github.com/oa/oa/scheduler/post"
)

var (
	snoozeFor   = config.Duration("reminders.snooze", 10*time.Minute, "How long a snooze lasts when it names no time.").Check(minuteOrMore).FileOnly()
	repeats     = config.Int("reminders.repeats", 5, 0, "How many more times a critical reminder rings until it is completed or snoozed.").FileOnly()
	repeatEvery = config.Duration("reminders.repeatEvery", 5*time.Minute, "The pause between those rings.").Check(minuteOrMore).FileOnly()
	digestEvery = config.Duration("reminders.digestEvery", 12*time.Hour, "The least time before a digest shows the same open items again.").Check(minuteOrMore).FileOnly()
	mostItems   = config.Int("reminders.limit", 1000, 1, "How many reminders and attention items may be unfinished at once.").FileOnly()

	// Retention is how long completed items are kept.
	Retention = config.Retention("retention.reminders", 90, "How long completed reminders and attention items are kept.")
)

func minuteOrMore(d time.Duration) error {
	if d < time.Minute {
		return errors.New("wants a minute or more, such as 10m")
	}
	return nil
}

// Settings lists the package's settings.
func Settings() []config.Setting {
	return []config.Setting{snoozeFor, repeats, repeatEvery, digestEvery, mostItems, Retention}
}

// A Desk is the part of desk.Desk that reminders need.
type Desk interface {
	Settings(m desk.Maker) (*config.Values, error)
}

// Config is what a Book works with.
type Config struct {
	DB    *store.DB
	Desk  Desk
	Post  *post.Office
	Clock alarm.Clock
	// Zone returns the owner's time zone as it is now.
	Zone func() *time.Location
	// Changed, if set, is called when the answer of Pending or Waiting may have changed.
	Changed func()
}

// A Book holds the reminders and attention items. Its methods may be called from any goroutine, also before Serve.
type Book struct {
	db    *store.DB
	desk  Desk
	post  *post.Office
	clock alarm.Clock
	zone  func() *time.Location
	bell  chan struct{}
	// opened is when this daemon began to keep the book.
	opened time.Time

	// counting orders the readings that set waiting and next.
	counting sync.Mutex
	waiting  atomic.Int64
	// next is the earliest time at which anything rings, in Unix milliseconds.
	next atomic.Int64

	mu       sync.Mutex
	watchers []func()
	// followed is the zone in which the repeating reminders were last worked out, and latest the latest time since.
	followed string
	latest   time.Time
}

// New returns the book that is stored in c.DB.
func New(c Config) *Book {
	b := &Book{db: c.DB, desk: c.Desk, post: c.Post, clock: c.Clock, zone: c.Zone, bell: make(chan struct{}, 1), opened: c.Clock.Now()}
	if err := b.count(); err != nil {
		log.Printf("reminders: %v", err)
	}
	if c.Changed != nil {
		b.Watch(c.Changed)
	}
	c.Post.OnArrival(b.greet)
	return b
}

// Watch has changed called after every change to an item. The call must not block.
func (b *Book) Watch(changed func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.watchers = append(b.watchers, changed)
}

// Waiting counts the reminders that have yet to ring.
func (b *Book) Waiting() int { return int(b.waiting.Load()) }

// Pending says whether the daemon has to stay for a reminder's sake.
func (b *Book) Pending() bool { return b.Waiting() > 0 }

// Ring has the book look at the clock and the time zone again. It never blocks.
func (b *Book) Ring() {
	select {
	case b.bell <- struct{}{}:
	default:
	}
}

// Prune deletes the items that were completed before a time.
func (b *Book) Prune(_ context.Context, before time.Time) error {
	return b.db.Exec(store.Committed, `DELETE FROM reminders WHERE completed < ?`, before.UnixMilli())
}

// settings falls back on the defaults, since a mistake in a settings file is no reason for a reminder not to ring.
func (b *Book) settings() *config.Values {
	values, err := b.desk.Settings(desk.Maker{})
	if err != nil {
		log.Printf("reminders: using the default settings: %v", err)
		return nil
	}
	return values
}
