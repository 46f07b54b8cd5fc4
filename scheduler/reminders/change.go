package reminders

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/oa/oa/scheduler/desk"
)

// An Edit holds an item's new values. A nil field stays as it is.
type Edit struct {
	Message *string
	// Due is as in a Draft. Giving it opens a completed item again.
	Due, Priority, Context *string
	Tags                   *[]string
}

func (r *record) reword(e Edit) (err error) {
	if e.Message != nil {
		if r.Message, err = cleanMessage(*e.Message); err != nil {
			return err
		}
	}
	if e.Context != nil {
		if r.Context, err = cleanContext(*e.Context); err != nil {
			return err
		}
	}
	if e.Priority != nil {
		if r.Priority, err = ParsePriority(*e.Priority); err != nil {
			return err
		}
	}
	if e.Tags != nil {
		r.Tags, err = cleanTags(*e.Tags)
	}
	return err
}

// owned returns a record that by may alter. Unattended work may alter only what it has set itself: whether the owner
// has called the dentist is not for a model to say.
func (p *page) owned(by desk.Maker, id int64) (*record, error) {
	r, err := p.record(id)
	if err == nil && by.Job != 0 && by.Job != r.Maker.Job {
		return nil, fmt.Errorf("reminder %d is not this run's own, so only the owner can complete, snooze, change or delete it; say in your reply what should become of it", id)
	}
	return r, err
}

func (b *Book) alter(by desk.Maker, id int64, change func(*page, *record) error) (Item, error) {
	var r *record
	err := b.write(func(p *page) (err error) {
		if r, err = p.owned(by, id); err != nil {
			return err
		}
		if r.damage != nil {
			return fmt.Errorf("reminder %d cannot be read (%w); `/remind delete %[1]d` removes it", id, r.damage)
		}
		if err := change(p, r); err != nil {
			return err
		}
		return p.save(r)
	})
	return result(r, err)
}

// Change edits an item.
func (b *Book) Change(by desk.Maker, id int64, e Edit) (Item, error) {
	if e == (Edit{}) {
		return Item{}, errors.New("nothing to change; give a message, a due time, a priority, tags or context")
	}
	return b.alter(by, id, func(p *page, r *record) error {
		old := r.Item
		if err := r.reword(e); err != nil {
			return err
		}
		if e.Message != nil || e.Context != nil || e.Tags != nil {
			r.Untrusted = cmp.Or(r.Untrusted, by.Untrusted)
		}
		if r.Message != old.Message {
			r.MessageBy = &by
		}
		if r.Context != old.Context {
			r.ContextBy = &by
		}
		if r.Message != old.Message || r.Context != old.Context || e.Due != nil {
			r.Edition++
		}
		if e.Due == nil {
			return p.reworded(r)
		}
		if r.State == Done {
			if err := p.checkRoom(by); err != nil {
				return err
			}
		}
		if _, err := p.hush(r); err != nil {
			return err
		}
		r.Shown = p.now
		return p.date(r, by, *e.Due)
	})
}

// reworded brings up to date what the owner has yet to see of a record.
func (p *page) reworded(r *record) error {
	p.staleDigest = p.staleDigest || r.Digested
	p.ringAgain(r)
	unseen, err := p.post.Withdraw(p.tx, r.source())
	if err != nil || !unseen {
		return err
	}
	return p.announce(r)
}

// Snooze puts an item off until a moment, or for the usual time if until is "". A repeating reminder is silent until then.
func (b *Book) Snooze(by desk.Maker, id int64, until string) (Item, error) {
	return b.alter(by, id, func(p *page, r *record) (err error) {
		if r.State == Done {
			return fmt.Errorf("reminder %d is done already; change its due time to open it again", id)
		}
		due := p.now.Add(snoozeFor.Get(p.settings))
		if until = strings.TrimSpace(until); until != "" {
			if due, err = p.moment(strings.TrimPrefix(until, "until ")); err != nil {
				return err
			}
		} else if r.State == Waiting && !r.Snoozed {
			// To put off what is not due yet must not bring it forward.
			due = r.Due.Add(snoozeFor.Get(p.settings))
		}
		r.State, r.Due, r.Snoozed, r.Missed = Waiting, due, true, 0
		if r.Schedule != nil {
			p.advance(r, due)
		}
		_, err = p.hush(r)
		return err
	})
}

// Complete marks an item as done. A repeating reminder then waits for its next time. Completing twice does no more than completing once.
func (b *Book) Complete(by desk.Maker, id int64) (Item, error) {
	return b.alter(by, id, (*page).complete)
}

func (p *page) complete(r *record) error {
	if r.State == Done {
		return nil
	}
	if r.Schedule != nil && r.From.After(p.now) && r.Snoozed {
		// The times that the snooze would have passed over count again.
		p.advance(r, p.now)
	}
	r.Snoozed, r.Missed = false, 0
	if r.Next.IsZero() {
		r.State, r.Completed = Done, p.now
	} else {
		r.State, r.Due = Waiting, r.Next
	}
	_, err := p.hush(r)
	return err
}

// Delete removes an item for good, and returns it as it was.
func (b *Book) Delete(by desk.Maker, id int64) (Item, error) {
	var r *record
	err := b.write(func(p *page) (err error) {
		if r, err = p.owned(by, id); err != nil {
			return err
		}
		if _, err := p.hush(r); err != nil {
			return err
		}
		_, err = p.tx.Exec(`DELETE FROM reminders WHERE id = ?`, id)
		return err
	})
	return result(r, err)
}

// advance moves a repeating reminder on to its first time after from.
func (p *page) advance(r *record, from time.Time) {
	r.From, r.Next = from, time.Time{}
	if next, ok := r.Schedule.Next(from, p.owners); ok {
		r.Next = next
	}
}
