package when

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// A clock is a time of day as it was written.
type clock struct {
	seconds int64
	// open is set on "5" and "5:30", which may be in the afternoon, but not on "05:30" or "5am".
	open bool
}

// A dayPart is the morning, afternoon, evening or night.
type dayPart struct {
	usual int64
	// An open hour before pmFrom is after midnight or in the morning.
	pmFrom int64
}

var dayParts = map[string]dayPart{
	"morning": {9 * hour, 12 * hour}, "afternoon": {15 * hour, 0}, "evening": {18 * hour, 0}, "night": {21 * hour, 5 * hour},
}

// settle gives a time the half of the day that the part suggests.
func (d dayPart) settle(c clock) clock {
	if c.open {
		if c.seconds %= 12 * hour; c.seconds >= d.pmFrom {
			c.seconds += 12 * hour
		}
	}
	return clock{seconds: c.seconds}
}

func (r *reader) readParts() bool {
	if half := map[string]string{"am": "morning", "pm": "afternoon"}[r.peek(0)]; half != "" && r.has("day", "weekdays") && !r.has("time") {
		r.at, r.parts = r.at+1, []dayPart{dayParts[half]}
		return true
	}
	led := slices.Contains([]string{"the", "this", "every", "at", "tomorrow"}, r.peek(-1)) || isWeekday(r.peek(-1))
	if r.wary && (r.has("time") && !led || r.at == 0) {
		return false
	}
	if r.peek(-1) == "this" {
		r.today = true
	}
	return r.readList(func(bool) bool {
		name, plural := strings.CutSuffix(r.peek(0), "s")
		part, ok := dayParts[name]
		if ok {
			r.at++
			r.parts, r.repeats = append(r.parts, part), r.repeats || plural
		}
		return ok
	})
}

func (r *reader) readTimes() bool {
	afterDay := r.at > 0 && r.peek(-1) != "the" && r.peek(-1) != "in" && r.peek(-1) != "on" && r.peek(-1) != "every" &&
		!r.has("time") && r.has("day", "date", "weekdays", "part", "months") && (!r.has("months") || r.has("dates")) && !r.wary
	var times []clock
	ok := r.readList(func(first bool) bool {
		joined := r.joined()
		led := r.take("at around", "at about", "at")
		if !first && !joined && !led {
			return false
		}
		c, ok := r.clock(led, !first || afterDay || r.inner && r.peek(-1) != "the" && !r.has("months"))
		if ok {
			times = append(times, c)
		}
		return ok
	})
	// In "at 2 and 4pm", both are in the afternoon.
	for i := len(times) - 2; i >= 0; i-- {
		if times[i].open && times[i].seconds+12*hour < times[i+1].seconds && r.peek(-1) == "pm" {
			times[i] = clock{seconds: times[i].seconds + 12*hour}
		}
	}
	// So is the second in "at 9 and 5", since people list times in order.
	for i := 1; i < len(times); i++ {
		if later := times[i].seconds + 12*hour; times[i].open && times[i].seconds <= times[i-1].seconds && later > times[i-1].seconds {
			times[i] = clock{seconds: later}
		}
	}
	r.times = times
	return ok
}

// clock reads a time of day. A mere number is one only after "at" (led) or where the caller expects it.
func (r *reader) clock(led, expected bool) (c clock, ok bool) {
	from := r.at
	shift, shifted := r.beforeHour()
	if !shifted {
		r.at = from
	}
	switch {
	case r.take("noon", "12 noon"):
		return clock{seconds: 12*hour + shift}, true
	case r.take("midnight", "12 midnight"):
		return clock{seconds: day + shift}, true
	case shifted:
	case r.take("1st thing"):
		return clock{seconds: 8 * hour}, true
	case r.take("lunchtime", "lunch time"), led && r.take("lunch"):
		return clock{seconds: 12 * hour}, true
	case r.take("after lunch"):
		return clock{seconds: 13*hour + 30*minute}, true
	case r.take("eod", "end of day", "end of the day", "close of business"):
		return clock{seconds: 17 * hour}, true
	}
	first := r.token(0)
	h, m, s, marked, ok := r.digits(led)
	if !ok {
		return c, false
	}
	// In "at 17.00 hrs" and "at 1700 hours" the unit makes no length.
	military := led && len(first.text) > 3 && r.take("hrs", "hours")
	marked = r.take("oclock", "ish", "- ish") || military || marked || shifted || r.peek(0) == "tonight" && !r.wary
	c = clock{seconds: int64(h*hour + m*minute + s), open: h >= 1 && h <= 12 && first.text[0] != '0'}
	attached := r.token(0).gap == ""
	am := r.take("am") || attached && r.take("a")
	pm := !am && (r.take("pm") || attached && r.take("p"))
	if _, isUnit := unitNames[r.peek(0)]; !am && !pm && !marked && (!led && !expected || isUnit || !led && monthNames[r.peek(0)] > 0 || r.peek(0) == "times") {
		return c, false
	}
	if m > 59 || s > 59 || c.seconds > day || am && h > 12 || pm && (h == 0 || h > 23) {
		r.fail(ErrNever, "%q is no time of day; write one like 9am, 8:15 or 23:30", written(r.tokens[from:r.at]))
	}
	switch {
	case am:
		c = clock{seconds: c.seconds % (12 * hour)}
	case pm:
		c = clock{seconds: c.seconds%(12*hour) + 12*hour}
	case r.take("in the morning"):
		c = dayParts["morning"].settle(c)
	case r.take("in the afternoon", "in the evening"):
		c = dayParts["evening"].settle(c)
	}
	r.take("sharp", "ish", "- ish")
	if c.seconds += shift; c.seconds < 0 {
		c.seconds += day
	}
	return c, true
}

// beforeHour reads "half past", "quarter to" and "10 minutes past".
func (r *reader) beforeHour() (shift int64, ok bool) {
	minutes, exact := 30, true
	switch {
	case r.take("a quarter", "quarter"):
		minutes = 15
	case r.take("half"):
		// "Half seven" is half past.
		if n, err := strconv.Atoi(r.peek(0)); err == nil && n <= 12 {
			return 30 * minute, true
		}
	default:
		spelled := r.token(0).spelled
		if minutes, ok = r.number(1, 59); !ok {
			return 0, false
		}
		// "9 to 5" is a span, and "ten to five" a time.
		exact = r.take("minutes", "min") || spelled && minutes%5 == 0 && r.peek(-2) != "from"
	}
	if r.take("past") || exact && r.take("after") {
		return int64(minutes) * minute, true
	} else if exact && r.take("to") {
		return -int64(minutes) * minute, true
	}
	return 0, false
}

// digits reads 9, 9:30, 9.30, "nine thirty" and, after "at", 0930 and 9h30. It is marked if it can be nothing but a time.
func (r *reader) digits(led bool) (h, m, s int, marked, ok bool) {
	text, half := r.peek(0), func(word string) bool { return word == "am" || word == "pm" }
	if _, err := strconv.Atoi(text); err == nil && (led || half(r.peek(1))) && (len(text) == 3 || len(text) == 4) {
		text = text[:len(text)-2] + ":" + text[len(text)-2:]
	}
	parts := shapes().clock.FindStringSubmatch(text)
	if parts == nil {
		return 0, 0, 0, false, false
	}
	r.at++
	h, _ = strconv.Atoi(parts[1])
	m, _ = strconv.Atoi(cmp.Or(parts[2], "0"))
	s, _ = strconv.Atoi(cmp.Or(parts[3], "0"))
	marked = strings.Contains(text, ":")
	if parts[2] != "" {
		return h, m, s, marked, true
	}
	marked = led && r.take("h")
	if next := r.token(0); !next.listed && len(next.text) == 2 && (marked || next.spelled || half(r.peek(1)) && next.text > "12") {
		m, _ = r.number(0, 59)
	}
	return h, m, 0, marked, true
}

// readWindow reads "from 9 to 17", "between 9am and 5pm" and "9-17".
func (r *reader) readWindow() bool {
	if r.take("business hours", "working hours", "work hours", "office hours") {
		r.window = []clock{{seconds: 9 * hour}, {seconds: 17 * hour}}
		return true
	}
	between := r.take("between")
	if !between && !r.take("from") && r.interval.seconds == 0 && r.peek(1) != "-" && r.peek(2) != "-" {
		return false
	}
	before := r.err
	from, ok := r.clock(false, true)
	if ok = ok && (r.take("to", "-", "until") || between && r.take("and")); !ok {
		r.err = before
		return false
	}
	// In "9am -05:00" the second is an offset.
	if r.peek(-1) == "-" && r.interval.seconds == 0 && strings.HasPrefix(r.peek(0), "0") {
		return false
	}
	to, ok := r.clock(false, true)
	if from.open && r.peek(-1) == "pm" && from.seconds+12*hour < to.seconds {
		from.seconds += 12 * hour
	}
	if to.open && to.seconds <= from.seconds && to.seconds+12*hour > from.seconds {
		to.seconds += 12 * hour
	}
	r.window = []clock{from, to}
	return ok
}

// readPast reads the minutes of "every hour on the hour", "at :15 and :45" and "at 10 past".
func (r *reader) readPast() bool {
	if r.take("on the hour", "top of the hour") {
		r.past = []int{0}
		return true
	}
	hourly := r.interval.seconds > 0 && r.interval.seconds%hour == 0
	return r.readList(func(bool) bool {
		r.take("at")
		var n int
		ok := true
		if text, colon := strings.CutPrefix(r.peek(0), ":"); colon {
			r.at++
			n, _ = strconv.Atoi(text)
		} else if r.take("minute") {
			n, ok = r.number(0, 59)
		} else {
			var shift int64
			shift, ok = r.beforeHour()
			n, ok = int(shift/minute+60)%60, ok && (r.take("the hour") || hourly)
		}
		if ok = ok && n < 60; ok {
			r.past = append(r.past, n)
		}
		return ok
	})
}
