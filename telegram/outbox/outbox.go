package outbox

import (
	"context"
	"database/sql"
	"time"

	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/telegram/botapi"
)

// Tables are the outbox's share of the store.
var Tables = store.Tables{Part: "telegram-outbox"}

// A Client is the part of *botapi.Client that the outbox uses.
type Client interface {
	SendMessage(ctx context.Context, m botapi.Outgoing) (int64, error)
	SendFile(ctx context.Context, m botapi.Outgoing, file botapi.Upload) (int64, error)
	EditMessage(ctx context.Context, id int64, m botapi.Outgoing) error
	DeleteMessage(ctx context.Context, chat, id int64) error
	ChatAction(ctx context.Context, at botapi.Place, action botapi.Action) error
}

// Hooks may be nil. They run on a chat's own goroutine, and may call the outbox.
type Hooks struct {
	// Urgent reports whether a chat is the admin's, which never waits behind the others for the bot's overall rate.
	Urgent func(chat int64) bool
	// Migrated tells that a send found a group to have become a supergroup. Its letters have already moved.
	Migrated func(from, to int64)
	// Undelivered tells that Telegram refused a posted letter, or a part of it, for good. See botapi.Unreachable.
	Undelivered func(letter Letter, cause error)
}

// A Status is how delivery stands.
type Status struct {
	// Waiting counts the stored letters, and Oldest is when the first of them was posted.
	Waiting int
	Oldest  time.Time
	// Delay says why a chat is being held back now, or is empty.
	Delay string
	// Undelivered counts the refusals for good since New. LastError is the latest, with its repair.
	Undelivered int
	LastError   string
	LastErrorAt time.Time
}

// An Outbox sends for one bot. Its methods are safe for concurrent use, also while Serve is not running.
type Outbox struct{}

// New returns the outbox of a bot. spool is a folder of its own, made on first use, where files wait to be sent.
func New(db *store.DB, client Client, botID int64, spool string, hooks Hooks) (*Outbox, error) {
	return &Outbox{}, nil
}

// Serve delivers until ctx ends.
func (o *Outbox) Serve(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }

// Post stores the letters, and the change that also makes if it is not nil, in one synced commit. After an error
// neither has happened. A letter with nothing to show and no Key is skipped. also must not call the outbox.
func (o *Outbox) Post(also func(*sql.Tx) error, letters ...Letter) error { return letters[0].check() }

// Draft shows the newest text for letter.Key, which must be set, when the chat's pace allows. It does not block, and sends no File.
// A Post or Withdraw with that key ends the draft; the caller must not Draft again after it by mistake.
func (o *Outbox) Draft(letter Letter) {}

// Withdraw deletes the messages that show a key, and keeps back what still waits under it. It is stored like a Post.
func (o *Outbox) Withdraw(key string) error { return nil }

// Typing shows the bot as typing, at once and every four seconds until stop is called. It does not block.
func (o *Outbox) Typing(at botapi.Place) (stop func()) { return func() {} }

// Heard notes a message that someone else sent, for Below. It does not block.
func (o *Outbox) Heard(at botapi.Place, messageID int64) {}

// Migrate sends a group's waiting and future letters to the supergroup that it became. A second call does nothing.
func (o *Outbox) Migrate(from, to int64) error { return nil }

// Flush waits until no posted letter is left, or ctx ends.
func (o *Outbox) Flush(ctx context.Context) error { return nil }

// Status is for `oa status`.
func (o *Outbox) Status() Status { return Status{} }
