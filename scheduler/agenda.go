package scheduler

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/scheduler/jobs"
	"github.com/oa/oa/scheduler/reminders"
)

// An Agenda is the Data of the tool agenda. It has every entry, however few the output shows. A job is in it once, at its next run.
type Agenda struct {
	Now     string  `json:"now"`
	Overdue []Entry `json:"overdue"`
	// Attention has the items with no date, and the jobs that have paused themselves or cannot be read.
	Attention []Entry `json:"attention"`
	Today     []Entry `json:"today"`
	Tomorrow  []Entry `json:"tomorrow"`
	Later     []Entry `json:"later"`
	// Paused has the jobs that the owner paused.
	Paused []Entry `json:"paused"`
}

// An Entry is a line of the agenda.
type Entry struct {
	// Kind is job, reminder or attention.
	Kind     string `json:"kind"`
	ID       int64  `json:"id"`
	Text     string `json:"text"`
	At       string `json:"at,omitempty"`
	Repeats  string `json:"repeats,omitempty"`
	Priority string `json:"priority,omitempty"`
	// Remark is "running", "snoozed", or why a job is paused.
	Remark string `json:"remark,omitempty"`

	at time.Time
	// source names the strangers whose words may be in Text.
	source string
}

// A section shows so many jobs and so many others, each cut to about two lines of a phone.
const sectionLength, entryLength = 6, 60

type agendaArgs struct {
	Count int `json:"count,omitempty" alias:"n,limit"`
}

// Access tells the gate that the call only looks.
func (agendaArgs) Access(*tool.Env) (tool.Access, error) { return tool.Access{Looks: true}, nil }

func (s *Service) agendaTool() tool.Tool {
	return tool.New(tool.Spec{
		Name: "agenda", Doc: "Show the reminders, jobs and attention items together.", Group: tool.Time, Effect: tool.Settings,
		Keywords: "today tomorrow upcoming overdue due pending scheduled calendar",
	}, func(ctx context.Context, _ *tool.Env, args agendaArgs) (tool.Result, error) {
		return s.agenda(s.host.CallerOf(ctx), min(max(args.Count, 0), mostListed), "")
	})
}

func (s *Service) agendaCommand() feature.Command {
	return feature.Command{
		Name: "agenda", Usage: "[today | tomorrow | all]", Doc: "Show the reminders, jobs and attention items together.",
		Run: func(_ context.Context, c *feature.Caller, args string) (string, error) {
			switch args = strings.ToLower(args); args {
			case "":
				return told(s.agenda(c, 0, ""))
			case "all":
				return told(s.agenda(c, mostListed, ""))
			case "today", "tomorrow":
				return told(s.agenda(c, usualListed, args))
			}
			return "", feature.Usagef("/agenda takes today, tomorrow or all, not %q", args)
		},
	}
}

// agenda shows at most count of each kind in a section. With a day, it leaves out what comes on others.
func (s *Service) agenda(c *feature.Caller, count int, day string) (tool.Result, error) {
	w, _ := s.watchOf(c, "")
	a, err := s.gather(w)
	if err != nil {
		return tool.Result{}, err
	}
	var blocks []string
	var source string
	for _, section := range []struct {
		heading, day, layout string
		entries              []Entry
	}{
		{"Overdue", "today", "", a.Overdue}, {"Needs attention", "today", "", a.Attention},
		{"Today, " + w.now.In(w.zone).Format("Mon 2 Jan"), "today", "15:04", a.Today}, {"Tomorrow", "tomorrow", "15:04", a.Tomorrow},
		{"Later", "", "", a.Later}, {"Paused", "", "", a.Paused},
	} {
		if len(section.entries) == 0 || day != "" && day != section.day {
			continue
		}
		lines := []string{section.heading}
		shown, more := fewOf(section.entries, cmp.Or(count, sectionLength))
		for _, e := range shown {
			lines, source = append(lines, w.entryLine(e, section.layout)), cmp.Or(source, e.source)
		}
		if more != "" {
			lines = append(lines, "… and "+more)
		}
		blocks = append(blocks, strings.Join(lines, "\n"))
	}
	if len(blocks) == 0 {
		blocks = []string{strings.TrimSpace("Nothing is on the agenda "+day) + ". /remind sets a reminder, and /schedule a job."}
	}
	return tool.Result{Output: strings.Join(blocks, "\n\n"), Data: a, Untrusted: source}, nil
}

// fewOf bounds jobs and the rest apart, so that a thousand jobs hide no reminder.
func fewOf(entries []Entry, most int) (shown []Entry, more string) {
	var ofJobs, ofItems int
	for _, e := range entries {
		seen := &ofItems
		if e.Kind == "job" {
			seen = &ofJobs
		}
		if *seen++; *seen <= most {
			shown = append(shown, e)
		}
	}
	var left []string
	if ofItems > most {
		left = append(left, fmt.Sprintf("%d more in /reminders", ofItems-most))
	}
	if ofJobs > most {
		left = append(left, fmt.Sprintf("%d more in /schedule", ofJobs-most))
	}
	return shown, strings.Join(left, ", ")
}

func (w watch) entryLine(e Entry, layout string) string {
	line := "• "
	if layout != "" {
		line += e.at.In(w.zone).Format(layout) + " "
	} else if !e.at.IsZero() {
		line += w.short(e.at) + " "
	}
	marks := []string{fmt.Sprint(strings.Replace(e.Kind, "attention", "item", 1), " ", e.ID)}
	if e.Priority != "" && e.Priority != string(reminders.Normal) {
		marks = append(marks, e.Priority)
	}
	if e.Remark != "" {
		marks = append(marks, clip(oneLine(e.Remark), entryLength))
	}
	return fmt.Sprintf("%s%s (%s)", line, clip(oneLine(e.Text), entryLength), strings.Join(marks, ", "))
}

func (s *Service) gather(w watch) (Agenda, error) {
	a := Agenda{Now: w.stamp(w.now), Overdue: []Entry{}, Attention: []Entry{}, Today: []Entry{}, Tomorrow: []Entry{}, Later: []Entry{}, Paused: []Entry{}}
	items, err := s.reminders.List(reminders.Filter{})
	if err != nil {
		return a, err
	}
	all, err := s.jobs.List()
	if err != nil {
		return a, err
	}
	for _, item := range items {
		e := Entry{Kind: "reminder", ID: item.ID, Text: item.Message, Repeats: item.Repeats, Priority: string(item.Priority), at: item.Due}
		e.At, e.source = w.stamp(e.at), item.Untrusted
		section := a.dated(w, e.at)
		switch {
		case item.State == reminders.Attention:
			e.Kind, section = "attention", &a.Attention
		case item.State == reminders.Due:
			section = &a.Overdue
		case item.Snoozed:
			e.Remark = "snoozed"
		}
		*section = append(*section, e)
	}
	for _, job := range all {
		a.addJob(w, job)
	}
	for _, section := range [][]Entry{a.Today, a.Tomorrow, a.Later} {
		slices.SortStableFunc(section, func(a, b Entry) int { return a.at.Compare(b.at) })
	}
	return a, nil
}

func (a *Agenda) dated(w watch, at time.Time) *[]Entry {
	switch day := w.day(at); {
	case day <= 0:
		return &a.Today
	case day == 1:
		return &a.Tomorrow
	}
	return &a.Later
}

func (a *Agenda) addJob(w watch, job jobs.Job) {
	e := Entry{Kind: "job", ID: job.ID, Text: job.Label(), Priority: job.Priority, at: job.Next, source: job.Maker.Untrusted}
	if !job.Schedule.Once() {
		e.Repeats = job.Schedule.Words()
	}
	section := a.dated(w, job.Next)
	switch {
	case isRunning(job):
		e.at, e.Remark, section = cmp.Or(job.Last.Started, w.now), "running", &a.Today
	case job.State == jobs.Unreadable:
		e.Remark, section = "cannot be read", &a.Attention
	case job.State == jobs.Paused && job.Problem != "":
		e.Remark, section = "paused after failing", &a.Attention
	case job.State == jobs.Paused:
		section = &a.Paused
	case job.State != jobs.Active:
		return
	}
	e.At = w.stamp(e.at)
	*section = append(*section, e)
}
