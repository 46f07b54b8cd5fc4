package telegram

import (
	"context"
	"errors"
	"time"

	"github.com/oa/oa/telegram/botapi"
	"github.com/oa/oa/telegram/chats"
)

// keepMenu gives the admin's chat the full menu, and all others a small one. A menu is a convenience: no failure here stops anything.
func (l *line) keepMenu(ctx context.Context) error {
	m := menu{line: l}
	for ctx.Err() == nil {
		var retry <-chan time.Time
		now, changed := l.gauge.watch()
		if now.state == on {
			changed = nil
			if err := m.update(ctx); errors.Is(err, botapi.ErrRateLimited) || errors.Is(err, botapi.ErrUnavailable) {
				m.failures++
				_ = sleep(ctx, max(botapi.RetryAfter(err), backoff(m.failures, firstYield, time.Hour)), nil)
				retry = time.After(0)
			}
		}
		select {
		case <-changed:
		case <-retry:
		case <-l.menuDue:
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

// A menu is what a line has told Telegram of its commands.
type menu struct {
	line                *line
	public, unsupported bool
	admin               int64
	failures            int
}

func (m *menu) update(ctx context.Context) error {
	if m.unsupported {
		return nil
	}
	s := m.line.service
	if !m.public {
		if err := m.set(ctx, 0, chats.PublicMenu()); err != nil {
			return err
		}
		m.public = true
	}
	admin := m.line.crew.Load().keeper.Admin()
	if admin == m.admin {
		return nil
	}
	kept, err := readRecord(s.host.Home)
	if err != nil {
		return err
	}
	if kept.Menu != 0 && kept.Menu != admin {
		if err := m.set(ctx, kept.Menu, nil); err != nil && !botapi.Unreachable(err) {
			return err
		}
	}
	if err := s.changeRecord(func(r *record) { r.Menu = admin }); err != nil {
		return err
	}
	if admin != 0 {
		if err := m.set(ctx, admin, chats.Menu(s.Desk.Commands())); err != nil {
			return err
		}
	}
	m.admin, m.failures = admin, 0
	return nil
}

func (m *menu) set(ctx context.Context, chat int64, commands []botapi.Command) error {
	err := m.line.client.SetCommands(ctx, chat, commands)
	m.unsupported = errors.Is(err, botapi.ErrUnsupported)
	return err
}
