// Package report puts all of a project's unattended work of one night on one page, and says why the night ended.
package report

import (
	"encoding/json"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/oa/oa/dream/lucid"
	"github.com/oa/oa/dream/proposal"
	"github.com/oa/oa/dream/shift"
)

// File is the report's name in proposal.Folder.
const File = "REPORT.md"

const (
	// longestPause is the time without work that parts two nights. No night reaches back more than longestNight from its end.
	longestPause = 8 * time.Hour
	longestNight = 24 * time.Hour
)

// An Outcome is what the report reads in the Data that a shift of any kind has published.
type Outcome struct {
	// Summary says what came of it in a sentence or two, such as an experiment's gain. Notes are further lines.
	Summary string   `json:"summary,omitempty"`
	Notes   []string `json:"notes,omitempty"`
	// Branch holds its work, and Flags name the tests or verifiers that it changed.
	Branch string   `json:"branch,omitempty"`
	Flags  []string `json:"flags,omitempty"`
}

// OutcomeOf returns what a shift has published of one.
func OutcomeOf(s shift.Shift) (o Outcome) {
	// A kind may use these names for other shapes, which are then left out.
	_ = json.Unmarshal(s.Data, &o)
	return o
}

// A Night is a project's latest run of unattended work.
type Night struct {
	Project string `json:"project"`
	// Shifts has the one that ended last first, after any that still run. With none, there has been no night.
	Shifts []shift.Shift `json:"shifts"`
	From   time.Time     `json:"from,omitzero"`
	To     time.Time     `json:"to,omitzero"`
	Spent  shift.Spent   `json:"spent"`
	// Proposals and Changes are those that it made, oldest first, as they stand now.
	Proposals []proposal.Proposal `json:"proposals"`
	Changes   []lucid.Record      `json:"changes"`
	// Older counts the proposals and changes of earlier nights that still wait for the owner.
	Older int `json:"older"`
}

// A Reporter makes reports.
type Reporter struct {
	Shifts    *shift.Engine
	Proposals *proposal.Book
	Lucid     *lucid.Service
	// Errands are the kinds of shift that serve a person who is present, as accepting does. They are no part of a night.
	Errands []string

	// mu keeps an older report from being written over a newer.
	mu sync.Mutex
}

// Night returns a project's latest. It writes nothing.
func (r *Reporter) Night(project string) (Night, error) { return r.night(project, shift.Shift{}) }

// night takes ending in the place of its stored record.
func (r *Reporter) night(project string, ending shift.Shift) (Night, error) {
	const most = 2000
	n := Night{Project: project}
	shifts, err := r.Shifts.List(shift.Filter{Project: project, Limit: most})
	for i, s := range shifts {
		if s.ID == ending.ID {
			shifts[i] = ending
		} else if s.State == shift.Running {
			shifts[i].Updated = time.Now()
		}
	}
	slices.SortStableFunc(shifts, func(a, b shift.Shift) int { return b.Updated.Compare(a.Updated) })
	made := map[int64]bool{}
	for _, s := range shifts {
		if s.Kind == lucid.AcceptKind || slices.Contains(r.Errands, s.Kind) {
			continue
		}
		if len(n.Shifts) == 0 {
			n.From, n.To = s.Started, s.Updated
		} else if n.From.Sub(s.Updated) > longestPause || n.To.Sub(s.Updated) > longestNight {
			break
		}
		if s.Started.Before(n.From) {
			n.From = s.Started
		}
		n.Shifts, made[s.ID] = append(n.Shifts, s), true
		n.Spent = shift.Spent{Time: n.Spent.Time + s.Spent.Time, Tokens: n.Spent.Tokens + s.Spent.Tokens, Money: n.Spent.Money + s.Spent.Money}
	}
	return n, errors.Join(err, r.addResults(&n, made))
}

func (r *Reporter) addResults(n *Night, made map[int64]bool) error {
	changes, changesErr := r.Lucid.List(n.Project)
	ready := map[string]bool{}
	for _, c := range slices.Backward(changes) {
		if c.State == lucid.Ready {
			ready[c.Proposal.Source] = true
		}
		if made[c.Shift] {
			n.Changes = append(n.Changes, c)
		} else if c.State == lucid.Ready {
			n.Older++
		}
	}
	proposals, err := r.Proposals.List(n.Project)
	for _, p := range slices.Backward(proposals) {
		if made[p.Shift] {
			n.Proposals = append(n.Proposals, p)
		} else if p.State == proposal.Open && !ready[p.Source()] {
			n.Older++
		}
	}
	return errors.Join(changesErr, err)
}

// Write replaces the report of the project of a shift, which may be one whose end has yet to be stored, and returns its text.
func (r *Reporter) Write(s shift.Shift) (string, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	n, err := r.night(s.Maker.Project, s)
	if err != nil || len(n.Shifts) == 0 {
		return "", err
	}
	text := n.Markdown()
	return text, proposal.WriteFile(n.Project, File, text)
}

// Refresh is Write for a listener, which has nobody to tell of a failure.
func (r *Reporter) Refresh(s shift.Shift) {
	if _, err := r.Write(s); err != nil {
		slog.Warn("the report of the night was not written", "project", s.Maker.Project, "err", err)
	}
}
