package scheduler

import (
	"database/sql"

	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/scheduler/desk"
)

// Tell keeps another feature's notice until it has reached the owner. A key is told once.
func (s *Service) Tell(n desk.Notice) error {
	defer s.post.Ring()
	return s.host.DB.Write(store.Synced, func(tx *sql.Tx) error { return s.post.Put(tx, n) })
}
