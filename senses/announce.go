package senses

import "github.com/oa/oa/internal/feature"

// Announce has text said in the next pause, and reports whether a voice is installed to say it.
func (s *Service) Announce(c *feature.Caller, text string) bool {
	_, err := locate(c, Speaking)
	if err == nil {
		s.Talk.Announce(c, text)
	}
	return err == nil
}
