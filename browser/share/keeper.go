package share

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"github.com/oa/oa/browser/chrome"
)

// saveEvery spaces the looks at an open window's cookies, for whose changes Chrome has no event.
const saveEvery = time.Second

var errSuperseded = errors.New("the sign-in was prepared afresh after this window opened, so the window's is not saved; `oa browser open` loads the new one")

var errPreparing = errors.New("the window's latest sign-in is not saved, since the identity's prepare command is running")

// A keeper saves a context's sign-in as it changes. Waiting for the end would lose it to a crash.
type keeper struct {
	signIn  signIn
	context *chrome.Context
	mirror  *mirror
	// prepared is the time of the prepare that the context's sign-in comes from.
	prepared time.Time

	mu sync.Mutex
	// kept is the context's state at the last save.
	kept state
	// trouble is why the last save failed. Reading it waits for no save.
	trouble atomic.Pointer[error]
}

// newKeeper takes a context into which loaded has just been restored.
func newKeeper(ctx context.Context, s signIn, in *chrome.Context, m *mirror, loaded state, prepared time.Time) (k *keeper, err error) {
	k = &keeper{signIn: s, context: in, mirror: m, prepared: prepared, kept: loaded}
	in.Prepare(k.mirror.follow)
	// Chrome's own spelling of the same state is no change to save.
	k.kept, err = k.read(ctx)
	return k, err
}

// run saves until ctx ends.
func (k *keeper) run(ctx context.Context) {
	tick := time.NewTicker(saveEvery)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
		case <-k.mirror.moved:
		}
		_ = k.save() // The status shows it.
	}
}

func (k *keeper) read(ctx context.Context) (state, error) {
	k.mirror.catchUp(ctx)
	cookies, err := readCookies(ctx, k.context)
	if err != nil {
		cookies = slices.Clone(k.kept.Cookies)
	}
	cookies = withLapsed(cookies, k.kept.Cookies, time.Now())
	slices.SortFunc(cookies, func(a, b cookie) int { return strings.Compare(a.key(), b.key()) })
	return state{cookies, k.mirror.origins(k.kept.Origins)}, err
}

func (k *keeper) save() error {
	k.mu.Lock()
	defer k.mu.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	// Of a Chrome that has gone, the mirror is still worth saving beside the last cookies.
	now, _ := k.read(ctx)
	var err error
	if !reflect.DeepEqual(now, k.kept) {
		err = k.write(now)
	}
	k.trouble.Store(&err)
	return err
}

func (k *keeper) write(now state) error {
	if err := k.signIn.makeFolder(); err != nil {
		return err
	}
	lock := flock.New(k.signIn.lockPath())
	// While a prepare runs there is no telling which sign-in will be the newer. The next save sees, if there is one.
	ctx, cancel := context.WithTimeout(context.Background(), saveEvery)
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
