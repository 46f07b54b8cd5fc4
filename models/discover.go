package models

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/models/local"
	"github.com/oa/oa/models/provider"
)

// weakParameters is the size below which a model is weak at tools, whatever its name.
const weakParameters = 1.9e9

// discoverRoute looks for a running server that has the wanted model, or any that can chat.
// Its route has no key, since anyone may be listening at a probed address.
func discoverRoute(ctx context.Context, c *feature.Caller, client *http.Client) (route, lockedServers, bool) {
	name, kind := model.Get(c.Settings), backend.Get(c.Settings)
	usable := func(f provider.Found) bool {
		_, chats := provider.Pick(f.Models)
		return chats && ofKind(f, kind)
	}
	wanted := usable
	if name != "" {
		wanted = func(f provider.Found) bool {
			_, served := listedAs(f.Models, name)
			return served && ofKind(f, kind)
		}
	}
	running := provider.Discover(ctx, client, discoverable(c), wanted)
	at, locked := slices.IndexFunc(running, wanted), lockedAmong(running)
	if at < 0 && name != "" && !local.Known(localName(c)) && len(locked) == 0 {
		// A name that oa cannot install goes to a server too, whose refusal lists what it has.
		at = slices.IndexFunc(running, usable)
	}
	if at < 0 {
		return route{}, locked, false
	}
	if name != "" {
		return route{endpoint: running[at].Endpoint, model: name}, locked, true
	}
	return bestOf(running[at]), locked, true
}

func ofKind(f provider.Found, kind provider.Backend) bool {
	return kind == "" || kind == provider.OpenAI || kind == f.Endpoint.Backend
}

func bestOf(found provider.Found) route {
	best, _ := provider.Pick(found.Models)
	r := route{endpoint: found.Endpoint, model: best.Name}
	r.notices = []string{fmt.Sprintf("Using %s (%s).", r, found.Provider)}
	if best.Parameters > 0 && best.Parameters < weakParameters {
		r.notices = append(r.notices, best.Name+" is a weak model: expect mistakes beyond small edits. "+
			"`oa models pull` gets the best one for this machine, and `oa \"/model NAME\"` switches to it.")
	}
	return r
}

// stationAddress is where Moondream Station listens unless told otherwise.
const stationAddress = "127.0.0.1:2020"

// discoverable leaves a Station out, since it takes every unknown route for a job.
func discoverable(c *feature.Caller) []string {
	return slices.DeleteFunc(Discoverable(c), func(address string) bool { return address == stationAddress })
}

// Discoverable lists the addresses that may be probed for a running server.
func Discoverable(c *feature.Caller) []string {
	return slices.DeleteFunc(slices.Clone(discover.Get(c.Settings)), func(address string) bool { return strings.EqualFold(address, "none") })
}

// lockedServers are the URLs of running servers that want a key.
type lockedServers []string

func lockedAmong(running []provider.Found) (locked lockedServers) {
	for _, f := range running {
		if f.Locked {
			locked = append(locked, f.Endpoint.URL)
		}
	}
	return locked
}

func (l lockedServers) advice() (lines []string) {
	for _, url := range l {
		lines = append(lines, fmt.Sprintf(`A server at %s wants a key; to use it: oa "/endpoint %[1]s --auth KEY"`, url))
	}
	return lines
}

// hint is the advice as the end of a message.
func (l lockedServers) hint() string { return strings.Join(append([]string{""}, l.advice()...), "\n") }
