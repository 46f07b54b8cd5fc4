package chats

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/telegram/access"
	"github.com/oa/oa/telegram/botapi"
	"github.com/oa/oa/telegram/desk"
)

var maxChats = config.Int("telegram.maxChats", 4, 1, "How many Telegram chats of the public are worked on at once. The admin does not count.").HomeOnly()

// Settings lists the package's keys.
func Settings() []config.Setting { return []config.Setting{maxChats} }

// A Config is what Chats work with.
type Config struct {
	DB     *store.DB
	Bot    botapi.User
	Desk   desk.Desk
	Outbox Outbox
	Access *access.Keeper
	Media  Media
	Remote Remote
	// Settings returns the owner's settings as they are now.
	Settings func() *config.Values
	// Changed, if set, is called when Status or Busy may give another answer. It must not block.
	Changed func()
	// AdminStopped, if set, is called for a /stop of the admin's that does not go on to the Desk. It returns what else that has ended, in words.
	AdminStopped func() string
}

// Chats are those of one bot. The methods are safe for concurrent use, but only one Serve may run at a time.
type Chats struct {
	cfg    Config
	engine atomic.Pointer[engine]
	offset atomic.Int64

	// taking guards the three maps, and makes calls of Take go one by one.
	taking sync.Mutex
	bursts map[speaker]burst
	albums map[speaker]overheard
	// refused holds the users whose last message was over a limit, and when.
	refused map[int64]time.Time

	mu     sync.Mutex
	status Status
	// newest is the last job that was stored, and seen the last that the status covers.
	newest, seen int64
}

// New returns the chats of a bot. They store updates at once, and answer them while Serve runs.
func New(cfg Config) *Chats {
	return &Chats{cfg: cfg, bursts: map[speaker]burst{}, albums: map[speaker]overheard{}, refused: map[int64]time.Time{}}
}

// Serve takes up what an earlier run left, and then answers until ctx ends. With nothing to do it has no timer.
// The admin's turns outlast it, and the next Serve delivers their answers. The public's are stopped, and then taken up again.
func (c *Chats) Serve(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	e := newEngine(ctx, c)
	// An ending that falls between a look at a turn's Fate and the listening would never be heard.
	stopListening, err := c.cfg.Desk.Listen(e.overhear)
	if err != nil {
		return fmt.Errorf("listen to the conversations: %w", err)
	}
	defer stopListening()
	c.engine.Store(e)
	defer c.engine.Store(nil)
	defer c.report(Status{}, 0)
	return e.run(cancel)
}

// A Status is how the work stands.
type Status struct {
	// Asking counts those of the Working chats that only ask for a status.
	Asking int
	// Working counts the chats for which a turn, a command or the reading of a file is under way.
	Working int
	// Waiting counts the messages that are stored and not yet begun.
	Waiting int
	// Trouble says why nothing can be recorded now, or is empty.
	Trouble string
}

// Status is for `oa status`.
func (c *Chats) Status() Status {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.status
}

// Busy reports whether a message has yet to get its reply into the outbox. One that waits for a button does not count.
func (c *Chats) Busy() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.status.Working+c.status.Waiting > 0 || c.newest > c.seen && c.engine.Load() != nil
}

func (c *Chats) report(status Status, seen int64) {
	c.mu.Lock()
	changed := c.status != status || seen > c.seen
	c.status, c.seen = status, max(c.seen, seen)
	c.mu.Unlock()
	if changed && c.cfg.Changed != nil {
		c.cfg.Changed()
	}
}
