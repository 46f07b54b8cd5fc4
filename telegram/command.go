package telegram

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/secrets"
	"github.com/oa/oa/internal/suggest"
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
		"pair":           {run: s.pair, typed: true},
		"allow":          {run: s.allow, typed: true, takesIDs: true},
		"deny":           {run: s.deny, typed: true, takesIDs: true},
		"delete-webhook": {run: s.deleteWebhook, typed: true},
	}
}

// A request is a /telegram command that has been checked, so that a mistake in one part of it saves no other.
type request struct {
	key   string
	admin int64
	verb  verb
	ids   []string
}

func (s *Service) parse(c *feature.Caller, text string) (r request, err error) {
	// A phone's keyboard makes one long dash of two hyphens.
	text = strings.NewReplacer("—key", "--key", "–key", "--key", "—admin", "--admin", "–admin", "--admin").Replace(text)
	args, err := feature.ParseArgs(text, "key", "admin")
	switch {
	case err != nil && strings.Contains(err.Error(), ":"):
		// The unknown option that it quotes may be a token with a space missing.
		return r, feature.Usagef("usage: /telegram %s", usage)
	case err != nil:
		return r, err
	case args.Local:
		return r, feature.Usagef("the Telegram bot is yours and no project's; leave out --local")
	}
	key, hasKey := args.Options["key"]
	if r.key = key; hasKey && key == "" {
		return r, feature.Usagef("--key needs a value: %s", howToGetAKey)
	}
	if admin, ok := args.Options["admin"]; ok {
		if r.admin, err = access.ParseUser(admin); err != nil {
			return r, feature.Usagef("%v. `/telegram pair` needs no id", err)
		}
	}
	if bot, err := botapi.BotID(cleanToken(key)); err == nil && bot == r.admin {
		return r, errAdminIsBot
	}
	if len(args.Words) > 0 {
		if r.verb, r.ids, err = s.parseVerb(args.Words[0], args.Words[1:]); err != nil {
			return r, err
		}
	}
	if c.Spoken && (r.verb.typed || len(args.Options) > 0) {
		return r, feature.Usagef("a voice cannot change the Telegram bot or whom it serves, since anyone could say it; type the command")
	}
	return r, nil
}

func (s *Service) parseVerb(word string, rest []string) (v verb, ids []string, err error) {
	verbs, name := s.verbs(), strings.ToLower(strings.ReplaceAll(word, "_", "-"))
	v, known := verbs[name]
	switch {
	case !known && (strings.Contains(word, ":") || strings.HasPrefix(word, ticketPrefix)):
		return v, nil, feature.Usagef("a token goes after --key, with no space in it: /telegram --key TOKEN")
	case !known:
		return v, nil, feature.Usagef("/telegram has no such word%s; usage: /telegram %s", suggest.Hint(name, slices.Sorted(maps.Keys(verbs))), usage)
	case !v.takesIDs && len(rest) > 0:
		return v, nil, feature.Usagef("/telegram %s takes nothing more", name)
	}
	for id := range strings.FieldsSeq(strings.ReplaceAll(strings.Join(rest, " "), ",", " ")) {
		if id, err = access.ParseEntry(id); err != nil {
			return v, nil, feature.Usagef("%v", err)
		}
		ids = append(ids, id)
	}
	if v.takesIDs && len(ids) == 0 {
		return v, nil, feature.Usagef("say whom: /telegram %s USERID, GROUPID or everyone. `/telegram status` has the ids of those who were turned away", name)
	}
	return v, ids, nil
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

func (s *Service) pair(ctx context.Context, c *feature.Caller, _ []string) (string, error) {
	if !s.on.Load() {
		if err := s.switchOn(c); err != nil {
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
	said, err := whoIsServed(c)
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
	return whoIsServed(c)
}

func whoIsServed(c *feature.Caller) (string, error) {
	settings, err := c.Current()
	rules := access.RulesOf(settings)
	said := "The bot serves " + served(rules) + "."
	if len(rules.Allow) > 0 {
		said += " All but the admin get the web and their own chat's memory, and nothing of yours."
	}
	return said, err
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
