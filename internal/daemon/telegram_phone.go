package daemon

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
)

// noteChoices marks a response whose text goes with its choices, and is no stand-in for them. It reaches no terminal.
const noteChoices api.Then = "note"

// commandsAsk says what the approval mode leaves out in a chat, or is "" if it tells the whole truth.
func commandsAsk(settings *config.Values) string {
	if chatCommands.Get(settings) != policy.ModeAsk || policy.Approval.Get(settings) != policy.ModeAuto {
		return ""
	}
	return "\nCommands from Telegram ask first all the same; `/config " + chatCommands.Name() + " auto` lets sandboxed ones run unasked."
}

// approvalsForPhone adds buttons to a bare /approvals, and to any form of it what holds for a chat alone.
func (d chatDesk) approvalsForPhone(c *feature.Caller, args string, r response) (response, error) {
	now, err := c.Current()
	if err != nil {
		return r, err
	}
	if r.text += commandsAsk(now); args != "" {
		return r, nil
	}
	for _, mode := range []policy.Mode{policy.ModeAuto, policy.ModeAsk, policy.ModeReadonly} {
		r.choices = append(r.choices, feature.Choice{Label: string(mode), Command: "/approvals " + string(mode), Current: mode == policy.Approval.Get(now)})
	}
	commands := feature.Choice{Label: "Let commands from here run unasked", Command: "/config " + chatCommands.Name() + " auto"}
	if chatCommands.Get(now) == policy.ModeAuto {
		commands = feature.Choice{Label: "Make commands from here ask", Command: "/config " + chatCommands.Name() + " ask"}
	}
	r.choices, r.then = append(r.choices, commands), noteChoices
	saved, err := policy.GrantsFor(d.home, c.Project.Root).List()
	for _, rule := range saved {
		r.choices = append(r.choices, feature.Choice{Label: "Forget " + rule.String(), Command: "/approvals forget " + rule.String()})
	}
	return r, err
}

// statusForPhone makes lines of the table, which a narrow screen can wrap.
func statusForPhone(c *feature.Caller, table string) string {
	return regexp.MustCompile(`(?m)^( *\S+)  +`).ReplaceAllString(table, "$1: ") + commandsAsk(c.Settings)
}

// settingsForPhone lists settings in a few short lines: those that were changed with a button for each group, or one group.
// It is false for any other form of /config.
func settingsForPhone(c *feature.Caller, args string) (r response, listed bool) {
	const ungrouped = "general"
	var groups, changed, inGroup []string
	for _, item := range c.Settings.List() {
		if item.Key == args {
			return r, false
		}
		group, _, dotted := strings.Cut(item.Key, ".")
		if !dotted {
			group = ungrouped
		}
		if !slices.Contains(groups, group) {
			groups = append(groups, group)
		}
		line := fmt.Sprintf("`%s` = %s", item.Key, item.Value)
		if item.Source.Layer > config.FromDefault {
			line += fmt.Sprintf(" (%s)", item.Source)
			changed = append(changed, line)
		}
		if group+"." == args || group == args {
			inGroup = append(inGroup, line)
		}
	}
	const usage = "`/config KEY` explains one, and `/config KEY VALUE` saves it."
	if args != "" && args != "list" {
		return response{text: strings.Join(append(inGroup, usage), "\n")}, len(inGroup) > 0
	}
	r = response{text: strings.Join(append(changed, "Any other has its default. "+usage), "\n"), then: noteChoices}
	for _, group := range groups {
		// The dot tells a group from a setting of the same name.
		r.choices = append(r.choices, feature.Choice{Label: group, Command: "/config " + group + "."})
	}
	return r, true
}
