package reminders

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/scheduler/desk"
	"github.com/oa/oa/scheduler/when"
)

// A Draft is a new item as a person or a model words it.
type Draft struct {
	Message string
	// Due is a moment or a repeating schedule. With none, the item is an attention item.
	Due, Priority, Context string
	Tags                   []string
}

// The bounds on unfinished items that were set with nobody watching.
const (
	mostOfOneJob  = 20
	mostOfAllJobs = 100
)

// Set stores a new item. If the same one is there already, it returns that.
func (b *Book) Set(by desk.Maker, d Draft) (Item, error) {
	r := &record{Item: Item{Untrusted: by.Untrusted}, Maker: by, Edition: 1}
	if err := r.reword(Edit{Message: &d.Message, Priority: &d.Priority, Context: &d.Context, Tags: &d.Tags}); err != nil {
		return Item{}, err
	}
	err := b.write(func(p *page) error {
		r.Created, r.Shown = p.now, p.now
		if err := p.date(r, by, d.Due); err != nil {
			return err
		}
		twins, err := p.records(`state = ? AND job = ? AND iif(json_valid(record), record ->> 'message', '') = ?`, r.State, by.Job, r.Message)
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(twins, r.duplicates); i >= 0 {
			r = twins[i]
			return nil
		}
		if err := p.checkRoom(by); err != nil {
			return err
		}
		if err := p.insert(r); err != nil || r.State != Attention || by.Job == 0 {
			return err
		}
		// Nobody saw it being flagged.
		return p.announce(r)
	})
	return result(r, err)
}

// duplicates is true of a model's repeated call, and of a job that flags the same thing at every run.
func (r *record) duplicates(old *record) bool {
	if old.Priority != r.Priority || old.Maker.Via != r.Maker.Via || old.Maker.Chat != r.Maker.Chat || old.Maker.Project != r.Maker.Project {
		return false
	}
	if r.Maker.Job != 0 && r.State == Attention {
		return true
	}
	return old.Due.Equal(r.Due) && old.Repeats == r.Repeats && old.Context == r.Context && slices.Equal(old.Tags, r.Tags)
}

func (p *page) checkRoom(by desk.Maker) error {
	var all, ofJobs, ofThis int
	err := p.tx.QueryRow(`SELECT count(*), count(*) FILTER (WHERE job != 0), count(*) FILTER (WHERE job = ?) FROM reminders WHERE state != 'done'`,
		by.Job).Scan(&all, &ofJobs, &ofThis)
	switch {
	case err != nil:
		return err
	case all >= mostItems.Get(p.settings):
		return fmt.Errorf("%d reminders and attention items are unfinished; complete or delete some, or raise %s", all, mostItems.Name())
	case by.Job != 0 && ofThis >= mostOfOneJob:
		return fmt.Errorf("this job has %d unfinished reminders and attention items, and may set no more until some are completed", ofThis)
	case by.Job != 0 && ofJobs >= mostOfAllJobs:
		return fmt.Errorf("unattended work has %d unfinished reminders and attention items, and may set no more until the owner completes some", ofJobs)
	}
	return nil
}

// date gives the record the time that text names, in place of any that it had.
func (p *page) date(r *record, by desk.Maker, text string) error {
	r.Schedule, r.Repeats, r.Snoozed, r.Missed = nil, "", false, 0
	r.Due, r.Next, r.From, r.Completed = time.Time{}, time.Time{}, time.Time{}, time.Time{}
	r.State = Waiting
	switch text = strings.TrimSpace(text); strings.ToLower(text) {
	case "", "none":
		r.State = Attention
		return nil
	case "now":
		r.Due = p.now
		return nil
	}
	if due, err := p.moment(text); err == nil {
		r.Due = due
		return nil
	}
	schedule, err := when.Parse(text, p.now, p.owners)
	if err != nil {
		return err
	}
	first, ok := schedule.Next(p.now, p.owners)
	if !ok {
		return fmt.Errorf("%q never comes; give a time such as %q", text, "tomorrow 9am")
	}
	if r.Due = first; schedule.Once() {
		return nil
	}
	if by.Job != 0 {
		return errors.New("unattended work cannot set a repeating reminder; give one time")
	}
	if second, ok := schedule.Next(first, p.owners); ok && second.Sub(first) < time.Minute {
		return fmt.Errorf("a reminder cannot repeat %s; once a minute is the most", schedule.Words())
	}
	r.Schedule, r.Repeats, r.Next, r.From = &schedule, schedule.Words(), first, p.now
	return nil
}

// moment reads one time to come. A bare length such as "10m" counts from now.
func (p *page) moment(text string) (time.Time, error) {
	t, err := when.ParseMoment(text, p.now, p.owners)
	if err != nil {
		later, again := when.ParseMoment("in "+strings.TrimPrefix(text, "for "), p.now, p.owners)
		if again != nil {
			return t, err
		}
		t = later
	}
	if !t.After(p.now) {
		return t, fmt.Errorf("%q has passed; give a time to come, such as %q", text, "in 30m")
	}
	return t, nil
}

func result(r *record, err error) (Item, error) {
	if err != nil {
		return Item{}, err
	}
	return r.Item, nil
}
