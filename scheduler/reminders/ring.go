package reminders

import (
	"context"
	"fmt"
	"time"

	"github.com/oa/oa/scheduler/post"
)

// Serve rings the reminders as they come due, until ctx ends.
func (b *Book) Serve(ctx context.Context) error {
	for ctx.Err() == nil {
		if err := b.count(); err != nil {
			return err
		}
		if err := b.ringDue(); err != nil {
			return err
		}
		var until time.Time
		if b.Pending() {
			until = time.UnixMilli(b.next.Load())
		}
		if err := b.clock.Wait(ctx, until, b.bell); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (b *Book) ringDue() error {
	if !b.Pending() {
		return nil
	}
	if err := b.followClock(); err != nil {
		return err
	}
	if b.next.Load() > b.clock.Now().UnixMilli() {
		return nil
	}
	return b.write(func(p *page) error {
		due, err := p.records(`rings <= ? ORDER BY rings, id`, p.now.UnixMilli())
		if err != nil {
			return err
		}
		for _, r := range due {
			if err := p.ring(r); err != nil {
				return err
			}
		}
		return nil
	})
}

// correction is the step back from which the clock is taken to have been wrong. After a smaller one, no time rings a second time.
const correction = 24 * time.Hour

// followClock keeps "every day at 9" at nine where the owner is, and alive after the clock was far ahead.
func (b *Book) followClock() error {
	zone, now := b.zone(), b.clock.Now().Round(0)
	year := now.Year()
	// The machine's zone may keep its name when it changes.
	signature := fmt.Sprint(zone, time.Date(year, time.January, 1, 0, 0, 0, 0, zone).Unix(), time.Date(year, time.July, 1, 0, 0, 0, 0, zone).Unix())
	b.mu.Lock()
	same := b.followed == signature && b.latest.Sub(now) <= correction
	if now.After(b.latest) {
		b.latest = now
	}
	b.mu.Unlock()
	if same {
		return nil
	}
	err := b.write(func(p *page) error {
		repeating, err := p.records(`repeats AND rings IS NOT NULL`)
		if err != nil {
			return err
		}
		for _, r := range repeating {
			if err := p.rework(r); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil {
		b.mu.Lock()
		b.followed, b.latest = signature, now
		b.mu.Unlock()
	}
	return err
}

func (p *page) rework(r *record) error {
	if r.Schedule == nil {
		return nil
	}
	old, from := r.Next, r.From
	if !r.Snoozed && from.Sub(p.now) > correction {
		from = p.now
	}
	if p.advance(r, from); r.Next.Equal(old) {
		return nil
	}
	if r.State == Waiting && !r.Snoozed && !r.Next.IsZero() {
		r.Due = r.Next
	}
	return p.save(r)
}

// reached compares as the rings column does, so that what it selects always rings.
func (p *page) reached(t time.Time) bool { return !t.IsZero() && t.UnixMilli() <= p.now.UnixMilli() }

func (p *page) ring(r *record) error {
	encores := r.Encores
	unseen, err := p.hush(r)
	if err != nil {
		return err
	}
	switch {
	case r.damage != nil:
		return p.announce(r)
	case p.reached(r.Next):
		if unseen || r.Snoozed {
			r.Missed++
		} else {
			r.Missed = 0
		}
		p.catchUp(r)
		r.Edition++
	case r.State == Due:
		r.Encores = encores + 1
	}
	r.State, r.Snoozed = Due, false
	p.ringAgain(r)
	return p.announce(r)
}

// mostMissed bounds the counting of the times that a long absence has passed over.
const mostMissed = 1000

// catchUp makes the latest time that has passed the one that is due.
func (p *page) catchUp(r *record) {
	r.Due = r.Next
	for p.advance(r, r.Due); p.reached(r.Next); p.advance(r, r.Due) {
		r.Due = r.Next
		if r.Missed++; r.Missed >= mostMissed {
			p.advance(r, p.now)
			return
		}
	}
}

// ringAgain sets or clears the time at which a critical reminder rings once more.
func (p *page) ringAgain(r *record) {
	switch {
	case r.State != Due || r.Priority != Critical || r.Encores >= repeats.Get(p.settings):
		r.Again = time.Time{}
	case r.Again.IsZero():
		r.Again = p.now.Add(repeatEvery.Get(p.settings))
	}
}

// announce puts the record's notice, and saves the record.
func (p *page) announce(r *record) error {
	r.Notices++
	r.Shown = p.now
	if err := p.post.PutFrom(p.tx, post.Source{Name: r.source()}, p.notice(r)); err != nil {
		return err
	}
	return p.save(r)
}
