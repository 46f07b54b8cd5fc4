package share

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/domstorage"
	"github.com/chromedp/cdproto/page"

	"github.com/oa/oa/browser/chrome"
)

// A mirror is a copy of a context's local storage. Chrome shows an origin's only while a tab
// is on it, and so no longer once the owner has moved on or closed the window.
type mirror struct {
	// arrived is nudged when a tab comes to a page, as it does after most sign-ins.
	arrived chan struct{}

	mu    sync.Mutex
	items map[string]map[string]string
	// edits counts the events, so that a reading never replaces what came after it.
	edits int
	// unread holds the origins that tabs have come to. No event tells of what Clear-Site-Data removes.
	unread map[string]*chrome.Session
}

func newMirror(origins []origin) *mirror {
	m := &mirror{arrived: make(chan struct{}, 1), items: map[string]map[string]string{}, unread: map[string]*chrome.Session{}}
	for _, o := range origins {
		m.items[o.Origin] = map[string]string{}
		for _, i := range o.LocalStorage {
			m.items[o.Origin][i.Name] = i.Value
		}
	}
	return m
}

func (m *mirror) follow(tab *chrome.Session) {
	chrome.On(tab, domstorage.DomStorageItemAdded, func(e domstorage.EventDomStorageItemAdded) {
		m.edit(e.StorageID, func(items map[string]string) { items[e.Key] = e.NewValue })
	})
	chrome.On(tab, domstorage.DomStorageItemUpdated, func(e domstorage.EventDomStorageItemUpdated) {
		m.edit(e.StorageID, func(items map[string]string) { items[e.Key] = e.NewValue })
	})
	chrome.On(tab, domstorage.DomStorageItemRemoved, func(e domstorage.EventDomStorageItemRemoved) {
		m.edit(e.StorageID, func(items map[string]string) { delete(items, e.Key) })
	})
	chrome.On(tab, domstorage.DomStorageItemsCleared, func(e domstorage.EventDomStorageItemsCleared) {
		m.edit(e.StorageID, func(items map[string]string) { clear(items) })
	})
	chrome.On(tab, page.FrameNavigated, func(e page.EventFrameNavigated) {
		if origin := originOf(e.Frame.SecurityOrigin); e.Frame.ParentID == "" && origin != "" {
			m.mu.Lock()
			defer m.mu.Unlock()
			m.unread[origin] = tab
			nudge(m.arrived)
		}
	})
	chrome.Send(tab, domstorage.Enable, cdp.Empty{})
	chrome.Send(tab, page.Enable, page.EnableParams{})
}

func (m *mirror) edit(id *domstorage.StorageID, change func(items map[string]string)) {
	// A caret marks what a frame of another site stores, which restoreStorage could not put back in its place.
	if id == nil || !id.IsLocalStorage || strings.Contains(string(id.StorageKey), "^") {
		return
	}
	origin := originOf(id.SecurityOrigin)
	if origin == "" {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.items[origin] == nil {
		m.items[origin] = map[string]string{}
	}
	m.edits++
	change(m.items[origin])
}

// catchUp does not wait long for a page that hangs or shows a dialog: the events have told nearly all.
func (m *mirror) catchUp(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, 500*time.Millisecond)
	defer cancel()
	m.mu.Lock()
	unread, edits := maps.Clone(m.unread), m.edits
	m.mu.Unlock()
	for origin, tab := range unread {
		read, err := cdp.Call(ctx, tab, domstorage.GetDOMStorageItems, domstorage.GetDOMStorageItemsParams{StorageID: localStorageOf(origin)})
		m.mu.Lock()
		if err != nil || edits == m.edits {
			delete(m.unread, origin)
		}
		if err == nil && edits == m.edits {
			m.items[origin] = map[string]string{}
			for _, pair := range read.Entries {
				m.items[origin][pair[0]] = pair[1]
			}
		}
		m.mu.Unlock()
	}
}

// origins takes from before what the window does not hold.
func (m *mirror) origins(before []origin) (all []origin) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(m.items)) {
		o := origin{Origin: name}
		if i := slices.IndexFunc(before, func(old origin) bool { return old.Origin == name }); i >= 0 {
			o.IndexedDB = before[i].IndexedDB
		}
		for _, key := range slices.Sorted(maps.Keys(m.items[name])) {
			o.LocalStorage = append(o.LocalStorage, item{key, m.items[name][key]})
		}
		all = append(all, o)
	}
	return all
}
