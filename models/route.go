package models

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/oa/oa/internal/config"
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
	// supplied is the key as the caller brought it, perhaps as $VARIABLE.
	supplied string
	// notices tell the user of a choice that oa made for them.
	notices []string
}

func (r route) String() string {
	if r.installed != nil {
		return r.model + " on oa's own engine"
	}
	return cmp.Or(r.model, "the server's model") + " at " + r.endpoint.URL
}

// findRoute may give notices even with an error: what the user should know before an install.
func findRoute(ctx context.Context, c *feature.Caller, client *http.Client) (route, error) {
	if backendURL.Get(c.Settings) != "" {
		return configuredRoute(c)
	}
	name := localName(c)
	installed, missing := local.Find(c.Home.Cache, name)
	var locked lockedServers
	if missing != nil || name == "" {
		var found route
		var ok bool
		if found, locked, ok = discoverRoute(ctx, c, client); ok {
			return found, nil
		}
	}
	kind := backend.Get(c.Settings)
	switch {
	case kind == provider.OpenAI || kind == provider.VLLM:
		return route{}, feature.Usagef("no %s server was found on this machine; give its address with --backend-url%s", kind, locked.hint())
	case missing == nil:
		return route{installed: &installed, model: installed.Name, notices: nonEmpty(installed.Advice())}, nil
	case name != "" && !local.Known(name):
		return route{}, feature.Usagef("the model %q is neither installed nor in the catalog, and no server here has it; "+
			"`oa models list` shows the names, and --backend-url names a server%s", name, locked.hint())
	case filepath.IsAbs(name) && !onDisk(name):
		return route{}, noSuchFile(name)
	case errors.Is(missing, local.ErrNotInstalled):
		return route{notices: locked.advice()}, &feature.NeedsSetup{Feature: featureName, Cause: missing}
	}
	return route{}, missing
}

func nonEmpty(texts ...string) []string {
	return slices.DeleteFunc(texts, func(text string) bool { return text == "" })
}

// configured returns the server and the model that the settings name.
func configured(v *config.Values) namedEndpoint {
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
	return chosen
}

func configuredRoute(c *feature.Caller) (route, error) {
	v := c.Settings
	chosen := configured(v)
	address, err := provider.CleanURL(chosen.URL)
	if err != nil {
		return route{}, feature.Usagef("backendUrl (from %s): %v", backendURL.Source(v), err)
	}
	key, supplied, err := keyFor(c, address)
	return route{endpoint: provider.Endpoint{Backend: chosen.Backend, URL: address, Key: key}, model: chosen.Model, supplied: supplied}, err
}

// keyFor returns the key for an address: --api-key, else the saved one, else the variable's.
// supplied is that key as it was written, unless it is the saved one.
func keyFor(c *feature.Caller, address string) (key, supplied string, err error) {
	if c.APIKey == "" {
		key, err = savedKey(c, address)
	}
	if key == "" && err == nil {
		supplied = strings.TrimSpace(cmp.Or(c.APIKey, c.Getenv(feature.KeyVariable)))
		key, err = secrets.Resolve(supplied, c.Getenv)
	}
	if err != nil {
		return "", "", feature.Usagef("%v", err)
	}
	return key, supplied, nil
}

// RememberKey keeps the key that a caller has brought for the server that their settings name, for work with no client.
func RememberKey(c *feature.Caller) error {
	if backendURL.Get(c.Settings) == "" {
		return nil
	}
	to, err := configuredRoute(c)
	if err != nil || to.supplied == "" {
		return err
	}
	return secrets.NewStore(c.Home).RememberKey(to.endpoint.URL, to.supplied)
}

// savedKey gives work with no client the key that a client last brought, where the owner has saved none.
func savedKey(c *feature.Caller, address string) (string, error) {
	if c.Clientless() {
		return secrets.NewStore(c.Home).Key(address, nil)
	}
	return secrets.NewStore(c.Home).Key(address, c.Getenv)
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
