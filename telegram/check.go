package telegram

import (
	"cmp"
	"context"
	"errors"
	"net/url"

	"github.com/oa/oa/internal/doctor"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/netenv"
	"github.com/oa/oa/telegram/access"
	"github.com/oa/oa/telegram/botapi"
)

// check is the bridge's part of `oa doctor`. It asks Telegram nothing while the bridge is off, and never polls, which would cut the daemon's poll short.
func check(ctx context.Context, c *feature.Caller) (findings []doctor.Finding) {
	found := func(level doctor.Level, detail, repair string) []doctor.Finding {
		findings = append(findings, doctor.Finding{Name: "telegram", Level: level, Detail: detail, Repair: repair})
		return findings
	}
	kept, err := readRecord(c.Home)
	if err != nil {
		return found(doctor.Fail, err.Error(), "move the file away, and run `oa \"/telegram start\"`")
	}
	if !kept.On {
		return found(doctor.OK, "off", "")
	}
	saved, err := c.Saved()
	if err == nil {
		c, err = c.With(apiURL.Name(), cmp.Or(kept.Server, apiURL.Get(saved)))
	}
	if err != nil {
		return found(doctor.Fail, err.Error(), "run `oa \"/telegram start\"`")
	}
	r, err := savedRoute(c)
	if err != nil {
		return found(doctor.Fail, err.Error(), "run `oa \"/telegram --key TOKEN\"`")
	}
	bot, err := r.identify(ctx)
	switch {
	case errors.Is(err, botapi.ErrUnauthorized):
		found(doctor.Fail, "Telegram refuses the token", "get a new one from @BotFather, and run `oa \"/telegram --key TOKEN\"`")
	case err != nil:
		found(doctor.Warn, err.Error(), "check the network, the proxy and "+apiURL.Name()+"; the bridge keeps trying")
	default:
		found(doctor.OK, "on as "+nameOf(bot)+"; `oa status` shows how its polling stands", "")
	}
	rules := access.RulesOf(c.Settings)
	// An admin who was named by a variable is not in these settings, but has been given the menu.
	if rules.Admin == 0 && kept.Menu == 0 {
		found(doctor.Warn, "the bot has no admin", "run `oa \"/telegram pair\"`")
	}
	if advice := access.PrivacyAdvice(bot); advice != "" && rules.OpensGroups() {
		found(doctor.Warn, "groups are served, but may not be heard", advice)
	}
	if u, err := url.Parse(r.url); err == nil && u.Scheme == "http" && !netenv.Local(u.Hostname()) {
		found(doctor.Warn, "the token and the messages travel to "+u.Host+" unencrypted", "give "+apiURL.Name()+" an https address")
	}
	return findings
}
