package daemon

import (
	"context"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
)

// A companion is a feature that follows turns, and has a share in the status bar.
type companion interface {
	Feature() feature.Feature
	Join(agent.Occasion) agent.Companion
	// Gauge fills in its fields for the caller's conversation, which is "" before the first message. It must be quick.
	Gauge(*feature.Caller, *agent.Vitals)
}

func (d *daemon) vitals(_ context.Context, query api.SessionQuery) (agent.Vitals, error) {
	c, err := d.caller(query.Place)
	if err != nil {
		return agent.Vitals{}, err
	}
	c.Session = query.ID
	return d.vitalsOf(c), nil
}

func (d *daemon) vitalsOf(c *feature.Caller) agent.Vitals {
	vitals := agent.Vitals{Approval: string(policy.Approval.Get(c.Settings))}
	if saved, err := c.Saved(); err == nil {
		vitals.LocalApproval = policy.Approval.Source(saved).Layer == config.FromProject
	}
	if c.Session != "" {
		session, err := d.history.Find(c.Session)
		logError(err)
		vitals.Planning, vitals.Chat = session.Planning, history.NameOf(session.Origin, session.Label)
		if g := d.gates.of(c.Session); g != nil {
			vitals.Approval = string(g.mode())
		}
	}
	d.gaugeWindow(c, &vitals)
	for _, companion := range d.companions {
		companion.Gauge(c, &vitals)
	}
	return vitals
}
