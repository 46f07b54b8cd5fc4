package chats

import (
	"context"
	"errors"
	"time"

	"github.com/oa/oa/internal/mailbox"
	"github.com/oa/oa/telegram/desk"
)

// A signal is an event of the Desk, or else something for the engine to do.
type signal struct {
	event *desk.Event
	do    func()
}

// An engine is one run of Serve. Only do and overhear may be called from another goroutine.
type engine struct {
	Config
	owner   *Chats
	ctx     context.Context
	signals *mailbox.Box[signal]

	chats map[string]*chat
	// openCalls holds the Called and Asked events at the desk that have no outcome yet, by conversation.
	openCalls map[string][]desk.Event
	// loaded is the last job that was read from the store.
	loaded int64
	// errands counts what runs beside the engine.
	errands int
	// stirred is set when something may have become due, and due is the next time at which something will.
	stirred bool
	due     time.Time
	alarm   *time.Timer
	// broken is set once a record was given up at the end. Nothing may be written after it.
	broken bool
	// places is the limit on chats as it was at placesRead.
	places     int
	placesRead time.Time
	// full is set once a pass over the chats has found no free place, so that it counts them once and not for each that waits.
	full bool
	// stalls counts the writes that failed and were tried again.
	stalls int
}

func newEngine(ctx context.Context, owner *Chats) *engine {
	return &engine{
		Config: owner.cfg, owner: owner, ctx: ctx, signals: mailbox.New[signal](0),
		chats: map[string]*chat{}, openCalls: map[string][]desk.Event{},
	}
}

func (e *engine) do(what func()) { e.signals.Put(signal{do: what}) }

func (e *engine) overhear(event desk.Event) { e.signals.Put(signal{event: &event}) }

func (e *engine) run(cancel func()) error {
	e.alarm = time.AfterFunc(time.Hour, func() { e.do(func() {}) })
	defer e.alarm.Stop()
	err := survive(func() error {
		e.restore()
		for e.ctx.Err() == nil {
			e.advance()
			signals, _ := e.signals.Next(e.ctx)
			e.receive(signals)
		}
		return nil
	})
	cancel()
	// After a panic the state in memory is not to be trusted, and the next run treats it as a crash.
	e.broken = e.broken || err != nil
	e.retire()
	return errors.Join(err, e.ctx.Err())
}

func (e *engine) receive(signals []signal) {
	for _, s := range signals {
		if s.event != nil {
			e.panics(func() { e.hear(*s.event) })
			e.stirred = e.stirred || s.event.Step != desk.Wrote
		} else {
			s.do()
			e.stirred = true
		}
	}
}

// reached reports whether a time has come. If not, the engine looks again then.
func (e *engine) reached(t time.Time) bool {
	if !time.Now().Before(t) {
		return true
	}
	if e.due.IsZero() || t.Before(e.due) {
		e.due = t
	}
	return false
}

// later returns the time after a pause, at which the engine looks again.
func (e *engine) later(pause time.Duration) time.Time {
	t := time.Now().Add(pause)
	e.reached(t)
	return t
}

// spawn runs work beside the engine, and then passes its error, or its panic as one, to then on the engine.
// work must touch no state of the engine's. Nothing begins once the engine is ending, as its record may be missing.
func (e *engine) spawn(work func(ctx context.Context) error, then func(error)) context.CancelFunc {
	ctx, cancel := context.WithCancel(e.ctx)
	if ctx.Err() != nil {
		return cancel
	}
	e.errands++
	go func() {
		defer cancel()
		err := survive(func() error { return work(ctx) })
		e.do(func() {
			e.errands--
			then(err)
		})
	}()
	return cancel
}

// perform is spawn for a job's activity. A failure that the engine's own end caused is left for the next run to judge.
func (e *engine) perform(j *job, what activity, work func(ctx context.Context) error, then func(error)) {
	j.activity, j.since = what, time.Now()
	j.cancel = e.spawn(work, func(err error) {
		j.activity = idle
		if err == nil || e.ctx.Err() == nil {
			then(err)
		}
	})
}

// farewell is how long an ending engine waits for what runs beside it. A command such as `/telegram stop` still gets its reply.
const farewell = 3 * time.Second

func (e *engine) retire() {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(e.ctx), farewell)
	defer cancel()
	_ = survive(func() error {
		for e.errands > 0 {
			signals, err := e.signals.Next(ctx)
			if err != nil {
				break
			}
			e.receive(signals)
		}
		return nil
	})
	for _, ch := range e.chats {
		ch.stopTyping()
		e.land(ch)
		for _, t := range ch.turns {
			// Nobody would count its tokens.
			if t.rank != desk.Admin && !t.ended && !t.cut {
				_ = e.Desk.Stop(ctx, t.session)
			}
		}
	}
}
