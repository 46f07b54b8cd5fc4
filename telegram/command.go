package telegram

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/telegram/access"
	"github.com/oa/oa/telegram/botapi"
)

const usage = "[start | stop | status | pair | allow ID | deny ID | delete-webhook] [--key TOKEN] [--admin USERID]"

// startPatience is how long `/telegram start` waits to say how connecting went. The bridge goes on trying after it.
const startPatience = 5 * time.Second

var errAdminIsBot = &config.Error{Message: "that is the id of the bot itself, and the admin is you; `/telegram pair` finds your id"}

func (s *Service) command() feature.Command {
	return feature.Command{
		Name: "telegram", Usage: usage, Doc: "Switch the Telegram bot on or off, set it up, or say whom it serves.",
		Run: s.run, Arguments: s.arguments,
	}
}

// A verb is what /telegram can be told to do.
type verb struct {
	run func(ctx context.Context, c *feature.Caller, ids []string) (string, error)
	// typed is set for one that changes who can reach the assistant, which no voice may.
	typed, takesIDs bool
}

func (s *Service) verbs() map[string]verb {
	return map[string]verb{
		"start": {run: s.start}, "on": {run: s.start},
		"stop": {run: s.stop}, "off": {run: s.stop},
		"status":         {run: s.report},
		"help":           {run: help},
		"pair":           {run: s.pair, typed: true},
		"allow":          {run: s.allow, typed: true, takesIDs: true},
		"deny":           {run: s.deny, typed: true, takesIDs: true},
		"delete-webhook": {run: s.deleteWebhook, typed: true},
	}
}

func help(context.Context, *feature.Caller, []string) (string, error) {
	return strings.Join([]string{
		"`/telegram start` and `/telegram stop` switch the bot on and off.",
		"`/telegram status` shows the connection, who is served and who was turned away.",
		"`/telegram --key TOKEN` saves the token from @BotFather.",
		"`/telegram pair` or `/telegram --admin USERID` names the admin.",
		"`/telegram allow ID` and `/telegram deny ID` say who else is served: a user, a group or everyone.",
		"`/telegram delete-webhook` takes the bot's messages back from another program.",
	}, "\n"), nil
}

func (s *Service) run(ctx context.Context, c *feature.Caller, text string) (string, error) {
	r, err := s.parse(c, text)
	if err != nil {
		return "", err
	}
	var said []string
	if r.key != "" || r.admin != 0 {
		if said, err = s.configure(ctx, c, r); err != nil {
			return "", err
		}
		if c, err = c.Refreshed(); err != nil {
			return "", err
		}
	}
	var revived *time.Time
	if c.Chat == "" {
		revived = s.revived.Swap(nil)
	}
	var last string
	switch isOn := s.on.Load(); {
	case r.verb.run != nil:
		last, err = r.verb.run(ctx, c, r.ids)
	case said != nil && isOn:
		last, err = s.connect(ctx, c)
	case said != nil:
		last = nextStep(c)
	case c.Chat != "":
		// Telegram makes a link of every "/telegram" in a chat, and a slip of the thumb must not lock the owner out.
		last, err = s.report(ctx, c, nil)
		last += "\n`/telegram stop` switches it off, and only the computer can switch it on again."
	case isOn && revived != nil && time.Since(*revived) < revivalTime:
		last, err = s.keepOn(ctx, c)
	case isOn:
		last, err = s.stop(ctx, c, nil)
	default:
		last, err = s.start(ctx, c, nil)
	}
	if err != nil && said != nil {
		return "", fmt.Errorf("%s But %w", strings.Join(said, " "), err)
	}
	return strings.Join(append(said, last), "\n"), err
}

func (s *Service) configure(ctx context.Context, c *feature.Caller, r request) (said []string, err error) {
	if r.key != "" {
		key, note, err := s.pasted.redeem(c, r.key)
		if err != nil {
			return nil, err
		}
		saved, err := s.saveKey(ctx, c, key)
		if err != nil && note != "" {
			err = fmt.Errorf("%w. %s", err, note)
		}
		if err != nil {
			return nil, err
		}
		said = append(said, strings.TrimSpace(saved+" "+note))
		if server := serverOf(s.inForce(c)); server != serverOf(c) {
			said = append(said, fmt.Sprintf("It is for %s, and the bridge goes on with %s until `/telegram start`.", serverOf(c), server))
		}
	}
	if r.admin == 0 {
		return said, nil
	}
	c = s.inForce(c)
	if keeper, bot, err := s.keeperOf(c); err == nil && bot.ID == r.admin {
		return nil, errAdminIsBot
	} else if err == nil {
		// A code that is still out would undo this.
		if err := keeper.DropCode(); err != nil {
			return nil, err
		}
	}
	if err := access.SetAdmin(c, r.admin); err != nil {
		return nil, err
	}
	return append(said, fmt.Sprintf("The admin is user %d.", r.admin)), nil
}

func nextStep(c *feature.Caller) string {
	if _, err := savedRoute(c); err != nil {
		return "Next, " + howToGetAKey + "."
	}
	return "`/telegram start` switches the bot on."
}

// inForce returns the caller whose settings the bridge goes by: while it is on, whoever switched it on.
func (s *Service) inForce(c *feature.Caller) *feature.Caller {
	if s.on.Load() {
		if owner, err := s.owner(); err == nil {
			return owner
		}
	}
	return c
}

// keeperOf works whether or not the bridge is on.
func (s *Service) keeperOf(c *feature.Caller) (*access.Keeper, botapi.User, error) {
	r, err := savedRoute(c)
	bot, _ := s.botOf(r)
	return access.New(s.host.DB, bot, c.Refreshed), bot, err
}
