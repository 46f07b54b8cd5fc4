package models

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/netenv"
	"github.com/oa/oa/internal/sight"
	"github.com/oa/oa/models/catalog"
	"github.com/oa/oa/models/local"
	"github.com/oa/oa/models/provider"
)

// A Seer is a model to which pictures can be sent.
type Seer struct{ route }

// Name is the model's own.
func (s Seer) Name() string { return s.model }

// FindSeer returns the model of a name at a server, which is a URL or a saved endpoint. It starts nothing.
// With no server it looks where a conversation would. With no name it takes one that is known to see:
// the server's, or the conversation's own. Where there is none, the error wraps sight.ErrNoModel.
func FindSeer(ctx context.Context, c *feature.Caller, server, name string) (Seer, error) {
	client := netenv.Client(c.Getenv)
	defer client.CloseIdleConnections()
	switch {
	case server != "":
		return seerAt(ctx, c, client, server, name)
	case name != "":
		return seerNamed(ctx, c, client, name)
	}
	to, err := findRoute(ctx, c, client)
	if err == nil && sees(ctx, client, &to) {
		return Seer{to}, nil
	}
	return Seer{}, cmp.Or(ctx.Err(), sight.ErrNoModel)
}

// sees fills in the model that the server would choose. A server that is down is not waited for.
func sees(ctx context.Context, client *http.Client, to *route) bool {
	if to.installed != nil {
		return to.installed.Sees
	}
	if to.model == "" {
		if listed, _ := provider.Models(ctx, client, to.endpoint); mustChoose(to.endpoint, listed) {
			return false
		}
	}
	info, err := provider.New(to.endpoint, provider.Options{Model: to.model, Client: client, Backoff: time.Millisecond}).Info(ctx)
	to.model = info.Name
	return err == nil && info.Vision
}

func seerNamed(ctx context.Context, c *feature.Caller, client *http.Client, name string) (Seer, error) {
	if seer, ok := local.FindSeer(c.Home.Cache, name); ok {
		return Seer{route{installed: &seer, model: seer.Name}}, nil
	}
	absent := fmt.Errorf("the vision model %q is not installed with its projector, and no server in use has it; "+
		"name its server in the setting vision.url, or unset vision.model and run `oa setup desktop`", name)
	named, err := c.With(model.Name(), name)
	if err != nil {
		return Seer{}, err
	}
	to, err := findRoute(ctx, named, client)
	if backendURL.Get(c.Settings) == "" && (err != nil || to.installed != nil) {
		return Seer{}, absent
	}
	if _, ours := catalog.Builtin().Lookup(name); ours && err == nil {
		// The pictures for a local model that has gone must not go to the conversation's server instead.
		listed, _ := provider.Models(ctx, client, to.endpoint)
		if _, served := listedAs(listed, name); !served {
			return Seer{}, absent
		}
	}
	return Seer{to}, err
}

func seerAt(ctx context.Context, c *feature.Caller, client *http.Client, server, name string) (Seer, error) {
	saved := cmp.Or(endpoints.Get(c.Settings)[server], namedEndpoint{URL: server})
	address, err := provider.CleanURL(saved.URL)
	if err != nil {
		return Seer{}, err
	}
	to := route{endpoint: provider.Endpoint{Backend: saved.Backend, URL: address}, model: name}
	// The key of --api-key is for the conversation's server alone.
	if own, _ := provider.CleanURL(configured(c.Settings).URL); own == address {
		to.endpoint.Key, _, err = keyFor(c, address)
	} else {
		to.endpoint.Key, err = savedKey(c, address)
	}
	if err != nil || name != "" {
		return Seer{to}, err
	}
	listed, err := provider.Models(ctx, client, to.endpoint)
	if err != nil && !errors.Is(err, provider.ErrNoList) {
		return Seer{}, err
	}
	to.model, err = pickSeer(to.endpoint, listed, saved.Model)
	return Seer{to}, err
}

// pickSeer chooses among a server's models. Many servers do not say which of theirs see, so the owner's choice or the only one is trusted to.
func pickSeer(endpoint provider.Endpoint, listed []provider.Listed, saved string) (string, error) {
	seeing := slices.DeleteFunc(slices.Clone(listed), func(m provider.Listed) bool { return !m.Vision })
	_, savedSees := listedAs(seeing, saved)
	best, found := provider.Pick(seeing)
	only, usable := provider.Pick(listed)
	switch {
	case savedSees, saved != "" && len(seeing) == 0:
		return saved, nil
	case len(listed) == 0:
		return "", fmt.Errorf("%w at %s; name one in the setting vision.model", sight.ErrNoModel, endpoint.URL)
	case found && !mustChoose(endpoint, listed):
		return best.Name, nil
	case usable && len(listed) == 1:
		return only.Name, nil
	}
	if len(seeing) > 0 {
		listed = seeing
	}
	const shown = 5
	return "", fmt.Errorf("oa cannot tell which model at %s to show pictures to; name one in the setting vision.model, such as %s",
		endpoint.URL, strings.Join(namesOf(listed[:min(len(listed), shown)]), ", "))
}

// OpenSeer returns a lease for questions about a picture, which must be closed.
// The caller's turn is waiting for them, so it gives up the slot that it may hold at the same endpoint.
func (r *Router) OpenSeer(c *feature.Caller, s Seer) *Lease {
	lease := r.lease(c, s.route, netenv.Client(c.Getenv), PriorityOf(c))
	lease.Aside = true
	r.mu.Lock()
	defer r.mu.Unlock()
	for other, caller := range r.open {
		if caller == c && other.queue == lease.queue {
			other.Yield()
		}
	}
	return lease
}

// InstalledSeer names the best model of oa's own engine that sees, or is "".
func InstalledSeer(c *feature.Caller) string {
	installed, _ := local.FindSeer(c.Home.Cache, "")
	return installed.Name
}

// PullSeer installs a model that sees for oa's own engine, and returns its name.
func PullSeer(ctx context.Context, c *feature.Caller, console feature.Console) (string, error) {
	if console.Unanswered {
		// The hub is not contacted for an install that cannot be agreed to.
		return "", console.Confirm("Install a vision model and an engine for it?")
	}
	installed, err := local.SetupSeer(ctx, installOptions(c, console))
	return installed.Name, err
}
