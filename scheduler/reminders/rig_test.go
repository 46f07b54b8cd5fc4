package reminders_test

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/scheduler/alarm/alarmtest"
	"github.com/oa/oa/scheduler/desk"
	"github.com/oa/oa/scheduler/post"
	"github.com/oa/oa/scheduler/post/posttest"
	"github.com/oa/oa/scheduler/reminders"
)

const day = 24 * time.Hour

var (
	monday = time.Date(2027, 3, 1, 8, 0, 0, 0, time.UTC)
	owner  = desk.Maker{Origin: "terminal", Via: desk.Terminal}
)

type rig struct {
	*testing.T
	*reminders.Book
	db    *store.DB
	clock *alarmtest.Clock
	owner posttest.Owner
	zone  atomic.Pointer[time.Location]
	stop  func()
}

func (r *rig) Settings(desk.Maker) (*config.Values, error) { return nil, nil }

func run(t *testing.T, test func(*rig)) {
	synctest.Test(t, func(t *testing.T) {
		r := &rig{T: t, clock: alarmtest.New(monday)}
		r.zone.Store(time.UTC)
		var err error
		r.db, err = store.Open(filepath.Join(t.TempDir(), "state.db"), post.Tables, reminders.Tables)
		r.must(err)
		defer r.db.Close()
		r.start()
		defer func() { r.stop() }()
		test(r)
	})
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) ok(it reminders.Item, err error) reminders.Item {
	r.Helper()
	r.must(err)
	synctest.Wait()
	return it
}

func (r *rig) open() *post.Office {
	office := post.New(post.Config{DB: r.db, Desk: &r.owner, Clock: r.clock})
	r.Book = reminders.New(reminders.Config{DB: r.db, Desk: r, Post: office, Clock: r.clock, Zone: r.zone.Load})
	return office
}

// start begins a daemon. Neither service writes as it ends, so stop is as good as a kill.
func (r *rig) start() {
	office := r.open()
	ctx, cancel := context.WithCancel(r.Context())
	var services sync.WaitGroup
	for _, serve := range []func(context.Context) error{office.Serve, r.Serve} {
		services.Go(func() {
			if err := serve(ctx); !errors.Is(err, context.Canceled) {
				r.Errorf("Serve: %v", err)
			}
		})
	}
	r.stop = func() {
		cancel()
		services.Wait()
	}
	synctest.Wait()
}

func (r *rig) restart(downtime time.Duration) {
	r.stop()
	time.Sleep(downtime)
	r.start()
}

func (r *rig) set(message, due string) int64 {
	r.Helper()
	return r.ok(r.Set(owner, reminders.Draft{Message: message, Due: due})).ID
}

func (r *rig) wantSeen(titles ...string) []desk.Notice {
	r.Helper()
	synctest.Wait()
	return r.want(r.owner.Seen(), titles...)
}

func (r *rig) want(notices []desk.Notice, titles ...string) []desk.Notice {
	r.Helper()
	if got := posttest.Titles(notices); !slices.Equal(got, titles) {
		r.Fatalf("at %s the owner saw %q, want %q", r.clock.Now(), got, titles)
	}
	return notices
}

func (r *rig) wantIn(text string, parts ...string) {
	r.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			r.Errorf("%q lacks %q", text, part)
		}
	}
}

func (r *rig) refused(why string) func(reminders.Item, error) {
	return func(_ reminders.Item, err error) {
		r.Helper()
		if err == nil || !strings.Contains(err.Error(), why) {
			r.Errorf("got %v, want an error with %q", err, why)
		}
	}
}
