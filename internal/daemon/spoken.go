package daemon

import (
	"errors"
	"slices"
	"strings"

	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/senses"
)

// A spokenGate is for the owner's own acts when they were spoken. Those ask nothing, so what a voice could not approve is refused.
type spokenGate struct{ *gate }

func (g spokenGate) Check(spec tool.Spec, access tool.Access) policy.Decision {
	if access.Terminal || access.Unsandboxed {
		return policy.Decision{Reason: "input there could run any command, and anyone in earshot can speak; set " + senses.Approve.Name() + " to allow it"}
	}
	return g.gate.Check(spec, access)
}

// checkSpoken refuses a command by which anyone in earshot could widen oa's rights, or send its requests elsewhere.
// A setting counts as such if a project could not choose it unasked either.
func (d *daemon) checkSpoken(o order, name, args string) error {
	c := o.caller
	args, _ = cutLocal(args)
	widens := false
	switch name {
	case "config":
		verb, rest := cutWord(args)
		if slices.Contains([]string{"list", "get", "set", "unset"}, verb) {
			args, _ = cutLocal(rest)
		}
		key, value := cutWord(args)
		item, err := c.Settings.Lookup(key)
		if value == "" && verb != "unset" {
			return nil
		}
		if err != nil {
			// It may name a whole group of settings.
			return feature.Usagef("a voice cannot change %q, only one setting at a time: %v", key, err)
		}
		// Whoever chooses the bot's admin or server has a keyboard from then on, and with it voice.approve itself.
		if item.Key == senses.Approve.Name() || strings.HasPrefix(item.Key, "telegram.") {
			return feature.Usagef("a voice cannot change %s; type the command", item.Key)
		}
		widens = item.Scope != config.Plain
	case "approvals":
		saved, savedErr := c.Saved()
		elsewhere, homeErr := d.loader.Load(config.Input{})
		if err := errors.Join(savedErr, homeErr); err != nil {
			return err
		}
		strictest := 0
		for _, settings := range []*config.Values{c.Settings, saved, elsewhere} {
			strictest = max(strictest, strictness(policy.Approval.Get(settings)))
		}
		if g := d.gates.of(c.Session); g != nil {
			strictest = max(strictest, strictness(g.mode()))
		}
		parsed, _ := feature.ParseArgs(args)
		wanted := strictness(policy.Mode(strings.ToLower(strings.Join(parsed.Words, " "))))
		widens = wanted >= 0 && wanted < strictest
	case "telegram":
		widens = !slices.Contains([]string{"status", "stop", "off"}, strings.ToLower(args))
	case "endpoint":
		widens = args != ""
	}
	if widens && !senses.Approve.Get(c.Settings) {
		return feature.Usagef("a voice cannot make that change, since anyone could say it; type the command, or set %s", senses.Approve.Name())
	}
	return nil
}
