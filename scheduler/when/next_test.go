package when

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestCronVectors(t *testing.T) {
	corpus := os.Getenv("OA_CORPUS")
	if corpus == "" {
		t.Skip("OA_CORPUS is not set")
	}
	vectors := rows(t, filepath.Join(corpus, "cron", "next.tsv"))[1:]
	if len(vectors) != 253 {
		t.Errorf("%d vectors, want 253", len(vectors))
	}
	for _, v := range vectors {
		zone := zoneOf(t, v[1])
		from, err := ParseInstant(v[2], wednesday(t), zone)
		if err != nil {
			t.Fatal(err)
		}
		want := strings.TrimPrefix(v[3], "never")
		if got := firstRuns(Schedule{Cron: v[0]}, from, 1, time.RFC3339); got != want {
			t.Errorf("%v: the next run is %q", v, got)
		}
		s, err := Parse("CRON_TZ="+v[1]+" "+v[0], from.UTC(), time.UTC)
		if got := firstRuns(s, from, 1, time.RFC3339); got != want || errors.Is(err, ErrNever) != (want == "") {
			t.Errorf("%v: parsed, the next run is %q, %v", v, got, err)
		}
	}
}

func TestClockChanges(t *testing.T) {
	for _, c := range [][4]string{
		{"New York", "2026-03-07 12:00", "daily at 2:30", "2026-03-08 03:00-04, 2026-03-09 02:30-04, 2026-03-10 02:30-04"},
		{"New York", "2026-03-07 12:00", "daily at 2:15, 2:45 and 3", "2026-03-08 03:00-04, 2026-03-09 02:15-04, 2026-03-09 02:45-04"},
		{"New York", "2026-10-31 12:00", "daily at 1:30", "2026-11-01 01:30-04, 2026-11-02 01:30-05, 2026-11-03 01:30-05"},
		{"New York", "2026-11-01 00:30", "hourly", "2026-11-01 01:00-04, 2026-11-01 01:00-05, 2026-11-01 02:00-05"},
		{"New York", "2026-11-01 00:30", "every 45 min", "2026-11-01 01:15-04, 2026-11-01 01:00-05, 2026-11-01 01:45-05"},
		{"Lord Howe", "2026-10-03 12:00", "15 2 * * *", "2026-10-04 02:30+11, 2026-10-05 02:15+11, 2026-10-06 02:15+11"},
		{"Santiago", "2024-09-07 12:00", "@daily", "2024-09-08 01:00-03, 2024-09-09 00:00-03, 2024-09-10 00:00-03"},
		{"Apia", "2011-12-29 08:00", "daily", "2011-12-29 09:00-10, 2011-12-31 00:00+14, 2011-12-31 09:00+14"},
		{"Rome", "2092-03-01 00:00", "0 0 29 2 *", "2096-02-29 00:00+01, 2104-02-29 00:00+01, 2108-02-29 00:00+01"},
		{"Rome", "2040-12-30 12:00", "daily", "2040-12-31 09:00+01, 2041-01-01 09:00+01, 2041-01-02 09:00+01"},
		{"Rome", "2026-05-01 00:00", "0 9 1W,LW * *", "2026-05-01 09:00+02, 2026-05-29 09:00+02, 2026-06-01 09:00+02"},
		{"Rome", "2026-03-06 23:30", "every 3 hours from 22 to 2 on fridays", "2026-03-07 01:00+01, 2026-03-13 22:00+01, 2026-03-14 01:00+01"},
		{"Rome", "2026-03-06 12:00", "every day 2 times", "2026-03-07 09:00+01, 2026-03-08 09:00+01"},
	} {
		now, _ := time.ParseInLocation("2006-01-02 15:04", c[1], zoneOf(t, c[0]))
		s, err := Parse(c[2], now, nil)
		if got := firstRuns(s, now, 3, "2006-01-02 15:04-07"); err != nil || got != c[3] {
			t.Errorf("%v: runs at %s, %v", c, got, err)
		}
	}
}

func TestIntervalsKeepTheirGrid(t *testing.T) {
	now := wednesday(t)
	s, _ := Parse("every 45 min", now.Add(time.Second/3), nil)
	for _, n := range []time.Duration{-20000, 0, 1, 20000} {
		want := now.Add(n * 45 * time.Minute)
		for _, early := range []time.Duration{1, 7 * time.Minute, 45 * time.Minute} {
			if got, _ := s.Next(want.Add(-early), nil); !got.Equal(want) {
				t.Errorf("%v before run %d, the next is %v, want %v", early, n, got, want)
			}
		}
	}
}

// randomField returns a cron field, and a test for its values that owes nothing to the parser.
func randomField(random *rand.Rand, low, high int) (string, func(int) bool) {
	a, b, step := low+random.IntN(high-low+1), low+random.IntN(high-low+1), 1+random.IntN(4)
	switch random.IntN(5) {
	case 0:
		return "*", func(int) bool { return true }
	case 1:
		return fmt.Sprint("*/", step), func(n int) bool { return (n-low)%step == 0 }
	case 2:
		return fmt.Sprint(a, "-", b), func(n int) bool { return a <= n && n <= b || a > b && (n >= a || n <= b) }
	}
	return fmt.Sprint(a, ",", b), func(n int) bool { return n == a || n == b }
}

// walk finds runs the slow way: it looks at the clock every minute, and remembers the latest time that it has shown.
func walk(from, to time.Time, matches func(time.Time) bool, bothPasses bool) (runs []string) {
	shown := func(t time.Time) time.Time {
		return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), 0, 0, time.UTC)
	}
	latest := shown(from)
	for t := from.Add(time.Minute); !t.After(to); t = t.Add(time.Minute) {
		due := bothPasses && matches(shown(t))
		for latest.Before(shown(t)) {
			latest = latest.Add(time.Minute)
			due = due || matches(latest)
		}
		if due {
			runs = append(runs, stamp(t))
		}
	}
	return runs
}

func TestNextAgreesWithAMinuteWalker(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 23))
	places := []string{"New York", "Lord Howe", "Santiago", "Havana", "Dublin", "Troll", "Chatham", "Apia", "Nuuk", "Casablanca"}
	for range 1500 {
		zone := zoneOf(t, places[random.IntN(len(places))])
		_, change := time.Date(2011+random.IntN(10), time.Month(1+random.IntN(12)), 1, 0, 0, 0, 0, zone).ZoneBounds()
		from, to := change.Add(-30*time.Hour), change.Add(30*time.Hour)
		minutes, inMinute := randomField(random, 0, 59)
		hours, inHour := randomField(random, 0, 23)
		if h := (change.Add(-time.Minute).Hour() + random.IntN(2)) % 24; random.IntN(2) == 0 {
			hours, inHour = fmt.Sprint(h), func(n int) bool { return n == h }
		}
		days, inDay := randomField(random, 1, 31)
		weekdays, inWeekday := randomField(random, 0, 6)
		if random.IntN(2) == 0 {
			days, weekdays, inDay, inWeekday = "*", "*", func(int) bool { return true }, func(int) bool { return true }
		}
		want := walk(from, to, func(w time.Time) bool {
			date, weekday := inDay(w.Day()), inWeekday(int(w.Weekday()))
			return inMinute(w.Minute()) && inHour(w.Hour()) && (date && weekday || days[0] != '*' && weekdays[0] != '*' && (date || weekday))
		}, strings.ContainsAny(minutes+hours, "*-/"))
		s := Schedule{Cron: strings.Join([]string{minutes, hours, days, "*", weekdays}, " ")}
		var got []string
		for next, ok := s.Next(from, zone); ok && !next.After(to); next, ok = s.Next(next, zone) {
			got = append(got, stamp(next))
		}
		if !slices.Equal(got, want) {
			t.Fatalf("%q in %v around %v runs at\n%v, want\n%v", s.Cron, zone, change, got, want)
		}
		// A look from between two runs must agree with the chain.
		probe := change.Add(time.Duration(random.IntN(4*hour)-2*hour) * time.Second)
		at := slices.IndexFunc(want, func(run string) bool { t, _ := readStamp(run); return t.After(probe) })
		if next, _ := s.Next(probe, zone); at >= 0 && stamp(next) != want[at] {
			t.Fatalf("%q in %v after %v runs at %v, want %s", s.Cron, zone, probe, next, want[at])
		}
		if words := s.Words(); !strings.Contains(words, "every") || strings.ContainsAny(words, "*/") || strings.Contains(words, "  ") {
			t.Fatalf("%q reads %q", s.Cron, words)
		}
	}
}

func BenchmarkNext(b *testing.B) {
	now := wednesday(b)
	s, _ := Parse("weekdays at 8:15", now, nil)
	for b.Loop() {
		s.Next(now, nil)
	}
}

func BenchmarkParse(b *testing.B) {
	now := wednesday(b)
	for b.Loop() {
		if _, err := Parse("weekdays at 8:15 Tokyo time", now, nil); err != nil {
			b.Fatal(err)
		}
	}
}
