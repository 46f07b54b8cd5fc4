package shift

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/store"
)

var (
	maxTime   = config.Duration("unattended.maxTime", 8*time.Hour, "How long one dream, loop or experiment may run.").Check(positive).Guarded()
	maxTokens = config.Int("unattended.maxTokens", 5_000_000, 1, "The most tokens in one dream, loop or experiment.").Guarded()
	maxCents  = config.Int("unattended.maxCents", 500, 1, "The most that one dream, loop or experiment may cost, in US cents.").Guarded()

	dailyTokens = config.Int("unattended.dailyTokens", 2_000_000, 1, "The most tokens in 24 hours for all work that starts by itself.").FileOnly()
	dailyCents  = config.Int("unattended.dailyCents", 200, 1, "The most that work which starts by itself may cost in 24 hours, in US cents.").FileOnly()

	patience = config.Duration("unattended.patience", 30*time.Minute, "How long unattended work waits for a model server that is down.").FileOnly()
	yield    = config.Duration("unattended.yield", 10*time.Second, "How long after your last message unattended work starts no command.").FileOnly()

	keepShifts = config.Retention("retention.unattended", 90, "How many days the records of dreams, loops and experiments are kept.")
)

// Settings lists the package's settings.
func Settings() []config.Setting {
	return []config.Setting{maxTime, maxTokens, maxCents, dailyTokens, dailyCents, patience, yield, keepShifts}
}

func positive(d time.Duration) error {
	if d <= 0 {
		return errors.New("must be longer than 0, since unattended work needs a bound")
	}
	return nil
}

// ErrHeld means that work which nobody asked for may not start now. The error says why.
var ErrHeld = errors.New("automatic work is held")

// mostFailures is how many failures in a row end a shift, or hold back the automatic ones of a kind.
const mostFailures = 3

// filled leaves no bound open.
func (b Budget) filled(settings *config.Values) Budget {
	if b.Until.IsZero() {
		b.Time = cmp.Or(b.Time, maxTime.Get(settings))
	}
	b.Tokens = cmp.Or(b.Tokens, maxTokens.Get(settings))
	b.Money = cmp.Or(b.Money, float64(maxCents.Get(settings))/100)
	return b
}

// Daily returns what automatic work, in all projects, has used in the last 24 hours, and what it may use.
func (e *Engine) Daily() (spent, most Spent, err error) {
	settings, err := e.c.Desk.Settings(Order{}.Maker)
	if err != nil {
		return spent, most, err
	}
	shifts, err := e.List(Filter{Since: e.c.Clock.Now().Add(-24 * time.Hour)})
	for _, s := range shifts {
		if s.Automatic {
			spent = Spent{Time: spent.Time + s.Spent.Time, Tokens: spent.Tokens + s.Spent.Tokens, Money: spent.Money + s.Spent.Money}
		}
	}
	return spent, Spent{Tokens: dailyTokens.Get(settings), Money: float64(dailyCents.Get(settings)) / 100}, err
}

// dailyEnd says why automatic work may ask the model no more today, if that is so, and else what it has left.
func (e *Engine) dailyEnd() (left Spent, reason string, err error) {
	spent, most, err := e.Daily()
	left = Spent{Tokens: most.Tokens - spent.Tokens, Money: most.Money - spent.Money}
	switch {
	case err != nil:
	case left.Tokens <= 0:
		reason = fmt.Sprintf("the day's %s tokens are spent (unattended.dailyTokens)", humanize.Comma(int64(most.Tokens)))
	case left.Money <= 0:
		reason = fmt.Sprintf("the day's $%.2f are spent (unattended.dailyCents)", most.Money)
	}
	return left, reason, err
}

// Held returns an ErrHeld if Start would refuse an automatic shift of a kind in a project.
func (e *Engine) Held(kind, project string) error {
	_, reason, err := e.dailyEnd()
	if err != nil {
		return err
	}
	if reason != "" {
		return fmt.Errorf("%w: %s", ErrHeld, reason)
	}
	last, err := e.List(Filter{Kind: kind, Project: project, Limit: mostFailures})
	if err != nil || len(last) < mostFailures {
		return err
	}
	for _, s := range last {
		if s.State != Failed {
			return nil
		}
	}
	if e.c.Desk.LastActive().After(last[0].Updated) {
		return nil
	}
	return fmt.Errorf("%w until you are back, after %d failures in a row: %s", ErrHeld, mostFailures, last[0].Reason)
}

// Left returns what remains of the budget. It changes from one call to the next, so decide by it only inside a Step.
func (r *Run) Left() Spent {
	s := r.Shift()
	left := Spent{Time: s.Budget.Time - s.Spent.Time, Tokens: s.Budget.Tokens - s.Spent.Tokens, Money: s.Budget.Money - s.Spent.Money}
	if until := s.Budget.Until.Sub(r.e.c.Clock.Now()); !s.Budget.Until.IsZero() && (s.Budget.Time == 0 || until < left.Time) {
		left.Time = until
	}
	return left
}

// Available is Left within what remains of the day's budget, if the shift shares that. Pace work by it, and only inside a Step.
func (r *Run) Available() (Spent, error) {
	left, _, err := r.available()
	return left, err
}

// available also says why the day's budget allows no more, if that is so.
func (r *Run) available() (left Spent, reason string, err error) {
	if left = r.Left(); !r.Shift().Automatic {
		return left, "", nil
	}
	today, reason, err := r.e.dailyEnd()
	left.Tokens, left.Money = min(left.Tokens, today.Tokens), min(left.Money, today.Money)
	return left, reason, err
}

// allowance returns what the next request may use, or halts. Commands and own steps need none, so the last work that was paid for is still verified.
func (r *Run) allowance() (Spent, error) {
	if err := r.halted(); err != nil {
		return Spent{}, err
	}
	left, reason, err := r.available()
	switch s := r.Shift(); {
	case err != nil:
		return left, r.broken(err)
	case reason != "":
		r.halt(Ended(Limit, "%s", reason))
	case left.Tokens <= 0:
		r.halt(Ended(Limit, "its %s tokens are spent", humanize.Comma(int64(s.Budget.Tokens))))
	case left.Money <= 0:
		r.halt(Ended(Limit, "its $%.2f are spent", s.Budget.Money))
	}
	return left, r.halted()
}

// checkTime halts the shift if its time is up.
func (j *job) checkTime() {
	switch s := j.Shift(); {
	case !s.Budget.Until.IsZero() && !j.e.c.Clock.Now().Before(s.Budget.Until):
		j.halt(Ended(Limit, "it was to run until %s", s.Budget.Until.Format("15:04")))
	case s.Budget.Time > 0 && s.Spent.Time >= s.Budget.Time:
		j.halt(Ended(Limit, "its time of %s is up", Span(s.Budget.Time)))
	}
}

// watchTime interrupts the step that is under way when the time is up. It stores the time each minute, so that a crash in a long step forgets no more.
func (r *Run) watchTime() {
	for r.checkTime(); r.ctx.Err() == nil; r.checkTime() {
		if r.e.c.Clock.Wait(r.ctx, r.e.c.Clock.Now().Add(min(r.Left().Time, time.Minute)), nil) == nil {
			_ = r.write(store.Committed, nil, nil)
		}
	}
}

// lesser treats 0 as no bound.
func lesser[T int | float64 | time.Duration](own, left T) T {
	if own > 0 {
		return min(own, left)
	}
	return left
}
