// Package character shapes how the agent writes.
package character

import (
	"github.com/oa/oa/agent"
	"github.com/oa/oa/internal/feature"
)

// A Character is the feature's state in a daemon.
type Character struct{}

// Feature returns its place in oa.
func (*Character) Feature() feature.Feature {
	return feature.Feature{Name: "character", Start: func(feature.Host) (feature.Parts, error) { return feature.Parts{}, nil }}
}

// Join follows a turn.
func (*Character) Join(agent.Occasion) agent.Companion { return agent.Companion{} }

// Gauge fills in its share of the status bar.
func (*Character) Gauge(*feature.Caller, *agent.Vitals) {}
