package post_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/scheduler/alarm/alarmtest"
	"github.com/oa/oa/scheduler/desk"
	"github.com/oa/oa/scheduler/post"
	"github.com/oa/oa/scheduler/post/posttest"
)

type rig struct {
	*testing.T
	*post.Office
	db    *store.DB
	clock *alarmtest.Clock
	owner *posttest.Owner
	stop  func()
}

func run(t *testing.T, before func(context.Context, desk.Notice) error, test func(*rig)) {
	synctest.Test(t, func(t *testing.T) {
		r := &rig{T: t, clock: alarmtest.New(time.Date(2027, 3, 1, 8, 0, 0, 0, time.UTC)), owner: &posttest.Owner{Before: before}}
		var err error
		r.db, err = store.Open(filepath.Join(t.TempDir(), "state.db"), post.Tables)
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

func (r *rig) start() {
	r.Office = post.New(post.Config{DB: r.db, Desk: r.owner, Clock: r.clock})
	ctx, cancel := context.WithCancel(r.Context())
	done := make(chan error)
	go func() { done <- r.Serve(ctx) }()
	r.stop = func() {
		if cancel(); !errors.Is(<-done, context.Canceled) {
			r.Error("Serve ended for another reason than its context")
		}
	}
	synctest.Wait()
}

func (r *rig) send(from post.Source, n desk.Notice) {
	r.Helper()
	n.Key = n.Title
	r.must(r.db.Write(store.Committed, func(tx *sql.Tx) error { return r.PutFrom(tx, from, n) }))
	r.Ring()
	synctest.Wait()
}

func (r *rig) put(via desk.Via, titles ...string) {
	r.Helper()
	for _, title := range titles {
		r.send(post.Source{}, desk.Notice{Title: title, To: desk.Maker{Via: via}})
	}
}

func (r *rig) wantSeen(titles ...string) []desk.Notice {
	r.Helper()
	synctest.Wait()
	seen := r.owner.Seen()
	if got := posttest.Titles(seen); !slices.Equal(got, titles) {
		r.Fatalf("the owner saw %q, want %q", got, titles)
	}
	return seen
}

func TestNoticesWaitInOrderAcrossARestartWithoutPolling(t *testing.T) {
	run(t, nil, func(r *rig) {
		r.owner.Leave()
		r.put(desk.Terminal, "a", "b", "c")
		time.Sleep(7 * 24 * time.Hour)
		if got := r.owner.Offers(); got != 3 {
			r.Errorf("%d offers in a week, want one for each notice", got)
		}
		r.must(r.Prune(r.Context(), r.clock.Now()))
		r.stop()
		r.start()
		if unseen, err := r.Unseen(); err != nil || len(unseen) != 3 {
			r.Errorf("unseen: %v, %v", unseen, err)
		}
		r.owner.Open()
		r.wantSeen("a", "b", "c")
		r.put(desk.Terminal, "a")
		r.stop()
		r.start()
		r.owner.Open()
		r.wantSeen()
	})
}

func TestANoticeStandsOrFallsWithItsTransaction(t *testing.T) {
	run(t, nil, func(r *rig) {
		failed := errors.New("the outcome was not stored")
		err := r.db.Write(store.Committed, func(tx *sql.Tx) error { return errors.Join(r.Put(tx, desk.Notice{Key: "a", Title: "a"}), failed) })
		if !errors.Is(err, failed) {
			r.Fatal(err)
		}
		if r.db.Write(store.Committed, func(tx *sql.Tx) error { return r.Put(tx, desk.Notice{Title: "no key"}) }) == nil {
			r.Error("a notice with no key was taken")
		}
		r.Ring()
		r.wantSeen()
	})
}

func TestADeliveryThatACrashCutsOffIsMadeAgain(t *testing.T) {
	var hang atomic.Bool
	hang.Store(true)
	run(t, func(ctx context.Context, _ desk.Notice) error {
		if hang.Load() {
			<-ctx.Done()
		}
		return ctx.Err()
	}, func(r *rig) {
		r.put(desk.Terminal, "a", "b")
		r.stop()
		hang.Store(false)
		r.start()
		r.wantSeen("a", "b")
	})
}

func TestAStuckWayHoldsUpNoOther(t *testing.T) {
	run(t, func(ctx context.Context, n desk.Notice) error {
		if n.Title == "stuck" {
			<-ctx.Done()
		}
		return ctx.Err()
	}, func(r *rig) {
		r.put(desk.Voice, "stuck", "behind")
		r.put(desk.Terminal, "a", "b")
		r.wantSeen("a", "b")
		time.Sleep(time.Hour)
		r.wantSeen("behind")
	})
}

func TestAFailureKeepsItsPlaceBrieflyAndItsRetriesEnd(t *testing.T) {
	var failures atomic.Int32
	run(t, func(context.Context, desk.Notice) error {
		if failures.Add(-1) >= 0 {
			return errors.New("no route")
		}
		return nil
	}, func(r *rig) {
		failures.Store(2)
		r.put(desk.Telegram, "a", "b")
		r.clock.Jump(-time.Hour)
		time.Sleep(5 * time.Second)
		r.wantSeen("a", "b")

		before := r.owner.Offers()
		failures.Store(1000)
		r.put(desk.Telegram, "c")
		time.Sleep(30 * 24 * time.Hour)
		if got := r.owner.Offers() - before; got != 8 {
			r.Errorf("%d tries in a month, want 8", got)
		}
		failures.Store(0)
		r.owner.Open()
		r.wantSeen("c")
	})
}

func TestAWayThatOpensDuringADeliveryGetsAnotherRound(t *testing.T) {
	var once atomic.Bool
	run(t, func(context.Context, desk.Notice) error {
		if !once.Swap(true) {
			time.Sleep(time.Second)
		}
		return nil
	}, func(r *rig) {
		r.put(desk.Terminal, "a")
		r.owner.Open()
		r.owner.Leave()
		time.Sleep(time.Minute)
		if got := r.owner.Offers(); got != 2 {
			r.Errorf("%d offers, want 2", got)
		}
	})
}

func TestAWeekOfMinutelyResultsBuriesNobody(t *testing.T) {
	run(t, nil, func(r *rig) {
		r.owner.Leave()
		job := post.Source{Name: "job/1", History: "/schedule history 1"}
		r.send(job, desk.Notice{Title: "failing", Priority: "high"})
		r.put("", "other")
		for hour := range 7 * 24 {
			r.must(r.db.Write(store.Committed, func(tx *sql.Tx) error {
				for minute := range 60 {
					title := fmt.Sprint(hour*60 + minute + 1)
					r.must(r.PutFrom(tx, job, desk.Notice{Key: title, Title: title, Text: "fine"}))
				}
				return nil
			}))
			r.Ring()
			time.Sleep(time.Hour)
		}
		r.owner.Open()
		seen := r.wantSeen("failing", "other", "10078", "10079", "10080")
		if want := "fine\n\n10077 earlier notices like this one came while you were away; see `/schedule history 1`."; seen[2].Text != want || seen[3].Text != "fine" {
			r.Errorf("texts: %q and %q", seen[2].Text, seen[3].Text)
		}
	})
}

func TestWithdrawTakesBackOnlyItsSource(t *testing.T) {
	run(t, nil, func(r *rig) {
		r.owner.Leave()
		r.send(post.Source{Name: "one"}, desk.Notice{Title: "a"})
		r.put("", "b")
		r.must(r.db.Write(store.Committed, func(tx *sql.Tx) error {
			for source, want := range map[string]bool{"one": true, "two": false, "": false} {
				if got, err := r.Withdraw(tx, source); got != want || err != nil {
					r.Errorf("Withdraw(%q) = %v, %v", source, got, err)
				}
			}
			return nil
		}))
		r.owner.Open()
		r.wantSeen("b")
	})
}

func TestACommandTakesOnceWhatHasHadItsChanceElsewhere(t *testing.T) {
	run(t, func(_ context.Context, n desk.Notice) error {
		if n.To.Via == desk.Telegram {
			time.Sleep(time.Second)
		}
		return nil
	}, func(r *rig) {
		r.owner.Leave()
		r.put(desk.Terminal, "here")
		r.put(desk.Telegram, "there")
		for _, want := range []string{"here", "there", ""} {
			if got := strings.Join(posttest.Titles(r.owner.Command()), ","); got != want {
				r.Errorf("a command was shown %q, want %q", got, want)
			}
			time.Sleep(time.Minute)
		}
		r.owner.Open()
		r.wantSeen()
	})
}

func TestADamagedNoticeIsReportedAndHoldsUpNothing(t *testing.T) {
	run(t, nil, func(r *rig) {
		r.owner.Leave()
		r.put(desk.Terminal, "a", "b")
		r.must(r.db.Exec(store.Committed, `UPDATE notices SET notice = '{' WHERE key = 'a'`))
		r.owner.Open()
		r.wantSeen("A stored notice cannot be read", "b")
	})
}
