package remote

import (
	"context"
	"database/sql"
	"errors"
	"log"
	"sync"
	"time"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/mailbox"
	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/telegram/botapi"
	"github.com/oa/oa/telegram/desk"
	"github.com/oa/oa/telegram/outbox"
)

// An Outbox stores letters, and the change that also makes, in one commit.
type Outbox interface {
	Post(also func(*sql.Tx) error, letters ...outbox.Letter) error
}

// A Client stops the spinner on a pressed button, and shows a toast if there is a text.
type Client interface {
	AnswerPress(ctx context.Context, id, text string) error
}

// A Desk is the part of a desk.Desk that is used here.
type Desk interface {
	Answer(session, id string, answer desk.Answer) error
	Caller(p desk.Party) (*feature.Caller, error)
}

// A Config is what a Remote works with.
type Config struct {
	DB *store.DB
	// Bot is the bot's id, by which the rows are kept.
	Bot    int64
	Outbox Outbox
	Client Client
	Desk   Desk
	// Admin returns the admin's user id as it is now, or 0 while there is none. It is also the id of their private chat.
	Admin func() int64
	// Settings returns the owner's settings as they are now.
	Settings func() *config.Values
	// Zone, if set, returns the time zone that the owner's settings choose, or nil if they leave it to the computer.
	Zone func(*config.Values) *time.Location
}

// A Remote serves one bot. It is safe for concurrent use.
type Remote struct {
	cfg    Config
	toasts chan toast
	// work is done by Serve, in order.
	work *mailbox.Box[func() error]

	// keyboards is held while one is read and changed, so that it closes once.
	keyboards sync.Mutex

	// The rest belongs to Serve.
	lapsed  bool
	began   map[string]time.Time
	waiting []desk.Event
	felt    spell
	// joys are the high moods of watched turns, by conversation.
	joys map[string]desk.Event
	// holding is set while the store may hold outreach.
	holding bool
	// bounced is set while it may hold some that Telegram refused, and unshown has the keys of such cards.
	bounced bool
	unshown []string
}

// New returns a Remote, which sends toasts, cards and outreach only while Serve runs.
func New(cfg Config) *Remote {
	return &Remote{
		cfg: cfg, toasts: make(chan toast, waitingToasts), work: mailbox.New[func() error](0),
		began: map[string]time.Time{}, joys: map[string]desk.Event{}, holding: true, bounced: true,
	}
}

// Hear takes the events of all conversations, in order, and never waits. watcher is the admin's private chat or topic
// that began or follows the event's conversation, or else the zero Place.
func (r *Remote) Hear(e desk.Event, watcher botapi.Place) {
	switch e.Step {
	case desk.Began, desk.Called, desk.Asked, desk.Settled, desk.Felt, desk.Ended:
		if e.Time.IsZero() {
			e.Time = time.Now()
		}
		r.work.Put(func() error { return r.take(e, watcher) })
	default:
	}
}

// Watch says that the admin has begun to follow a conversation. An approval that waits there is shown at once.
func (r *Remote) Watch(session string, watcher botapi.Place) {
	r.work.Put(func() error { return r.watched(session, watcher) })
}

// Serve closes the cards that an earlier run left open, and then works until ctx ends. With nothing waiting it has no timer.
func (r *Remote) Serve(ctx context.Context) error {
	var senders sync.WaitGroup
	ctx, stop := context.WithCancel(ctx)
	defer senders.Wait()
	defer stop()
	for range toastSenders {
		senders.Go(func() { r.sendToasts(ctx) })
	}
	if !r.lapsed {
		r.lapsed = true
		report(r.lapseCards())
	}
	for ctx.Err() == nil {
		for _, do := range r.await(ctx, r.sendDue(time.Now())) {
			report(do())
		}
	}
	return ctx.Err()
}

// await returns the next work, or none once the time has come. The zero time never comes.
func (r *Remote) await(ctx context.Context, until time.Time) []func() error {
	if !until.IsZero() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, until)
		defer cancel()
	}
	list, _ := r.work.Next(ctx)
	return list
}

func (r *Remote) take(e desk.Event, watcher botapi.Place) error {
	switch e.Step {
	case desk.Asked:
		return r.asked(e, watcher)
	case desk.Settled:
		return r.settled(e)
	case desk.Felt:
		return r.feel(e, watcher)
	case desk.Ended:
		return errors.Join(r.ended(e.Session), r.tellJoy(e), r.tellEnding(e, watcher))
	default:
		// A bridge that starts during a task counts from the first call that it hears.
		if _, known := r.began[e.Session]; !known {
			r.began[e.Session] = e.Time
			r.felt.end(e.Session)
		}
		return nil
	}
}

// report logs a failure of the store. Nobody waits for this work, and the next event may fare better.
func report(err error) {
	if err != nil {
		log.Print("telegram: ", err)
	}
}
