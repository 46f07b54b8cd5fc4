package when

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// recurs reports whether the phrase names more than one moment.
func (p *phrase) recurs() bool {
	single := p.once || p.next || p.today || p.year != 0 || p.within != "" || p.has("delay")
	return p.repeats || !single && (p.mayRepeat || len(p.times) > 1 || len(p.parts) > 1 || p.has("until", "except"))
}

// repeating resolves a phrase that recurs.
func (p *phrase) repeating(now time.Time) (s Schedule, err error) {
	if err := p.fitsRepeating(); err != nil {
		return s, err
	}
	from := now
	if p.has("period") {
		first, final := p.bounds(now)
		s.Until = stamp(instant(final+day-1, now.Location()))
		if start := instant(first, now.Location()); start.After(now) {
			s.Start, from = stamp(start), start.Add(-time.Second)
		}
	}
	if p.start != nil {
		if err := p.begin(&s, now); err != nil {
			return s, err
		}
		if start, _ := readStamp(s.Start); start.After(now) {
			from = start.Add(-time.Second).In(now.Location())
		}
	}
	if p.interval.seconds != 0 {
		err = p.elapsed(&s, now)
	} else {
		err = p.calendar(&s, from)
	}
	if err != nil {
		return s, err
	}
	return s, p.end(&s, from)
}

func (p *phrase) fitsRepeating() error {
	if p.has("shift") {
		return refuse(ErrAmbiguous, "%q moves one moment, but the rest repeats; name the day and time themselves", p.said["shift"])
	}
	named := max(len(members(p.weekdays)), len(p.monthDays)+len(p.nthDays), len(members(p.months)))
	if p.interval.unit == "day" {
		named = max(len(p.times), len(p.parts))
	}
	if p.often > 0 && p.often != named {
		return refuse(ErrAmbiguous, "%q does not say when; name each time, as in \"every day at 9 and 17\" or \"mon and thu at 9\"", p.said["interval"])
	}
	for _, kind := range []string{"day", "delay", "year"} {
		if p.has(kind) {
			return refuse(ErrNoSchedule, "%q is one moment, but the rest repeats; put \"starting\" or \"until\" before it, or leave it out", p.said[kind])
		}
	}
	switch {
	case p.year != 0 || p.next || p.today:
		return refuse(ErrNoSchedule, "that names one day, but also repeats; put \"starting\" or \"until\" before the day, or leave it out")
	case p.weekdays != 0 && cmp.Or(p.weekdays, span(0, 6))&^p.except == 0, p.except == span(0, 6):
		return refuse(ErrNever, "%q leaves no day; take one out of it", p.said["except"])
	case p.interval.days != 0 && (p.monthDays != nil || p.nthDays != nil):
		return p.clash("interval", "a day of the month")
	case p.interval.months != 0 && (p.interval.days != 0 || p.interval.seconds != 0):
		return refuse(ErrAmbiguous, "%q has no fixed length; name months or days, not both", p.said["interval"])
	}
	return cmp.Or(p.apart("dates", "weekdays", "except", "date"), p.apart("date", "weekdays", "except", "months"), p.apart("until", "runs"),
		p.apart("period", "start", "until", "runs"), p.apart("past", "window"))
}

// begin sets Start. "Every 3 days starting monday at 8" takes its time of day from there.
func (p *phrase) begin(s *Schedule, now time.Time) error {
	start, err := p.start.moment(now, 0)
	if err != nil {
		return err
	}
	timed := p.start.has("time", "part")
	if p.interval.seconds == 0 && timed && len(p.times)+len(p.parts) == 0 {
		p.times = []clock{{seconds: wall(start) - midnight(wall(start))}}
	}
	s.Start = stamp(start)
	return nil
}

func (p *phrase) elapsed(s *Schedule, now time.Time) error {
	if err := p.apart("interval", "time", "part"); err != nil {
		return refuse(ErrNoSchedule, "%q takes no time of day; write \"starting at 9\", \"from 9 to 17\" or \"at :15\"", p.said["interval"])
	}
	s.Seconds = p.interval.days*day + p.interval.seconds
	days := p.dayFields()
	if p.past == nil && p.window == nil && strings.EqualFold(p.said["interval"], "hourly") {
		p.past = []int{0}
	}
	switch {
	case p.past != nil && s.Seconds%hour == 0 && day%s.Seconds == 0:
		slices.Sort(p.past)
		hours := strings.TrimSuffix("*/"+strconv.FormatInt(s.Seconds/hour, 10), "/1")
		s.Seconds, s.Cron = 0, strings.Join(each(slices.Compact(p.past), strconv.Itoa), ",")+" "+hours+" "+days
	case p.past != nil && (hour%s.Seconds != 0 || !slices.Equal(p.past, []int{0})):
		return p.clash("interval", "past")
	case p.window == nil && p.past == nil && days == "* * *":
		s.Anchor = cmp.Or(s.Start, stamp(now.Add(time.Duration(s.Seconds)*time.Second)))
	case s.Seconds > day:
		return refuse(ErrNoSchedule, "%q is too long to keep to days or hours; write it like \"every 3 days at 8\"", p.said["interval"])
	default:
		s.Cron, s.Window = "* * "+days, wholeDay
		if p.window != nil {
			s.Window = clockText(p.window[0].seconds) + "-" + clockText(p.window[1].seconds)
		}
	}
	return nil
}

func (p *phrase) calendar(s *Schedule, from time.Time) error {
	for _, kind := range []string{"window", "past"} {
		if p.has(kind) {
			return refuse(ErrNoSchedule, "%q needs an interval of minutes or hours, as in \"every hour from 9 to 17\"", p.said[kind])
		}
	}
	times, err := p.clocks()
	if err != nil {
		return err
	}
	if !p.has("interval", "time", "part", "weekdays", "dates", "date", "months") {
		return refuse(ErrNoSchedule, "that does not say how often; %s", forms)
	}
	unit, stride := p.interval.unit, p.interval.days
	switch {
	case p.interval.months%12 == 0 && p.interval.months > 0:
		unit, stride = "year", p.interval.months/12
	case p.interval.months > 0:
		unit, stride = "month", p.interval.months
	case unit == "week":
		stride /= 7
	}
	d := p.filled(unit, civil(wall(from)+1))
	if len(times) == 1 && p.overnight(times[0]) != times[0].seconds {
		// Friday night at 1 is on Saturday.
		d.weekdays, d.except = (d.weekdays<<1|d.weekdays>>6)&span(0, 6), (d.except<<1|d.except>>6)&span(0, 6)
	}
	var seconds []int64
	for _, c := range times {
		seconds = append(seconds, c.seconds%day)
	}
	slices.Sort(seconds)
	if seconds = slices.Compact(seconds); len(seconds) == 0 {
		seconds = []int64{usualTime}
	}
	s.Cron = strconv.FormatInt(seconds[0]%hour/minute, 10) + " " + strconv.FormatInt(seconds[0]/hour, 10) + " " + d.dayFields()
	if len(seconds) > 1 || seconds[0]%minute != 0 {
		s.Times = strings.Join(each(seconds, clockText), ",")
	}
	if stride > 1 && !p.byQuarter() {
		// A start in the past still sets the count.
		if s.Start != "" {
			start, _ := readStamp(s.Start)
			from = start.Add(-time.Second).In(from.Location())
		}
		if first, ok := s.Next(from, from.Location()); ok {
			s.Stride, s.Unit, s.Anchor = int(stride), unit, stamp(first)
		}
	}
	return nil
}

// byQuarter reports whether the months are those that begin the calendar's quarters.
func (p *phrase) byQuarter() bool {
	return p.interval.months == 3 && strings.Contains(strings.ToLower(p.said["interval"]), "quarter") && p.months == 0 && p.start == nil
}

// filled adds the day that "weekly", "monthly" and "yearly" leave open: that of the start, or else the first.
func (p *phrase) filled(unit string, start time.Time) dates {
	d := p.dates
	if p.start == nil {
		start = time.Date(2024, time.January, 1, 0, 0, 0, 0, time.UTC) // a Monday
	}
	byDate := d.monthDays != nil || d.nthDays != nil
	if unit == "year" && d.months == 0 {
		d.months = 1 << start.Month()
	}
	if p.byQuarter() {
		d.months = 1<<time.January | 1<<time.April | 1<<time.July | 1<<time.October
	}
	switch {
	case byDate:
	case unit == "week" && d.weekdays == 0:
		d.weekdays = 1 << start.Weekday()
	case (unit == "month" || unit == "year") && d.weekdays != 0:
		for _, weekday := range members(d.weekdays &^ d.except) {
			d.nthDays = append(d.nthDays, strconv.Itoa(weekday)+"#1")
		}
	case unit == "month" || unit == "year", unit == "" && d.weekdays == 0 && !p.has("time", "part"):
		d.monthDays = []string{strconv.Itoa(start.Day())}
	}
	return d
}

// end sets Until.
func (p *phrase) end(s *Schedule, from time.Time) (err error) {
	until := from
	switch {
	case p.until != nil:
		until, err = p.until.moment(from, day-1)
	case p.has("until"):
		until = p.lasting.after(from)
	case p.runs > 0:
		for range p.runs {
			if next, ok := s.Next(until, from.Location()); ok {
				until = next
			}
		}
	default:
		return nil
	}
	s.Until = stamp(until)
	return err
}
