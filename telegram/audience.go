package telegram

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/telegram/access"
)

func (s *Service) pair(ctx context.Context, c *feature.Caller, _ []string) (string, error) {
	if !s.on.Load() {
		if err := s.switchOn(ctx, c); err != nil {
			return "", err
		}
	}
	said, owner := s.reach(ctx, c), s.inForce(c)
	invitation, err := s.invite(owner)
	if admin := access.RulesOf(owner.Settings).Admin; admin != 0 {
		invitation += fmt.Sprintf("\nUser %d is the admin until then, and no longer afterwards.", admin)
	}
	return said + "\n" + invitation, err
}

func (s *Service) invite(owner *feature.Caller) (string, error) {
	keeper, bot, err := s.keeperOf(owner)
	if err != nil {
		return "", err
	}
	code, err := keeper.NewCode()
	text := fmt.Sprintf("To become the admin, send the code %s to %s in a private chat within %.0f minutes", code, nameOf(bot), access.CodeLife.Minutes())
	if bot.Username == "" {
		return text + ".", err
	}
	return fmt.Sprintf("%s, or open\nhttps://t.me/%s?start=%s", text, bot.Username, code), err
}

func (s *Service) allow(_ context.Context, c *feature.Caller, ids []string) (string, error) {
	c = s.inForce(c)
	if err := access.Allow(c, ids...); err != nil {
		return "", err
	}
	said, err := s.whoIsServed(c)
	if _, bot, _ := s.keeperOf(c); (access.Rules{Allow: ids}).OpensGroups() {
		said = strings.TrimSpace(said + "\n" + access.PrivacyAdvice(bot))
	}
	return said, err
}

func (s *Service) deny(_ context.Context, c *feature.Caller, ids []string) (string, error) {
	c = s.inForce(c)
	if admin := access.RulesOf(c.Settings).Admin; slices.Contains(ids, fmt.Sprint(admin)) {
		return "", feature.Usagef("%d is the admin, who is always served; name another with `/telegram --admin USERID`, or run `/telegram stop`", admin)
	}
	if err := access.Deny(c, ids...); err != nil {
		return "", err
	}
	return s.whoIsServed(c)
}

func (s *Service) whoIsServed(c *feature.Caller) (string, error) {
	settings, err := c.Current()
	rules := access.RulesOf(settings)
	said := "The bot serves " + s.served(c, rules) + "."
	if len(rules.Allow) > 0 {
		said += " All but the admin get the web and their own chat's memory, and nothing of yours."
	}
	return said, err
}

// arguments offers the ids that there is reason to allow or deny.
func (s *Service) arguments(_ context.Context, c *feature.Caller) ([]feature.Argument, error) {
	c = s.inForce(c)
	offered := []feature.Argument{{After: "allow", Value: access.Everyone}}
	for _, entry := range access.RulesOf(c.Settings).Allow {
		offered = append(offered, feature.Argument{After: "deny", Value: entry})
	}
	keeper, _, _ := s.keeperOf(c)
	strangers, err := keeper.Strangers()
	for _, stranger := range strangers {
		offered = append(offered, feature.Argument{After: "allow", Value: fmt.Sprint(stranger.User), Detail: stranger.Name})
		if stranger.Group != 0 {
			offered = append(offered, feature.Argument{After: "allow", Value: fmt.Sprint(stranger.Group), Detail: stranger.Title})
		}
	}
	return offered, err
}
