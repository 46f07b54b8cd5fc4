package scheduler

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/doctor"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/scheduler/when"
)

// TimeZone is the owner's zone.
var TimeZone = config.String("timeZone", "", "Your time zone, such as Europe/Rome, for jobs and reminders that name none; empty follows the machine.").
	HomeOnly().Check(func(name string) error {
	_, err := when.Zone(name)
	return err
})

// ownersZone is the zone that schedules follow. It is looked up each time, since a laptop travels.
func (s *Service) ownersZone() *time.Location {
	zone, err := when.Zone(*s.zoneName.Load())
	if err != nil {
		return time.Local
	}
	return zone
}

// A watch is the time as one request reads and tells it.
type watch struct {
	now  time.Time
	zone *time.Location
	// foreign is set when zone is not the owner's, so that a schedule has to keep it.
	foreign bool
}

// watchOf gives the time in the named zone, or else in the caller's own: 9:00 typed in a shell with TZ set means 9:00 there.
func (s *Service) watchOf(c *feature.Caller, name string) (watch, error) {
	w := watch{now: s.clock.Now(), zone: s.ownersZone()}
	if name = strings.TrimSpace(name); name != "" && !strings.EqualFold(name, "local") {
		zone, err := when.Zone(name)
		if err != nil {
			return w, feature.Usagef("%v", err)
		}
		return watch{w.now, zone, true}, nil
	}
	if own := callersZone(c); own != nil {
		w.zone, w.foreign = own, true
	}
	return w, nil
}

// callersZone returns a zone that only the caller's variables name, or nil. The next daemon may start without those.
func callersZone(c *feature.Caller) *time.Location {
	if c == nil {
		return nil
	}
	name := TimeZone.Get(c.Settings)
	if name == "" {
		name = strings.TrimPrefix(c.Getenv("TZ"), ":")
	} else if TimeZone.Source(c.Settings).Layer <= config.FromHome {
		return nil
	}
	if zone, err := when.Zone(name); name != "" && err == nil {
		return zone
	}
	return nil
}

func (w watch) say(t time.Time) string { return when.Say(t, w.now, w.zone) }

// day counts the midnights from now to t.
func (w watch) day(t time.Time) int {
	date := func(t time.Time) time.Time {
		y, m, d := t.In(w.zone).Date()
		return time.Date(y, m, d, 0, 0, 0, 0, time.UTC)
	}
	return int((date(t).Unix() - date(w.now).Unix()) / (24 * 60 * 60))
}

// short tells a time in few letters, for a list.
func (w watch) short(t time.Time) string {
	t = t.In(w.zone)
	switch day := w.day(t); {
	case day >= -1 && day <= 1:
		return []string{"yesterday", "today", "tomorrow"}[day+1] + t.Format(" 15:04")
	case day > 0 && day < 300, t.Year() == w.now.In(w.zone).Year():
		return t.Format("Mon 2 Jan 15:04")
	}
	return t.Format("2 Jan 2006 15:04")
}

// stamp is a time for Data, in RFC 3339 with the zone's offset, or "" for none.
func (w watch) stamp(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.In(w.zone).Format(time.RFC3339)
}

func (w watch) schedule(text string) (when.Schedule, error) {
	schedule, err := when.Parse(unquote(strings.TrimSpace(text)), w.now, w.zone)
	if err != nil {
		return schedule, feature.Usagef("%v", err)
	}
	if schedule.Zone == "" && w.foreign {
		schedule.Zone = w.zone.String()
	}
	return schedule, nil
}

// due words a reminder's time so that the book, which reads in the owner's zone, takes it as the watch does.
func (w watch) due(text string) string {
	text = unquote(strings.TrimSpace(text))
	if _, err := when.Parse(text+" "+w.zone.String(), w.now, w.zone); w.foreign && err == nil {
		return text + " " + w.zone.String()
	}
	return text
}

// check is the scheduler's part of `oa doctor`. A server that was left in UTC is the usual reason for a reminder at the wrong hour.
func check(_ context.Context, c *feature.Caller) []doctor.Finding {
	found := doctor.Finding{Name: "time zone", Level: doctor.OK}
	zone, err := when.Zone(TimeZone.Get(c.Settings))
	if err != nil {
		found.Level, found.Detail, found.Repair = doctor.Fail, err.Error(), "run `oa config set timeZone ZONE`"
		return []doctor.Finding{found}
	}
	whose := "the machine's; the setting timeZone chooses another"
	if TimeZone.Get(c.Settings) != "" {
		whose = "from the setting timeZone"
	} else if c.Getenv("TZ") != "" {
		whose = "from this shell's TZ; the setting timeZone holds everywhere"
	}
	found.Detail = fmt.Sprintf("jobs and reminders go by %s, where it is %s (%s)", zone, time.Now().In(zone).Format("Monday 15:04"), whose)
	return []doctor.Finding{found}
}
