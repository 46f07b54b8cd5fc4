//go:build linux

package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/oa/oa/internal/testkit/modelserver"
	"github.com/oa/oa/scheduler"
	"github.com/oa/oa/scheduler/reminders"
)

func TestReminderRingsWithNoModelCall(t *testing.T) {
	w := newWorld(t)
	w.holds(w.quietly("/remind me in 1s to stretch"), "Reminder 1 is set: stretch", "It rings ")
	w.awaitDueReminder("stretch")
	w.holds(w.owed(), "◆ Reminder", "stretch")
	w.holds(w.oa("/agenda"), "Overdue", "stretch (reminder 1)")
	w.holds(w.oa("/remind snooze 2 hours"), "Reminder 1 (stretch) is snoozed until", "in 2 hours")
	w.holds(w.oa("/remind done stretch"), "is done")
	w.holds(w.oa("/remind"), "There are no reminders")
	w.holds(w.oa("/remind list done"), "[1] stretch")
	if n := len(w.model.Requests()); n != 0 {
		t.Errorf("the model was asked %d times", n)
	}
}

func TestReminderToolKeepsWhatItIsGiven(t *testing.T) {
	w := newWorld(t)
	w.oa("config", "set", "timeZone", "Asia/Tokyo")
	act := func(args string) reminders.Item { return dataOf[reminders.Item](w, "reminder", args) }
	list := func(args string) []reminders.Item {
		return dataOf[scheduler.ReminderList](w, "reminder", args).Reminders
	}
	act(`{"action":"set","message":"renew the lease","due":"2099-04-01 18:45","priority":"critical","tags":["home"],"context":"Ask Sam first."}`)
	if flagged := act(`{"action":"flag","message":"the roof leaks"}`); flagged.State != reminders.Attention {
		t.Errorf("the flagged item is %+v", flagged)
	}

	w.kill(w.daemon())
	found := list(`{"action":"list","tags":["home"]}`)
	if len(found) != 1 || found[0].Due.Format("2006-01-02 15:04 -07") != "2099-04-01 18:45 +09" || found[0].Priority != reminders.Critical ||
		found[0].Context != "Ask Sam first." || !slices.Equal(found[0].Tags, []string{"home"}) {
		t.Fatalf("the reminders are %+v", found)
	}
	if snoozed := act(`{"action":"snooze","id":1,"due":"2099-04-02 09:00"}`); snoozed.Due.Day() != 2 || !snoozed.Snoozed {
		t.Errorf("the snoozed reminder is %+v", snoozed)
	}
	act(`{"action":"complete","id":1}`)
	act(`{"action":"delete","message":"roof"}`)
	if all := list(`{"action":"list","state":"all"}`); len(all) != 1 || all[0].State != reminders.Done {
		t.Errorf("the reminders are %+v", all)
	}
}

func TestReminderRefusalsNameTheCause(t *testing.T) {
	w := newWorld(t)
	for line, cause := range map[string]string{
		"in 5m":                      "the message is missing",
		"yesterday 9am to call":      "has passed",
		"to call Bob on 3/4":         "3 April or 4 March",
		"to submit it before friday": `"before"`,
		"in 5m go --priority soon":   "low, normal, high, critical",
		"me in 10 to go":             "cannot read the time",
		"in 2 hours after lunch go":  "two times",
		"lsit":                       `did you mean "list"`,
		"dnoe 7":                     `did you mean "done"`,
		"done 7":                     "7",
		"snooze":                     "no reminder to snooze",
	} {
		w.holds(w.refusalOf("/remind "+line), cause)
	}
	w.holds(w.refusalOf("tool", "reminder", `{"action":"set","message":"go","due":"whenever"}`), `cannot read "whenever"`)
	w.holds(w.oa("/remind list all"), "No reminder fits")
}

func TestReminderAndJobKeepAllTheirWords(t *testing.T) {
	w := newWorld(t)
	w.holds(w.oa("tool", "reminder", `{"action":"set","message":"stretch in 20 minutes"}`), "Reminder 1 is set: stretch\n", "(in 20 minutes)")
	w.holds(w.oa("/remind update the docs in 2 hours"), "Reminder 2 is set: update the docs")
	w.holds(w.oa("/schedule set up the backups every 9 hours"), "Task: set up the backups")
	w.holds(w.oa("/schedule add every 9 hours tidy up"), "Task: tidy up")
}

func TestAgendaShowsJobsRemindersAndAttentionItems(t *testing.T) {
	w := newWorld(t)
	w.holds(w.oa("/agenda"), "Nothing is on the agenda")
	w.oa("/schedule in 5 days back up the photos")
	w.holds(w.oa("/remind call Sam in 3 days about the lease --priority high"), "`oa service install`")
	w.oa("/remind flag the roof leaks")
	text := w.oa("/agenda")
	w.holds(text, "Needs attention\n• the roof leaks (item 2)", "Later", "call Sam about the lease (reminder 1, high)", "back up the photos (job 1)")
	a := dataOf[scheduler.Agenda](w, "agenda", `{}`)
	if len(a.Attention) != 1 || len(a.Later) != 2 || a.Later[0].Kind != "reminder" || a.Later[1].Kind != "job" {
		t.Errorf("the agenda is %+v", a)
	}
	if today := w.oa("/agenda today"); strings.Contains(today, "Sam") || !strings.Contains(today, "roof") {
		t.Errorf("today has: %s", today)
	}
	w.holds(w.refusalOf("/agenda soon"), "today, tomorrow or all")
}

func TestScheduleInWordsNeedsNoSkillOfASmallModel(t *testing.T) {
	w := newWorldIn(t, "", modelserver.Config{NoTools: true, Parameters: 1.7e9})
	for _, c := range [][2]string{
		{"remind me in 20 minutes to stretch", "Reminder 1 is set: stretch"},
		{"every weekday at 9 run the tests", "Job 1 is set: every weekday at 09:00"},
		{"Remind me to pay rent a week from tomorrow.", "Reminder 2 is set: pay rent\n"},
		{"what's on my agenda?", "run the tests (job 1)"},
		{"cancel the stretch reminder", "Reminder 1 (stretch) is deleted"},
	} {
		w.holds(w.oa(c[0]), c[1])
	}
}
