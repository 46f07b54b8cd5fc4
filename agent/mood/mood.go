// Package mood follows how the work is going.
package mood

import (
	"github.com/oa/oa/agent"
	"github.com/oa/oa/internal/feature"
)

// A Keeper is the feature's state in a daemon.
type Keeper struct{}

// Feature returns its place in oa.
func (*Keeper) Feature() feature.Feature {
	return feature.Feature{Name: "mood", Start: func(feature.Host) (feature.Parts, error) { return feature.Parts{}, nil }}
}

// Join follows a turn.
func (*Keeper) Join(agent.Occasion) agent.Companion { return agent.Companion{} }

// Gauge fills in its share of the status bar.
func (*Keeper) Gauge(*feature.Caller, *agent.Vitals) {}
