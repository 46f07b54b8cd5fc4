package browser

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/oa/oa/browser/chrome"
)

// A visit is a place to browse in, where calls take turns: a conversation's own context, or one of the owner's that is lent.
type visit struct {
	key visitKey
	// aside is set while the conversation has left the owner's window or profile for its own context.
	aside atomic.Bool
	// used is when a call last ended, in nanoseconds since 1970, while the visit holds a context of its own. Otherwise it is 0.
	used atomic.Int64

	// turn guards the rest.
	turn chan struct{}
	// window is the shared one, with its identity.
	window   *chrome.Context
	identity string
	tabs     *tabs
	// kept is what the last context held, and path is where that is saved.
	kept *signIn
	path string
	// source is the host or file that was last shown.
	source string
	idle   *time.Timer
	// gone is set once the visit is off the list.
	gone bool
}

// A visitKey has one of session, checkout and profile. Calls of one conversation with different rights share nothing.
type visitKey struct {
	session              string
	publicOnly, inPerson bool

	checkout, profile string
}

type visits struct {
	mu  sync.Mutex
	all map[visitKey]*visit
}

func (vs *visits) find(key visitKey) *visit {
	vs.mu.Lock()
	defer vs.mu.Unlock()
	if vs.all[key] == nil {
		vs.all[key] = &visit{key: key, turn: make(chan struct{}, 1)}
	}
	return vs.all[key]
}

func (vs *visits) list() []*visit {
	vs.mu.Lock()
	defer vs.mu.Unlock()
	return slices.Collect(maps.Values(vs.all))
}

// take waits for a visit's turn.
func (vs *visits) take(ctx context.Context, key visitKey) (*visit, error) {
	for {
		v := vs.find(key)
		select {
		case v.turn <- struct{}{}:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		if !v.gone {
			return v, nil
		}
		<-v.turn
	}
}

// drop closes a visit and takes it off the list. The caller has its turn.
func (vs *visits) drop(v *visit) {
	if v.gone {
		return
	}
	if v.shut(); v.idle != nil {
		v.idle.Stop()
	}
	vs.mu.Lock()
	defer vs.mu.Unlock()
	v.gone = true
	delete(vs.all, v.key)
}

// leave ends a call's turn, and closes the visit unless another comes in time.
func (s *Service) leave(v *visit, idle time.Duration) {
	if v.idle != nil {
		v.idle.Stop()
	}
	if v.tabs != nil && v.tabs.proxy != nil {
		v.used.Store(time.Now().UnixNano())
	}
	var timer *time.Timer
	timer = time.AfterFunc(idle, func() {
		v.turn <- struct{}{}
		defer func() { <-v.turn }()
		if v.idle == timer {
			s.visits.drop(v)
		}
	})
	v.idle = timer
	<-v.turn
}

// makeRoom counts v among those with a context, and closes the ones unused for longest until there are at most limit.
// They lose their tabs and keep their sign-ins. A stranger's call closes no context of the owner's.
func (s *Service) makeRoom(v *visit, limit int) error {
	s.admitting.Lock()
	defer s.admitting.Unlock()
	open := slices.DeleteFunc(s.visits.list(), func(other *visit) bool { return other.used.Load() == 0 })
	slices.SortFunc(open, func(a, b *visit) int { return int(min(max(a.used.Load()-b.used.Load(), -1), 1)) })
	excess := len(open) + 1 - limit
	for _, other := range open {
		if excess <= 0 || v.key.publicOnly && !other.key.publicOnly {
			continue
		}
		select {
		case other.turn <- struct{}{}:
			other.shut()
			excess--
			<-other.turn
		default:
		}
	}
	if excess > 0 {
		return fmt.Errorf("the browser is busy with %d other conversations, the most that %s allows; try again in a while", len(open), maxContexts.Name())
	}
	v.used.Store(time.Now().UnixNano())
	return nil
}

// shut closes the tabs, and remembers what the next ones are to start with.
func (v *visit) shut() {
	if v.tabs != nil {
		v.kept, v.tabs = v.tabs.close(), nil
	}
	v.used.Store(0)
}

// end is the actions close and sign_out.
func (v *visit) end(signingOut bool) (said string, err error) {
	switch {
	case v.key.session == "" && signingOut:
		return "", errors.New("these sign-ins are the owner's own; use the site's sign-out button")
	case v.window != nil:
		return "This is the owner's shared window, which stays open. They close it with `oa browser close`.", nil
	case v.tabs != nil && v.tabs.keeper != nil:
		v.tabs.keeper.mark(bookmark{})
	}
	if v.shut(); v.key.session == "" {
		return "Closed the browser.", nil
	}
	if signingOut {
		v.kept = new(signIn)
		return "Closed the browser, and removed this conversation's cookies and storage.", removeIfThere(v.path)
	}
	if kept := v.recall(); kept.Bookmark.URL != "" {
		kept.Bookmark = bookmark{}
		_, err = writeSignIn(v.path, *kept, nil)
	}
	return "Closed the browser.", err
}

func (v *visit) recall() *signIn {
	if v.kept == nil {
		v.kept = new(loadSignIn(v.path))
	}
	return v.kept
}

// Forget closes what a conversation has open. Its sign-ins stay for as long as browser.keepSignIns says.
func (s *Service) Forget(session string) {
	for _, v := range s.visits.list() {
		if v.key.session == session && session != "" {
			go func() {
				v.turn <- struct{}{}
				defer func() { <-v.turn }()
				s.visits.drop(v)
			}()
		}
	}
}
