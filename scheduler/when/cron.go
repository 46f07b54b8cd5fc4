package when

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
)

// fields are a cron expression, as sets of bits.
type fields struct {
	minutes, hours, days, months, weekdays uint64
	// lastDay is L; firstWorkday and lastWorkday are 1W and LW.
	lastDay, firstWorkday, lastWorkday bool
	// nth holds for each weekday which of the month's are meant: 1 to 5, or last.
	nth [7]uint64
	// either is crontab's rule: when neither day field begins with *, one match is enough.
	either bool
	// bothPasses is set by a wildcard, range or step in the minute or hour.
	bothPasses bool
}

// last stands for the last of a month where a number would: it is beyond all days.
const last = 32

func has(set uint64, n int) bool { return set>>n&1 != 0 }

func span(from, to int) uint64 { return 1<<(to+1) - 1<<from }

func members(set uint64) (list []int) {
	for ; set != 0; set &= set - 1 {
		list = append(list, bits.TrailingZeros64(set))
	}
	return list
}

func (f *fields) onDay(year int, month time.Month, dom int, weekday time.Weekday) bool {
	byDate, byWeekday := has(f.days, dom), has(f.weekdays, int(weekday))
	if nth := f.nth[weekday]; nth != 0 || f.lastDay || f.firstWorkday || f.lastWorkday {
		left := daysIn(year, month) - dom
		works := weekday != time.Saturday && weekday != time.Sunday
		byWeekday = byWeekday || has(nth, (dom+6)/7) || has(nth, last) && left < 7
		byDate = byDate || f.lastDay && left == 0 ||
			f.firstWorkday && works && (dom == 1 || weekday == time.Monday && dom <= 3) ||
			f.lastWorkday && works && (left == 0 || weekday == time.Friday && left <= 2)
	}
	if f.either {
		return byDate || byWeekday
	}
	return byDate && byWeekday
}

// A column is one of cron's five.
type column struct {
	name     string
	option   cron.ParseOption
	min, max int
	set      func(*cron.SpecSchedule) uint64
}

var columns = [5]column{
	{"minute", cron.Minute, 0, 59, func(s *cron.SpecSchedule) uint64 { return s.Minute }},
	{"hour", cron.Hour, 0, 23, func(s *cron.SpecSchedule) uint64 { return s.Hour }},
	{"day", cron.Dom, 1, 31, func(s *cron.SpecSchedule) uint64 { return s.Dom }},
	{"month", cron.Month, 1, 12, func(s *cron.SpecSchedule) uint64 { return s.Month }},
	{"weekday", cron.Dow, 0, 6, func(s *cron.SpecSchedule) uint64 { return s.Dow }},
}

func parseFields(expression string) (f fields, err error) {
	texts := strings.Fields(strings.ToLower(expression))
	if len(texts) != len(columns) {
		return f, fmt.Errorf("cron has five fields (minute, hour, day, month, weekday) and this has %d; "+
			"leave out seconds and years, as in \"30 8 * * 1-5\", or write \"every 10 seconds\"", len(texts))
	}
	sets := [5]*uint64{&f.minutes, &f.hours, &f.days, &f.months, &f.weekdays}
	for i, c := range columns {
		for item := range strings.SplitSeq(texts[i], ",") {
			if f.addSpecial(c, item) {
				continue
			}
			set, err := c.item(item)
			if err != nil {
				return f, fmt.Errorf("cron's %s cannot be %q: %w", c.name, texts[i], err)
			}
			*sets[i] |= set
		}
	}
	f.either = !strings.ContainsAny(texts[2][:1]+texts[4][:1], "*?")
	f.bothPasses = strings.ContainsAny(texts[0]+texts[1], "*?-/")
	return f, nil
}

// addSpecial takes L, 1W, LW, 5L and 1#2, which the library lacks.
func (f *fields) addSpecial(c column, item string) bool {
	if c.option == cron.Dom {
		flag := map[string]*bool{"l": &f.lastDay, "1w": &f.firstWorkday, "lw": &f.lastWorkday}[item]
		if flag != nil {
			*flag = true
		}
		return flag != nil
	}
	name, which, _ := strings.Cut(item, "#")
	nth, _ := strconv.Atoi(which)
	if rest, ok := strings.CutSuffix(item, "l"); ok {
		name, nth = rest, last
	} else if nth < 1 || nth > 5 {
		return false
	}
	weekday, ok := c.value(name)
	if ok = ok && c.option == cron.Dow; ok {
		f.nth[weekday%7] |= 1 << nth
	}
	return ok
}

// item reads *, a value or a range, each with an optional step.
func (c column) item(text string) (set uint64, err error) {
	ends, stepText, stepped := strings.Cut(text, "/")
	size, step := c.max-c.min+1, 1
	if stepped {
		if step, err = strconv.Atoi(stepText); err != nil || step < 1 || step > size {
			return 0, fmt.Errorf("a step is from 1 to %d; for a longer interval write words, as in \"every 90 minutes\"", size)
		}
	}
	if ends == "*" || ends == "?" {
		return c.library(text)
	}
	low, high, ranged := strings.Cut(ends, "-")
	from, ok := c.value(low)
	to := from
	if ok && ranged {
		to, ok = c.value(high)
	} else if stepped {
		to = max(from, c.max)
	}
	if !ok {
		hint := map[cron.ParseOption]string{cron.Dom: "1 to 31, L, 1W or LW", cron.Month: "1 to 12 or jan to dec", cron.Dow: "0 to 7, sun to sat, 1#2 or 5L"}
		return 0, errors.New("it takes " + cmp.Or(hint[c.option], fmt.Sprint(c.min, " to ", c.max)) + ", with *, lists, ranges and steps")
	}
	if from <= to && to <= c.max {
		return c.library(fmt.Sprintf("%d-%d/%d", from, to, step))
	}
	// The library refuses 7 for Sunday and ranges that wrap, such as 22-2.
	if to < from {
		to += size
	}
	for n := from; n <= to; n += step {
		set |= 1 << (c.min + (n-c.min)%size)
	}
	return set, nil
}

func (c column) value(text string) (int, bool) {
	if weekday, ok := weekdayNames[text]; ok && c.option == cron.Dow {
		return weekday, true
	}
	if month, ok := monthNames[text]; ok && c.option == cron.Month {
		return month, true
	}
	n, err := strconv.Atoi(text)
	return n, err == nil && n >= c.min && (n <= c.max || n == 7)
}

// library is given only what item has checked, for it panics on a bare "TZ=UTC" and takes "," for a set of nothing.
func (c column) library(text string) (uint64, error) {
	parsed, err := cron.NewParser(c.option).Parse(text)
	spec, ok := parsed.(*cron.SpecSchedule)
	if !ok {
		return 0, err
	}
	return c.set(spec) & span(c.min, c.max), nil
}

// looksLikeCron tells cron, also mistaken cron, from words.
func looksLikeCron(words []string) bool {
	numeric := func(word string) bool { return strings.Trim(word, "0123456789*?/,-") == "" }
	if len(words) < 3 || !numeric(words[0]) || !numeric(words[1]) {
		return false
	}
	return slices.ContainsFunc(words, func(word string) bool { return strings.ContainsAny(word, "*?") }) ||
		len(words) >= len(columns) && numeric(words[2])
}

var weekdayNames = names(0, "sunday sun", "monday mon", "tuesday tue tues", "wednesday wed weds", "thursday thu thur thurs", "friday fri", "saturday sat")

var monthNames = names(1, "january jan", "february feb", "march mar", "april apr", "may", "june jun", "july jul", "august aug",
	"september sep sept", "october oct", "november nov", "december dec")

// names numbers the entries from first. An entry lists its spellings.
func names(first int, entries ...string) map[string]int {
	table := map[string]int{}
	for i, spellings := range entries {
		for name := range strings.FieldsSeq(spellings) {
			table[name] = first + i
		}
	}
	return table
}
