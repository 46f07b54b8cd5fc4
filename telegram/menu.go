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
		now, changed := l.gauge.watch()
		if now.state == on {
			changed = nil
			if err := m.update(ctx); passing(err) {
				m.failures++
				sleep(ctx, max(botapi.RetryAfter(err), backoff(m.failures, firstYield, time.Hour)), nil)
				continue
			}
		}
		select {
		case <-changed:
		case <-l.menuDue:
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

func passing(err error) bool {
	return errors.Is(err, botapi.ErrRateLimited) || errors.Is(err, botapi.ErrUnavailable)
}

// A menu is what a line has told Telegram of its commands.
type menu struct {
	line                *line
	public, unsupported bool
	admin               int64
	failures            int
	// refused is how things stood when Telegram last turned a menu down. Until that changes, it would again.
	refused *circumstances
}

type circumstances struct{ admin, lastPrivate int64 }

func (m *menu) update(ctx context.Context) error {
	now := circumstances{m.line.crew.Load().keeper.Admin(), m.line.lastPrivate.Load()}
	if m.unsupported || m.refused != nil && *m.refused == now {
		return nil
	}
	err := m.send(ctx, now.admin)
	if m.refused = nil; err != nil && !passing(err) && !errors.Is(err, botapi.ErrUnauthorized) {
		m.refused = &now
	}
	return err
}

func (m *menu) send(ctx context.Context, admin int64) error {
	s := m.line.service
	if !m.public {
		if err := m.set(ctx, 0, chats.PublicMenu()); err != nil {
			return err
		}
		m.public = true
	}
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
