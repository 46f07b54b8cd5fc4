package scheduler

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/scheduler/reminders"
)

func (s *Service) listReminders(w watch, o reminderOrder) (tool.Result, error) {
	if o.ID != "" {
		return s.showReminder(w, o.ID)
	}
	filter := reminders.Filter{Tag: strings.Join(o.Tags, ","), Priority: o.Priority, State: o.State}
	all, err := s.reminders.List(filter)
	if err != nil {
		return tool.Result{}, err
	}
	all = slices.DeleteFunc(all, func(item reminders.Item) bool { return !hasWords(item.Message+" "+item.Context, o.Message) })
	data := ReminderList{Reminders: []reminders.Item{}}
	var lines []string
	var source string
	for i, item := range all {
		if data.Reminders = append(data.Reminders, w.itemData(item)); i < usualListed {
			lines = append(lines, fmt.Sprintf("[%d] %s\n   %s", item.ID, clip(oneLine(item.Message), excerptLength), w.itemSummary(item)))
			source = cmp.Or(source, item.Untrusted)
		}
	}
	switch left := len(all) - len(lines); {
	case len(all) == 0 && (filter != reminders.Filter{} || o.Message != ""):
		lines = []string{"No reminder fits that."}
	case len(all) == 0:
		lines = []string{"There are no reminders. To set one: `/remind in 20m to stretch`"}
	case left > 0:
		lines = append(lines, fmt.Sprintf("… and %d more; `/remind list WORD` finds one.", left))
	}
	return tool.Result{Output: strings.Join(lines, "\n"), Data: data, Untrusted: source}, nil
}

func (s *Service) showReminder(w watch, which string) (tool.Result, error) {
	item, err := s.findReminder(which, "show")
	if err != nil {
		return tool.Result{}, err
	}
	text := fmt.Sprintf("%s: %s\n%s.", itemName(item), item.Message, capital(w.itemSummary(item)))
	if item.Context != "" {
		text += "\nContext: " + item.Context
	}
	if item.Note != "" {
		text += "\nBlessed mode noted: " + item.Note
	}
	return tool.Result{Output: text, Data: ReminderList{[]reminders.Item{w.itemData(item)}}, Untrusted: item.Untrusted}, nil
}

func itemName(item reminders.Item) string {
	if item.Due.IsZero() {
		return fmt.Sprint("Attention item ", item.ID)
	}
	return fmt.Sprint("Reminder ", item.ID)
}

func itemTitle(item reminders.Item) string {
	return fmt.Sprintf("%s (%s)", itemName(item), clip(oneLine(item.Message), entryLength))
}

// itemSummary is an item's time and marks in one line.
func (w watch) itemSummary(item reminders.Item) string {
	var state string
	switch {
	case item.State == reminders.Done:
		state = "done " + w.short(item.Completed)
	case item.State == reminders.Attention:
		state = "needs attention"
	case item.State == reminders.Due:
		state = "was due " + w.short(item.Due)
	case item.Snoozed:
		state = "snoozed until " + w.short(item.Due)
	default:
		state = "due " + w.short(item.Due)
	}
	return strings.Join(append([]string{state}, itemMarks(item)...), "; ")
}

func itemMarks(item reminders.Item) (marks []string) {
	if item.Repeats != "" {
		marks = append(marks, item.Repeats)
	}
	if item.Priority != reminders.Normal {
		marks = append(marks, string(item.Priority)+" priority")
	}
	if len(item.Tags) > 0 {
		marks = append(marks, "#"+strings.Join(item.Tags, " #"))
	}
	if item.Note != "" {
		marks = append(marks, "has a note")
	}
	return marks
}

// itemFacts says what was understood of an item that is new or changed.
func (w watch) itemFacts(item reminders.Item, verb string) string {
	timing := "It rings " + w.say(item.Due)
	switch item.State {
	case reminders.Attention:
		timing = "It has no date, and stays on the agenda until it is done"
	case reminders.Due, reminders.Done:
		return fmt.Sprintf("%s %s: %s\n%s.", itemName(item), verb, item.Message, capital(w.itemSummary(item)))
	case reminders.Waiting:
	}
	return fmt.Sprintf("%s %s: %s\n%s.", itemName(item), verb, item.Message, strings.Join(append([]string{timing}, itemMarks(item)...), "; "))
}

func (w watch) itemData(item reminders.Item) reminders.Item {
	for _, t := range []*time.Time{&item.Due, &item.Next, &item.Created, &item.Completed} {
		if !t.IsZero() {
			*t = t.In(w.zone).Truncate(time.Second)
		}
	}
	return item
}
