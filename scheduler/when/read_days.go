package when

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// dates are the days that a phrase names.
type dates struct {
	// weekdays, except and months are sets of bits. monthDays and nthDays are items of cron's day and weekday fields.
	weekdays, except, months uint64
	monthDays, nthDays       []string
	year                     int
	// today is set when the day counts from today, with ahead days to go.
	today bool
	ahead int64
	// next is set by "next friday", now by "now".
	next, now bool
	// within is "week", "month" or "year", and later is 1 for the next one and 0 for this.
	within string
	later  int
}

func (r *reader) readNamedDay() bool {
	r.today = true
	switch {
	case r.take("right now", "now", "immediately"):
		r.now = true
	case r.take("today"):
	case r.take("tonight"):
		r.parts = []dayPart{{20 * hour, dayParts["night"].pmFrom}}
	case r.take("day after tomorrow"):
		r.ahead = 2
	case r.take("tomorrow"):
		r.ahead = 1
	case r.take("yesterday"):
		r.ahead = -1
	default:
		return false
	}
	return true
}

func (r *reader) readPeriod() bool {
	if r.take("next") {
		r.later = 1
	} else if !r.take("this") {
		return false
	}
	r.within = r.peek(0)
	return r.take("week", "month", "year")
}

// readDate reads a date in digits. Day and month may stand in either order, as long as only one order makes a date.
func (r *reader) readDate() bool {
	text := r.peek(0)
	if !shapes().date.MatchString(text) {
		return false
	}
	r.at++
	var n [3]int
	parts := strings.FieldsFunc(text, func(c rune) bool { return c < '0' })
	for i, part := range parts {
		n[i], _ = strconv.Atoi(part)
	}
	dom, month, year := n[0], n[1], n[2]
	switch {
	case len(parts[0]) == 4:
		year, dom = max(dom, 1), year
	case month > 12:
		dom, month = month, dom
	case dom <= 12 && dom != month && dom > 0 && month > 0 && !strings.Contains(text, "."):
		r.fail(ErrAmbiguous, "%q can be %d %v or %d %v; write the month's name, or year-month-day", text, dom, time.Month(month), month, time.Month(dom))
	}
	if len(parts) == 3 && len(parts[0]) < 4 && len(parts[2]) == 2 {
		year += 2000
	}
	if month < 1 || month > 12 || dom < 1 || dom > 31 {
		r.fail(ErrNever, "%q is no date; write year-month-day, or like \"3 March\"", text)
		return true
	}
	r.year, r.months, r.monthDays = year, 1<<month, []string{strconv.Itoa(dom)}
	return true
}

func (r *reader) readYear() (ok bool) {
	r.year, ok = r.number(1900, 9999)
	return ok && r.has("months")
}

func (r *reader) ordinal() (int, bool) {
	if r.take("last") {
		return last, true
	} else if r.take("second") {
		return 2, true
	}
	digits := strings.TrimRight(r.peek(0), "stndrh")
	n, err := strconv.Atoi(digits)
	if err != nil || len(r.peek(0)) != len(digits)+2 {
		return 0, false
	}
	if r.at++; n < 1 || n > 31 {
		r.fail(ErrNever, "no month has a %s; its days are the 1st to the 31st", r.peek(-1))
		n = 1
	}
	return n, true
}

// readMonthDays reads "the 1st and 15th", "3" beside a month, "last day", "first weekday" and "second tuesday".
func (r *reader) readMonthDays() bool {
	if r.take("end of the month", "end of month", "month end") {
		r.monthDays, r.mayRepeat = []string{"L"}, true
		return true
	}
	if edge := map[string]string{"end": "L", "start": "1", "starting": "1"}[r.peek(0)]; edge != "" && r.peek(1) == "of" {
		r.at, r.monthDays = r.at+2, []string{edge}
		r.mayRepeat = r.take("the month")
		return r.mayRepeat || monthNames[r.peek(0)] > 0 || r.peek(1) == "month"
	}
	led := r.take("day") || monthNames[r.peek(-1)] > 0 || r.peek(-1) == "every" || r.peek(-1) == "the" && (!r.wary || r.peek(-2) == "on") ||
		r.peek(-1) == "on" && r.interval.months > 0
	places := r.places(led && r.peek(-1) != "every")
	weekday, byWeekday := weekdayNames[r.peek(0)]
	work := r.peek(0) == "weekday"
	named := byWeekday || work || r.peek(0) == "day"
	if named {
		r.at++
	}
	if places == nil || !r.addPlaces(places, weekday, byWeekday, work) {
		return false
	}
	ofMonth := r.take("of the month", "in the month", "of month")
	r.mayRepeat = r.mayRepeat || ofMonth || len(places) > 1
	switch {
	case ofMonth || r.peek(0) == "of" || monthNames[r.peek(0)] > 0 || named && (r.repeats || r.peek(0) == "in" || r.peek(0) == "every"):
		return true
	case places[0] == last && byWeekday && !led:
		r.fail(ErrPast, "last %v has passed; for the month's last, add \"of the month\"", time.Weekday(weekday))
		return !r.wary
	}
	return led && (named || places[0] != last) || !r.wary && places[0] != last && r.peek(-1) != "second"
}

// places reads a list of ordinals. A mere number counts if it is expected, or stands before a month.
func (r *reader) places(expected bool) (places []int) {
	r.readList(func(first bool) bool {
		if !first && !r.joined() {
			return false
		}
		if !first {
			r.take("the")
		}
		n, ok := r.ordinal()
		if !ok && (first && expected || monthNames[r.peek(1)] > 0 || !first && r.peek(-1) == "and" && r.peek(1) != "am" && r.peek(1) != "pm") {
			n, ok = r.number(1, 31)
		}
		if ok {
			places = append(places, n)
		}
		return ok
	})
	return places
}

func (d *dates) addPlaces(places []int, weekday int, byWeekday, work bool) bool {
	for _, n := range places {
		switch {
		case byWeekday && n == last:
			d.nthDays = append(d.nthDays, fmt.Sprintf("%dL", weekday))
		case byWeekday && n <= 5:
			d.nthDays = append(d.nthDays, fmt.Sprintf("%d#%d", weekday, n))
		case work && (n == 1 || n == last):
			d.monthDays = append(d.monthDays, map[int]string{1: "1W", last: "LW"}[n])
		case byWeekday || work:
			return false
		case n == last:
			d.monthDays = append(d.monthDays, "L")
		default:
			d.monthDays = append(d.monthDays, strconv.Itoa(n))
		}
	}
	return true
}

func (r *reader) readWeekdays() bool {
	if r.wary && r.has("time") && r.interval.unit == "day" && r.peek(-1) != "on" {
		return false
	}
	// Alone at the end of a sentence, these are the sun and a verb.
	if r.wary && len(r.tokens) == 1 && (r.peek(0) == "sun" || r.peek(0) == "sat" || r.peek(0) == "wed") {
		return false
	}
	if r.take("end of the week", "end of week") {
		r.weekdays = 1 << time.Friday
		return true
	}
	r.next = r.take("next")
	var plural bool
	if r.weekdays, plural = r.weekdaySet(); r.weekdays == 0 {
		return false
	}
	if r.peek(-1) == "weekend" && !r.repeats && !r.has("interval") {
		r.weekdays = 1 << time.Saturday
	}
	r.repeats, r.mayRepeat = r.repeats || plural, r.mayRepeat || len(members(r.weekdays)) > 1
	return true
}

func (r *reader) readExcept() bool {
	if !r.take("except for", "except", "but not", "excluding", "not") {
		return false
	}
	r.take("on the", "on", "at")
	r.except, _ = r.weekdaySet()
	return r.except != 0
}

func (r *reader) weekdaySet() (set uint64, plural bool) {
	one := func() (int, bool) {
		weekday, ok := weekdayNames[r.peek(0)]
		if name, cut := strings.CutSuffix(r.peek(0), "s"); !ok && cut && strings.HasSuffix(name, "day") {
			weekday, ok = weekdayNames[name]
			plural = plural || ok
		}
		return weekday, ok
	}
	r.readList(func(first bool) bool {
		if !first && r.joined() {
			r.take("every", "on")
		}
		switch word := r.peek(0); {
		case r.take("weekdays", "weekday", "m - f"):
			set, plural = set|span(1, 5), true
		case r.take("weekends", "weekend"):
			set, plural = set|1<<time.Saturday|1<<time.Sunday, plural || word == "weekends"
		default:
			named := r.named(one, 0, 7)
			set |= named
			return named != 0
		}
		return true
	})
	return set, plural
}

func (r *reader) readMonths() bool {
	one := func() (int, bool) { return monthNames[r.peek(0)], monthNames[r.peek(0)] > 0 }
	// "May" and "march" are also verbs.
	if _, err := strconv.Atoi(strings.TrimRight(r.peek(1), "stndrh")); r.wary && err != nil && !r.has("dates") && r.peek(-1) != "in" && r.peek(-1) != "every" {
		return false
	}
	r.months = 0
	return r.readList(func(bool) bool {
		named := r.named(one, 1, 12)
		r.months |= named
		return named != 0
	})
}

// named reads one name, or a range of them that may wrap: "fri-mon", "from march to may".
func (r *reader) named(one func() (int, bool), low, size int) (set uint64) {
	needsEnd := r.take("from")
	from, ok := one()
	if !ok {
		return 0
	}
	r.at++
	to, end := from, r.at
	if r.take("-", "to") {
		if n, ok := one(); ok {
			to, end, needsEnd = n, r.at+1, false
		}
	}
	if r.at = end; needsEnd {
		return 0
	}
	for n := range (to-from+size)%size + 1 {
		set |= 1 << (low + (from-low+n)%size)
	}
	return set
}
