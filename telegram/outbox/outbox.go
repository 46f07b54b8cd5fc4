package outbox

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/telegram/botapi"
)

// stopGrace lets a request in flight be answered and recorded, so that an orderly stop repeats nothing.
const stopGrace = 2 * time.Second

// A Client is the part of *botapi.Client that the outbox uses.
type Client interface {
	SendMessage(ctx context.Context, m botapi.Outgoing) (int64, error)
	SendFile(ctx context.Context, m botapi.Outgoing, file botapi.Upload) (int64, error)
	EditMessage(ctx context.Context, id int64, m botapi.Outgoing) error
	DeleteMessage(ctx context.Context, chat, id int64) error
	ChatAction(ctx context.Context, at botapi.Place, action botapi.Action) error
}

// Hooks may be nil. They run on a chat's own goroutine, and all but Urgent may call the outbox.
type Hooks struct {
	// Urgent reports whether a chat is the admin's, which never waits behind the others for the bot's overall rate.
	Urgent func(chat int64) bool
	// Migrated tells that a send found a group to have become a supergroup. Its letters have already moved.
	Migrated func(from, to int64)
	// Undelivered tells that Telegram refused a posted letter, or a part of it, for good. See botapi.Unreachable.
	Undelivered func(letter Letter, cause error)
}

// An Outbox sends for one bot. Its methods are safe for concurrent use, also while Serve is not running.
type Outbox struct {
	tables  tables
	spool   spool
	client  Client
	hooks   Hooks
	overall overallPace
	started time.Time
	workers sync.WaitGroup

	// mu is never held while the store or the network is used, so Typing and Draft wait for neither.
	mu      sync.Mutex
	serving *serving
	lanes   map[int64]*lane
	moved   map[int64]int64
	// lastPosted is the id of the newest stored letter.
	lastPosted int64
	// settled is closed, and replaced, whenever a letter leaves the store.
	settled  chan struct{}
	prunedAt time.Time
	refusals refusals
}

// serving is one run of Serve. requests outlives ctx by stopGrace.
type serving struct {
	ctx, requests context.Context
}

// New returns the outbox of a bot. spoolDir is a folder of its own, made on first use, where files wait to be sent.
func New(db *store.DB, client Client, botID int64, spoolDir string, hooks Hooks) (*Outbox, error) {
	o := &Outbox{
		tables: tables{db, botID}, spool: spool(spoolDir), client: client, hooks: hooks, started: time.Now(),
		lanes: map[int64]*lane{}, moved: map[int64]int64{}, settled: make(chan struct{}),
	}
	newest, err := o.tables.newestByChat()
	if err != nil {
		return nil, fmt.Errorf("read the Telegram outbox: %w", err)
	}
	for chat, id := range newest {
		o.lane(chat)
		o.lastPosted = max(o.lastPosted, id)
	}
	holds, err := o.tables.holds()
	if err != nil {
		return nil, fmt.Errorf("read the Telegram outbox: %w", err)
	}
	for chat, left := range holds {
		o.lane(chat).heldUntil = time.Now().Add(left)
	}
	return o, nil
}

// Serve delivers until ctx ends. It can be called again once it has returned.
func (o *Outbox) Serve(ctx context.Context) error {
	requests, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	o.mu.Lock()
	if o.serving != nil {
		o.mu.Unlock()
		return errors.New("the Telegram outbox is being served already")
	}
	o.serving = &serving{ctx, requests}
	for _, l := range o.lanes {
		o.wake(l)
	}
	o.mu.Unlock()
	o.prune()

	<-ctx.Done()
	// wake starts no worker once ctx has ended. Taking the lock waits for a call that looked just before.
	o.mu.Lock()
	grace := time.AfterFunc(stopGrace, abandon)
	o.mu.Unlock()
	o.workers.Wait()
	grace.Stop()
	o.mu.Lock()
	defer o.mu.Unlock()
	o.serving = nil
	return ctx.Err()
}

// Heard notes a message that someone else sent, for Below. It does not block.
func (o *Outbox) Heard(at botapi.Place, messageID int64) {
	o.mu.Lock()
	defer o.mu.Unlock()
	l := o.lane(at.Chat)
	l.latest[at.Topic] = max(l.latest[at.Topic], messageID)
	// A message has got through, so the block or the outage may be over.
	delete(l.mutedUntil, at.Topic)
	o.retry(l)
}

// Retry tells that the server answers again, and ends the waits after failures, but none that Telegram has asked for. It does not block.
func (o *Outbox) Retry() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, l := range o.lanes {
		o.retry(l)
	}
}

// retry needs o.mu.
func (o *Outbox) retry(l *lane) {
	if l.retry.failures > 0 {
		l.retry.at = time.Time{}
		o.wake(l)
	}
}
