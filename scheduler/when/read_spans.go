package when

import (
	"math"
	"strconv"
	"strings"
)

// A stretch is a length of time. Days and months are the calendar's, so that a day later is the same time of day.
type stretch struct {
	months, days, seconds int64
	// unit is the last one named.
	unit string
}

var units = []stretch{
	{seconds: 1, unit: "second"}, {seconds: minute, unit: "minute"}, {seconds: hour, unit: "hour"}, {days: 1, unit: "day"},
	{days: 7, unit: "week"}, {days: 14, unit: "week"}, {months: 1, unit: "month"}, {months: 3, unit: "month"}, {months: 12, unit: "year"},
}

var unitNames = names(0, "s sec secs second seconds", "m min mins minute minutes", "h hr hrs hour hours", "d day days",
	"w wk wks week weeks", "fortnight fortnights", "mo month months", "quarter quarters", "y yr yrs year years")

// presets are words that stand for "every" and a unit.
var presets = map[string]string{
	"minutely": "minute", "hourly": "hour", "daily": "day", "nightly": "day", "weekly": "week", "fortnightly": "fortnight",
	"monthly": "month", "quarterly": "quarter", "yearly": "year",
}

func (r *reader) add(s *stretch, n float64, unit string) {
	u := units[unitNames[unit]]
	months, days := n*float64(u.months), n*float64(u.days)
	seconds := math.Round((n*float64(u.seconds)+(days-math.Floor(days))*day)*1000) / 1000
	switch {
	case months > 1200 || days > 36600 || seconds > 36600*day:
		r.fail(ErrNever, "that is more than 100 years; name a shorter time")
	case months != math.Floor(months) || seconds != math.Floor(seconds):
		r.fail(ErrAmbiguous, "%v %ss is no exact length; name whole seconds, minutes, hours or days", n, u.unit)
	default:
		*s = stretch{s.months + int64(months), s.days + int64(days), s.seconds + int64(seconds), u.unit}
	}
}

// stretch reads "90m", "1h30", "an hour and a half", "2 days and 3 hours" or "PT1H".
func (r *reader) stretch() (s stretch, ok bool) {
	if m := shapes().span.FindStringSubmatch(r.peek(0)); m != nil && len(m[0]) > 2 {
		for i, unit := range []string{"y", "mo", "w", "d", "h", "m", "s"} {
			if n, err := strconv.ParseFloat(m[i+1], 64); err == nil {
				r.add(&s, n, unit)
			} else if m[i+1] != "" {
				return s, false
			}
		}
		r.at++
		return s, true
	}
	ok = r.readList(func(first bool) bool {
		if !first && r.peek(0) == "a" && !r.joined() {
			return false
		}
		n, ok := r.amount()
		if ok {
			r.take("-")
		}
		unit := r.peek(0)
		// Units fall, so that "every 2 hours 3 days" is not taken for a sum.
		if index, known := unitNames[unit]; !ok || !known || !first && index >= unitNames[s.unit] {
			return false
		}
		if r.at++; r.take("and a half") {
			n += 0.5
		}
		r.add(&s, n, unit)
		if _, more := unitNames[r.peek(1)]; (unit == "h" || s.unit == "hour" && !r.wary && r.peek(1) == "") && !more && len(r.peek(0)) == 2 {
			minutes, _ := r.number(0, 59)
			r.add(&s, float64(minutes), "m")
		}
		return true
	})
	return s, ok
}

func (r *reader) amount() (float64, bool) {
	switch {
	case r.take("a half", "half a", "half"):
		return 0.5, true
	case r.take("3 quarters of a"):
		return 0.75, true
	case r.take("a quarter of a", "quarter of a"), r.peek(1) == "hour" && r.take("quarter"):
		return 0.25, true
	case r.take("a couple of", "a couple", "couple of"):
		return 2, true
	case r.take("a"):
		return 1, true
	}
	n, err := strconv.ParseFloat(r.peek(0), 64)
	if err != nil || strings.Trim(r.peek(0), "0123456789.") != "" {
		return 0, false
	}
	if r.at++; r.take("and a half") {
		n += 0.5
	}
	return n, true
}

func (r *reader) readDelay() (ok bool) {
	led := r.take("in about", "in", "after", "+")
	from, first := r.at, r.peek(0)
	if r.delay, ok = r.stretch(); !ok {
		return false
	}
	if text := written(r.tokens[from:r.at]); !led && r.at == from+3 && r.peek(-2) == "h" && r.delay.seconds >= 7*hour {
		r.fail(ErrAmbiguous, "%q can be a time of day or a length; write \"at %[1]s\" or \"in %[1]s\"", text)
	}
	if r.take("ago") {
		r.delay = r.delay.back()
		return true
	}
	// In "plan a day" the length is the thing itself.
	return r.take("from now", "from today", "later", "time") || led || !r.wary || len(r.said) == 0 && first != "a"
}

// readShift reads what moves a moment: "3 days before", "a week from", "the day after", "a week on" friday, and friday "week" or "after next".
func (r *reader) readShift() (ok bool) {
	if isWeekday(r.peek(-1)) && !r.repeats && r.take("after next", "week") {
		r.shift = stretch{days: 7}
		return true
	}
	if index, isUnit := unitNames[r.peek(0)]; isUnit && r.peek(-1) == "the" {
		r.shift, r.at = units[index], r.at+1
	} else if r.shift, ok = r.stretch(); !ok {
		return false
	}
	switch {
	case r.take("before"):
		r.shift = r.shift.back()
		return true
	case r.peek(1) == "now" || r.peek(1) == "today":
		return false
	}
	return r.take("after", "from") || r.shift.unit == "week" && isWeekday(r.peek(1)) && r.take("on")
}

func (s stretch) back() stretch { return stretch{-s.months, -s.days, -s.seconds, s.unit} }

// readOften reads "twice a day" and "4 times an hour". Only an hour or a minute is shared out evenly: nobody wants a third of their runs at night.
func (r *reader) readOften() bool {
	n, ok := 2, r.take("twice")
	if !ok {
		if n, ok = r.number(2, 60); !ok || !r.take("times") {
			return false
		}
	}
	unit := presets[r.peek(0)]
	if unit == "" && r.take("a", "per", "every") {
		unit = r.peek(0)
	}
	index, known := unitNames[unit]
	if !known {
		return false
	}
	r.at++
	if r.interval, r.repeats = units[index], true; r.interval.seconds == 0 {
		r.often = n
	} else {
		r.interval = stretch{}
		r.add(&r.interval, 1/float64(n), unit)
	}
	return true
}

func (r *reader) readInterval() (ok bool) {
	word := r.peek(0)
	if word == "biweekly" || word == "bimonthly" {
		r.fail(ErrAmbiguous, "%q can mean twice in one or once in two; write \"every 2 weeks\", \"mon and thu\" or \"on the 1st and 15th\"", word)
	}
	var s stretch
	if unit := presets[word]; unit != "" {
		// In "every monday weekly review", the word belongs to the review.
		if r.wary && r.repeats {
			return false
		}
		r.at++
		r.add(&s, 1, unit)
		if word == "nightly" {
			r.parts = []dayPart{dayParts["night"]}
		}
	} else if s, ok = r.every(); !ok {
		return false
	}
	if s.months == 0 && s.days == 0 && s.seconds == 0 {
		r.fail(ErrNever, "an interval cannot be zero; the shortest is \"every second\"")
	}
	r.interval, r.repeats = s, true
	return true
}

// every reads "every 2 hours", "every hour", "once a day", "every other week" and "every third day".
func (r *reader) every() (s stretch, ok bool) {
	if r.take("alternate", "alternating") {
		if _, isUnit := unitNames[r.peek(0)]; !isUnit {
			return stretch{days: 14, unit: "week"}, isWeekday(strings.TrimSuffix(r.peek(0), "s"))
		}
		r.add(&s, 2, r.peek(0))
		r.at++
		return s, true
	}
	if !r.take("every single", "every", "once a", "once per", "once every") {
		return s, false
	}
	from := r.at
	if s, ok = r.stretch(); ok {
		return s, true
	}
	r.at = from
	n := 1
	if r.take("other") {
		n = 2
	} else if nth, ok := r.ordinal(); ok {
		_, isUnit := unitNames[r.peek(0)]
		switch {
		case !isUnit && !isWeekday(r.peek(0)) && r.peek(0) != "and":
			r.at = from
		case nth == 1 || nth == last || r.peek(0) == "and" || r.peek(1) == "of" || r.peek(1) == "in" && r.peek(3) == "month":
			// "Every second Tuesday of the month" names a day, not an interval.
			return s, false
		default:
			n = nth
		}
	}
	unit := r.peek(0)
	if _, ok = unitNames[unit]; ok {
		r.at++
	} else if ok = n > 1 && (isWeekday(unit) || unit == "weekend"); ok {
		unit = "week"
	} else {
		return s, false
	}
	amount := float64(n)
	if r.take("and a half") {
		amount += 0.5
	}
	r.add(&s, amount, unit)
	return s, true
}
