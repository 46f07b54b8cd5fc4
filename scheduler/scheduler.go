package scheduler

import (
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/scheduler/desk"
)

// A Service is the scheduler. The daemon sets Desk before the feature starts.
type Service struct {
	Desk desk.Desk

	host feature.Host
}

// Feature describes the scheduler.
func (s *Service) Feature() feature.Feature {
	return feature.Feature{Name: "scheduler", Start: s.open}
}

func (s *Service) open(host feature.Host) (feature.Parts, error) {
	s.host = host
	return feature.Parts{}, nil
}

// Unbless ends blessed mode, for /stop, and reports whether it was on.
func (s *Service) Unbless() (wasOn bool, err error) { return false, nil }
