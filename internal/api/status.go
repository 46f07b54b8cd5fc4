package api

import (
	"time"

	"github.com/oa/oa/internal/supervise"
)

// A Part is a piece of a service that is restarted alone.
type Part struct {
	Service string `json:"service"`
	supervise.Health
}

// A Stop says when and why a daemon ended. The time of a crash is not known.
type Stop struct {
	At     time.Time `json:"at,omitzero"`
	Reason string    `json:"reason"`
}
