package shift

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"

	"github.com/oa/oa/dream/desk"
)

// NoticeKey is the key of the notice that tells of its end.
func (s Shift) NoticeKey() string { return fmt.Sprintf("shift/%d/end/%d", s.ID, s.Resumes) }

// Followed returns a shift as desk.Follow takes it. Of one that was resumed, only the lines since then are shown.
func (e *Engine) Followed(s Shift) desk.Followed {
	return desk.Followed{
		Maker: s.Maker, Notice: s.NoticeKey(),
		Wait: func(ctx context.Context, progress func(string)) (desk.Ending, error) {
			ended, err := e.Follow(ctx, s.ID, s.ResumedAt, func(line Line) { progress(line.Text) })
			if ctx.Err() != nil {
				return desk.Ending{}, ctx.Err()
			}
			return ending(ended, err), nil
		},
		Stop: func() {
			if _, err := e.windUp(s.ID, End{Stopped, "you interrupted it"}); err != nil {
				slog.Warn("unattended work was not stopped", "shift", s.ID, "err", err)
			}
		},
	}
}

func ending(s Shift, err error) desk.Ending {
	switch {
	case s.State == Running:
		return desk.Ending{State: desk.Interrupted, Error: "oa is shutting down; " + s.Name() + " goes on when it next starts"}
	case err != nil:
		return desk.Ending{State: desk.Failed, Error: err.Error()}
	case s.State == Done:
		return desk.Ending{State: desk.Complete, Report: cmp.Or(s.Report, s.Headline())}
	}
	state := map[State]desk.State{Failed: desk.Failed, Limit: desk.Limit, Stopped: desk.Stopped, Paused: desk.Stopped}[s.State]
	return desk.Ending{State: state, Report: s.Report, Error: s.Headline()}
}

// Wait is Follow with no lines.
func (e *Engine) Wait(ctx context.Context, id int64) (Shift, error) {
	return e.Follow(ctx, id, 0, func(Line) {})
}

// Follow gives each line after the one with that Seq, until the shift has ended or paused, and returns it as it then is.
// When ctx ends, the shift goes on. If the daemon stops first, the error is desk.ErrClosing.
func (e *Engine) Follow(ctx context.Context, id, after int64, each func(Line)) (Shift, error) {
	// A request can come before Serve has begun.
	if err := e.Recover(); err != nil {
		return Shift{}, err
	}
	for j := e.job(id); ; {
		var news <-chan struct{}
		if j != nil {
			news = j.bell()
		}
		lines, err := e.Lines(id, after)
		if err != nil {
			return Shift{}, err
		}
		for _, line := range lines {
			after = line.Seq
			each(line)
		}
		if j == nil {
			s, err := e.Get(id)
			if err == nil && s.State == Running {
				err = desk.ErrClosing
			}
			return s, err
		}
		select {
		case <-ctx.Done():
			return j.Shift(), ctx.Err()
		case <-j.done:
			j = e.job(id)
		case <-news:
		}
	}
}
