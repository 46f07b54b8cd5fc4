package telegram

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/supervise"
	"github.com/oa/oa/telegram/access"
	"github.com/oa/oa/telegram/botapi"
	"github.com/oa/oa/telegram/chats"
	"github.com/oa/oa/telegram/media"
	"github.com/oa/oa/telegram/outbox"
	"github.com/oa/oa/telegram/remote"
)

// A retired line waits this long for the command that retired it to be answered, and then for its letters to leave.
// What is left stays in the store.
const (
	answerPatience = 3 * time.Second
	flushPatience  = 5 * time.Second
)

// A line is the bridge on one route, from when the settings call for it until it is retired.
type line struct {
	service *Service
	route   route
	client  *botapi.Client
	gauge   gauge
	// retry has a failed poll tried now, and menuDue has the menu looked at.
	retry, menuDue bell

	// wanted ends when the line is retired.
	wanted  context.Context
	unwant  context.CancelFunc
	hurried atomic.Bool
	// lastPrivate is the id of the latest update from a private chat.
	lastPrivate atomic.Int64
	// crew is nil until the bot is known.
	crew atomic.Pointer[crew]
}

// A crew is the parts that serve one bot.
type crew struct {
	keeper *access.Keeper
	outbox *outbox.Outbox
	remote *remote.Remote
	chats  *chats.Chats
	// moved rings when the chats may have become idle.
	moved bell
}

func (s *Service) newLine(r route) (*line, error) {
	client, err := r.dial()
	if err != nil {
		return nil, err
	}
	l := &line{service: s, route: r, client: client, retry: newBell(), menuDue: newBell()}
	l.gauge.set(condition{state: connecting})
	l.wanted, l.unwant = context.WithCancel(context.Background())
	return l, nil
}

// retire ends the polling at once, and the rest after the last replies.
func (l *line) retire(hurry bool) {
	l.hurried.Store(hurry)
	l.unwant()
}

// serve returns nil once the line has been retired.
func (l *line) serve(ctx context.Context) error {
	defer l.client.Close()
	polling, endPolling := context.WithCancelCause(ctx)
	defer endPolling(nil)
	defer context.AfterFunc(l.wanted, func() { endPolling(nil) })()
	err := l.work(ctx, polling, endPolling)
	if l.wanted.Err() != nil {
		return nil
	}
	if ctx.Err() == nil {
		l.gauge.set(condition{failing, err.Error()})
	}
	return err
}

func (l *line) work(ctx, polling context.Context, endPolling context.CancelCauseFunc) error {
	s := l.service
	p := &poller{client: l.client, gauge: &l.gauge, retry: l.retry, look: l.look, back: l.resend}
	// A bot that has been met is served at once, so that what a crash left over and what the admin is to hear need no network.
	bot, met := s.botOf(l.route)
	if !met {
		var err error
		if bot, err = l.identify(polling, p); err != nil {
			return err
		}
	}
	c, err := l.hire(bot)
	if err != nil {
		return err
	}
	l.crew.Store(c)
	defer l.crew.Store(nil)
	if s.Opened != nil {
		s.Opened()
	}
	defer s.media.Connect(media.Line{Client: l.client, Outbox: c.outbox, PlaceOf: c.chats.PlaceOf, Admin: func() (botapi.Place, bool) {
		admin := c.keeper.Admin()
		return botapi.Place{Chat: admin}, admin != 0
	}})()

	working, endWork := context.WithCancel(ctx)
	var workers sync.WaitGroup
	defer workers.Wait()
	defer endWork()
	workers.Go(func() {
		_ = s.parts.Run(working,
			supervise.Part{Name: "outbox", Serve: c.outbox.Serve}, supervise.Part{Name: "remote control", Serve: c.remote.Serve},
			supervise.Part{Name: "chats' work", Serve: c.chats.Serve})
	})
	_ = s.parts.Run(polling, supervise.Part{Name: "menu", Serve: l.keepMenu}, supervise.Part{Name: "polling", Serve: func(ctx context.Context) error {
		if met {
			now, err := l.identify(ctx, p)
			if err != nil {
				return err
			}
			if now.ID != bot.ID {
				endPolling(errors.New("the token stands for another bot than before; oa connects anew"))
			}
			c.keeper.Introduce(now)
		}
		return p.poll(ctx, screened{working, l, c})
	}})
	l.windDown(ctx, c)
	return context.Cause(polling)
}

// look has the settings read again, and the daemon come to rest anew. It otherwise rests only after a client or a turn,
// so it would keep for good the pages that a poll has mapped.
func (l *line) look() {
	l.service.Changed()
	l.service.host.Changed()
}

// resend spares the letters the rest of a wait that began while the link was down.
func (l *line) resend() {
	if c := l.crew.Load(); c != nil {
		c.outbox.Retry()
	}
}

func (l *line) identify(ctx context.Context, p *poller) (botapi.User, error) {
	bot, err := p.identify(ctx)
	if err != nil {
		return bot, err
	}
	if err := l.service.meet(l.route, bot); err != nil {
		l.service.parts.Note("connection", err)
	}
	return bot, nil
}

func (l *line) hire(bot botapi.User) (*crew, error) {
	s := l.service
	c := &crew{keeper: access.New(s.host.DB, bot, s.owner), moved: newBell()}
	c.keeper.Paired = l.menuDue.ring
	settings := func() *config.Values {
		if owner, err := s.owner(); err == nil {
			return owner.Settings
		}
		return s.host.Settings
	}
	var err error
	c.outbox, err = outbox.New(s.host.DB, l.client, bot.ID, filepath.Join(s.host.Home.Dir, "telegram", "outbox", fmt.Sprint(bot.ID)), outbox.Hooks{
		Urgent:      func(chat int64) bool { return chat == c.keeper.Admin() },
		Undelivered: func(letter outbox.Letter, cause error) { c.remote.Undelivered(letter, cause) },
		Migrated: func(from, to int64) {
			if err := c.chats.Migrate(from, to); err != nil {
				s.parts.Note("connection", fmt.Errorf("group %d is now %d, but could not be moved: %w", from, to, err))
			}
		},
	})
	if err != nil {
		return nil, err
	}
	c.remote = remote.New(remote.Config{DB: s.host.DB, Bot: bot.ID, Outbox: c.outbox, Client: l.client, Desk: s.Desk, Admin: c.keeper.Admin, Settings: settings, Zone: s.Zone})
	c.chats = chats.New(chats.Config{
		DB: s.host.DB, Bot: bot, Desk: s.Desk, Outbox: c.outbox, Access: c.keeper, Media: s.media, Remote: c.remote, Settings: settings, Changed: c.moved.ring,
		AdminStopped: s.AdminStopped,
	})
	return c, nil
}

func (l *line) windDown(ctx context.Context, c *crew) {
	for until := time.Now().Add(answerPatience); !l.hurried.Load() && c.chats.Busy() && time.Now().Before(until); {
		if sleep(ctx, time.Until(until), c.moved); ctx.Err() != nil {
			return
		}
	}
	if now := l.gauge.get().state; now == refused || now == offline {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, flushPatience)
	defer cancel()
	_ = c.outbox.Flush(ctx)
}

// screened is the chats' inbox, with the tokens taken out of what goes in. ctx bounds the deleting of a message that held one.
type screened struct {
	ctx  context.Context
	line *line
	crew *crew
}

func (in screened) Offset() int64 { return in.crew.chats.Offset() }

func (in screened) Take(updates []botapi.Update) error {
	for _, u := range updates {
		in.takeKeys(u.Message)
		in.takeKeys(u.Edited)
		if u.Message != nil && u.Message.Chat.Type == "private" {
			// Telegram takes no menu for a chat before its first message.
			in.line.lastPrivate.Store(u.ID)
			in.line.menuDue.ring()
		}
	}
	return in.crew.chats.Take(updates)
}
