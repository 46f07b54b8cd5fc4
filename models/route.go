package models

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/netenv"
	"github.com/oa/oa/internal/secrets"
	"github.com/oa/oa/models/local"
	"github.com/oa/oa/models/provider"
)

const featureName = "model"

// A route says where a caller's requests go.
type route struct {
	// endpoint is empty when installed is set: oa's own engine has no address until it runs.
	endpoint  provider.Endpoint
	installed *local.Installed
	model     string
	// notices tell the user of a choice that oa made for them.
	notices []string
}

func (r route) String() string {
	if r.installed != nil {
		return r.model + " on oa's own engine"
	}
	return cmp.Or(r.model, "the server's model") + " at " + r.endpoint.URL
}

func findRoute(ctx context.Context, c *feature.Caller, client *http.Client) (route, error) {
	if backendURL.Get(c.Settings) != "" {
		return configuredRoute(c)
	}
	name := model.Get(c.Settings)
	installed, missing := local.Find(c.Home.Cache, name)
	if missing != nil || name == "" {
		if found, ok := discoverRoute(ctx, c, client); ok {
			return found, nil
		}
	}
	kind := backend.Get(c.Settings)
	switch {
	case kind == provider.OpenAI || kind == provider.VLLM:
		return route{}, feature.Usagef("no %s server was found on this machine; give its address with --backend-url", kind)
	case missing == nil:
		return route{installed: &installed, model: installed.Name, notices: nonEmpty(installed.Advice())}, nil
	case name != "" && !local.Known(name):
		return route{}, feature.Usagef("the model %q is neither installed nor in the catalog, and no server here has it; "+
			"`oa models list` shows the names, and --backend-url names a server", name)
	case errors.Is(missing, local.ErrNotInstalled):
		return route{}, &feature.NeedsSetup{Feature: featureName, Cause: missing}
	}
	return route{}, missing
}

func nonEmpty(texts ...string) []string {
	return slices.DeleteFunc(texts, func(text string) bool { return text == "" })
}

func configuredRoute(c *feature.Caller) (route, error) {
	v := c.Settings
	chosen := namedEndpoint{URL: backendURL.Get(v), Model: model.Get(v)}
	// A kind that was saved with one server says nothing of another that a flag names.
	urlLayer := backendURL.Source(v).Layer
	if backend.Source(v).Layer >= urlLayer {
		chosen.Backend = backend.Get(v)
	}
	if saved, ok := endpoints.Get(v)[chosen.URL]; ok {
		chosen.URL, chosen.Backend = saved.URL, cmp.Or(chosen.Backend, saved.Backend)
		if model.Source(v).Layer < urlLayer {
			chosen.Model = saved.Model
		}
	}
	address, err := provider.CleanURL(chosen.URL)
	if err != nil {
		return route{}, feature.Usagef("backendUrl (from %s): %v", backendURL.Source(v), err)
	}
	key, err := keyFor(c, address)
	return route{endpoint: provider.Endpoint{Backend: chosen.Backend, URL: address, Key: key}, model: chosen.Model}, err
}

func keyFor(c *feature.Caller, address string) (string, error) {
	key, err := secrets.Resolve(c.APIKey, c.Getenv)
	if c.APIKey == "" {
		key, err = secrets.NewStore(c.Home).Key(address, c.Getenv)
	}
	if err != nil {
		return "", feature.Usagef("%v", err)
	}
	return key, nil
}

// weakParameters is the size below which a model is weak at tools, whatever its name.
const weakParameters = 1.9e9

// discoverRoute looks for a running server that has the wanted model, or any that can chat.
func discoverRoute(ctx context.Context, c *feature.Caller, client *http.Client) (route, bool) {
	found, ok := provider.Discover(ctx, client, discoverable(c))
	if kind := backend.Get(c.Settings); !ok || kind != "" && kind != provider.OpenAI && kind != found.Endpoint.Backend {
		return route{}, false
	}
	if name := model.Get(c.Settings); name != "" {
		// A name that oa cannot install goes to the server too, whose refusal lists what it has.
		_, served := listedAs(found.Models, name)
		return route{endpoint: found.Endpoint, model: name}, served || !local.Known(name)
	}
	best, ok := provider.Pick(found.Models)
	r := route{endpoint: found.Endpoint, model: best.Name}
	r.notices = []string{fmt.Sprintf("Using %s (%s).", r, found.Provider)}
	if best.Parameters > 0 && best.Parameters < weakParameters {
		r.notices = append(r.notices, best.Name+" is a weak model: expect mistakes beyond small edits. "+
			"`oa models pull` gets the best one for this machine, and `oa \"/model NAME\"` switches to it.")
	}
	return r, ok
}

func discoverable(c *feature.Caller) []string {
	return slices.DeleteFunc(slices.Clone(discover.Get(c.Settings)), func(address string) bool { return strings.EqualFold(address, "none") })
}

func listedAs(models []provider.Listed, name string) (provider.Listed, bool) {
	at := slices.IndexFunc(models, func(m provider.Listed) bool { return m.Name == name || m.Name == name+":latest" })
	if at < 0 {
		return provider.Listed{}, false
	}
	return models[at], true
}

// mustChoose reports whether picking a model for the user could cost them money.
func mustChoose(endpoint provider.Endpoint, models []provider.Listed) bool {
	address, err := url.Parse(endpoint.URL)
	return len(models) > 1 && endpoint.Backend != provider.Ollama && (err != nil || !netenv.Loopback(address.Hostname()))
}
