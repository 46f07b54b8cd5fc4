package daemon

import (
	"context"
	"slices"
	"strings"

	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/feature"
)

// arguments lists the values that a command can take here, for a terminal to complete.
func (d *daemon) arguments(ctx context.Context, query api.ArgumentQuery) (found []feature.Argument, err error) {
	c, err := d.caller(query.Place)
	if err != nil {
		return nil, err
	}
	switch query.Command {
	case "help":
		for _, command := range d.commands {
			found = append(found, feature.Argument{Value: command.name, Detail: command.doc})
		}
	case "config":
		return settingArguments(c), nil
	case "sessions":
		sessions, err := d.history.List(c.Project.Root, maxListed)
		for _, s := range sessions {
			found = append(found, feature.Argument{Value: s.ID, Detail: s.Heading()})
		}
		return found, err
	case "approvals":
		rules, err := policy.GrantsFor(d.home, c.Project.Root).List()
		for _, rule := range rules {
			found = append(found, feature.Argument{After: "forget", Value: rule.String()})
		}
		return found, err
	}
	for _, f := range d.all {
		if at := slices.IndexFunc(f.Commands, func(command feature.Command) bool { return command.Name == query.Command }); at >= 0 {
			return featureArguments(ctx, c, f.Commands[at])
		}
	}
	return found, nil
}

func settingArguments(c *feature.Caller) (found []feature.Argument) {
	for _, item := range c.Settings.List() {
		for _, verb := range []string{"", "get", "set", "unset"} {
			found = append(found, feature.Argument{After: verb, Value: item.Key, Detail: item.Doc})
		}
		if values := strings.Split(item.Type, "|"); len(values) > 1 {
			for _, value := range values {
				found = append(found, feature.Argument{After: item.Key, Value: value}, feature.Argument{After: "set " + item.Key, Value: value})
			}
		}
	}
	return found
}

func featureArguments(ctx context.Context, c *feature.Caller, command feature.Command) (found []feature.Argument, err error) {
	if command.Arguments != nil {
		if found, err = command.Arguments(ctx, c); err != nil {
			return nil, err
		}
	}
	if command.Choices == nil {
		return found, nil
	}
	choices, err := command.Choices(ctx, c)
	for _, choice := range choices {
		if words := strings.Fields(choice.Command)[1:]; len(words) > 0 {
			last := len(words) - 1
			argument := feature.Argument{After: strings.Join(words[:last], " "), Value: words[last], Detail: choice.Detail}
			if choice.Label != argument.Value {
				argument.Detail = choice.Label
			}
			found = append(found, argument)
		}
	}
	return found, err
}
