// Package jar follows what a browser context's sites keep there, cookies and local storage, and puts it back
// into a new one. A context is in memory only, and even a profile on disk drops its session cookies.
package jar

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/domstorage"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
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

	mu      sync.Mutex
	origins []Origin
	// edits counts the events, so that a reading never replaces what came after it.
	edits int
}

// Follow begins with the state that was restored. It needs each tab's Page and Network events on. It
// calls changed, which must not block, when there may be something new to Read.
func Follow(c *chrome.Context, restored State, changed func()) *Jar {
	j := &Jar{context: c, changed: changed, origins: cloneOrigins(restored.Origins)}
	c.Prepare(j.follow)
	j.sealed = chrome.Send(c.Browser.Session, storage.SetCookies, storage.SetCookiesParams{
		Cookies: []*network.CookieParam{{Name: "seal", Value: "1", Domain: sealDomain, Path: "/"}}, BrowserContextID: c.ID,
	})
	return j
}

func (j *Jar) follow(tab *chrome.Session) {
	chrome.On(tab, domstorage.DomStorageItemAdded, func(e domstorage.EventDomStorageItemAdded) {
		j.edit(e.StorageID, func(items map[string]string) { items[e.Key] = e.NewValue })
	})
	chrome.On(tab, domstorage.DomStorageItemUpdated, func(e domstorage.EventDomStorageItemUpdated) {
		j.edit(e.StorageID, func(items map[string]string) { items[e.Key] = e.NewValue })
	})
	chrome.On(tab, domstorage.DomStorageItemRemoved, func(e domstorage.EventDomStorageItemRemoved) {
		j.edit(e.StorageID, func(items map[string]string) { delete(items, e.Key) })
	})
	chrome.On(tab, domstorage.DomStorageItemsCleared, func(e domstorage.EventDomStorageItemsCleared) {
		j.edit(e.StorageID, func(items map[string]string) { clear(items) })
	})
	chrome.On(tab, page.FrameNavigated, func(e page.EventFrameNavigated) {
		if e.Frame.ParentID == "" {
			go j.checkCleared(tab, e.Frame.SecurityOrigin)
		}
	})
	// Cookies have no event, but seldom change without a request.
	chrome.On(tab, cdp.Event[cdp.Empty]{Method: network.LoadingFinished.Method}, func(cdp.Empty) { j.changed() })
	chrome.Send(tab, domstorage.Enable, cdp.Empty{})
}

func (j *Jar) edit(id *domstorage.StorageID, change func(items map[string]string)) {
	// A caret marks what a frame of another site stores, which has no page to be put back through.
	if id == nil || !id.IsLocalStorage || strings.Contains(string(id.StorageKey), "^") || !strings.HasPrefix(id.SecurityOrigin, "http") {
		return
	}
	defer j.changed()
	j.mu.Lock()
	defer j.mu.Unlock()
	j.edits++
	origin := Origin{id.SecurityOrigin, map[string]string{}}
	if i := slices.IndexFunc(j.origins, func(o Origin) bool { return o.Name == origin.Name }); i >= 0 {
		origin = j.origins[i]
		j.origins = slices.Delete(j.origins, i, i+1)
	}
	if change(origin.Items); len(origin.Items) > 0 {
		j.origins = append(j.origins[max(len(j.origins)+1-maxOrigins, 0):], origin)
	}
}

// checkCleared looks for what a sign-out by Clear-Site-Data has removed, of which no event tells.
func (j *Jar) checkCleared(tab *chrome.Session, origin string) {
	named := func(o Origin) bool { return o.Name == origin }
	j.mu.Lock()
	known := slices.ContainsFunc(j.origins, named)
	edits := j.edits
	j.mu.Unlock()
	if !known {
		return
	}
	// The call ends with the tab at the latest.
	found, err := cdp.Call(context.Background(), tab, domstorage.GetDOMStorageItems, domstorage.GetDOMStorageItemsParams{StorageID: storageOf(origin)})
	j.mu.Lock()
	defer j.mu.Unlock()
	i := slices.IndexFunc(j.origins, named)
	if err != nil || i < 0 || edits != j.edits {
		return
	}
	maps.DeleteFunc(j.origins[i].Items, func(key, _ string) bool {
		return !slices.ContainsFunc(found.Entries, func(pair domstorage.Item) bool { return len(pair) > 0 && pair[0] == key })
	})
	j.changed()
}

func storageOf(origin string) *domstorage.StorageID {
	return &domstorage.StorageID{StorageKey: domstorage.SerializedStorageKey(origin + "/"), IsLocalStorage: true}
}

// Read returns equal states for equal contents. It asks no tab, so a page that hangs does not hold it up.
func (j *Jar) Read(ctx context.Context) (State, error) {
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
