package media

import (
	"context"
	"database/sql"
	"io"
	"sync"
	"sync/atomic"

	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/telegram/botapi"
	"github.com/oa/oa/telegram/desk"
	"github.com/oa/oa/telegram/outbox"
)

// Media lives as long as the daemon, whether the bridge is on or not. It is safe for concurrent use.
type Media struct {
	desk   desk.Desk
	senses Senses
	shelf  *shelf
	lately lately
	line   atomic.Pointer[Line]

	mu sync.Mutex
	// answers has the newest in each of the admin's private chats, for /say.
	answers map[botapi.Place]string
	// mute is why the last answer could not be spoken, which is told once.
	mute string
}

// New has no side effects. db has the Tables.
func New(db *store.DB, d desk.Desk, senses Senses) *Media {
	return &Media{desk: d, senses: senses, shelf: newShelf(db), answers: map[botapi.Place]string{}}
}

// Serve deletes received files when they are due, those of an earlier run included. It is to run while the bridge is off too.
func (m *Media) Serve(ctx context.Context) error { return m.shelf.serve(ctx) }

// A Line is a bridge that is on.
type Line struct {
	Client Client
	Outbox Outbox
	// PlaceOf finds a desk.Party's Chat.
	PlaceOf func(chat string) (botapi.Place, bool)
	// Admin returns the admin's private chat, if there is an admin.
	Admin func() (botapi.Place, bool)
}

// A Client is the part of *botapi.Client that media uses.
type Client interface {
	Download(ctx context.Context, fileID string, to io.Writer, limit int64) (int64, error)
}

// An Outbox is the part of *outbox.Outbox that media uses.
type Outbox interface {
	Post(also func(*sql.Tx) error, letters ...outbox.Letter) error
}

// Connect has files come and go by a line until off is called.
func (m *Media) Connect(line Line) (off func()) {
	m.line.Store(&line)
	return func() { m.line.CompareAndSwap(&line, nil) }
}

func (m *Media) isOn() bool { return m.line.Load() != nil }
