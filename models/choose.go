package models

import (
	"context"
	"strings"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/netenv"
	"github.com/oa/oa/internal/suggest"
	"github.com/oa/oa/models/local"
	"github.com/oa/oa/models/provider"
)

func modelCommand(ctx context.Context, c *feature.Caller, text string) (string, error) {
	args, err := feature.ParseArgs(text)
	if err != nil {
		return "", err
	}
	target, name := c.Target(args.Local), strings.Join(args.Words, " ")
	if name == "auto" {
		err := choose(c, target, model.Name(), "")
		return c.Report(model.Name(), args.Local, "oa now chooses the model."), err
	}
	to, offered, err := onOffer(ctx, c)
	if name == "" {
		return listModels(to, offered), err
	}
	_, served := listedAs(offered, name)
	if path := pathIn(c, c.Dir, name); !served && path != "" && backendURL.Get(c.Settings) == "" {
		if _, err := local.Find(c.Home.Cache, path); err != nil && !onDisk(path) {
			return "", noSuchFile(path)
		}
		name = path
	}
	installable := backendURL.Get(c.Settings) == "" && local.Known(name)
	// A server that lists nothing may still have it.
	if !served && !installable && (len(offered) > 0 || backendURL.Get(c.Settings) == "") {
		return "", feature.Usagef("there is no model %q%s. `oa /model` lists them", name, suggest.Hint(name, namesOf(offered)))
	}
	pairs := []string{model.Name(), name}
	for saved, e := range endpoints.Get(c.Settings) {
		if e.URL == to.endpoint.URL && !args.Local {
			pairs = append(pairs, endpoints.Name()+"."+saved+".url", e.URL, endpoints.Name()+"."+saved+".model", name)
		}
	}
	reply := "The model is now " + name + "."
	if _, err := local.Find(c.Home.Cache, name); !served && installable && err != nil {
		reply += " It is installed on first use, or by `oa models pull " + name + "`."
	}
	err = setAll(c, target, pairs...)
	return c.Report(model.Name(), args.Local, reply), err
}

// onOffer returns the route in use and the models that could be chosen without changing the endpoint.
func onOffer(ctx context.Context, c *feature.Caller) (route, []provider.Listed, error) {
	client := netenv.Client(c.Getenv)
	defer client.CloseIdleConnections()
	to, err := findRoute(ctx, c, client)
	if backendURL.Get(c.Settings) != "" {
		if err != nil {
			return to, nil, err
		}
		offered, err := provider.Models(ctx, client, to.endpoint)
		return to, offered, err
	}
	var offered []provider.Listed
	for _, found := range provider.Discover(ctx, client, discoverable(c), func(provider.Found) bool { return false }) {
		offered = append(offered, found.Models...)
	}
	installed, err := local.List(c.Home.Cache)
	for _, m := range installed {
		offered = append(offered, provider.Listed{Name: m.Name, Chat: true})
	}
	return to, offered, err
}

func namesOf(models []provider.Listed) []string {
	var names []string
	for _, m := range models {
		if m.Chat {
			names = append(names, m.Name)
		}
	}
	return names
}

func listModels(to route, offered []provider.Listed) string {
	var lines []string
	for _, name := range namesOf(offered) {
		lines = append(lines, marked(name == to.model || name == to.model+":latest", name))
	}
	if len(lines) == 0 {
		return strings.Join(append(to.notices, "No model is on offer yet. `oa models pull` gets the best one for this machine."), "\n")
	}
	return strings.Join(lines, "\n")
}
