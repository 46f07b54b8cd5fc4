package research

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/dream/research/logbook"
	"github.com/oa/oa/dream/research/noise"
	"github.com/oa/oa/dream/shift"
	"github.com/oa/oa/internal/amount"
)

const (
	// mostIdle is how many tries in a row may change nothing, and mostFruitless how many may give no metric.
	mostIdle, mostFruitless = 5, 20
	// forecastMark begins the last line that the owner waits for.
	forecastMark = "Forecast: "
)

// Drive runs a project's experiment as steps of r, from its baseline if it has none. The outcome is filled in beside an error too.
func (l *Lab) Drive(r *shift.Run, p Plan) (Outcome, error) { return l.drive(r, p, nil) }

func (l *Lab) drive(r *shift.Run, p Plan, header *logbook.Header) (out Outcome, err error) {
	release, err := l.hold(r.Maker().Project, r.Shift().Name())
	if err != nil {
		return out, err
	}
	defer release()
	s, o, err := l.open(r, header, p.Web)
	if err != nil {
		return out, err
	}
	d := &drive{study: s, plan: p}
	if d.plan.Propose == nil {
		d.plan.Propose = func(r *shift.Run, b Brief) (Proposal, error) { return Propose(r, b, "") }
	}
	end, err := d.loop(r, o.Header)
	return Outcome{end, s.e, d.runs}, err
}

// A drive is the loop over a study.
type drive struct {
	*study
	plan  Plan
	runs  []logbook.Run
	tries []logbook.Run
}

func (d *drive) loop(r *shift.Run, header *logbook.Header) (shift.End, error) {
	if end, err := d.begin(r, header); err != nil || end.State != "" {
		return end, err
	}
	if err := d.forecast(r); err != nil {
		return shift.End{}, err
	}
	for {
		part := r.In("run %d", d.next)
		if err := d.refresh(part); err != nil {
			return shift.End{}, err
		}
		if end := d.end(); end.State != "" {
			return end, nil
		}
		run, err := d.try(part)
		if errors.Is(err, ErrNoIdea) {
			return shift.Ended(shift.Done, "%v", err), nil
		}
		if err != nil {
			return shift.End{}, err
		}
		d.tries = append(d.tries, run)
		if end, err := d.conclude(part, run); err != nil || end.State != "" {
			return end, err
		}
	}
}

// begin measures the baseline, or takes up the worktree and what was left pending.
func (d *drive) begin(r *shift.Run, header *logbook.Header) (shift.End, error) {
	if d.site.Base == "" {
		part := r.In("baseline")
		run, err := d.baseline(part, header)
		if err != nil {
			return shift.End{}, err
		}
		if run.Status != logbook.Kept {
			d.runs = append(d.runs, run)
			return shift.Ended(shift.Failed, "there is no baseline: %s", run.Reason), nil
		}
		return d.observe(part, run)
	}
	if err := d.rewind(r); err != nil {
		return shift.End{}, err
	}
	run := d.e.Last()
	switch {
	case run.Decision != logbook.Pending || run.State == "":
		return shift.End{}, nil
	case strings.Contains(run.Reason, notCommitted):
		return d.conclude(r.In("pending"), run)
	}
	// It was made by hand, and its change stays in the checkout.
	_, err := d.enter(r.In("pending"), decided(run, logbook.Retry))
	return shift.End{}, err
}

func (d *drive) try(r *shift.Run) (logbook.Run, error) {
	r.Doing("run %d; %s", d.next, standing(d.e))
	if err := d.hook(r, before); err != nil {
		return logbook.Run{}, err
	}
	var p Proposal
	return d.attempt(r, func(r *shift.Run, run *logbook.Run) error {
		b, err := d.brief(r)
		if err != nil {
			return err
		}
		p, err = d.plan.Propose(r.In("propose"), b)
		run.Description, d.steer = cmp.Or(shift.OneLine(p.Description, longestDescription), fmt.Sprintf("Run %d", run.Number)), nil
		if p.Hypothesis != "" {
			run.Notes, _ = json.Marshal(map[string]string{"hypothesis": shift.OneLine(p.Hypothesis, 1000)})
		}
		return err
	}, func(m *meter) error {
		if d.plan.Screen != nil && len(m.run.Files) > 0 {
			if err := d.screen(m, p); err != nil {
				return err
			}
		}
		return m.change()
	})
}

func (d *drive) screen(m *meter, p Proposal) error {
	diff, err := shift.Step(m.r, "diff", func(ctx context.Context) (string, error) {
		repo, err := d.bench.Repo(ctx)
		if err != nil {
			return "", err
		}
		diff, err := repo.Diff(ctx, m.o.Head, m.o.State)
		return head(diff, 32<<10), err
	})
	if err != nil {
		return err
	}
	veto, err := d.plan.Screen(m.r.In("screen"), p, diff)
	if err != nil || veto == "" {
		return err
	}
	m.run.Reason = "not measured: " + shift.OneLine(veto, 300)
	return errSettled
}

func (d *drive) conclude(r *shift.Run, run logbook.Run) (shift.End, error) {
	decision := logbook.Discard
	if run.Gain {
		decision = logbook.Keep
	}
	run, err := d.enter(r, decided(run, decision))
	if err != nil {
		return shift.End{}, err
	}
	if run.Decision == logbook.Pending {
		d.runs = append(d.runs, run)
		return shift.Ended(shift.Failed, "run %d is pending: %s. Once that is mended, `/autoresearch resume` commits it", run.Number, run.Reason), nil
	}
	return d.observe(r, run)
}

func (d *drive) observe(r *shift.Run, run logbook.Run) (shift.End, error) {
	d.runs = append(d.runs, run)
	err := d.hook(r, after)
	if err == nil && d.plan.Observe != nil {
		err = d.plan.Observe(r.In("observe"), d.e, run)
	}
	return shift.End{}, err
}

// left returns how many more changes may be tried, or -1 if only the budget says.
func (d *drive) left() int {
	left := -1
	if most := d.most(); most > 0 {
		left = max(most-len(d.e.Runs), 0)
	}
	if own := d.plan.Tries - len(d.tries); d.plan.Tries > 0 && (left < 0 || own < left) {
		return own
	}
	return left
}

// most is maxIterations.
func (s *study) most() int { return cmp.Or(s.Folder.Config.MaxIterations, s.e.MaxIterations) }

func (d *drive) end() shift.End {
	row := func(n int, is func(logbook.Run) bool) bool {
		return len(d.tries) >= n && !slices.ContainsFunc(d.tries[len(d.tries)-n:], func(run logbook.Run) bool { return !is(run) })
	}
	switch {
	case d.most() > 0 && len(d.e.Runs) >= d.most():
		return shift.Ended(shift.Done, "it has made the %s that maxIterations in %s allows", amount.Of(d.most(), "run"), logbook.ConfigFile)
	case d.left() == 0:
		return shift.Ended(shift.Done, "it has tried %s, as asked", amount.Of(d.plan.Tries, "change"))
	case row(mostIdle, func(run logbook.Run) bool { return len(run.Files)+len(run.Refused) == 0 }):
		return shift.Ended(shift.Limit, "the model changed nothing %d times in a row; give it ideas in %s", mostIdle, logbook.IdeasFile)
	case row(mostFruitless, func(run logbook.Run) bool { return run.Value == nil }):
		return shift.Ended(shift.Limit, "%d runs in a row gave no metric", mostFruitless)
	}
	return shift.End{}
}

// forecast says how many runs will fit.
func (d *drive) forecast(r *shift.Run) error {
	left, err := shift.Step(r, "forecast", func(context.Context) (time.Duration, error) { return r.Left().Time, nil })
	if err != nil {
		return err
	}
	_, runs := d.e.Site()
	once := max(runs[0].Seconds+runs[0].ChecksSeconds, 0.001)
	// Under noise, half of all changes look better at first and are run again.
	each, reruns := once+2*runs[0].Seconds, 2*noise.LeastPairs
	if noise.Steady(d.e.Readings()) {
		each, reruns = once, 2
	}
	text := fmt.Sprintf("at most %s fit in %s, at %s each and the model's time on top; a gain takes %d or more re-runs",
		amount.Of(int(left.Seconds()/each), "run"), shift.Span(left), seconds(each), reruns)
	if n := d.left(); n >= 0 {
		text += fmt.Sprintf(". It stops after %d more", n)
	}
	r.Say("%s%s.", forecastMark, text)
	return nil
}
