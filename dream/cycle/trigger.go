package cycle

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/dream/proposal"
	"github.com/oa/oa/dream/shift"
	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/scheduler/when"
)

// batteryRetry is how soon a dream that waits for mains power looks again.
const batteryRetry = 5 * time.Minute

// A trigger starts a project's dreams by itself, with the rights of the one who switched it on.
type trigger struct {
	Maker desk.Maker `json:"maker"`
	Spec  spec       `json:"spec"`
	// Schedule, Idle or both are set. Until is the value of --until, and Zone the caller's own, if they had one.
	Schedule when.Schedule `json:"schedule,omitzero"`
	Idle     time.Duration `json:"idle,omitempty"`
	Until    string        `json:"until,omitempty"`
	Zone     string        `json:"zone,omitempty"`
	// The scheduled times up to Handled are dealt with, and so is the idle spell that began at Rested.
	Handled time.Time `json:"handled"`
	Rested  time.Time `json:"rested,omitzero"`
	// Started is when it last started a dream, and Last says what came of its latest time.
	Started time.Time `json:"started,omitzero"`
	Last    string    `json:"last,omitempty"`
}

// Armed reports whether a dream may start by itself in any project.
func (s *Service) Armed() bool { return s.armed.Load() }

// Serve starts automatic dreams until ctx ends. With none switched on it sets no timer.
func (s *Service) Serve(ctx context.Context) error {
	defer s.Desk.OnActive(func(string) {
		if s.Armed() {
			s.nudge()
		}
	})()
	for ctx.Err() == nil {
		if !s.Armed() {
			select {
			case <-ctx.Done():
			case <-s.wake:
			}
			continue
		}
		next, err := s.pass(ctx)
		if err != nil {
			return err
		}
		_ = s.Clock.Wait(ctx, next, s.wake)
	}
	return ctx.Err()
}

func (s *Service) nudge() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// pass deals with what is due, and returns when to look again, or zero.
func (s *Service) pass(ctx context.Context) (next time.Time, _ error) {
	s.arming.Lock()
	defer s.arming.Unlock()
	all, err := s.triggers("")
	for _, t := range all {
		at, err := s.tend(ctx, t)
		if err != nil {
			return next, err
		}
		next = sooner(next, at)
	}
	return next, err
}

func sooner(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

func (s *Service) zoneOf(t trigger) *time.Location {
	name := t.Zone
	if settings, err := s.Desk.Settings(desk.Maker{}); err == nil && name == "" {
		// The scheduler declares this setting, and no feature imports another.
		if item, err := settings.Lookup("timeZone"); err == nil {
			name = item.Value
		}
	}
	if zone, err := when.Zone(name); err == nil {
		return zone
	}
	return time.Local
}

// due returns the first scheduled time and the end of the idle spell that are not dealt with. Either may be zero.
func (s *Service) due(t trigger, active time.Time) (scheduled, idle time.Time) {
	if t.Schedule != (when.Schedule{}) {
		after := t.Handled
		if now := s.Clock.Now(); after.Sub(now) > 24*time.Hour {
			// The clock was far ahead, and has been put right.
			after = now
		}
		if at, ok := t.Schedule.Next(after, s.zoneOf(t)); ok {
			scheduled = at
		}
	}
	if t.Idle > 0 && !active.Equal(t.Rested) {
		idle = active.Add(t.Idle)
	}
	return scheduled, idle
}

// tend deals once with all of a trigger's times that have passed, and returns its next.
func (s *Service) tend(ctx context.Context, t trigger) (time.Time, error) {
	now, active := s.Clock.Now(), s.Desk.LastActive().Round(0)
	scheduled, idle := s.due(t, active)
	switch first := sooner(scheduled, idle); {
	case t.Handled.Sub(now) > 24*time.Hour:
		t.Handled, t.Started = now, time.Time{}
		return first, s.saveTrigger(t)
	case first.IsZero() && t.Idle == 0:
		return first, s.disarm(t.Maker.Project)
	case first.IsZero() || first.After(now):
		return first, nil
	case s.Desk.OnBattery():
		return now.Add(batteryRetry), nil
	}
	// Settings that cannot be read give the default.
	settings, _ := s.Desk.Settings(desk.Maker{})
	if rested := t.Started.Add(minGap.Get(settings)); rested.After(now) {
		return rested, nil
	}
	from := now
	if !idle.IsZero() && !idle.After(now) {
		t.Rested = active
	} else {
		from = s.latest(t, scheduled, now)
	}
	started, err := s.fire(ctx, t, from)
	if ctx.Err() != nil || errors.Is(err, desk.ErrClosing) {
		return time.Time{}, nil
	}
	// A crash before this is stored finds the dream running, or nothing changed, so it starts no second one.
	stamp := now.In(s.zoneOf(t)).Format("Mon 15:04")
	if t.Handled = now; err != nil {
		t.Last = fmt.Sprintf("skipped on %s, because %v", stamp, err)
	} else {
		t.Started, t.Last = now, fmt.Sprintf("started %s on %s", started.Name(), stamp)
	}
	return now, s.saveTrigger(t)
}

// latest returns the last of the scheduled times from first to now.
func (s *Service) latest(t trigger, first, now time.Time) time.Time {
	zone := s.zoneOf(t)
	if recent, ok := t.Schedule.Next(now.Add(-24*time.Hour), zone); ok && recent.After(first) && !recent.After(now) {
		first = recent
	}
	for {
		at, ok := t.Schedule.Next(first, zone)
		if !ok || at.After(now) {
			return first
		}
		first = at
	}
}

// fire starts the dream that was due at from, or says why not.
func (s *Service) fire(ctx context.Context, t trigger, from time.Time) (none shift.Shift, err error) {
	var budget shift.Budget
	if t.Until != "" {
		zone := s.zoneOf(t)
		until, err := when.ParseMoment(t.Until, from, zone)
		if budget.Until = until.In(zone); err != nil || !until.After(s.Clock.Now()) {
			return none, cmp.Or(err, fmt.Errorf("its time was missed, and %s had passed", t.Until))
		}
	}
	settings, err := s.Desk.Settings(t.Maker)
	if err != nil {
		return none, err
	}
	v, err := s.survey(ctx, t.Maker)
	if err != nil || !v.anythingNew() {
		return none, cmp.Or(err, errors.New("nothing had changed"))
	}
	if err := cmp.Or(s.Proposals.Sync(t.Maker.Project), s.mayStart(t.Maker, t.Spec)); err != nil {
		return none, err
	}
	if open, err := s.Proposals.List(t.Maker.Project, proposal.Open); err != nil || len(open) >= maxOpen.Get(settings) {
		return none, cmp.Or(err, fmt.Errorf("%d proposals were waiting for you (dream.maxOpen)", len(open)))
	}
	return s.Shifts.Start(shift.Order{Kind: Kind, Maker: t.Maker, Subject: t.Spec.subject(), Budget: budget, Automatic: true}, t.Spec)
}

// disarm needs arming.
func (s *Service) disarm(project string) error {
	if err := s.DB.Exec(store.Synced, `DELETE FROM dream_triggers WHERE project = ?`, project); err != nil {
		return err
	}
	rest, err := s.triggers("")
	s.setArmed(len(rest) > 0)
	return err
}

func (s *Service) setArmed(armed bool) {
	s.armed.Store(armed)
	s.Changed()
	s.nudge()
}

// automatic says when a project dreams by itself.
func (s *Service) automatic(project string) (string, error) {
	found, err := s.triggers(project)
	if err != nil || len(found) == 0 {
		return "Automatic dreams are off here. `/dream auto every day at 03:00` or `/dream auto --idle 45m` switches them on.", err
	}
	t := found[0]
	var times []string
	if scheduled, _ := s.due(t, time.Time{}); !scheduled.IsZero() {
		times = append(times, t.Schedule.Words()+", next "+when.Say(scheduled, s.Clock.Now(), s.zoneOf(t)))
	}
	if t.Idle > 0 {
		times = append(times, "once you have not used oa for "+shift.Span(t.Idle))
	}
	text := "A " + strings.TrimSpace(t.Spec.mode()+" dream") + " starts by itself " + strings.Join(times, ", and ")
	if t.Until != "" {
		text += ", to end by " + t.Until
	}
	text += ". It is skipped if nothing has changed, and waits while on battery."
	if s.Desk.OnBattery() {
		text += " The machine is on battery now."
	}
	if t.Last != "" {
		text += " It last " + strings.Replace(t.Last, "skipped", "was skipped", 1) + "."
	}
	return text, nil
}
