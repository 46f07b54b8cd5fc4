package tui

import (
	"slices"
	"time"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/internal/api"
)

// A gauge holds the status bar's figures. They are fetched when something has changed them, never by the clock.
type gauge struct {
	agent.Vitals
	// again is set when something happened while they were being fetched.
	fetching, again bool
	// due is the last Vitals.Stale that a fetch was arranged for.
	due time.Time
}

func (m *model) measure() {
	g := &m.gauge
	if g.fetching || m.link.feed == nil {
		g.again = true
		return
	}
	g.fetching, g.again = true, false
	query := api.SessionQuery{Place: m.Place, ID: m.session}
	m.background(func() step {
		var vitals agent.Vitals
		err := m.Host.Call(m.ctx, false, func(d Daemon) (err error) {
			vitals, err = d.Vitals(m.ctx, query)
			return err
		})
		return func() {
			// After a failure the old figures stay. The link or the next message says what is wrong.
			if err == nil && query.ID == m.session {
				m.measured(vitals)
			}
			// The pause keeps quick rounds from costing the daemon a request each.
			m.after(100*time.Millisecond, func() {
				if g.fetching = false; g.again {
					m.measure()
				}
			})
		}
	})
}

func (m *model) measured(vitals agent.Vitals) {
	g := &m.gauge
	if g.Approval != "" && (g.again || len(m.outbox.queue) > 0) {
		// Shift+Tab may be ahead of this answer, and another fetch will follow.
		vitals.Approval = g.Approval
	}
	g.Vitals = vitals
	if due := vitals.Stale; !due.IsZero() && !due.Equal(g.due) {
		g.due = due
		m.after(max(time.Until(due), time.Second), func() {
			if g.Stale.Equal(due) {
				m.measure()
			}
		})
	}
	if !vitals.Planning {
		m.closePlanOffer()
	}
	if m.turn.mayHavePlanned && !g.again {
		if m.turn.mayHavePlanned = false; vitals.Planning && m.card == nil {
			m.askPlan()
		}
	}
}

func (m *model) cycleApproval() {
	modes := []string{"auto", "ask", "readonly"}
	at := slices.Index(modes, m.gauge.Approval)
	if at < 0 {
		// A guess could widen the rights.
		m.say("The approval mode is not known yet; /approvals shows and sets it.")
		return
	}
	m.gauge.Approval = modes[(at+1)%len(modes)]
	command := "/approvals " + m.gauge.Approval
	if m.gauge.LocalApproval {
		// The owner's file would change, and the project's would still outrank it.
		command += " --local"
	}
	m.send(&message{text: command, quiet: true})
}
