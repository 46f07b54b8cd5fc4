package scheduler

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/oa/oa/scheduler/desk"
)

func TestALineKeepsItsTextAndGivesUpItsOptions(t *testing.T) {
	type options = map[string][]string
	for text, want := range map[string]line{
		"daily say what's  new\nin two lines":                  {"daily say what's  new\nin two lines", options{}},
		"daily run git log --oneline --all --name log":         {"daily run git log --oneline --all", options{"name": {"log"}}},
		"hourly --command df -h / --zone=UTC":                  {"hourly", options{"command": {"df -h /"}, "zone": {"UTC"}}},
		`hourly --command 'echo "it's up"' tell me`:            {"hourly tell me", options{"command": {`echo "it's up"`}}},
		"daily --allow shell(make *) --allow 'web(a.b)' build": {"daily build", options{"allow": {"shell(make *)", "web(a.b)"}}},
		"daily run `docker run --name x` now":                  {"daily run `docker run --name x` now", options{}},
		"--keep-on daily -- pass --name on":                    {"daily pass --name on", options{"keep-on": {""}}},
		"daily tidy — and then rest —name “spring clean”":      {"daily tidy — and then rest", options{"name": {"spring clean"}}},
		"daily play the '90s hits --name hits":                 {"daily play the '90s hits", options{"name": {"hits"}}},
		"daily tidy —it is about time":                         {"daily tidy —it is about time", options{}},
		"--budget '5m, $1' --budget 20k daily --NAME x and so": {"daily and so", options{"budget": {"5m, $1", "20k"}, "name": {"x"}}},
	} {
		if got, err := readLine(text, jobOptions); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %q, %v; want %q", text, got, err, want)
		}
	}
	for text, cause := range map[string]string{
		"daily x --name":            "needs a value",
		"daily x --name --zone UTC": "needs a value",
		"daily --command 'df -h":    "closing quote",
		"daily x --comand df":       `"command"`,
		"daily x --prio high":       `"priority"`,
		"--verbose daily x":         "no option --verbose",
		"run 1 --detach=no":         "takes no value",
	} {
		if _, err := readLine(text, jobOptions); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: %v, want %q", text, err, cause)
		}
	}
}

func TestABudgetNeedsItsUnits(t *testing.T) {
	old := desk.Budget{Time: time.Hour, Tokens: 7}
	for text, want := range map[string]desk.Budget{
		"":                          old,
		"default":                   {},
		"10m, 20k tokens, $0.50":    {Time: 10 * time.Minute, Tokens: 20_000, Money: 0.5},
		"1h30m":                     {Time: 90 * time.Minute, Tokens: 7},
		"2 USD and 1,500 tokens":    {Time: time.Hour, Tokens: 1500, Money: 2},
		"1.5M tokens; 90 seconds, ": {Time: 90 * time.Second, Tokens: 1_500_000},
	} {
		got, err := withBudget(old, text)
		again, _ := withBudget(desk.Budget{}, budgetWords(got))
		if err != nil || got != want || again != want {
			t.Errorf("%q: got %+v, %v, and from its words %+v; want %+v", text, got, err, again, want)
		}
	}
	for _, text := range []string{"12", "0m", "-5m", "lots", "$5m", "9999999h", "5 apples"} {
		if got, err := withBudget(old, text); err == nil {
			t.Errorf("%q is taken as %+v", text, got)
		}
	}
}

func TestAThousandJobsHideNoReminder(t *testing.T) {
	var entries []Entry
	for i := range 1000 {
		entries = append(entries, Entry{Kind: "job", Text: fmt.Sprint(i)})
	}
	shown, more := fewOf(append(entries, Entry{Kind: "reminder", Text: "stretch"}), sectionLength)
	if len(shown) != sectionLength+1 || shown[sectionLength].Text != "stretch" || more != "994 more in /schedule" {
		t.Errorf("shown: %+v and %q", shown, more)
	}
}

func TestDaysAreCountedOnTheOwnersCalendar(t *testing.T) {
	zone, err := time.LoadLocation("America/New_York")
	if err != nil {
		t.Fatal(err)
	}
	// The next day has 23 hours.
	w := watch{now: time.Date(2027, 3, 13, 23, 30, 0, 0, zone).UTC(), zone: zone}
	for hours, want := range map[time.Duration]string{
		-24: "yesterday 23:30", 0: "today 23:30", 1: "tomorrow 00:30", 24: "Mon 15 Mar 00:30", 24 * 400: "17 Apr 2028 00:30",
	} {
		if got := w.short(w.now.Add(hours * time.Hour)); got != want {
			t.Errorf("in %d hours: %q, want %q", hours, got, want)
		}
	}
}
