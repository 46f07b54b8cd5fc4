// Package cycle dreams: it reads a project while its owner is away, and leaves a few proposals that cite their evidence.
//
// Code gathers the facts, the model answers narrow questions about them, and code checks the answers. The model writes no file.
// A dream's own output is never its material, and never counts as a change.
package cycle

import (
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/dream/lucid"
	"github.com/oa/oa/dream/proposal"
	"github.com/oa/oa/dream/report"
	"github.com/oa/oa/dream/shift"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/scheduler/alarm"
)

// Kind is the name of its shifts.
const Kind = "dream"

var (
	deepCycles   = config.Int("dream.cycles", 3, 2, "The most cycles in a deep dream that has no --until.")
	maxProposals = config.Int("dream.maxProposals", 3, 1, "The most proposals from one cycle of a dream.")
	maxOpen      = config.Int("dream.maxOpen", 12, 1, "With this many open proposals, a deep dream ends and no dream starts by itself.")
	minGap       = config.Duration("dream.minGap", time.Hour, "The least time between two dreams that start by themselves in a project.").FileOnly()
)

// Settings lists the package's settings.
func Settings() []config.Setting { return []config.Setting{deepCycles, maxProposals, maxOpen, minGap} }

// Config is what a Service needs.
type Config struct {
	DB        *store.DB
	Desk      desk.Desk
	Shifts    *shift.Engine
	Lucid     *lucid.Service
	Proposals *proposal.Book
	Reports   *report.Reporter
	// Readable returns the test of whether a maker's rules let a dream read a file, by its path in the project. With nil, all may be read.
	Readable func(m desk.Maker) (func(path string) bool, error)
	// Clock is the machine's if nil.
	Clock alarm.Clock
	// Changed, when set, hears that the answer of Armed may have changed.
	Changed func()
}

// A Cycle is one round of a dream, as InREM meets it.
type Cycle struct {
	// Number counts from 1. Last is set if no cycle follows.
	Number           int
	Last             bool
	Deep, Lucid, Web bool
	Question         string
}

// A Service runs the dreams of all projects.
type Service struct {
	Config
	// InREM, when set before the engine serves, is further work for each cycle. It runs once the cycle's proposals are stored,
	// since it may use up the budget. Its note goes into the report. A halt ends the dream, and another error is only noted.
	InREM func(r *shift.Run, c Cycle) (note string, err error)

	// arming makes each change of a trigger happen alone.
	arming sync.Mutex
	armed  atomic.Bool
	wake   chan struct{}
}

// New returns a service, and registers its kind with the engine.
func New(c Config) (*Service, error) {
	if c.Clock == nil {
		c.Clock = alarm.System()
	}
	if c.Changed == nil {
		c.Changed = func() {}
	}
	s := &Service{Config: c, wake: make(chan struct{}, 1)}
	c.Shifts.Register(shift.Kind{Name: Kind, Title: "Dream", Work: s.work})
	c.Lucid.OnDecided(s.decided)
	triggers, err := s.triggers("")
	s.armed.Store(len(triggers) > 0)
	return s, err
}

// decided gives a proposal the fate of the change that implements it.
func (s *Service) decided(change lucid.Record) {
	all, err := s.Proposals.List(change.Project)
	for _, p := range all {
		if p.Source() != change.Proposal.Source {
			continue
		}
		if change.State == lucid.Accepted {
			err = s.Proposals.Decide(p, proposal.Accepted, "")
		} else if p.State == proposal.Open {
			err = s.Proposals.Decide(p, proposal.Rejected, change.Reason)
		}
	}
	if err != nil {
		slog.Warn("a proposal's fate was not recorded", "change", change.ID, "err", err)
	}
}

// A spec is what a dream was asked to do.
type spec struct {
	Deep     bool   `json:"deep,omitempty"`
	Lucid    bool   `json:"lucid,omitempty"`
	Web      bool   `json:"web,omitempty"`
	Question string `json:"question,omitempty"`
	// Only, when set, is implemented, and nothing is dreamt.
	Only *lucid.Proposal `json:"only,omitempty"`
}
