package when

import (
	"errors"
	"strings"
	"testing"
)

func TestSplitReadsNoTimeByHalf(t *testing.T) {
	for line, cause := range map[string]string{
		"in 2 hours after lunch call Bob":   `"in 2 hours" and "after lunch"`,
		"call Bob in 2 hours after lunch":   `"after lunch" and "in 2 hours"`,
		"call Bob in 2 hours, after lunch":  "two times",
		"in 2 hours tomorrow call Al":       "two times",
		"call Al at 5pm in 2 hours or else": "two times",
		"at 5pm call Bob tomorrow":          `"at 5pm" and "tomorrow"`,
		"on friday call Sam in 2 hours":     `"on friday"`,
		"at 7 take pills every day":         `"every day"`,
		"evry monday at 9 report":           `"every monday at 9"`,
		"every mondya at 9 report":          `"every monday at 9"`,
		"report evry monday at 9":           `"every monday at 9"`,
		"wekdays at 8:15 report":            `"weekdays at 8:15"`,
		"call Bob at 5pm tomorrw":           `"at 5pm tomorrow"`,
		"dialy water the plants":            `"daily"`,
	} {
		if schedule, _, err := Split(line, wednesday(t), nil); !errors.Is(err, ErrAmbiguous) || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q = %q, %v; want %s", line, schedule, err, cause)
		}
	}
}

func TestSplit(t *testing.T) {
	now := wednesday(t)
	for _, c := range [][3]string{
		{"weekdays at 8:15 summarise my inbox", "weekdays at 8:15", "summarise my inbox"},
		{"call mum tomorrow 9am", "tomorrow 9am", "call mum"},
		{"tomorrow call mum at 5pm", "tomorrow at 5pm", "call mum"},
		{"today call mum at 5pm", "today at 5pm", "call mum"},
		{"0 9 * * 1 send the report", "0 9 * * 1", "send the report"},
		{"*/5 * * * * 3 pings", "*/5 * * * *", "3 pings"},
		{"\"every day at 9\" at 10 list it", "every day at 9", "at 10 list it"},
		{"tomorrow 9am Paris hotel booking", "tomorrow 9am", "Paris hotel booking"},
		{"9am Tokyo time call Ken", "9am Tokyo time", "call Ken"},
		{"call mum in Paris tomorrow", "tomorrow", "call mum in Paris"},
		{"every day at 9 morning briefing", "every day at 9", "morning briefing"},
		{"every monday weekly review", "every monday", "weekly review"},
		{"daily report tomorrow 9am", "tomorrow 9am", "daily report"},
		{"in 5m: stretch", "in 5m", "stretch"},
		{"in 10 minutes the oven", "in 10 minutes", "the oven"},
		{"buy 3 eggs in 2 hours", "in 2 hours", "buy 3 eggs"},
		{"every day 20 pushups", "every day", "20 pushups"},
		{"hourly check the build", "hourly", "check the build"},
		{"every day at 9 list what is due on friday", "every day at 9", "list what is due on friday"},
		{"in 1h a second look", "in 1h", "a second look"},
		{"pay rent on the 1st", "on the 1st", "pay rent"},
		{"tomorrow", "tomorrow", ""},
		{"turn the heating on tomorrow", "tomorrow", "turn the heating on"},
		{"check in at 5pm", "at 5pm", "check in"},
		{"every day at 9 first check the inbox", "every day at 9", "first check the inbox"},
		{"every day at 9 last night's backup", "every day at 9", "last night's backup"},
		{"every day at 9 may I see it", "every day at 9", "may I see it"},
		{"call Sam at 5 about the lease", "at 5", "call Sam about the lease"},
		{"tomorrow call Sam at 5pm about the lease", "tomorrow at 5pm", "call Sam about the lease"},
		{"call Sam at 5pm about the lease tomorrow", "tomorrow at 5pm", "call Sam about the lease"},
		{"in 2 hours: 5 min walk", "in 2 hours", "5 min walk"},
		{"first monday of the month pay rent", "first monday of the month", "pay rent"},
		{"on the 1st of every month at 9 pay", "on the 1st of every month at 9", "pay"},
		{"Ann's party 3 March", "3 March", "Ann's party"},
		{"March 10 at 4pm dentist", "March 10 at 4pm", "dentist"},
		{"every day at 9 monday report", "every day at 9", "monday report"},
		{"call Bob the day after tomorrow", "the day after tomorrow", "call Bob"},
		{"a week from tomorrow pay rent", "a week from tomorrow", "pay rent"},
		{"pay rent a week on friday", "a week on friday", "pay rent"},
		{"call mum 10 minutes before 5pm", "10 minutes before 5pm", "call mum"},
		{"pay rent the day before 3 April", "the day before 3 April", "pay rent"},
		{"pay Sam the friday after next", "the friday after next", "pay Sam"},
		{"submit the report by friday", "by friday", "submit the report"},
		{"stop by at 5pm", "at 5pm", "stop by"},
		{"call Bob tomorrow after lunch", "tomorrow after lunch", "call Bob"},
		{"tomorrow lunch with Bob", "tomorrow", "lunch with Bob"},
		{"take bins out alternate mondays", "alternate mondays", "take bins out"},
		{"at 5pm est call Bob", "at 5pm est", "call Bob"},
		{"at 5pm central station", "at 5pm", "central station"},
		{"at 5 tomorrow morning leave", "at 5 tomorrow morning", "leave"},
		{"at 9 a walk", "at 9", "a walk"},
		{"every day this week at 9 stretch", "every day this week at 9", "stretch"},
		{"in 2 hours: after lunch walk", "in 2 hours", "after lunch walk"},
		{"at 9pm pack for tomorrow", "at 9pm", "pack for tomorrow"},
		{"at 5pm: check the weather tomorrow", "at 5pm", "check the weather tomorrow"},
		{"tomorrow 9am book the table at 7pm", "tomorrow 9am", "book the table at 7pm"},
		{"in 10m tomorrow's agenda", "in 10m", "tomorrow's agenda"},
		{"at 8pm watch the game tonight", "at 8pm", "watch the game tonight"},
		{"at 11pm go for a run today", "at 11pm", "go for a run today"},
		{"buy dairy at 5pm", "at 5pm", "buy dairy"},
		{"call Frida at 5pm", "at 5pm", "call Frida"},
		{"at 5pm say very little", "at 5pm", "say very little"},
		{"every hour\nrun  this:\n  ls -l", "every hour", "run  this:\n  ls -l"},
	} {
		if schedule, rest, err := Split(c[0], now, nil); schedule != c[1] || rest != c[2] || err != nil {
			t.Errorf("%q = %q, %q, %v; want %q, %q", c[0], schedule, rest, err, c[1], c[2])
		}
	}
	for line, want := range map[string]error{
		"buy milk": ErrNoSchedule, "put plants in the sun": ErrNoSchedule, "boil the eggs for 10 minutes": ErrNoSchedule,
		"stretch every hour except at night": ErrNoSchedule, "pay rent second to last day of the month": ErrNoSchedule,
		"every monday or tuesday check": ErrNoSchedule, "3 days before the party buy a cake": ErrNoSchedule,
		"check the feed twice a day": ErrAmbiguous, "plan a day": ErrNoSchedule, "submit it before friday": ErrNoSchedule,
		"daily except holidays water plants": ErrNoSchedule,
		"yesterday 9am call":                 ErrPast, "call Bob on 3/4": ErrAmbiguous, "every day at 25:00 go": ErrNever, "0 0 30 2 * go": ErrNever,
	} {
		if schedule, _, err := Split(line, now, nil); !errors.Is(err, want) {
			t.Errorf("%q = %q, %v; want %v", line, schedule, err, want)
		}
	}
}
