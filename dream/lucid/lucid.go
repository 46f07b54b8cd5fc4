// Package lucid implements a proposal in a worktree of its own, and keeps it on a branch if the project's checks pass.
// The owner's files change only when they accept it, and then only if it passes again on top of their present work.
package lucid

import (
	"context"
	"sync"

	"github.com/oa/oa/agent/team/worktree"
	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/dream/shift"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/store"
)

// Settings lists the package's settings.
func Settings() []config.Setting {
	return []config.Setting{checksCommand, checksTimeout, attempts, diskBudget, retention}
}

// Config is what a Service needs.
type Config struct {
	DB     *store.DB
	Home   config.Home
	Desk   desk.Desk
	Engine *shift.Engine
	// Detect returns the command that runs the tests of the project in dir, or "".
	Detect func(m desk.Maker, dir string) string
}

// A Service keeps the records of all projects. It has no goroutine of its own.
type Service struct {
	Config

	// mu makes each change of a record, and the landing that goes with it, happen alone.
	mu      sync.Mutex
	decided []func(Record)
}

// New returns a service, and registers with the engine the work of accepting.
func New(c Config) *Service {
	s := &Service{Config: c}
	c.Engine.Register(shift.Kind{Name: AcceptKind, Title: "Acceptance", Work: s.accept})
	return s
}

// OnDecided calls back with each record that has been accepted or rejected, after a crash perhaps twice. Call it before the engine serves.
func (s *Service) OnDecided(decided func(Record)) { s.decided = append(s.decided, decided) }

func (s *Service) announce(r Record) {
	for _, decided := range s.decided {
		decided(r)
	}
}

func (s *Service) repo(ctx context.Context, project string) (*worktree.Repo, error) {
	return worktree.Open(ctx, s.Home, project, nil)
}
