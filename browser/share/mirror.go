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

// A mirror is a copy of a context's local storage, which outlasts a crash of Chrome and spares reading it all for each save.
type mirror struct {
	stage *backstage
	// moved is nudged when a tab comes to a page, as it does after most sign-ins.
	moved chan struct{}

	mu    sync.Mutex
	items map[string]map[string]string
	// edits counts each origin's events, so that a reading never replaces what came after it.
	edits map[string]int
	// unread holds the origins that a tab has come to or left. No event tells of what
	// Clear-Site-Data removes, or of what a page stores just before it goes.
	unread map[string]bool
	// places holds the origin that each tab is on.
	places map[*chrome.Session]string
}

func newMirror(stage *backstage, origins []origin) *mirror {
	m := &mirror{
		stage: stage, moved: make(chan struct{}, 1),
		items: map[string]map[string]string{}, edits: map[string]int{}, unread: map[string]bool{}, places: map[*chrome.Session]string{},
	}
	m.listen(stage.page)
	for _, o := range origins {
		m.items[o.Origin] = map[string]string{}
		for _, i := range o.LocalStorage {
			m.items[o.Origin][i.Name] = i.Value
		}
	}
	return m
}

func (m *mirror) listen(tab *chrome.Session) {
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
}

func (m *mirror) follow(tab *chrome.Session) {
	m.listen(tab)
	chrome.On(tab, page.FrameNavigated, func(e page.EventFrameNavigated) {
		if e.Frame.ParentID == "" {
			m.move(tab, originOf(e.Frame.SecurityOrigin))
		}
	})
	chrome.Send(tab, domstorage.Enable, cdp.Empty{})
}

func (m *mirror) move(tab *chrome.Session, to string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.unread[m.places[tab]], m.unread[to], m.places[tab] = true, true, to
	nudge(m.moved)
}

// due takes the origins that have to be read, with the count of each one's edits.
func (m *mirror) due() map[string]int {
	m.mu.Lock()
	defer m.mu.Unlock()
	for tab, origin := range m.places {
		if tab.Err() != nil {
			m.unread[origin] = true
			delete(m.places, tab)
		}
	}
	delete(m.unread, "")
	due := map[string]int{}
	for origin := range m.unread {
		due[origin] = m.edits[origin]
	}
	clear(m.unread)
	return due
}

func (m *mirror) edit(id *domstorage.StorageID, change func(items map[string]string)) {
	// A caret marks what a frame of another site stores, which the backstage could not put back in its place.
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
	m.edits[origin]++
	change(m.items[origin])
}

// catchUp leaves for the next time what it cannot read soon, so that the cookies need not wait.
func (m *mirror) catchUp(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, 4*time.Second)
	defer cancel()
	for origin, edits := range m.due() {
		items, err := m.stage.read(ctx, origin)
		m.mu.Lock()
		switch {
		case err == nil && edits == m.edits[origin]:
			m.items[origin] = items
		case err == nil || ctx.Err() != nil:
			m.unread[origin] = true
		}
		m.mu.Unlock()
	}
}

// doubt has the next catchUp read each open tab's origin, whose last events may still be on their way.
func (m *mirror) doubt() {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, origin := range m.places {
		m.unread[origin] = true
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
