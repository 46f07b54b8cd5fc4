package when

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// usualTime is that of a day which names none.
const usualTime = 9 * hour

// clocks returns the phrase's times of day, with the parts of the day worked in.
func (p *phrase) clocks() ([]clock, error) {
	times := slices.Clone(p.times)
	switch {
	case len(times) == 0:
		for _, part := range p.parts {
			times = append(times, clock{seconds: part.usual})
		}
	case len(p.parts) > 1:
		return nil, p.clash("part", "time")
	case len(p.parts) == 1:
		for i := range times {
			times[i] = p.parts[0].settle(times[i])
		}
	}
	return times, nil
}

func (p *phrase) clash(a, b string) error {
	return refuse(ErrNoSchedule, "%q does not go with %q; %s", cmp.Or(p.said[a], a), cmp.Or(p.said[b], b), forms)
}

// apart refuses a clause of the one kind beside any of the others.
func (p *phrase) apart(kind string, others ...string) error {
	if at := slices.IndexFunc(others, func(other string) bool { return p.has(other) }); at >= 0 && p.has(kind) {
		return p.clash(kind, others[at])
	}
	return nil
}

// dayFields returns the last three fields of cron.
func (d dates) dayFields() string {
	field := func(set, all uint64) string {
		if set == all {
			return ""
		}
		return strings.ReplaceAll(strings.Join(runs(members(set), strconv.Itoa), ","), " to ", "-")
	}
	weekdays := strings.Join(d.nthDays, ",")
	if weekdays == "" {
		weekdays = field(cmp.Or(d.weekdays, span(0, 6))&^d.except, span(0, 6))
	}
	return cmp.Or(strings.Join(d.monthDays, ","), "*") + " " + cmp.Or(field(d.months, span(1, 12)), "*") + " " + cmp.Or(weekdays, "*")
}

// moment resolves a phrase that names one time. A day without a time gets the fallback. The moment may be past.
func (p *phrase) moment(now time.Time, fallback int64) (time.Time, error) {
	at, err := p.unshifted(now, fallback)
	return p.shift.after(at), err
}

func (p *phrase) unshifted(now time.Time, fallback int64) (time.Time, error) {
	times, err := p.clocks()
	if err = cmp.Or(err, p.apart("delay", "day", "date", "dates", "months", "period"), p.apart("day", "period"), p.apart("date", "dates", "months", "year")); err != nil {
		return now, err
	}
	for _, kind := range []string{"window", "past", "except", "start", "until", "runs"} {
		if p.has(kind) {
			return now, refuse(ErrNoSchedule, "%q needs a schedule that repeats, such as \"every hour\" or \"every day at 9\"", p.said[kind])
		}
	}
	if len(times) > 1 || len(members(p.weekdays)) > 1 || len(p.monthDays)+len(p.nthDays) > 1 {
		return now, refuse(ErrNoSchedule, "that names several moments; name one, or add \"every\"")
	}
	if p.now || p.has("delay") && (len(times) == 0 || p.delay.seconds != 0) {
		if len(times) > 0 || p.weekdays != 0 {
			return now, refuse(ErrNoSchedule, "%q is a moment by itself and takes no other day or time; %s", cmp.Or(p.said["delay"], "now"), forms)
		}
		if p.now {
			return now.Add(time.Second), nil
		}
		return p.delay.after(now), nil
	}
	c := clock{seconds: fallback}
	if len(times) == 1 {
		c = times[0]
	} else if !p.has("day", "date", "dates", "weekdays", "months", "period") {
		return now, refuse(ErrNoSchedule, "that names no time; %s", forms)
	}
	if !p.has("date", "dates", "weekdays", "months", "period", "delay") && p.ahead == 0 {
		return p.soonest(c, now), nil
	}
	// Nobody makes an appointment for "tomorrow at 3" in the night. A date in digits goes with the 24-hour clock.
	if c.open && c.seconds < 6*hour && !p.has("date") {
		c.seconds += 12 * hour
	}
	date, err := p.date(now, c.seconds)
	return instant(date+p.overnight(c), now.Location()), err
}

func (s stretch) after(t time.Time) time.Time {
	if s.months != 0 || s.days != 0 {
		// A month after 31 January is the last of February.
		first := time.Date(t.Year(), t.Month()+time.Month(s.months), 1, 0, 0, 0, 0, time.UTC)
		dom := int64(min(t.Day(), daysIn(first.Year(), first.Month())))
		t = instant(first.Unix()+(dom-1+s.days)*day+wall(t)-midnight(wall(t)), t.Location())
	}
	return t.Add(time.Duration(s.seconds) * time.Second)
}

// overnight moves the small hours of a day's night to the next date.
func (p *phrase) overnight(c clock) int64 {
	if len(p.parts) == 1 && p.parts[0].usual > 18*hour && c.seconds < p.parts[0].pmFrom {
		return c.seconds + day
	}
	return c.seconds
}

// soonest resolves a time of day with no day, or with today.
func (p *phrase) soonest(c clock, now time.Time) time.Time {
	today := midnight(wall(now))
	tries := []int64{c.seconds}
	switch {
	case c.open:
		tries = []int64{c.seconds % (12 * hour), c.seconds%(12*hour) + 12*hour}
	case p.today && p.overnight(c) != c.seconds && wall(now)-today < p.parts[0].pmFrom:
		// It is that night already.
	case p.today:
		tries[0] = p.overnight(c)
	}
	if !p.today {
		tries = append(tries, tries[0]+day)
	} else if len(p.times) == 0 && len(p.parts) == 1 && wall(now)-today < c.seconds+4*hour {
		// "Tonight", said at half past eight, is the next full hour.
		tries = append(tries, (wall(now)-today)/hour*hour+hour)
	}
	var t time.Time
	for _, seconds := range tries {
		if t = instant(today+seconds, now.Location()); t.After(now) {
			break
		}
	}
	return t
}

// date finds the day of a moment at the given time of day.
func (p *phrase) date(now time.Time, seconds int64) (int64, error) {
	today := midnight(wall(now))
	from, to := p.bounds(now)
	d := p.dates
	if d.monthDays != nil || from == to {
		// The weekday then only confirms the date.
		d.weekdays = 0
	}
	// A bare weekday whose time has gone by today is next week's.
	if from == today && from != to && p.year == 0 && p.months == 0 && (p.next || !instant(today+seconds, now.Location()).After(now)) {
		from += day
	}
	f, err := parseFields("0 0 " + d.dayFields())
	if err != nil {
		return 0, err
	}
	date, ok := (&rule{fields: f, slots: []int32{0}}).nextWall(from)
	switch {
	case !ok || date > to && p.within != "" && p.later == 0:
		return 0, cmp.Or(impossible(f), refuse(ErrPast, "that day of this %s has passed; name a later one", p.within))
	case date > to:
		return 0, refuse(ErrNever, "there is no such day from %s to %s; check the date", civil(from).Format("2 January 2006"), civil(to).Format("2 January 2006"))
	case p.weekdays != 0 && !has(p.weekdays, int(civil(date).Weekday())):
		return 0, refuse(ErrAmbiguous, "%s is a %v, not %q; correct one of the two", civil(date).Format("2 January 2006"), civil(date).Weekday(), p.said["weekdays"])
	}
	return date, nil
}

// bounds returns the first and the last date that the phrase allows.
func (p *phrase) bounds(now time.Time) (from, to int64) {
	today := midnight(wall(now))
	first := func(year int, month time.Month) int64 { return time.Date(year, month, 1, 0, 0, 0, 0, time.UTC).Unix() }
	switch year, month := now.Year(), now.Month(); {
	case p.has("delay"):
		from = midnight(wall(p.delay.after(now)))
		return from, from
	case p.today:
		return today + p.ahead*day, today + p.ahead*day
	case p.year != 0:
		return first(p.year, 1), first(p.year+1, 1) - day
	case p.within == "week":
		from = monday(today) + int64(p.later)*week
		return max(from, today), from + week - day
	case p.within == "month":
		month += time.Month(p.later)
		return max(first(year, month), today), first(year, month+1) - day
	case p.within == "year":
		return max(first(year+p.later, 1), today), first(year+p.later+1, 1) - day
	}
	return today, today + horizon
}

// impossible names days that none of the months has.
func impossible(f fields) error {
	days := members(f.days)
	if len(days) == 0 || slices.ContainsFunc(members(f.months), func(m int) bool { return days[0] <= daysIn(2000, time.Month(m)) }) {
		return nil
	}
	return refuse(ErrNever, "there is no %s in %s, so that date never comes; name another day, or \"last day of the month\"",
		ordinal(days[0]), list(each(members(f.months), func(m int) string { return time.Month(m).String() }), "or"))
}
