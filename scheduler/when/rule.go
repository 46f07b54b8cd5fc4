package when

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

// Spans in seconds. A wall time is the seconds since 1970 as a clock on the wall shows them, and a date is a wall midnight.
const (
	minute = 60
	hour   = 60 * minute
	day    = 24 * hour
	week   = 7 * day
	// horizon is past the rarest date: a 29 February on a given weekday can be 40 years away.
	horizon = 110 * 366 * day
)

// wholeDay is the Window of an interval that is bound only to days.
const wholeDay = "00:00-00:00"

func wall(t time.Time) int64 {
	_, offset := t.Zone()
	return t.Unix() + int64(offset)
}

func civil(wall int64) time.Time { return time.Unix(wall, 0).UTC() }

func midnight(wall int64) int64 { return wall - (wall%day+day)%day }

func monday(date int64) int64 { return date - int64(civil(date).Weekday()+6)%7*day }

func daysIn(year int, month time.Month) int {
	return time.Date(year, month+1, 0, 0, 0, 0, 0, time.UTC).Day()
}

// period returns the zone's offset at t, and from when until when it holds at least.
func period(t int64, zone *time.Location) (offset, from, to int64) {
	local := time.Unix(t, 0).In(zone)
	start, end := local.ZoneBounds()
	from, to = start.Unix(), end.Unix()
	switch {
	case end.IsZero():
		to = math.MaxInt64
	case to <= t:
		// Past a zone's listed changes, Go ends a leap year's last period a day early.
		to = midnight(t) + day
	}
	return wall(local) - t, from, to
}

// instant returns when the zone's clock first shows w, or jumps over it. time.Date promises neither.
func instant(w int64, zone *time.Location) time.Time {
	for t := w - day; ; {
		offset, _, to := period(t, zone)
		if w-offset < to {
			return time.Unix(max(t, w-offset), 0).In(zone)
		}
		t = to
	}
}

// A rule is a set of wall times.
type rule struct {
	fields
	// slots are seconds after midnight, in order. Those of a window that passes midnight go beyond a day.
	slots  []int32
	stride int64
	unit   string
	first  int64
}

func newRule(s Schedule, anchor time.Time) (*rule, error) {
	f, err := parseFields(s.Cron)
	if err != nil {
		return nil, err
	}
	r := &rule{fields: f, stride: int64(s.Stride), unit: s.Unit, first: midnight(wall(anchor))}
	if s.Stride > 1 && !slices.Contains([]string{"day", "week", "month", "year"}, s.Unit) {
		return nil, fmt.Errorf("%q is no unit", s.Unit)
	}
	switch {
	case s.Window != "":
		ends, err := readTimes(s.Window, "-")
		if err != nil || len(ends) != 2 || s.Seconds <= 0 || s.Seconds > day {
			return nil, fmt.Errorf("%q is no span of the day", s.Window)
		}
		if ends[1] <= ends[0] {
			ends[1] = min(ends[1]+day, ends[0]+day-1)
		}
		for t := ends[0]; t <= ends[1]; t += int32(s.Seconds) {
			r.slots = append(r.slots, t)
		}
		r.bothPasses = true
	case s.Times != "":
		r.slots, err = readTimes(s.Times, ",")
		slices.Sort(r.slots)
		r.bothPasses = false
	default:
		for _, h := range members(f.hours) {
			for _, m := range members(f.minutes) {
				r.slots = append(r.slots, int32(h*hour+m*minute))
			}
		}
	}
	return r, err
}

func readTimes(text, between string) (times []int32, err error) {
	for one := range strings.SplitSeq(text, between) {
		if len(one) == len("15:04") {
			one += ":00"
		}
		t, err := time.Parse(time.TimeOnly, one)
		if err != nil {
			return nil, err
		}
		times = append(times, int32(t.Hour()*hour+t.Minute()*minute+t.Second()))
	}
	return times, nil
}

// next walks the zone from one change of its offset to the next. Between two, wall time is as even as elapsed time.
func (r *rule) next(after int64, zone *time.Location) (int64, bool) {
	offset, from, to := period(after, zone)
	for t := after + 1; t < after+horizon; {
		if !r.bothPasses && t < from+day {
			before, _, _ := period(from-1, zone)
			t = max(t, from+before-offset)
		}
		w, ok := r.nextWall(t + offset)
		if !ok || w-offset < to {
			return w - offset, ok
		}
		t = to
		offset, from, to = period(t, zone)
		if w < t+offset {
			// The clock has just jumped over w.
			return t, true
		}
	}
	return 0, false
}

// nextWall returns the first wall time of the rule that is not before w.
func (r *rule) nextWall(w int64) (int64, bool) {
	date := midnight(w)
	if r.slots[len(r.slots)-1] >= day {
		date -= day
	}
	for ; date < w+horizon; date += day {
		at, _ := slices.BinarySearch(r.slots, int32(max(w-date, 0)))
		if at == len(r.slots) {
			continue
		}
		t := civil(date)
		year, month, dom := t.Date()
		if !has(r.months, int(month)) {
			date += int64(daysIn(year, month)-dom) * day
		} else if r.onDay(year, month, dom, t.Weekday()) && r.inStride(date) {
			return date + int64(r.slots[at]), true
		}
	}
	return 0, false
}

func (r *rule) inStride(date int64) bool {
	if r.stride < 2 {
		return true
	}
	t, first := civil(date), civil(r.first)
	passed := int64(t.Year() - first.Year())
	switch r.unit {
	case "day":
		passed = (date - r.first) / day
	case "week":
		passed = (monday(date) - monday(r.first)) / week
	case "month":
		passed = 12*passed + int64(t.Month()-first.Month())
	}
	return passed%r.stride == 0
}
