package web

import (
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/oa/oa/agent/tool"
)

const (
	shelfTime  = 10 * time.Minute
	shelfBytes = 24 << 20
	shelfItems = 64
)

// A shelf keeps long texts for a while, so that their later pages belong to the same version as the first.
type shelf struct {
	mu sync.Mutex
	// items has the one that was used last at its end.
	items []*shelved
}

// A shelfKey holds all that decides what a call may read, so that no call is given what a broader one has read.
type shelfKey struct {
	session, tool, address             string
	publicOnly, mayBePrivate, inPerson bool
}

func keyOf(env *tool.Env, name string, address *url.URL) shelfKey {
	return shelfKey{env.Session, name, address.String(), env.PublicOnly, env.MayBePrivate(address.Host), env.InPerson}
}

// A shelved item is a page or a crawl, and is never changed.
type shelved struct {
	key    shelfKey
	page   *page
	crawl  *Crawl
	bytes  int
	expiry *time.Timer
}

func (s *shelf) get(key shelfKey) *shelved {
	s.mu.Lock()
	defer s.mu.Unlock()
	at := slices.IndexFunc(s.items, func(item *shelved) bool { return item.key == key })
	if at < 0 {
		return nil
	}
	item := s.items[at]
	item.expiry.Reset(shelfTime)
	s.items = append(slices.Delete(s.items, at, at+1), item)
	return item
}

func (s *shelf) put(item *shelved) {
	s.drop(func(old *shelved) bool { return old.key == item.key })
	s.mu.Lock()
	defer s.mu.Unlock()
	item.expiry = time.AfterFunc(shelfTime, func() { s.drop(func(old *shelved) bool { return old == item }) })
	s.items = append(s.items, item)
	total := 0
	for _, item := range s.items {
		total += item.bytes
	}
	for len(s.items) > shelfItems || total > shelfBytes && len(s.items) > 1 {
		total -= s.items[0].bytes
		s.items[0].expiry.Stop()
		s.items = slices.Delete(s.items, 0, 1)
	}
}

func (s *shelf) drop(unwanted func(*shelved) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.items = slices.DeleteFunc(s.items, func(item *shelved) bool {
		if unwanted(item) {
			item.expiry.Stop()
			return true
		}
		return false
	})
}

func (s *shelf) clear() { s.drop(func(*shelved) bool { return true }) }
