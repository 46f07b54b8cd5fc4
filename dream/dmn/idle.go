package dmn

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/dream/shift"
	"github.com/oa/oa/internal/config"
	jobs "github.com/oa/oa/scheduler/desk"
)

const (
	day       = 24 * time.Hour
	restWords = "It rests until something happens: a message, a changed file, a commit, a new directive or item."
	offWords  = "It is off; `oa config set dmn.enabled true` switches it on."
)

// A wait is what holds the next cycle back. With no time, only an event ends it.
type wait struct {
	until time.Time
	why   string
}

// An idler is one call of Idle.
type idler struct {
	*Network
	blesser desk.Maker
	unwatch func()
}

// Idle runs cycles in the blesser's project until ctx ends. If the cause is jobs.ErrNotIdle, the cycle in hand ends too.
func (n *Network) Idle(ctx context.Context, blesser desk.Maker) {
	i := &idler{Network: n, blesser: blesser, unwatch: func() {}}
	defer n.Desk.OnActive(func(string) { n.Ring() })()
	for ctx.Err() == nil {
		w, err := i.pass(ctx)
		if err != nil {
			w = wait{why: "It cannot go on, and tries again when you are back: " + err.Error()}
		}
		n.stand(blesser.Project, w.why)
		_ = n.Clock.Wait(ctx, w.until, n.bell)
	}
	i.unwatch()
	n.stand("", "")
	if cause := context.Cause(ctx); errors.Is(cause, jobs.ErrNotIdle) {
		n.halt(blesser.Project, cause.Error())
	}
}

func (n *Network) stand(project, standing string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.project, n.standing = project, standing
}

// halt ends the cycle that runs in a project, and does not wait for it to wind up.
func (n *Network) halt(project, reason string) {
	impatient, cancel := context.WithCancel(context.Background())
	cancel()
	if s, err := n.Shifts.Latest(Kind, project); err == nil && s.State == shift.Running {
		_, _ = n.Shifts.Stop(impatient, s.ID, reason)
	}
}

// pass starts a cycle, or says what that waits for.
func (i *idler) pass(ctx context.Context) (wait, error) {
	i.unwatch()
	i.unwatch = func() {}
	project := i.blesser.Project
	settings, err := i.Desk.Settings(desk.Maker{})
	if err != nil {
		return wait{}, err
	}
	if !enabled.Get(settings) {
		i.halt(project, "dmn.enabled was switched off")
		return wait{why: offWords}, nil
	}
	w, err := i.waking(project)
	if err != nil {
		return wait{}, err
	}
	for _, check := range []func(*config.Values, waking) (wait, error){i.otherWork, i.budget, i.spacing} {
		if held, err := check(settings, w); err != nil || held.why != "" {
			return held, err
		}
	}
	seen, err := i.look(ctx, i.blesser)
	if err != nil {
		return wait{}, err
	}
	if news := seen.newsSince(w.Mark); news != "" {
		w = waking{Mark: seen.mark, News: news}
	}
	if w.Cycles >= cyclesPerWaking {
		return i.rest(ctx, seen, w)
	}
	if until, ok := i.within(seen.edited, quiet.Get(settings)); ok {
		return wait{until, "It waits until the project's files have been left alone for " + shift.Span(quiet.Get(settings)) + "."}, nil
	}
	// The cycle is counted first, so that a crash can lose one and never add one.
	w.Cycles++
	if err := i.saveWaking(project, w); err != nil {
		return wait{}, err
	}
	budget := shift.Budget{Time: cycleTime.Get(settings), Tokens: cycleTokens.Get(settings)}
	_, err = i.Shifts.Start(shift.Order{Kind: Kind, Maker: i.blesser, Subject: "after " + w.News, Budget: budget, Automatic: true}, spec{w.News, w.Cycles})
	return wait{why: "A cycle is running."}, err
}

// within returns the end of a span that began at a time, if now lies in it. A time in the future comes of a clock that was set.
func (i *idler) within(began time.Time, span time.Duration) (time.Time, bool) {
	now := i.Clock.Now()
	return began.Add(span), now.Before(began.Add(span)) && began.Before(now.Add(time.Second))
}

func (i *idler) otherWork(*config.Values, waking) (wait, error) {
	running, err := i.Shifts.List(shift.Filter{Project: i.blesser.Project, State: shift.Running})
	if err != nil || len(running) == 0 {
		return wait{}, err
	}
	return wait{why: "It waits for " + running[0].Name() + " to end."}, nil
}

func (i *idler) budget(settings *config.Values, _ waking) (w wait, _ error) {
	recent, err := i.Shifts.List(shift.Filter{Since: i.Clock.Now().Add(-day)})
	if err != nil {
		return w, err
	}
	if err := i.Shifts.Held(Kind, i.blesser.Project); errors.Is(err, shift.ErrHeld) {
		w.why = "It is paused, since " + err.Error()
	} else if err != nil {
		return w, err
	} else if most := dailyCycles.Get(settings); cyclesAmong(recent) >= most {
		w.why = fmt.Sprintf("It is paused, since the day's %d cycles are spent (dmn.dailyCycles).", most)
	}
	// There is more room when the oldest work drops out of the last 24 hours.
	for _, s := range recent {
		if free := s.Updated.Add(day + time.Second); s.Automatic && s.State != shift.Running && (w.until.IsZero() || free.Before(w.until)) {
			w.until = free
		}
	}
	return w, nil
}

func cyclesAmong(shifts []shift.Shift) int {
	return len(slices.DeleteFunc(slices.Clone(shifts), func(s shift.Shift) bool { return s.Kind != Kind }))
}

func (i *idler) spacing(settings *config.Values, w waking) (wait, error) {
	say := func(until time.Time, why string) (wait, error) {
		if w.Cycles >= cyclesPerWaking {
			return wait{until, restWords + " It next looks for that at " + until.Local().Format(time.TimeOnly) + "."}, nil
		}
		return wait{until, "The next cycle is at " + until.Local().Format(time.TimeOnly) + ", " + why + "."}, nil
	}
	if until, ok := i.within(i.Desk.LastActive(), quiet.Get(settings)); ok {
		return say(until, "once you have been quiet for "+shift.Span(quiet.Get(settings)))
	}
	i.mu.Lock()
	stirred := i.stirred
	i.mu.Unlock()
	// Even with no quiet time, a burst of writes is looked at once.
	if until, ok := i.within(stirred, max(quiet.Get(settings), time.Second)); ok {
		return say(until, "once the files have settled")
	}
	last, err := i.Shifts.Latest(Kind, i.blesser.Project)
	if until, ok := i.within(last.Updated, pause.Get(settings)); ok {
		return say(until, shift.Span(pause.Get(settings))+" after the last")
	}
	if errors.Is(err, shift.ErrNoShift) {
		err = nil
	}
	return wait{}, err
}

// rest sets a watch and no timer.
func (i *idler) rest(ctx context.Context, seen sight, w waking) (wait, error) {
	stop, err := i.watch(i.blesser.Project, seen.files, func() {
		i.mu.Lock()
		i.stirred = i.Clock.Now()
		i.mu.Unlock()
		i.Ring()
	})
	if err != nil {
		return wait{why: restWords + " A changed file goes unnoticed until you are back: " + err.Error()}, nil
	}
	i.unwatch = stop
	// Something may have changed before the watch stood.
	if seen, err = i.look(ctx, i.blesser); err == nil && seen.newsSince(w.Mark) != "" {
		i.Ring()
	}
	return wait{why: restWords}, err
}
