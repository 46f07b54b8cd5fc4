package reminders

import (
	"fmt"
	"slices"
	"strings"
)

// A Filter chooses items, as a person or a model words it. The zero Filter chooses all that are not done.
type Filter struct {
	// Tag may name several, which an item must all have.
	Tag, Priority string
	// State is waiting, snoozed, due, attention, open (due or attention), done or all.
	State string
}

// List returns what wants the owner now, by priority, then what is to come, by time, then what is done.
func (b *Book) List(f Filter) ([]Item, error) {
	tags, err := cleanTags([]string{f.Tag})
	if err != nil {
		return nil, err
	}
	priority, err := ParsePriority(f.Priority)
	if err != nil {
		return nil, err
	}
	state := strings.ToLower(strings.TrimSpace(f.State))
	where, known := map[string]string{
		"": `state != 'done'`, "pending": `state != 'done'`, "active": `state != 'done'`, "all": `TRUE`, "open": isOpen,
		"waiting": `state = 'waiting'`, "snoozed": `state = 'waiting'`, "due": `state = 'due'`, "overdue": `state = 'due'`,
		"attention": `state = 'attention'`, "done": `state = 'done'`, "completed": `state = 'done'`,
	}[state]
	if !known {
		return nil, fmt.Errorf("%q is no state; use waiting, snoozed, due, attention, open, done or all", clip(f.State, 40))
	}
	records, err := b.records(where)
	if err != nil {
		return nil, err
	}
	items := []Item{}
	for _, r := range records {
		lacksTag := slices.ContainsFunc(tags, func(tag string) bool { return !r.HasTag(tag) })
		if !lacksTag && (f.Priority == "" || r.Priority == priority) && (state != "snoozed" || r.Snoozed) {
			items = append(items, r.Item)
		}
	}
	slices.SortFunc(items, compare)
	return items, nil
}

// Get returns one item, or ErrNoItem.
func (b *Book) Get(id int64) (Item, error) {
	records, err := b.records(`id = ?`, id)
	return result(only(id, records, err))
}
