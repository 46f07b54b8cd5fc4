package outbox

import (
	"context"
	"time"
)

// A lane is one chat's traffic. It makes one request at a time, and has a goroutine only while there is work.
type lane struct {
	chat  int64
	woken chan struct{}

	// These are guarded by Outbox.mu. The maps are by topic.
	running   bool
	used      time.Time
	drafts    []*draft
	typists   map[int64]*typist
	latest    map[int64]int64
	heldUntil time.Time
	retry     backoff
	// mutedUntil spares an unreachable place the drafts and typing of a turn that goes on.
	mutedUntil map[int64]time.Time

	// turn is held for a step. It guards the rest, and the chat's rows in the store.
	turn chan struct{}
	pace chatPace
	job  *job
	// unsaved is a write that failed. Nothing more is sent until it succeeds, or a full disk would repeat a message for ever.
	unsaved func() error
	// news are the calls to make once the turn is released.
	news []func()
}

// lane needs o.mu.
func (o *Outbox) lane(chat int64) *lane {
	l := o.lanes[chat]
	if l == nil {
		l = &lane{
			chat: chat, woken: make(chan struct{}, 1), turn: make(chan struct{}, 1),
			typists: map[int64]*typist{}, latest: map[int64]int64{}, mutedUntil: map[int64]time.Time{},
			// The process before this one may have made an edit as its last act.
			pace: chatPace{group: chat < 0, lastEdit: o.started},
		}
		o.lanes[chat] = l
	}
	l.used = time.Now()
	return l
}

// wake needs o.mu.
func (o *Outbox) wake(l *lane) {
	select {
	case l.woken <- struct{}{}:
	default:
	}
	if s := o.serving; s != nil && s.ctx.Err() == nil && !l.running {
		l.running = true
		o.workers.Go(func() { o.work(s, l) })
	}
}

func (o *Outbox) work(s *serving, l *lane) {
	for {
		select {
		case <-l.woken:
		default:
		}
		l.turn <- struct{}{}
		next := o.step(s, l)
		news := l.news
		l.news = nil
		<-l.turn
		for _, tell := range news {
			tell()
		}
		sleepUntil(s.ctx, next, l.woken)
		o.mu.Lock()
		rest := s.ctx.Err() != nil || next.IsZero() && len(l.woken) == 0
		l.running = !rest
		o.mu.Unlock()
		if rest {
			return
		}
	}
}

// step sends at most one action and one other request. It returns when to step again, or the zero time if there is no more to do.
func (o *Outbox) step(s *serving, l *lane) time.Time {
	if until := o.heldUntil(l); time.Now().Before(until) {
		return until
	}
	typing := o.stepTyping(s, l)
	if len(l.news) > 0 || time.Now().Before(o.heldUntil(l)) {
		// The action's answer was a migration or a 429.
		return time.Now()
	}
	next, err := o.stepMessages(s, l)
	if err != nil {
		o.mu.Lock()
		next = l.retry.fail(err)
		o.mu.Unlock()
	}
	return sooner(typing, next)
}

func (o *Outbox) heldUntil(l *lane) time.Time {
	o.mu.Lock()
	defer o.mu.Unlock()
	return l.heldUntil
}

// stepMessages returns the error for which the lane is to back off.
func (o *Outbox) stepMessages(s *serving, l *lane) (time.Time, error) {
	o.mu.Lock()
	retryAt := l.retry.at
	o.mu.Unlock()
	if time.Now().Before(retryAt) {
		return retryAt, nil
	}
	if l.unsaved != nil {
		if err := l.save(l.unsaved); err != nil {
			return time.Time{}, err
		}
	}
	// A letter that is posted during the read may be missed by it, and a younger draft must not go first.
	o.mu.Lock()
	seen := o.lastPosted
	o.mu.Unlock()
	front, err := o.tables.front(l.chat)
	if err != nil {
		return time.Time{}, err
	}
	o.mu.Lock()
	d, due := l.nextDraft(front)
	missed := d != nil && len(front) == 0 && d.after > seen
	if len(front) == 0 {
		l.retry = backoff{}
	}
	o.mu.Unlock()
	switch {
	case missed:
		return time.Now(), nil
	case d != nil:
		until, err := o.stepDraft(s, l, d)
		return later(until, time.Now()), err
	case len(front) == 0:
		return due, nil
	}
	out, err := o.stepLetter(s, l, front)
	switch {
	case err != nil:
		return time.Time{}, err
	case out.failed != nil:
		return time.Time{}, out.failed
	case out.notBefore.IsZero():
		o.mu.Lock()
		l.retry = backoff{}
		o.mu.Unlock()
	}
	return later(out.notBefore, time.Now()), nil
}

func (l *lane) save(write func() error) error {
	err := write()
	if l.unsaved = nil; err != nil {
		l.unsaved = write
	}
	return err
}

func (l *lane) tell(news func()) { l.news = append(l.news, news) }

// sleepUntil makes no timer for a time that has passed: under synctest, Go 1.26 runs such a timer on the caller's thread
// with the bubble's one race context, and the race detector crashes if another timer runs just then.
func sleepUntil(ctx context.Context, t time.Time, woken <-chan struct{}) {
	if wait := time.Until(t); wait > 0 {
		select {
		case <-time.After(wait):
		case <-woken:
		case <-ctx.Done():
		}
	}
}

// sooner takes the zero time for never.
func sooner(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
