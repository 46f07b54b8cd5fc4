package telegram

import (
	"context"
	"errors"
	"fmt"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/secrets"
	"github.com/oa/oa/telegram/access"
)

func (s *Service) switchTo(isOn bool) error {
	s.switching.Lock()
	defer s.switching.Unlock()
	err := s.changeRecord(func(r *record) { r.On = isOn })
	// A full disk or a damaged record must not keep the owner from shutting the door.
	if err == nil || !isOn {
		s.on.Store(isOn)
		s.host.Changed()
	}
	return err
}

func (s *Service) switchOn(c *feature.Caller) error {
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
	return s.switchTo(true)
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
	if err := s.switchOn(c); err != nil {
		return "", err
	}
	return s.connect(ctx, c)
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
		return fmt.Sprintf("%s\nIt serves %s, and works in %s.", said, served(rules), owner.Project.Root), nil
	case c.Spoken:
		return said + "\nIt has no admin yet; type `/telegram pair`.", nil
	}
	invitation, err := s.invite(owner)
	return said + "\nIt has no admin yet. " + invitation, err
}

func (s *Service) stop(ctx context.Context, c *feature.Caller, _ []string) (string, error) {
	unrecorded := s.switchTo(false)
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
