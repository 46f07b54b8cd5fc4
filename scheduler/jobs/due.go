package jobs

import (
	"math"
	"time"

	"github.com/oa/oa/scheduler/when"
)

// A calendar gives a job's due times, to the millisecond at which they are stored.
type calendar struct {
	schedule when.Schedule
	zone     *time.Location
	// spent holds the times to come that had their run before the clock went back.
	spent map[int64]bool
}

func calendarOf(from reader, r *row, zone *time.Location) (calendar, error) {
	cal := calendar{schedule: r.Schedule, zone: zone}
	if !r.spent.After(r.through) {
		return cal, nil
	}
	times, err := all(from, scanNumber, `SELECT due FROM job_runs WHERE job = ? AND count > 0 AND due > ?`, r.ID, r.through.UnixMilli())
	cal.spent = make(map[int64]bool, len(times))
	for _, ms := range times {
		cal.spent[ms] = true
	}
	return cal, err
}

// after returns the schedule's first time after t, or zero.
func (cal calendar) after(t time.Time) time.Time {
	next, ok := cal.schedule.Next(t.Add(time.Millisecond-1), cal.zone)
	if next = next.Truncate(time.Millisecond); !ok || !next.After(t) {
		return time.Time{}
	}
	return next
}

// dueAfter is after, less the times that are spent.
func (cal calendar) dueAfter(t time.Time) time.Time {
	t = cal.after(t)
	for cal.spent[t.UnixMilli()] {
		t = cal.after(t)
	}
	return t
}

// A span is a stretch of due times with none left out.
type span struct {
	first, last time.Time
	count       int
	about       bool
}

// mostCounted bounds the work after a clock has jumped by years.
const mostCounted = 10_000

// spans returns the due times from first, which is one, to end. latest is the last of them, and is in no span.
// It is zero if the last time has had its run, or there is none.
func (cal calendar) spans(first, end time.Time) (earlier []span, latest time.Time) {
	broken := true
	add := func(s span) {
		if broken {
			earlier, broken = append(earlier, s), false
			return
		}
		open := &earlier[len(earlier)-1]
		open.last, open.count, open.about = s.last, open.count+s.count, open.about || s.about
	}
	for t, counted := first, 1; !t.IsZero() && !t.After(end); t, counted = cal.after(t), counted+1 {
		if !latest.IsZero() {
			add(span{first: latest, last: latest, count: 1})
		}
		if counted == mostCounted {
			if leapt, last := cal.leap(t, end, t.Sub(first)/(mostCounted-1)); leapt.count > 0 {
				add(leapt)
				t = last
			}
		}
		if latest = t; cal.spent[t.UnixMilli()] {
			latest, broken = time.Time{}, true
		}
	}
	return earlier, latest
}

// leap finds the last time up to end without walking there. leapt holds the times from from to before that one, counted by their usual gap.
func (cal calendar) leap(from, end time.Time, gap time.Duration) (leapt span, last time.Time) {
	for window := gap; window > 0 && end.Add(-window).After(from); window *= 2 {
		var before, last time.Time
		for t := cal.after(end.Add(-window)); !t.IsZero() && !t.After(end); t = cal.after(t) {
			before, last = last, t
		}
		if !before.IsZero() {
			return span{from, before, int(math.Round(float64(before.Sub(from))/float64(gap))) + 1, true}, last
		}
	}
	return span{}, from
}

// every is spans with the latest time among the rest.
func (cal calendar) every(first, end time.Time) []span {
	spans, latest := cal.spans(first, end)
	return cal.including(spans, latest)
}

func (cal calendar) including(spans []span, latest time.Time) []span {
	if latest.IsZero() {
		return spans
	}
	if n := len(spans); n > 0 && cal.after(spans[n-1].last).Equal(latest) {
		spans[n-1].last = latest
		spans[n-1].count++
		return spans
	}
	return append(spans, span{first: latest, last: latest, count: 1})
}

// plan makes the first due time after from an active job's next. With none, the job is done.
func (r *row) plan(cal calendar, from time.Time) {
	r.through = from
	if !r.spent.After(from) {
		r.spent = time.Time{}
	}
	if r.State != Active {
		r.Next = time.Time{}
		return
	}
	if r.Next = cal.dueAfter(from); r.Next.IsZero() {
		r.State = Done
		return
	}
	_, r.offset = r.Next.In(cal.zone).Zone()
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
