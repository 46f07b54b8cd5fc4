package telegram

import (
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/telegram/access"
	"github.com/oa/oa/telegram/desk"
)

// A Service is the bridge. The daemon sets its fields before the feature starts.
type Service struct {
	Desk desk.Desk
}

// Feature describes the bridge.
func (s *Service) Feature() feature.Feature {
	return feature.Feature{Name: "telegram", Settings: access.Settings(), Tables: []store.Tables{access.Tables}}
}
