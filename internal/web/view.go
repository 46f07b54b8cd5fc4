package web

import (
	"cmp"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/oa/oa/agent/history"
	webassets "github.com/oa/oa/assets/web"
	"github.com/oa/oa/dream/lucid"
	"github.com/oa/oa/dream/shift"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/scheduler"
)

// A view is a dashboard as the templates read it.
type view struct {
	api.Dashboard
	// Chosen is the project that the page is narrowed to, and Home the one that `oa web` was run in.
	Chosen, Home string
	// It is the thing that a template is drawing.
	It  any
	now time.Time
}

// Card returns the view with It set, since a template takes one argument and needs both.
func (v view) Card(it any) view {
	v.It = it
	return v
}

func (v view) title() string {
	if n := v.Decisions(); n > 0 {
		return fmt.Sprintf("(%d) %s", n, webassets.Name)
	}
	return webassets.Name
}

// Target is the project that a message goes to.
func (v view) Target() string { return cmp.Or(v.Session.Project, v.Chosen, v.Home) }

// Name is a project's folder, with its parent where another has the same name.
func (v view) Name(root string) string {
	name := filepath.Base(root)
	if slices.ContainsFunc(v.Projects, func(other string) bool { return other != root && filepath.Base(other) == name }) {
		return filepath.Join(filepath.Base(filepath.Dir(root)), name)
	}
	return name
}

// Link leads to a conversation, or with "" to the overview.
func (v view) Link(session string) string {
	values := url.Values{}
	if v.Chosen != "" {
		values.Set("project", v.Chosen)
	}
	if session != "" {
		values.Set("conversation", session)
	}
	return "#" + values.Encode()
}

// local gives a time in the owner's zone, which is the agenda's.
func (v view) local(t time.Time) time.Time {
	if today, err := time.Parse(time.RFC3339, v.Agenda.Now); err == nil {
		return t.In(today.Location())
	}
	return t.Local()
}

// Date is today's.
func (v view) Date() string { return v.local(v.now).Format("Monday 2 January") }

// Greeting fits the time of day.
func (v view) Greeting() string {
	switch hour := v.local(v.now).Hour(); {
	case hour >= 4 && hour < 12:
		return "Good morning."
	case hour >= 12 && hour < 18:
		return "Good afternoon."
	}
	return "Good evening."
}

// When gives the time of day, and the day unless that is today.
func (v view) When(t time.Time) string {
	t, now := v.local(t), v.local(v.now)
	switch t.Format(time.DateOnly) {
	case now.Format(time.DateOnly):
		return t.Format("15:04")
	case now.AddDate(0, 0, -1).Format(time.DateOnly):
		return t.Format("yesterday 15:04")
	}
	return t.Format("2 Jan 15:04")
}

func only[T any](all []T, fits func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(one T) bool { return !fits(one) })
}

// Ready returns the changes that wait for the owner, oldest first, so that a new one moves none.
func (v view) Ready() []api.Change {
	ready := only(v.Changes, func(c api.Change) bool { return c.State == lucid.Ready })
	slices.Reverse(ready)
	return ready
}

// Settled returns the others.
func (v view) Settled() []api.Change {
	return only(v.Changes, func(c api.Change) bool { return c.State != lucid.Ready })
}

// Decisions counts what waits for the owner.
func (v view) Decisions() int { return len(v.Approvals) + len(v.Ready()) + len(v.Proposals) }

// Running returns the work that is under way.
func (v view) Running() []api.Work {
	return only(v.Work, func(w api.Work) bool { return w.State == shift.Running })
}

// Ended returns the rest. A change that was to be accepted says itself how that went.
func (v view) Ended() []api.Work {
	return only(v.Work, func(w api.Work) bool { return w.State != shift.Running && w.Kind != lucid.AcceptKind })
}

// Recent reports whether a time is less than a day ago.
func (v view) Recent(t time.Time) bool { return v.now.Sub(t) < 24*time.Hour }

// These many are in sight, and the rest behind a fold.
const shownIdeas, shownSessions = 2, 6

// Ideas returns the newest proposals.
func (v view) Ideas() []api.Proposal { return v.Proposals[:min(len(v.Proposals), shownIdeas)] }

// MoreIdeas returns the others.
func (v view) MoreIdeas() []api.Proposal { return v.Proposals[len(v.Ideas()):] }

// Newest returns the conversations that are at work or were last.
func (v view) Newest() []history.Session { return v.Sessions[:min(len(v.Sessions), shownSessions)] }

// Older returns the others.
func (v view) Older() []history.Session { return v.Sessions[len(v.Newest()):] }

// Standing words a conversation's status.
func (v view) Standing(s history.Session) string {
	if slices.ContainsFunc(v.Approvals, func(a api.Approval) bool { return a.Session == s.ID }) {
		return "waiting for you"
	}
	return cmp.Or(map[history.Status]string{history.Running: "working", history.Limit: "reached a limit"}[s.Status], string(s.Status))
}

// Short reports whether a diff can be shown unasked.
func (view) Short(c api.Change) bool { return strings.Count(c.Diff, "\n") <= 30 && len(c.Diff) < 3000 }

// Accepting reports whether a change is being tested again in a project, where only one can be.
func (v view) Accepting(project string) bool {
	return slices.ContainsFunc(v.Running(), func(w api.Work) bool { return w.Kind == lucid.AcceptKind && w.Maker.Project == project })
}

// Summary says what waits, and what went wrong.
func (v view) Summary() string {
	var waiting []string
	add := func(n int, noun, rest string) {
		if n > 0 {
			waiting = append(waiting, english.Plural(n, noun, "")+rest)
		}
	}
	add(len(v.Approvals), "approval", " to answer")
	add(len(v.Ready()), "change", " to review")
	add(len(v.Proposals), "idea", " to consider")
	add(len(v.Agenda.Overdue), "reminder", " overdue")
	text := "Nothing needs a decision."
	if len(waiting) > 0 {
		text = "You have " + english.WordSeries(waiting, "and") + "."
	}
	var failed []string
	for _, w := range v.Ended() {
		if w.State == shift.Failed && v.Recent(w.Updated) {
			failed = append(failed, w.Name())
		}
	}
	if len(failed) > 0 {
		text += " " + english.WordSeries(failed, "and") + " failed."
	}
	return text
}

// Reason says why a night ended, for a place where its report is not in sight.
func (view) Reason(r api.Report) string {
	return strings.Replace(r.Why, "Why it ended", "Why the night ended", 1)
}

// Body is a report or a proposal without its title, which its card has, and without the line that sends a reader here.
func (view) Body(text string) string {
	if at := strings.LastIndex(text, "\nNext: `/dream review`"); at >= 0 && !strings.Contains(strings.TrimSpace(text[at:]), "\n") {
		text = text[:at]
	}
	if first, rest, _ := strings.Cut(strings.TrimSpace(text), "\n"); strings.HasPrefix(first, "# ") {
		return rest
	}
	return text
}

// Lines adds up what a change adds and removes.
func (view) Lines(c api.Change) (sum struct{ Added, Removed int }) {
	for _, file := range c.Files {
		sum.Added, sum.Removed = sum.Added+file.Added, sum.Removed+file.Removed
	}
	return sum
}

// A day is a section of the agenda.
type day struct {
	Name    string
	Entries []appointment
	More    int
}

type appointment struct {
	scheduler.Entry
	Time string
	// Due is set for a reminder that can be ticked off.
	Due bool
}

// Marks says what else there is to know of it.
func (a appointment) Marks() string {
	marks := []string{a.Kind, a.Repeats, a.Priority, a.Remark}
	return strings.Join(only(marks, func(mark string) bool { return !slices.Contains([]string{"", "reminder", "attention", "normal"}, mark) }), " · ")
}

// Days returns the sections that have something.
func (v view) Days() (days []day) {
	const most = 6
	for _, section := range []struct {
		name, layout string
		entries      []scheduler.Entry
		due          bool
	}{
		{"Overdue", "2 Jan", v.Agenda.Overdue, true}, {"Needs attention", "2 Jan", v.Agenda.Attention, true}, {"Today", "15:04", v.Agenda.Today, false},
		{"Tomorrow", "15:04", v.Agenda.Tomorrow, false}, {"Later", "2 Jan", v.Agenda.Later, false}, {"Paused", "", v.Agenda.Paused, false},
	} {
		d := day{Name: section.name, More: max(len(section.entries)-most, 0)}
		for _, e := range section.entries[:len(section.entries)-d.More] {
			a := appointment{Entry: e, Due: section.due && e.Kind != "job"}
			if at, err := time.Parse(time.RFC3339, e.At); err == nil && section.due && v.When(at) == v.local(at).Format("15:04") {
				a.Time = v.When(at)
			} else if err == nil {
				a.Time = at.Format(section.layout)
			}
			d.Entries = append(d.Entries, a)
		}
		if len(d.Entries) > 0 {
			days = append(days, d)
		}
	}
	return days
}
