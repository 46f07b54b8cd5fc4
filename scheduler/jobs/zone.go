package jobs

import "time"

// A zoneMark tells zones apart. The name alone would not, since the machine's may be "Local" before and after.
type zoneMark struct {
	name          string
	january, july int
}

func markOf(zone *time.Location, now time.Time) zoneMark {
	mark := zoneMark{name: "zone " + zone.String()}
	_, mark.january = time.Date(now.Year(), time.January, 15, 0, 0, 0, 0, zone).Zone()
	_, mark.july = time.Date(now.Year(), time.July, 15, 0, 0, 0, 0, zone).Zone()
	return mark
}

// followZone plans the jobs anew when the owner's zone has changed. At the start it is not known whether it has,
// so every row is read then, which is also when one that cannot be read is found.
func (c *change) followZone() error {
	mark := markOf(c.zone, c.now)
	if mark == c.e.zoneSeen {
		return nil
	}
	c.then(func() { c.e.zoneSeen = mark })
	rows, err := all(c, scanJob, selectJobs+`WHERE state != 'done'`)
	if err != nil {
		return err
	}
	for _, r := range rows {
		if err := c.review(r); err != nil {
			return err
		}
	}
	return nil
}

func (c *change) review(r *row) error {
	if r.State == Unreadable {
		return c.setAside(r)
	}
	if r.fault != "" {
		c.recount = true
		if err := c.exec(`UPDATE jobs SET fault = '' WHERE id = ?`, r.ID); err != nil {
			return err
		}
	}
	if r.State != Active {
		return nil
	}
	cal := calendar{schedule: r.Schedule, zone: c.zone}
	justBefore := r.Next.Add(-time.Millisecond)
	holds := cal.after(justBefore).Equal(r.Next)
	if _, offset := r.Next.In(c.zone).Zone(); holds && offset == r.offset {
		return nil
	}
	from := c.now
	if justBefore.Before(from) {
		from = justBefore
	}
	// A job of once a day or less keeps its date, so that a journey west does not repeat a day's run and one east does not lose it.
	if there := sameTimeOfDay(r.Next, r.offset, c.zone).Add(-clockChange); !holds && cal.sparseAfter(there) {
		from = there
	}
	from = later(from, r.through)
	due, err := calendarOf(c, r, c.zone)
	if err != nil {
		return err
	}
	// No time has been accounted for by this, so through stays.
	through := r.through
	r.plan(due, from)
	r.through = through
	return c.save(r)
}

// clockChange is the most by which daylight saving moves a time of day.
const clockChange = 2 * time.Hour

func sameTimeOfDay(t time.Time, offset int, zone *time.Location) time.Time {
	t = t.In(time.FixedZone("", offset))
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, zone)
}

func (cal calendar) sparseAfter(t time.Time) bool {
	t = cal.after(t)
	for range 2 {
		next := cal.after(t)
		if t.IsZero() || next.IsZero() || next.Sub(t) < 24*time.Hour-clockChange {
			return false
		}
		t = next
	}
	return true
}

// setAside keeps a row that cannot be read from coming due, and tells the owner once. What it holds is left as it is.
func (c *change) setAside(r *row) error {
	if r.fault != "" {
		return nil
	}
	c.recount = true
	if err := c.exec(`UPDATE jobs SET fault = ? WHERE id = ?`, r.Problem, r.ID); err != nil {
		return err
	}
	return c.tellUnreadable(r)
}
