package queue

import (
	"context"
	"errors"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// A bench runs named requests of one second and notes when each starts.
type bench struct {
	*testing.T
	*Queue
	start time.Time
	turns sync.WaitGroup
	mu    sync.Mutex
	notes []string
}

func run(t *testing.T, slots int, want string, scene func(*bench)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		b := &bench{T: t, Queue: New(slots), start: time.Now()}
		scene(b)
		b.turns.Wait()
		if got := strings.Join(b.notes, " "); got != want {
			t.Errorf("\n got %s\nwant %s", got, want)
		}
	})
}

func (b *bench) note(what string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.notes = append(b.notes, what+"@"+time.Since(b.start).String())
}

func (b *bench) ask(ticket *Ticket, name string) {
	err := ticket.Do(b.Context(), func(ctx context.Context) error {
		b.note(name)
		return sleep(ctx, time.Second)
	})
	if err != nil {
		b.Errorf("%s: %v", name, err)
	}
}

func (b *bench) turn(priority Priority, work func(*Ticket)) {
	b.turns.Go(func() {
		ticket := b.Join(priority)
		defer ticket.Leave()
		work(ticket)
	})
	synctest.Wait()
}

func (b *bench) once(priority Priority, name string) {
	b.turn(priority, func(ticket *Ticket) { b.ask(ticket, name) })
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func TestServesByClassThenArrival(t *testing.T) {
	run(t, 1, "me@0s me2@1s ann@2s bob@3s dream@4s", func(b *bench) {
		b.once(Owner, "me")
		b.once(Background, "dream")
		b.once(Other, "ann")
		b.once(Other, "bob")
		b.once(Owner, "me2")
	})
}

func TestTurnKeepsSlotUntilItYields(t *testing.T) {
	run(t, 1, "job1@0s job2@2s ann@3s job3@4s", func(b *bench) {
		b.turn(Background, func(ticket *Ticket) {
			b.ask(ticket, "job1")
			time.Sleep(time.Second)
			b.ask(ticket, "job2")
			ticket.Yield()
			b.ask(ticket, "job3")
		})
		b.once(Other, "ann")
	})
}

func TestOwnerPreemptsAndWorkResumesFirstInItsClass(t *testing.T) {
	run(t, 1, "job@0s me@500ms ann@1.5s job@2.5s dream@3.5s", func(b *bench) {
		b.once(Background, "job")
		b.once(Background, "dream")
		b.once(Other, "ann")
		time.Sleep(500 * time.Millisecond)
		b.once(Owner, "me")
	})
}

func TestOwnerTakesSlotBetweenRequests(t *testing.T) {
	run(t, 1, "ann1@0s me@1.5s waits@2s ann2@2.5s bob@3.5s", func(b *bench) {
		b.turn(Other, func(ticket *Ticket) {
			ticket.OnWait = func() { b.note("waits") }
			b.ask(ticket, "ann1")
			time.Sleep(time.Second)
			b.ask(ticket, "ann2")
		})
		b.once(Other, "bob")
		time.Sleep(1500 * time.Millisecond)
		b.once(Owner, "me")
	})
}

func TestOwnerDisplacesOnlyTheLowestClass(t *testing.T) {
	run(t, 2, "job@0s ann@0s me@500ms job@1s", func(b *bench) {
		b.once(Background, "job")
		b.once(Other, "ann")
		time.Sleep(500 * time.Millisecond)
		b.once(Owner, "me")
	})
}

func TestOwnerDoesNotWaitForSlowCancellation(t *testing.T) {
	run(t, 1, "job@0s me@0s", func(b *bench) {
		b.turn(Background, func(ticket *Ticket) {
			_ = ticket.Do(b.Context(), func(ctx context.Context) error {
				b.note("job")
				time.Sleep(time.Minute)
				if cause := context.Cause(ctx); !errors.Is(cause, ErrPreempted) {
					b.Errorf("cause = %v", cause)
				}
				return nil
			})
		})
		b.once(Owner, "me")
	})
}

func TestRaisingTheLimitAdmitsWaiters(t *testing.T) {
	run(t, 1, "job@0s ann@0s me@0s", func(b *bench) {
		b.once(Background, "job")
		b.once(Other, "ann")
		b.SetSlots(0)
		synctest.Wait()
		b.once(Owner, "me")
	})
}

func TestWaiterCanGiveUp(t *testing.T) {
	run(t, 1, "me@0s job@1s", func(b *bench) {
		never := func(context.Context) error { return errors.New("ran") }
		b.once(Owner, "me")
		b.once(Background, "job")
		ticket := b.Join(Other)
		ctx, cancel := context.WithTimeout(b.Context(), time.Millisecond)
		defer cancel()
		if err := ticket.Do(ctx, never); !errors.Is(err, context.DeadlineExceeded) {
			b.Errorf("cancelled Do = %v", err)
		}
		time.AfterFunc(time.Millisecond, ticket.Leave)
		if err := ticket.Do(b.Context(), never); !errors.Is(err, ErrLeft) {
			b.Errorf("Do after Leave = %v", err)
		}
	})
}

func TestEveryRequestCompletesOnceUnderContention(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const slots, turns, rounds = 2, 60, 5
		q := New(slots)
		var completed atomic.Int32
		var all sync.WaitGroup
		for seed := range uint64(turns) {
			all.Go(func() {
				random := rand.New(rand.NewPCG(seed, 1))
				time.Sleep(time.Duration(random.IntN(100)) * time.Second)
				ticket := q.Join(Priority(random.IntN(3)))
				defer ticket.Leave()
				for range rounds {
					_ = ticket.Do(t.Context(), func(ctx context.Context) error {
						q.mu.Lock()
						if len(q.holders) > slots {
							t.Errorf("%d turns hold %d slots", len(q.holders), slots)
						}
						q.mu.Unlock()
						err := sleep(ctx, time.Second)
						if err == nil {
							completed.Add(1)
						}
						return err
					})
					if random.IntN(3) == 0 {
						ticket.Yield()
					}
				}
			})
		}
		all.Wait()
		if completed.Load() != turns*rounds || len(q.holders)+len(q.waiters) > 0 {
			t.Errorf("%d completed, %d hold, %d wait", completed.Load(), len(q.holders), len(q.waiters))
		}
	})
}
