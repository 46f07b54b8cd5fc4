// Package dream is the work that runs unattended: Ralph loops, dreams, the default mode network and experiments.
// Each is a kind of shift, and reaches the daemon through the desk alone.
package dream

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/oa/oa/dream/cycle"
	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/dream/dmn"
	"github.com/oa/oa/dream/lucid"
	"github.com/oa/oa/dream/proposal"
	"github.com/oa/oa/dream/ralph"
	"github.com/oa/oa/dream/report"
	"github.com/oa/oa/dream/research"
	"github.com/oa/oa/dream/shift"
	"github.com/oa/oa/dream/swarm"
	"github.com/oa/oa/dream/swarm/training"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/retain"
	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/scheduler/alarm"
)

// A Service is the feature. The daemon sets Desk before it starts.
type Service struct {
	Desk desk.Desk
	// Detect returns the command that runs the tests of the project in dir, or "". The daemon sets it too.
	Detect func(m desk.Maker, dir string) string
	// Readable returns the test of whether a maker's rules let a dream read a file of the project. The daemon sets it too.
	Readable func(m desk.Maker) (func(path string) bool, error)
	// Blessing is blessed mode. The daemon sets it too.
	Blessing dmn.Blessing

	// Shifts is there once it has started.
	Shifts *shift.Engine
	Lucid  *lucid.Service
	Lab    *research.Lab
	loops  *ralph.Loops

	Dreams    *cycle.Service
	Proposals *proposal.Book
	Reports   *report.Reporter
	Network   *dmn.Network
}

// Feature describes it.
func (s *Service) Feature() feature.Feature {
	return feature.Feature{
		Name: "unattended",
		Settings: slices.Concat(
			[]config.Setting{},
			shift.Settings(),
			lucid.Settings(),
			ralph.Settings(),
			cycle.Settings(),
			dmn.Settings(),
			swarm.Settings(),
		),
		Tables: []store.Tables{
			shift.Tables,
			lucid.Tables,
			proposal.Tables,
			cycle.Tables,
			dmn.Tables,
		},
		Commands: slices.Concat(
			cycle.Commands(func() *cycle.Service { return s.Dreams }),
			ralph.Commands(func() *ralph.Loops { return s.loops }),
			research.Commands(func() *research.Lab { return s.Lab }),
			dmn.Commands(func() *dmn.Network { return s.Network }),
		),
		Start: s.open,
	}
}

func (s *Service) open(host feature.Host) (feature.Parts, error) {
	s.Shifts = shift.New(shift.Config{DB: host.DB, Desk: s.Desk, Changed: host.Changed})
	s.loops = ralph.New(s.Shifts, s.Desk, host.Home, s.Detect)
	s.Lucid = lucid.New(lucid.Config{DB: host.DB, Home: host.Home, Desk: s.Desk, Engine: s.Shifts, Detect: s.Detect})
	s.Lab = research.New(research.Config{Home: host.Home, Desk: s.Desk, Engine: s.Shifts, CallerOf: host.CallerOf})
	s.Lab.Setup = training.Setup(s.Desk)
	parts := feature.Parts{
		Tools:  s.Lab.Tools(),
		Status: s.status, Busy: s.Shifts.Busy, AlwaysOn: s.Shifts.AlwaysOn, Unattended: s.Shifts.Unattended, Waiting: s.Shifts.Waiting,
		Services: []feature.Service{{Name: "shifts", Serve: s.Shifts.Serve}},
		Prune:    s.prune,
	}
	if err := s.openDreams(host, &parts); err != nil {
		return parts, err
	}
	s.Network = dmn.New(dmn.Config{
		DB: host.DB, Desk: s.Desk, Blessing: s.Blessing, Shifts: s.Shifts, Lucid: s.Lucid, Proposals: s.Proposals, Lab: s.Lab, Readable: s.Readable,
		Clock: alarm.Reporting(host.Stirred),
	})
	parts.Reconfigure = func(*config.Values) { s.Network.Ring() }
	roles := &swarm.Service{Lab: s.Lab, Readable: s.Readable}
	s.Dreams.InREM = func(r *shift.Run, c cycle.Cycle) (string, error) {
		return roles.REM(r, swarm.Night{Lucid: c.Lucid, Web: c.Web, Question: c.Question})
	}
	return parts, nil
}

// openDreams adds dreams, and the report that any work's end brings up to date.
func (s *Service) openDreams(host feature.Host, parts *feature.Parts) (err error) {
	s.Proposals = proposal.NewBook(host.DB)
	s.Reports = &report.Reporter{Shifts: s.Shifts, Proposals: s.Proposals, Lucid: s.Lucid, Errands: []string{research.HandKind}}
	s.Dreams, err = cycle.New(cycle.Config{
		DB: host.DB, Desk: s.Desk, Shifts: s.Shifts, Lucid: s.Lucid, Proposals: s.Proposals, Reports: s.Reports, Readable: s.Readable, Changed: host.Changed,
		Clock: alarm.Reporting(host.Stirred),
	})
	s.Shifts.OnEnded(func(ended shift.Shift) {
		// A dream has written the report itself, before its notice.
		if ended.Kind != cycle.Kind {
			s.Reports.Refresh(ended)
		}
	})
	alwaysOn, waiting := parts.AlwaysOn, parts.Waiting
	parts.AlwaysOn = func() bool { return alwaysOn() || s.Dreams.Armed() }
	parts.Waiting = func() []string {
		if s.Dreams.Armed() {
			return append(waiting(), "automatic dreams")
		}
		return waiting()
	}
	parts.Services = append(parts.Services, feature.Service{Name: "dreams", Serve: s.Dreams.Serve})
	return err
}

// Idle is what blessed mode does while nothing is queued.
func (s *Service) Idle(ctx context.Context, blesser desk.Maker) { s.Network.Idle(ctx, blesser) }

// Stop ends the work that runs in a project, and returns a line for each piece.
func (s *Service) Stop(ctx context.Context, project string) (lines []string, _ error) {
	stopped, err := s.Shifts.StopAll(ctx, project, "you stopped it")
	for _, work := range stopped {
		lines = append(lines, work.Headline())
	}
	return lines, err
}

func (s *Service) prune(ctx context.Context, round retain.Round) (string, error) {
	shifts, err := s.Shifts.Prune(ctx, round)
	trees, treeErr := s.Lucid.PruneAll(ctx, round)
	return strings.Trim(shifts+", "+trees, ", "), errors.Join(err, treeErr)
}

func (s *Service) status() feature.Status {
	running, err := s.Shifts.List(shift.Filter{State: shift.Running})
	if err != nil {
		return feature.Status{State: "failed", Detail: err.Error()}
	}
	if len(running) == 0 {
		return feature.Status{Healthy: true, State: "idle"}
	}
	var details []string
	for _, work := range running {
		details = append(details, shift.OneLine(work.Headline(), 200)+" ("+work.Maker.Project+")")
	}
	return feature.Status{Healthy: true, State: "working", Detail: strings.Join(details, "; ")}
}
