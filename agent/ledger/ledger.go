// Package ledger counts what conversations use.
package ledger

import (
	"github.com/oa/oa/agent"
	"github.com/oa/oa/internal/feature"
)

// A Ledger is the feature's state in a daemon.
type Ledger struct{}

// Feature returns its place in oa.
func (*Ledger) Feature() feature.Feature {
	return feature.Feature{Name: "ledger", Start: func(feature.Host) (feature.Parts, error) { return feature.Parts{}, nil }}
}

// Join follows a turn.
func (*Ledger) Join(agent.Occasion) agent.Companion { return agent.Companion{} }

// Gauge fills in its share of the status bar.
func (*Ledger) Gauge(*feature.Caller, *agent.Vitals) {}
