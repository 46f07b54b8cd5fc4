package daemon

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/dream/lucid"
	"github.com/oa/oa/dream/proposal"
	"github.com/oa/oa/dream/research/chart"
	"github.com/oa/oa/dream/research/logbook"
	"github.com/oa/oa/dream/shift"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/ondisk"
	"github.com/oa/oa/internal/project"
)

// These bound what a page is sent.
const (
	shownDiffBytes = 200 << 10
	shownSettled   = 6
	shownShifts    = 8
	shownLines     = 5
	shownSessions  = 30
)

// gather reads all that a page shows. A part that fails is named, and the rest is shown.
func (f *dashboardFeed) gather() (board api.Dashboard) {
	if fresh, err := f.caller.Refreshed(); err == nil {
		f.caller = fresh
	}
	board.Projects = slices.DeleteFunc(project.NewTrust(f.d.home).Roots(), func(root string) bool { return !ondisk.Exists(root) })
	board.Projects = slices.Compact(slices.Sorted(slices.Values(append(board.Projects, f.caller.Project.Root))))
	for _, part := range []struct {
		name string
		read func(*api.Dashboard) error
	}{
		{"conversations", f.readSessions}, {"changes", f.readChanges}, {"proposals", f.readProposals}, {"reports", f.readReports},
		{"shifts", f.readWork}, {"experiments", f.readExperiments}, {"agenda", f.readAgenda}, {"spend", f.readSpend},
	} {
		if err := part.read(&board); err != nil {
			board.Problems = append(board.Problems, fmt.Sprintf("The %s could not all be read: %v", part.name, err))
		}
	}
	return board
}

func (f *dashboardFeed) projects(board *api.Dashboard) []string {
	return slices.DeleteFunc(slices.Clone(board.Projects), func(root string) bool { return f.query.Project != "" && root != f.query.Project })
}

func (f *dashboardFeed) readSessions(board *api.Dashboard) (err error) {
	f.approvals = slices.DeleteFunc(f.approvals, func(s agent.Sighting) bool { return !f.d.agent.Awaits(s.Session, s.ID) })
	for _, s := range f.approvals {
		heading := history.Session{Origin: string(s.Origin), Label: s.Label, Title: s.Title}.Heading()
		board.Approvals = append(board.Approvals, api.Approval{Event: s.Event, Project: s.Project, Heading: heading})
	}
	if f.query.Session != "" {
		if board.Session, err = f.d.history.Find(f.query.Session); err != nil {
			return err
		}
		board.Session.Status = f.d.statusOf(board.Session)
	}
	board.Sessions, err = f.d.history.List(f.query.Project, shownSessions)
	// The list leaves out the runs of jobs, which are worth a look while they last.
	for _, turn := range f.d.agent.Turns() {
		listed := slices.ContainsFunc(board.Sessions, func(s history.Session) bool { return s.ID == turn.Session })
		if listed || f.query.Project != "" && turn.Project != f.query.Project {
			continue
		}
		if session, err := f.d.history.Find(turn.Session); err == nil {
			board.Sessions = append(board.Sessions, session)
		}
	}
	slices.SortStableFunc(board.Sessions, func(a, b history.Session) int {
		if isRunning(a) == isRunning(b) {
			return b.Updated.Compare(a.Updated)
		}
		return map[bool]int{true: -1, false: 1}[isRunning(a)]
	})
	for i, session := range board.Sessions {
		board.Sessions[i].Status = f.d.statusOf(session)
	}
	return err
}

func (f *dashboardFeed) readChanges(board *api.Dashboard) error {
	records, err := f.d.dreams.Lucid.List(f.query.Project, lucid.Ready, lucid.Discarded, lucid.Accepted, lucid.Rejected)
	settled := 0
	for _, r := range records {
		if r.State != lucid.Ready {
			if settled++; settled > shownSettled {
				continue
			}
		}
		diff, diffErr := f.d.dreams.Lucid.Diff(r.ID)
		change := api.Change{Record: r, Diff: diff, Cut: len(diff) > shownDiffBytes}
		if change.Cut {
			change.Diff = diff[:strings.LastIndexByte(diff[:shownDiffBytes], '\n')+1]
		}
		board.Changes, err = append(board.Changes, change), errors.Join(err, diffErr)
	}
	return err
}

// readProposals leaves out those that a change stands for.
func (f *dashboardFeed) readProposals(board *api.Dashboard) error {
	open, err := f.d.dreams.Proposals.List(f.query.Project, proposal.Open)
	for _, p := range open {
		if !slices.ContainsFunc(board.Changes, func(c api.Change) bool {
			return c.State == lucid.Ready && c.Project == p.Project && c.Proposal.Source == p.Source()
		}) {
			board.Proposals = append(board.Proposals, api.Proposal{Project: p.Project, Name: p.Name(), Title: p.Title, Gist: p.Problem, Text: f.d.dreams.Proposals.Text(p)})
		}
	}
	return err
}

func (f *dashboardFeed) readReports(board *api.Dashboard) (failure error) {
	for _, root := range f.projects(board) {
		night, err := f.d.dreams.Reports.Night(root)
		if failure = errors.Join(failure, err); len(night.Shifts) > 0 {
			board.Reports = append(board.Reports, api.Report{Project: root, Ended: night.To.Truncate(time.Minute), Why: night.Why(), Text: night.Markdown()})
		}
	}
	slices.SortStableFunc(board.Reports, func(a, b api.Report) int { return b.Ended.Compare(a.Ended) })
	return failure
}

func (f *dashboardFeed) readWork(board *api.Dashboard) error {
	shifts, err := f.d.dreams.Shifts.List(shift.Filter{Project: f.query.Project, Limit: 200})
	// A kind that runs all night, one shift after another, must not push out the night's dream.
	const ofOneKind = 3
	ended, byKind := 0, map[string]int{}
	for _, s := range shifts {
		work := api.Work{Shift: s, Report: s.Report}
		work.Maker, work.Spec, work.Data = desk.Maker{Project: s.Maker.Project}, nil, nil
		if s.State == shift.Running {
			lines, linesErr := f.d.dreams.Shifts.Lines(s.ID, 0)
			work.Lines, err = lines[max(len(lines)-shownLines, 0):], errors.Join(err, linesErr)
		} else if byKind[s.Kind+s.Maker.Project]++; byKind[s.Kind+s.Maker.Project] > ofOneKind {
			continue
		} else if ended++; ended > shownShifts {
			continue
		}
		board.Work = append(board.Work, work)
	}
	return err
}

func (f *dashboardFeed) readExperiments(board *api.Dashboard) (failure error) {
	for _, root := range f.projects(board) {
		book, err := logbook.Read(root)
		if err == nil && book.Damage != "" {
			err = errors.New(book.Damage)
		}
		if err != nil {
			failure = errors.Join(failure, fmt.Errorf("%s: %w", root, err))
		}
		for i, e := range chart.Of(book) {
			board.Experiments = append(board.Experiments, api.Experiment{Experiment: e, Project: root, Earlier: i > 0})
		}
	}
	return failure
}

func (f *dashboardFeed) readAgenda(board *api.Dashboard) (err error) {
	board.Agenda, err = f.d.scheduler.Agenda(f.caller)
	now, parseErr := time.Parse(time.RFC3339, board.Agenda.Now)
	if parseErr != nil {
		now = time.Now()
	}
	// With the time of day in it, no dashboard would be as the last one was.
	today := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, now.Location())
	board.Agenda.Now, f.tomorrow = today.Format(time.RFC3339), today.AddDate(0, 0, 1)
	return err
}

func (f *dashboardFeed) readSpend(board *api.Dashboard) error {
	spend := &board.Spend
	shifts, listErr := f.d.dreams.Shifts.List(shift.Filter{Since: time.Now().Add(-24 * time.Hour)})
	for _, s := range shifts {
		spend.Night.Time += s.Spent.Time
		spend.Night.Tokens += s.Spent.Tokens
		spend.Night.Money += s.Spent.Money
	}
	var dailyErr, totalsErr error
	spend.Automatic, spend.Allowed, dailyErr = f.d.dreams.Shifts.Daily()
	spend.Cost, spend.Models, totalsErr = f.d.ledger.Totals(f.caller)
	return errors.Join(listErr, dailyErr, totalsErr)
}
