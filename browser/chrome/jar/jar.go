// Package jar follows what a browser context's sites keep there, cookies and local storage, and puts it back
// into a new one. A context is in memory only, and even a profile on disk drops its session cookies.
package jar

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/storage"

	"github.com/oa/oa/browser/chrome"
)

// These bound the time that a Restore takes and the size of a saved State. The sites that were used last are kept.
const (
	maxOrigins     = 16
	maxOriginBytes = 1 << 20
)

// sealDomain has a cookie of the jar's own, by which a loss is told from a sign-out.
const sealDomain = "jar.invalid"

// ErrEmptied means that the context has lost its cookies, as it does when Chrome's network process restarts.
var ErrEmptied = errors.New("the browser has lost its cookies")

// A State is what a context holds.
type State struct {
	Cookies []*network.CookieParam `json:"cookies,omitempty"`
	// Origins has the one that was written to last at its end.
	Origins []Origin `json:"origins,omitempty"`
}

// An Origin is one site's local storage.
type Origin struct {
	Name  string            `json:"origin"`
	Items map[string]string `json:"items"`
}

// A Jar follows one context. Chrome shows an origin's storage only while a tab is on it, so that is copied as it changes.
type Jar struct {
	context *chrome.Context
	changed func()
	sealed  chrome.Pending[cdp.Empty]
	// room is the most origins that it keeps.
	room int

	mu      sync.Mutex
	origins []Origin
	// edits counts the events, so that a reading never replaces what came after it.
	edits int
	// readings are closed when those of pages that have just arrived are in.
	readings []chan struct{}
}

// Follow begins with the state that was restored. It needs each tab's Page, Network and Runtime events on. It
// calls changed, which must not block, when there may be something new to Read.
func Follow(c *chrome.Context, restored State, changed func()) *Jar {
	return (&Jar{context: c, changed: changed, origins: cloneOrigins(restored.Origins), room: maxOrigins}).start()
}

func (j *Jar) start() *Jar {
	c := j.context
	c.Prepare(j.follow)
	j.sealed = chrome.Send(c.Browser.Session, storage.SetCookies, storage.SetCookiesParams{
		Cookies: []*network.CookieParam{{Name: "seal", Value: "1", Domain: sealDomain, Path: "/"}}, BrowserContextID: c.ID,
	})
	return j
}

// Read returns equal states for equal contents. A page that hangs holds it up for a moment at most.
func (j *Jar) Read(ctx context.Context) (State, error) {
	j.awaitReadings()
	if _, err := j.sealed.Wait(ctx); err != nil {
		return State{}, err
	}
	found, err := cdp.Call(ctx, j.context.Browser, storage.GetCookies, storage.GetCookiesParams{BrowserContextID: j.context.ID})
	if err != nil {
		return State{}, err
	}
	if !slices.ContainsFunc(found.Cookies, func(c *network.Cookie) bool { return c.Domain == sealDomain }) {
		return State{}, ErrEmptied
	}
	var s State
	for _, c := range found.Cookies {
		if !c.PartitionKeyOpaque && c.Domain != sealDomain {
			s.Cookies = append(s.Cookies, &network.CookieParam{
				Name: c.Name, Value: c.Value, Domain: c.Domain, Path: c.Path, Secure: c.Secure, HTTPOnly: c.HTTPOnly,
				SameSite: c.SameSite, Expires: cdp.TimeSinceEpoch(max(c.Expires, 0)), PartitionKey: c.PartitionKey,
			})
		}
	}
	slices.SortStableFunc(s.Cookies, func(a, b *network.CookieParam) int {
		return cmp.Or(cmp.Compare(a.Domain, b.Domain), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Name, b.Name))
	})
	j.mu.Lock()
	defer j.mu.Unlock()
	s.Origins = cloneOrigins(j.origins)
	return s, nil
}

// cloneOrigins keeps the shortest items of an origin that has too much: a token is short, and a cache is long.
func cloneOrigins(origins []Origin) (clones []Origin) {
	for _, o := range origins {
		clone, room := Origin{o.Name, map[string]string{}}, maxOriginBytes
		for _, key := range slices.SortedFunc(maps.Keys(o.Items), func(a, b string) int {
			return cmp.Or(len(o.Items[a])-len(o.Items[b]), cmp.Compare(a, b))
		}) {
			if room -= len(key) + len(o.Items[key]); room >= 0 {
				clone.Items[key] = o.Items[key]
			}
		}
		if len(clone.Items) > 0 {
			clones = append(clones, clone)
		}
	}
	return clones
}
