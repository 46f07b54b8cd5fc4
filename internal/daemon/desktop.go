package daemon

import (
	"context"
	"errors"
	"slices"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/desktop"
	"github.com/oa/oa/internal/doctor"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/sight"
	"github.com/oa/oa/senses"
	"github.com/oa/oa/senses/vision"
)

func (f *features) addDesktop() {
	f.vision.Reader = func() sight.Reader { return f.voice.Sight() }
	f.desktop = &desktop.Service{Reader: f.voice.Sight(), Model: f.vision}
	f.add(sighted{f.desktop, f.vision})
}

func (d *daemon) connectDesktop() {
	d.desktop.Asking = d.agent.Asking
	d.desktop.Stop = func(session string) {
		if err := d.agent.Stop(context.Background(), session); !errors.Is(err, agent.ErrIdle) {
			logError(err)
		}
	}
}

// sighted is the desktop with the senses that it sees by, which are set up and checked under its name.
type sighted struct {
	*desktop.Service
	vision *vision.Service
}

func (s sighted) Feature() feature.Feature {
	f := s.Service.Feature()
	setUp, check := f.Setup, f.Check
	f.Setup = func(ctx context.Context, c *feature.Caller, console feature.Console) error {
		if console.Job == vision.Job {
			return s.vision.SetUp(ctx, c, console)
		}
		if err := senses.SetUpSight(ctx, c, console); err != nil || console.Job != "" {
			return err
		}
		if err := s.vision.SetUp(ctx, c, console); err != nil {
			return err
		}
		return setUp(ctx, c, console)
	}
	f.Check = func(ctx context.Context, c *feature.Caller) []doctor.Finding {
		return slices.Concat(check(ctx, c), senses.CheckSight(ctx, c), s.vision.Check(ctx, c))
	}
	return f
}

func (s sighted) Join(o agent.Occasion) agent.Companion {
	session := o.Caller.Session
	return agent.Companion{Observe: func(e agent.Event) {
		switch {
		case e.Type == agent.EventDone:
			s.EndTurn(session)
		case e.Type == agent.EventUser, e.Type == agent.EventState && e.Status == history.Running:
			s.BeginTurn(session)
		case e.Type == agent.EventApproval, e.Type == agent.EventState:
			s.LetGo(session)
		}
	}}
}

func (sighted) Gauge(*feature.Caller, *agent.Vitals) {}
