package scheduler

import "github.com/oa/oa/internal/feature"

// Agenda returns every entry, in the caller's time zone.
func (s *Service) Agenda(c *feature.Caller) (Agenda, error) {
	w, _ := s.watchOf(c, "")
	return s.gather(w)
}
