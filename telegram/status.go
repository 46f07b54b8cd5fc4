package telegram

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/telegram/access"
	"github.com/oa/oa/telegram/chats"
)

const noAdmin = "there is no admin; run `/telegram pair`"

// standing returns how the bridge stands, and what the bot is called if that is known.
func (s *Service) standing() (now condition, name string) {
	l, trouble := s.current()
	switch {
	case trouble != nil:
		return condition{failing, trouble.Error()}, ""
	case l == nil && s.on.Load():
		return condition{state: connecting}, ""
	case l == nil:
		return condition{state: off}, ""
	}
	if bot, met := s.botOf(l.route); met {
		name = nameOf(bot)
	}
	now = l.gauge.get()
	if c := l.crew.Load(); c != nil && now.trouble == "" {
		if trouble := c.chats.Status().Trouble; trouble != "" {
			now = condition{failing, trouble}
		}
	}
	if fault := s.parts.Recent(); fault != nil && now.trouble == "" {
		now = condition{failing, fault.Error()}
	}
	return now, name
}

func (s *Service) crew() *crew {
	if l, _ := s.current(); l != nil {
		return l.crew.Load()
	}
	return nil
}

// status is the line of `oa status`.
func (s *Service) status() feature.Status {
	s.Changed()
	now, name := s.standing()
	details := []string{name, now.trouble}
	if c := s.crew(); c != nil {
		if c.keeper.Admin() == 0 {
			details = append(details, noAdmin)
		}
		details = append(details, c.activity()...)
	}
	details = slices.DeleteFunc(details, func(detail string) bool { return detail == "" })
	return feature.Status{Healthy: now.trouble == "", State: string(now.state), Detail: strings.Join(details, "; ")}
}

// activity says what is under way or stuck, and nothing of an idle bridge. The asking itself is no work to tell of.
func (c *crew) activity() (said []string) {
	const worthTelling = time.Hour
	work := c.chats.Status()
	if working := work.Working - work.Asking; work.Waiting > 0 || working > 0 {
		said = append(said, count(working, "chat", "chats")+" at work, "+count(work.Waiting, "message", "messages")+" waiting")
	}
	letters := c.outbox.Status()
	if letters.Waiting > 0 {
		said = append(said, count(letters.Waiting, "reply", "replies")+" to send, the oldest from "+ago(letters.Oldest))
	}
	if letters.Delay != "" {
		said = append(said, letters.Delay)
	}
	if letters.LastError != "" && time.Since(letters.LastErrorAt) < worthTelling {
		said = append(said, fmt.Sprintf("%s undelivered, the last %s: %s", count(letters.Undelivered, "reply", "replies"), ago(letters.LastErrorAt), letters.LastError))
	}
	return said
}

func (s *Service) headline() string {
	now, name := s.standing()
	switch {
	case now.state == off:
		return "Telegram is off."
	case now.state == on && name != "":
		return "Telegram is on as " + name + "."
	case now.state == on:
		return "Telegram is on."
	case now.state == connecting:
		return "Telegram is switched on, and connecting."
	case !s.on.Load():
		return "Telegram is off: " + now.trouble + "."
	}
	return "Telegram is switched on, but " + now.trouble + "."
}

// report is `/telegram status`.
func (s *Service) report(ctx context.Context, c *feature.Caller, _ []string) (string, error) {
	if s.on.Load() {
		s.awaitFirstPoll(ctx, c)
	}
	c = s.inForce(c)
	lines := []string{s.headline()}
	row := func(label, text string) {
		lines = append(lines, label+": "+text)
	}
	keeper, bot, noKey := s.keeperOf(c)
	switch isOn := s.on.Load(); {
	case isOn:
		row("Project", c.Project.Root)
	case noKey != nil:
		row("Bot", noKey.Error())
	default:
		row("Bot", nameOf(bot)+", which `/telegram start` switches on")
	}
	rules := keeper.Rules()
	if row("Serves", s.served(c, rules)); rules.Admin == 0 && noKey == nil {
		row("Admin", "none; `/telegram pair` makes you the admin")
	}
	spent, limit, err := keeper.PublicTokens()
	if err != nil {
		return "", err
	}
	if spent > 0 && limit > 0 {
		row("Others today", fmt.Sprintf("%d of %d tokens", spent, limit))
	} else if spent > 0 {
		row("Others today", count(spent, "token", "tokens"))
	}
	if crew := s.crew(); crew != nil {
		for _, said := range crew.activity() {
			row("Now", said)
		}
	}
	if advice := access.PrivacyAdvice(bot); advice != "" && rules.OpensGroups() {
		lines = append(lines, advice)
	}
	strangers, err := keeper.Strangers()
	return strings.Join(append(lines, turnedAway(strangers)...), "\n"), err
}

func turnedAway(strangers []access.Stranger) (lines []string) {
	if len(strangers) > 0 {
		lines = append(lines, "Turned away, until `/telegram allow ID` (the names are their own choice):")
	}
	for _, s := range strangers {
		line := fmt.Sprintf("  user %d %q", s.User, s.Name)
		if s.Group != 0 {
			line += fmt.Sprintf(" in group %d %q", s.Group, s.Title)
		}
		lines = append(lines, line+", "+ago(s.Seen))
	}
	return lines
}

// served names whom the rules serve, in words that follow "serves".
func (s *Service) served(c *feature.Caller, r access.Rules) string {
	// A title that cannot be read leaves the id, which is what counts.
	keeper, bot, _ := s.keeperOf(c)
	titles, _ := keeper.Titles()
	answered, _ := chats.Titles(s.host.DB, bot)
	maps.Copy(titles, answered)
	var whom []string
	if r.Admin != 0 {
		whom = append(whom, fmt.Sprintf("the admin (user %d)", r.Admin))
	}
	whom = append(whom, named(r.Allow, titles)...)
	switch {
	case len(whom) == 0:
		return "nobody"
	case len(r.Allow) == 0:
		return "only " + whom[0]
	case len(r.Deny) > 0:
		return strings.Join(whom, ", ") + ", but not " + strings.Join(named(r.Deny, titles), ", ")
	}
	return strings.Join(whom, ", ")
}

func named(list access.List, titles map[int64]string) (names []string) {
	for _, entry := range list {
		switch id, _ := strconv.ParseInt(entry, 10, 64); {
		case entry == access.Everyone:
			names = append(names, entry)
		case titles[id] != "":
			names = append(names, fmt.Sprintf("group %s %q", entry, titles[id]))
		case entry[0] == '-':
			names = append(names, "group "+entry)
		default:
			names = append(names, "user "+entry)
		}
	}
	return names
}

func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

func ago(t time.Time) string {
	const day = 24 * time.Hour
	switch since := time.Since(t); {
	case since < time.Minute:
		return "just now"
	case since < time.Hour:
		return count(int(since/time.Minute), "minute", "minutes") + " ago"
	case since < 2*day:
		return count(int(since/time.Hour), "hour", "hours") + " ago"
	default:
		return count(int(since/day), "day", "days") + " ago"
	}
}
