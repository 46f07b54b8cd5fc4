package agent

import "github.com/oa/oa/agent/history"

// A Fill says how much of the context window the next request takes.
type Fill struct {
	Tokens int `json:"tokens"`
	// Window is 0 when it is not known.
	Window int `json:"window"`
}

// fill measures the next request, and leaves the figure where Agent.Fill finds it.
func (t *turn) fill() Fill {
	fill := Fill{t.meter.tokens(t.conv.Size()), t.info.Window}
	t.meter.shown.Store(&fill)
	return fill
}

// Fill returns how a conversation stands, whether or not it is in a turn. It never waits for one.
func (a *Agent) Fill(session string) (Fill, error) {
	if t, err := a.turnOf(session); err == nil {
		if fill := t.meter.shown.Load(); fill != nil {
			return *fill, nil
		}
	}
	gauge, err := a.history.Gauge(session)
	past := meter{prior: gauge.Scale}
	return Fill{past.tokens(history.Size{Tokens: gauge.Tokens}), gauge.Window}, err
}

func (t *turn) keepGauge() error { return t.conv.KeepGauge(t.meter.known(), t.fill().Window) }
