// Package when reads schedules as people and models write them, says them back in English, and finds their next run.
//
// It reads no clock. No word of a text is ignored: what is not understood is refused. A time that daylight saving skips
// fires once, as the clock jumps. In a repeated hour a fixed time fires in the first pass, and a wildcard, range or step in both.
package when

import (
	"cmp"
	"errors"
	"fmt"
	"time"
)

// A Schedule is one moment (At), an interval of elapsed time (Seconds) or a rule on the wall clock (Cron).
// It is stored as JSON, and two can be compared with ==.
type Schedule struct {
	// Zone is empty when the text named none: the schedule then follows the owner's zone.
	Zone string `json:"zone,omitempty"`
	// At is the only run, in RFC 3339.
	At string `json:"at,omitempty"`
	// Seconds lie between two runs. They count from Anchor, or with Cron from the beginning of each day's Window.
	Seconds int64 `json:"seconds,omitempty"`
	// Cron has five fields. Times or Window, if set, stands for the first two.
	Cron string `json:"cron,omitempty"`
	// Times are times of day: "09:00,17:30".
	Times string `json:"times,omitempty"`
	// Window is a span of the day with both its ends: "09:00-17:00". It may pass midnight.
	Window string `json:"window,omitempty"`
	// Stride keeps only every so-manyth Unit (day, week, month or year), counted from the date of Anchor.
	Stride int    `json:"stride,omitempty"`
	Unit   string `json:"unit,omitempty"`
	// Anchor is one run, in RFC 3339. The others lie on both sides of it, so a clock that is set back silences nothing.
	Anchor string `json:"anchor,omitempty"`
	// No run is before Start or after Until. Both are in RFC 3339.
	Start string `json:"start,omitempty"`
	Until string `json:"until,omitempty"`
}

// Once reports whether s is a single moment.
func (s Schedule) Once() bool { return s.At != "" }

// Check says why a stored schedule cannot be used. Next finds no run in such a one.
func (s Schedule) Check() error {
	_, err := plans.get(s, compile)
	return err
}

// Next returns the first run strictly after the given time, in the schedule's zone or else the owner's.
// It returns false when there is no more.
func (s Schedule) Next(after time.Time, owners *time.Location) (time.Time, bool) {
	p, err := plans.get(s, compile)
	if err != nil {
		return time.Time{}, false
	}
	zone := cmp.Or(p.zone, owners, after.Location())
	since := after.Unix()
	if s.Start != "" {
		since = max(since, p.start.Unix()-1)
	}
	next, found := p.at.Unix(), true
	if p.rule != nil {
		next, found = p.rule.next(since, zone)
	} else if !s.Once() {
		next = since + s.Seconds - ((since-p.anchor.Unix())%s.Seconds+s.Seconds)%s.Seconds
	}
	if !found || next <= since || s.Until != "" && next > p.until.Unix() {
		return time.Time{}, false
	}
	return time.Unix(next, 0).In(zone), true
}

// A plan is a schedule with its texts read.
type plan struct {
	zone                     *time.Location
	at, anchor, start, until time.Time
	rule                     *rule
}

var plans memo[Schedule, *plan]

func compile(s Schedule) (*plan, error) {
	var p plan
	var faults [6]error
	p.at, faults[0] = readStamp(s.At)
	p.start, faults[1] = readStamp(s.Start)
	p.until, faults[2] = readStamp(s.Until)
	p.anchor, faults[5] = readStamp(s.Anchor)
	if s.Zone != "" {
		p.zone, faults[3] = Zone(s.Zone)
	}
	switch {
	case s.Once():
	case s.Cron != "":
		p.rule, faults[4] = newRule(s, p.anchor)
	case s.Seconds <= 0 || s.Seconds > horizon || s.Anchor == "":
		faults[4] = errors.New("it holds no time")
	}
	if err := errors.Join(faults[:]...); err != nil {
		return nil, fmt.Errorf("the stored schedule cannot be read: %w; set it again", err)
	}
	return &p, nil
}

func stamp(t time.Time) string { return t.Format(time.RFC3339) }

func readStamp(text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	return time.ParseInLocation(time.RFC3339, text, time.UTC)
}
