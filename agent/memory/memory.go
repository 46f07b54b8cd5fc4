// Package memory keeps facts between conversations.
package memory

import (
	"github.com/oa/oa/agent"
	"github.com/oa/oa/internal/feature"
)

// A Bank is the feature's state in a daemon.
type Bank struct{}

// Feature returns its place in oa.
func (*Bank) Feature() feature.Feature {
	return feature.Feature{Name: "memory", Start: func(feature.Host) (feature.Parts, error) { return feature.Parts{}, nil }}
}

// Join follows a turn.
func (*Bank) Join(agent.Occasion) agent.Companion { return agent.Companion{} }

// Gauge fills in its share of the status bar.
func (*Bank) Gauge(*feature.Caller, *agent.Vitals) {}
