package task

import "testing"

func TestPlainOrdersAboutTimeAreRead(t *testing.T) {
	remind := func(text string) TimeOrder { return TimeOrder{Tool: "reminder", Action: "set", Text: text} }
	job := func(text string) TimeOrder { return TimeOrder{Tool: "scheduler", Action: "create", Text: text} }
	agenda := TimeOrder{Tool: "agenda"}
	for request, want := range map[string]TimeOrder{
		"remind me in 20 minutes to stretch":                   remind("in 20 minutes to stretch"),
		"Could you remind me to call Mum tomorrow at 5pm?":     remind("to call Mum tomorrow at 5pm"),
		"Tomorrow at 9, remind me to fix main.go.":             remind("Tomorrow at 9 to fix main.go"),
		"every day at 9 remind me to take the pills":           remind("every day at 9 to take the pills"),
		"set a reminder for Friday at 3pm to send the invoice": remind("for Friday at 3pm to send the invoice"),
		"set a timer for 10 minutes":                           {Tool: "reminder", Action: "set", Text: "The timer is up", Until: "10 minutes"},
		"wake me up at 7":                                      {Tool: "reminder", Action: "set", Text: "Wake up", Until: "at 7"},
		"flag the flaky login test for my attention":           {Tool: "reminder", Action: "flag", Text: "the flaky login test"},
		"snooze reminder 3 for an hour":                        {Tool: "reminder", Action: "snooze", Which: "3", Until: "an hour"},
		"cancel the stretch reminder":                          {Tool: "reminder", Action: "cancel", Which: "stretch"},
		"delete my reminder about the invoice":                 {Tool: "reminder", Action: "delete", Which: "the invoice"},
		"pause job 2":                                          {Tool: "scheduler", Action: "pause", Which: "2"},
		"delete the scheduled job called backup":               {Tool: "scheduler", Action: "delete", Which: "backup"},
		"every weekday at 8 summarise the git log":             job("every weekday at 8 summarise the git log"),
		"Every morning, check https://example.com for news.":   job("Every morning, check https://example.com for news"),
		"in 2 hours run the tests":                             job("in 2 hours run the tests"),
		"check the disk space every 30 minutes":                job("check the disk space every 30 minutes"),
		"run the tests tomorrow at 9am":                        job("run the tests tomorrow at 9am"),
		"schedule a job to back up notes.md daily at 2am":      job("back up notes.md daily at 2am"),
		"what's on my agenda today?":                           agenda,
		"list my reminders":                                    agenda,
		"Do I have any reminders?":                             agenda,
		"what jobs are scheduled":                              agenda,
	} {
		if got, ok := ToKeepTime(request); !ok || got != want || !OnTime(request) {
			t.Errorf("%q: got %+v, %v; want %+v", request, got, ok, want)
		}
	}
}

func TestATimeInARequestIsNotAlwaysAnOrderToWait(t *testing.T) {
	for request, mayBe := range map[string]bool{
		"remind me what this function does":                     false,
		"Remind me again, how do I rebase?":                     false,
		"fix the scheduler in sched.go":                         false,
		"make poll.py fetch the feed every 5 minutes":           false,
		"add a reminder field to models.py":                     false,
		"add a snooze button to alarm.js":                       false,
		"remove the lint job":                                   false,
		"check the weather tomorrow":                            false,
		"create agenda.md with the topics for Monday":           false,
		"every test in the repo should pass":                    false,
		"set a timer for the request in client.go":              false,
		"in 2 files rename foo to bar":                          false,
		WithInput("summarise this", "remind me at 5 to pay up"): false,
		"Every morning the build is slow. Why?":                 true,
		"check that the backup runs every night":                true,
		"could the news be here for me every morning?":          true,
		"move my dentist reminder to Friday":                    true,
		"recuérdame mañana llamar al banco":                     true,
	} {
		if order, ok := ToKeepTime(request); ok {
			t.Errorf("%q was taken for %+v", request, order)
		}
		if OnTime(request) != mayBe {
			t.Errorf("OnTime(%q) = %v", request, !mayBe)
		}
	}
}
