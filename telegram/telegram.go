package telegram

import (
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/telegram/access"
	"github.com/oa/oa/telegram/desk"
	"github.com/oa/oa/telegram/media"
)

// A Service is the bridge. The daemon sets its fields before the feature starts.
type Service struct {
	Desk   desk.Desk
	Senses media.Senses

	changed bell
}

// Feature describes the bridge.
func (s *Service) Feature() feature.Feature {
	return feature.Feature{Name: "telegram", Settings: access.Settings(), Tables: []store.Tables{access.Tables},
		Start: func(feature.Host) (feature.Parts, error) { return feature.Parts{}, nil }}
}

// Changed tells the bridge that a setting may have changed. It does not block.
func (s *Service) Changed() { s.changed.ring() }
