package share

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/gofrs/flock"

	"github.com/oa/oa/browser/chrome"
	"github.com/oa/oa/browser/chrome/jar"
)

// saveDelay gathers the changes of a busy page, and spaces the tries of a save that fails.
const saveDelay = time.Second

var errSuperseded = errors.New("the sign-in was prepared afresh after this window opened, so the window's is not saved; `oa browser open` loads the new one")

var errPreparing = errors.New("the window's latest sign-in is not saved, since the identity's prepare command is running")

// A keeper saves a context's sign-in as it changes. Waiting for the end would lose it to a crash.
type keeper struct {
	signIn signIn
	// prepared is the time of the prepare that the context's sign-in comes from.
	prepared time.Time
	// changed is nudged by the jar, and moved when a tab comes to a page, as it does after most sign-ins.
	changed, moved chan struct{}

	mu sync.Mutex
	// jar is nil once the keeper has stopped.
	jar *jar.Whole
	// kept is the context's state at the last save.
	kept state
	// trouble is why the last save failed. Reading it waits for no save.
	trouble atomic.Pointer[error]
}

// newKeeper restores saved into a new context. Its warnings name what Chrome would not take.
func newKeeper(ctx context.Context, s signIn, in *chrome.Context, saved state, prepared time.Time) (_ *keeper, warnings []string, err error) {
	k := &keeper{signIn: s, prepared: prepared, changed: make(chan struct{}, 1), moved: make(chan struct{}, 1), kept: saved}
	var refused jar.Refusals
	if k.jar, refused, err = jar.FollowWhole(ctx, in, saved.forJar(), func() { nudge(k.changed) }); err != nil {
		return nil, nil, err
	}
	in.Prepare(func(tab *chrome.Session) {
		chrome.On(tab, page.FrameNavigated, func(e page.EventFrameNavigated) {
			if e.Frame.ParentID == "" {
				nudge(k.moved)
			}
		})
	})
	// Chrome's own spelling of the same state is no change to save.
	k.kept = k.read(ctx)
	if len(refused.Cookies) > 0 {
		warnings = []string{"Chrome refused these cookies of the sign-in: " + strings.Join(refused.Cookies, ", ") + ". Check their domain, secure and sameSite."}
	}
	for _, origin := range slices.Sorted(maps.Keys(refused.Origins)) {
		warnings = append(warnings, fmt.Sprintf("The local storage of %s was not restored: %v.", origin, refused.Origins[origin]))
	}
	return k, warnings, nil
}

// run saves until ctx ends. While nothing changes, it sleeps.
func (k *keeper) run(ctx context.Context) {
	var due <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-k.changed:
			if due == nil {
				due = time.After(saveDelay)
			}
			continue
		case <-due:
			due = nil
		case <-k.moved:
		}
		// The status shows a failure.
		if err := k.save(false); err != nil && !errors.Is(err, errSuperseded) {
			nudge(k.changed)
		}
	}
}

func (k *keeper) read(ctx context.Context) state {
	// Of a Chrome that has gone, the storage is still worth saving beside the last cookies.
	held, _ := k.jar.Read(ctx)
	if ctx.Err() != nil {
		// It is only slow, and may have more to tell.
		nudge(k.changed)
	}
	return k.kept.updated(held)
}

// save with thorough set also asks each open tab's site, and does not rely on its events.
func (k *keeper) save(thorough bool) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.jar == nil {
		return k.lastTrouble()
	}
	if thorough {
		k.jar.Doubt()
	}
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	var err error
	if now := k.read(ctx); !bytes.Equal(now.encode(), k.kept.encode()) {
		err = k.write(now)
	}
	k.trouble.Store(&err)
	return err
}

// stop comes before the context's end.
func (k *keeper) stop() {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.jar != nil {
		k.jar.Close()
		k.jar = nil
	}
}

func (k *keeper) write(now state) error {
	if err := k.signIn.makeFolder(); err != nil {
		return err
	}
	lock := flock.New(k.signIn.lockPath())
	// While a prepare runs there is no telling which sign-in will be the newer. The next save sees, if there is one.
	ctx, cancel := context.WithTimeout(context.Background(), saveDelay)
	defer cancel()
	if _, err := lock.TryLockContext(ctx, lockRetry); errors.Is(err, context.DeadlineExceeded) {
		return errPreparing
	} else if err != nil {
		return err
	}
	defer lock.Close()
	if k.superseded() {
		return errSuperseded
	}
	if err := k.signIn.write(now.encode()); err != nil {
		return err
	}
	k.kept = now
	return nil
}

func (k *keeper) superseded() bool { return !k.signIn.preparedAt().Equal(k.prepared) }

func (k *keeper) lastTrouble() error {
	if err := k.trouble.Load(); err != nil {
		return *err
	}
	return nil
}
