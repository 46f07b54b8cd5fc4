package when

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/oa/oa/internal/amount"
)

const longDate = "Monday 2 January 2006"

// Words says the schedule in English: "every weekday at 08:15".
func (s Schedule) Words() string {
	p, err := plans.get(s, compile)
	if err != nil {
		return "an unreadable schedule"
	}
	var text string
	switch {
	case s.Once():
		text = "once, on " + dated(p.at)
	case p.rule == nil:
		text = every(length(s.Seconds))
	default:
		text = p.rule.words(s)
	}
	if s.Zone != "" {
		text += " (" + s.Zone + ")"
	}
	if s.Stride > 1 {
		text += ", from " + p.anchor.Format(longDate)
	} else if s.Start != "" {
		text += ", from " + strings.TrimSuffix(dated(p.start), " at 00:00")
	}
	if s.Until != "" {
		text += ", until " + strings.TrimSuffix(dated(p.until), " at 23:59:59")
	}
	return text
}

// WordsIn is Words for an owner in a zone. A single moment that names no zone is told by their clock, which may have changed since it was set.
func (s Schedule) WordsIn(zone *time.Location) string {
	if at, err := readStamp(s.At); err == nil && s.Once() && s.Zone == "" && zone != nil {
		return "once, on " + dated(at.In(zone))
	}
	return s.Words()
}

func every(length string) string {
	if unit, ok := strings.CutPrefix(length, "1 "); ok && !strings.Contains(unit, " ") {
		return "every " + unit
	}
	return "every " + length
}

func dated(t time.Time) string {
	return t.Format(longDate) + " at " + clockText(wall(t)-midnight(wall(t)))
}

func clockText(seconds int64) string {
	return strings.TrimSuffix(civil(seconds).Format(time.TimeOnly), ":00")
}

func (r *rule) words(s Schedule) string {
	days, daily := r.dayWords()
	if s.Stride > 1 {
		stride := every(amount.Of(int64(s.Stride), s.Unit))
		if !daily {
			stride += " " + onDays(strings.Replace(days, " of every month", "", 1))
		}
		days, daily = stride, false
	} else if len(members(r.months)) == 1 && strings.HasPrefix(days, "on the") && len(r.slots) <= 4 {
		days = "every year " + days
	}
	var often string
	switch {
	case s.Window != "":
		often = every(length(s.Seconds))
		if s.Window != wholeDay {
			often += " from " + strings.Replace(s.Window, "-", " to ", 1)
		}
	case s.Times != "" || len(r.slots) <= 4 || len(members(r.minutes)) == 1 && evenStep(members(r.hours)) == 0:
		return days + " at " + list(each(r.slots, func(t int32) string { return clockText(int64(t)) }), "and")
	default:
		often = r.oftenWords()
	}
	if daily {
		return often
	}
	return often + " " + onDays(days)
}

// onDays turns days that begin a sentence into days that end one.
func onDays(days string) string {
	if rest, ok := strings.CutPrefix(days, "every day "); ok {
		return rest
	}
	if rest, ok := strings.CutPrefix(days, "every weekday"); ok {
		return "on weekdays" + rest
	}
	if strings.HasPrefix(days, "on ") {
		return days
	}
	days = strings.TrimPrefix(days, "every ")
	if days[0] <= '9' {
		return "every " + days
	}
	return "on " + days
}

// oftenWords describes minutes and hours that are too many to list as times.
func (r *rule) oftenWords() string {
	minutes, hours := members(r.minutes), members(r.hours)
	from := func(first, final int) string {
		return "from " + clockText(int64(first*hour+minutes[0]*minute)) + " to " + clockText(int64(final*hour+minutes[len(minutes)-1]*minute))
	}
	if len(minutes) == 1 {
		step := evenStep(hours)
		hourly := every(amount.Of(int64(step), "hour"))
		switch {
		case step*len(hours) != 24 || hours[0] != 0:
			return hourly + " " + from(hours[0], hours[len(hours)-1])
		case minutes[0] == 0:
			return hourly + ", on the hour"
		}
		return hourly + " at " + amount.Of(int64(minutes[0]), "minute") + " past"
	}
	text := "at minutes " + list(runs(minutes, strconv.Itoa), "and") + " of every hour"
	if step := evenStep(minutes); step*len(minutes) == 60 && minutes[0] == 0 {
		text = every(amount.Of(int64(step), "minute"))
	}
	if len(hours) == 24 {
		return text
	}
	return text + " " + list(each(stretches(hours), func(s []int) string { return from(s[0], s[len(s)-1]) }), "and")
}

// dayWords also reports whether the days are all days.
func (f *fields) dayWords() (text string, daily bool) {
	months, in := "every month", ""
	if f.months != span(1, 12) {
		months = list(runs(members(f.months), func(m int) string { return time.Month(m).String() }), "and")
		in = " in " + months
	}
	anyDate, anyWeekday := f.days == span(1, 31), f.weekdays == span(0, 6)
	if anyDate && anyWeekday || f.either && (anyDate || anyWeekday) {
		return "every day" + in, in == ""
	}
	var parts []string
	if !anyDate {
		parts = append(parts, "on the "+f.dateWords()+" of "+months)
	}
	var nth []string
	for weekday, set := range f.nth {
		if set != 0 {
			nth = append(nth, list(each(members(set), func(n int) string { return placeNames[n] }), "and")+" "+time.Weekday(weekday).String())
		}
	}
	if nth != nil {
		parts = append(parts, "on the "+list(nth, "and")+" of "+months)
	}
	if f.weekdays != 0 && !anyWeekday {
		parts = append(parts, "every "+f.weekdayWords()+in)
	}
	if !anyDate && !anyWeekday && !f.either {
		return parts[0] + " that is " + strings.NewReplacer("every month", "the month", "every ", "a ", "on the", "the", " and ", " or ").Replace(list(parts[1:], "or")), false
	}
	if text = list(parts, "and"); in == "" && anyWeekday && f.days != 0 && f.days&span(1, 28) == 0 && !f.lastDay {
		text += " that has one"
	}
	return text, false
}

var placeNames = map[int]string{1: "first", 2: "second", 3: "third", 4: "fourth", 5: "fifth", last: "last"}

func (f *fields) dateWords() string {
	days := members(f.days)
	parts := runs(days, ordinal)
	if step := evenStep(days); step > 1 && len(days) > 5 {
		parts = []string{strings.Join(parts[:3], ", ") + " and so on to the " + parts[len(parts)-1]}
	}
	for i, set := range []bool{f.firstWorkday, f.lastWorkday, f.lastDay} {
		if set {
			parts = append(parts, []string{"first weekday", "last weekday", "last day"}[i])
		}
	}
	return list(parts, "and")
}

func (f *fields) weekdayWords() string {
	if f.weekdays == span(1, 5) {
		return "weekday"
	}
	if others := members(span(0, 6) &^ f.weekdays); len(others) == 1 {
		return "day except " + time.Weekday(others[0]).String()
	}
	fromMonday := f.weekdays&^1 | f.weekdays&1<<7
	return list(each(members(fromMonday), func(d int) string { return time.Weekday(d % 7).String() }), "and")
}

// evenStep returns the distance between the numbers, or 0 if it varies.
func evenStep(numbers []int) (step int) {
	for i := 1; i < len(numbers); i++ {
		if step = numbers[1] - numbers[0]; numbers[i]-numbers[i-1] != step {
			return 0
		}
	}
	return step
}

// stretches cuts rising numbers at each gap.
func stretches(numbers []int) (all [][]int) {
	for i, n := range numbers {
		if i == 0 || n != numbers[i-1]+1 {
			all = append(all, nil)
		}
		all[len(all)-1] = append(all[len(all)-1], n)
	}
	return all
}

// runs names the numbers, and three or more in a row by their ends.
func runs(numbers []int, name func(int) string) (parts []string) {
	for _, s := range stretches(numbers) {
		if len(s) > 2 {
			parts = append(parts, name(s[0])+" to "+name(s[len(s)-1]))
		} else {
			parts = append(parts, each(s, name)...)
		}
	}
	return parts
}

func each[T any](items []T, name func(T) string) (texts []string) {
	for _, item := range items {
		texts = append(texts, name(item))
	}
	return texts
}

func list(items []string, and string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " " + and + " " + items[len(items)-1]
}

func ordinal(n int) string {
	if n%10 > 3 || n/10 == 1 {
		return strconv.Itoa(n) + "th"
	}
	return strconv.Itoa(n) + []string{"th", "st", "nd", "rd"}[n%10]
}

// length says a span exactly.
func length(seconds int64) string {
	if seconds < 2*hour && seconds%minute == 0 && seconds != hour {
		return amount.Of(seconds/minute, "minute")
	}
	parts := []string{amount.Of(seconds/hour, "hour"), amount.Of(seconds%hour/minute, "minute"), amount.Of(seconds%minute, "second")}
	return list(slices.DeleteFunc(parts, func(part string) bool { return part[0] == '0' }), "and")
}

// Say tells a moment as seen from now: "tomorrow at 09:00 (in 14 hours)".
func Say(t, now time.Time, zone *time.Location) string {
	zone = cmp.Or(zone, now.Location())
	t, now = t.In(zone), now.In(zone)
	days := (midnight(wall(t)) - midnight(wall(now))) / day
	date := t.Format(longDate)
	if days >= -1 && days <= 1 {
		date = []string{"yesterday", "today", "tomorrow"}[days+1]
	} else if t.Year() == now.Year() {
		date = t.Format("Monday 2 January")
	}
	seconds := t.Unix() - now.Unix()
	away := roughly(max(seconds, -seconds), max(days, -days))
	switch {
	case seconds == 0:
		away = "now"
	case seconds > 0:
		away = "in " + away
	default:
		away += " ago"
	}
	clock := t.Format("15:04")
	if max(seconds, -seconds) < 2*minute {
		clock = clockText(wall(t))
	}
	return fmt.Sprintf("%s at %s (%s)", date, clock, away)
}

func roughly(seconds, days int64) string {
	switch {
	case seconds < minute:
		return length(seconds)
	case seconds < 2*hour:
		return length((seconds + minute/2) / minute * minute)
	case seconds < 2*day:
		return amount.Of((seconds+hour/2)/hour, "hour")
	case days < 60:
		return amount.Of(days, "day")
	case days < 730:
		return amount.Of((days*12+182)/365, "month")
	}
	return amount.Of((days+182)/365, "year")
}
