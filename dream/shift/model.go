package shift

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/internal/feature"
)

const (
	firstPause, longestPause = 2 * time.Second, 5 * time.Minute
	// attendedPatience is how long a person is kept waiting for a model server that is down.
	attendedPatience = 30 * time.Second
)

// Turn is a step that has a sub-agent work. It fills in t's Maker, Key and Label, and narrows its Budget to what is left.
//
// A turn that a crash or a pause cut short is made again if it had changed nothing. If it had, it is never made again:
// its result says Interrupted, and the kind has to look at what is there. Failed and Limit are results too, and no errors.
func (r *Run) Turn(name string, t desk.Turn) (desk.Result, error) {
	return journalled(r, name, func(s *step) (desk.Result, error) {
		var down outage
		for {
			result, err := s.try(t)
			if err != nil {
				return result, err
			}
			cut := result.State == desk.Interrupted || result.State == desk.Running || result.State == desk.Stopped && (s.recovered || r.ctx.Err() != nil)
			if cut && errors.Is(context.Cause(r.ctx), desk.ErrClosing) {
				return result, desk.ErrClosing
			}
			s.cost = Spent{Tokens: result.Tokens, Money: result.Money}
			switch {
			case cut && len(result.Changed) > 0:
				result.State = desk.Interrupted
				return result, nil
			case cut, result.Unready && len(result.Changed) == 0:
			case r.tally(result.State == desk.Failed && result.Tokens == 0 && len(result.Changed) == 0, result.Error):
				return result, nil
			}
			s.Tries++
			if err := s.note(); err != nil {
				return result, err
			}
			if result.Unready {
				if err := down.sitOut(r, result.Error); err != nil {
					return result, err
				}
			}
		}
	})
}

// try makes the step's next turn, unless an earlier daemon began it.
func (s *step) try(t desk.Turn) (desk.Result, error) {
	t.Key = fmt.Sprintf("shift/%d/%s/%d", s.id, s.name, s.Tries)
	result, err := s.e.c.Desk.Fate(t.Key)
	if err != nil {
		return result, s.broken(err)
	}
	if s.recovered = result.State != desk.Unsent; s.recovered {
		return result, nil
	}
	left, err := s.allowance()
	if err != nil {
		return result, err
	}
	shift, heard := s.Shift(), t.Progress
	t.Maker, t.Label = shift.Maker, cmp.Or(t.Label, shift.Name())
	// The shift's own clock ends the turn when its time is up, and says why. The turn's bound only must not come sooner.
	t.Budget = desk.Budget{Time: lesser(t.Budget.Time, left.Time+time.Minute), Tokens: lesser(t.Budget.Tokens, left.Tokens), Money: lesser(t.Budget.Money, left.Money)}
	t.Progress = func(line string) {
		if s.aside(line); heard != nil {
			heard(line)
		}
	}
	return s.e.c.Desk.Run(s.ctx, t)
}

// Ask is a step that puts a question with no tools, and returns the answer's text.
func (r *Run) Ask(name string, q feature.Question) (string, error) {
	return journalled(r, name, func(s *step) (string, error) {
		return patiently(s, func() (string, error) {
			answer, err := r.e.c.Desk.Ask(r.ctx, r.Maker(), q)
			s.cost = Spent{Tokens: answer.Tokens, Money: answer.Money}
			if err == nil {
				r.tally(false, "")
			}
			return answer.Text, err
		})
	})
}

// Model is a step that says what the model can do.
func (r *Run) Model(name string) (desk.Model, error) {
	return journalled(r, name, func(s *step) (desk.Model, error) {
		return patiently(s, func() (desk.Model, error) { return r.e.c.Desk.Model(r.ctx, r.Maker()) })
	})
}

// patiently makes a request that is safe to repeat, until the model's server is there to answer it.
func patiently[T any](s *step, request func() (T, error)) (answer T, err error) {
	var down outage
	for {
		if _, err := s.allowance(); err != nil {
			return answer, err
		}
		if answer, err = request(); err == nil {
			return answer, nil
		}
		if s.cost != (Spent{}) {
			if err := s.note(); err != nil {
				return answer, err
			}
		}
		if s.ctx.Err() != nil || errors.Is(err, desk.ErrClosing) || errors.Is(err, feature.ErrNoSpareSlot) {
			return answer, err
		}
		if !errors.Is(err, desk.ErrUnready) {
			s.tally(true, err.Error())
			return answer, err
		}
		if err := down.sitOut(s.Run, err.Error()); err != nil {
			return answer, err
		}
	}
}

// tally counts the requests in a row that the model did not answer, as with a refused key. At too many it halts, and returns false.
func (r *Run) tally(failed bool, why string) bool {
	r.mu.Lock()
	if r.failures++; !failed {
		r.failures = 0
	}
	enough := r.failures >= mostFailures
	r.mu.Unlock()
	if enough {
		r.halt(Ended(Failed, "the model failed %d times in a row: %s", mostFailures, why))
	}
	return !enough
}

// An outage is a time in which the model's server is away.
type outage struct{ waited, pause time.Duration }

// sitOut waits longer each time, and halts when patience or time runs out.
func (o *outage) sitOut(r *Run, why string) error {
	settings, err := r.e.c.Desk.Settings(desk.Maker{})
	if err != nil {
		return err
	}
	most := patience.Get(settings)
	if r.Shift().Attended {
		most = min(most, attendedPatience)
	}
	o.pause = min(max(2*o.pause, firstPause), longestPause, most-o.waited)
	// With no time for another try, the outage is the reason, and must count as a failure.
	if o.waited >= most || o.waited > 0 && o.pause >= r.Left().Time {
		r.halt(Ended(Failed, "the model could not be reached for %s: %s", Span(o.waited), why))
		return r.halted()
	}
	o.waited += o.pause
	r.aside(fmt.Sprintf("the model is not ready, trying again in %s: %s", Span(o.pause), why))
	return r.wait(o.pause)
}
