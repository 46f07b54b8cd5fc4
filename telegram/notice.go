package telegram

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/oa/oa/telegram/botapi"
	"github.com/oa/oa/telegram/remote"
)

// ErrOutOfReach means that the bridge is off, Telegram refuses its token, or the chat is not the admin's.
var ErrOutOfReach = errors.New("that Telegram chat cannot be written to")

// crewPatience covers the start of a bridge that needs no network.
const crewPatience = 5 * time.Second

// Notify stores a notice for a chat of the admin's, or with "" for their private one, in one commit with also.
func (s *Service) Notify(ctx context.Context, also func(*sql.Tx) error, chat string, n remote.Notice) error {
	c := s.awaitCrew(ctx)
	if c == nil {
		return ErrOutOfReach
	}
	if n.To = (botapi.Place{Chat: c.keeper.Admin()}); chat != "" {
		var err error
		if n.To, _, err = c.chats.AdminsPlace(chat); err != nil {
			return err
		}
	}
	if n.To.Chat == 0 {
		return ErrOutOfReach
	}
	return c.remote.Notify(also, n)
}

// awaitCrew waits for a bridge that is just starting, so that what is due as the daemon starts takes no other way. It returns nil if there is none.
func (s *Service) awaitCrew(ctx context.Context) *crew {
	const pause = 20 * time.Millisecond
	ctx, cancel := context.WithTimeout(ctx, crewPatience)
	defer cancel()
	for ; s.on.Load() && ctx.Err() == nil; sleep(ctx, pause, nil) {
		l, trouble := s.current()
		if l == nil && trouble == nil {
			continue
		}
		if l == nil {
			return nil
		}
		switch c, now := l.crew.Load(), l.gauge.get().state; {
		case now == refused:
			return nil
		case c != nil, now != connecting:
			return c
		}
	}
	return nil
}
