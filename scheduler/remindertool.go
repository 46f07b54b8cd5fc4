package scheduler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/scheduler/desk"
	"github.com/oa/oa/scheduler/reminders"
)

// A reminderOrder is what a model or a person asks of the reminders.
type reminderOrder struct {
	Action   string   `json:"action,omitempty" enum:"set|create|add|new|remind,flag|attention,list|ls|show|get,snooze|postpone|defer,complete|done|finish|dismiss|resolve,edit|update|change|reschedule,delete|remove|cancel|rm|del" alias:"op,operation"`
	Message  string   `json:"message,omitempty" alias:"text,title,task,content,note,what"`
	Due      string   `json:"due,omitempty" desc:"Plain words: in 20m, tomorrow 9am, every day at 9" alias:"when,time,at,until,due_at,due_time,due_date,date,schedule,duration,delay"`
	Priority string   `json:"priority,omitempty" enum:"low,normal|medium|default,high|important,critical|urgent"`
	Tags     []string `json:"tags,omitempty" alias:"tag,labels"`
	Context  string   `json:"context,omitempty" alias:"details,notes"`
	ID       string   `json:"id,omitempty" desc:"A reminder's number" alias:"reminder_id,item,number"`
	State    string   `json:"state,omitempty" enum:"due|overdue,attention|flagged,waiting|pending|upcoming,done|completed,all" alias:"status,filter"`
}

func (o reminderOrder) action() string {
	if o.Action == "" && o.ID == "" && o.Message+o.Due != "" {
		return "set"
	}
	return cmp.Or(o.Action, "list")
}

// Access tells the gate whether the call only looks.
func (o reminderOrder) Access(*tool.Env) (tool.Access, error) {
	return tool.Access{Looks: o.action() == "list"}, nil
}

// A ReminderList is the Data of the action list. The other actions give the one reminders.Item.
type ReminderList struct {
	Reminders []reminders.Item `json:"reminders"`
}

func (s *Service) reminderTool() tool.Tool {
	return tool.New(tool.Spec{
		Name: "reminder", Doc: "Remind the user at a time, or flag something for their attention with no date.", Group: tool.Time, Effect: tool.Settings,
		Keywords: "remind alarm timer snooze todo deadline due notify later attention",
	}, func(ctx context.Context, _ *tool.Env, o reminderOrder) (tool.Result, error) {
		return s.obeyReminderOrder(ctx, s.host.CallerOf(ctx), o)
	})
}

// obeyReminderOrder serves the tool and /remind alike.
func (s *Service) obeyReminderOrder(ctx context.Context, c *feature.Caller, o reminderOrder) (tool.Result, error) {
	w, _ := s.watchOf(c, "")
	if o.action() == "list" {
		return s.listReminders(w, o)
	}
	by, err := s.Desk.MakerOf(ctx, nil)
	if err != nil {
		return tool.Result{}, err
	}
	if o.action() == "set" || o.action() == "flag" {
		return s.setReminder(w, o, by)
	}
	if o.ID == "" && o.action() != "edit" {
		o.ID = o.Message
	}
	item, err := s.findReminder(o.ID, o.action())
	if err != nil {
		return tool.Result{}, err
	}
	if err := s.mayManageItem(ctx, item); err != nil {
		return tool.Result{}, err
	}
	var said string
	switch o.action() {
	case "snooze":
		item, err = s.reminders.Snooze(by, item.ID, w.due(o.Due))
		said = fmt.Sprintf("%s is snoozed until %s.", itemTitle(item), w.say(item.Due))
	case "complete":
		item, err = s.reminders.Complete(by, item.ID)
		if said = itemTitle(item) + " is done."; item.State != reminders.Done {
			said += fmt.Sprintf(" It repeats, and rings next %s; `/remind delete %d` ends it.", w.say(item.Due), item.ID)
		}
	case "edit":
		item, err = s.reminders.Change(by, item.ID, o.edit(w))
		said = w.itemFacts(item, "is changed")
	default:
		item, err = s.reminders.Delete(by, item.ID)
		said = itemTitle(item) + " is deleted."
	}
	if err != nil {
		return tool.Result{}, err
	}
	return tool.Result{Output: said, Data: w.itemData(item), Untrusted: item.Untrusted}, nil
}

func (s *Service) mayManageItem(ctx context.Context, item reminders.Item) error {
	task, err := s.reminders.Task(item.ID)
	if err != nil {
		return err
	}
	err = s.Desk.MayManage(ctx, task.Maker, "")
	if _, refused := errors.AsType[*config.Error](err); refused {
		return feature.Usagef("%s was set with wider rights than this work has; the user can type /remind to change it", strings.ToLower(itemName(item)))
	}
	return err
}

func (o reminderOrder) edit(w watch) reminders.Edit {
	given := func(text string) *string {
		if text == "" {
			return nil
		}
		return &text
	}
	e := reminders.Edit{Message: given(o.Message), Due: given(w.due(o.Due)), Priority: given(o.Priority), Context: given(o.Context)}
	if o.Tags != nil {
		e.Tags = &o.Tags
	}
	return e
}

func (s *Service) setReminder(w watch, o reminderOrder, by desk.Maker) (tool.Result, error) {
	if strings.TrimSpace(o.Message) == "" {
		// A whole sentence, as a person words it: "in 20 minutes to stretch".
		var err error
		if o.Due, o.Message, err = w.splitReminder(o.Due); err != nil {
			return tool.Result{}, err
		}
		if o.Message == "" {
			return tool.Result{}, feature.Usagef("the message is missing: say what to be reminded of, as in `/remind in 20m to stretch`")
		}
	} else if o.action() == "set" && strings.TrimSpace(o.Due) == "" {
		// Models often leave the time in the message.
		if due, message, err := w.splitReminder(o.Message); err == nil && due != "" && message != "" {
			o.Due, o.Message = due, message
		}
	}
	item, err := s.reminders.Set(by, reminders.Draft{Message: o.Message, Due: w.due(o.Due), Priority: o.Priority, Context: o.Context, Tags: o.Tags})
	if err != nil {
		return tool.Result{}, err
	}
	reply := w.itemFacts(item, "is set")
	if item.State == reminders.Attention && o.action() == "set" {
		reply += fmt.Sprintf("\nTo have it ring, give it a due time: `/remind edit %d tomorrow 9am`", item.ID)
	} else if item.Repeats != "" || w.day(item.Due) > 0 {
		reply = s.withAdvice(reply, by)
	}
	return tool.Result{Output: reply, Data: w.itemData(item)}, nil
}

// findReminder takes a number, or words of the message. With neither it takes the only one that can be meant.
func (s *Service) findReminder(which, action string) (reminders.Item, error) {
	if which = strings.TrimSpace(which); isNumber(which) {
		id, _ := strconv.ParseInt(strings.TrimPrefix(which, "#"), 10, 64)
		item, err := s.reminders.Get(id)
		if errors.Is(err, reminders.ErrNoItem) {
			err = feature.Usagef("%v", err)
		}
		return item, err
	}
	all, err := s.reminders.List(reminders.Filter{})
	if err != nil {
		return reminders.Item{}, err
	}
	words := cmp.Or(dropWords(which, "the", "my", "to"), which)
	found := slices.DeleteFunc(all, func(item reminders.Item) bool { return !hasWords(item.Message, words) })
	for _, closer := range []func(reminders.Item) bool{
		func(item reminders.Item) bool { return strings.EqualFold(item.Message, which) },
		func(item reminders.Item) bool { return which == "" && item.State == reminders.Due },
	} {
		if slices.ContainsFunc(found, closer) {
			found = slices.DeleteFunc(found, func(item reminders.Item) bool { return !closer(item) })
		}
	}
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(found) == 0 && which == "":
		return reminders.Item{}, feature.Usagef("there is no reminder to %s", action)
	case len(found) == 0:
		return reminders.Item{}, feature.Usagef("no reminder has the words %q; the list shows their numbers", which)
	}
	var numbers []string
	for _, item := range found[:min(len(found), usualPreview)] {
		numbers = append(numbers, strconv.FormatInt(item.ID, 10))
	}
	return reminders.Item{}, feature.Usagef("%d reminders fit, such as %s; say which to %s, by its number", len(found), strings.Join(numbers, ", "), action)
}
