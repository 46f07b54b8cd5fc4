package telegram

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/secrets"
	"github.com/oa/oa/telegram/access"
	"github.com/oa/oa/telegram/desk"
)

// revivalTime is how long after the daemon's start a bare /telegram may be the command that started it.
const revivalTime = 30 * time.Second

var errOvertaken = errors.New("the bot was switched on at the computer after this was sent, so it stays on. `/telegram stop` again switches it off")

func (s *Service) switchTo(ctx context.Context, c *feature.Caller, isOn bool) error {
	s.switching.Lock()
	defer s.switching.Unlock()
	if sent, ok := desk.Sent(ctx); ok && !isOn {
		// Telegram's dates are whole seconds.
		if kept, err := readRecord(s.host.Home); err == nil && sent.Unix() < kept.Started.Unix() {
			return errOvertaken
		}
	}
	err := s.changeRecord(func(r *record) {
		if r.On = isOn; isOn && c.Chat == "" {
			r.Started = time.Now()
		}
	})
	// A full disk or a damaged record must not keep the owner from shutting the door.
	if err == nil || !isOn {
		s.on.Store(isOn)
		s.host.Changed()
	}
	return err
}

func (s *Service) switchOn(ctx context.Context, c *feature.Caller) error {
	if c.Chat == "" {
		if err := secrets.NewStore(c.Home).Remember(c.Environ); err != nil {
			return err
		}
	}
	if _, err := savedRoute(c); errors.Is(err, errNoKey) {
		return feature.Usagef("%v", err)
	} else if err != nil {
		return err
	}
	// A chat has no seat of its own to give: it was switched on from one.
	if c.Chat == "" {
		if err := s.sit(c); err != nil {
			return err
		}
	}
	return s.switchTo(ctx, c, true)
}

func (s *Service) sit(c *feature.Caller) error {
	if err := s.Desk.Sit(c); err != nil {
		return err
	}
	return s.changeRecord(func(r *record) {
		if r.Server = ""; apiURL.Source(c.Settings).Layer >= config.FromVariable {
			r.Server = serverOf(c)
		}
	})
}

func (s *Service) start(ctx context.Context, c *feature.Caller, _ []string) (string, error) {
	if err := s.switchOn(ctx, c); err != nil {
		return "", err
	}
	return s.connect(ctx, c)
}

// keepOn answers a bare /telegram that found the daemon down. Whoever typed it saw a bot that was silent, and wants it back.
// The bot stays in its project, as after any restart.
func (s *Service) keepOn(ctx context.Context, c *feature.Caller) (string, error) {
	if err := s.switchTo(ctx, c, true); err != nil {
		return "", err
	}
	said, err := s.connect(ctx, c)
	return said + "\nIt came back with oa just now, so it stays on. `/telegram stop` switches it off.", err
}

// reach has the bridge try now, with the settings as they are, and says how that went.
func (s *Service) reach(ctx context.Context, c *feature.Caller) string {
	s.apply(ctx, c)
	return s.headline()
}

// connect is reach with what a new user needs next.
func (s *Service) connect(ctx context.Context, c *feature.Caller) (string, error) {
	said := s.reach(ctx, c)
	owner := s.inForce(c)
	switch rules := access.RulesOf(owner.Settings); {
	case rules.Admin != 0:
		return fmt.Sprintf("%s\nIt serves %s, and works in %s.", said, s.served(owner, rules), owner.Project.Root), nil
	case c.Spoken:
		return said + "\nIt has no admin yet; type `/telegram pair`.", nil
	}
	invitation, err := s.invite(owner)
	return said + "\nIt has no admin yet. " + invitation, err
}

func (s *Service) stop(ctx context.Context, c *feature.Caller, _ []string) (string, error) {
	unrecorded := s.switchTo(ctx, c, false)
	if errors.Is(unrecorded, errOvertaken) {
		return "", unrecorded
	}
	said := "Telegram is off."
	if s.apply(ctx, c); c.Chat != "" {
		said += " `/telegram start` at the computer switches it on again."
	}
	if unrecorded != nil {
		said += fmt.Sprintf("\nThat could not be saved, so it may be on again after a restart: %v", unrecorded)
	}
	return said, nil
}

func (s *Service) deleteWebhook(ctx context.Context, c *feature.Caller, _ []string) (string, error) {
	r, err := savedRoute(s.inForce(c))
	if err != nil {
		return "", err
	}
	client, err := r.dial()
	if err != nil {
		return "", err
	}
	defer client.Close()
	if err := client.DeleteWebhook(ctx); err != nil {
		return "", fmt.Errorf("the webhook was not deleted: %w", err)
	}
	return "The bot has no webhook now, and the messages that waited for it are kept.\n" + s.reach(ctx, c), nil
}
