package models

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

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
		offered = append(offered, provider.Listed{Name: m.Name, Chat: true, Parameters: m.Parameters, Window: m.Window})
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
		lines = append(lines, marked(to.leadsTo(name), name))
	}
	if len(lines) == 0 {
		return strings.Join(append(to.notices, "No model is on offer yet. `oa models pull` gets the best one for this machine."), "\n")
	}
	return strings.Join(lines, "\n")
}

func (r route) leadsTo(name string) bool { return name == r.model || name == r.model+":latest" }

func modelChoices(ctx context.Context, c *feature.Caller) ([]feature.Choice, error) {
	to, offered, err := onOffer(ctx, c)
	if err != nil || len(namesOf(offered)) == 0 {
		// With no choices the command's own text is shown, which says how to get a model.
		return nil, err
	}
	automatic := model.Get(c.Settings) == ""
	choices := []feature.Choice{{Label: "auto", Detail: "let oa choose", Command: "/model auto", Current: automatic}}
	for _, m := range offered {
		if m.Chat && !slices.ContainsFunc(choices, func(seen feature.Choice) bool { return seen.Label == m.Name }) {
			choices = append(choices, feature.Choice{Label: m.Name, Detail: detailOf(m), Command: "/model " + m.Name, Current: !automatic && to.leadsTo(m.Name)})
		}
	}
	return choices, nil
}

func detailOf(m provider.Listed) string {
	var facts []string
	if m.Parameters > 0 {
		facts = append(facts, humanize.FtoaWithDigits(float64(m.Parameters)/1e9, 1)+"B")
	}
	if m.Window > 0 {
		facts = append(facts, humanize.Comma(int64(m.Window))+" tokens")
	}
	if m.Remote {
		facts = append(facts, "cloud")
	}
	return strings.Join(facts, ", ")
}

// Expected names the model that the caller's next request should reach, with no network.
// last is the one that their conversation used. The name is "" while oa has yet to choose.
func Expected(c *feature.Caller, last string) string {
	name := model.Get(c.Settings)
	if backendURL.Get(c.Settings) != "" {
		return cmp.Or(configured(c.Settings).Model, last)
	}
	if name == "" && last != "" {
		return last
	}
	installed, _ := local.Find(c.Home.Cache, localName(c))
	return cmp.Or(installed.Name, name)
}
