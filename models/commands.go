package models

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/netenv"
	"github.com/oa/oa/internal/secrets"
	"github.com/oa/oa/internal/suggest"
	"github.com/oa/oa/models/provider"
)

// thisMachine is the endpoint name that stands for no endpoint.
const thisMachine = "local"

func commands() []feature.Command {
	return []feature.Command{
		{Name: "endpoint", Usage: "[URL [--auth KEY] [--name NAME] | NAME | local | rm NAME] [--local]",
			Doc: "Test, save and use a model server; alone, list the saved ones.", Run: endpointCommand, Choices: endpointChoices, Arguments: endpointArguments},
		{Name: "model", Usage: "[NAME | auto] [--local]", Doc: "Choose the model; alone, list those on offer.", Run: modelCommand, Choices: modelChoices},
	}
}

func endpointCommand(ctx context.Context, c *feature.Caller, text string) (string, error) {
	args, err := feature.ParseArgs(text, "auth", "name")
	if err != nil {
		return "", err
	}
	target := c.Target(args.Local)
	switch {
	case len(args.Words) == 0:
		return listEndpoints(c), nil
	case len(args.Words) == 2 && args.Words[0] == "rm":
		return removeEndpoint(c, target, args.Words[1])
	case len(args.Words) > 1:
		return "", feature.Usagef("/endpoint takes one URL or name; a key goes after --auth")
	case args.Words[0] == thisMachine:
		return useThisMachine(c, target)
	}
	name := args.Words[0]
	chosen, saved := endpoints.Get(c.Settings)[name]
	if !saved {
		name, chosen = "", namedEndpoint{URL: name}
	}
	return connect(ctx, c, target, cmp.Or(args.Options["name"], name), chosen, args.Options["auth"])
}

// connect tests a server, and only then saves and uses it.
func connect(ctx context.Context, c *feature.Caller, target config.Target, name string, chosen namedEndpoint, auth string) (string, error) {
	if name == thisMachine || strings.ContainsAny(name, "./: ") {
		return "", feature.Usagef("%q cannot name an endpoint; use letters, digits and dashes", name)
	}
	address, err := provider.CleanURL(chosen.URL)
	if err != nil {
		return "", feature.Usagef("%v", err)
	}
	caller := *c
	caller.APIKey = cmp.Or(auth, c.APIKey)
	key, supplied, err := keyFor(&caller, address)
	if err != nil {
		return "", err
	}
	client := netenv.Client(c.Getenv)
	defer client.CloseIdleConnections()
	endpoint, kind, err := provider.Recognise(ctx, client, address, key)
	if err != nil {
		return "", fmt.Errorf("%w. Nothing was saved", err)
	}
	if taken, ok := endpoints.Get(c.Settings)[name]; ok && taken.URL != chosen.URL && taken.URL != endpoint.URL {
		return "", feature.Usagef("%q already names %s; choose another --name, or free it with `oa /endpoint rm %[1]s`. Nothing was saved", name, taken.URL)
	}
	listed, _ := provider.Models(ctx, client, endpoint)
	chosen.URL, chosen.Backend = endpoint.URL, endpoint.Backend
	if _, served := listedAs(listed, model.Get(c.Settings)); chosen.Model == "" && (served || len(listed) == 0) {
		chosen.Model = model.Get(c.Settings)
	}
	if best, ok := provider.Pick(listed); ok && chosen.Model == "" && !mustChoose(endpoint, listed) {
		chosen.Model = best.Name
	}
	if auth != "" {
		if err := secrets.NewStore(c.Home).SaveKey(endpoint.URL, auth); err != nil {
			return "", err
		}
	}
	name = cmp.Or(name, nameFor(c, endpoint.URL))
	if err := errors.Join(save(c, target, name, chosen), activate(c, target, chosen)); err != nil {
		return "", err
	}
	next := "The model is " + chosen.Model + "."
	if chosen.Model == "" {
		next = "Choose a model: `oa /model` lists them."
	}
	state := "in use, and saved"
	if caveat := c.Caveat(backendURL.Name(), target.Project); caveat != "" {
		state, next = "saved", caveat
	} else {
		next = strings.TrimSpace(next + " " + c.Caveat(model.Name(), target.Project))
	}
	if auth == "" && supplied != "" {
		next += " The key of this run is not saved with it; --auth KEY saves one."
	}
	return fmt.Sprintf("%s answers at %s. It is %s as %q. %s", kind, endpoint.URL, state, name, next), nil
}

func useThisMachine(c *feature.Caller, target config.Target) (string, error) {
	err := activate(c, target, namedEndpoint{})
	return c.Report(backendURL.Name(), target.Project, "oa now uses a model on this machine."), err
}

// nameFor returns the name that an address is saved under, or makes a free one from its host.
func nameFor(c *feature.Caller, address string) string {
	all := endpoints.Get(c.Settings)
	for _, name := range EndpointNames(c) {
		if all[name].URL == address {
			return name
		}
	}
	parsed, _ := url.Parse(address)
	host := strings.Trim(strings.NewReplacer(".", "-", ":", "-", "[", "", "]", "").Replace(strings.TrimPrefix(parsed.Host, "api.")), "-")
	name := host
	for n := 2; all[name].URL != ""; n++ {
		name = fmt.Sprintf("%s-%d", host, n)
	}
	return name
}

// EndpointNames lists the saved endpoints, in order.
func EndpointNames(c *feature.Caller) []string {
	return slices.Sorted(maps.Keys(endpoints.Get(c.Settings)))
}

// setAll saves pairs of key and value. An empty value removes its key.
func setAll(c *feature.Caller, target config.Target, pairs ...string) error {
	for pair := range slices.Chunk(pairs, 2) {
		change := func() error { return c.Schema.Set(target, pair[0], pair[1]) }
		if pair[1] == "" {
			change = func() error { return c.Schema.Unset(target, pair[0]) }
		}
		if err := change(); err != nil {
			return err
		}
	}
	return nil
}

// choose is setAll, except that a project's file gets an empty value written out: removing its key would let the owner's value through.
func choose(c *feature.Caller, target config.Target, pairs ...string) error {
	if !target.Project {
		return setAll(c, target, pairs...)
	}
	for pair := range slices.Chunk(pairs, 2) {
		if err := c.Schema.Set(target, pair[0], pair[1]); err != nil {
			return err
		}
	}
	return nil
}

func save(c *feature.Caller, target config.Target, name string, e namedEndpoint) error {
	prefix := endpoints.Name() + "." + name
	return setAll(c, target, prefix+".url", e.URL, prefix+".backend", string(e.Backend), prefix+".model", e.Model)
}

func activate(c *feature.Caller, target config.Target, e namedEndpoint) error {
	return choose(c, target, backendURL.Name(), e.URL, backend.Name(), string(e.Backend), model.Name(), e.Model)
}

func removeEndpoint(c *feature.Caller, target config.Target, name string) (string, error) {
	all := endpoints.Get(c.Settings)
	saved, ok := all[name]
	if !ok {
		return "", feature.Usagef("no endpoint is saved as %q%s", name, suggest.Hint(name, EndpointNames(c)))
	}
	if err := c.Schema.Unset(target, endpoints.Name()+"."+name); err != nil {
		return "", err
	}
	if now, err := c.Current(); err == nil && endpoints.Get(now)[name].URL == saved.URL {
		return "", feature.Usagef("%s is still saved in another settings file, so its key is kept; "+
			"--local removes it from the project's file (`oa trust` approves changes there), and no --local from your own", name)
	}
	reply, err := "Removed "+name+" and its key.", secrets.NewStore(c.Home).DeleteKey(saved.URL)
	if inUse := backendURL.Get(c.Settings); err != nil || inUse != saved.URL && inUse != name {
		return reply, err
	}
	now, err := useThisMachine(c, target)
	return reply + " " + now, err
}

func endpointChoices(_ context.Context, c *feature.Caller) ([]feature.Choice, error) {
	return knownEndpoints(c), nil
}

func endpointArguments(_ context.Context, c *feature.Caller) (found []feature.Argument, _ error) {
	for _, name := range slices.Sorted(maps.Keys(endpoints.Get(c.Settings))) {
		found = append(found, feature.Argument{After: "rm", Value: name})
	}
	return found, nil
}

func knownEndpoints(c *feature.Caller) []feature.Choice {
	inUse, all := backendURL.Get(c.Settings), endpoints.Get(c.Settings)
	var choices []feature.Choice
	add := func(name, detail string, current bool) {
		choices = append(choices, feature.Choice{Label: name, Detail: detail, Command: "/endpoint " + name, Current: current})
	}
	add(thisMachine, "a model on this machine", inUse == "")
	for _, name := range EndpointNames(c) {
		add(name, strings.TrimSpace(all[name].URL+"  "+all[name].Model), inUse == name || inUse == all[name].URL)
	}
	listed := slices.ContainsFunc(choices, func(choice feature.Choice) bool { return choice.Current })
	if address, err := provider.CleanURL(inUse); !listed && err == nil {
		add(address, "(not saved by name)", true)
	}
	return choices
}

func listEndpoints(c *feature.Caller) string {
	var lines []string
	for _, choice := range knownEndpoints(c) {
		lines = append(lines, marked(choice.Current, choice.Label+"  "+choice.Detail))
	}
	return strings.Join(lines, "\n")
}

func marked(active bool, line string) string {
	if active {
		return "* " + strings.TrimSpace(line)
	}
	return "  " + strings.TrimSpace(line)
}
