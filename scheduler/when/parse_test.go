package when

import (
	"encoding/json"
	"errors"
	"os"
	"strings"
	"testing"
	"time"
)

func zoneOf(t testing.TB, name string) *time.Location {
	t.Helper()
	zone, err := Zone(name)
	if err != nil {
		t.Fatal(err)
	}
	return zone
}

// wednesday is the moment at which the tests' phrases are said.
func wednesday(t testing.TB) time.Time {
	return time.Date(2026, 3, 4, 10, 20, 30, 0, zoneOf(t, "America/New_York"))
}

func rows(t testing.TB, file string) (all [][]string) {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		if line[0] != '#' {
			all = append(all, strings.Split(strings.TrimRight(line, "\r\n"), "\t"))
		}
	}
	return all
}

func firstRuns(s Schedule, after time.Time, n int, layout string) string {
	var runs []string
	zone := after.Location()
	for range n {
		var ok bool
		if after, ok = s.Next(after, zone); !ok {
			break
		}
		runs = append(runs, after.In(zone).Format(layout))
		if layout == time.DateTime {
			runs[len(runs)-1] = strings.TrimSuffix(runs[len(runs)-1], ":00")
		}
	}
	return strings.Join(runs, ", ")
}

func TestPhrasesInAnyCaseAndAfterStorage(t *testing.T) {
	now := wednesday(t)
	for _, row := range rows(t, "testdata/phrases.tsv") {
		for _, text := range []string{row[0], strings.ToUpper(row[0]), " " + strings.ToLower(row[0]) + "\n"} {
			s, err := Parse(text, now, now.Location())
			if err != nil {
				t.Errorf("%q: %v", text, err)
				continue
			}
			if runs := firstRuns(s, now, 2, time.DateTime); runs != row[1] || s.Words() != row[2] {
				t.Errorf("%q runs at %s and reads %q; want %s and %q", text, runs, s.Words(), row[1], row[2])
			}
			var stored Schedule
			if data, _ := json.Marshal(s); json.Unmarshal(data, &stored) != nil || stored != s {
				t.Errorf("%q comes back from %s as %+v", text, data, stored)
			}
		}
	}
}

var refusals = []struct {
	text string
	kind error
	says string
}{
	{"", ErrNoSchedule, "no time was given"},
	{"banana", ErrNoSchedule, `"tomorrow 9am"`},
	{"every blue monday", ErrNoSchedule, `read "blue"`},
	{"tomorrow at 9 maybe", ErrNoSchedule, `read "maybe"`},
	{"twice a day", ErrAmbiguous, "name each time"},
	{"3 times a week on mon and thu", ErrAmbiguous, "name each time"},
	{"17h30", ErrAmbiguous, `"at 17h30" or "in 17h30"`},
	{"3 days before the end of the month", ErrAmbiguous, "the rest repeats"},
	{"in 5 parsecs", ErrNoSchedule, `read "5 parsecs"`},
	{"in 1,5 hours", ErrNoSchedule, `read "1,5 hours"`},
	{"every 500ms", ErrNoSchedule, `read "500ms"`},
	{"@every -5m", ErrNoSchedule, `read "-5m"`},
	{"tomorrow at", ErrNoSchedule, `missing after "at"`},
	{"UTC", ErrNoSchedule, "names no time"},
	{"monday at 9 and friday at 17", ErrNoSchedule, "make two"},
	{"3 March and 5 April", ErrNoSchedule, "make two"},
	{"every 2 hours at 9", ErrNoSchedule, "starting at 9"},
	{"every day tomorrow", ErrNoSchedule, `"tomorrow" is one moment`},
	{"every week on the 1st", ErrNoSchedule, "does not go with"},
	{"in 2 hours at 9", ErrNoSchedule, "no other day or time"},
	{"tomorrow at 9 and 17", ErrNoSchedule, "several moments"},
	{"from 9 to 17", ErrNoSchedule, "repeats"},
	{strings.Repeat("at ", 200), ErrNoSchedule, "too long"},
	{"yesterday", ErrPast, "has passed"},
	{"today at 8am", ErrPast, "it is now Wednesday 4 March 2026 at 10:20"},
	{"2020-01-01T00:00:00Z", ErrPast, "has passed"},
	{"2 days ago", ErrPast, "has passed"},
	{"last friday", ErrPast, "of the month"},
	{"every day until yesterday", ErrPast, "later end"},
	{"at 25:00", ErrNever, "no time of day"},
	{"13am", ErrNever, "no time of day"},
	{"9:75", ErrNever, "no time of day"},
	{"30 February", ErrNever, "no 30th in February"},
	{"2027-02-29", ErrNever, "no such day"},
	{"2027-13-01", ErrNever, "no date"},
	{"every year on 31 april", ErrNever, "no 31st in April"},
	{"on the 32nd", ErrNever, "no month has"},
	{"every 0 minutes", ErrNever, "zero"},
	{"in 1000 years", ErrNever, "100 years"},
	{"sundays except sunday", ErrNever, "leaves no day"},
	{"0 0 30 2 *", ErrNever, "no 30th in February"},
	{"@reboot", ErrNever, "@reboot"},
	{"3/4", ErrAmbiguous, "3 April or 4 March"},
	{"03-04-2027", ErrAmbiguous, "3 April or 4 March"},
	{"biweekly", ErrAmbiguous, "every 2 weeks"},
	{"monday 6 March 2026", ErrAmbiguous, "is a Friday"},
	{"TZ=UTC 9am Tokyo time", ErrAmbiguous, "two zones"},
	{"9am IST", nil, "Europe/Dublin, Asia/Jerusalem or Asia/Kolkata"},
	{"9am Mars/Base", nil, `called "Mars/Base"`},
	{"9am UTC+25", nil, "no offset"},
	{"TZ=UTC", nil, "and then a schedule"},
	{"CRON_TZ=", nil, "and then a schedule"},
	{", * * * *", nil, "five fields"},
	{"0 , * * *", nil, "hour cannot be"},
	{"0 0 9 * * *", nil, "leave out seconds"},
	{"0 9 * * 8", nil, "0 to 7"},
	{"61 * * * *", nil, "0 to 59"},
	{"*-5 * * * *", nil, "0 to 59"},
	{"*/90 * * * *", nil, "every 90 minutes"},
	{"*/0 * * * *", nil, "a step"},
	{"0 9 * * * tomorrow", nil, "only a zone"},
}

func TestRefusalsNameTheCause(t *testing.T) {
	now := wednesday(t)
	for _, c := range refusals {
		s, err := Parse(c.text, now, now.Location())
		if err == nil || c.kind != nil && !errors.Is(err, c.kind) || !strings.Contains(err.Error(), c.says) || s != (Schedule{}) {
			t.Errorf("%q = %+v, %v; want %v saying %q", c.text, s, err, c.kind, c.says)
		}
	}
}

func TestNoWordIsDropped(t *testing.T) {
	now := wednesday(t)
	for _, row := range rows(t, "testdata/phrases.tsv") {
		words := strings.Fields(row[0])
		for i := range len(words) + 1 {
			text := strings.Join(words[:i], " ") + " wombat " + strings.Join(words[i:], " ")
			if s, err := Parse(text, now, nil); err == nil {
				t.Errorf("%q is taken for %s", text, s.Words())
			}
		}
	}
}

func TestStoredFormsKeepTheirMeaning(t *testing.T) {
	now := wednesday(t)
	for text, want := range map[string]string{
		"in 30m":                      `{"at":"2026-03-04T10:50:30-05:00"}`,
		"every 45 min":                `{"seconds":2700,"anchor":"2026-03-04T11:05:30-05:00"}`,
		"weekdays at 8:15 Tokyo time": `{"zone":"Asia/Tokyo","cron":"15 8 * * 1-5"}`,
		"every day at 9 and 17:30":    `{"cron":"0 9 * * *","times":"09:00,17:30"}`,
		"every hour from 9 to 17":     `{"seconds":3600,"cron":"* * * * *","window":"09:00-17:00"}`,
		"every other friday":          `{"cron":"0 9 * * 5","stride":2,"unit":"week","anchor":"2026-03-06T09:00:00-05:00"}`,
		"daily from 1 May to 3 May":   `{"cron":"0 9 * * *","start":"2026-05-01T00:00:00-04:00","until":"2026-05-03T23:59:59-04:00"}`,
	} {
		s, err := Parse(text, now, now.Location())
		if got, _ := json.Marshal(s); err != nil || string(got) != want {
			t.Errorf("%q is stored as %s, %v; want %s", text, got, err, want)
		}
	}
	for _, s := range []Schedule{{}, {At: "soon"}, {Cron: "x"}, {Seconds: 5}, {Cron: "* * * * *", Window: "09:00-17:00"}, {Cron: "* * * * *", Zone: "Mars"}} {
		if _, ok := s.Next(now, nil); ok || s.Check() == nil {
			t.Errorf("the damaged %+v passes for a schedule", s)
		}
	}
}

func TestMoments(t *testing.T) {
	now := wednesday(t)
	if got, err := ParseMoment("last day of the month", now, nil); err != nil || got.Format(time.DateTime) != "2026-03-31 09:00:00" {
		t.Errorf("last day of the month = %v, %v", got, err)
	}
	for _, text := range []string{"every day", "0 9 * * *", "mon and fri", "yesterday"} {
		if got, err := ParseMoment(text, now, nil); err == nil {
			t.Errorf("%q is taken for the moment %v", text, got)
		}
	}
	for text, want := range map[string]string{"2016-12-09T17:35:58-05:00": "2016-12-09 17:35:58", "now": "2026-03-04 10:20:30"} {
		if got, err := ParseInstant(text, now, nil); err != nil || got.Format(time.DateTime) != want {
			t.Errorf("the instant %q = %v, %v", text, got, err)
		}
	}
	for _, c := range [][3]string{
		{"2026-03-04 20:30:00", "tonight", "2026-03-04 21:00:00"},
		{"2026-03-05 00:30:00", "tonight at 2", "2026-03-05 02:00:00"},
		{"2026-03-04 23:00:00", "at 12", "2026-03-05 00:00:00"},
		{"2026-01-31 10:00:00", "in a month", "2026-02-28 10:00:00"},
		{"1969-12-31 18:59:00", "at 19:30", "1969-12-31 19:30:00"},
		{"2096-03-01 10:00:00", "29 feb", "2104-02-29 09:00:00"},
	} {
		now, _ := time.ParseInLocation(time.DateTime, c[0], now.Location())
		if got, err := ParseMoment(c[1], now, nil); err != nil || got.Format(time.DateTime) != c[2] {
			t.Errorf("%q at %s = %v, %v; want %s", c[1], c[0], got, err, c[2])
		}
	}
}

func TestSay(t *testing.T) {
	now := wednesday(t)
	for away, want := range map[time.Duration]string{
		0:                    "today at 10:20:30 (now)",
		10 * time.Second:     "today at 10:20:40 (in 10 seconds)",
		90 * time.Minute:     "today at 11:50 (in 90 minutes)",
		14 * time.Hour:       "tomorrow at 00:20 (in 14 hours)",
		-24 * time.Hour:      "yesterday at 10:20 (24 hours ago)",
		72 * time.Hour:       "Saturday 7 March at 10:20 (in 3 days)",
		365 * 24 * time.Hour: "Thursday 4 March 2027 at 10:20 (in 12 months)",
	} {
		if got := Say(now.Add(away).UTC(), now.UTC(), now.Location()); got != want {
			t.Errorf("%v away is %q, want %q", away, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	now := wednesday(f)
	for _, row := range rows(f, "testdata/phrases.tsv") {
		f.Add(row[0])
	}
	for _, c := range refusals {
		f.Add(c.text)
	}
	for _, text := range []string{"\xff\x00", "İ/İ", "cron", "cron:", "- -", "PT", "1 1 1 1 1 İ", "every 99999999999999999999h", "0 0 * * 1#"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if schedule, _, err := Split(text, now, nil); err == nil {
			if _, err := Parse(schedule, now, nil); err != nil {
				t.Errorf("Split finds %q in %q, which Parse refuses: %v", schedule, text, err)
			}
		}
		s, err := Parse(text, now, nil)
		if err != nil {
			return
		}
		if next, ok := s.Next(now, nil); !ok || !next.After(now) || s.Check() != nil || s.Words() == "" {
			t.Errorf("%q is accepted as %+v, with the next run %v", text, s, next)
		}
	})
}
