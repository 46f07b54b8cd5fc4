package reminders

import (
	"cmp"
	"database/sql"
	"errors"
	"slices"

	"github.com/oa/oa/scheduler/desk"
)

// A Task is an open item as blessed mode meets it.
type Task struct {
	Item
	// Edition rises when the item is reworded, is given a new time or comes round again.
	Edition int
	// Maker set it. Writers wrote its present message and context.
	Maker   desk.Maker
	Writers []desk.Maker
}

// Queue returns the open items whose edition has not been worked on, the most pressing first.
func (b *Book) Queue() ([]Task, error) {
	open, err := b.records(isOpen)
	if err != nil {
		return nil, err
	}
	var tasks []Task
	for _, r := range open {
		if r.Worked != r.Edition {
			tasks = append(tasks, r.task())
		}
	}
	slices.SortFunc(tasks, func(a, b Task) int { return compare(a.Item, b.Item) })
	return tasks, nil
}

// Task returns one item in any state, or ErrNoItem.
func (b *Book) Task(id int64) (Task, error) {
	records, err := b.records(`id = ?`, id)
	r, err := only(id, records, err)
	if err != nil {
		return Task{}, err
	}
	return r.task(), nil
}

func (r *record) task() Task {
	t := Task{Item: r.Item, Edition: r.Edition, Maker: r.Maker, Writers: []desk.Maker{r.Maker}}
	if r.MessageBy != nil {
		t.Writers[0] = *r.MessageBy
	}
	if r.ContextBy != nil && r.Context != "" {
		t.Writers = append(t.Writers, *r.ContextBy)
	} else if r.MessageBy != nil && r.Context != "" {
		t.Writers = append(t.Writers, r.Maker)
	}
	return t
}

// An Outcome is what became of work on one edition of an item.
type Outcome struct {
	ID      int64
	Edition int
	// Untrusted is that of the run which wrote Note.
	Note, Untrusted string
	// Complete asks for the item to be completed. That is ignored if it has changed since.
	Complete bool
}

// Worked notes an outcome on its item, which leaves the queue until it changes. also runs in the same transaction,
// and is told whether the item is still open.
func (b *Book) Worked(o Outcome, also func(tx *sql.Tx, open bool) error) error {
	return b.write(func(p *page) error {
		r, err := p.record(o.ID)
		if errors.Is(err, ErrNoItem) {
			return also(p.tx, false)
		} else if err != nil {
			return err
		}
		r.Worked, r.Note, r.Untrusted = o.Edition, clip(o.Note, longestNote), cmp.Or(r.Untrusted, o.Untrusted)
		if o.Complete && r.Edition == o.Edition {
			if err := p.complete(r); err != nil {
				return err
			}
		}
		if err := p.save(r); err != nil {
			return err
		}
		return also(p.tx, r.State.open())
	})
}
