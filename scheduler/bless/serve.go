package bless

import (
	"context"
	"database/sql"
	"fmt"
	"log"
	"slices"
	"time"

	"github.com/oa/oa/internal/amount"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/scheduler/desk"
	"github.com/oa/oa/scheduler/post"
	"github.com/oa/oa/scheduler/reminders"
)

// The tags by which the owner says whose an item is.
const (
	// ownersTag keeps blessed mode away from an item.
	ownersTag = "me"
	// delegatedTag lets blessed mode complete it.
	delegatedTag = "oa"
)

// Serve does the mode's work whenever it is on, until ctx ends.
func (m *Mode) Serve(ctx context.Context) error {
	if err := m.load(); err != nil {
		return err
	}
	if err := m.settleCutOff(); err != nil {
		return err
	}
	for ctx.Err() == nil {
		var err error
		if b := m.current(); b != nil {
			err = m.serve(ctx, b)
		} else {
			err = m.c.Clock.Wait(ctx, time.Time{}, m.bell)
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

// serve returns when b is no longer the blessing.
func (m *Mode) serve(ctx context.Context, b *blessing) error {
	var warming, idling aside
	defer warming.end()
	defer idling.end()
	warming.begin(ctx, func(ctx context.Context) { m.keepWarm(ctx, b.by) })
	for ctx.Err() == nil && m.current() == b {
		queue, err := m.queue()
		if err != nil {
			return err
		}
		var until time.Time
		if len(queue) > 0 {
			idling.endBy(desk.ErrNotIdle)
			if until, err = m.step(ctx, b, queue); err != nil {
				return err
			} else if until.IsZero() {
				continue
			}
		} else if m.c.Idle != nil {
			idling.begin(ctx, func(ctx context.Context) { m.c.Idle(ctx, b.by) })
		}
		if err := m.c.Clock.Wait(ctx, until, m.bell); err != nil {
			return err
		}
	}
	// If ctx has ended, its own cause stands.
	idling.endBy(desk.ErrNotIdle)
	return nil
}

// queue leaves out what blessed runs have set themselves, so that the mode cannot feed itself.
func (m *Mode) queue() ([]reminders.Task, error) {
	tasks, err := m.c.Reminders.Queue()
	return slices.DeleteFunc(tasks, func(t reminders.Task) bool { return t.HasTag(ownersTag) || t.Maker.Job < 0 }), err
}

// step works on one item, or says until when that has to wait.
func (m *Mode) step(ctx context.Context, b *blessing, queue []reminders.Task) (until time.Time, err error) {
	m.mu.Lock()
	unready := m.unready
	m.mu.Unlock()
	next := queue[0]
	if unready != nil {
		// A wait longer than any pause was set before the clock went back.
		if wait := unready.again.Sub(m.c.Clock.Now()); wait > 0 && wait <= longestPause {
			return unready.again, nil
		}
		// The items take turns, since another project may have a model that answers.
		next = queue[unready.failures%len(queue)]
	}
	if err := m.c.Desk.MayRun(b.by, ""); err != nil {
		return until, m.holdOff(b, "Blessed mode cannot go on", err.Error()+"; `/bless` gives it the rights of a new request.")
	}
	used, err := m.usedToday()
	if err != nil {
		return until, err
	}
	limits := m.limits()
	lacking := limits.lacking(used)
	if lacking == "" {
		return until, m.work(ctx, b, next, limits.item)
	}
	today, tomorrow := m.today()
	return tomorrow, m.tell(b, "bless/spent/"+today.Format(time.DateOnly), "Blessed mode has used today's budget",
		fmt.Sprintf("It goes on tomorrow, with %s queued. To go on now, raise `%s`.", amount.Of(len(queue), "item"), lacking))
}

// tell gives the blesser word of the mode itself, once for each key.
func (m *Mode) tell(b *blessing, key, title, text string) error {
	defer m.c.Post.Ring()
	return m.c.DB.Write(store.Committed, func(tx *sql.Tx) error {
		return m.c.Post.PutFrom(tx, post.Source{Name: "bless", History: "/bless status"}, desk.Notice{
			Key: key, To: b.by, Title: title, Text: text, Actions: []feature.Choice{{Label: "Stop", Command: "/bless stop"}},
		})
	})
}

// A model that cannot be reached is tried again after a pause that doubles.
const (
	firstPause   = 30 * time.Second
	longestPause = time.Hour
)

func pauseAfter(failures int) time.Duration {
	return min(firstPause<<min(failures-1, 10), longestPause)
}

// An outage is a row of tries that could not reach the model, or lacked the blesser's rights.
type outage struct {
	since, again time.Time
	failures     int
	cause        string
}

// warmth is how the model stands. The zero value is loading.
type warmth struct {
	warm bool
	err  error
}

func (m *Mode) keepWarm(ctx context.Context, by desk.Maker) {
	set := func(w warmth) {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.warmth = w
	}
	defer set(warmth{})
	for failures := 1; ; failures++ {
		try, cancel := context.WithCancel(ctx)
		err := m.c.Desk.KeepWarm(try, by)
		if set(warmth{warm: err == nil, err: err}); err == nil {
			<-ctx.Done()
		}
		if cancel(); ctx.Err() != nil {
			return
		}
		log.Printf("blessed mode: the model is not warm: %v", err)
		if sleep(ctx, pauseAfter(failures)); ctx.Err() != nil {
			return
		}
	}
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

// An aside is a goroutine beside the loop. The zero value has not begun.
type aside struct {
	cancel context.CancelCauseFunc
	done   chan struct{}
}

// begin does nothing between a begin and an end.
func (a *aside) begin(ctx context.Context, work func(context.Context)) {
	if a.cancel != nil {
		return
	}
	done := make(chan struct{})
	ctx, a.cancel = context.WithCancelCause(ctx)
	a.done = done
	go func() {
		defer close(done)
		// This goroutine is out of the supervisor's sight.
		defer func() {
			if cause := recover(); cause != nil {
				log.Printf("blessed mode: panic: %v", cause)
			}
		}()
		work(ctx)
	}()
}

func (a *aside) end() { a.endBy(nil) }

func (a *aside) endBy(cause error) {
	if a.cancel != nil {
		a.cancel(cause)
		<-a.done
		*a = aside{}
	}
}
