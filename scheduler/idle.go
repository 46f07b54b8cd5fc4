package scheduler

import (
	"errors"

	"github.com/oa/oa/scheduler/desk"
	"github.com/oa/oa/scheduler/reminders"
)

// Blessed reports whether blessed mode is on.
func (s *Service) Blessed() bool { return s.blessing.On() }

// WatchItems calls back whenever an item has changed. The call must not block.
func (s *Service) WatchItems(changed func()) { s.reminders.Watch(changed) }

// Items returns those that people have set in a project. Idle work gets the words only of those that still wait for their time,
// and that neither a stranger has worded nor the owner has kept for themselves.
func (s *Service) Items(project string) (items []desk.Item, _ error) {
	all, err := s.reminders.List(reminders.Filter{State: "all"})
	for _, it := range all {
		t, err := s.reminders.Task(it.ID)
		if errors.Is(err, reminders.ErrNoItem) {
			continue
		} else if err != nil {
			return nil, err
		}
		if t.Maker.Project != project || t.Maker.Job != 0 {
			continue
		}
		item := desk.Item{ID: it.ID}
		if it.State == reminders.Waiting && it.Untrusted == "" && !it.HasTag("me") {
			item.Text = it.Message
		}
		items = append(items, item)
	}
	return items, err
}
